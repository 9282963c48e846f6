// Adds a share of a field to the ground, and less of it near the sea.

struct Settings {
    share: f32,
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> loss: array<f32>;
@group(0) @binding(5) var<storage> softness: array<f32>;
@group(0) @binding(6) var<storage, read_write> new_ground: array<f32>;

const MAX_CHANGE = 0.1f;

fn apply(site: vec2i, sample: u32) {
    let limit = mul(max(sub(ground[sample], settings.sea_level), 0.0), MAX_CHANGE);
    let change = mul(mul(loss[sample], settings.share), softness[sample]);
    new_ground[sample] = flush(add(ground[sample], max(min(change, limit), -limit)));
}
