// Sums of octaves. Given a radius, a sum is the middle of the values within it, and `spread` says how far they reach.

const PLAIN = 0u;
const RIDGED = 1u;
const BILLOW = 2u;
const NO_RADIUS = -1.0;

struct Sum {
    first: u32,
    count: u32,
    fold: u32,
    radius: f32,
}

fn reach(radius: f32, octave: Octave) -> f32 {
    return min(mul(radius, octave.slope), 1.0);
}

fn with_octave(total: f32, noise: f32, sum: Sum, octave: Octave) -> f32 {
    var value = noise;
    if sum.fold == RIDGED {
        value = mad(abs(noise), -2.0, 1.0);
    } else if sum.fold == BILLOW {
        value = mad(abs(noise), 2.0, -1.0);
    }
    if sum.radius != NO_RADIUS {
        let limit = sub(1.0, reach(sum.radius, octave));
        value = clamp(value, -limit, limit);
    }
    return mad(value, octave.amplitude, total);
}

fn perlin2_sum(at: CellPosition, sum: Sum) -> f32 {
    var total = 0.0;
    for (var i = sum.first; i < sum.first + sum.count; i++) {
        let octave = octaves[i];
        total = with_octave(total, perlin2(in_octave(at, octave), octave), sum, octave);
    }
    return sanitize(total);
}

fn perlin3_sum(at: CellPosition, sum: Sum) -> f32 {
    var total = 0.0;
    for (var i = sum.first; i < sum.first + sum.count; i++) {
        let octave = octaves[i];
        total = with_octave(total, perlin3(in_octave(at, octave), octave), sum, octave);
    }
    return sanitize(total);
}

fn simplex2_sum(at: CellPosition, sum: Sum) -> f32 {
    var total = 0.0;
    for (var i = sum.first; i < sum.first + sum.count; i++) {
        let octave = octaves[i];
        total = with_octave(total, simplex2(in_octave(at, octave), octave), sum, octave);
    }
    return sanitize(total);
}

fn simplex3_sum(at: CellPosition, sum: Sum) -> f32 {
    var total = 0.0;
    for (var i = sum.first; i < sum.first + sum.count; i++) {
        let octave = octaves[i];
        total = with_octave(total, simplex3(in_octave(at, octave), octave), sum, octave);
    }
    return sanitize(total);
}

fn spread(radius: f32, first: u32, count: u32) -> f32 {
    var total = 0.0;
    for (var i = first; i < first + count; i++) {
        total = mad(reach(radius, octaves[i]), abs(octaves[i].amplitude), total);
    }
    return total;
}
