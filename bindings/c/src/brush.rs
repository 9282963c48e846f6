//! Describes an edit of a world: a shape, and what to do within it.

use crate::generator::LandformVector;
use crate::status::{Outcome, bad_argument};
use landform::glam::DQuat;
use landform::{Brush, Edit};

/// The shape of a brush, which says which of its fields are read.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum LandformShape {
    /// `center` and `radius`.
    Sphere = 0,
    /// `center`, `half_size` and `rotation`.
    Box = 1,
    /// All that lies within `radius` of the line from `center` to `end`.
    Capsule = 2,
    /// `center`, `radius`, `flat_direction` and `smoothness`.
    Hemisphere = 3,
}

/// What a brush does within its shape.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum LandformEffect {
    /// Fills it with air.
    Dig = 0,
    /// Fills it with ground of the `material`.
    Build = 1,
    /// Sets the `material`.
    Paint = 2,
    /// Evens out the ground, by a `strength` from 0 to 1.
    Smooth = 3,
    /// Makes the ground a plane through the centre, with the `normal` pointing up from it.
    Flatten = 4,
}

/// One edit. It may be up to 1,024 voxels a side, or 256 if it smooths. Leave the fields that it does not use at zero.
#[repr(C)]
pub struct LandformBrush {
    /// A `LandformShape`.
    pub shape: u32,
    /// A `LandformEffect`.
    pub effect: u32,
    pub center: LandformVector,
    pub radius: f64,
    /// The distance from a box's centre to its faces.
    pub half_size: LandformVector,
    /// A quaternion as x, y, z and w, or all zeros for a box that is not turned.
    pub rotation: [f64; 4],
    pub end: LandformVector,
    /// It points out of a hemisphere's flat face.
    pub flat_direction: LandformVector,
    /// The distance over which a hemisphere's rim is rounded.
    pub smoothness: f64,
    pub normal: LandformVector,
    pub strength: f64,
    pub material: u8,
}

impl LandformBrush {
    pub fn to_edit(&self) -> Outcome<Edit> {
        use LandformEffect::{Build, Dig, Flatten, Paint, Smooth};

        let brush = self.to_brush()?;
        match [Dig, Build, Paint, Smooth, Flatten].into_iter().find(|&effect| effect as u32 == self.effect) {
            Some(Dig) => Ok(brush.removing()),
            Some(Build) => Ok(brush.adding(self.material)),
            Some(Paint) => Ok(brush.painting(self.material)),
            Some(Smooth) => Ok(brush.smoothing(self.strength)),
            Some(Flatten) => Ok(brush.flattening(self.normal)),
            None => Err(bad_argument(format!("{} is not a LandformEffect", self.effect))),
        }
    }

    fn to_brush(&self) -> Outcome<Brush> {
        use LandformShape::{Box, Capsule, Hemisphere, Sphere};

        let Self { center, radius, half_size, rotation, .. } = *self;
        match [Sphere, Box, Capsule, Hemisphere].into_iter().find(|&shape| shape as u32 == self.shape) {
            Some(Sphere) => Ok(Brush::sphere(center, radius)),
            Some(Box) if rotation == [0.0; 4] => Ok(Brush::cuboid(center, half_size)),
            Some(Box) => Ok(Brush::rotated_cuboid(center, half_size, DQuat::from_array(rotation))),
            Some(Capsule) => Ok(Brush::capsule(center, self.end, radius)),
            Some(Hemisphere) => Ok(Brush::hemisphere(center, radius, self.flat_direction, self.smoothness)),
            None => Err(bad_argument(format!("{} is not a LandformShape", self.shape))),
        }
    }
}
