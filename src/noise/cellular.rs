//! Cellular (Worley) noise: the distances from a sample to the nearest of scattered *feature points*.
//!
//! Each cell holds one feature point, which *jitter* moves from the cell's middle. It may lie anywhere in the cell, so
//! the second nearest can be two cells away, and the search covers five cells on each axis. It starts near the sample,
//! and skips each row or cell that is too far away to matter in any lane.
//!
//! A *slab* is all the cells that have one index on one axis. A cell is where one slab of each axis meets the others.
//!
//! The twin is `shaders/graph/cellular.wgsl`.

use super::lattice::{axis_hash, centered_draw, mix_bits, wrap};
use super::{CellPosition, Measure, Octave};
use crate::constants::MIXERS;
use crate::simd::*;

/// An upper bound on the nearest and the second nearest distance, in cells: a cube's diagonal.
pub const MAX_DISTANCE: f64 = 1.7321;

/// The number of slabs that are searched on each axis.
const SEARCHED_SLABS: usize = 5;
/// The offsets of those slabs from the sample's own. Near ones come first, so that most far ones can be skipped.
const SEARCH_ORDER: [i32; SEARCHED_SLABS] = [0, -1, 1, -2, 2];
/// A squared distance that is larger than any result, for the search to start from.
const BEYOND_ANY_POINT: f32 = 9.0;
/// A squared distance is raised to this before its inverse root is taken, so that 0 gives 0 and not NaN.
const MIN_SQUARED_DISTANCE: f32 = 1e-20;

/// One slab, as seen from the samples.
#[derive(Clone, Copy)]
struct Slab<L: Lanes> {
    /// The axis hash of its index.
    hash: Words<L>,
    /// The offset from the sample to the slab's middle, in cells.
    to_middle: Floats<L>,
    /// The squared distance to the slab, which none of its feature points is nearer than.
    lower_bound: Floats<L>,
}

/// Cellular noise at a position in `D` dimensions. Distances are in cells.
///
/// `jitter` is from 0 to 1. It must be a multiple of 2^-23, which keeps its products from underflowing.
#[inline(always)]
pub fn cellular<L: Lanes, const D: usize>(
    l: L,
    position: [CellPosition<L>; D],
    jitter: Floats<L>,
    octave: &Octave,
    measure: Measure,
) -> Floats<L> {
    let x_slabs = slabs_around(l, position[0], octave, 0);
    let y_slabs = slabs_around(l, position[1], octave, 1);
    // In 2D, z has one slab that adds nothing to a hash or a distance.
    let flat = Slab { hash: l.splat_word(0), to_middle: l.splat(0.0), lower_bound: l.splat(0.0) };
    let z_slabs = if D == 3 { slabs_around(l, position[D - 1], octave, 2) } else { [flat; SEARCHED_SLABS] };
    let z_slab_count = if D == 3 { SEARCHED_SLABS } else { 1 };

    // All distances in the search are squared. A point at or past the cutoff cannot change the result.
    let needs_second = matches!(measure, Measure::Second | Measure::Gap);
    let mut nearest = l.splat(BEYOND_ANY_POINT);
    let mut second = l.splat(BEYOND_ANY_POINT);
    let mut cutoff = l.splat(BEYOND_ANY_POINT);
    let mut nearest_hash = l.splat_word(0);
    for z in &z_slabs[..z_slab_count] {
        for y in &y_slabs {
            let row_bound = y.lower_bound + z.lower_bound;
            if !row_bound.simd_lt(cutoff).any_true() {
                continue;
            }
            for x in &x_slabs {
                let cell_bound = x.lower_bound + row_bound;
                if !cell_bound.simd_lt(cutoff).any_true() {
                    continue;
                }
                // Each axis takes ten bits of the hash, which needs a second round to mix that many.
                let point_hash = x.hash ^ y.hash ^ z.hash;
                let hash = mix_bits::<L>(mix_bits::<L>(point_hash, MIXERS[0]), MIXERS[1]);
                let mut squared = with_feature_axis(l, l.splat(0.0), hash >> 22, jitter, x.to_middle);
                squared = with_feature_axis(l, squared, hash >> 12, jitter, y.to_middle);
                if D == 3 {
                    squared = with_feature_axis(l, squared, hash >> 2, jitter, z.to_middle);
                }

                nearest_hash = squared.simd_lt(nearest).select(hash, nearest_hash);
                second = second.min(nearest.max(squared));
                nearest = nearest.min(squared);
                cutoff = if needs_second { second } else { nearest };
            }
        }
    }

    match measure {
        Measure::Nearest => feature_distance(l, nearest),
        Measure::Second => feature_distance(l, second),
        Measure::Gap => (feature_distance(l, second) - feature_distance(l, nearest)).max(0.0),
        Measure::Cell => {
            let top_24_bits = mix_bits::<L>(nearest_hash, MIXERS[2]) >> 8;
            l.to_float(top_24_bits) * (1.0 / 16_777_216.0)
        }
    }
}

/// The slabs to search on one axis, in [`SEARCH_ORDER`].
#[inline(always)]
fn slabs_around<L: Lanes>(l: L, position: CellPosition<L>, octave: &Octave, axis: usize) -> [Slab<L>; SEARCHED_SLABS] {
    let CellPosition { cell, fraction } = position.repeated(octave.period).in_octave(l, octave, axis);
    // `array::map` might not be inlined, so a loop overwrites placeholders.
    let mut slabs = [Slab { hash: cell, to_middle: fraction, lower_bound: fraction }; SEARCHED_SLABS];
    for (slab, offset) in slabs.iter_mut().zip(SEARCH_ORDER) {
        let mut index = cell + offset as u32;
        if octave.period != 0 {
            // The octave's shift and the offset may lead three cells out, and a period may be one cell.
            index = wrap(l, index, octave.period);
            index = wrap(l, index, octave.period);
            index = wrap(l, index, octave.period);
        }
        let to_middle = l.splat(offset as f32 + 0.5) - fraction;
        let to_side = (to_middle.abs() - 0.5).max(0.0);
        *slab = Slab { hash: axis_hash::<L>(index, octave, axis), to_middle, lower_bound: to_side * to_side };
    }
    slabs
}

/// Adds one axis's term to the squared distance to a feature point.
///
/// The lowest ten of `bits` pick one of 1024 displacements, evenly spread about the cell's middle.
#[inline(always)]
fn with_feature_axis<L: Lanes>(
    l: L,
    squared: Floats<L>,
    bits: Words<L>,
    jitter: Floats<L>,
    to_middle: Floats<L>,
) -> Floats<L> {
    let displacement = centered_draw(l, bits);
    let to_point = l.mad(displacement, jitter, to_middle);
    l.mad(to_point, to_point, squared)
}

/// The root of a squared distance. In exact mode this costs less than a full square root.
#[inline(always)]
fn feature_distance<L: Lanes>(l: L, squared: Floats<L>) -> Floats<L> {
    squared * l.inverse_sqrt(squared.max(MIN_SQUARED_DISTANCE))
}
