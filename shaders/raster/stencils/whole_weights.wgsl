// Rounds a field down to weights that can be summed along rivers.

@group(0) @binding(3) var<storage> values: array<f32>;
@group(0) @binding(4) var<storage, read_write> weights: array<f32>;

fn apply(site: vec2i, sample: u32) {
    weights[sample] = flush(whole(clamp(values[sample], 0.0, MAX_WEIGHT)));
}
