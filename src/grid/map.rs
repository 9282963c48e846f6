//! The pixels of a heightmap.

use super::FARTHEST;
use crate::error::{Result, require};
use glam::DVec2;

const LONGEST_SIDE: u32 = 65_537;
/// Samples that one column's search may take.
const MOST_STEPS: f64 = (1u32 << 24) as f64;

/// A map's pixels. The one in column c and row r lies at x, z = `origin + [c, r] * spacing`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MapGrid {
    pub(crate) size: [usize; 2],
    /// Of the whole map, if this is a window on one.
    origin: [f64; 2],
    /// This window's first column and row in the whole map.
    first: [i64; 2],
    pub(crate) spacing: f64,
    pub(crate) y_range: [f64; 2],
    pub(crate) y_step: f64,
}

impl MapGrid {
    /// A map that starts at the origin, with pixels 1 m apart.
    pub fn new(width: u32, height: u32) -> Self {
        let size = [width as usize, height as usize];
        Self { size, origin: [0.0; 2], first: [0; 2], spacing: 1.0, y_range: [-256.0, 256.0], y_step: 1.0 }
    }

    /// Sets the x and z of the first pixel.
    pub fn origin(self, origin: impl Into<DVec2>) -> Self {
        Self { origin: origin.into().into(), ..self }
    }

    /// Sets the metres between pixels.
    pub fn spacing(self, spacing: f64) -> Self {
        Self { spacing, ..self }
    }

    /// Sets where a graph without `height` is searched for its top surface: -256 to 256 unless told.
    pub fn y_range(self, low: f64, high: f64) -> Self {
        Self { y_range: [low, high], ..self }
    }

    /// Sets the step of that search: 1 m unless told. Ground thinner than a step may be missed.
    pub fn y_step(self, y_step: f64) -> Self {
        Self { y_step, ..self }
    }

    /// All that decides where its pixels lie.
    pub(crate) fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde::Serialize::serialize(
            &(self.size, self.origin, self.first, self.spacing, self.y_range, self.y_step),
            serializer,
        )
    }

    pub(crate) fn check(&self) -> Result<()> {
        let (&[low, high], step) = (&self.y_range, self.y_step);
        require!(!self.size.contains(&0), "the size must be at least 1 pixel a side");
        require!(
            self.size.iter().all(|&side| side <= LONGEST_SIDE as usize),
            "the size is past the limit of 65,537 pixels a side; use tiles"
        );
        require!((1e-9..=1e9).contains(&self.spacing), "the spacing must be a positive number from 1e-9 to 1e9");
        let ends = [0, 1].map(|axis| [0, self.size[axis] - 1].map(|index| self.coordinate(axis, index)));
        require!(
            ends.as_flattened().iter().all(|end| end.abs() / self.spacing.max(1.0) <= FARTHEST),
            "the map is past the limit of 2^30 m (or pixels, if they are larger) from the origin"
        );
        require!(low < high, "the y-range is empty: {low} must be below {high}");
        require!(step > 0.0 && step.is_finite(), "the y-step must be a positive number");
        require!(
            (high - low) / step <= MOST_STEPS && low.abs().max(high.abs()) / step.min(1.0) <= FARTHEST,
            "the y-range is past the limit of 2^24 y-steps, within 2^30 steps or metres of the origin"
        );
        Ok(())
    }

    /// The x (axis 0) of a column, or the z (axis 1) of a row.
    pub(crate) fn coordinate(&self, axis: usize, index: usize) -> f64 {
        self.origin[axis] + (self.first[axis] + index as i64) as f64 * self.spacing
    }

    /// The point at a height over a pixel, counted row by row.
    pub(crate) fn position(&self, pixel: usize, y: f64) -> glam::DVec3 {
        glam::DVec3::new(self.coordinate(0, pixel % self.size[0]), y, self.coordinate(1, pixel / self.size[0]))
    }

    /// Pixels of the same map, counted from this one's first. They may lie outside it.
    pub(crate) fn window(&self, first: [i64; 2], size: [usize; 2]) -> Self {
        Self { first: [0, 1].map(|axis| self.first[axis] + first[axis]), size, ..*self }
    }

    pub(crate) fn rows(&self, rows: std::ops::Range<usize>) -> Self {
        self.window([0, rows.start as i64], [self.size[0], rows.len()])
    }

    pub(crate) fn pixels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// The heights that a search visits, from the top: the range's ends, and each whole multiple of the step between.
    pub(crate) fn search_levels(&self) -> Vec<f64> {
        let [low, high] = self.y_range;
        let multiples = ((low / self.y_step).floor() as i64..=(high / self.y_step).ceil() as i64).rev();
        let inner = multiples.map(|multiple| multiple as f64 * self.y_step).filter(|&y| low < y && y < high);
        [high].into_iter().chain(inner).chain([low]).collect()
    }
}
