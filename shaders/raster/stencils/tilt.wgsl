// The least that each sample must lie above its receiver, in fixed point.

struct Settings {
    rise_per_steepness: f32,
    relative_area: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> receivers: array<u32>;
@group(0) @binding(4) var<storage> area: array<f32>;
@group(0) @binding(5) var<storage> steepness: array<f32>;
@group(0) @binding(6) var<storage, read_write> tilts: array<u32>;

fn apply(site: vec2i, sample: u32) {
    let distance = distance_to(sample, receivers[sample]);
    let river_law = rough_inverse_sqrt(max(mul(clamp_area(area[sample]), settings.relative_area), 1.0));
    let tilt = mul(mul(mul(steepness[sample], settings.rise_per_steepness), distance), river_law);
    tilts[sample] = bitcast<u32>(i32(quarters(tilt))) + 1u;
}
