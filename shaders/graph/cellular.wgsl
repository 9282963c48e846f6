// Distances to one point in each cell. Cells up to two away are searched, unless they are farther than what was found.

const NEAREST = 0u;
const SECOND = 1u;
const GAP = 2u;
const CELL = 3u;

// 0, -1, 1, -2, 2: near cells first, so that most far ones can be passed over.
fn nth_step(n: u32) -> i32 {
    return bitcast<i32>((n >> 1u) ^ (0u - (n & 1u)));
}

// A little under the squared distance to a slice of cells whose middle is this far away.
fn slice_gap(offset: f32) -> f32 {
    let gap = max(sub(abs(offset), 0.5), 0.0);
    return mul(gap, gap);
}

// Adds one axis of the squared distance to a cell's point.
fn with_axis(squared: f32, bits: u32, jitter: f32, to_middle: f32) -> f32 {
    let offset = mad(mad(f32(bits & 1023u), 1.0 / 1024.0, -511.5 / 1024.0), jitter, to_middle);
    return mad(offset, offset, squared);
}

fn distance_from(squared: f32) -> f32 {
    return mul(squared, inverse_sqrt(max(squared, 1e-20)));
}

fn cellular(position: CellPosition, jitter: f32, is_solid: bool, which_octave: u32, measure: u32) -> f32 {
    let octave = octaves[which_octave];
    let at = in_octave(position, octave);
    var nearest = 9.0;
    var second = 9.0;
    var nearest_hash = 0u;
    var reach = 9.0;
    for (var row = 0u; row < select(5u, 25u, is_solid); row++) {
        let row_steps = vec2(nth_step(row % 5u), nth_step(row / 5u));
        let y = sub(add(f32(row_steps.x), 0.5), at.fraction.y);
        let z = select(0.0, sub(add(f32(row_steps.y), 0.5), at.fraction.z), is_solid);
        let row_gap = add(slice_gap(y), slice_gap(z));
        for (var column = 0u; column < 5u && row_gap < reach; column++) {
            let x = sub(add(f32(nth_step(column)), 0.5), at.fraction.x);
            if add(slice_gap(x), row_gap) >= reach {
                continue;
            }
            let cell = at.cell + bitcast<vec3u>(vec3(nth_step(column), row_steps));
            let hashes = axis_hashes(wrap(wrap(wrap(cell, octave.period), octave.period), octave.period), octave);
            let hash = mix_bits(mix_bits(hashes.x ^ hashes.y ^ select(0u, hashes.z, is_solid), MIXERS.x), MIXERS.y);
            let flat = with_axis(with_axis(0.0, hash >> 22u, jitter, x), hash >> 12u, jitter, y);
            let squared = select(flat, with_axis(flat, hash >> 2u, jitter, z), is_solid);
            nearest_hash = select(nearest_hash, hash, squared < nearest);
            second = min(second, max(nearest, squared));
            nearest = min(nearest, squared);
            reach = select(nearest, second, measure == SECOND || measure == GAP);
        }
    }
    switch measure {
        case NEAREST: { return distance_from(nearest); }
        case SECOND: { return distance_from(second); }
        case GAP: { return max(sub(distance_from(second), distance_from(nearest)), 0.0); }
        default: { return mul(f32(mix_bits(nearest_hash, MIXERS.z) >> 8u), 1.0 / 16777216.0); }
    }
}
