//! Wavefront OBJ, in world coordinates. It has no place for a vertex's material.

use super::encoder::{Encoder, name};
use crate::mesh::Chunk;
use std::io::{self, Write};
use std::path::Path;

pub fn start(_: &Path, _: bool) -> Box<dyn Encoder> {
    Box::new(Obj { vertices: 0 })
}

struct Obj {
    vertices: u64,
}

impl Encoder for Obj {
    fn add(&mut self, chunk: &Chunk, file: &mut dyn Write) -> io::Result<()> {
        let mut text = Vec::new();
        writeln!(text, "g {}", name(chunk))?;
        for vertex in &chunk.mesh.vertices {
            let ([x, y, z], [i, j, k]) = (chunk.world_position(vertex).to_array(), vertex.normal);
            writeln!(text, "v {x} {y} {z}\nvn {i} {j} {k}")?;
        }
        for triangle in chunk.mesh.triangles() {
            let [a, b, c] = triangle.map(|index| self.vertices + u64::from(index) + 1);
            writeln!(text, "f {a}//{a} {b}//{b} {c}//{c}")?;
        }
        self.vertices += chunk.mesh.vertices.len() as u64;
        file.write_all(&text)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, "# {} vertices", self.vertices)
    }
}
