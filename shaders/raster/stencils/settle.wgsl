// Ends a step of the rivers: takes what they cut out of the sediment, and adds their supply.

@group(0) @binding(3) var<storage> incised: array<f32>;
@group(0) @binding(4) var<storage> ground: array<f32>;
@group(0) @binding(5) var<storage> sediment: array<f32>;
@group(0) @binding(6) var<storage> supplies: array<f32>;
@group(0) @binding(7) var<storage, read_write> new_ground: array<f32>;
@group(0) @binding(8) var<storage, read_write> new_sediment: array<f32>;

fn apply(site: vec2i, sample: u32) {
    let depth_cut = max(sub(ground[sample], incised[sample]), 0.0);
    let sediment_left = max(sub(sediment[sample], depth_cut), 0.0);
    new_ground[sample] = flush(add(incised[sample], supplies[sample]));
    new_sediment[sample] = flush(add(sediment_left, supplies[sample]));
}
