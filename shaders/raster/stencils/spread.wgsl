// Moves sediment down any slope that is steeper than it can lie.

struct Settings {
    repose: f32,
    max_rise: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> ground: array<f32>;
@group(0) @binding(4) var<storage> sediment: array<f32>;
@group(0) @binding(5) var<storage> catchment_steepness: array<f32>;
@group(0) @binding(6) var<storage> softness: array<f32>;
@group(0) @binding(7) var<storage, read_write> new_ground: array<f32>;
@group(0) @binding(8) var<storage, read_write> new_sediment: array<f32>;

// For a neighbour on an axis, and for one on a diagonal.
const SHARES = vec2(0.17f, 0.06f);
const DISTANCES = vec2(1.0f, SQRT_2);

fn apply(site: vec2i, sample: u32) {
    var gain = 0.0;
    for (var neighbour = 0; neighbour < 8; neighbour++) {
        let other = at(site + NEIGHBOURS[neighbour]);
        let repose = mul(add(catchment_steepness[sample], catchment_steepness[other]), settings.repose);
        let stable_rise = mul(min(repose, settings.max_rise), DISTANCES[neighbour / 4]);
        let rise = sub(ground[other], ground[sample]);
        let excess = sub(rise, max(min(rise, stable_rise), -stable_rise));
        // Neither sample can give more than it has.
        gain = add(gain, mul(max(min(excess, sediment[other]), -sediment[sample]), SHARES[neighbour / 4]));
    }
    gain = mul(gain, takes_sediment(softness[sample]));
    new_ground[sample] = flush(add(ground[sample], gain));
    new_sediment[sample] = flush(max(add(sediment[sample], gain), 0.0));
}
