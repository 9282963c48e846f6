//! Wavefront OBJ, in world coordinates, with a group for each chunk. The format cannot hold materials or layers.
//!
//! A vertex's colour follows its position, in sRGB. That is no part of the original format, but Blender reads it.

use super::encoder::{Encoder, Piece, VertexContent};
use std::io::{self, Write};

pub struct Obj {
    /// The vertices that have been written so far.
    vertex_count: u64,
    has_colors: bool,
}

impl Obj {
    pub fn new(content: &VertexContent) -> Self {
        Self { vertex_count: 0, has_colors: content.has_colors }
    }
}

impl Encoder for Obj {
    fn add(&mut self, piece: &Piece, file: &mut dyn Write) -> io::Result<()> {
        let Some(chunk) = &piece.ground else { return Ok(()) };
        // Formatting makes many small writes, which cost less in a `Vec` than through `dyn Write`.
        let mut text = Vec::new();
        writeln!(text, "g {}", piece.name)?;
        for (index, vertex) in chunk.mesh.vertices.iter().enumerate() {
            let [x, y, z] = chunk.world_position(vertex).to_array();
            write!(text, "v {x} {y} {z}")?;
            if self.has_colors {
                let [red, green, blue, _] = chunk.mesh.surface[index].color.map(|byte| f32::from(byte) / 255.0);
                write!(text, " {red:.4} {green:.4} {blue:.4}")?;
            }
            let [i, j, k] = vertex.normal;
            writeln!(text, "\nvn {i} {j} {k}")?;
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
