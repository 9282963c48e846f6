//! A *stroke*: the shape of one edit as a signed distance function, and its effect on the ground.
//!
//! Adding and removing are the union and the difference of constructive solid geometry. Flattening adds the part of the
//! shape below a plane, and removes the part above. This file defines them in f64, and `page.rs` is the fast form.
//!
//! Lengths are in the world's finest voxels. Densities are in metres, and negative in the ground.

use super::patch::Patch;
use crate::constants::EDIT_REACH;
use crate::grid::{Aabb, Occupancy};
use glam::{DMat3, DQuat, DVec3};
use std::sync::Arc;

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
pub enum Effect {
    /// Fills the shape with ground.
    Add { material: u8 },
    /// Fills the shape with air, and leaves the materials alone.
    Remove,
    /// Changes the materials, and leaves the densities alone.
    Paint { material: u8 },
    /// Overwrites one voxel. The shape is the unit cube around it.
    Set { density: f32, material: u8 },
    /// Makes the surface a plane through the centre, with this unit normal. It leaves the materials alone.
    Flatten { normal: DVec3 },
    /// Does nothing by itself. The stroke's patch holds the result.
    Smooth { strength: f64 },
}

/// A shape and its effect.
///
/// Every shape is a rounded box, which may be turned, or cut in half by a plane through its centre. A sphere is a box
/// of no size with a radius, a capsule is a box with only a length, and a hemisphere is a sphere with a cut.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub center: DVec3,
    pub half_size: DVec3,
    /// Turns the box about its centre.
    pub rotation: Option<DQuat>,
    /// How far the shape extends beyond the box.
    pub radius: f64,
    /// The outward unit normal of the flat face, if the shape is cut.
    pub cut_normal: Option<DVec3>,
    /// The distance over which the rim of the cut is rounded.
    pub smoothness: f64,
    pub effect: Effect,
    /// Samples that are overwritten after the effect. None lies more than half a voxel outside the shape.
    pub patch: Option<Arc<Patch>>,
}

impl Stroke {
    /// A stroke of no size, from which the shapes are built.
    pub fn point(center: DVec3, effect: Effect) -> Self {
        let half_size = DVec3::ZERO;
        Self { center, half_size, rotation: None, radius: 0.0, cut_normal: None, smoothness: 0.0, effect, patch: None }
    }

    /// The directions of the box's own axes, as columns.
    pub fn axes(&self) -> DMat3 {
        self.rotation.map_or(DMat3::IDENTITY, DMat3::from_quat)
    }

    /// Half the size of the axis-aligned box around the turned one, without the radius.
    pub fn half_box(&self) -> DVec3 {
        if self.rotation.is_some() { self.axes().abs() * self.half_size } else { self.half_size }
    }

    /// The bounding box of the shape before any cut.
    pub fn aabb(&self) -> Aabb {
        let half_box = self.half_box();
        Aabb::from_corners(self.center - half_box, self.center + half_box).expanded(self.radius)
    }

    /// The signed distance from the shape to a point, which is negative inside.
    ///
    /// Near a cut it is not exact, but it never changes faster than the point moves. So it can bound a whole ball.
    pub fn distance(&self, point: DVec3) -> f64 {
        let offset = point - self.center;
        let along_axes = self.rotation.map_or(offset, |rotation| rotation.conjugate() * offset);
        let beyond_faces = along_axes.abs() - self.half_size;
        let to_box = beyond_faces.max(DVec3::ZERO).length() + beyond_faces.max_element().min(0.0);
        let to_uncut = to_box - self.radius;
        let Some(normal) = self.cut_normal else { return to_uncut };

        // The cut is an intersection with a half-space, by a quadratic smooth maximum.
        let to_plane = normal.dot(offset);
        let overlap = self.smoothness - (to_uncut - to_plane).abs();
        let rounding = if overlap > 0.0 { overlap * overlap / (4.0 * self.smoothness) } else { 0.0 };
        to_uncut.max(to_plane) + rounding
    }

