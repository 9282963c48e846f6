//! Streams the chunks of a region.

use super::Generator;
use super::engine::{Batches, Order};
use crate::error::{Result, require};
use crate::grid::{ChunkKey, Lattice, Region, Selection};
use crate::mesh::Chunk;
use crate::program::Id;
use std::ops::Range;

/// The chunks of a region that have triangles, by z, then x, then y. It ends after an error.
#[must_use]
pub struct Chunks<'a> {
    generator: &'a Generator,
    batches: Batches<'a>,
    ready: std::vec::IntoIter<Chunk>,
}

impl Generator {
    /// Meshes a region, a batch at a time, in bounded memory.
    ///
    /// If the device fails on the way, the error is the last item. The automatic back end then uses the CPU for all
    /// later calls.
    ///
    /// ```
    /// use landform::{Generator, Graph, Options, Region};
    ///
    /// let graph = Graph::parse("nodes.height = '20 * fbm(p.xz, size = 100)'")?;
    /// let terrain = Generator::new(&graph, Options::default())?;
    /// for chunk in terrain.chunks(Region::new([0.0, -32.0, 0.0], [64.0, 32.0, 64.0])) {
    ///     assert!(chunk?.mesh.triangle_count() > 0);
    /// }
    /// # Ok::<(), landform::Error>(())
    /// ```
    pub fn chunks(&self, region: Region) -> Chunks<'_> {
        self.selected(region.chunks().map(Selection::Range))
    }

    /// The same for chunks of any levels, such as a [`LodPlanner`](crate::LodPlanner) asks for. They have the region's
    /// chunk size and finest voxel, and come by level first.
    pub fn chunks_for(&self, region: Region, keys: &[ChunkKey]) -> Chunks<'_> {
        self.selected(region.lattice().and_then(|lattice| Selection::of_keys(lattice, keys.into())))
    }

    fn selected(&self, selection: Result<Selection>) -> Chunks<'_> {
        selection.map_or_else(
            |error| Chunks::new(self, Err(error)),
            |selection| self.chunks_at(&selection, selection.places()),
        )
    }

    /// Those at some places in a selection's order.
    pub(crate) fn chunks_at(&self, selection: &Selection, places: Range<u64>) -> Chunks<'_> {
        Chunks::new(self, self.engines.attempt(|engine| engine.chunks(self.order(selection, places.clone())?)))
    }

    fn order(&self, selection: &Selection, places: Range<u64>) -> Result<Order<'_>> {
        self.check_voxel(selection.lattice())?;
        let edits = self.edits.clone().filter(|edits| edits.may_touch_any(selection));
        Ok(Order { graph: &self.graph, roots: self.mesh_roots()?, edits, selection: selection.clone(), places })
    }

    pub(crate) fn check_voxel(&self, Lattice { voxel, .. }: Lattice) -> Result<()> {
        let own = self.edits.as_ref().map_or(voxel, |edits| edits.voxel);
        require!(voxel == own, "a world keeps its voxel size, which is {own}, not {voxel}");
        Ok(())
    }

    pub(crate) fn has_materials(&self) -> bool {
        self.graph.has_materials() || self.edits.is_some()
    }

    /// Reads no mesh back. `keep` may copy each batch's elsewhere on the device.
    #[cfg(feature = "gpu")]
    pub(crate) fn mesh_on_device(
        &self,
        gpu: &super::on_gpu::OnGpu,
        selection: &Selection,
        mut keep: impl FnMut(&crate::gpu::Made, &mut crate::gpu::Encoder) + Send,
    ) -> Result<()> {
        gpu.meshing(self.order(selection, selection.places())?, Some(&mut keep))?.try_for_each(|batch| batch.map(drop))
    }

    pub(crate) fn mesh_roots(&self) -> Result<Vec<Id>> {
        Ok([self.graph.density()?].into_iter().chain(self.graph.material()).collect())
    }
}

impl<'a> Chunks<'a> {
    fn new(generator: &'a Generator, batches: Result<Batches<'a>>) -> Self {
        let batches = batches.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        Self { generator, batches, ready: Vec::new().into_iter() }
    }

    pub(crate) fn next_batch(&mut self) -> Option<Result<Vec<Chunk>>> {
        let engines = &self.generator.engines;
        let batch = engines.on_threads(|| self.batches.next());
        if let Some(Err(error)) = &batch {
            engines.falls_back(error);
            self.batches = Box::new(std::iter::empty());
        }
        batch
    }
}

impl std::fmt::Debug for Chunks<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Chunks").field("generator", self.generator).finish_non_exhaustive()
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        loop {
            if let Some(chunk) = self.ready.next() {
                return Some(Ok(chunk));
            }
            match self.next_batch()? {
                Ok(batch) => self.ready = batch.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}
