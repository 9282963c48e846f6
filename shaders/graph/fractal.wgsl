// Fractal sums of octaves (fBm), and their Lipschitz bounds within a ball. The twin is `src/noise/fractal.rs`.
//
// Within a radius of a point, an octave differs from its value there by at most slope * radius. It also stays between
// -1 and 1. Both facts fit in one interval:
//
//     half_width = min(slope * radius, 1)
//     middle     = clamp(value, -(1 - half_width), 1 - half_width)
//
// When it has a radius, a sum adds up the octaves' middles, and `spread` adds up their half widths.

// How each octave's value is shaped before it is summed, as `Fold` in `src/noise/mod.rs`.
const PLAIN = 0u;
const RIDGED = 1u;
const BILLOW = 2u;

// The radius that asks for the value at a point, not for the middle of bounds.
const NO_RADIUS = -1.0;

// The settings of one fractal sum.
struct Sum {
    // Where its octaves start in `octaves`.
    first_octave: u32,
    octave_count: u32,
    // `PLAIN`, `RIDGED` or `BILLOW`.
    fold: u32,
    // The radius of the ball to bound, or `NO_RADIUS`.
    radius: f32,
}

// Half the width of an octave's bounds within a radius, before its amplitude is applied.
fn octave_half_width(radius: f32, octave: Octave) -> f32 {
    return min(mul(radius, octave.slope), 1.0);
}

// Adds an octave's noise to the sum of those before it. With a radius, it adds the middle of the octave's bounds.
fn with_octave(sum: f32, noise: f32, settings: Sum, octave: Octave) -> f32 {
    var value = noise;
    if settings.fold == RIDGED {
        value = mad(abs(noise), -2.0, 1.0);
    } else if settings.fold == BILLOW {
        value = mad(abs(noise), 2.0, -1.0);
    }
    if settings.radius != NO_RADIUS {
        let limit = sub(1.0, octave_half_width(settings.radius, octave));
        value = clamp(value, -limit, limit);
    }
    return mad(value, octave.amplitude, sum);
}

// The four sums differ only in their noise. WGSL has no generics, and drivers inline every call, so one function with
// a `switch` would put all four noises at each call. The octaves stay a loop because unrolled ones compile slowly.

fn perlin2_sum(position: CellPosition, settings: Sum) -> f32 {
    var sum = 0.0;
    for (var index = settings.first_octave; index < settings.first_octave + settings.octave_count; index++) {
        let octave = octaves[index];
        let noise = perlin2(in_octave(position, octave), octave);
        sum = with_octave(sum, noise, settings, octave);
    }
    return sanitize(sum);
}

fn perlin3_sum(position: CellPosition, settings: Sum) -> f32 {
    var sum = 0.0;
    for (var index = settings.first_octave; index < settings.first_octave + settings.octave_count; index++) {
        let octave = octaves[index];
        let noise = perlin3(in_octave(position, octave), octave);
        sum = with_octave(sum, noise, settings, octave);
    }
    return sanitize(sum);
}

fn simplex2_sum(position: CellPosition, settings: Sum) -> f32 {
    var sum = 0.0;
    for (var index = settings.first_octave; index < settings.first_octave + settings.octave_count; index++) {
        let octave = octaves[index];
        let noise = simplex2(in_octave(position, octave), octave);
        sum = with_octave(sum, noise, settings, octave);
    }
    return sanitize(sum);
}

fn simplex3_sum(position: CellPosition, settings: Sum) -> f32 {
    var sum = 0.0;
    for (var index = settings.first_octave; index < settings.first_octave + settings.octave_count; index++) {
        let octave = octaves[index];
        let noise = simplex3(in_octave(position, octave), octave);
        sum = with_octave(sum, noise, settings, octave);
    }
    return sanitize(sum);
}

// How far a sum of octaves can be, within a radius, from the middle that it gives for that radius.
fn spread(radius: f32, first_octave: u32, octave_count: u32) -> f32 {
    var sum = 0.0;
    for (var index = first_octave; index < first_octave + octave_count; index++) {
        sum = mad(octave_half_width(radius, octaves[index]), abs(octaves[index].amplitude), sum);
    }
    return sum;
}
