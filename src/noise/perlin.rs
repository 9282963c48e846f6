//! Perlin noise: gradients on a square lattice, blended with the quintic fade.
//!
//! The 2D form is factored into what depends on x and a lattice row, and what depends on z alone. A heightmap shares
//! both factors between pixels and still gets the bits that a single point would.

use super::lattice::{gradient2, side_hashes, slope3};
use super::{Basis, Octave, Split};
use crate::simd::*;

/// `6t^5 - 15t^4 + 10t^3`, written about the middle so that no result is small enough to underflow later.
#[inline(always)]
fn fade<L: Lanes>(l: L, t: Floats<L>) -> Floats<L> {
    let middle = t - 0.5;
    let square = middle * middle;
    l.mad(middle, l.mad(square, l.mad(square, 6.0, -5.0), 1.875), 0.5)
}

#[inline(always)]
fn lerp<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>, t: Floats<L>) -> Floats<L> {
    l.mad(b - a, t, a)
}

/// One axis of a 2D sample: the hashes of its cell's two sides, and how much each side counts.
#[derive(Clone, Copy)]
pub struct Sides<L: Lanes> {
    pub hashes: [Words<L>; 2],
    /// For the near side and then the far one: its weight, and its weight times the offset from it.
    pub weights: [Floats<L>; 4],
}

impl<L: Lanes> Sides<L> {
    #[inline(always)]
    pub fn new(l: L, at: Split<L>, octave: &Octave, axis: usize) -> Self {
        let far = fade(l, at.fraction);
        let near = l.splat(1.0) - far;
        let weights = [near, near * at.fraction, far, far * (at.fraction - 1.0)];
        Self { hashes: side_hashes(l, at.cell, octave, axis), weights }
    }

    /// The noise on a lattice row at this x, and its slope across that row.
    #[inline(always)]
    pub fn on_row(&self, l: L, row_hash: Words<L>) -> [Floats<L>; 2] {
        let (near, far) = (gradient2(l, self.hashes[0] ^ row_hash), gradient2(l, self.hashes[1] ^ row_hash));
        let value = l.mad(near[0], self.weights[1], far[0] * self.weights[3]);
        let slope = l.mad(near[1], self.weights[0], far[1] * self.weights[2]);
        [value * Basis::Perlin2.scale(), slope * Basis::Perlin2.scale()]
    }
}

#[inline(always)]
pub fn between_rows<L: Lanes>(l: L, near: [Floats<L>; 2], far: [Floats<L>; 2], weights: [Floats<L>; 4]) -> Floats<L> {
    l.mad(near[0], weights[0], l.mad(near[1], weights[1], l.mad(far[0], weights[2], far[1] * weights[3])))
}

#[inline(always)]
pub fn perlin2<L: Lanes>(l: L, x: Split<L>, z: Split<L>, octave: &Octave) -> Floats<L> {
    let (x, z) = (Sides::new(l, x, octave, 0), Sides::new(l, z, octave, 1));
    between_rows(l, x.on_row(l, z.hashes[0]), x.on_row(l, z.hashes[1]), z.weights)
}

#[inline(always)]
pub fn perlin3<L: Lanes>(l: L, x: Split<L>, y: Split<L>, z: Split<L>, octave: &Octave) -> Floats<L> {
    let x_hashes = side_hashes(l, x.cell, octave, 0);
    let y_hashes = side_hashes(l, y.cell, octave, 1);
    let z_hashes = side_hashes(l, z.cell, octave, 2);
    let (x, y, z) = (x.fraction, y.fraction, z.fraction);
    let (x_fade, y_fade) = (fade(l, x), fade(l, y));
    let mut faces = [x; 2];
    for (k, z) in [z, z - 1.0].into_iter().enumerate() {
        let mut edges = [x; 2];
        for (j, y) in [y, y - 1.0].into_iter().enumerate() {
            let hash = y_hashes[j] ^ z_hashes[k];
            let near = slope3(l, x_hashes[0] ^ hash, [x, y, z]);
            edges[j] = lerp(l, near, slope3(l, x_hashes[1] ^ hash, [x - 1.0, y, z]), x_fade);
        }
        faces[k] = lerp(l, edges[0], edges[1], y_fade);
    }
    lerp(l, faces[0], faces[1], fade(l, z)) * Basis::Perlin3.scale()
}
