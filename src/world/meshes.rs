//! A world's chunks, with its edits.

use super::World;
use crate::edit::Window;
use crate::error::Result;
use crate::export::{MeshExport, MeshReport};
use crate::generator::Chunks;
use crate::grid::{ChunkKey, Region};
use crate::mesh::Chunk;
use crate::stream::{Budget, Stream};
use rustc_hash::FxHashMap;

impl World {
    /// As [`Generator::chunks`](crate::Generator::chunks). The region must have the world's voxel size.
    pub fn chunks(&self, region: Region) -> Chunks<'_> {
        self.edited.chunks(region)
    }

    /// As [`Generator::chunks_for`](crate::Generator::chunks_for).
    pub fn chunks_for(&self, region: Region, keys: &[ChunkKey]) -> Chunks<'_> {
        self.edited.chunks_for(region, keys)
    }

    /// Exactly those of a region's chunks whose meshes differ from what they were at a revision. Each comes with its new
    /// mesh, unless it now has no triangles.
    pub fn changed_chunks(&self, since: u64, region: Region) -> Result<Vec<(ChunkKey, Option<Chunk>)>> {
        self.check_revision(since)?;
        let (lattice, [first, end]) = (region.lattice()?, region.chunk_corners(0));
        let (corner, window) = (ChunkKey::new(0, first), Window::of(&ChunkKey::new(0, first), lattice));
        let mut touched = self.edits.touched_since(since, window.area(first).with(window.area(end - 1)), lattice)?;
        let within = touched.like(&corner).iter().filter(|index| (index.cmpge(first) & index.cmplt(end)).all());
        let mut keys: Vec<ChunkKey> = within.map(|&index| ChunkKey::new(0, index)).collect();
        keys.sort_unstable_by_key(ChunkKey::rank);
        let meshes = |revision| {
            let keyed = |chunk: Result<Chunk>| chunk.map(|chunk| (chunk.key(), chunk));
            self.generator
                .with_edits(&self.edits.at(revision))
                .chunks_for(region, &keys)
                .map(keyed)
                .collect::<Result<FxHashMap<_, _>>>()
        };
        let (old, mut new) = (meshes(since)?, meshes(self.revision())?);
        Ok(keys
            .iter()
            .map(|key| (*key, new.remove(key)))
            .filter(|(key, chunk)| old.get(key) != chunk.as_ref())
            .collect())
    }

    /// Runs a mesh export, and reports the share that is done, from 0 to 1.
    pub fn export(&self, export: &MeshExport, progress: impl Fn(f64) + Sync) -> Result<MeshReport> {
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
