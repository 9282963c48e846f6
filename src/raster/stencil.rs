//! *Stencils*: passes that compute each sample from a few samples near it.
//!
//! A stencil is a struct of settings, with a kernel in SIMD. Its *twin* is the shader of the same name in
//! `shaders/raster/`, which does the same operations in the same order. Both keep to exact mode's arithmetic, which
//! every device rounds alike. Devices differ on denormals, so a stencil passes its results through [`flush`]. Then a
//! product of two differences of samples is still a normal float.
//!
//! The twins of this file's functions are in `shaders/raster/stencil.wgsl`.

use super::grid::Size;
use crate::constants::NEGLIGIBLE;
use crate::simd::*;
use bytemuck::Pod;

/// The steps in columns and rows to a sample's eight neighbours. The four along the axes come first.
pub const NEIGHBOURS: [[isize; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, 1], [1, -1], [-1, -1]];

/// The settings of a pass, laid out as its shader's `Settings`.
pub trait Stencil<const INPUTS: usize, const OUTPUTS: usize>: Pod + Sync {
    /// The name of the twin.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "it names a shader"))]
    const NAME: &'static str;

    /// The outputs at one site. It must be `#[inline(always)]`.
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, inputs: [&[f32]; INPUTS]) -> [Floats<L>; OUTPUTS];
}

/// A packet of samples that follow each other in a row. Lanes past the row's end give results that are dropped.
#[derive(Clone, Copy)]
pub struct Site<L> {
    pub l: L,
    pub size: Size,
    /// The column of the first lane.
    pub column: usize,
    pub row: usize,
    /// Whether all lanes are at least [`Site::REACH`] samples from the edges. It is a constant where kernels are inlined.
    pub is_interior: bool,
}

impl<L: Lanes> Site<L> {
    /// The farthest that [`Site::load_at`] may look along each axis.
    pub const REACH: usize = 2;

    #[inline(always)]
    pub fn load(self, field: &[f32]) -> Floats<L> {
        self.load_at(field, [0, 0])
    }

    /// The samples that lie some columns and rows away. Beyond an edge, they are those of the edge.
    #[inline(always)]
    pub fn load_at(self, field: &[f32], step: [isize; 2]) -> Floats<L> {
        let [columns, rows] = self.size;
        let first_column = self.column as isize + step[0];
        let row = self.row as isize + step[1];
        if self.is_interior {
            let start = (row * columns as isize + first_column) as usize;
            return Floats::<L>::from_slice(self.l.simd(), &field[start..start + PACKET_LANES]);
        }

        // Lanes that lie beside the row read the row before or after it at first, and are then replaced.
        let row_start = row.clamp(0, rows as isize - 1) as usize * columns;
        let start = row_start as isize + first_column;
        let samples = match field.get(start as usize..).and_then(<[f32]>::first_chunk::<PACKET_LANES>) {
            Some(samples) => Floats::<L>::from_slice(self.l.simd(), samples),
            None => self.l.load(&load_clamped(field, start)),
        };
        if step[0] == 0 {
            return samples;
        }
        let edge = if step[0] < 0 { row_start } else { row_start + columns - 1 };
        self.is_outside([step[0], 0]).select(self.l.splat(field[edge]), samples)
    }

    /// Some fields' values at any columns and rows, by bilinear interpolation. Beyond an edge, they are the edge's.
    #[inline(always)]
    pub fn interpolate<const N: usize>(self, fields: [&[f32]; N], column: Floats<L>, row: Floats<L>) -> [Floats<L>; N] {
        let l = self.l;
        let [columns, rows] = self.size;
        let column = column.max(0.0).min((columns - 1) as f32);
        let row = row.max(0.0).min((rows - 1) as f32);
        let first_column = column.floor().min((columns - 2) as f32);
        let first_row = row.floor().min((rows - 2) as f32);
        let firsts: [u32; PACKET_LANES] = (l.to_int(first_row) * columns as u32 + l.to_int(first_column)).into();

        let mut values = [l.splat(0.0); N];
        for (value, field) in values.iter_mut().zip(fields) {
            let mut corners = [Packet::default(); 4];
            for (lane, &first) in firsts.iter().enumerate() {
                let square = &field[first as usize..][..columns + 2];
                for (corner, offset) in corners.iter_mut().zip([0, 1, columns, columns + 1]) {
                    corner.0[lane] = square[offset];
                }
            }
            let near = lerp(l, l.load(&corners[0]), l.load(&corners[1]), column - first_column);
            let far = lerp(l, l.load(&corners[2]), l.load(&corners[3]), column - first_column);
            *value = lerp(l, near, far, row - first_row);
        }
        values
    }

    /// Each lane's column.
    #[inline(always)]
    pub fn columns(self) -> Words<L> {
        Words::<L>::from_slice(self.l.simd(), &LANE_INDICES) + self.column as u32
    }

    /// Each lane's row.
    #[inline(always)]
    pub fn rows(self) -> Words<L> {
        self.l.splat_word(self.row as u32)
    }

    /// The index of the sample that lies some columns and rows away, if there is one.
    #[inline(always)]
    pub fn index_at(self, step: [isize; 2]) -> Words<L> {
        let row_start = (self.row as isize + step[1]) * self.size[0] as isize;
        self.columns() + (row_start + step[0]) as u32
    }

