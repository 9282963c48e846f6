//! Brushes as users make them, and the checks that turn them into strokes.
//!
//! Their serde form is part of the world file's format, and stored worlds must keep opening. So the names, types and
//! order of the fields and variants must stay as they are, private ones included.

use super::change::{Change, Edit};
use super::stroke::{Effect, Stroke};
use crate::error::{Error, Result, require};
use crate::grid::is_in_range;
use glam::{DQuat, DVec3, DVec4};
use serde::{Deserialize, Serialize};

/// The most voxels along a side of a brush's bounding box. It also limits the smoothness.
const MAX_BRUSH_SIDE: f64 = 1024.0;

/// A shape to edit a world with. Positions and lengths are in metres.
///
/// Methods such as [`adding`](Self::adding) and [`removing`](Self::removing) turn it into an [`Edit`]. Nothing is
/// checked until that is passed to [`World::apply`](crate::World::apply). There the brush must have a positive size of
/// at most 1,024 voxels a side, and its centre must be within 2^30 voxels of the origin.
///
/// ```
/// let tunnel = landform::Brush::capsule([0.0, 12.0, 0.0], [30.0, 8.0, 0.0], 4.0).removing();
/// let floor = landform::Brush::cuboid([0.0, 8.0, 0.0], [4.0, 0.5, 4.0]).adding(3);
/// let lawn = landform::Brush::sphere([50.0, 20.0, 0.0], 12.0).flattening([0.0, 1.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Brush {
    center: DVec3,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shape {
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
    Hemisphere { radius: f64, flat_direction: DVec3, smoothness: f64 },
    Capsule { half_axis: DVec3, radius: f64 },
    RotatedBox { half_size: DVec3, rotation: DQuat },
}

impl Brush {
    /// A solid sphere.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self { center: center.into(), shape: Shape::Sphere { radius } }
    }

    /// An axis-aligned box. `half_size` is the distance from its centre to its faces on each axis.
    pub fn cuboid(center: impl Into<DVec3>, half_size: impl Into<DVec3>) -> Self {
        Self { center: center.into(), shape: Shape::Box { half_size: half_size.into() } }
    }

    /// A [`cuboid`](Self::cuboid) that is turned about its centre.
    pub fn rotated_cuboid(center: impl Into<DVec3>, half_size: impl Into<DVec3>, rotation: DQuat) -> Self {
        Self { center: center.into(), shape: Shape::RotatedBox { half_size: half_size.into(), rotation } }
    }

    /// All that lies within `radius` of the line between two points. Its centre is halfway between them.
    pub fn capsule(start: impl Into<DVec3>, end: impl Into<DVec3>, radius: f64) -> Self {
        let start = start.into();
        let end = end.into();
        Self { center: start.midpoint(end), shape: Shape::Capsule { half_axis: (end - start) / 2.0, radius } }
    }

    /// Half of a solid sphere, whose flat face passes through `center`.
    ///
    /// `flat_direction` points out of the flat face, and may have any finite length but zero. `smoothness` is the
    /// distance over which the rim is rounded: 0 leaves it sharp, and the limit is 1,024 voxels.
    pub fn hemisphere(
        center: impl Into<DVec3>,
        radius: f64,
        flat_direction: impl Into<DVec3>,
        smoothness: f64,
    ) -> Self {
        Self {
            center: center.into(),
            shape: Shape::Hemisphere { radius, flat_direction: flat_direction.into(), smoothness },
        }
    }

    /// An edit that fills the shape with ground of a material.
    pub fn adding(self, material: u8) -> Edit {
        Edit(Change::Add { brush: self, material })
    }

    /// An edit that fills the shape with air.
    pub fn removing(self) -> Edit {
        Edit(Change::Remove { brush: self })
    }

    /// An edit that sets the material within the shape, and neither adds nor removes ground.
    pub fn painting(self, material: u8) -> Edit {
        Edit(Change::Paint { brush: self, material })
    }

    /// An edit that moves the ground toward the mean of its surroundings.
    ///
    /// `strength` is how far it goes at the centre, from 0 to 1. The effect fades to nothing at the brush's rim. A
    /// larger brush evens out larger bumps, and the limit is 256 voxels a side.
    pub fn smoothing(self, strength: f64) -> Edit {
        Edit(Change::Smooth { brush: self, strength })
    }

    /// An edit that, within the shape, removes the ground above a plane through the centre and fills below it.
    ///
    /// `normal` points up from the plane, and may have any finite length but zero.
    pub fn flattening(self, normal: impl Into<DVec3>) -> Edit {
        Edit(Change::Flatten { brush: self, normal: normal.into() })
    }

    /// Whether the first version of the world file has this shape.
    pub(super) fn is_in_format_1(self) -> bool {
        matches!(self.shape, Shape::Sphere { .. } | Shape::Box { .. } | Shape::Hemisphere { .. })
    }

    /// Checks the brush, and converts it from metres to voxels of the size `voxel`.
    pub(super) fn to_stroke(self, effect: Effect, voxel: f64) -> Result<Stroke> {
        let mut stroke = Stroke::point(self.center / voxel, effect);
        match self.shape {
            Shape::Sphere { radius } => stroke.radius = radius / voxel,
            Shape::Box { half_size } => stroke.half_size = half_size / voxel,
            Shape::Hemisphere { radius, flat_direction, smoothness } => {
                stroke.radius = radius / voxel;
                stroke.cut_normal = Some(normalize(flat_direction, "flat direction")?);
                stroke.smoothness = smoothness / voxel;
            }
            Shape::Capsule { half_axis, radius } => {
                require!(half_axis.is_finite(), "a capsule's ends must be finite");
                stroke.radius = radius / voxel;
                stroke.half_size.y = (half_axis / voxel).length();
                // The shorter arc needs no trigonometry, whose last bit differs between machines.
                let upward = half_axis.normalize_or(DVec3::Y) * half_axis.y.signum();
                stroke.rotation = Some(DQuat::from_rotation_arc(DVec3::Y, upward));
            }
            Shape::RotatedBox { half_size, rotation } => {
                let Some(unit) = DVec4::from(rotation).try_normalize() else {
                    return Err(Error::Input("the rotation must be finite, and not zero".into()));
                };
                stroke.half_size = half_size / voxel;
                stroke.rotation = Some(DQuat::from_vec4(unit));
            }
        }

        let is_solid = (stroke.half_size + stroke.radius).cmpgt(DVec3::ZERO).all();
        require!(is_solid, "a brush's radius or half-size must be positive");
        require!(
            (stroke.half_box() + stroke.radius).cmple(DVec3::splat(MAX_BRUSH_SIDE / 2.0)).all(),
            "the brush is past the limit of 1,024 voxels a side; use several smaller ones"
        );
        require!(
            (0.0..=MAX_BRUSH_SIDE).contains(&stroke.smoothness),
            "the smoothness must be from 0 to the limit of 1,024 voxels"
        );
        require_in_range(stroke.center)?;
        Ok(stroke)
    }
}

/// The unit vector along a direction. `name` is what an error calls it.
pub(super) fn normalize(direction: DVec3, name: &str) -> Result<DVec3> {
    // Scaling first keeps the squared length of a huge or tiny vector from overflowing or vanishing.
    let scaled = direction / direction.abs().max_element();
    scaled.try_normalize().ok_or_else(|| Error::Input(format!("the {name} must be finite, and not zero")))
}

/// Refuses a position, in voxels, that is too far from the origin or not a number.
pub fn require_in_range(position: DVec3) -> Result<()> {
    require!(is_in_range(position), "the position is past the limit of 2^30 voxels from the origin");
    Ok(())
}
