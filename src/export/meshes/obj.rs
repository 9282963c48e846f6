//! Wavefront OBJ, in world coordinates, with a group for each chunk. The format cannot hold a vertex's material.

use super::encoder::{Encoder, chunk_name};
use crate::mesh::Chunk;
use std::io::{self, Write};

#[derive(Default)]
pub struct Obj {
    /// The vertices that have been written so far.
    vertex_count: u64,
}

impl Encoder for Obj {
    fn add(&mut self, chunk: &Chunk, file: &mut dyn Write) -> io::Result<()> {
        // Formatting makes many small writes, which cost less in a `Vec` than through `dyn Write`.
        let mut text = Vec::new();
        writeln!(text, "g {}", chunk_name(&chunk.key))?;
        for vertex in &chunk.mesh.vertices {
            let [x, y, z] = chunk.world_position(vertex).to_array();
            let [i, j, k] = vertex.normal;
            writeln!(text, "v {x} {y} {z}\nvn {i} {j} {k}")?;
        }
        for triangle in chunk.mesh.triangles() {
            // OBJ numbers vertices from 1, through the whole file.
            let [a, b, c] = triangle.map(|index| self.vertex_count + u64::from(index) + 1);
            writeln!(text, "f {a}//{a} {b}//{b} {c}//{c}")?;
        }
        self.vertex_count += chunk.mesh.vertices.len() as u64;
        file.write_all(&text)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "# {} vertices", self.vertex_count)
    }
}
