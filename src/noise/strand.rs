//! Perlin and simplex noise, in one form that lets a scanline share most of its work.
//!
//! A *scanline* is a line of samples that differ only on the noise's second axis, which is the world's z in 2D and its
//! y in 3D. Here that axis is always called y. The other axes, x and in 3D also z, lie *across* it.
//!
//! The lattice is seen as one or more *strands*. A strand is a stack of *layers* of lattice points, one cell apart
//! along y, and a sample reads the layer on each side of it:
//!
//! ```text
//!         Perlin: one strand                simplex in 2D: two strands, o and *
//!
//!   y     o-----------o   far layer               o           o
//!   ^     |           |                     *           *           *
//!   |     |    s      |                           o s         o
//!   |     o-----------o   near layer        *           *           *
//!   +--> x                                        o           o
//! ```
//!
//! Along a scanline, the dot products of a layer's gradients add up to a linear function of y: a value and a slope,
//! which depend only on the axes across. [`Across`] works those out, and [`Along`] how much each layer counts, which
//! depends only on y. So a scanline hashes each layer once, and still gets the bits that a lone sample would.
//!
//! - Perlin noise has one strand. A layer gives the two or four corners of the sample's cell that lie in it.
//! - Simplex noise sums a radial *bump* around each lattice point. Its points stand in *lines* along y, and those of
//!   one strand are level with each other. There are two strands in 2D and three in 3D. Only a strand's nearest line
//!   is within a bump's radius, so a layer gives one point.
//!
//! The twin is `shaders/graph/strands.wgsl`.

use super::lattice::{GradientMixer, axis_hash, gradient2, scaled_gradient3, side_hashes};
use super::{Basis, CellPosition, Octave};
use crate::constants::{SIMPLEX2_CELL, SIMPLEX3_CELL};
use crate::simd::*;

const SIMPLEX2_SQUARED_RADIUS: f32 = 0.75;
const SIMPLEX3_SQUARED_RADIUS: f32 = 0.5;

/// What a layer gives a scanline, as `[value, slope]`: the value where the two cross, and its slope along y.
pub type Layer<L> = [Floats<L>; 2];

/// The part of a strand's noise that depends only on y. Each field has the near layer's entry, then the far one's.
#[derive(Clone, Copy)]
pub struct Along<L: Lanes> {
    /// The axis hash of the layer's index.
    pub hashes: [Words<L>; 2],
    /// For simplex noise, `[offset², offset]` of the sample from the layer. For Perlin noise, `[fade(offset), offset]`
    /// from the near layer, in both entries.
    pub weights: [[Floats<L>; 2]; 2],
}

impl<L: Lanes> Along<L> {
    /// `y` is in the octave's lattice.
    #[inline(always)]
    pub fn new(l: L, basis: Basis, strand: usize, y: CellPosition<L>, octave: &Octave) -> Self {
        let layer_spacing = match basis {
            Basis::Perlin2 | Basis::Perlin3 => {
                let hashes = side_hashes(l, y.cell, octave, 1);
                let near_weights = [fade(l, y.fraction), y.fraction];
                return Self { hashes, weights: [near_weights; 2] };
            }
            Basis::Simplex2 => SIMPLEX2_CELL[1],
            Basis::Simplex3 => SIMPLEX3_CELL[1],
        };
        let y = shifted(l, y, basis.phase(strand));
        let near_offset = y.fraction * layer_spacing;
        let far_offset = (y.fraction - 1.0) * layer_spacing;
        Self {
            hashes: side_hashes(l, y.cell, octave, 1),
            weights: [[near_offset * near_offset, near_offset], [far_offset * far_offset, far_offset]],
        }
    }
}

/// The part of a strand's noise that depends only on the axes across it.
#[derive(Clone, Copy)]
pub struct Across<L: Lanes> {
    /// The lines that the sample reads. Perlin noise uses the first two in 2D and all four in 3D, and simplex noise
    /// only the first.
    lines: [LatticeLine<L>; 4],
    /// A bump's squared radius less the squared distance to the line. Perlin noise does not use it.
    peak_falloff: Floats<L>,
}

