// Draws a lower neighbour at random, with odds in proportion to its slope.

struct Settings {
    seed: u32,
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage, read_write> receivers: array<u32>;

fn odds_of(site: vec2i, neighbour: i32) -> f32 {
    let drop = max(sub(ground[at(site)], ground[at(site + NEIGHBOURS[neighbour])]), 0.0);
    return select(mul(drop, FRAC_1_SQRT_2), drop, neighbour < 4);
}

fn apply(site: vec2i, sample: u32) {
    var total = 0.0;
    for (var neighbour = 0; neighbour < 8; neighbour++) {
        total = add(total, odds_of(site, neighbour));
    }

    // Lay the odds end to end, and take the last neighbour whose part starts at or before the draw.
    let draw = mul(random(site, settings.seed), total);
    var receiver = sample;
    var start = 0.0;
    for (var neighbour = 0; neighbour < 8; neighbour++) {
        let odds = odds_of(site, neighbour);
        if odds > 0.0 && start <= draw {
            receiver = at(site + NEIGHBOURS[neighbour]);
        }
        start = add(start, odds);
    }
    receivers[sample] = finish(site, receiver, is_on_edge(site) || ground[sample] <= settings.sea_level);
}
