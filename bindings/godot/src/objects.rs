//! Draws scattered objects. Each patch of a layer is one `MultiMesh`, so Godot can leave out those that are not in
//! view.

use crate::vectors::to_godot;
use godot::classes::base_material_3d::Flags;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, BaseMaterial3D, GltfDocument, GltfState, Mesh, MultiMesh, MultiMeshInstance3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use landform::glam::{Mat4, Vec3};
use landform::{Error, Graph, ObjectPatch, Result};

/// An instance's transform is the first three rows of its matrix.
const FLOATS_PER_INSTANCE: usize = 12;

/// A scatter layer's own model, with its materials.
pub fn load_model(graph: &Graph, layer: &str) -> Result<Gd<Mesh>> {
    let state = GltfState::new_gd();
    let glb = PackedByteArray::from(graph.scatter_model(layer)?);
    GltfDocument::new_gd().append_from_buffer(&glb, "", &state);
    let Some(imported) = state.get_meshes().front().and_then(|mesh| mesh.get_mesh()) else {
        return Err(Error::Input(format!("Godot cannot read the model of `{layer}`")));
    };

    let mut mesh = ArrayMesh::new_gd();
    for surface in 0..imported.get_surface_count() {
        let mut arrays = imported.get_surface_arrays(surface);
        let material = imported.get_surface_material(surface);
        // glTF's vertex colours are linear, but the Compatibility renderer takes all of them for sRGB.
        let linear_colors = arrays.at(ArrayType::COLOR.to_index()).try_to::<PackedColorArray>();
        if let (Ok(colors), Some(Ok(mut material))) =
            (linear_colors, material.clone().map(Gd::try_cast::<BaseMaterial3D>))
        {
            let colors: PackedColorArray = colors.as_slice().iter().map(|color| color.linear_to_srgb()).collect();
            arrays.set(ArrayType::COLOR.to_index(), &colors.to_variant());
            material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
            material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        }
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
        mesh.surface_set_material(surface, material.as_ref());
    }
    Ok(mesh.upcast())
}

pub fn instantiate(patch: &ObjectPatch, model: &Gd<Mesh>) -> Gd<MultiMeshInstance3D> {
    let mut transforms = Vec::with_capacity(FLOATS_PER_INSTANCE * patch.objects.len());
    for object in &patch.objects {
        let offset = (object.position - patch.origin).as_vec3();
        let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(object.scale), object.rotation, offset);
        transforms.extend_from_slice(&matrix.transpose().to_cols_array()[..FLOATS_PER_INSTANCE]);
    }

    let mut multimesh = MultiMesh::new_gd();
    multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
    multimesh.set_mesh(model);
    multimesh.set_instance_count(patch.objects.len() as i32);
    multimesh.set_buffer(&PackedArray::from(transforms));
    let mut instance = MultiMeshInstance3D::new_alloc();
    instance.set_multimesh(&multimesh);
    instance.set_position(to_godot(patch.origin));
    instance
}
