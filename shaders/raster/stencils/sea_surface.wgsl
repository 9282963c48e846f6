// The input, with the sea's surface in place of its floor.

struct Settings {
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> input: array<f32>;
@group(0) @binding(4) var<storage, read_write> ground: array<f32>;

fn apply(site: vec2i, sample: u32) {
    ground[sample] = flush(max(input[sample], settings.sea_level));
}