impl<L: Lanes> Across<L> {
    /// `x` and `z` are in the octave's lattice. In 2D, `z` is not read.
    #[inline(always)]
    pub fn new(l: L, basis: Basis, strand: usize, x: CellPosition<L>, z: CellPosition<L>, octave: &Octave) -> Self {
        match basis {
            Basis::Perlin2 => Self::perlin2(l, x, octave),
            Basis::Perlin3 => Self::perlin3(l, x, z, octave),
            Basis::Simplex2 => Self::simplex2(l, strand, x, octave),
            Basis::Simplex3 => Self::simplex3(l, strand, x, z, octave),
        }
    }

    #[inline(always)]
    fn perlin2(l: L, x: CellPosition<L>, octave: &Octave) -> Self {
        let [left, right] = CellSide::both(l, x, octave, 0);
        let left = LatticeLine::perlin2(left.scaled(Basis::Perlin2.scale()));
        let right = LatticeLine::perlin2(right.scaled(Basis::Perlin2.scale()));
        Self { lines: [left, right, left, right], peak_falloff: l.splat(0.0) }
    }

    #[inline(always)]
    fn perlin3(l: L, x: CellPosition<L>, z: CellPosition<L>, octave: &Octave) -> Self {
        let [left, right] = CellSide::both(l, x, octave, 0);
        let left = left.scaled(Basis::Perlin3.scale());
        let right = right.scaled(Basis::Perlin3.scale());
        let [front, back] = CellSide::both(l, z, octave, 2);
        let lines = [
            LatticeLine::perlin3(left, front),
            LatticeLine::perlin3(right, front),
            LatticeLine::perlin3(left, back),
            LatticeLine::perlin3(right, back),
        ];
        Self { lines, peak_falloff: l.splat(0.0) }
    }

    /// Finds a strand's nearest line in the triangular lattice. After the shift, it is in the middle of the cell.
    #[inline(always)]
    fn simplex2(l: L, strand: usize, x: CellPosition<L>, octave: &Octave) -> Self {
        let line_x = HalfCell::middle(shifted(l, x, Basis::Simplex2.phase(strand)));
        let hash = axis_hash::<L>(line_x.index - strand as u32, octave, 0);

        let dx = line_x.offset * SIMPLEX2_CELL[0];
        let scale = Basis::Simplex2.scale();
        let factors = [dx * scale, l.splat(scale), l.splat(0.0)];
        let peak_falloff = l.splat(SIMPLEX2_SQUARED_RADIUS) - dx * dx;
        Self { lines: [LatticeLine { hash, factors }; 4], peak_falloff }
    }

    /// Finds a strand's nearest line in the body-centred cubic lattice. After the shift, the strand's lines stand at
    /// the middle and the corners of the cell.
    #[inline(always)]
    fn simplex3(l: L, strand: usize, x: CellPosition<L>, z: CellPosition<L>, octave: &Octave) -> Self {
        let z = shifted(l, z, Basis::Simplex3.phase(strand));
        let middle_x = HalfCell::middle(x);
        let middle_z = HalfCell::middle(z);
        // The cell is √3 times as long in z as in x, so this tests which side of the bisector the sample is on.
        let is_corner_nearer = l.mad(middle_z.offset.abs(), 3.0, middle_x.offset.abs()).simd_gt(1.0);
        let line_x = HalfCell::select(is_corner_nearer, HalfCell::nearest_side(x), middle_x);
        let line_z = HalfCell::select(is_corner_nearer, HalfCell::nearest_side(z), middle_z);
        // Indices on z count sixths of a cell, and each strand is set back by two of them.
        let z_index = line_z.index * 3 - 2 * strand as u32;
        let hash = axis_hash::<L>(line_x.index, octave, 0) ^ axis_hash::<L>(z_index, octave, 2);

        let dx = line_x.offset * SIMPLEX3_CELL[0];
        let dz = line_z.offset * SIMPLEX3_CELL[2];
        let scale = Basis::Simplex3.scale();
        let factors = [dx * scale, l.splat(scale), dz * scale];
        let peak_falloff = l.splat(SIMPLEX3_SQUARED_RADIUS) - l.mad(dx, dx, dz * dz);
        Self { lines: [LatticeLine { hash, factors }; 4], peak_falloff }
    }

