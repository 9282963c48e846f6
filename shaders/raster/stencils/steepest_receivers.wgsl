// Sends each sample's water to its steepest neighbour.

@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage, read_write> receivers: array<u32>;

fn apply(site: vec2i, sample: u32) {
    var receiver = sample;
    var steepest = 0.0;
    for (var neighbour = 0; neighbour < 8; neighbour++) {
        let other = at(site + NEIGHBOURS[neighbour]);
        let drop = sanitize(sub(ground[sample], ground[other]));
        let slope = select(mul(drop, FRAC_1_SQRT_2), drop, neighbour < 4);
        if slope > steepest {
            receiver = other;
            steepest = slope;
        }
    }
    receivers[sample] = finish(site, receiver, is_on_edge(site));
}
