// The offset and the pull of each sample's equation of incision.

struct Settings {
    rate: f32,
    seed: u32,
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> receivers: array<u32>;
@group(0) @binding(5) var<storage> areas: array<f32>;
@group(0) @binding(6) var<storage> graded_rises: array<f32>;
@group(0) @binding(7) var<storage> softness: array<f32>;
@group(0) @binding(8) var<storage, read_write> offsets: array<f32>;
@group(0) @binding(9) var<storage, read_write> pulls: array<f32>;

// An edge sinks to where the slope inside it leads, or it would dam every river that leaves the map.
fn outlet_height(site: vec2i, sample: u32) -> f32 {
    var height = ground[sample];
    for (var neighbour = 0; neighbour < 4; neighbour++) {
        let step = NEIGHBOURS[neighbour];
        if !is_inside(site - step) {
            let inside = ground[at(site + step)];
            let rise_to_edge = max(sub(inside, ground[at(site + 2 * step)]), -graded_rises[sample]);
            height = min(height, max(add(inside, rise_to_edge), settings.sea_level));
        }
    }
    return height;
}

fn apply(site: vec2i, sample: u32) {
    let yielding = square(softness[sample]);
    if receivers[sample] == OUTLET {
        offsets[sample] = flush(lerp(ground[sample], outlet_height(site, sample), yielding));
        pulls[sample] = 0.0;
        return;
    }

    // The rate is in proportion to the square root of the area, over the distance. The rock varies by half.
    let area = clamp_area(areas[sample]);
    let distance = distance_to(sample, receivers[sample]);
    let stream_power = mul(area, rough_inverse_sqrt(mul(area, square(distance))));
    let rock = mad(value_noise(site, 1u, settings.seed), 0.5, 1.0);
    let rate = mul(mul(mul(stream_power, rock), yielding), settings.rate);
    let pull = flush(mul(rate, reciprocal(add(rate, 1.0))));
    offsets[sample] = flush(lerp(ground[sample], mul(graded_rises[sample], distance), pull));
    pulls[sample] = pull;
}
