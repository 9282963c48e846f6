//! Smooths the stations' heights along a network of roads, by diffusion.
//!
//! The roads are a chain of *springs*. Each pulls two heights together: those of the two stations of a piece, or those
//! at the two ends of a link. Each station is also pulled to the ground by its *mass*, the length of road around it.
//! The heights at rest solve `(M + K) heights = M ground`, where M holds the masses and K the springs. That is one
//! implicit step of diffusion, and two of them are close to a Gaussian blur.
//!
//! The system is solved by conjugate gradients, with its diagonal as the preconditioner. That takes only the four
//! basic operations in a fixed order, so the result is the same everywhere.

use super::{LinkKind, Roads};
use crate::error::Result;

const DIFFUSION_STEPS: usize = 2;
/// The blur's standard deviation, as a share of the length that is smoothed over. A plain mean has about this.
const DEVIATION_PER_LENGTH: f64 = 1.0 / 3.0;
/// A piece or a gap counts as at least this many metres long, so that no spring is infinitely stiff.
const MIN_LENGTH: f64 = 0.25;
/// A link's stiffness, per metre of road. Each step leaves about a twentieth of the difference between the two roads.
const LINK_STIFFNESS: f64 = 10.0;
/// The solver stops when its residual has fallen to this share of the first.
const TOLERANCE: f64 = 1e-6;
const MAX_ITERATIONS: usize = 100_000;

/// Pulls a station's height towards that of a point between two others.
struct Spring {
    station: usize,
    /// The first of the two others. The second is the next.
    other: usize,
    fraction: f64,
    stiffness: f64,
}

impl Spring {
    /// The three stations, and how much each one's height adds to the stretch.
    fn terms(&self) -> [(usize, f64); 3] {
        [(self.station, 1.0), (self.other, self.fraction - 1.0), (self.other + 1, -self.fraction)]
    }
}

struct System {
    masses: Vec<f64>,
    springs: Vec<Spring>,
}

impl Roads {
    /// Smooths a height for each station over about `length` metres of road. `report` is told the share that is done.
    pub(super) fn smooth(
        &self,
        mut heights: Vec<f64>,
        length: f64,
        report: &dyn Fn(f64) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let system = self.system(length);
        for step in 0..DIFFUSION_STEPS {
            system.diffuse(&mut heights, &|| report(step as f64 / DIFFUSION_STEPS as f64))?;
        }
        Ok(heights)
    }

    fn system(&self, length: f64) -> System {
        // Each step adds twice the diffusivity to the blur's variance.
        let deviation = DEVIATION_PER_LENGTH * length;
        let diffusivity = deviation * deviation / (2 * DIFFUSION_STEPS) as f64;

        let mut masses = vec![0.0; self.stations.len()];
        let mut springs = Vec::new();
        for piece in &self.pieces {
            let length = piece.length.max(MIN_LENGTH);
            let first = piece.first_station;
            masses[first] += length / 2.0;
            masses[first + 1] += length / 2.0;
            springs.push(Spring { station: first, other: first, fraction: 1.0, stiffness: diffusivity / length });
        }
        for link in &self.links {
            let stiffness = match link.kind {
                // A link must also hold against the pull along the roads, which grows with the smoothing.
                LinkKind::Beside => LINK_STIFFNESS * (masses[link.station] + diffusivity.sqrt()),
                LinkKind::Onward { gap } => diffusivity / gap.max(MIN_LENGTH),
            };
            springs.push(Spring {
                station: link.station,
                other: link.other_station,
                fraction: link.fraction,
                stiffness,
            });
        }
        System { masses, springs }
    }
}

impl System {
    /// Adds `K heights` to `forces`.
    fn add_spring_forces(&self, heights: &[f64], forces: &mut [f64]) {
        for spring in &self.springs {
            let terms = spring.terms();
            let stretch: f64 = terms.iter().map(|&(station, share)| share * heights[station]).sum();
            for (station, share) in terms {
                forces[station] += spring.stiffness * stretch * share;
            }
        }
    }

    fn diagonal(&self) -> Vec<f64> {
        let mut diagonal = self.masses.clone();
        for spring in &self.springs {
            for (station, share) in spring.terms() {
                diagonal[station] += spring.stiffness * share * share;
            }
        }
        diagonal
    }

    /// Takes the heights as the ground, and moves them to rest. `keep_going` is called now and then.
    fn diffuse(&self, heights: &mut [f64], keep_going: &dyn Fn() -> Result<()>) -> Result<()> {
        let stations = 0..heights.len();
        let diagonal = self.diagonal();
        let squared_size = |residual: &[f64]| residual.iter().zip(&diagonal).map(|(r, d)| r * r / d).sum::<f64>();

        // On the ground, only the springs are out of balance.
        let mut residual = vec![0.0; heights.len()];
        self.add_spring_forces(heights, &mut residual);
        let mut direction: Vec<f64> = stations.clone().map(|i| residual[i] / diagonal[i]).collect();
        let mut forces = vec![0.0; heights.len()];
        let mut size = squared_size(&residual);
        let small_enough = size * TOLERANCE * TOLERANCE;

        for _ in 0..MAX_ITERATIONS {
            if size <= small_enough {
                break;
            }
            keep_going()?;
            for i in stations.clone() {
                forces[i] = self.masses[i] * direction[i];
            }
            self.add_spring_forces(&direction, &mut forces);
            let step = size / stations.clone().map(|i| direction[i] * forces[i]).sum::<f64>();
            for i in stations.clone() {
                heights[i] -= step * direction[i];
                residual[i] -= step * forces[i];
            }

            let previous_size = std::mem::replace(&mut size, squared_size(&residual));
            for i in stations.clone() {
                direction[i] = residual[i] / diagonal[i] + size / previous_size * direction[i];
            }
        }
        Ok(())
    }
}
