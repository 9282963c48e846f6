//! Terrain in binary glTF: a node for each chunk, one named `water` over all the water, and those of any objects.
//!
//! Vertices keep their chunk's own coordinates, which are small enough for f32. The node's translation and scale put
//! them in the world.

use super::encoder::{Encoder, Piece, VertexContent};
use crate::color::to_linear;
use crate::export::gltf::{ARRAY_BUFFER, Component, Document, ObjectWriter};
use crate::mesh::{Chunk, Mesh, SurfaceValues, Vertex};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

/// The water's colour in linear light, and its opacity.
const WATER_COLOR: [f64; 4] = [0.02, 0.13, 0.22, 0.78];
const WATER_ROUGHNESS: f64 = 0.12;
/// Godot gives a collider to a node whose name ends in this.
const GODOT_COLLIDER_SUFFIX: &str = "-col";

/// Each sRGB byte as 16 bits of linear light. Eight would band in the shadows.
static LINEAR_SHORTS: LazyLock<[u16; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| (to_linear(byte as u8) * f32::from(u16::MAX)).round() as u16));

/// One of the attributes that are interleaved in a vertex.
#[derive(Clone, Copy)]
enum Attribute {
    Position,
    Normal,
    Material,
    Color,
    /// Four layers, in the set with this index.
    Layers(usize),
    /// Two layers as the texture coordinates with this index, since Godot drops attributes that it does not know.
    LayersForGodot(usize),
    /// The material and a 0 as the first texture coordinates, for the same reason.
    MaterialForGodot,
}

impl Attribute {
    fn list(content: &VertexContent, is_for_godot: bool) -> Vec<Self> {
        let mut attributes = vec![Self::Position, Self::Normal];
        if content.has_materials {
            attributes.push(Self::Material);
        }
        if content.has_colors {
            attributes.push(Self::Color);
        }
        if !content.layers.is_empty() {
            attributes.extend([0, 1].map(Self::Layers));
            if is_for_godot {
                attributes.extend([0, 1].map(Self::LayersForGodot));
            }
        } else if is_for_godot && content.has_materials {
            attributes.push(Self::MaterialForGodot);
        }
        attributes
    }

    /// Its name, its type of component, and the number of those.
    fn format(self) -> (String, Component, usize) {
        match self {
            Self::Position => ("POSITION".into(), Component::Float, 3),
            Self::Normal => ("NORMAL".into(), Component::Float, 3),
            Self::Material => ("_MATERIAL".into(), Component::Float, 1),
            Self::Color => ("COLOR_0".into(), Component::Short, 4),
            Self::Layers(set) => (format!("_LAYERS_{set}"), Component::Byte, 4),
            Self::LayersForGodot(set) => (format!("TEXCOORD_{set}"), Component::Float, 2),
            Self::MaterialForGodot => ("TEXCOORD_0".into(), Component::Float, 2),
        }
    }

    #[inline]
    fn append(self, vertex: &Vertex, surface: &SurfaceValues, bytes: &mut Vec<u8>) {
        match self {
            Self::Position => bytes.extend(bytemuck::bytes_of(&vertex.position)),
            Self::Normal => bytes.extend(bytemuck::bytes_of(&vertex.normal)),
            Self::Material => bytes.extend((vertex.material as f32).to_le_bytes()),
            Self::Color => {
                bytes.extend(bytemuck::bytes_of(&surface.color.map(|byte| LINEAR_SHORTS[usize::from(byte)])))
            }
            Self::Layers(set) => bytes.extend(&surface.layers[4 * set..][..4]),
            Self::LayersForGodot(set) => {
                let weights = [0, 1].map(|layer| f32::from(surface.layers[2 * set + layer]) / 255.0);
                bytes.extend(bytemuck::bytes_of(&weights));
            }
            Self::MaterialForGodot => bytes.extend(bytemuck::bytes_of(&[vertex.material as f32, 0.0])),
        }
    }
}

pub struct Glb {
    document: Document,
    attributes: Vec<Attribute>,
    is_for_godot: bool,
    objects: ObjectWriter,
    /// The index of each material, once something uses it.
    ground_material: Option<usize>,
    water_material: Option<usize>,
    /// The nodes of the water's meshes. They wait for the end, when it is known whether there is only one.
    water_nodes: Vec<Value>,
}

