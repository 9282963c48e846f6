//! A *stroke*: the shape of one edit as a signed distance function, and its effect on the ground.
//!
//! Adding and removing are the union and the difference of constructive solid geometry. This file defines them in f64,
//! and `overlay.rs` is the fast form in f32.
//!
//! Lengths are in the world's finest voxels. Densities are in metres, and negative in the ground.

use crate::grid::{Aabb, Occupancy};
use glam::DVec3;

/// The ground at one point.
#[derive(Clone, Copy)]
pub struct GroundSample {
    /// In metres, and negative in the ground.
    pub density: f64,
    /// It is under 256, except while a world with a surface is meshed: see `UNEDITED_MARK`.
    pub material: u16,
}

impl GroundSample {
    pub fn is_ground(self) -> bool {
        self.density < 0.0
    }
}

/// What a stroke does to the samples in its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "world"), expect(dead_code, reason = "only a world makes strokes"))]
pub enum Effect {
    /// Fills the shape with ground.
    Add { material: u8 },
    /// Fills the shape with air, and leaves the materials alone.
    Remove,
    /// Changes the materials, and leaves the densities alone.
    Paint { material: u8 },
    /// Overwrites one voxel. The shape is the unit cube around it.
    Set { density: f32, material: u8 },
}

/// A shape and its effect.
///
/// Every shape is a rounded box, which may be cut in half by a plane through its centre. A sphere is a box of no size
/// with a radius, and a hemisphere is a sphere with a cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub center: DVec3,
    pub half_size: DVec3,
    /// How far the shape extends beyond the box.
    pub radius: f64,
    /// The outward unit normal of the flat face, if the shape is cut.
    pub cut_normal: Option<DVec3>,
    /// The distance over which the rim of the cut is rounded.
    pub smoothness: f64,
    pub effect: Effect,
}

impl Stroke {
    /// The bounding box of the shape before any cut.
    pub fn aabb(&self) -> Aabb {
        Aabb::from_corners(self.center - self.half_size, self.center + self.half_size).expanded(self.radius)
    }

    /// The signed distance from the shape to a point, which is negative inside.
    ///
    /// Near a cut it is not exact, but it never changes faster than the point moves. So it can bound a whole ball.
    pub fn distance(&self, point: DVec3) -> f64 {
        let offset = point - self.center;
        let beyond_faces = offset.abs() - self.half_size;
        let to_box = beyond_faces.max(DVec3::ZERO).length() + beyond_faces.max_element().min(0.0);
        let to_uncut = to_box - self.radius;
        let Some(normal) = self.cut_normal else { return to_uncut };

        // The cut is an intersection with a half-space, by a quadratic smooth maximum.
        let to_plane = normal.dot(offset);
        let overlap = self.smoothness - (to_uncut - to_plane).abs();
        let rounding = if overlap > 0.0 { overlap * overlap / (4.0 * self.smoothness) } else { 0.0 };
        to_uncut.max(to_plane) + rounding
    }

    /// What the inside of the shape is afterwards. It is unknown for paint, which leaves the density as it was.
    pub fn occupancy_inside(&self) -> Occupancy {
        match self.effect {
            Effect::Add { .. } => Occupancy::Ground,
            Effect::Remove => Occupancy::Air,
            Effect::Paint { .. } => Occupancy::Unknown,
            Effect::Set { density, .. } => Occupancy::of_interval(density, density),
        }
    }

    /// Changes the sample that lies at `point`.
    ///
    /// A sample at `reach` or farther from the shape is left alone. `voxel` is the finest voxel's size in metres.
    pub fn apply(&self, sample: &mut GroundSample, point: DVec3, reach: f64, voxel: f64) {
        let distance = self.distance(point);
        if distance >= reach {
            return;
        }
        let metres = distance * voxel;
        let is_inside = distance < 0.0;
        match self.effect {
            Effect::Add { material } => {
                sample.density = sample.density.min(metres);
                if is_inside {
                    sample.material = material.into();
                }
            }
            // Unlike a negation, the subtraction never gives -0.
            Effect::Remove => sample.density = sample.density.max(0.0 - metres),
            Effect::Paint { material } => {
                if is_inside {
                    sample.material = material.into();
                }
            }
            Effect::Set { density, material } => {
                // The cube is half-open, so that a ray finds no gap between two neighbouring voxels.
                if (point + 0.5).floor() == self.center {
                    *sample = GroundSample { density: density.into(), material: material.into() };
                }
            }
        }
    }
}
