//! What a generator asks of a back end.

use crate::edit::Edits;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkKey, MapGrid, Runs, Selection};
use crate::mesh::Chunk;
use crate::program::Id;
use glam::{DVec3, IVec3};
use std::ops::Range;

/// The chunks that have triangles, in order. It is not asked again after an error.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Vec<Chunk>>> + Send + 'a>;

pub trait Engine: Send + Sync {
    /// Each root at the first point, then each at the second, and so on.
    fn sample(&self, graph: &Graph, roots: &[Id], points: &[DVec3]) -> Result<Vec<f64>>;

    /// The root does not depend on y.
    fn map(&self, graph: &Graph, root: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()>;

    fn top_surface(&self, graph: &Graph, density: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()>;

    fn chunks<'a>(&'a self, order: Order<'a>) -> Result<Batches<'a>>;
}

/// Chunks to mesh.
pub struct Order<'a> {
    pub graph: &'a Graph,
    /// The density and maybe the material.
    pub roots: Vec<Id>,
    /// Nothing if no edit touches the chunks.
    pub edits: Option<Edits>,
    pub selection: Selection,
    pub places: Range<u64>,
}

impl Order<'_> {
    pub fn runs(&self) -> Runs {
        self.selection.runs(self.places.clone())
    }
}

pub fn every_chunk(runs: Runs) -> impl Iterator<Item = ChunkKey> + Send {
    runs.flat_map(|(key, height)| (0..height as i32).map(move |y| ChunkKey { index: key.index + IVec3::Y * y, ..key }))
}