    /// What one layer gives. `layer_hash` is one of [`Along::hashes`].
    #[inline(always)]
    pub fn layer(&self, l: L, basis: Basis, layer_hash: Words<L>, mixer: GradientMixer) -> Layer<L> {
        let line_count = match basis {
            Basis::Perlin2 => 2,
            Basis::Perlin3 => 4,
            Basis::Simplex2 | Basis::Simplex3 => 1,
        };
        let [mut value, mut slope] = self.lines[0].point_in_layer(l, basis, layer_hash, mixer);
        for line in &self.lines[1..line_count] {
            let [point_value, point_slope] = line.point_in_layer(l, basis, layer_hash, mixer);
            value += point_value;
            slope += point_slope;
        }
        [value, slope]
    }

    /// What the near and the far layer give.
    #[inline(always)]
    pub fn layers(&self, l: L, basis: Basis, along: &Along<L>, mixer: GradientMixer) -> [Layer<L>; 2] {
        [self.layer(l, basis, along.hashes[0], mixer), self.layer(l, basis, along.hashes[1], mixer)]
    }

    /// Adds the noise between the near and the far layer to `sum`, the noise of the earlier strands. Perlin noise has
    /// no earlier strands, and ignores it. `weights` are [`Along::weights`].
    #[inline(always)]
    pub fn between(
        &self,
        l: L,
        basis: Basis,
        [near, far]: [Layer<L>; 2],
        [near_weights, far_weights]: [[Floats<L>; 2]; 2],
        sum: Floats<L>,
    ) -> Floats<L> {
        match basis {
            Basis::Perlin2 | Basis::Perlin3 => blend_layers(l, near, far, near_weights),
            Basis::Simplex2 | Basis::Simplex3 => {
                let with_near = with_bump(l, sum, near, self.peak_falloff, near_weights);
                with_bump(l, with_near, far, self.peak_falloff, far_weights)
            }
        }
    }
}

/// A line of lattice points along y, one in each layer, as seen from a sample.
#[derive(Clone, Copy)]
struct LatticeLine<L: Lanes> {
    /// The xor of its axis hashes on x and z.
    hash: Words<L>,
    /// What each axis of a point's gradient is multiplied by: the line's weight, and on x and z also the sample's
    /// offset. In 2D the last is not read.
    factors: [Floats<L>; 3],
}

impl<L: Lanes> LatticeLine<L> {
    /// The line that is one side of a square cell.
    #[inline(always)]
    fn perlin2(x: CellSide<L>) -> Self {
        Self { hash: x.hash, factors: [x.weighted_offset, x.weight, x.weight] }
    }

    /// The line in which two sides of a cubic cell meet.
    #[inline(always)]
    fn perlin3(x: CellSide<L>, z: CellSide<L>) -> Self {
        let factors = [x.weighted_offset * z.weight, x.weight * z.weight, x.weight * z.weighted_offset];
        Self { hash: x.hash ^ z.hash, factors }
    }

    /// What the line's point in one layer adds to that layer.
    #[inline(always)]
    fn point_in_layer(&self, l: L, basis: Basis, layer_hash: Words<L>, mixer: GradientMixer) -> Layer<L> {
        let point_hash = self.hash ^ layer_hash;
        if basis.dimensions() == 3 {
            return scaled_gradient3(l, point_hash, mixer, self.factors);
        }
        let [gradient_x, gradient_y] = gradient2(l, point_hash, mixer);
        [gradient_x * self.factors[0], gradient_y * self.factors[1]]
    }
}

/// One side of a sample's cell on x or z, for Perlin noise.
#[derive(Clone, Copy)]
struct CellSide<L: Lanes> {
    /// The axis hash of its index.
    hash: Words<L>,
    /// How much it counts: 1 on the side itself, fading to 0 on the opposite one.
    weight: Floats<L>,
    /// The weight times the sample's offset from the side.
    weighted_offset: Floats<L>,
}

