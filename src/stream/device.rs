//! Streams whose meshes are put in a pool of buffers on the application's own device, ready to draw.

use super::finished::MeshedChunk;
use super::queue::MeshedBatch;
use super::{Budget, Stream};
use crate::error::{Error, Result};
use crate::generator::Generator;
use crate::gpu::{DeviceChunk, MeshPool};
use crate::grid::{Region, Selection};
use crate::mesh::Chunk;

impl Generator {
    /// Starts a stream whose meshes are ready to draw on the device from [`Options::device`](crate::Options::device).
    ///
    /// With the gpu back end and surface nets, meshes are made on that device and never read back. With another back
    /// end, or with the blocky mesher, they are made in host memory and uploaded.
    ///
    /// The meshes share a pool of [`Budget::bytes`]. Dropping a [`DeviceChunk`] frees its part of the pool.
    ///
    /// # Errors
    ///
    /// - [`Error::Input`] if the generator's options have no device.
    /// - [`Error::Device`] if the pool cannot be allocated.
    /// - Any error of [`Generator::stream`].
    pub fn stream_on_device(&self, region: Region, budget: Budget) -> Result<Stream<DeviceChunk>> {
        let Some((device, queue)) = self.application_device() else {
            let why = "a stream on the device needs the application's own; give it with Options::device";
            return Err(Error::Input(why.into()));
        };
        let mut pool = MeshPool::new(device, queue, region.layout()?, budget.bytes, self.graph().has_surface_values())?;
        // The pool already bounds the memory, so meshing need never pause for a poll.
        let max_unpolled_bytes = usize::MAX;
        Stream::start(self, region, budget, max_unpolled_bytes, move |generator, selection| {
            generator.with_fallback(|_| generator.mesh_into_pool(&mut pool, selection))
        })
    }

    fn mesh_into_pool(&self, pool: &mut MeshPool, selection: &Selection) -> Result<MeshedBatch<DeviceChunk>> {
        // Each chunk that has triangles, with `None` for a mesh that did not fit in the pool.
        let mut allocations = Vec::new();
        if let Some(gpu) = self.active_gpu()
            && !selection.layout().is_blocky()
        {
            self.mesh_on_device(gpu, selection, |output, encoder| {
                allocations.extend(pool.copy_from(&gpu.gpu, output, encoder)?);
                Ok(())
            })?;
        } else {
            let chunks: Vec<Chunk> = self.chunks_at(selection, selection.ordinals()).collect::<Result<_>>()?;
            allocations = pool.upload(&chunks, self.meter())?;
        }

        let mut batch = MeshedBatch { meshed: Vec::with_capacity(allocations.len()), did_not_fit: Vec::new() };
        for (key, mesh) in allocations {
            match mesh {
                Some(mesh) => batch.meshed.push(MeshedChunk { key, host_bytes: 0, mesh }),
                None => batch.did_not_fit.push(key),
            }
        }
        Ok(batch)
    }
}
