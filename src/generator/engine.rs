//! What a generator asks of a back end.

use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{Lattice, MapGrid};
use crate::mesh::Chunk;
use crate::program::Id;
use glam::{DVec3, IVec2};
use std::ops::Range;

/// Runs of chunks, each in one column: its x and z, and their ys.
pub type Runs = Box<dyn Iterator<Item = (IVec2, Range<i32>)> + Send>;
/// The chunks that have triangles, in order. It is not asked again after an error.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Vec<Chunk>>> + Send + 'a>;

pub trait Engine: Send + Sync {
    /// Each root at the first point, then each at the second, and so on.
    fn sample(&self, graph: &Graph, roots: &[Id], points: &[DVec3]) -> Result<Vec<f64>>;

    /// The root does not depend on y.
    fn map(&self, graph: &Graph, root: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()>;

    fn top_surface(&self, graph: &Graph, density: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()>;

    /// The roots are the density and maybe the material.
    fn chunks<'a>(&'a self, graph: &'a Graph, roots: &[Id], lattice: Lattice, runs: Runs) -> Result<Batches<'a>>;
}

pub fn every_chunk(runs: Runs) -> impl Iterator<Item = glam::IVec3> + Send {
    runs.flat_map(|(column, ys)| ys.map(move |y| glam::IVec3::new(column.x, y, column.y)))
}
