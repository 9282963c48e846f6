//! An image of scalar values, with its gradients and contour lines.
//!
//! Contours are not traced. As in a fragment shader, each pixel estimates its distance to the nearest contour as the
//! difference in value over the gradient's length. That gives antialiased lines of even width.

use super::canvas::Size;
use super::palette::smoothstep;
use super::value_range::ValueRange;
use glam::DVec2;

/// Every fifth contour is a heavier *index contour*, as on a topographic map.
const CONTOURS_PER_INDEX_CONTOUR: f64 = 5.0;
/// The width of an index contour, in pixels.
const INDEX_CONTOUR_WIDTH: f64 = 1.5;
/// The width of any other contour, in pixels.
const CONTOUR_WIDTH: f64 = 0.8;
/// Contours start to fade when they are this many pixels apart.
const FADE_START_GAP: f32 = 5.0;
/// Contours vanish when they are this many pixels apart.
const FADE_END_GAP: f32 = 1.5;

pub struct ValueImage {
    /// The value of each pixel, row by row from the top.
    pub values: Vec<f32>,
    size: Size,
    /// The range that colours and contours cover. It starts as the range of all the values.
    pub range: ValueRange,
}

impl ValueImage {
    pub fn new(values: Vec<f32>, size: Size) -> Self {
        let mut min = f32::MAX;
        let mut max = f32::MIN;
        for &value in &values {
            min = min.min(value);
            max = max.max(value);
        }
        Self { values, size, range: ValueRange { min: min.into(), max: max.into() } }
    }

    pub fn at(&self, x: usize, y: usize) -> f64 {
        self.values[y * self.size.width + x].into()
    }

    /// The change in value per pixel, by central differences. They are one-sided at the image's edges.
    pub fn gradient(&self, x: usize, y: usize) -> DVec2 {
        let left = x.saturating_sub(1);
        let right = (x + 1).min(self.size.width - 1);
        let top = y.saturating_sub(1);
        let bottom = (y + 1).min(self.size.height - 1);
        let differences = DVec2::new(self.at(right, y) - self.at(left, y), self.at(x, bottom) - self.at(x, top));
        let distances = DVec2::new((right - left).max(1) as f64, (bottom - top).max(1) as f64);
        differences / distances
    }

    /// The least difference between contours that is 1, 2 or 5 times a power of ten, and gives at most about
    /// `max_contours` over the range.
    pub fn contour_spacing(&self, max_contours: f64) -> f64 {
        let min_spacing = if self.range.max > self.range.min { self.range.spread() / max_contours } else { 1.0 };
        let power_of_ten = 10f64.powf(min_spacing.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power_of_ten >= min_spacing);
        power_of_ten * factor.unwrap_or(10.0)
    }

    /// The fraction of a pixel that is covered by the contour at `value`, drawn `width` pixels wide.
    pub fn isoline_coverage(&self, x: usize, y: usize, value: f64, width: f64) -> f32 {
        let distance = (self.at(x, y) - value).abs() / self.gradient(x, y).length();
        if distance.is_finite() { (width / 2.0 + 0.5 - distance).clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// The fraction of a pixel that is covered by the contours at all multiples of `spacing`.
    pub fn contour_coverage(&self, x: usize, y: usize, spacing: f64) -> f32 {
        let nearest = (self.at(x, y) / spacing).round();
        let mut width = CONTOUR_WIDTH;
        let mut gap_in_pixels = spacing / self.gradient(x, y).length();
        if nearest % CONTOURS_PER_INDEX_CONTOUR == 0.0 {
            width = INDEX_CONTOUR_WIDTH;
            // Index contours stay visible on slopes twice as steep.
            gap_in_pixels *= 2.0;
        }
        let fade = smoothstep(FADE_END_GAP, FADE_START_GAP, gap_in_pixels as f32);
        self.isoline_coverage(x, y, nearest * spacing, width) * fade
    }
}
