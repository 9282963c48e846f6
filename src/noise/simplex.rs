//! Simplex noise: a round bump with a gradient at each corner of a triangle or tetrahedron.
//!
//! A bump ends exactly at the opposite face, so the noise never jumps. The axes arrive stretched
//! ([`Basis::stretch`]) such that whole cells skew to whole cells, and only fractions are skewed as floats.

use super::lattice::{axis_hash, gradient2, slope3};
use super::{Basis, Octave, Split};
use crate::constants::{PRIMES, ROW_HEIGHT};
use crate::simd::*;

#[inline(always)]
fn bump2<L: Lanes>(l: L, corner: Words<L>, x: Floats<L>, z: Floats<L>, sum: Floats<L>) -> Floats<L> {
    let falloff = (l.splat(0.75) - l.mad(x, x, z * z)).max(0.0);
    let gradient = gradient2(l, corner);
    l.mad(falloff * falloff * falloff, l.mad(gradient[0], x, gradient[1] * z), sum)
}

#[inline(always)]
pub fn simplex2<L: Lanes>(l: L, x: Split<L>, z: Split<L>, octave: &Octave) -> Floats<L> {
    let (u, v) = (x.fraction - z.fraction, z.fraction + z.fraction);
    let (u_whole, v_whole) = (u.floor(), v.floor());
    let u_hash = axis_hash::<L>(x.cell - z.cell + l.integer(u_whole), octave, 0);
    let v_hash = axis_hash::<L>(z.cell + z.cell + l.integer(v_whole), octave, 1);
    let (u_next, v_next) = (u_hash + PRIMES[0], v_hash + PRIMES[1]);
    let (u, v) = (u - u_whole, v - v_whole);
    let (x, z) = (l.mad(v, 0.5, u), v * ROW_HEIGHT);

    let upper = (u + v).simd_gt(1.0);
    let apex = upper.select(u_next ^ v_next, u_hash ^ v_hash);
    let sum = bump2(l, u_next ^ v_hash, x - 1.0, z, l.splat(0.0));
    let sum = bump2(l, u_hash ^ v_next, x - 0.5, z - ROW_HEIGHT, sum);
    bump2(l, apex, upper.select(x - 1.5, x), upper.select(z - ROW_HEIGHT, z), sum) * Basis::Simplex2.scale()
}

#[inline(always)]
fn bump3<L: Lanes>(l: L, corner: Words<L>, [x, y, z]: [Floats<L>; 3], sum: Floats<L>) -> Floats<L> {
    let falloff = (l.splat(0.5) - l.mad(x, x, l.mad(y, y, z * z))).max(0.0);
    l.mad(falloff * falloff * falloff, slope3(l, corner, [x, y, z]), sum)
}

#[inline(always)]
pub fn simplex3<L: Lanes>(l: L, x: Split<L>, y: Split<L>, z: Split<L>, octave: &Octave) -> Floats<L> {
    let (cell_sum, fraction_sum) = (x.cell + y.cell + z.cell, x.fraction + y.fraction + z.fraction);
    let (mut hashes, mut skewed) = ([cell_sum; 3], [fraction_sum; 3]);
    for (axis, at) in [x, y, z].into_iter().enumerate() {
        let along = l.mad(at.fraction, 3.0, fraction_sum);
        let whole = along.floor();
        hashes[axis] = axis_hash::<L>(at.cell * 3 + cell_sum + l.integer(whole), octave, axis);
        skewed[axis] = along - whole;
    }
    let [u, v, w] = skewed;
    let unskew = (u + v + w) * (1.0 / 6.0);
    let offset = [u - unskew, v - unskew, w - unskew];

    // The middle corners lie a step along the largest fraction, and along all but the smallest.
    let (uv, uw, vw) = (u.simd_ge(v), u.simd_ge(w), v.simd_ge(w));
    let middle = [([uv & uw, !uv & vw, !(uw | vw)], 1.0 / 6.0), ([uv | uw, !uv | vw, !(uw & vw)], 1.0 / 3.0)];
    let mut sum = bump3(l, hashes[0] ^ hashes[1] ^ hashes[2], offset, l.splat(0.0));
    for (steps, unskew) in middle {
        let (mut corner, mut offset) = (l.word(0), offset);
        for axis in 0..3 {
            corner ^= hashes[axis] + steps[axis].select(l.word(PRIMES[axis]), l.word(0));
            offset[axis] = offset[axis] + unskew - steps[axis].select(l.splat(1.0), l.splat(0.0));
        }
        sum = bump3(l, corner, offset, sum);
    }
    let last = (hashes[0] + PRIMES[0]) ^ (hashes[1] + PRIMES[1]) ^ (hashes[2] + PRIMES[2]);
    bump3(l, last, [offset[0] - 0.5, offset[1] - 0.5, offset[2] - 0.5], sum) * Basis::Simplex3.scale()
}
