//! Finds the parts of a *stretch* in which a tile's rays must take steps of their own.
//!
//! The samples spiral around the tile: each is one step farther from the eye, and at the tile's next corner. So the
//! second differences of a [term](super::terms) show both how it varies across the tile, and how it bends along it. A
//! step is *clear* if every term that is not overruled keeps farther from 0 than that. Any other is a
//! *doubt*.
//!
//! ```text
//!            0       4       8      12
//!             ╲     ╱ ╲     ╱ ╲     ╱ ╲       the top of the tile
//!  eye ──▶     ╲   ╱   ╲   ╱   ╲   ╱   ╲
//!               ╲ ╱     ╲ ╱     ╲ ╱     ╲     its bottom
//!                2       6      10      14
//!              ├───────── stretch ───────┤
//! ```

use super::camera::Camera;
use super::terms::is_overruled;
use glam::DVec3;

/// The samples for one stretch. It has one more before its start, and one after its end.
pub const SCOUT_SAMPLES: usize = 16;
const STEPS: usize = SCOUT_SAMPLES - 3;
const STEP_PIXELS: f64 = 10.0;
/// A term must keep this many second differences away from 0. With less, a small ball between two samples is missed.
const MARGIN: f64 = 0.75;

pub struct Stretch {
    /// The distance from the eye at which it starts, in metres.
    start: f64,
    /// The metres that a pixel spans there.
    pub pixel_size: f64,
    /// A bit for each step that is a doubt.
    doubts: u32,
}

impl Stretch {
    pub fn new(camera: &Camera, start: f64) -> Self {
        Self { start, pixel_size: camera.pixel_size(start), doubts: 0 }
    }

    /// The distance after a number of steps from the start.
    fn distance_at(&self, steps: f64) -> f64 {
        self.start + steps * STEP_PIXELS * self.pixel_size
    }

    pub fn end(&self) -> f64 {
        self.distance_at(STEPS as f64)
    }

    /// Where to sample. `corners` are the directions of the tile's corner rays, in order around it.
    pub fn scout_points(&self, eye: DVec3, corners: [DVec3; 4]) -> [DVec3; SCOUT_SAMPLES] {
        std::array::from_fn(|sample| eye + corners[sample % corners.len()] * self.distance_at(sample as f64 - 1.0))
    }

    /// Takes all the terms at the first of the [`Stretch::scout_points`], then all at the next. The density is first.
    pub fn find_doubts(&mut self, values: &[f64], first_condition: usize) {
        let term_count = values.len() / SCOUT_SAMPLES;
        for term in 0..term_count {
            let samples: [f64; SCOUT_SAMPLES] = std::array::from_fn(|sample| values[sample * term_count + term]);
            for step in 0..STEPS {
                let [before, near, far, after] = std::array::from_fn(|offset| samples[step + offset]);
                let bend = (before - 2.0 * near + far).abs().max((near - 2.0 * far + after).abs());
                let margin = MARGIN * bend;
                let is_harmless = match term {
                    0 => false,
                    _ if term < first_condition => is_overruled(near, values[(step + 1) * term_count]),
                    _ => near.max(far) < -margin,
                };
                let is_clear = is_harmless | (near.min(far) >= margin);
                self.doubts |= u32::from(!is_clear) << step;
            }
        }
    }

    pub fn has_doubts(&self) -> bool {
        self.doubts != 0
    }

    /// The start of the first doubt that ends after a distance.
    pub fn next_doubt(&self, distance: f64) -> Option<f64> {
        // The cast takes a distance before the start to step 0.
        let current_step = ((distance - self.start) / (STEP_PIXELS * self.pixel_size)) as u32;
        let ahead = self.doubts.unbounded_shr(current_step);
        (ahead != 0).then(|| self.distance_at(f64::from(current_step + ahead.trailing_zeros())))
    }
}
