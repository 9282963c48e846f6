//! One ray's own steps towards the surface. Distances are in metres from the eye, and the constants are in pixels.
//!
//! A ray extrapolates the density and its other [terms](super::terms) from its last two samples, as the secant method
//! does, and never steps much past the first zero that they point to. So a wall far thinner than a pixel is still hit.
//! Once it has a sample in the air and one in the ground, regula falsi closes in on the surface between them.

use super::camera::Camera;
use super::terms::{MAX_TERMS, is_overruled};
use glam::DVec3;

/// How far before a doubt a ray resumes. Its first step has no slope to go by, so it is taken in clear air.
const RUN_UP_PIXELS: f64 = 4.0;
/// The first step of a ray that has no such run-up.
const FIRST_STEP_PIXELS: f64 = 1.0;
const MAX_STEP_PIXELS: f64 = 6.0;
/// How far a step goes past the zero that it aims for, so that it lands in the ground.
const OVERSHOOT_PIXELS: f64 = 0.02;
/// A hit is accepted once it is known to within this.
const TOLERANCE_PIXELS: f64 = 0.25;
/// Interpolation is trusted while each sample is at most this fraction of the one that it replaces.
const MAX_CONVERGING_RATIO: f64 = 0.25;
/// Otherwise the next sample keeps this fraction of the bracket away from its ends, so that the bracket shrinks.
const MIN_BRACKET_CUT: f64 = 0.2;

#[derive(Clone, Copy)]
struct Sample {
    distance: f64,
    density: f64,
}

pub struct Ray {
    /// The unit vector from the eye.
    pub direction: DVec3,
    /// The distance to the ground, once it is known.
    pub hit: Option<f64>,
    /// The distance of the next sample.
    pub next: f64,
    /// The distance at which the ray is clipped.
    pub end: f64,
    /// The distance at which its run-up ends.
    run_up_end: f64,
    /// Whether `next` was chosen to lie at a zero.
    is_aimed: bool,
    /// The latest sample in the air, unless the ray has skipped since.
    air: Option<Sample>,
    /// The latest sample in the ground.
    ground: Option<Sample>,
    /// The terms at the latest sample.
    last_terms: [f32; MAX_TERMS],
}

impl Ray {
    pub fn new(camera: &Camera, direction: DVec3) -> Self {
        let clipped = camera.clip(camera.eye, direction);
        Self {
            direction,
            hit: None,
            next: clipped.start,
            end: clipped.end,
            run_up_end: 0.0,
            is_aimed: false,
            air: None,
            ground: None,
            last_terms: [0.0; MAX_TERMS],
        }
    }

    pub fn is_active(&self) -> bool {
        self.hit.is_none() && self.next < self.end
    }

    pub fn has_met_ground(&self) -> bool {
        self.ground.is_some()
    }

    /// The distance up to which the ray is known to run through air.
    pub fn reached(&self) -> f64 {
        self.air.map_or(self.next, |air| air.distance)
    }

    /// Passes over the air before a distance, but for a run-up.
    pub fn skip_to(&mut self, distance: f64, pixel_size: f64) {
        let run_up_start = distance - RUN_UP_PIXELS * pixel_size;
        if self.next < run_up_start {
            self.next = run_up_start;
            self.run_up_end = distance;
            self.is_aimed = false;
            self.air = None;
        }
    }

    /// Takes the terms at `next`, of which the density is the first. It then finds the hit, or chooses the next sample.
    pub fn advance(&mut self, terms: &[f64], first_condition: usize, pixel_size: f64) {
        let sample = Sample { distance: self.next, density: terms[0] };
        let side = if sample.density < 0.0 { &mut self.ground } else { &mut self.air };
        let replaced = side.replace(sample);

        match (self.air, self.ground) {
            // The ray starts in the ground, as it does on a side of a cutaway.
            (None, _) => self.hit = Some(sample.distance),
            (Some(air), Some(ground)) => {
                let has_shrunk = |old: Sample| sample.density.abs() <= MAX_CONVERGING_RATIO * old.density.abs();
                self.narrow_bracket(air, ground, replaced.is_none_or(has_shrunk), pixel_size);
            }
            (Some(_), None) => {
                let last_step = replaced.map(|previous| sample.distance - previous.distance);
                let to_zero = last_step.map(|step| step * self.steps_to_first_zero(terms, first_condition));
                self.step_through_air(to_zero, pixel_size);
            }
        }
        for (last_term, &term) in self.last_terms.iter_mut().zip(terms) {
            *last_term = term as f32;
        }
    }

    /// Does one iteration of regula falsi. At a jump in the density it does not converge, and the bracket must shrink.
    fn narrow_bracket(&mut self, air: Sample, ground: Sample, is_converging: bool, pixel_size: f64) {
        let width = ground.distance - air.distance;
        let zero_fraction = air.density / (air.density - ground.density);
        let zero = air.distance + width * zero_fraction;

        let tolerance = TOLERANCE_PIXELS * pixel_size;
        let confirms_aim = self.is_aimed && is_converging && (zero - self.next).abs() < tolerance / 2.0;
        if confirms_aim || width < tolerance {
            self.hit = Some(zero);
        }
        let cut = if is_converging { 0.0 } else { MIN_BRACKET_CUT };
        self.next = air.distance + width * zero_fraction.clamp(cut, 1.0 - cut);
        self.is_aimed = is_converging;
    }

    /// `to_zero` is how far ahead the first zero is expected, if there has been a step to tell.
    fn step_through_air(&mut self, to_zero: Option<f64>, pixel_size: f64) {
        let max_step = MAX_STEP_PIXELS * pixel_size;
        let wanted_step = to_zero.unwrap_or((self.run_up_end - self.next).max(FIRST_STEP_PIXELS * pixel_size));
        self.is_aimed = to_zero.is_some_and(|distance| distance < max_step);
        self.next += (wanted_step + OVERSHOOT_PIXELS * pixel_size).min(max_step);
    }

    /// How many more steps like the last would take the first term to 0, if each went on changing as it did.
    fn steps_to_first_zero(&self, terms: &[f64], first_condition: usize) -> f64 {
        let mut fewest = f32::MAX;
        for (index, (&term, last_term)) in terms.iter().zip(self.last_terms).enumerate() {
            let steps = term as f32 / (last_term - term as f32);
            let matters = (index >= first_condition) | !is_overruled(term, terms[0]);
            // The sign is as good as random, so a branch on it would often be mispredicted.
            fewest = std::hint::select_unpredictable(matters & (steps > 0.0) & (steps < fewest), steps, fewest);
        }
        fewest.into()
    }
}
