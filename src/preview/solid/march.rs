//! Finds where rays meet the surface, by ray marching with interval skipping.
//!
//! A density is not a distance, so sphere tracing could step through a wall. Two phases alternate instead:
//!
//! 1. A *tile*, a small square of neighbouring rays, skips the space that interval bounds prove to be air. Its *front*
//!    is the distance that it has reached.
//! 2. Where the proof fails, each ray takes short steps. It extrapolates the density and its other
//!    [terms](super::terms) from its last two samples, as the secant method does, and never steps much past the first
//!    zero that they point to. So a wall far thinner than a pixel is still hit.
//!
//! Once a ray has a sample in the air and one in the ground, regula falsi closes in on the surface between them.
//!
//! ```text
//! eye ├── skip ──┼─── skip ───┼─ skip ─┤· · · · · · ·├─ skip ─┤· · · ··█ ground
//!                                           steps                steps
//! ```
//!
//! All rays advance together, so that the back end evaluates many points in each call. Distances are in metres from the
//! eye. The constants are in pixels, so that rays stride farther where less detail can be seen.

use super::camera::Camera;
use super::terms::MAX_TERMS;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::grid::Aabb;
use glam::DVec3;

/// The rays along a side of a tile.
pub const TILE_SIDE: usize = 4;
pub const RAYS_PER_TILE: usize = TILE_SIDE * TILE_SIDE;

/// The shortest stretch that a tile tries to prove to be air.
const MIN_SKIP_PIXELS: f64 = 8.0;
/// How far rays step after a proof has failed, before their tile tries to skip again.
const STEPPED_PIXELS: f64 = 24.0;
/// How far behind the front a ray resumes. Its first step has no slope to go by, so it is taken in proven air.
const RUN_UP_PIXELS: f64 = 2.0;
const MAX_STEP_PIXELS: f64 = 6.0;
/// How far a step goes past the zero that it aims for, so that it lands in the ground.
const OVERSHOOT_PIXELS: f64 = 0.02;
/// A hit is accepted once the samples on its two sides are closer together than this.
const TOLERANCE_PIXELS: f64 = 0.25;

/// The factor by which a tile's skip grows after a proof.
const SKIP_GROWTH: f64 = 1.3;
/// The factor by which a tile's skip shrinks after a failed proof.
const SKIP_BACKOFF: f64 = 0.5;

/// Evaluates the density and its other terms: all of them at the first point, then all at the next.
type SampleTerms<'a> = dyn Fn(&[DVec3]) -> Result<Vec<f64>> + 'a;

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
    next: f64,
    /// The distance at which the ray is clipped.
    end: f64,
    /// The latest sample in the air, unless the ray has skipped since.
    air: Option<Sample>,
    /// The latest sample in the ground.
    ground: Option<Sample>,
    /// The terms at the sample from which the last step was taken.
    previous_terms: [f32; MAX_TERMS],
}

impl Ray {
    pub fn new(camera: &Camera, direction: DVec3) -> Self {
        let clipped = camera.clip(camera.eye, direction);
        Self {
            direction,
            hit: None,
            next: clipped.start,
            end: clipped.end,
            air: None,
            ground: None,
            previous_terms: [0.0; MAX_TERMS],
        }
    }

    fn is_active(&self) -> bool {
        self.hit.is_none() && self.next < self.end
    }

    /// Passes over air.
    fn skip_to(&mut self, distance: f64) {
        if self.next < distance {
            self.next = distance;
            self.air = None;
        }
    }

    /// Takes the terms at `next`, of which the density is the first. It then finds the hit, or chooses the next sample.
    fn advance(&mut self, terms: &[f64], pixel_size: f64) {
        let sample = Sample { distance: self.next, density: terms[0] };
        let previous_air = self.air;
        if sample.density < 0.0 {
            self.ground = Some(sample);
        } else {
            self.air = Some(sample);
        }

        match (self.air, self.ground) {
            // The ray starts in the ground, as it does on a side of a cutaway.
            (None, _) => self.hit = Some(sample.distance),
            (Some(air), Some(ground)) => self.narrow_bracket(air, ground, pixel_size),
            (Some(_), None) => self.step_through_air(terms, previous_air, pixel_size),
        }
    }

    /// Does one iteration of regula falsi.
    fn narrow_bracket(&mut self, air: Sample, ground: Sample, pixel_size: f64) {
        let width = ground.distance - air.distance;
        let zero_fraction = air.density / (air.density - ground.density);
        // Keeping away from the ends makes the bracket shrink by at least a fifth each time.
        self.next = air.distance + width * zero_fraction.clamp(0.2, 0.8);
        if width < TOLERANCE_PIXELS * pixel_size {
            self.hit = Some(air.distance + width * zero_fraction);
        }
    }

    fn step_through_air(&mut self, terms: &[f64], previous: Option<Sample>, pixel_size: f64) {
        let wanted_step = match previous {
            Some(previous) => self.distance_to_first_zero(terms, self.next - previous.distance),
            None => pixel_size,
        };
        self.next += (wanted_step + OVERSHOOT_PIXELS * pixel_size).min(MAX_STEP_PIXELS * pixel_size);
        for (previous_term, &term) in self.previous_terms.iter_mut().zip(terms) {
            *previous_term = term as f32;
        }
    }

