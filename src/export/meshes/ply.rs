//! Binary PLY, in world coordinates at f64 precision.

use super::encoder::{Encoder, Spool, TooLarge};
use crate::mesh::Chunk;
use std::io::{self, Write};
use std::path::Path;

pub fn start(folder: &Path, has_materials: bool) -> Box<dyn Encoder> {
    Box::new(Ply {
        vertices: Spool::new(folder),
        faces: Spool::new(folder),
        vertex_count: 0,
        face_count: 0,
        has_materials,
    })
}

struct Ply {
    vertices: Spool,
    faces: Spool,
    vertex_count: u32,
    face_count: u64,
    has_materials: bool,
}

impl Encoder for Ply {
    fn add(&mut self, chunk: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        let total = self.vertex_count.checked_add(chunk.mesh.vertices.len() as u32);
        let total = total.ok_or_else(|| io::Error::other(TooLarge("2^32 vertices for a PLY")))?;
        let (mut vertices, mut faces) = (Vec::new(), Vec::new());
        for vertex in &chunk.mesh.vertices {
            vertices.extend(chunk.world_position(vertex).to_array().map(f64::to_le_bytes).as_flattened());
            vertices.extend(vertex.normal.map(f32::to_le_bytes).as_flattened());
            vertices.extend(self.has_materials.then_some(vertex.material as u8));
        }
        for triangle in chunk.mesh.triangles() {
            faces.push(3);
            faces.extend(triangle.map(|index| (self.vertex_count + index).to_le_bytes()).as_flattened());
        }
        (self.vertex_count, self.face_count) = (total, self.face_count + chunk.mesh.triangle_count() as u64);
        self.vertices.0.write_all(&vertices)?;
        self.faces.0.write_all(&faces)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "ply\nformat binary_little_endian 1.0\nelement vertex {}", self.vertex_count)?;
        let properties = ["double x", "double y", "double z", "float nx", "float ny", "float nz"];
        for property in properties.into_iter().chain(self.has_materials.then_some("uchar material")) {
            writeln!(file, "property {property}")?;
        }
        writeln!(file, "element face {}\nproperty list uchar uint vertex_indices\nend_header", self.face_count)?;
        self.vertices.copy_to(file)?;
        self.faces.copy_to(file)
    }
}
