//! Random brushes and edits.

use crate::common::random_vector;
use fastrand::Rng;
use landform::glam::DVec3;
use landform::{Brush, World};

/// A brush's shape, with a signed distance that is worked out independently of the library.
#[derive(Clone, Copy)]
pub enum Shape {
    Sphere { center: DVec3, radius: f64 },
    Cuboid { center: DVec3, half_size: DVec3 },
    Hemisphere { center: DVec3, radius: f64, flat_direction: DVec3, smoothness: f64 },
}

impl Shape {
    /// A shape of a few metres, whose centre is within `spread` metres of the origin on each axis.
    pub fn random(rng: &mut Rng, spread: f64) -> Self {
        let center = random_vector(rng) * spread;
        let flat_direction = random_vector(rng);
        let size = 0.6 + 5.0 * random_vector(rng).abs();
        match rng.u8(..3) {
            0 => Self::Sphere { center, radius: size.x },
            1 => Self::Cuboid { center, half_size: size },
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
        }
    }
}

/// Adds, removes or paints `count` shapes from [`Shape::random`].
pub fn apply_random_edits(world: &mut World, rng: &mut Rng, count: usize, spread: f64) {
    for _ in 0..count {
        let brush = Shape::random(rng, spread).brush();
        let material = rng.u8(..);
        let edit = match rng.usize(..3) {
            0 => brush.adding(material),
            1 => brush.removing(),
            _ => brush.painting(material),
        };
        world.apply(edit).unwrap();
    }
}
