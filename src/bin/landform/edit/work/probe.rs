//! Finds the ground under the pointer, and a node's value there.

use landform::Generator;
use landform::glam::DVec3;

/// A ray from the camera, and the node whose value is wanted where it meets the ground.
#[derive(Clone, PartialEq)]
pub struct Aim {
    pub eye: DVec3,
    pub direction: DVec3,
    pub max_distance: f64,
    pub node: Option<String>,
}

/// A place, and the components of a node's value there.
pub struct Reading {
    pub position: DVec3,
    pub value: Vec<f64>,
}

pub fn probe(generator: &Generator, aim: &Aim) -> Option<Reading> {
    let position = generator.raycast(aim.eye, aim.direction, aim.max_distance).ok()??.position;
    let value = aim.node.as_deref().and_then(|node| generator.sample(&[node], &[position]).ok());
    Some(Reading { position, value: value.unwrap_or_default() })
}
