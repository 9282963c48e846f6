//! Binary PLY, in world coordinates at f64 precision.
//!
//! The header holds both counts, and all vertices come before all faces. So each list is spooled until the end.

use super::encoder::{Encoder, Spool, TooLarge};
use crate::mesh::Chunk;
use std::io::{self, Write};
use std::path::Path;

/// A face is a list of indices that starts with its length.
const CORNERS_PER_FACE: u8 = 3;

pub struct Ply {
    vertices: Spool,
    faces: Spool,
    vertex_count: u32,
    face_count: u64,
    has_materials: bool,
}

impl Ply {
    pub fn new(folder: &Path, has_materials: bool) -> Self {
        Self { vertices: Spool::new(folder), faces: Spool::new(folder), vertex_count: 0, face_count: 0, has_materials }
    }

    fn write_header(&self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "ply")?;
        writeln!(file, "format binary_little_endian 1.0")?;
        writeln!(file, "element vertex {}", self.vertex_count)?;
        for property in ["double x", "double y", "double z", "float nx", "float ny", "float nz"] {
            writeln!(file, "property {property}")?;
        }
        if self.has_materials {
            writeln!(file, "property uchar material")?;
        }
        writeln!(file, "element face {}", self.face_count)?;
        writeln!(file, "property list uchar uint vertex_indices")?;
        writeln!(file, "end_header")
    }
}

impl Encoder for Ply {
    fn add(&mut self, chunk: &Chunk, _file: &mut dyn Write) -> io::Result<()> {
        let first_vertex = self.vertex_count;
        let Some(vertex_count) = first_vertex.checked_add(chunk.mesh.vertices.len() as u32) else {
            return Err(io::Error::other(TooLarge { limit: "2^32 vertices for a PLY" }));
        };

        let mut vertices = Vec::new();
        for vertex in &chunk.mesh.vertices {
            vertices.extend(chunk.world_position(vertex).to_array().map(f64::to_le_bytes).as_flattened());
            vertices.extend(vertex.normal.map(f32::to_le_bytes).as_flattened());
            if self.has_materials {
                vertices.push(vertex.material as u8);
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
