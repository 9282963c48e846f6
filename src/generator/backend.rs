//! The four jobs that every back end implements. All else that a generator offers is built from them.
//!
//! A *root* is a step of the graph's program whose value a job asks for, such as the density.

use crate::cancel::CancelFlag;
use crate::edit::Edits;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkColumn, ChunkColumns, ChunkKey, MapGrid, Selection};
use crate::mesh::{Chunk, SurfaceRules};
use crate::program::StepId;
use glam::DVec3;
use std::ops::Range;

/// The chunks that have triangles, a batch at a time, in the selection's order. Do not call it again after an error.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Vec<Chunk>>> + Send + 'a>;

/// The implementation of a [`Backend`](super::Backend).
pub trait BackendImpl: Send + Sync {
    /// Evaluates roots at points. It gives every root at the first point, then every root at the second, and so on.
    fn sample(&self, graph: &Graph, roots: &[StepId], points: &[DVec3]) -> Result<Vec<f64>>;

    /// Fills each layer of a map, row by row, with one of some roots that do not depend on y. They share their work.
    fn map(&self, graph: &Graph, roots: &[StepId], grid: &MapGrid, layers: &mut [&mut [f32]]) -> Result<()>;

    /// Fills a map, row by row, with the height of a density's highest surface.
    fn top_surface(&self, graph: &Graph, density: StepId, grid: &MapGrid, pixels: &mut [f32]) -> Result<()>;

    /// Starts meshing. The work is done as the batches are taken.
    fn chunks<'a>(&'a self, request: MeshRequest<'a>) -> Result<Batches<'a>>;
}

/// What to mesh.
pub struct MeshRequest<'a> {
    pub graph: &'a Graph,
    /// The density, and then the material if the graph has one.
    pub roots: Vec<StepId>,
    /// How to finish the vertices, if the graph gives them surface values.
    pub surface: Option<SurfaceRules>,
    /// A world's edits, or `None` if no edit touches these chunks.
    pub edits: Option<Edits>,
    pub selection: Selection,
    /// The part of the selection to mesh.
    pub ordinals: Range<u64>,
    pub abandon_flag: &'a CancelFlag,
}

impl MeshRequest<'_> {
    pub fn columns(&self) -> ChunkColumns {
        self.selection.columns(self.ordinals.clone())
    }

    /// All the requested chunks, with none culled.
    pub fn every_chunk(&self) -> impl Iterator<Item = ChunkKey> + Send + use<> {
        self.columns().flat_map(ChunkColumn::keys)
    }
}
