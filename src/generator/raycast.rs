//! Rays, one at a time or many together, and the ground under points. `march.rs` finds their hits.

use super::Generator;
use super::gradient::{central_differences, gradient_stencil};
use super::march::{Contact, Marcher, SAMPLE_SPACING};
use crate::cpu::RayEvaluator;
use crate::edit::Edits;
use crate::error::{Error, Result, require};
use crate::grid::is_in_range;
use glam::DVec3;
use rayon::prelude::*;

/// How far to each side of a hit the density is sampled for the normal, in metres.
const NORMAL_STEP: f64 = 16.0 * SAMPLE_SPACING;
/// Fewer rays than this are not worth a thread of their own.
const MIN_RAYS_PER_TASK: usize = 32;
/// More rays than this would not stay in a core's cache.
const MAX_RAYS_PER_TASK: usize = 1024;

/// One of the rays for [`Generator::raycast_many`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts, in metres.
    pub origin: DVec3,
    /// It may have any finite length but zero.
    pub direction: DVec3,
    /// How far it goes, in metres.
    pub reach: f64,
}

impl Ray {
    /// A ray that goes `reach` metres in a direction.
    pub fn new(origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Self {
        Self { origin: origin.into(), direction: direction.into(), reach }
    }

    /// The line of sight from one point to another. If they are the same, it tests just that point.
    pub fn between(from: impl Into<DVec3>, to: impl Into<DVec3>) -> Self {
        let from = from.into();
        let offset = to.into() - from;
        Self::new(from, if offset == DVec3::ZERO { DVec3::NEG_Y } else { offset }, offset.length())
    }

    /// Checks the ray, and gives its direction unit length.
    pub(super) fn checked(self) -> Result<Self> {
        // The square of a very long or a very short length does not fit an f64.
        let needs_scaling = !self.direction.length_squared().is_normal();
        let scale = if needs_scaling { self.direction.abs().max_element() } else { 1.0 };
        let Some(direction) = (self.direction / scale).try_normalize() else {
            return Err(Error::Input("a ray's direction must be finite, and not zero".into()));
        };
        let ray = Self { direction, ..self };
        require!(
            ray.reach >= 0.0 && is_in_range(ray.origin) && is_in_range(ray.at(ray.reach)),
            "a ray's reach must not be negative, and must end within the limit of 2^30 m from the origin"
        );
        Ok(ray)
    }

    /// The point at a distance. The direction must have unit length.
    pub(super) fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// Where a ray first meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the ray, in metres.
    pub distance: f64,
    /// The point that was hit, which lies just inside the ground.
    pub position: DVec3,
    /// The density's unit gradient there. If it has none, the normal points back along the ray.
    pub normal: DVec3,
    /// The material there.
    pub material: u8,
}

impl Generator {
    /// The first ground within `reach` metres along a ray. It is at distance 0 if the ray starts in the ground.
    ///
    /// The ray only passes over what is proven to be air, so it misses no wall thicker than a millimetre. It runs on
    /// the CPU, whatever the back end.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        Ok(self.raycast_many(&[Ray::new(origin, direction, reach)])?[0])
    }

    /// What [`raycast`](Self::raycast) gives for each ray, in far less time than a call for each.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if any ray's direction is zero or not finite, its reach is negative, or either of its ends is
    /// more than 2^30 m from the origin along an axis.
    pub fn raycast_many(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        let rays = rays.iter().map(|ray| ray.checked()).collect::<Result<Vec<Ray>>>()?;
        self.march_in_tasks(&rays, &hits)
    }

    /// The first ground within `reach` metres below each point. A hit's `position.y` is the height of that ground.
    ///
    /// A point in the ground is its own hit, so start a little above a character's feet.
    ///
    /// # Errors
    ///
    /// Those of [`raycast_many`](Self::raycast_many).
    pub fn ground_below(&self, points: &[DVec3], reach: f64) -> Result<Vec<Option<Hit>>> {
        let rays: Vec<Ray> = points.iter().map(|&point| Ray::new(point, DVec3::NEG_Y, reach)).collect();
        self.raycast_many(&rays)
    }

    /// The contact of each ray, without its normal. The directions must have unit length.
    pub(crate) fn contacts(&self, rays: &[Ray]) -> Result<Vec<Option<Contact>>> {
        self.march_in_tasks(rays, &|marcher, rays| marcher.march(rays))
    }

    /// Shares rays between the threads, and joins the results of `task` in order.
    fn march_in_tasks<T: Send>(&self, rays: &[Ray], task: &Task<T>) -> Result<Vec<T>> {
        let density = self.density_on_cpu(&self.mesh_roots()?)?;
        let finder = self.edits.as_ref().map(Edits::finder);
        let cancel_flag = &self.backends.options.cancel_flag;
        let run = |rays: &[Ray]| {
            cancel_flag.check()?;
            let finder = finder.as_ref();
            let work = |evaluator: &mut RayEvaluator| task(&mut Marcher { evaluator, finder, cancel_flag }, rays);
            self.backends.cpu.with_ray_evaluator(&density, work)
        };
        if rays.len() <= MIN_RAYS_PER_TASK {
            return run(rays);
        }
        let by_task = self.in_thread_pool(|| {
            let task_size = rays.len().div_ceil(rayon::current_num_threads());
            let tasks = rays.par_chunks(task_size.clamp(MIN_RAYS_PER_TASK, MAX_RAYS_PER_TASK));
            tasks.map(run).collect::<Result<Vec<Vec<T>>>>()
        });
        Ok(by_task?.into_iter().flatten().collect())
    }
}

/// What one thread does with its rays. It gives a result for each.
type Task<T> = dyn Fn(&mut Marcher, &[Ray]) -> Result<Vec<T>> + Sync;

/// Marches rays, and finds the normal at each contact.
fn hits(marcher: &mut Marcher, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
    let mut hits = Vec::with_capacity(rays.len());
    for (ray, contact) in rays.iter().zip(marcher.march(rays)?) {
        let to_hit = |Contact { distance, material }| Hit {
            distance,
            position: ray.at(distance),
            normal: -ray.direction,
            material,
        };
        hits.push(contact.map(to_hit));
    }

    let stencils: Vec<DVec3> =
        hits.iter().flatten().flat_map(|hit| gradient_stencil(hit.position, NORMAL_STEP)).collect();
    let mut samples = marcher.evaluator.samples(&stencils);
    if let Some(finder) = marcher.finder {
        finder.apply(&stencils, &mut samples)?;
    }
    for (hit, stencil) in hits.iter_mut().flatten().zip(samples.as_chunks().0) {
        hit.normal = central_differences(stencil.map(|sample| sample.density)).normalize_or(hit.normal);
    }
    Ok(hits)
}
