//! What every noise kernel shares: positions in a lattice, the hashes of its points, and the gradients that they pick.
//!
//! There is no permutation table. Each axis's index is hashed alone, by [`axis_hash`]. A lattice point's hash is the
//! xor of those, scrambled by [`mix_bits`], so neighbouring points share most of the work.
//!
//! The twin is `shaders/graph/lattice.wgsl`.

use super::Octave;
use crate::constants::{LONG_LEG, MIXERS, PRIMES, THIRD};
use crate::simd::*;

/// The number of cells after which an index wraps round: 2^32.
const CELL_INDEX_RANGE: f32 = 4_294_967_296.0;
/// Below this many cells, [`wrapping_index`] is a plain conversion.
const MAX_PLAIN_CELLS: f32 = CELL_INDEX_RANGE / 4.0;
/// The largest f32 that fits an i32.
const MAX_CELL_INDEX: f32 = 2_147_483_520.0;

/// A position on one axis, in cells: `cell + fraction`.
#[derive(Clone, Copy)]
pub struct CellPosition<L: Lanes> {
    /// The cell's index, as the bits of an i32.
    pub cell: Words<L>,
    pub fraction: Floats<L>,
}

impl<L: Lanes> CellPosition<L> {
    /// Splits the double-float `high + low` into the nearest whole number and a fraction from -0.5 to 0.5.
    #[inline(always)]
    pub fn from_double_float(l: L, high: Floats<L>, low: Floats<L>) -> Self {
        let high_cells = (high + 0.5).floor();
        // Far from the origin, the low part holds whole cells too.
        let remainder = l.sanitize(high - high_cells + low);
        let low_cells = (remainder + 0.5).floor();
        let is_in_range = high_cells.abs().max(low_cells.abs()).simd_lt(MAX_PLAIN_CELLS).all_true();
        let cell = if is_in_range {
            l.to_int(high_cells) + l.to_int(low_cells)
        } else {
            wrapping_index(l, high_cells) + wrapping_index(l, low_cells)
        };
        Self { cell, fraction: remainder - low_cells }
    }

    /// Takes the cell modulo a period. A period of 0 changes nothing.
    #[inline(always)]
    pub fn repeated(mut self, period: u32) -> Self {
        if period != 0 {
            self.cell = Words::<L>::from_slice(self.cell.simd, &remainders(self.cell.into(), period));
        }
        self
    }

    /// This position in an octave's lattice: the cell that holds it, and a fraction from 0 to 1.
    ///
    /// The cell is multiplied in 16.16 fixed point, so that a large index costs the fraction no precision.
    #[inline(always)]
    pub fn in_octave(self, l: L, octave: &Octave, axis: usize) -> Self {
        let mut cell = self.cell * octave.whole;
        let mut fraction = l.mad(self.fraction, octave.multiplier, octave.shift[axis]);
        if octave.part != 0 {
            // `cell * part` could take 48 bits, so each half of the cell is multiplied alone.
            let low_product = (self.cell & 0xffff) * octave.part;
            let high_half: Words<L> = (l.signed(self.cell) >> 16).bitcast();
            cell += high_half * octave.part + (low_product >> 16);
            fraction = l.mad(l.to_float(low_product & 0xffff), 1.0 / 65_536.0, fraction);
        }
        let carry = fraction.floor();
        Self { cell: cell + l.to_int(carry), fraction: fraction - carry }
    }
}

/// Each cell, as an i32, modulo a period. No instruction set divides integers in SIMD, so all kernels share this copy.
#[cold]
#[inline(never)]
fn remainders(cells: [u32; PACKET_LANES], period: u32) -> [u32; PACKET_LANES] {
    cells.map(|cell| (cell as i32).rem_euclid(period as i32) as u32)
}

/// Converts a whole number of cells, of any size, to an index modulo 2^32.
#[inline(always)]
fn wrapping_index<L: Lanes>(l: L, cells: Floats<L>) -> Words<L> {
    let wraps = l.mad(cells, 1.0 / CELL_INDEX_RANGE, 0.5).floor();
    let wrapped = l.mad(wraps, -CELL_INDEX_RANGE, cells);
    // Devices differ in how they convert a float that is out of range.
    l.to_int(wrapped.min(MAX_CELL_INDEX).max(-MAX_CELL_INDEX))
}

