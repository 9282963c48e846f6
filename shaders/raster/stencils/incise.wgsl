// One Jacobi sweep of incision.

@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> receivers: array<u32>;
@group(0) @binding(5) var<storage> offsets: array<f32>;
@group(0) @binding(6) var<storage> pulls: array<f32>;
@group(0) @binding(7) var<storage, read_write> new_ground: array<f32>;

fn apply(site: vec2i, sample: u32) {
    let receiver = select(receivers[sample], sample, receivers[sample] == OUTLET);
    new_ground[sample] = flush(add(offsets[sample], mul(pulls[sample], ground[receiver])));
}
