//! A grid of samples in host memory, and the scaling that makes its values safe for passes.

use rayon::prelude::*;

/// The number of columns, which follow x, and of rows, which follow z.
pub type Size = [usize; 2];

/// The samples in one thread's task, where all are treated alike.
pub const TASK_SAMPLES: usize = 1 << 15;

#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    pub size: Size,
    /// The samples, row by row.
    pub values: Vec<f32>,
}

impl Raster {
    pub fn filled(size: Size, value: f32) -> Self {
        Self { size, values: vec![value; size[0] * size[1]] }
    }

    pub fn from_row<const N: usize>(values: [f32; N]) -> Self {
        Self { size: [N, 1], values: values.into() }
    }

    /// A raster that has `value_at(column, row)` at each sample.
    pub fn from_fn(size: Size, value_at: impl Fn(usize, usize) -> f32 + Sync) -> Self {
        let mut raster = Self::filled(size, 0.0);
        raster.values.par_chunks_mut(size[0]).enumerate().for_each(|(row, values)| {
            for (column, value) in values.iter_mut().enumerate() {
                *value = value_at(column, row);
            }
        });
        raster
    }

    /// The sample at a column and row, or the nearest one if that lies past the last.
    pub fn at(&self, column: usize, row: usize) -> f32 {
        let [columns, rows] = self.size;
        self.values[row.min(rows - 1) * columns + column.min(columns - 1)]
    }

    /// Replaces each sample with a function of it.
    pub fn update(&mut self, new_value: impl Fn(f32) -> f32 + Sync) {
        self.values.par_chunks_mut(TASK_SAMPLES).for_each(|values| {
            for value in values {
                *value = new_value(*value);
            }
        });
    }

    /// The least and the greatest sample.
    pub fn range(&self) -> [f32; 2] {
        // Unlike floats, integers are compared in vectors without any hint.
        let key_range = |values: &[f32]| {
            let keys = values.iter().map(|&value| sort_key(value));
            keys.fold([u32::MAX, 0], |[least, greatest], key| [least.min(key), greatest.max(key)])
        };
        let ranges = self.values.par_chunks(TASK_SAMPLES).map(key_range);
        ranges.reduce(|| [u32::MAX, 0], |a, b| [a[0].min(b[0]), a[1].max(b[1])]).map(from_sort_key)
    }

    /// The distance between opposite corners, if samples are `cell` apart.
    pub fn diagonal(&self, cell: f64) -> f32 {
        let [width, depth] = self.size.map(|samples| (samples - 1) as f64 * cell);
        (width * width + depth * depth).sqrt() as f32
    }
}

/// An integer that has the order of the floats. Neighbouring floats have neighbouring keys.
#[inline(always)]
pub fn sort_key(value: f32) -> u32 {
    let bits = value.to_bits();
    if value.is_sign_negative() { !bits } else { bits | 1 << 31 }
}

#[inline(always)]
pub fn from_sort_key(key: u32) -> f32 {
    f32::from_bits(if key >> 31 == 0 { !key } else { key & !(1 << 31) })
}

/// A power of four that brings a raster's values into *working units*, in which the largest is about a million.
///
/// In working units no pass overflows, and what it flushes to zero is too small to matter. A power of four changes no
/// digit of a value or of its square root.
#[derive(Clone, Copy)]
pub struct Scale(f64);

impl Scale {
    /// The base-2 exponent of the largest magnitude in working units, or one more than that.
    const LARGEST_EXPONENT: i32 = 19;
    /// Lengths in working units are kept within this range, so that their squares are normal floats.
    const LENGTHS: [f64; 2] = [1.0 / (1u64 << 20) as f64, (1u64 << 30) as f64];

    /// Brings a raster into working units, and gives the scale that did so.
    pub fn normalize(raster: &mut Raster) -> Self {
        let [least, greatest] = raster.range();
        let largest = least.abs().max(greatest.abs());
        // A plane at 0 needs small units too, since erosion tilts it by a part of one for each cell.
        let exponent = Self::LARGEST_EXPONENT - libm::ilogbf(if largest > 0.0 { largest } else { 1.0 });
        let scale = Self(libm::scalbn(1.0, exponent & !1));
        raster.update(|value| scale.apply(value.into()));
        scale
    }

    /// A value in working units.
    pub fn apply(self, value: f64) -> f32 {
        let scaled = (value * self.0).clamp(f32::MIN.into(), f32::MAX.into()) as f32;
        if scaled.abs() < crate::constants::NEGLIGIBLE { 0.0 } else { scaled }
    }

    /// A positive length in working units.
    pub fn length(self, metres: f64) -> f32 {
        (metres * self.0).clamp(Self::LENGTHS[0], Self::LENGTHS[1]) as f32
    }

    /// Brings a value back from working units.
    pub fn undo(self, value: f32) -> f32 {
        crate::simd::sanitized(f64::from(value) * (1.0 / self.0))
    }
}
