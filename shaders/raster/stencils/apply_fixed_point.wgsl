// Moves the ground by a share of the way to some heights in fixed point.

struct Settings {
    share: f32,
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> heights: array<u32>;
@group(0) @binding(5) var<storage> input: array<f32>;
@group(0) @binding(6) var<storage> softness: array<f32>;
@group(0) @binding(7) var<storage, read_write> new_ground: array<f32>;

fn apply(site: vec2i, sample: u32) {
    let goal = f32(bitcast<i32>(min(heights[sample], 2u * BIAS) - BIAS));
    let change = mul(sub(goal, quarters(ground[sample])), 1.0 / QUARTERS_PER_UNIT);
    let yielding = select(takes_sediment(softness[sample]), square(softness[sample]), change < 0.0);
    let moved = add(ground[sample], mul(mul(change, settings.share), yielding));
    new_ground[sample] = flush(max(moved, lowest_ground(input[sample], settings.sea_level)));
}
