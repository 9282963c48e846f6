//! A scattered object, as users get it.

use super::candidates::Candidate;
use super::random::Draw;
use crate::graph::ScatterLayer;
use glam::{DQuat, DVec3, Quat, Vec3, Vec3Swizzles};
use std::f64::consts::TAU;

/// One object of a scatter layer. To draw it, scale its model, then rotate it, and then move it to its position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// A number that names the object. A graph, seed and params give the same one in every box and on every machine.
    pub id: u64,
    /// Where it stands, in metres. That is within 2 cm of the field's true surface.
    pub position: DVec3,
    /// The ground's unit normal there.
    pub normal: Vec3,
    /// A random turn about its own up axis, and then as much of the tilt to the normal as the layer's `align` asks for.
    pub rotation: Quat,
    /// The factor by which it is larger than its model.
    pub scale: f32,
}

/// The objects of one scatter layer on one piece of ground. It suits one instanced draw.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObjectPatch {
    /// The layer's name.
    pub layer: String,
    /// A point among the objects, in metres. Their offsets from it are small enough for f32.
    pub origin: DVec3,
    /// The objects, in order of their ids.
    pub objects: Vec<Object>,
}

impl Object {
    pub(super) fn new(layer: &ScatterLayer, candidate: &Candidate, normal: DVec3) -> Self {
        let Candidate { id, position } = *candidate;
        let mut rotation = about_axis(DVec3::Y, TAU * id.draw(Draw::Turn));
        if layer.align > 0.0 {
            let tilt = libm::atan2(normal.xz().length(), normal.y);
            rotation = about_axis(DVec3::Y.cross(normal).normalize_or(DVec3::X), layer.align * tilt) * rotation;
        }
        let [min_scale, max_scale] = layer.scale;
        let scale = min_scale + (max_scale - min_scale) * id.draw(Draw::Scale);
        Self { id: id.0, position, normal: normal.as_vec3(), rotation: rotation.as_quat(), scale: scale as f32 }
    }
}

/// A rotation about a unit axis. It uses `libm`, whose sine is the same on every platform.
fn about_axis(axis: DVec3, radians: f64) -> DQuat {
    let (sine, cosine) = libm::sincos(radians / 2.0);
    // Adding 0 turns -0 into 0.
    DQuat::from_vec4((axis * sine + 0.0).extend(cosine))
}
