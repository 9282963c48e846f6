//! Whether a region of space is known to be all air or all ground. Such a region holds no surface, and can be skipped.

/// What is proven about every point of a region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Occupancy {
    /// The density is zero or more everywhere.
    Air,
    /// The density is negative everywhere.
    Ground,
    /// The region may hold a surface.
    #[default]
    Unknown,
}

impl Occupancy {
    /// What follows from knowing that every density lies between `min` and `max`.
    #[inline]
    pub fn of_interval(min: f32, max: f32) -> Self {
        if max < 0.0 {
            Self::Ground
        } else if min >= 0.0 {
            Self::Air
        } else {
            Self::Unknown
        }
    }
}
