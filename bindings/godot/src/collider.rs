//! The static body of one chunk.
//!
//! The physics server builds a tree over a shape's triangles on the main thread, which for a whole chunk takes several
//! milliseconds. So a collider is built in *pieces*, over as many frames as that needs, and is on no layer until it is
//! whole.

use crate::meshes::{clockwise_triangles, corners, positions};
use crate::vectors::to_godot;
use godot::classes::{CollisionShape3D, ConcavePolygonShape3D, StaticBody3D};
use godot::prelude::*;
use landform::Chunk;
use landform::glam::{DVec3, IVec3};

const TRIANGLES_PER_PIECE: usize = 256;

pub struct Collider {
    pub body: Gd<StaticBody3D>,
    /// Which chunk it is. After an edit, two colliders have the same one for a moment.
    pub index: IVec3,
    /// The corners of the box around its triangles.
    corners: [DVec3; 2],
    /// The corners of each triangle that is in no piece yet.
    unbuilt: Vec<[Vector3; 3]>,
    pub is_on: bool,
}

impl Collider {
    /// Starts a collider that has no pieces yet.
    pub fn new(chunk: &Chunk) -> Self {
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(0);
        body.set_collision_mask(0);
        body.set_position(to_godot(chunk.origin));

        let positions = positions(chunk);
        let corners = corners(&positions).map(|corner| chunk.origin + corner.as_dvec3());
        let position_of = |index: u32| Vector3::from_array(positions[index as usize].into());
        let unbuilt = clockwise_triangles(chunk).map(|triangle| triangle.map(position_of)).collect();
        Self { body, index: chunk.key.index, corners, unbuilt, is_on: false }
    }

    pub fn is_whole(&self) -> bool {
        self.unbuilt.is_empty()
    }

    pub fn build_piece(&mut self) {
        let start = self.unbuilt.len().saturating_sub(TRIANGLES_PER_PIECE);
        let mut shape = ConcavePolygonShape3D::new_gd();
        shape.set_faces(&PackedArray::from(self.unbuilt.split_off(start).as_flattened()));
        let mut piece = CollisionShape3D::new_alloc();
        piece.set_shape(&shape);
        self.body.add_child(&piece);
        if self.is_whole() {
            self.unbuilt.shrink_to_fit();
        }
    }

    pub fn turn_on(&mut self, collision_layer: u32) {
        self.body.set_collision_layer(collision_layer);
        self.is_on = true;
    }

    /// Whether any of it may lie within `reach` metres of a point, along each axis.
    pub fn is_near(&self, point: DVec3, reach: f64) -> bool {
        let [min, max] = self.corners;
        (point.clamp(min, max) - point).abs().max_element() <= reach
    }
}
