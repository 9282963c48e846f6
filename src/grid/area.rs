//! Boxes that need not lie on a lattice.

use glam::DVec3;

/// A closed box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    pub min: DVec3,
    pub max: DVec3,
}

impl Area {
    pub fn between(a: DVec3, b: DVec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    pub fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub fn middle(self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn meets(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}
