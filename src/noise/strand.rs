//! Perlin and simplex noise, in one form that lets a line of samples share most of its work.
//!
//! The lattice is seen as strands: evenly spaced layers along the second axis, which is z in 2D and y in 3D. A sample
//! reads the layer on each side of it. What a layer gives, a value and a slope, depends only on the other axes, and
//! how much it counts only on the second. So a column of voxels, or of pixels, hashes each layer once, and still gets
//! the bits that a lone point would.
//!
//! Perlin noise is one strand, whose layers are rows or planes of a square lattice. A simplex lattice is lines of
//! points, of two kinds in 2D and three in 3D, and only the nearest line of each kind is within a bump's reach.

use super::lattice::{axis_hash, gradient2, gradient3, side_hashes};
use super::{Basis, CellPosition, Octave};
use crate::constants::{SIMPLEX2_CELL, SIMPLEX3_CELL};
use crate::simd::*;

/// What a layer gives at a place across it: the noise on the layer, and its slope along the strand.
pub type Layer<L> = [Floats<L>; 2];

/// A sample's place along a strand: for the near layer and the far one, its hash and two weights. For simplex noise
/// those are the offset's square and the offset. Perlin noise needs only the near layer's: the fade and the offset.
pub struct Along<L: Lanes> {
    pub hashes: [Words<L>; 2],
    pub weights: [[Floats<L>; 2]; 2],
}

/// A lattice point of any layer: its hash so far, and what each axis of its gradient is multiplied by.
#[derive(Clone, Copy)]
struct Corner<L: Lanes> {
    hash: Words<L>,
    factors: [Floats<L>; 3],
}

/// A sample's place across a strand.
pub struct Across<L: Lanes> {
    /// Perlin noise uses two in 2D and four in 3D, and simplex noise one.
    corners: [Corner<L>; 4],
    /// What the way across leaves of a bump's squared radius.
    room: Floats<L>,
}

/// 6t^5 - 15t^4 + 10t^3, written about the middle so that no result is small enough to underflow later.
#[inline(always)]
fn fade<L: Lanes>(l: L, t: Floats<L>) -> Floats<L> {
    let middle = t - 0.5;
    let square = middle * middle;
    l.mad(middle, l.mad(square, l.mad(square, 6.0, -5.0), 1.875), 0.5)
}

/// For a cell's near and far side: its weight, and its weight times the offset from it.
#[inline(always)]
fn fades<L: Lanes>(l: L, t: Floats<L>) -> [[Floats<L>; 2]; 2] {
    let far = fade(l, t);
    let near = l.splat(1.0) - far;
    [[near, near * t], [far, far * (t - 1.0)]]
}

/// A position moved by part of a cell.
#[inline(always)]
fn shifted<L: Lanes>(l: L, at: CellPosition<L>, by: f32) -> CellPosition<L> {
    if by == 0.0 {
        return at;
    }
    let whole = (at.fraction + by).floor();
    CellPosition { cell: at.cell + l.integer(whole), fraction: at.fraction + by - whole }
}

/// The middle of a cell and its nearest side, each as an index in half cells and the offset from there.
#[inline(always)]
fn middle_and_side<L: Lanes>(at: CellPosition<L>) -> [(Words<L>, Floats<L>); 2] {
    let (start, is_late) = (at.cell + at.cell, at.fraction.simd_ge(0.5));
    [(start + 1, at.fraction - 0.5), (is_late.select(start + 2, start), is_late.select(at.fraction - 1.0, at.fraction))]
}

impl<L: Lanes> Along<L> {
    #[inline(always)]
    pub fn new(l: L, basis: Basis, strand: usize, at: CellPosition<L>, octave: &Octave) -> Self {
        let spacing = match basis {
            Basis::Perlin2 | Basis::Perlin3 => {
                return Self {
                    hashes: side_hashes(l, at.cell, octave, 1),
                    weights: [[fade(l, at.fraction), at.fraction]; 2],
                };
            }
            Basis::Simplex2 => SIMPLEX2_CELL[1],
            Basis::Simplex3 => SIMPLEX3_CELL[1],
        };
        let at = shifted(l, at, basis.phase(strand));
        let (near, far) = (at.fraction * spacing, (at.fraction - 1.0) * spacing);
        Self { hashes: side_hashes(l, at.cell, octave, 1), weights: [[near * near, near], [far * far, far]] }
    }
}

