//! Smooths the stations' heights along a network of roads, by diffusion.
//!
//! The roads are a chain of *springs*. Each pulls two heights together: those of the two stations of a piece, or those
//! at the two ends of a link. Each station is also pulled to the ground by its *mass*, the length of road around it.
//! The heights at rest solve `(M + K) heights = M ground`, where M holds the masses and K the springs. That is one
//! implicit step of diffusion, and two of them are close to a Gaussian blur.
//!
//! The system is solved by conjugate gradients, and preconditioned with its tridiagonal part. That part solves each
//! line by itself exactly, so the iterations only have to pass heights across the links. It all takes only the four
//! basic operations in a fixed order, so the result is the same everywhere.

use super::Roads;
use super::links::{Link, LinkKind};
use crate::error::Result;

const DIFFUSION_STEPS: usize = 2;
/// The blur's standard deviation, as a share of the length that is smoothed over. A plain mean has about this.
const DEVIATION_PER_LENGTH: f64 = 1.0 / 3.0;
/// A piece or a gap counts as at least this many metres long, so that no spring is infinitely stiff.
const MIN_LENGTH: f64 = 0.25;
/// The stiffness of a link between two roads that must be level, for each metre of road that it has to hold.
const LINK_STIFFNESS: f64 = 10.0;
/// The solver stops when its residual has fallen to this share of the first.
const TOLERANCE: f64 = 1e-6;
const MAX_ITERATIONS: usize = 100_000;

/// Pulls a station's height towards that of a point between two others.
struct LinkSpring {
    /// The three stations, and how much each one's height adds to the stretch.
    terms: [(usize, f64); 3],
    stiffness: f64,
}

struct System {
    masses: Vec<f64>,
    /// The stiffness of the spring from each station to the next. It is 0 where a line ends.
    to_next: Vec<f64>,
    links: Vec<LinkSpring>,
}

/// The factors of a system's tridiagonal part, for the Thomas algorithm.
struct Preconditioner {
    inverse_pivots: Vec<f64>,
    /// The spring from each station to the next, over the station's pivot.
    ratios: Vec<f64>,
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
        let mut to_next = vec![0.0; self.stations.len()];
        for piece in &self.pieces {
            let length = piece.length.max(MIN_LENGTH);
            masses[piece.first_station] += length / 2.0;
            masses[piece.first_station + 1] += length / 2.0;
            to_next[piece.first_station] = diffusivity / length;
        }

        let mut links = Vec::new();
        for &Link { station, other_station, fraction, gap, kind } in &self.links {
            let stiffness = match kind {
                // A link must also hold against the pull along the roads, which grows with the smoothing.
                LinkKind::Beside => LINK_STIFFNESS * (masses[station] + diffusivity.sqrt()),
                LinkKind::Onward => diffusivity / gap.max(MIN_LENGTH),
            };
            let terms = [(station, 1.0), (other_station, fraction - 1.0), (other_station + 1, -fraction)];
            links.push(LinkSpring { terms, stiffness });
        }
        System { masses, to_next, links }
    }
}

impl System {
    /// Adds `K heights` to `forces`.
    fn add_spring_forces(&self, heights: &[f64], forces: &mut [f64]) {
        for (station, pair) in heights.windows(2).enumerate() {
            let force = self.to_next[station] * (pair[0] - pair[1]);
            forces[station] += force;
            forces[station + 1] -= force;
        }
        for link in &self.links {
            let stretch: f64 = link.terms.iter().map(|&(station, share)| share * heights[station]).sum();
            for (station, share) in link.terms {
                forces[station] += link.stiffness * stretch * share;
            }
        }
    }

    fn preconditioner(&self) -> Preconditioner {
        let mut diagonal = self.masses.clone();
        for link in &self.links {
            for (station, share) in link.terms {
                diagonal[station] += link.stiffness * share * share;
            }
        }

        let mut factors = Preconditioner { inverse_pivots: Vec::new(), ratios: Vec::new() };
        // What the spring from the previous station adds to a pivot, once that station is eliminated.
        let mut carried = 0.0;
        for (own, spring) in diagonal.into_iter().zip(&self.to_next) {
            let pivot = own + spring + carried;
            carried = spring * (1.0 - spring / pivot);
            factors.inverse_pivots.push(1.0 / pivot);
            factors.ratios.push(spring / pivot);
        }
        factors
    }

    /// Takes the heights as the ground, and moves them to rest. `keep_going` is called now and then.
    fn diffuse(&self, heights: &mut [f64], keep_going: &dyn Fn() -> Result<()>) -> Result<()> {
        let stations = 0..heights.len();
        let preconditioner = self.preconditioner();

        // On the ground, only the springs are out of balance.
        let mut residual = vec![0.0; heights.len()];
        self.add_spring_forces(heights, &mut residual);
        let mut correction = vec![0.0; heights.len()];
        preconditioner.solve(&residual, &mut correction);
        let mut direction = correction.clone();
        let mut forces = vec![0.0; heights.len()];
        let mut squared_residual = dot(&residual, &correction);
        let small_enough = squared_residual * TOLERANCE * TOLERANCE;

        for _ in 0..MAX_ITERATIONS {
            if squared_residual <= small_enough {
                break;
            }
            keep_going()?;
            for i in stations.clone() {
                forces[i] = self.masses[i] * direction[i];
            }
            self.add_spring_forces(&direction, &mut forces);
            let step = squared_residual / dot(&direction, &forces);
            for i in stations.clone() {
                heights[i] -= step * direction[i];
                residual[i] -= step * forces[i];
            }

            preconditioner.solve(&residual, &mut correction);
            let previous = std::mem::replace(&mut squared_residual, dot(&residual, &correction));
            let momentum = squared_residual / previous;
            for i in stations.clone() {
                direction[i] = correction[i] + momentum * direction[i];
            }
        }
        Ok(())
    }
}

impl Preconditioner {
    /// Finds the heights that some forces would give, if each line were alone.
    fn solve(&self, forces: &[f64], heights: &mut [f64]) {
        let mut carried = 0.0;
        for (station, height) in heights.iter_mut().enumerate() {
            *height = forces[station] + carried;
            carried = *height * self.ratios[station];
        }
        let mut next_height = 0.0;
        for (station, height) in heights.iter_mut().enumerate().rev() {
            *height = *height * self.inverse_pivots[station] + next_height * self.ratios[station];
            next_height = *height;
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
