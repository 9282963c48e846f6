//! Finds where a moving sphere first touches the ground.
//!
//! A density is not a distance, so it cannot say how near the ground is. Instead a *bundle* of parallel rays covers the
//! sphere's cross-section. Each starts on the sphere's back, so the bundle sees all that the sphere passes through.
//! Ever narrower bundles then close in on the ray whose hit the sphere reaches first.
//!
//! ```text
//!     ╭───╮ ─────────────────────▶
//!    ╭╯───╰╮──────────────────▶ ▄█
//!    ╰╮───╭╯───────────────▶ ▄████
//!     ╰───╯ ────────────▶ ▄███████ ground
//! ```

use super::Generator;
use super::raycast::{Hit, Ray};
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use glam::{DVec2, DVec3};
use std::f64::consts::{PI, TAU};

/// The rays that cover the cross-section. No point of it is farther than a sixth of the radius from one.
const FIRST_BUNDLE_RAYS: usize = 64;
/// The rays around its rim, where a sphere grazes the ground.
const RIM_RAYS: usize = 24;
const NARROW_BUNDLE_RAYS: usize = 16;
/// The radius of each narrower bundle, as a fraction of the sphere's.
const NARROW_BUNDLE_RADII: [f64; 3] = [0.3, 0.1, 0.03];

/// The hit of one ray of a bundle.
#[derive(Clone, Copy)]
struct Touch {
    /// Where the ray lies in the cross-section, in radii.
    offset: DVec2,
    /// Its distance is how far the sphere's centre has moved by then, which is negative if the ground starts inside it.
    hit: Hit,
}

impl Generator {
    /// The first contact of a sphere whose centre moves along a straight line.
    ///
    /// The hit's `distance` is how far the centre gets, and its `position` is the point of the ground that is touched.
    /// The distance is 0 if the sphere starts in contact, so stop a moving body a few millimetres short of it.
    ///
    /// The sphere misses no wall thicker than a millimetre, but may pass a spike narrower than a third of its radius.
    /// It costs about as much as 140 of [`raycast_many`](Self::raycast_many)'s rays.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the radius is not positive, or the sphere leaves the limit of 2^30 m from the origin.
    pub fn sweep_sphere(&self, from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Result<Option<Hit>> {
        require!(radius > 0.0 && radius.is_finite(), "a swept sphere's radius must be a positive number");
        let mut path = Ray::between(from, to).checked()?;

        let rim = (0..RIM_RAYS).map(|ray| direction_at(TAU * ray as f64 / RIM_RAYS as f64));
        let offsets: Vec<DVec2> = sunflower(FIRST_BUNDLE_RAYS).chain(rim).collect();
        let Some(mut first) = self.first_touch(path, radius, &offsets)? else { return Ok(None) };

        for bundle_radius in NARROW_BUNDLE_RADII {
            if first.hit.distance <= 0.0 {
                break;
            }
            path.reach = first.hit.distance;
            let around_first = |offset: DVec2| (first.offset + bundle_radius * offset).clamp_length_max(1.0);
            let offsets: Vec<DVec2> = sunflower(NARROW_BUNDLE_RAYS).map(around_first).collect();
            first = self.first_touch(path, radius, &offsets)?.unwrap_or(first);
        }
        Ok(Some(Hit { distance: first.hit.distance.max(0.0), ..first.hit }))
    }

    /// Casts a bundle, and gives the hit that the sphere reaches first.
    fn first_touch(&self, path: Ray, radius: f64, offsets: &[DVec2]) -> Result<Option<Touch>> {
        let (right, up) = path.direction.any_orthonormal_pair();
        // The length of a ray's way through the sphere.
        let chord = |offset: DVec2| 2.0 * radius * (1.0 - offset.length_squared()).max(0.0).sqrt();
        let ray_at = |&offset: &DVec2| {
            let on_back = path.at(-chord(offset) / 2.0) + radius * (offset.x * right + offset.y * up);
            Ray::new(on_back, path.direction, chord(offset) + path.reach)
        };
        let rays: Vec<Ray> = offsets.iter().map(ray_at).collect();

        let mut touches = Vec::new();
        for (&offset, hit) in offsets.iter().zip(self.raycast_many(&rays)?) {
            if let Some(hit) = hit {
                touches.push(Touch { offset, hit: Hit { distance: hit.distance - chord(offset), ..hit } });
            }
        }
        Ok(touches.into_iter().min_by(|a, b| a.hit.distance.total_cmp(&b.hit.distance)))
    }
}

/// Points that cover the unit disc evenly, along Vogel's spiral. The first is its centre.
fn sunflower(count: usize) -> impl Iterator<Item = DVec2> {
    let golden_angle = PI * (3.0 - 5f64.sqrt());
    (0..count).map(move |point| direction_at(golden_angle * point as f64) * (point as f64 / count as f64).sqrt())
}

/// `libm` gives the same bits on every machine.
fn direction_at(angle: f64) -> DVec2 {
    DVec2::new(libm::cos(angle), libm::sin(angle))
}