impl Glb {
    pub fn new(folder: &Path, content: &VertexContent, is_for_godot: bool, objects: ObjectWriter) -> Self {
        Self {
            document: Document::new(folder),
            attributes: Attribute::list(content, is_for_godot),
            is_for_godot,
            objects,
            ground_material: None,
            water_material: None,
            water_nodes: Vec::new(),
        }
    }
}

impl Encoder for Glb {
    fn add(&mut self, piece: &Piece, _file: &mut dyn Write) -> io::Result<()> {
        let document = &mut self.document;
        if let Some(chunk) = &piece.ground {
            let material = *self.ground_material.get_or_insert_with(|| document.add_plain_material("ground"));
            let suffix = if self.is_for_godot { GODOT_COLLIDER_SUFFIX } else { "" };
            let node = add_chunk(document, &format!("{}{suffix}", piece.name), chunk, &self.attributes, material)?;
            document.add_root(node);
        }
        if let Some(chunk) = &piece.water {
            let material = *self.water_material.get_or_insert_with(|| document.materials.push(water_material()));
            let attributes = [Attribute::Position, Attribute::Normal];
            self.water_nodes.push(add_chunk(document, &format!("water_{}", piece.name), chunk, &attributes, material)?);
        }
        for patch in &piece.objects {
            self.objects.add(document, patch)?;
        }
        document.check_size()
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        if !self.water_nodes.is_empty() {
            let mut water = match <[Value; 1]>::try_from(std::mem::take(&mut self.water_nodes)) {
                Ok([only]) => only,
                Err(nodes) => {
                    let children: Vec<usize> = nodes.into_iter().map(|node| self.document.nodes.push(node)).collect();
                    json!({ "children": children })
                }
            };
            water["name"] = "water".into();
            self.document.add_root(water);
        }
        self.document.write_to(file)
    }
}

fn water_material() -> Value {
    json!({
        "name": "water",
        "alphaMode": "BLEND",
        "doubleSided": true,
        "pbrMetallicRoughness": {
            "baseColorFactor": WATER_COLOR,
            "metallicFactor": 0,
            "roughnessFactor": WATER_ROUGHNESS,
        },
    })
}

/// Adds a chunk's mesh, and returns a node that places it.
fn add_chunk(
    document: &mut Document,
    name: &str,
    chunk: &Chunk,
    attributes: &[Attribute],
    material: usize,
) -> io::Result<Value> {
    let attributes = add_vertices(document, &chunk.mesh, attributes)?;
    let indices = document.add_indices(&chunk.mesh.indices)?;
    let primitive = json!({ "attributes": attributes, "indices": indices, "material": material });
    let mesh = document.meshes.push(json!({ "primitives": [primitive] }));
    let scale = [chunk.voxel; 3];
    Ok(json!({ "name": name, "mesh": mesh, "translation": chunk.origin.to_array(), "scale": scale }))
}

/// Adds a mesh's vertices, and returns its primitive's `attributes`.
fn add_vertices(document: &mut Document, mesh: &Mesh, attributes: &[Attribute]) -> io::Result<Value> {
    // One vertex shows where each attribute starts.
    let no_surface = SurfaceValues::default();
    let mut sample = Vec::new();
    let mut offsets = Vec::new();
    for attribute in attributes {
        offsets.push(sample.len());
        attribute.append(&Vertex::default(), &no_surface, &mut sample);
    }
    let stride = sample.len();

    let mut bytes = Vec::with_capacity(stride * mesh.vertices.len());
    for (index, vertex) in mesh.vertices.iter().enumerate() {
        let surface = mesh.surface.get(index).unwrap_or(&no_surface);
        for attribute in attributes {
            attribute.append(vertex, surface, &mut bytes);
        }
    }
    let view = document.add_buffer_view(&bytes, json!({ "target": ARRAY_BUFFER, "byteStride": stride }))?;

    let mut accessors = json!({});
    for (attribute, offset) in attributes.iter().zip(offsets) {
        let (name, component, size) = attribute.format();
        accessors[name] = match attribute {
            Attribute::Position => {
                document.add_position_accessor(view, mesh.vertices.iter().map(|vertex| vertex.position))
            }
            _ => document.add_accessor(Document::accessor(view, offset, component, size, mesh.vertices.len())),
        };
    }
    Ok(accessors)
}
