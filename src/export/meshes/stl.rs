//! Binary STL, for printing: loose triangles in world coordinates, with z up and north along +y.
//!
//! The header holds the number of triangles, so they are spooled until the end.

use super::encoder::{Encoder, Piece};
use crate::export::output::TooLarge;
use crate::export::spool::Spool;
use glam::{DVec3, Vec3};
use std::io::{self, Write};
use std::path::Path;

/// The header is free text, except that one which starts with "solid" marks the format's ASCII form.
const HEADER_TEXT: &str = "landform terrain, in metres";
const HEADER_BYTES: usize = 80;
/// Each triangle ends with a count of further bytes, which is always 0.
const NO_ATTRIBUTES: [u8; 2] = [0; 2];

pub struct Stl {
    triangles: Spool,
    triangle_count: u32,
}

impl Stl {
    pub fn new(folder: &Path) -> Self {
        Self { triangles: Spool::new(folder), triangle_count: 0 }
    }
}

impl Encoder for Stl {
    fn add(&mut self, piece: &Piece, _file: &mut dyn Write) -> io::Result<()> {
        let Some(chunk) = &piece.ground else { return Ok(()) };
        let with_z_up = |DVec3 { x, y, z }| DVec3::new(x, 0.0 - z, y).as_vec3();
        let positions: Vec<Vec3> =
            chunk.mesh.vertices.iter().map(|vertex| with_z_up(chunk.world_position(vertex))).collect();

        let mut bytes = Vec::new();
        for triangle in chunk.mesh.triangles() {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            // Rounding to f32 can bring two corners together.
            if a == b || b == c || c == a {
                continue;
            }
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for vector in [normal, a, b, c] {
                bytes.extend(vector.to_array().map(f32::to_le_bytes).as_flattened());
            }
            bytes.extend(NO_ATTRIBUTES);
            let too_large = || io::Error::other(TooLarge { limit: "2^32 triangles for an STL" });
            self.triangle_count = self.triangle_count.checked_add(1).ok_or_else(too_large)?;
        }
        self.triangles.append(&bytes)
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        write!(file, "{HEADER_TEXT:HEADER_BYTES$}")?;
        file.write_all(&self.triangle_count.to_le_bytes())?;
        self.triangles.copy_to(file)
    }
}