impl<L: Lanes> CellSide<L> {
    /// The near and the far side on one axis.
    #[inline(always)]
    fn both(l: L, position: CellPosition<L>, octave: &Octave, axis: usize) -> [Self; 2] {
        let [near_hash, far_hash] = side_hashes(l, position.cell, octave, axis);
        let far_weight = fade(l, position.fraction);
        let near_weight = l.splat(1.0) - far_weight;
        [
            Self { hash: near_hash, weight: near_weight, weighted_offset: near_weight * position.fraction },
            Self { hash: far_hash, weight: far_weight, weighted_offset: far_weight * (position.fraction - 1.0) },
        ]
    }

    /// Multiplies the weight. Scaling the noise here, on x, saves a multiplication for each sample of a scanline.
    #[inline(always)]
    fn scaled(self, scale: f32) -> Self {
        Self { hash: self.hash, weight: self.weight * scale, weighted_offset: self.weighted_offset * scale }
    }
}

/// The middle or a side of a sample's cell on x or z, where a line of a simplex lattice may stand.
#[derive(Clone, Copy)]
struct HalfCell<L: Lanes> {
    /// Its position in half cells, which is odd for a middle.
    index: Words<L>,
    /// The sample's offset from it, in cells.
    offset: Floats<L>,
}

impl<L: Lanes> HalfCell<L> {
    #[inline(always)]
    fn middle(position: CellPosition<L>) -> Self {
        Self { index: position.cell + position.cell + 1, offset: position.fraction - 0.5 }
    }

    #[inline(always)]
    fn nearest_side(position: CellPosition<L>) -> Self {
        let near = Self { index: position.cell + position.cell, offset: position.fraction };
        let far = Self { index: near.index + 2, offset: position.fraction - 1.0 };
        Self::select(position.fraction.simd_ge(0.5), far, near)
    }

    #[inline(always)]
    fn select(mask: Mask<L>, if_true: Self, if_false: Self) -> Self {
        Self { index: mask.select(if_true.index, if_false.index), offset: mask.select(if_true.offset, if_false.offset) }
    }
}

/// Perlin's quintic fade, 6t^5 - 15t^4 + 10t^3.
///
/// It is expanded about t = 0.5, so that no result is small enough to underflow in a later product.
#[inline(always)]
fn fade<L: Lanes>(l: L, t: Floats<L>) -> Floats<L> {
    let centred = t - 0.5;
    let square = centred * centred;
    l.mad(centred, l.mad(square, l.mad(square, 6.0, -5.0), 1.875), 0.5)
}

/// Perlin noise at a fraction `t` of a cell past the near layer. It fades from one layer's linear function to the
/// other's.
#[inline(always)]
fn blend_layers<L: Lanes>(
    l: L,
    [near_value, near_slope]: Layer<L>,
    [far_value, far_slope]: Layer<L>,
    [far_weight, t]: [Floats<L>; 2],
) -> Floats<L> {
    // These two do not depend on `t`, so the samples of a scanline share them.
    let slope_difference = far_slope - near_slope;
    let difference_at_near = far_value - far_slope - near_value;

    let difference = l.mad(slope_difference, t, difference_at_near);
    let from_near = l.mad(near_slope, t, near_value);
    l.mad(difference, far_weight, from_near)
}

/// Adds the bump of one point of a simplex lattice: `max(radius² - distance², 0)³` times its gradient's dot product.
#[inline(always)]
fn with_bump<L: Lanes>(
    l: L,
    sum: Floats<L>,
    [value, slope]: Layer<L>,
    peak_falloff: Floats<L>,
    [squared_offset, offset]: [Floats<L>; 2],
) -> Floats<L> {
    let falloff = (peak_falloff - squared_offset).max(0.0);
    let dot_product = l.mad(slope, offset, value);
    l.mad(falloff * falloff, falloff * dot_product, sum)
}

/// Moves a position by `phase` cells, and keeps its fraction from 0 to 1.
#[inline(always)]
fn shifted<L: Lanes>(l: L, position: CellPosition<L>, phase: f32) -> CellPosition<L> {
    if phase == 0.0 {
        return position;
    }
    let fraction = position.fraction + phase;
    let carry = fraction.floor();
    CellPosition { cell: position.cell + l.to_int(carry), fraction: fraction - carry }
}
