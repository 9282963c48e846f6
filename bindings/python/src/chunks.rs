//! Hands a region's meshes to Python, a batch at a time.
//!
//! Nothing is meshed between two calls. So an iterator that is left open has no thread that could outlive Python.

use crate::arrays::{Array2, rows_to_array};
use crate::workers::Workers;
use landform::{Chunk, Chunks, Generator, Graph, Region};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use std::sync::{Mutex, PoisonError};

/// Enough chunks that the trip to the workers costs little.
const CHUNKS_PER_BATCH: usize = 64;

self_cell::self_cell!(
    /// An iterator, together with the generator that it borrows.
    struct OwnedChunks {
        owner: Generator,
        #[not_covariant]
        dependent: Chunks,
    }
);

#[pyclass(module = "landform._native")]
pub struct ChunkBatches {
    /// A Python class must be `Sync`. PyO3 itself keeps two calls apart, so this is never locked.
    chunks: Mutex<OwnedChunks>,
    workers: Workers,
}

#[derive(IntoPyObject)]
struct ChunkArrays<'py> {
    index: (i32, i32, i32),
    positions: Array2<'py, f64>,
    normals: Array2<'py, f32>,
    indices: Array2<'py, u32>,
    colors: Array2<'py, u8>,
    materials: Bound<'py, PyArray1<u8>>,
    layers: Array2<'py, u8>,
}

impl ChunkBatches {
    pub fn start(generator: &Generator, region: Region, workers: &Workers) -> landform::Result<Self> {
        // A bad region should raise at the call, and not at the first chunk.
        region.chunk_count()?;
        let chunks = OwnedChunks::new(generator.clone(), |generator| generator.chunks(region));
        Ok(Self { chunks: Mutex::new(chunks), workers: workers.clone() })
    }
}

#[pymethods]
impl ChunkBatches {
    /// Some more chunks, or none at the end.
    fn next_batch<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<ChunkArrays<'py>>> {
        let chunks = self.chunks.get_mut().unwrap_or_else(PoisonError::into_inner);
        let take_batch = || chunks.with_dependent_mut(|_, chunks| chunks.take(CHUNKS_PER_BATCH).collect());
        let batch: Vec<Chunk> = self.workers.run(py, take_batch)?;
        batch.iter().map(|chunk| ChunkArrays::new(py, chunk, chunks.borrow_owner().graph())).collect()
    }
}

impl<'py> ChunkArrays<'py> {
    fn new(py: Python<'py>, chunk: &Chunk, graph: &Graph) -> PyResult<Self> {
        let mesh = &chunk.mesh;
        let layer_count = graph.layers().count();
        let weights = mesh.surface.iter().flat_map(|values| &values.layers[..layer_count]).copied();
        Ok(Self {
            index: chunk.key.index.into(),
            positions: rows_to_array(py, mesh.vertices.iter().map(|vertex| chunk.world_position(vertex).to_array()))?,
            normals: rows_to_array(py, mesh.vertices.iter().map(|vertex| vertex.normal))?,
            indices: rows_to_array(py, mesh.triangles())?,
            colors: rows_to_array(py, graph.vertex_colors(mesh))?,
            materials: PyArray1::from_iter(py, mesh.vertices.iter().map(|vertex| vertex.material as u8)),
            layers: PyArray1::from_iter(py, weights).reshape([mesh.vertices.len(), layer_count])?,
        })
    }
}
