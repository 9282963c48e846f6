//! Streams whose meshes stay on the application's device.

use super::queue::Batch;
use super::{Budget, Stream};
use crate::error::{Error, Result};
use crate::generator::Generator;
use crate::gpu::{DeviceChunk, MeshPool};
use crate::grid::{Region, Selection};

impl Generator {
    /// Starts a stream whose meshes are ready to draw on the device from [`Options::device`](crate::Options::device).
    /// The gpu back end makes them there and reads none back. Any other uploads them, as the blocky mesher does.
    pub fn stream_on_device(&self, region: Region, budget: Budget) -> Result<Stream<DeviceChunk>> {
        let no_device =
            || Error::Input("a stream on the device needs the application's own; give it with Options::device".into());
        let (device, queue) = self.application_device().ok_or_else(no_device)?;
        let pool = MeshPool::new(device, queue, region.layout()?, budget.bytes)?;
        Stream::start(self, region, budget, usize::MAX, move |generator, keys| {
            generator.with_fallback(|_| generator.fill_pool(&pool, keys))
        })
    }

    fn fill_pool(&self, pool: &MeshPool, keys: &Selection) -> Result<Batch<DeviceChunk>> {
        let mut placed = Vec::new();
        if let Some(gpu) = self.active_gpu()
            && !keys.layout().is_blocky()
        {
            self.mesh_on_device(gpu, keys, |made, encoder| placed.extend(pool.copy_from(made, encoder)))?;
        } else {
            placed = pool.upload(&self.chunks_at(keys, keys.ordinals()).collect::<Result<Vec<_>>>()?)?;
        }
        let without_room = placed.iter().filter(|(_, chunk)| chunk.is_none()).map(|(key, _)| *key).collect();
        Ok(Batch { made: placed.into_iter().filter_map(|(key, chunk)| Some((key, 0, chunk?))).collect(), without_room })
    }
}
