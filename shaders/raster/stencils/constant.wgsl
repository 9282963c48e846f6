// One value everywhere.

struct Settings {
    value: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> unused: array<f32>;
@group(0) @binding(4) var<storage, read_write> values: array<f32>;

fn apply(site: vec2i, sample: u32) {
    values[sample] = settings.value;
}
