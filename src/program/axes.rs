//! Sets of coordinate axes. The axes that a step depends on decide how often it must be evaluated.

/// A set of the axes x, y and z, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Axes(u8);

impl Axes {
    /// The empty set. A value that depends on no axis is *uniform*.
    pub const NONE: Self = Self(0b000);
    pub const X: Self = Self(0b001);
    pub const Y: Self = Self(0b010);
    pub const Z: Self = Self(0b100);
    pub const XZ: Self = Self(0b101);

    /// The set that holds one axis: 0 for x, 1 for y or 2 for z.
    pub fn of(axis: usize) -> Self {
        Self(1 << axis)
    }

    /// Whether the two sets have an axis in common.
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
