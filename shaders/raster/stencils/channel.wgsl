// Sinks each stream into the sediment that it crosses.

struct Settings {
    depth: f32,
    cover_per_sediment: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> area: array<f32>;
@group(0) @binding(5) var<storage> steepness: array<f32>;
@group(0) @binding(6) var<storage> sediment: array<f32>;
@group(0) @binding(7) var<storage> softness: array<f32>;
@group(0) @binding(8) var<storage, read_write> new_ground: array<f32>;

fn apply(site: vec2i, sample: u32) {
    // Channels start at an area of 2^3, and have their full depth from 2^11.
    let share = clamp(mul(sub(rough_log2(clamp_area(area[sample])), 3.0), 0.125), 0.0, 1.0);
    let cover = min(mul(sediment[sample], settings.cover_per_sediment), 1.0);
    let depth = mul(mul(flush(mul(mul(steepness[sample], settings.depth), share)), cover), softness[sample]);
    new_ground[sample] = flush(sub(ground[sample], depth));
}
