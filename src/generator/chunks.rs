//! Meshes the chunks of a region, as an iterator that works a batch at a time.

use super::Generator;
use super::backend::{Batches, MeshRequest};
use crate::error::{Result, require};
use crate::grid::{Aabb, ChunkKey, ChunkLayout, Region, Selection};
use crate::mesh::{Chunk, SurfaceRules};
use crate::program::StepId;
use std::ops::Range;

/// The chunks of a region that have triangles, sorted by z, then x, then y. It ends after an error.
#[must_use]
pub struct Chunks<'a> {
    generator: &'a Generator,
    batches: Batches<'a>,
    /// What is left of the last batch.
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
        self.all_chunks_of(region.chunks().map(Selection::Range))
    }

    /// Meshes a list of chunks of any levels, such as a [`LodPlanner`](crate::LodPlanner) asks for.
    ///
    /// The region gives the chunk size and the finest voxel. The chunks come sorted by level, then z, x and y.
    pub fn chunks_for(&self, region: Region, keys: &[ChunkKey]) -> Chunks<'_> {
        self.all_chunks_of(region.layout().and_then(|layout| Selection::of_keys(layout, keys.into())))
    }

    fn all_chunks_of(&self, selection: Result<Selection>) -> Chunks<'_> {
        match selection {
            Ok(selection) => self.chunks_at(&selection, selection.ordinals()),
            Err(error) => Chunks::new(self, Err(error)),
        }
    }

    /// Meshes a part of a selection.
    pub(crate) fn chunks_at(&self, selection: &Selection, ordinals: Range<u64>) -> Chunks<'_> {
        let batches = self.with_fallback(|backend| backend.chunks(self.mesh_request(selection, ordinals.clone())?));
        Chunks::new(self, batches)
    }

    /// Meshes a selection on the GPU, and reads no mesh back. `sink` may copy each batch elsewhere on the device.
    #[cfg(feature = "gpu")]
    pub(crate) fn mesh_on_device(
        &self,
        gpu: &super::gpu_backend::GpuBackend,
        selection: &Selection,
        mut sink: impl FnMut(&crate::gpu::BatchOutput, &mut crate::gpu::Encoder) -> Result<()> + Send,
    ) -> Result<()> {
        let request = self.mesh_request(selection, selection.ordinals())?;
        for batch in gpu.start_meshing(request, Some(&mut sink))? {
            batch?;
        }
        Ok(())
    }

    fn mesh_request(&self, selection: &Selection, ordinals: Range<u64>) -> Result<MeshRequest<'_>> {
        self.check_voxel(selection.layout())?;
        let edits = self.edits.clone().filter(|edits| edits.may_touch_any(selection));
        let is_world = self.edits.is_some();
        let surface = self.graph.has_surface_values().then(|| SurfaceRules::new(self.graph.palette(), is_world));

        // All of a world's chunks have the same roots, edited or not. Another plan might round differently.
        let roots = match self.graph.surface().marked_material {
            Some(marked_material) if is_world => vec![self.graph.density()?, marked_material],
            _ => self.mesh_roots()?,
        };
        Ok(MeshRequest {
            graph: &self.graph,
            roots,
            surface,
            edits,
            selection: selection.clone(),
            ordinals,
            abandon_flag: &self.abandon_flag,
        })
    }

    /// Refuses to mesh a world at another voxel size than its edits were made for.
    pub(crate) fn check_voxel(&self, layout: ChunkLayout) -> Result<()> {
        if let Some(edits) = &self.edits {
            require!(
                layout.voxel == edits.voxel,
                "a world keeps its voxel size, which is {}, not {}",
                edits.voxel,
                layout.voxel
            );
        }
        Ok(())
    }

    /// A clone whose ground ends at a box, in metres, and is closed there. `meshed` holds all that will be meshed.
    pub(crate) fn cut_to(&self, aabb: Aabb, meshed: Aabb) -> Self {
        let edits = self.edits.as_ref().map(|edits| edits.cut_to(aabb, meshed));
        Self { graph: self.graph.cut_to(aabb), edits, ..self.clone() }
    }

    /// A clone whose terrain is the surface of this one's water, wherever the ground may be.
    pub(crate) fn water_as_terrain(&self) -> Option<Self> {
        Some(Self { graph: self.graph.water_as_terrain()?, edits: None, ..self.clone() })
    }

    /// Whether a vertex can have another material than 0.
    pub(crate) fn has_materials(&self) -> bool {
        self.graph.has_materials() || self.edits.is_some()
    }

    /// What a mesh is made from: the density, and then the material if the graph has one.
    pub(crate) fn mesh_roots(&self) -> Result<Vec<StepId>> {
        let mut roots = vec![self.graph.density()?];
        roots.extend(self.graph.material());
        Ok(roots)
    }
}

impl<'a> Chunks<'a> {
    /// If meshing could not start, the error becomes the only item.
    fn new(generator: &'a Generator, batches: Result<Batches<'a>>) -> Self {
        let batches = batches.unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
        Self { generator, batches, ready: Vec::new().into_iter() }
    }

    pub(crate) fn next_batch(&mut self) -> Option<Result<Vec<Chunk>>> {
        let batch = self.generator.in_thread_pool(|| self.batches.next());
        let batch = batch.map(|batch| self.generator.check_cancelled().and(batch));
        if let Some(Err(error)) = &batch {
            // Chunks were already handed out, so this job ends here. Only later jobs gain from a fallback.
            self.generator.backends.fall_back_after(error);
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
