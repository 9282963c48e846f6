//! What every kernel shares: cells, their hashes, and the gradients that hashes choose.

use super::Octave;
use crate::constants::{LONG_LEG, MIXERS, PRIMES, THIRD};
use crate::simd::*;

/// A position on one axis, in cells.
#[derive(Clone, Copy)]
pub struct CellPosition<L: Lanes> {
    /// The bits of an i32.
    pub cell: Words<L>,
    pub fraction: Floats<L>,
}

impl<L: Lanes> CellPosition<L> {
    /// The nearest cell to `high + low`, and a fraction from -0.5 to 0.5.
    #[inline(always)]
    pub fn from_double_float(l: L, high: Floats<L>, low: Floats<L>) -> Self {
        let coarse = (high + 0.5).floor();
        let rest = l.sanitize(high - coarse + low);
        let fine = (rest + 0.5).floor();
        Self { cell: low_bits(l, coarse) + low_bits(l, fine), fraction: rest - fine }
    }

    /// Brings the cell into 0 to `period`, unless that is 0.
    #[inline(always)]
    pub fn repeated(mut self, period: u32) -> Self {
        if period != 0 {
            for cell in self.cell.as_mut_slice() {
                *cell = (*cell as i32).rem_euclid(period as i32) as u32;
            }
        }
        self
    }

    /// This position in an octave's lattice: the cell that holds it, and a fraction from 0 to 1.
    #[inline(always)]
    pub fn in_octave(self, l: L, octave: &Octave, axis: usize) -> Self {
        let mut cell = self.cell * octave.whole;
        let mut rest = l.mad(self.fraction, octave.multiplier, octave.shift[axis]);
        if octave.part != 0 {
            let low = (self.cell & 0xffff) * octave.part;
            let high: Words<L> = (l.signed(self.cell) >> 16).bitcast();
            cell += high * octave.part + (low >> 16);
            rest = l.mad(l.float(low & 0xffff), 1.0 / 65_536.0, rest);
        }
        let whole = rest.floor();
        Self { cell: cell + l.integer(whole), fraction: rest - whole }
    }
}

/// A whole float of any size, modulo 2^32.
#[inline(always)]
fn low_bits<L: Lanes>(l: L, whole: Floats<L>) -> Words<L> {
    const TURN: f32 = 4_294_967_296.0;
    const EDGE: f32 = 2_147_483_520.0;
    let turns = l.mad(whole, 1.0 / TURN, 0.5).floor();
    l.integer(l.mad(turns, -TURN, whole).min(EDGE).max(-EDGE))
}

/// Brings a cell that is at most one period out back into the period.
#[inline(always)]
pub fn wrap<L: Lanes>(l: L, cell: Words<L>, period: u32) -> Words<L> {
    let cell = l.signed(cell).simd_lt(0).select(cell + period, cell);
    cell.simd_ge(period).select(cell - period, cell)
}

#[inline(always)]
pub fn axis_hash<L: Lanes>(cell: Words<L>, octave: &Octave, axis: usize) -> Words<L> {
    cell * PRIMES[axis] + octave.salt[axis]
}

/// The hashes of a cell's near and far side on one axis.
#[inline(always)]
pub fn side_hashes<L: Lanes>(l: L, cell: Words<L>, octave: &Octave, axis: usize) -> [Words<L>; 2] {
    if octave.period == 0 {
        let near = axis_hash::<L>(cell, octave, axis);
        return [near, near + PRIMES[axis]];
    }
    let near = wrap(l, cell, octave.period);
    [axis_hash::<L>(near, octave, axis), axis_hash::<L>(wrap(l, near + 1, octave.period), octave, axis)]
}

/// Mixes the xor of a corner's axis hashes. The top bits of the result are the good ones.
#[inline(always)]
pub fn mix<L: Lanes>(corner: Words<L>, round: usize) -> Words<L> {
    (corner ^ (corner >> 15)) * MIXERS[round]
}

/// One of eight evenly spread gradients.
#[inline(always)]
pub fn gradient2<L: Lanes>(l: L, corner: Words<L>) -> [Floats<L>; 2] {
    let hash = mix::<L>(corner, 0);
    let steep = l.signed(hash << 2).simd_lt(0);
    let (long, short) = (l.splat(LONG_LEG), l.splat(1.0));
    [l.flip(steep.select(short, long), hash), l.flip(steep.select(long, short), hash << 1)]
}

/// One of the twelve gradients that point at a cube's edges, times a factor on each axis: x and z added up, and y.
#[inline(always)]
pub fn gradient3<L: Lanes>(l: L, corner: Words<L>, [x, y, z]: [Floats<L>; 3]) -> [Floats<L>; 2] {
    let (hash, zero) = (mix::<L>(corner, 0), l.splat(0.0));
    let (lacks_x, lacks_z) = (l.signed(hash << 2).simd_lt(-THIRD), l.signed(hash << 2).simd_gt(THIRD));
    let (first, second) = (l.flip(lacks_x.select(y, x), hash), l.flip(lacks_z.select(y, z), hash << 1));
    let across = lacks_x.select(zero, first) + lacks_z.select(zero, second);
    [across, lacks_x.select(first, lacks_z.select(second, zero))]
}
