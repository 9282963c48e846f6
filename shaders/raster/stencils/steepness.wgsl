// The ground's rise across one cell. Hard rock counts for less.

struct Settings {
    max_rise: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> softness: array<f32>;
@group(0) @binding(5) var<storage, read_write> steepness: array<f32>;

const HARD_SHARE = 0.25f;

fn apply(site: vec2i, sample: u32) {
    let rise_x = mul(flush(sub(ground[at(site + vec2(1, 0))], ground[at(site - vec2(1, 0))])), 0.5);
    let rise_z = mul(flush(sub(ground[at(site + vec2(0, 1))], ground[at(site - vec2(0, 1))])), 0.5);
    let squared_rise = add(square(rise_x), square(rise_z));
    let rise = mul(squared_rise, rough_inverse_sqrt(max(squared_rise, NEGLIGIBLE)));

    var least_softness = softness[sample];
    for (var neighbour = 0; neighbour < 4; neighbour++) {
        least_softness = min(least_softness, softness[at(site + NEIGHBOURS[neighbour])]);
    }
    steepness[sample] = flush(mul(min(rise, settings.max_rise), mad(least_softness, 1.0 - HARD_SHARE, HARD_SHARE)));
}
