//! Finds where a tile's rays must take steps of their own, in a *stretch*: the next length of their way from the eye.
//!
//! The samples spiral around the tile: each is one step farther from the eye, and at the tile's next corner. So the
//! second differences of a [term](super::terms) show both how it varies across the tile, and how it bends along it. A
//! step is *clear* if every term that is not overruled keeps farther from 0 than that. Any other is a *doubt*.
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
const ALL_STEPS: u32 = (1 << STEPS) - 1;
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
        let samples_of =
            |term: usize| -> [f64; SCOUT_SAMPLES] { std::array::from_fn(|sample| values[sample * term_count + term]) };
        let densities = samples_of(0);
        for term in 0..term_count {
            let samples = samples_of(term);
            let near = |step: usize| samples[step + 1];
            let clear_steps = match term {
                0 => steps_above_zero(samples),
                _ if term < first_condition => {
                    steps_above_zero(samples) | steps_where(|step| is_overruled(near(step), densities[step + 1]))
                }
                _ => steps_above_zero(samples) | steps_above_zero(samples.map(|sample| -sample)),
            };
            self.doubts |= ALL_STEPS & !clear_steps;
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

/// A bit for each step along which a term keeps its margin above 0.
fn steps_above_zero(samples: [f64; SCOUT_SAMPLES]) -> u32 {
    // A margin for each end of a step. The first step starts at sample 1.
    let margins: [f64; STEPS + 1] =
        std::array::from_fn(|end| MARGIN * (samples[end] - 2.0 * samples[end + 1] + samples[end + 2]).abs());
    steps_where(|step| {
        let [near, far] = [samples[step + 1], samples[step + 2]];
        // `min` would also test for NaN, which no sample is.
        let lower = if near < far { near } else { far };
        (lower >= margins[step]) & (lower >= margins[step + 1])
    })
}

fn steps_where(holds: impl Fn(usize) -> bool) -> u32 {
    (0..STEPS).fold(0, |steps, step| steps | (u32::from(holds(step)) << step))
}