    /// Whether it can turn air into ground. A patch that only guards against digging cannot.
    #[cfg(feature = "preview")]
    pub fn can_add_ground(&self) -> bool {
        !matches!(self.effect, Effect::Remove | Effect::Paint { .. })
    }

    /// What a box is after the stroke, from what it was before. `is_covered` says that it lies wholly in the shape.
    pub fn occupancy_after(&self, before: Occupancy, is_covered: bool) -> Occupancy {
        let inside = match self.effect {
            _ if self.patch.is_some() => Occupancy::Unknown,
            Effect::Paint { .. } | Effect::Smooth { .. } => return before,
            Effect::Add { .. } => Occupancy::Ground,
            Effect::Remove => Occupancy::Air,
            Effect::Set { density, .. } => Occupancy::of_interval(density, density),
            Effect::Flatten { .. } => Occupancy::Unknown,
        };
        if is_covered || inside == before { inside } else { Occupancy::Unknown }
    }

    /// Changes the sample that lies at `point`.
    ///
    /// A sample at `reach` or farther from the shape is left alone. `voxel` is the finest voxel's size in metres.
    pub fn apply(&self, sample: &mut GroundSample, point: DVec3, reach: f64, voxel: f64) {
        let distance = self.distance(point);
        if distance >= reach {
            return;
        }
        match self.effect {
            Effect::Add { material } | Effect::Paint { material } if distance < 0.0 => {
                sample.material = material.into();
            }
            // The cube is half-open, so that a ray finds no gap between two neighbouring voxels.
            Effect::Set { density, material } if (point + 0.5).floor() == self.center => {
                *sample = GroundSample { density: density.into(), material: material.into() };
            }
            _ => {}
        }
        let [min, max] = self.limits(point, distance);
        sample.density = sample.density.min(max * voxel).max(min * voxel);
        if let Some(patch) = &self.patch {
            patch.apply(sample, point);
        }
    }

    /// Takes the least and the greatest density within a box, and bounds them after the stroke at the finest level.
    pub fn bound(&self, [mut low, mut high]: [f64; 2], aabb: Aabb, voxel: f64) -> [f64; 2] {
        // A little over half the diagonal, to allow for rounding.
        let radius = 0.501 * aabb.size().length();
        let distance = self.distance(aabb.center());
        if distance - radius >= EDIT_REACH.into() {
            return [low, high];
        }

        let [min, max] = self.limits(aabb.center(), distance);
        let mut new_low = low.min((max - radius) * voxel).max((min - radius) * voxel);
        let mut new_high = high.min((max + radius) * voxel).max((min + radius) * voxel);
        let mut changes_all = distance + radius < EDIT_REACH.into();
        if let Effect::Set { density, .. } = self.effect
            && distance <= radius
        {
            [new_low, new_high] = [density.into(); 2];
            changes_all = distance < -radius;
        }
        low = if changes_all { new_low } else { low.min(new_low) };
        high = if changes_all { new_high } else { high.max(new_high) };
        self.patch.as_ref().map_or([low, high], |patch| patch.bound([low, high], aabb))
    }

    /// The range to which the effect clamps the density at a point, in voxels. Where the ends cross, the min wins.
    ///
    /// Neither end changes faster than the point moves.
    fn limits(&self, point: DVec3, distance: f64) -> [f64; 2] {
        // Unlike a negation, the subtraction never gives -0.
        let depth = 0.0 - distance;
        match self.effect {
            Effect::Add { .. } => [f64::NEG_INFINITY, distance],
            Effect::Remove => [depth, f64::INFINITY],
            Effect::Flatten { normal } => {
                let height = normal.dot(point - self.center);
                [depth.min(height), distance.max(height)]
            }
            Effect::Paint { .. } | Effect::Set { .. } | Effect::Smooth { .. } => [f64::NEG_INFINITY, f64::INFINITY],
        }
    }
}
