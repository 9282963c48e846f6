//! Meshes a world, and scatters its objects. Each method hands its job to the generator that applies the world's edits.

use super::World;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::export::{MeshExport, MeshReport, ScatterExport, ScatterReport};
#[cfg(doc)]
use crate::generator::Generator;
use crate::generator::{Chunks, ObjectPatches};
use crate::grid::{ChunkKey, Region};
use crate::mesh::Chunk;
use crate::stream::{Budget, Stream};

impl World {
    /// Meshes the chunks that overlap a region, with all edits applied. See [`Generator::chunks`].
    ///
    /// The region must have the world's voxel size, as one from [`World::region`] does. Otherwise the iterator yields
    /// [`Error::Input`].
    pub fn chunks(&self, region: Region) -> Chunks<'_> {
        self.edited.chunks(region)
    }

    /// Meshes a list of chunks of any levels, with all edits applied. See [`Generator::chunks_for`].
    ///
    /// The region must have the world's voxel size, or the iterator yields [`Error::Input`].
    pub fn chunks_for(&self, region: Region, keys: &[ChunkKey]) -> Chunks<'_> {
        self.edited.chunks_for(region, keys)
    }

    /// Writes the world's meshes to files, with all edits applied.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the export's region lacks the world's voxel size, and any error of [`MeshExport::run`].
    pub fn export(&self, export: &MeshExport) -> Result<MeshReport> {
        export.run(&self.edited)
    }

    /// Runs [`World::export`], and calls `progress` with the fraction that is done, from 0 to 1.
    pub fn export_with_progress(&self, export: &MeshExport, progress: impl Fn(f64) + Sync) -> Result<MeshReport> {
        export.run_with_progress(&self.edited, progress)
    }

    /// Places the objects in a region, except those whose ground an edit has dug away or buried. Edits add none. See
    /// [`Generator::scatter`].
    pub fn scatter(&self, region: Region, layers: &[&str]) -> ObjectPatches<'_> {
        self.edited.scatter(region, layers)
    }

    /// Writes the objects of [`World::scatter`] to a file, and calls `progress` with the fraction that is done.
    pub fn export_objects(&self, export: &ScatterExport, progress: impl Fn(f64) + Sync) -> Result<ScatterReport> {
        export.run_with_progress(&self.edited, progress)
    }

    /// Starts a stream that meshes the world's chunks in the background, into host memory.
    ///
    /// It starts with the edits so far. [`Stream::catch_up`] brings in later ones, and a [`Scene`](crate::Scene) calls
    /// that by itself.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the region lacks the world's voxel size, and any error of [`Generator::stream`].
    pub fn stream(&self, region: Region, budget: Budget) -> Result<Stream<Chunk>> {
        self.edited.stream(region, budget)
    }

    /// Starts a stream like [`World::stream`], whose meshes are ready to draw on the application's device.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the region lacks the world's voxel size, and any error of [`Generator::stream_on_device`].
    #[cfg(feature = "gpu")]
    pub fn stream_on_device(&self, region: Region, budget: Budget) -> Result<Stream<crate::DeviceChunk>> {
        self.edited.stream_on_device(region, budget)
    }
}
