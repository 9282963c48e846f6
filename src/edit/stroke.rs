//! What an edit does to the ground, in f64. This defines it, and `overlay.rs` is the fast form.
//!
//! Lengths are in the world's finest voxels, and densities in metres.

use crate::grid::{Aabb, Occupancy};
use glam::DVec3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Add(u8),
    Remove,
    Paint(u8),
    /// A density and a material.
    Set(f32, u8),
}

/// Every shape is a box, grown by a radius, and maybe cut by a plane through its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub center: DVec3,
    pub half_size: DVec3,
    pub radius: f64,
    /// The flat face's outward unit normal.
    pub cut: Option<DVec3>,
    pub smoothness: f64,
    pub effect: Effect,
}

impl Stroke {
    /// It holds the shape.
    pub fn aabb(&self) -> Aabb {
        Aabb::from_corners(self.center - self.half_size, self.center + self.half_size).expanded(self.radius)
    }

    /// It changes no faster than the point moves.
    pub fn distance(&self, point: DVec3) -> f64 {
        let outside = (point - self.center).abs() - self.half_size;
        let whole = outside.max(DVec3::ZERO).length() + outside.max_element().min(0.0) - self.radius;
        let Some(plane) = self.cut.map(|normal| normal.dot(point - self.center)) else { return whole };
        let gap = self.smoothness - (whole - plane).abs();
        whole.max(plane) + if gap > 0.0 { gap * gap / (4.0 * self.smoothness) } else { 0.0 }
    }

    /// Whether all that lies within the shape becomes ground, if it becomes one thing.
    pub fn occupancy_inside(&self) -> Occupancy {
        match self.effect {
            Effect::Add(_) => Occupancy::Ground,
            Effect::Remove => Occupancy::Air,
            Effect::Paint(_) => Occupancy::Unknown,
            Effect::Set(density, _) => Occupancy::of_interval(density, density),
        }
    }

    /// A sample's density and material afterwards. One at `reach` or farther from the shape is left alone.
    pub fn apply(&self, (density, material): (f64, u8), point: DVec3, reach: f64, voxel: f64) -> (f64, u8) {
        let distance = self.distance(point);
        let inside = |new| if distance < 0.0 { new } else { material };
        match self.effect {
            _ if distance >= reach => (density, material),
            Effect::Add(new) => (density.min(distance * voxel), inside(new)),
            Effect::Remove => (density.max(0.0 - distance * voxel), material),
            Effect::Paint(new) => (density, inside(new)),
            // Half-open, so that a ray finds no gap between two.
            Effect::Set(value, new) if (point + 0.5).floor() == self.center => (value.into(), new),
            Effect::Set(..) => (density, material),
        }
    }
}
