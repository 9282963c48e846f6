//! Binary PLY, in world coordinates at f64 precision.
//!
//! The header holds both counts, and all vertices come before all faces. So each list is spooled until the end.

use super::encoder::{Encoder, Piece, VertexContent};
use crate::export::output::TooLarge;
use crate::export::spool::Spool;
use std::io::{self, Write};
use std::path::Path;

/// A face is a list of indices that starts with its length.
const CORNERS_PER_FACE: u8 = 3;

pub struct Ply {
    vertices: Spool,
    faces: Spool,
    vertex_count: u32,
    face_count: u64,
    content: VertexContent,
}

impl Ply {
    pub fn new(folder: &Path, content: &VertexContent) -> Self {
        Self {
            vertices: Spool::new(folder),
            faces: Spool::new(folder),
            vertex_count: 0,
            face_count: 0,
            content: content.clone(),
        }
    }

    fn write_header(&self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "ply")?;
        writeln!(file, "format binary_little_endian 1.0")?;
        writeln!(file, "element vertex {}", self.vertex_count)?;
        for property in ["double x", "double y", "double z", "float nx", "float ny", "float nz"] {
            writeln!(file, "property {property}")?;
        }
        if self.content.has_materials {
            writeln!(file, "property uchar material")?;
        }
        if self.content.has_colors {
            writeln!(file, "property uchar red\nproperty uchar green\nproperty uchar blue")?;
        }
        for name in layer_properties(&self.content.layers) {
            writeln!(file, "property float {name}")?;
        }
        writeln!(file, "element face {}", self.face_count)?;
        writeln!(file, "property list uchar uint vertex_indices")?;
        writeln!(file, "end_header")
    }
}

/// A property's name for each layer. A header is ASCII words, so any other character becomes an underscore.
fn layer_properties(layers: &[String]) -> Vec<String> {
    let mut properties = Vec::new();
    for layer in layers {
        let mut property = format!("layer_{}", layer.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        while properties.contains(&property) {
            property.push('_');
        }
        properties.push(property);
    }
    properties
}

impl Encoder for Ply {
    fn add(&mut self, piece: &Piece, _file: &mut dyn Write) -> io::Result<()> {
        let Some(chunk) = &piece.ground else { return Ok(()) };
        let first_vertex = self.vertex_count;
        let Some(vertex_count) = first_vertex.checked_add(chunk.mesh.vertices.len() as u32) else {
            return Err(io::Error::other(TooLarge { limit: "2^32 vertices for a PLY" }));
        };

        let mut vertices = Vec::new();
        for (index, vertex) in chunk.mesh.vertices.iter().enumerate() {
            vertices.extend(chunk.world_position(vertex).to_array().map(f64::to_le_bytes).as_flattened());
            vertices.extend(vertex.normal.map(f32::to_le_bytes).as_flattened());
            if self.content.has_materials {
                vertices.push(vertex.material as u8);
            }
            if self.content.has_colors {
                vertices.extend(&chunk.mesh.surface[index].color[..3]);
            }
            for layer in 0..self.content.layers.len() {
                vertices.extend((f32::from(chunk.mesh.surface[index].layers[layer]) / 255.0).to_le_bytes());
            }
        }
        let mut faces = Vec::new();
        for triangle in chunk.mesh.triangles() {
            faces.push(CORNERS_PER_FACE);
            faces.extend(triangle.map(|index| (first_vertex + index).to_le_bytes()).as_flattened());
        }

        self.vertex_count = vertex_count;
        self.face_count += chunk.mesh.triangle_count() as u64;
        self.vertices.append(&vertices)?;
        self.faces.append(&faces)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.write_header(file)?;
        self.vertices.copy_to(file)?;
        self.faces.copy_to(file)
    }
}
