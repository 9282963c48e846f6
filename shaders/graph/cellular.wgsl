// Cellular (Worley) noise: the distances from a sample to the nearest of scattered feature points. The twin is
// `src/noise/cellular.rs`.
//
// Each cell holds one feature point, which jitter moves from the cell's middle. It may lie anywhere in the cell, so the
// second nearest can be two cells away, and the search covers five cells on each axis. It starts near the sample, and
// skips each row or cell that is too far away to matter.
//
// A slab is all the cells that have one index on one axis.

// What the noise reports, as `Measure` in `src/noise/mod.rs`.
const NEAREST = 0u;
const SECOND = 1u;
const GAP = 2u;
const CELL = 3u;

// The number of slabs that are searched on each axis.
const SEARCHED_SLABS = 5u;
// A squared distance that is larger than any result, for the search to start from.
const BEYOND_ANY_POINT = 9.0;
// A squared distance is raised to this before its inverse root is taken, so that 0 gives 0 and not NaN.
const MIN_SQUARED_DISTANCE = 1e-20;

// The offset from the sample's own slab of the one that is searched at an index: 0, -1, 1, -2, 2, by zigzag decoding.
// Near ones come first, so that most far ones can be skipped.
fn slab_offset(index: u32) -> i32 {
    return bitcast<i32>((index >> 1u) ^ (0u - (index & 1u)));
}

// The offset from a sample, at a fraction of its own cell, to the middle of a slab.
fn to_slab_middle(offset: i32, fraction: f32) -> f32 {
    return sub(add(f32(offset), 0.5), fraction);
}

// The squared distance to a slab, which none of its feature points is nearer than.
fn slab_lower_bound(to_middle: f32) -> f32 {
    let to_side = max(sub(abs(to_middle), 0.5), 0.0);
    return mul(to_side, to_side);
}

// The hash that places a cell's feature point.
fn feature_hash(cell: vec3u, is_3d: bool, octave: Octave) -> u32 {
    // The octave's shift and the search may lead three cells out, and a period may be one cell.
    var index = wrap(cell, octave.period);
    index = wrap(index, octave.period);
    index = wrap(index, octave.period);
    let hashes = axis_hashes(index, octave);
    // Each axis takes ten bits of the hash, which needs a second round to mix that many.
    let point_hash = hashes.x ^ hashes.y ^ select(0u, hashes.z, is_3d);
    return mix_bits(mix_bits(point_hash, MIXERS[0]), MIXERS[1]);
}

// Adds one axis's term to the squared distance to a feature point.
// The lowest ten of `bits` pick one of 1024 displacements, evenly spread about the cell's middle.
fn with_feature_axis(squared: f32, bits: u32, jitter: f32, to_middle: f32) -> f32 {
    let displacement = centered_draw(bits);
    let to_point = mad(displacement, jitter, to_middle);
    return mad(to_point, to_point, squared);
}

// The root of a squared distance. In exact mode this costs less than `square_root`.
fn feature_distance(squared: f32) -> f32 {
    return mul(squared, inverse_sqrt(max(squared, MIN_SQUARED_DISTANCE)));
}

// Cellular noise at a position. Distances are in cells, and `jitter` is from 0 to 1.
fn cellular(position: CellPosition, jitter: f32, is_3d: bool, octave_index: u32, measure: u32) -> f32 {
    let octave = octaves[octave_index];
    let sample = in_octave(position, octave);
    let row_count = select(SEARCHED_SLABS, SEARCHED_SLABS * SEARCHED_SLABS, is_3d);

    // All distances in the search are squared. A point at or past the cutoff cannot change the result.
    let needs_second = measure == SECOND || measure == GAP;
    var nearest = BEYOND_ANY_POINT;
    var second = BEYOND_ANY_POINT;
    var nearest_hash = 0u;
    var cutoff = BEYOND_ANY_POINT;
    for (var row = 0u; row < row_count; row++) {
        let y_offset = slab_offset(row % SEARCHED_SLABS);
        let z_offset = slab_offset(row / SEARCHED_SLABS);
        let y_to_middle = to_slab_middle(y_offset, sample.fraction.y);
        let z_to_middle = select(0.0, to_slab_middle(z_offset, sample.fraction.z), is_3d);
        let row_bound = add(slab_lower_bound(y_to_middle), slab_lower_bound(z_to_middle));
        for (var column = 0u; column < SEARCHED_SLABS && row_bound < cutoff; column++) {
            let x_offset = slab_offset(column);
            let x_to_middle = to_slab_middle(x_offset, sample.fraction.x);
            let cell_bound = add(slab_lower_bound(x_to_middle), row_bound);
            if cell_bound >= cutoff {
                continue;
            }
            let cell = sample.cell + bitcast<vec3u>(vec3(x_offset, y_offset, z_offset));
            let hash = feature_hash(cell, is_3d, octave);
            var squared = with_feature_axis(0.0, hash >> 22u, jitter, x_to_middle);
            squared = with_feature_axis(squared, hash >> 12u, jitter, y_to_middle);
            squared = select(squared, with_feature_axis(squared, hash >> 2u, jitter, z_to_middle), is_3d);

            nearest_hash = select(nearest_hash, hash, squared < nearest);
            second = min(second, max(nearest, squared));
            nearest = min(nearest, squared);
            cutoff = select(nearest, second, needs_second);
        }
    }

    switch measure {
        case NEAREST: {
            return feature_distance(nearest);
        }
        case SECOND: {
            return feature_distance(second);
        }
        case GAP: {
            return max(sub(feature_distance(second), feature_distance(nearest)), 0.0);
        }
        // `CELL`.
        default: {
            let top_24_bits = mix_bits(nearest_hash, MIXERS[2]) >> 8u;
            return mul(f32(top_24_bits), 1.0 / 16777216.0);
        }
    }
}
