//! A world's chunks, with its edits.

use super::World;
use crate::error::Result;
use crate::export::{MeshExport, MeshReport};
use crate::generator::Chunks;
use crate::grid::{ChunkKey, Region};
use crate::mesh::Chunk;
use crate::stream::{Budget, Stream};

impl World {
    /// As [`Generator::chunks`](crate::Generator::chunks). The region must have the world's voxel size.
    pub fn chunks(&self, region: Region) -> Chunks<'_> {
        self.edited.chunks(region)
    }

    /// As [`Generator::chunks_for`](crate::Generator::chunks_for).
    pub fn chunks_for(&self, region: Region, keys: &[ChunkKey]) -> Chunks<'_> {
        self.edited.chunks_for(region, keys)
    }

    /// Runs a mesh export.
    pub fn export(&self, export: &MeshExport) -> Result<MeshReport> {
        export.run(&self.edited)
    }

    /// The same, and reports the share that is done, from 0 to 1.
    pub fn export_with_progress(&self, export: &MeshExport, progress: impl Fn(f64) + Sync) -> Result<MeshReport> {
        export.run_with_progress(&self.edited, progress)
    }

    /// As [`Generator::stream`](crate::Generator::stream). [`Stream::catch_up`] brings in later edits, and a
    /// [`Scene`](crate::Scene) calls that itself.
    pub fn stream(&self, region: Region, budget: Budget) -> Result<Stream<Chunk>> {
        self.edited.stream(region, budget)
    }

    /// The same, as [`Generator::stream_on_device`](crate::Generator::stream_on_device).
    #[cfg(feature = "gpu")]
    pub fn stream_on_device(&self, region: Region, budget: Budget) -> Result<Stream<crate::DeviceChunk>> {
        self.edited.stream_on_device(region, budget)
    }
}
