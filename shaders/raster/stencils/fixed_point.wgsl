// The ground in fixed point.

@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage, read_write> heights: array<u32>;

fn apply(site: vec2i, sample: u32) {
    heights[sample] = bitcast<u32>(i32(quarters(ground[sample]))) + BIAS;
}
