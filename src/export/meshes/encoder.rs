//! The interface of a mesh format, and what it is given to write.

use crate::grid::ChunkKey;
use crate::mesh::Chunk;
use crate::scatter::ObjectPatch;
use std::io::{self, Write};

/// Writes one mesh file, a piece at a time. Every call is passed the same `file`.
pub trait Encoder: Send {
    /// Writes a piece, or holds it back for [`Encoder::finish`]. Only a GLB is given water or objects.
    fn add(&mut self, piece: &Piece, file: &mut dyn Write) -> io::Result<()>;

    /// Writes whatever remains after the last piece.
    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()>;
}

/// A part of the terrain that has one name in a file. Usually it is all that lies in one chunk.
#[derive(Default)]
pub struct Piece {
    pub name: String,
    /// The key of its chunk, if it is one chunk's.
    pub chunk_key: Option<ChunkKey>,
    pub ground: Option<Chunk>,
    pub water: Option<Chunk>,
    pub objects: Vec<ObjectPatch>,
}

impl Piece {
    /// An empty piece that is named after a chunk.
    pub fn of_chunk(key: &ChunkKey) -> Self {
        let [x, y, z] = key.index.to_array();
        let name = match key.level {
            0 => format!("chunk_{x}_{y}_{z}"),
            level => format!("chunk_{x}_{y}_{z}_level{level}"),
        };
        Self { name, chunk_key: Some(*key), ..Self::default() }
    }

    pub fn key_unless_empty(&self) -> Option<ChunkKey> {
        let is_empty = self.ground.is_none() && self.water.is_none() && self.objects.is_empty();
        self.chunk_key.filter(|_| !is_empty)
    }
}

/// What a file holds for each vertex, beyond its position and its normal.
#[derive(Clone, Default)]
pub struct VertexContent {
    pub has_materials: bool,
    pub has_colors: bool,
    /// The names of the layers.
    pub layers: Vec<String>,
}
