//! Packs a chunk into the buffers of a Godot mesh.
//!
//! `ArrayMesh.add_surface_from_arrays` would do that too, but makes an upload take twice as long. These buffers
//! are what Godot's scene files store, in version 2 of their format, so later releases must go on reading them.
//!
//! ```text
//! vertex_data     every position, as 3 f32, and then every normal, as 2 u16 on an octahedron
//! attribute_data  for each vertex: its colour as 4 bytes, UV as 2 f32, and UV2 if there is one
//! ```
//!
//! Positions are not compressed, since that would open the seams.

use crate::meshes::{Substance, clockwise_triangles, corners, positions};
use godot::classes::ArrayMesh;
use godot::classes::mesh::PrimitiveType;
use godot::classes::rendering_server::ArrayFormat;
use godot::obj::{EngineBitfield, EngineEnum};
use godot::prelude::*;
use landform::glam::{Vec2, Vec3, Vec3Swizzles};
use landform::{Chunk, Graph, Mesh, SurfaceValues, Vertex};

/// Godot takes the indices of a mesh with more vertices to be 32 bits wide.
const MAX_VERTICES_FOR_U16: usize = 1 << 16;

pub fn to_array_mesh(chunk: &Chunk, substance: &Substance) -> Gd<ArrayMesh> {
    let mut format =
        ArrayFormat::FLAG_FORMAT_VERSION_2 | ArrayFormat::VERTEX | ArrayFormat::NORMAL | ArrayFormat::INDEX;
    let mut attribute_data = Vec::new();
    if let Substance::Ground(graph) = substance {
        let has_layers = graph.layers().next().is_some();
        format |= ArrayFormat::COLOR | ArrayFormat::TEX_UV;
        if has_layers {
            format |= ArrayFormat::TEX_UV2;
        }
        attribute_data = pack_attributes(&chunk.mesh, graph, has_layers);
    }

    let positions = positions(chunk);
    let [min, max] = corners(&positions).map(|corner| Vector3::from_array(corner.into()));
    let surface: VarDictionary = vdict! {
        "format" => format.ord() as i64,
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "aabb" => Aabb::new(min, max - min),
        "vertex_count" => positions.len() as i64,
        "vertex_data" => &to_bytes(&pack_vertices(&chunk.mesh, &positions)),
        "attribute_data" => &to_bytes(&attribute_data),
        "index_count" => 3 * chunk.mesh.triangle_count() as i64,
        "index_data" => &pack_indices(chunk),
    };
    let mut mesh = ArrayMesh::new_gd();
    mesh.set("_surfaces", &varray![&surface].to_variant());
    mesh
}

fn pack_vertices(mesh: &Mesh, positions: &[Vec3]) -> Vec<u32> {
    let mut words: Vec<u32> = positions.iter().flat_map(|position| position.to_array().map(f32::to_bits)).collect();
    words.extend(mesh.vertices.iter().map(|vertex| encode_normal(vertex.normal.into())));
    words
}

/// The octahedral encoding. `Vector3::octahedron_encode` gives the same, but is too slow for every vertex.
fn encode_normal(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    let mut unfolded = on_octahedron.xy();
    if on_octahedron.z < 0.0 {
        unfolded = (Vec2::ONE - on_octahedron.yx().abs()).copysign(unfolded);
    }
    let codes = ((unfolded * 0.5 + 0.5) * f32::from(u16::MAX)).as_u16vec2();
    bytemuck::cast(codes.to_array())
}

/// The layers and the material go where `chunks --preset godot` puts them, so one shader serves both.
fn pack_attributes(mesh: &Mesh, graph: &Graph, has_layers: bool) -> Vec<u32> {
    let colors = graph.vertex_colors(mesh).map(|[red, green, blue]| u32::from_ne_bytes([red, green, blue, u8::MAX]));
    if has_layers {
        let pack = |(color, values): (u32, &SurfaceValues)| {
            let weight = |layer: usize| (f32::from(values.layers[layer]) / f32::from(u8::MAX)).to_bits();
            [color, weight(0), weight(1), weight(2), weight(3)]
        };
        colors.zip(&mesh.surface).map(pack).collect::<Vec<_>>().into_flattened()
    } else {
        let pack = |(color, vertex): (u32, &Vertex)| [color, (vertex.material as f32).to_bits(), 0];
        colors.zip(&mesh.vertices).map(pack).collect::<Vec<_>>().into_flattened()
    }
}

fn pack_indices(chunk: &Chunk) -> PackedByteArray {
    let triangles = clockwise_triangles(chunk);
    if chunk.mesh.vertices.len() <= MAX_VERTICES_FOR_U16 {
        to_bytes(&triangles.map(|triangle| triangle.map(|index| index as u16)).collect::<Vec<_>>())
    } else {
        to_bytes(&triangles.collect::<Vec<_>>())
    }
}

fn to_bytes(values: &[impl bytemuck::Pod]) -> PackedByteArray {
    bytemuck::cast_slice::<_, u8>(values).into()
}
