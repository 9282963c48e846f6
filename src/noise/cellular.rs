//! Cellular noise: distances to one point in each cell.
//!
//! A point may lie anywhere in its cell, so the second nearest can be two cells away. Those cells are searched too,
//! unless they are farther than what has been found.

use super::lattice::{axis_hash, mix, wrap};
use super::{CellPosition, Measure, Octave};
use crate::simd::*;

/// No nearest or second distance is larger: a cube's diagonal.
pub const MAX_DISTANCE: f64 = 1.7321;
/// Near cells first, so that most far ones can be passed over.
const STEPS: [i32; 5] = [0, -1, 1, -2, 2];

/// One slice of cells, as seen from the samples.
#[derive(Clone, Copy)]
struct Slice<L: Lanes> {
    hash: Words<L>,
    /// From the sample to the slice's middle.
    offset: Floats<L>,
    /// A little under the squared distance to the slice.
    gap: Floats<L>,
}

#[inline(always)]
fn slices<L: Lanes>(l: L, at: CellPosition<L>, octave: &Octave, axis: usize) -> [Slice<L>; 5] {
    let at = at.repeated(octave.period).in_octave(l, octave, axis);
    let mut slices = [Slice { hash: at.cell, offset: at.fraction, gap: at.fraction }; 5];
    for (slice, step) in slices.iter_mut().zip(STEPS) {
        let mut cell = at.cell + step as u32;
        if octave.period != 0 {
            cell = wrap(l, wrap(l, wrap(l, cell, octave.period), octave.period), octave.period);
        }
        let offset = l.splat(step as f32 + 0.5) - at.fraction;
        let gap = (offset.abs() - 0.5).max(0.0);
        *slice = Slice { hash: axis_hash::<L>(cell, octave, axis), offset, gap: gap * gap };
    }
    slices
}

/// `jitter` is from 0 to 1, and a whole number of 2^-23.
#[inline(always)]
pub fn cellular<L: Lanes, const D: usize>(
    l: L,
    position: [CellPosition<L>; D],
    jitter: Floats<L>,
    octave: &Octave,
    measure: Measure,
) -> Floats<L> {
    let (xs, ys) = (slices(l, position[0], octave, 0), slices(l, position[1], octave, 1));
    let flat = [Slice { hash: l.word(0), offset: l.splat(0.0), gap: l.splat(0.0) }; 5];
    let zs = if D == 3 { slices(l, position[D - 1], octave, 2) } else { flat };
    let needs_second = matches!(measure, Measure::Second | Measure::Gap);
    let (mut nearest, mut second, mut nearest_hash) = (l.splat(9.0), l.splat(9.0), l.word(0));
    let mut reach = nearest;
    for z in &zs[..if D == 3 { 5 } else { 1 }] {
        for y in &ys {
            let row_gap = y.gap + z.gap;
            if !row_gap.simd_lt(reach).any_true() {
                continue;
            }
            for x in &xs {
                if !(x.gap + row_gap).simd_lt(reach).any_true() {
                    continue;
                }
                let hash = mix::<L>(mix::<L>(x.hash ^ y.hash ^ z.hash, 0), 1);
                let mut squared = l.splat(0.0);
                for (axis, slice) in [x, y, z].into_iter().enumerate().take(D) {
                    let place = l.mad(l.float((hash >> (22 - 10 * axis as u32)) & 1023), 1.0 / 1024.0, -511.5 / 1024.0);
                    let offset = l.mad(place, jitter, slice.offset);
                    squared = l.mad(offset, offset, squared);
                }
                nearest_hash = squared.simd_lt(nearest).select(hash, nearest_hash);
                second = second.min(nearest.max(squared));
                nearest = nearest.min(squared);
                reach = if needs_second { second } else { nearest };
            }
        }
    }
    match measure {
        Measure::Nearest => root(l, nearest),
        Measure::Second => root(l, second),
        Measure::Gap => (root(l, second) - root(l, nearest)).max(0.0),
        Measure::Cell => l.float(mix::<L>(nearest_hash, 2) >> 8) * (1.0 / 16_777_216.0),
    }
}

#[inline(always)]
fn root<L: Lanes>(l: L, squared: Floats<L>) -> Floats<L> {
    squared * l.inverse_sqrt(squared.max(1e-20))
}
