//! Converts between Godot's vectors, which are f32, and landform's, which are f64. Both have +y up.

use godot::prelude::*;
use landform::glam::DVec3;

pub fn to_landform(vector: Vector3) -> DVec3 {
    DVec3::from(vector.to_array().map(f64::from))
}

pub fn to_godot(vector: DVec3) -> Vector3 {
    Vector3::from_array(vector.as_vec3().into())
}
