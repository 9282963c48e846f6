//! Axis-aligned bounding boxes in f64.

use glam::DVec3;

/// A closed axis-aligned box. Its unit is the caller's: metres or voxels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    /// The box between any two opposite corners.
    pub fn from_corners(a: DVec3, b: DVec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn center(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The box with each face moved outwards by `margin`.
    pub fn expanded(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The part that both boxes have. If they have none, its min is above its max on some axis.
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Whether a point lies in the box, taken as half-open: its max is left out.
    #[inline]
    pub fn holds(self, point: DVec3) -> bool {
        (self.min.cmple(point) & point.cmplt(self.max)).all()
    }

    /// The distances at which a line enters and leaves the box, by the slab method. If it misses, the first is greater.
    pub fn clip(self, origin: DVec3, direction: DVec3) -> [f64; 2] {
        let mut near = f64::NEG_INFINITY;
        let mut far = f64::INFINITY;
        for axis in 0..3 {
            if direction[axis] != 0.0 {
                let to_min = (self.min[axis] - origin[axis]) / direction[axis];
                let to_max = (self.max[axis] - origin[axis]) / direction[axis];
                near = near.max(to_min.min(to_max));
                far = far.min(to_min.max(to_max));
            } else if origin[axis] < self.min[axis] || origin[axis] > self.max[axis] {
                return [f64::INFINITY, f64::NEG_INFINITY];
            }
        }
        [near, far]
    }

    /// Whether the boxes overlap or touch.
    pub fn intersects(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}
