// One step of thermal erosion, in which only the excess over a stable slope flows.

struct Settings {
    max_rise: f32,
    creep: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> softness: array<f32>;
@group(0) @binding(5) var<storage, read_write> new_ground: array<f32>;

const RATE = 0.22f;

fn apply(site: vec2i, sample: u32) {
    let height = ground[sample];
    let squared_max = square(settings.max_rise);
    var gain = 0.0;
    for (var face = 0; face < 4; face++) {
        let other = site + NEIGHBOURS[face];
        let side = abs(NEIGHBOURS[face].yx);
        let rise_along_own = sub(ground[at(site + side)], ground[at(site - side)]);
        let rise_along_other = sub(ground[at(other + side)], ground[at(other - side)]);
        let rise_along = mul(add(rise_along_own, rise_along_other), 0.25);
        let rise_across = sub(ground[at(other)], height);

        // The higher of the two samples gives the rock, so its softness counts.
        let givers_softness = softness[select(sample, at(other), rise_across > 0.0)];
        let squared_rise = mul(flush(add(square(rise_across), square(rise_along))), square(givers_softness));
        let excess = sub(1.0, mul(rough_inverse_sqrt(max(squared_rise, squared_max)), settings.max_rise));
        let share = max(select(0.0, excess, squared_rise > squared_max), mul(givers_softness, settings.creep));
        gain = add(gain, mul(rise_across, share));
    }
    new_ground[sample] = select(height, flush(add(height, mul(gain, RATE))), softness[sample] > 0.0);
}