impl<L: Lanes> Across<L> {
    /// In 2D, `z` is not read.
    #[inline(always)]
    pub fn new(l: L, basis: Basis, strand: usize, x: CellPosition<L>, z: CellPosition<L>, octave: &Octave) -> Self {
        let (hash, dx, dz, reach) = match basis {
            Basis::Perlin2 | Basis::Perlin3 => return Self::of_square(l, basis, x, z, octave),
            Basis::Simplex2 => {
                let [(line, dx), _] = middle_and_side(shifted(l, x, basis.phase(strand)));
                (axis_hash::<L>(line - strand as u32, octave, 0), dx * SIMPLEX2_CELL[0], l.splat(0.0), 0.75)
            }
            Basis::Simplex3 => {
                // Lines of one kind stand at the corners and the middles of the cells.
                let (x, z) = (middle_and_side(x), middle_and_side(shifted(l, z, basis.phase(strand))));
                let is_corner = l.mad(z[0].1.abs(), 3.0, x[0].1.abs()).simd_gt(1.0);
                let (column, row) = (is_corner.select(x[1].0, x[0].0), is_corner.select(z[1].0, z[0].0));
                let hash = axis_hash::<L>(column, octave, 0) ^ axis_hash::<L>(row * 3 - 2 * strand as u32, octave, 2);
                let (dx, dz) = (is_corner.select(x[1].1, x[0].1), is_corner.select(z[1].1, z[0].1));
                (hash, dx * SIMPLEX3_CELL[0], dz * SIMPLEX3_CELL[2], 0.5)
            }
        };
        let corner = Corner { hash, factors: [dx * basis.scale(), l.splat(basis.scale()), dz * basis.scale()] };
        let squared = if basis == Basis::Simplex2 { dx * dx } else { l.mad(dx, dx, dz * dz) };
        Self { corners: [corner; 4], room: l.splat(reach) - squared }
    }

    #[inline(always)]
    fn of_square(l: L, basis: Basis, x: CellPosition<L>, z: CellPosition<L>, octave: &Octave) -> Self {
        let (x_hashes, x_fades) = (side_hashes(l, x.cell, octave, 0), fades(l, x.fraction));
        let mut corners = [Corner { hash: x_hashes[0], factors: [x.fraction; 3] }; 4];
        for side in 0..2 {
            let (weight, offset) = (x_fades[side][0] * basis.scale(), x_fades[side][1] * basis.scale());
            corners[side] = Corner { hash: x_hashes[side], factors: [offset, weight, weight] };
        }
        if basis == Basis::Perlin3 {
            let (z_hashes, z_fades) = (side_hashes(l, z.cell, octave, 2), fades(l, z.fraction));
            for corner in (0..4).rev() {
                let (Corner { hash, factors: [offset, weight, _] }, fade) = (corners[corner % 2], z_fades[corner / 2]);
                let factors = [offset * fade[0], weight * fade[0], weight * fade[1]];
                corners[corner] = Corner { hash: hash ^ z_hashes[corner / 2], factors };
            }
        }
        Self { corners, room: x.fraction }
    }

    #[inline(always)]
    pub fn layer(&self, l: L, basis: Basis, hash: Words<L>) -> Layer<L> {
        let mut sum = self.corners[0].layer(l, basis, hash);
        let corners = match basis {
            Basis::Perlin2 => 2,
            Basis::Perlin3 => 4,
            Basis::Simplex2 | Basis::Simplex3 => 1,
        };
        for corner in &self.corners[1..corners] {
            let [value, slope] = corner.layer(l, basis, hash);
            sum = [sum[0] + value, sum[1] + slope];
        }
        sum
    }

    /// The noise between two layers, with the weights from [`Along`], on top of the earlier strands'.
    #[inline(always)]
    pub fn between(
        &self,
        l: L,
        basis: Basis,
        layers: [Layer<L>; 2],
        weights: [[Floats<L>; 2]; 2],
        mut sum: Floats<L>,
    ) -> Floats<L> {
        if basis.strands() == 1 {
            // It fades from the near layer's line to the far one's. A run shares the differences.
            let ([[near, near_slope], [far, far_slope]], [fade, t]) = (layers, weights[0]);
            let rise = l.mad(far_slope - near_slope, t, far - far_slope - near);
            return l.mad(rise, fade, l.mad(near_slope, t, near));
        }
        for ([value, slope], [squared, offset]) in layers.into_iter().zip(weights) {
            let falloff = (self.room - squared).max(0.0);
            sum = l.mad(falloff * falloff, falloff * l.mad(slope, offset, value), sum);
        }
        sum
    }
}

impl<L: Lanes> Corner<L> {
    #[inline(always)]
    fn layer(&self, l: L, basis: Basis, hash: Words<L>) -> Layer<L> {
        if basis.dimensions() == 3 {
            return gradient3(l, self.hash ^ hash, self.factors);
        }
        let [across, along] = gradient2(l, self.hash ^ hash);
        [across * self.factors[0], along * self.factors[1]]
    }
}