/// Moves a cell by one period towards the range from 0 up to `period`, if it lies outside. It needs no division.
#[inline(always)]
pub fn wrap<L: Lanes>(l: L, cell: Words<L>, period: u32) -> Words<L> {
    let is_negative = l.signed(cell).simd_lt(0);
    let raised = is_negative.select(cell + period, cell);
    raised.simd_ge(period).select(raised - period, raised)
}

/// One axis's part of a lattice point's hash.
#[inline(always)]
pub fn axis_hash<L: Lanes>(index: Words<L>, octave: &Octave, axis: usize) -> Words<L> {
    index * PRIMES[axis] + octave.salt[axis]
}

/// The axis hashes of a cell's near side, at its own index, and of its far side, at the next.
#[inline(always)]
pub fn side_hashes<L: Lanes>(l: L, cell: Words<L>, octave: &Octave, axis: usize) -> [Words<L>; 2] {
    if octave.period == 0 {
        // An axis hash is linear in the index, which saves a multiplication.
        let near_hash = axis_hash::<L>(cell, octave, axis);
        return [near_hash, near_hash + PRIMES[axis]];
    }
    let near = wrap(l, cell, octave.period);
    let far = wrap(l, near + 1, octave.period);
    [axis_hash::<L>(near, octave, axis), axis_hash::<L>(far, octave, axis)]
}

/// One round of an xorshift-multiply hash, with one of [`MIXERS`]. The result's top bits are the best mixed.
#[inline(always)]
pub fn mix_bits<L: Lanes>(bits: Words<L>, mixer: u32) -> Words<L> {
    (bits ^ (bits >> 15)) * mixer
}

/// One of 1024 numbers that are evenly spread from -0.5 to 0.5, picked by the lowest ten of `bits`.
#[inline(always)]
pub fn centered_draw<L: Lanes>(l: L, bits: Words<L>) -> Floats<L> {
    l.mad(l.to_float(bits & 1023), 1.0 / 1024.0, -511.5 / 1024.0)
}

/// The first of [`MIXERS`], hidden from the compiler. If it knew the value, it would turn each shift of a mixed hash
/// into another multiplication, which is slower.
#[derive(Clone, Copy)]
pub struct GradientMixer(u32);

impl GradientMixer {
    #[inline(always)]
    pub fn new() -> Self {
        Self(std::hint::black_box(MIXERS[0]))
    }
}

/// A lattice point's gradient in 2D: one of eight, 45° apart. `point_hash` is the xor of its axis hashes.
///
/// The mixed hash's top two bits are the signs, and the third says which component is the long one.
#[inline(always)]
pub fn gradient2<L: Lanes>(l: L, point_hash: Words<L>, mixer: GradientMixer) -> [Floats<L>; 2] {
    let hash = mix_bits::<L>(point_hash, mixer.0);
    let is_steep = l.signed(hash << 2).simd_lt(0);
    let x = is_steep.select(l.splat(1.0), l.splat(LONG_LEG));
    let y = is_steep.select(l.splat(LONG_LEG), l.splat(1.0));
    [l.flip_sign(x, hash), l.flip_sign(y, hash << 1)]
}

/// A lattice point's gradient in 3D, multiplied by a factor on each axis. `point_hash` is the xor of its axis hashes.
/// The result is the sum of the x and z terms, and then the y term.
///
/// The gradient is one of the twelve that point at a cube's edges, as in Perlin's improved noise. One component is 0
/// and two are ±1, so choosing factors and flipping their signs does the multiplication. The mixed hash's top two bits
/// are the signs, and the rest pick the axis that is 0.
#[inline(always)]
pub fn scaled_gradient3<L: Lanes>(
    l: L,
    point_hash: Words<L>,
    mixer: GradientMixer,
    [x, y, z]: [Floats<L>; 3],
) -> [Floats<L>; 2] {
    let hash = mix_bits::<L>(point_hash, mixer.0);
    let pick = l.signed(hash << 2);
    let lacks_x = pick.simd_lt(-THIRD);
    let lacks_z = pick.simd_gt(THIRD);

    // The two terms are x and z, unless y stands in for the one that is lacking.
    let first = l.flip_sign(lacks_x.select(y, x), hash);
    let second = l.flip_sign(lacks_z.select(y, z), hash << 1);
    let zero = l.splat(0.0);
    let xz_terms = lacks_x.select(zero, first) + lacks_z.select(zero, second);
    let y_term = lacks_x.select(first, lacks_z.select(second, zero));
    [xz_terms, y_term]
}
