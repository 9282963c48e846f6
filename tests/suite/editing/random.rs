//! Random brushes and edits.

use crate::common::random_vector;
use fastrand::Rng;
use landform::glam::{DQuat, DVec3};
use landform::{Brush, Edit, World};

/// A brush's shape, with a signed distance that is worked out independently of the library.
#[derive(Clone, Copy)]
pub enum Shape {
    Sphere { center: DVec3, radius: f64 },
    Cuboid { center: DVec3, half_size: DVec3 },
    Hemisphere { center: DVec3, radius: f64, flat_direction: DVec3, smoothness: f64 },
    Capsule { center: DVec3, half_axis: DVec3, radius: f64 },
    RotatedCuboid { center: DVec3, half_size: DVec3, rotation: DQuat },
}

impl Shape {
    /// A shape of a few metres, whose centre is within `spread` metres of the origin on each axis.
    pub fn random(rng: &mut Rng, spread: f64) -> Self {
        let center = random_vector(rng) * spread;
        let flat_direction = random_vector(rng);
        let size = 0.6 + 5.0 * random_vector(rng).abs();
        match rng.u8(..5) {
            0 => Self::Sphere { center, radius: size.x },
            1 => Self::Cuboid { center, half_size: size },
            2 => Self::Capsule { center, half_axis: 4.0 * flat_direction, radius: size.x },
            3 => {
                Self::RotatedCuboid { center, half_size: size, rotation: DQuat::from_scaled_axis(3.0 * flat_direction) }
            }
            _ => Self::Hemisphere { center, radius: size.x, flat_direction, smoothness: size.y },
        }
    }

    pub fn brush(self) -> Brush {
        match self {
            Self::Sphere { center, radius } => Brush::sphere(center, radius),
            Self::Cuboid { center, half_size } => Brush::cuboid(center, half_size),
            Self::Hemisphere { center, radius, flat_direction, smoothness } => {
                Brush::hemisphere(center, radius, flat_direction, smoothness)
            }
            Self::Capsule { center, half_axis, radius } => {
                Brush::capsule(center - half_axis, center + half_axis, radius)
            }
            Self::RotatedCuboid { center, half_size, rotation } => Brush::rotated_cuboid(center, half_size, rotation),
        }
    }

    pub fn center(self) -> DVec3 {
        match self {
            Self::Sphere { center, .. }
            | Self::Cuboid { center, .. }
            | Self::Hemisphere { center, .. }
            | Self::Capsule { center, .. }
            | Self::RotatedCuboid { center, .. } => center,
        }
    }

    /// The signed distance to a point, in metres. It is negative inside the shape.
    pub fn distance(self, point: DVec3) -> f64 {
        match self {
            Self::Sphere { center, radius } => point.distance(center) - radius,
            Self::Cuboid { center, half_size } => {
                let nearest = point.clamp(center - half_size, center + half_size);
                let is_inside = nearest == point;
                if is_inside { ((point - center).abs() - half_size).max_element() } else { nearest.distance(point) }
            }
            Self::Hemisphere { center, radius, flat_direction, smoothness } => {
                // The quadratic smooth maximum of a sphere and a half-space.
                let to_sphere = point.distance(center) - radius;
                let to_plane = (point - center).dot(flat_direction.normalize());
                let blend = (smoothness - (to_sphere - to_plane).abs()).max(0.0) / smoothness;
                to_sphere.max(to_plane) + blend.powi(2) * smoothness / 4.0
            }
            Self::Capsule { center, half_axis, radius } => {
                let along = ((point - center).dot(half_axis) / half_axis.length_squared()).clamp(-1.0, 1.0);
                point.distance(center + along * half_axis) - radius
            }
            Self::RotatedCuboid { center, half_size, rotation } => {
                Self::Cuboid { center: DVec3::ZERO, half_size }.distance(rotation.inverse() * (point - center))
            }
        }
    }
}

/// Any of the brushes, with a shape from [`Shape::random`].
pub fn random_edit(rng: &mut Rng, spread: f64) -> Edit {
    let brush = Shape::random(rng, spread).brush();
    match rng.u8(..11) {
        0..3 => brush.adding(rng.u8(..)),
        3..6 => brush.removing(),
        6..9 => brush.painting(rng.u8(..)),
        9 => brush.flattening(random_vector(rng)),
        _ => brush.smoothing(rng.f64()),
    }
}

pub fn apply_random_edits(world: &mut World, rng: &mut Rng, count: usize, spread: f64) {
    for _ in 0..count {
        world.apply(random_edit(rng, spread)).unwrap();
    }
}
