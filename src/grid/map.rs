//! Where the pixels of a heightmap lie.
//!
//! A *window* is a rectangle of a larger map, such as one tile or one thread's rows. It keeps the whole map's origin
//! and counts its pixels from there, so a pixel has the same coordinates in every window that holds it.
//!
//! A graph with a `density` but no `height` has its heights found by a *search*: each pixel steps down through the
//! y-range until it meets the ground.

use super::MAX_COORDINATE;
use crate::error::{Result, require};
use glam::{DVec2, DVec3};
use std::ops::Range;

/// The most pixels along a side.
const MAX_SIDE: usize = 65_537;
/// The most steps in one pixel's search.
const MAX_SEARCH_STEPS: f64 = (1u32 << 24) as f64;

/// A map's pixels. The one in column c and row r lies at x, z = `origin + [c, r] * spacing`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct MapGrid {
    /// The number of columns and of rows.
    pub(crate) size: [usize; 2],
    /// The x and z of the whole map's first pixel.
    origin: [f64; 2],
    /// This window's first column and row in the whole map.
    first: [i64; 2],
    /// The metres between pixels.
    pub(crate) spacing: f64,
    /// The lowest and the highest y of the search.
    pub(crate) y_range: [f64; 2],
    /// The search's step in metres.
    pub(crate) y_step: f64,
}

impl MapGrid {
    /// The heights between which the top surface is searched for by default, in metres.
    pub const DEFAULT_Y_RANGE: [f64; 2] = [-256.0, 256.0];

    /// A map that starts at the origin, with pixels 1 m apart.
    pub fn new(width: u32, height: u32) -> Self {
        let size = [width as usize, height as usize];
        Self { size, origin: [0.0; 2], first: [0; 2], spacing: 1.0, y_range: Self::DEFAULT_Y_RANGE, y_step: 1.0 }
    }

    /// Sets the x and z of the first pixel.
    pub fn origin(self, origin: impl Into<DVec2>) -> Self {
        Self { origin: origin.into().into(), ..self }
    }

    /// Sets the metres between pixels.
    pub fn spacing(self, spacing: f64) -> Self {
        Self { spacing, ..self }
    }

    /// Sets where a graph without `height` is searched for its top surface: from -256 to 256 by default.
    pub fn y_range(self, low: f64, high: f64) -> Self {
        Self { y_range: [low, high], ..self }
    }

    /// Sets the step of that search: 1 m by default. Ground thinner than a step may be missed.
    pub fn y_step(self, y_step: f64) -> Self {
        Self { y_step, ..self }
    }

    /// Writes every field, for an export's fingerprint. Stored fingerprints depend on this order.
    pub(crate) fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = (self.size, self.origin, self.first, self.spacing, self.y_range, self.y_step);
        serde::Serialize::serialize(&fields, serializer)
    }

    /// Refuses a grid that is empty or past a limit. The builder methods cannot fail, so each job calls this.
    pub(crate) fn check(&self) -> Result<()> {
        require!(!self.size.contains(&0), "the size must be at least 1 pixel a side");
        require!(
            self.size.iter().all(|&side| side <= MAX_SIDE),
            "the size is past the limit of 65,537 pixels a side; use tiles"
        );
        require!((1e-9..=1e9).contains(&self.spacing), "the spacing must be a positive number from 1e-9 to 1e9");
        for axis in 0..2 {
            for index in [0, self.size[axis] - 1] {
                require!(
                    self.coordinate(axis, index).abs() / self.spacing.max(1.0) <= MAX_COORDINATE,
                    "the map is past the limit of 2^30 m (or pixels, if they are larger) from the origin"
                );
            }
        }

        let [low, high] = self.y_range;
        let step = self.y_step;
        require!(low < high, "the y-range is empty: {low} must be below {high}");
        require!(step > 0.0 && step.is_finite(), "the y-step must be a positive number");
        let farthest = low.abs().max(high.abs());
        require!(
            (high - low) / step <= MAX_SEARCH_STEPS && farthest / step.min(1.0) <= MAX_COORDINATE,
            "the y-range is past the limit of 2^24 y-steps, within 2^30 steps or metres of the origin"
        );
        Ok(())
    }

    /// The x of a column, for axis 0, or the z of a row, for axis 1.
    pub(crate) fn coordinate(&self, axis: usize, index: usize) -> f64 {
        self.origin[axis] + (self.first[axis] + index as i64) as f64 * self.spacing
    }

    /// The point at height `y` over a pixel. Pixels are numbered row by row.
    pub(crate) fn position(&self, pixel: usize, y: f64) -> DVec3 {
        let column = pixel % self.size[0];
        let row = pixel / self.size[0];
        DVec3::new(self.coordinate(0, column), y, self.coordinate(1, row))
    }

    /// A window whose first column and row are counted from this grid's. It may reach outside this grid.
    pub(crate) fn window(&self, first: [i64; 2], size: [usize; 2]) -> Self {
        Self { first: [self.first[0] + first[0], self.first[1] + first[1]], size, ..*self }
    }

    /// A window of whole rows.
    pub(crate) fn rows(&self, rows: Range<usize>) -> Self {
        self.window([0, rows.start as i64], [self.size[0], rows.len()])
    }

    /// The number of pixels.
    pub(crate) fn pixels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// The heights that a search visits, from the top down: the range's ends, and each multiple of the step between.
    pub(crate) fn search_heights(&self) -> Vec<f64> {
        let [low, high] = self.y_range;
        let lowest_multiple = (low / self.y_step).floor() as i64;
        let highest_multiple = (high / self.y_step).ceil() as i64;
        let mut heights = vec![high];
        for multiple in (lowest_multiple..=highest_multiple).rev() {
            let y = multiple as f64 * self.y_step;
            if low < y && y < high {
                heights.push(y);
            }
        }
        heights.push(low);
        heights
    }
}
