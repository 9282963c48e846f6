//! Turns a chunk into a node that draws it, and makes the default materials.

use crate::surface::to_array_mesh;
use crate::vectors::to_godot;
use godot::classes::base_material_3d::{CullMode, Flags, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{Material, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;
use landform::glam::Vec3;
use landform::{Chunk, Graph};

const WATER_COLOR: Color = Color::from_rgba(0.15, 0.4, 0.51, 0.78);
const WATER_ROUGHNESS: f32 = 0.12;

/// What a chunk's mesh is of.
#[derive(Clone)]
pub enum Substance {
    /// The graph says how its vertices are coloured.
    Ground(Graph),
    Water,
}

/// Each vertex's position in metres, from the chunk's origin.
pub fn positions(chunk: &Chunk) -> Vec<Vec3> {
    let voxel = chunk.voxel as f32;
    chunk.mesh.vertices.iter().map(|vertex| Vec3::from(vertex.position) * voxel).collect()
}

/// The least and the greatest corner of the box around some positions.
pub fn corners(positions: &[Vec3]) -> [Vec3; 2] {
    positions.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &position| [min.min(position), max.max(position)])
}

/// The vertex indices of each triangle. Godot's front faces are clockwise, and landform's are not.
pub fn clockwise_triangles(chunk: &Chunk) -> impl Iterator<Item = [u32; 3]> {
    chunk.mesh.triangles().map(|[a, b, c]| [a, c, b])
}

/// A hidden node that draws a chunk.
pub fn instantiate(chunk: &Chunk, substance: &Substance, material: &Gd<Material>) -> Gd<MeshInstance3D> {
    let mut instance = MeshInstance3D::new_alloc();
    instance.set_mesh(&to_array_mesh(chunk, substance));
    instance.set_material_override(material);
    instance.set_position(to_godot(chunk.origin));
    instance.set_visible(false);
    if matches!(substance, Substance::Water) {
        instance.set_cast_shadows_setting(ShadowCastingSetting::OFF);
    }
    instance
}

pub fn default_ground_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    material.set_specular(0.0);
    material.upcast()
}

pub fn default_water_material() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_albedo(WATER_COLOR);
    material.set_roughness(WATER_ROUGHNESS);
    material.set_transparency(Transparency::ALPHA);
    material.set_cull_mode(CullMode::DISABLED);
    material.upcast()
}