    /// Whether the sample that lies some columns and rows away is beyond an edge.
    #[inline(always)]
    pub fn is_outside(self, step: [isize; 2]) -> Mask<L> {
        if self.is_interior {
            return Mask::<L>::splat(self.l.simd(), false);
        }
        // A negative column or row wraps round to a large one.
        let is_beside = (self.columns() + step[0] as u32).simd_ge(self.size[0] as u32);
        is_beside | (self.rows() + step[1] as u32).simd_ge(self.size[1] as u32)
    }

    #[inline(always)]
    pub fn is_on_edge(self) -> Mask<L> {
        self.is_outside([-1, -1]) | self.is_outside([1, 1])
    }

    /// A field's value at each sample's receiver. An outlet gives its own.
    #[inline(always)]
    pub fn load_at_receiver(self, field: &[f32], receivers: Words<L>) -> Floats<L> {
        let mut value = self.load(field);
        for step in NEIGHBOURS {
            value = receivers.simd_eq(self.index_at(step)).select(self.load_at(field, step), value);
        }
        value
    }

    /// The distance to each sample's receiver, in cells.
    #[inline(always)]
    pub fn distance_to(self, receivers: Words<L>) -> Floats<L> {
        let mut distance = self.l.splat(std::f32::consts::SQRT_2);
        for &step in &NEIGHBOURS[..4] {
            distance = receivers.simd_eq(self.index_at(step)).select(self.l.splat(1.0), distance);
        }
        distance
    }

    /// A number from 0 up to 1 that is a hash of the sample's place and of a seed.
    #[inline(always)]
    pub fn random(self, seed: u32) -> Floats<L> {
        random(self.l, self.columns(), self.rows(), seed)
    }
}

/// A packet of a field's samples, from an index on. Beyond either end, they are those of that end.
#[cold]
#[inline(never)]
fn load_clamped(field: &[f32], start: isize) -> Packet {
    let last = field.len() as isize - 1;
    Packet(std::array::from_fn(|lane| field[(start + lane as isize).clamp(0, last) as usize]))
}

/// Turns -0 and magnitudes under [`NEGLIGIBLE`] into 0.
#[inline(always)]
pub fn flush<L: Lanes>(l: L, value: Floats<L>) -> Floats<L> {
    value.abs().simd_lt(NEGLIGIBLE).select(l.splat(0.0), value)
}

/// The value that lies a fraction `t` of the way from `a` to `b`.
#[inline(always)]
pub fn lerp<L: Lanes>(_: L, a: Floats<L>, b: Floats<L>, t: Floats<L>) -> Floats<L> {
    a + (b - a) * t
}

/// `1 / sqrt(value)` to 0.2%, for values from 2^-100 to 2^100.
#[inline(always)]
pub fn rough_inverse_sqrt<L: Lanes>(l: L, value: Floats<L>) -> Floats<L> {
    let guess = l.float_from_bits(l.splat_word(crate::constants::INVERSE_SQRT_GUESS) - (value.to_bits() >> 1));
    guess * (l.splat(1.5) - value * 0.5 * guess * guess)
}

/// A positive value to the power of `sixty_fourths / 64`, to 8%. A float's bits are nearly its logarithm.
#[inline(always)]
pub fn rough_power<L: Lanes>(l: L, value: Floats<L>, sixty_fourths: i32) -> Floats<L> {
    const ONE: u32 = 1f32.to_bits();
    let logarithm = (value.to_bits() >> 6) - (ONE >> 6);
    l.float_from_bits(logarithm * sixty_fourths as u32 + ONE)
}

/// The base-2 logarithm of a positive value, to 0.09.
#[inline(always)]
pub fn rough_log2<L: Lanes>(l: L, value: Floats<L>) -> Floats<L> {
    l.to_float(value.to_bits() >> 8) * (1.0 / 32768.0) - 127.0
}

/// A number from 0 up to 1 that is a hash of a column, a row and a seed.
#[inline(always)]
pub fn random<L: Lanes>(l: L, columns: Words<L>, rows: Words<L>, seed: u32) -> Floats<L> {
    let mut hash = (columns + (rows << 16)) ^ seed;
    hash = (hash ^ (hash >> 16)) * 0x7feb_352d;
    hash = (hash ^ (hash >> 15)) * 0x846c_a68b;
    l.to_float(hash >> 16) * (1.0 / 65536.0)
}

/// Value noise from -1 to 1, on a lattice whose points are `2^shift` samples apart.
#[inline(always)]
pub fn value_noise<L: Lanes>(l: L, site: Site<L>, shift: u32, seed: u32) -> Floats<L> {
    let column = site.columns() >> shift;
    let row = site.rows() >> shift;
    let per_sample = 1.0 / (1 << shift) as f32;
    let along_x = l.to_float(site.columns() - (column << shift)) * per_sample;
    let along_z = l.to_float(site.rows() - (row << shift)) * per_sample;
    let near = lerp(l, random(l, column, row, seed), random(l, column + 1, row, seed), along_x);
    let far = lerp(l, random(l, column, row + 1, seed), random(l, column + 1, row + 1, seed), along_x);
    lerp(l, near, far, along_z) * 2.0 - 1.0
}
