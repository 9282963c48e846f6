// A weighted sum of two fields.

struct Settings {
    first_weight: f32,
    second_weight: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> first: array<f32>;
@group(0) @binding(4) var<storage> second: array<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

fn apply(site: vec2i, sample: u32) {
    sums[sample] = flush(add(mul(first[sample], settings.first_weight), mul(second[sample], settings.second_weight)));
}