    /// How far ahead the first term reaches 0, if each goes on changing as it did over the last step.
    fn distance_to_first_zero(&self, terms: &[f64], last_step: f64) -> f64 {
        let mut distance = f64::MAX;
        for (&term, previous_term) in terms.iter().zip(self.previous_terms) {
            let steps_to_zero = term / (f64::from(previous_term) - term);
            if steps_to_zero > 0.0 {
                distance = distance.min(steps_to_zero * last_step);
            }
        }
        distance
    }
}

/// Neighbouring rays that skip air together.
struct Tile<'a> {
    rays: &'a mut [Ray],
    /// The box around the rays' directions.
    directions: Aabb,
    /// The distance up to which the rays have skipped or stepped.
    front: f64,
    /// The length of the stretch after the front that is to be proven next, in metres.
    skip: f64,
}

impl<'a> Tile<'a> {
    fn new(rays: &'a mut [Ray]) -> Self {
        let direction_box = |ray: &Ray| Aabb::from_corners(ray.direction, ray.direction);
        let directions = rays.iter().map(direction_box).fold(direction_box(&rays[0]), Aabb::union);
        let front = rays.iter().filter(|ray| ray.is_active()).map(|ray| ray.next).fold(f64::MAX, f64::min);
        Self { rays, directions, front, skip: 0.0 }
    }

    fn min_skip(&self, camera: &Camera) -> f64 {
        MIN_SKIP_PIXELS * camera.pixel_size(self.front)
    }

    /// The min and max corners of a box around the next stretch of all the rays.
    fn box_ahead(&self, eye: DVec3) -> [DVec3; 2] {
        let near = self.front;
        let far = self.front + self.skip;
        let Aabb { min, max } = self.directions;
        [eye + (min * near).min(min * far), eye + (max * near).max(max * far)]
    }
}

/// A ray that takes steps, until it passes a distance.
struct SteppingRay<'a> {
    ray: &'a mut Ray,
    until: f64,
}

impl SteppingRay<'_> {
    /// A ray that has found ground goes on until it has the hit.
    fn needs_sample(&self) -> bool {
        self.ray.is_active() && (self.ray.next < self.until || self.ray.ground.is_some())
    }
}

/// Sets the `hit` of each ray that meets the ground. The rays come tile by tile, and `bounds` bounds the density.
pub fn march(camera: &Camera, bounds: &mut Interpreter, rays: &mut [Ray], sample_terms: &SampleTerms) -> Result<()> {
    let mut tiles: Vec<Tile> = rays.chunks_mut(RAYS_PER_TILE).map(Tile::new).collect();
    while !tiles.is_empty() {
        skip_air(camera, bounds, &mut tiles);
        step_rays(camera, &mut tiles, sample_terms)?;
        tiles.retain(|tile| tile.rays.iter().any(Ray::is_active));
    }
    Ok(())
}

/// Moves each tile's front on, until not even the shortest stretch after it can be proven to be air.
fn skip_air(camera: &Camera, bounds: &mut Interpreter, tiles: &mut [Tile]) {
    let mut skipping: Vec<&mut Tile> = tiles.iter_mut().filter(|tile| tile.front < camera.far).collect();
    while !skipping.is_empty() {
        for tile in &mut skipping {
            tile.skip = tile.skip.max(tile.min_skip(camera));
        }
        let boxes = skipping.iter().map(|tile| tile.box_ahead(camera.eye));
        let mut intervals = bounds.eval_intervals(boxes).into_iter();

        skipping.retain_mut(|tile| {
            let is_air = intervals.next().is_some_and(|[min_density, _]| min_density >= 0.0);
            if is_air {
                tile.front += tile.skip;
                tile.skip *= SKIP_GROWTH;
                tile.front < camera.far
            } else {
                let can_try_shorter = tile.skip > tile.min_skip(camera);
                tile.skip *= SKIP_BACKOFF;
                can_try_shorter
            }
        });
    }
}

/// Steps each ray over the stretch after its tile's front, and moves the front to the end of that stretch.
fn step_rays(camera: &Camera, tiles: &mut [Tile], sample_terms: &SampleTerms) -> Result<()> {
    let mut stepping = Vec::new();
    for tile in tiles {
        let pixel_size = camera.pixel_size(tile.front);
        let start = tile.front - RUN_UP_PIXELS * pixel_size;
        tile.front += STEPPED_PIXELS * pixel_size;
        for ray in tile.rays.iter_mut() {
            ray.skip_to(start);
            stepping.push(SteppingRay { ray, until: tile.front });
        }
    }

    loop {
        stepping.retain(SteppingRay::needs_sample);
        if stepping.is_empty() {
            return Ok(());
        }
        let next_point = |SteppingRay { ray, .. }: &SteppingRay| camera.eye + ray.direction * ray.next;
        let points: Vec<DVec3> = stepping.iter().map(next_point).collect();
        let values = sample_terms(&points)?;
        let term_count = values.len() / points.len();
        for (SteppingRay { ray, .. }, terms) in stepping.iter_mut().zip(values.chunks(term_count)) {
            ray.advance(terms, camera.pixel_size(ray.next));
        }
    }
}
