//! Chunks for a running game: asked for, made on another thread, and picked up without waiting.

#[cfg(feature = "gpu")]
mod device;
mod queue;
mod scene;

pub use scene::Scene;

use crate::edit::{ChunkFootprint, Edits};
use crate::error::{Error, Result, require};
use crate::generator::{Backend, Generator};
use crate::grid::{ChunkKey, ChunkLayout, Region, Selection};
use crate::mesh::Chunk;
use crate::sync::lock;
use glam::DVec3;
use queue::{Batch, Queue};
use rustc_hash::FxHashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

/// Bounds a stream's memory, and the work in each poll.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Budget {
    bytes: usize,
    chunks_per_poll: usize,
}

impl Default for Budget {
    /// 256 MiB, and 256 chunks.
    fn default() -> Self {
        Self { bytes: 256 << 20, chunks_per_poll: 256 }
    }
}

impl Budget {
    /// On the device, this is the size of the pool. In host memory, work pauses while meshes of this size wait to be polled.
    pub fn bytes(self, bytes: usize) -> Self {
        Self { bytes, ..self }
    }

    /// Sets the most chunks that one poll gives.
    pub fn chunks_per_poll(self, chunks_per_poll: usize) -> Self {
        Self { chunks_per_poll, ..self }
    }
}

/// Makes chunks in the background, the nearest first. None of its calls waits for that work.
///
/// `M` is a [`Chunk`] in host memory, or a `DeviceChunk` on the application's device. A stream keeps the params and
/// seed that its generator had when it started.
///
/// ```
/// use landform::{Budget, ChunkKey, Generator, Graph, Options, Region, glam::IVec3};
///
/// let terrain = Generator::new(&Graph::parse("nodes.height = 9")?, Options::default())?;
/// let mut stream = terrain.stream(Region::new([-1e6; 3], [1e6; 3]), Budget::default())?;
/// stream.request([ChunkKey::new(0, IVec3::ZERO)])?;
/// while stream.pending() > 0 {
///     for (key, chunk) in stream.poll()? {
///         assert!(key.index == IVec3::ZERO && chunk.is_some());
///     }
/// }
/// # Ok::<(), landform::Error>(())
/// ```
pub struct Stream<M> {
    queue: Arc<Queue<M>>,
    layout: ChunkLayout,
    chunks_per_poll: usize,
    /// A world's edits as far as the stream has caught up with them.
    edits: Arc<Mutex<Option<Edits>>>,
}

impl Generator {
    /// Starts a stream into host memory, with a region's voxel and chunk size.
    pub fn stream(&self, region: Region, budget: Budget) -> Result<Stream<Chunk>> {
        Stream::start(self, region, budget, budget.bytes, |generator, keys| {
            let chunks =
                generator.with_fallback(|_| generator.chunks_at(keys, keys.ordinals()).collect::<Result<Vec<_>>>())?;
            Ok(Batch {
                made: chunks.into_iter().map(|chunk| (chunk.key, chunk.mesh.bytes(), chunk)).collect(),
                without_room: Vec::new(),
            })
        })
    }
}

impl<M: Send + 'static> Stream<M> {
    /// `most_waiting` is the bytes that may wait to be polled.
    fn start(
        generator: &Generator,
        region: Region,
        budget: Budget,
        most_waiting: usize,
        make: impl Fn(&Generator, &Selection) -> Result<Batch<M>> + Send + 'static,
    ) -> Result<Self> {
        require!(budget.bytes > 0 && budget.chunks_per_poll > 0, "a budget must allow some bytes and some chunks");
        generator.graph().density()?;
        let (mut generator, layout) = (generator.clone(), region.layout()?);
        generator.check_voxel(layout)?;
        let (queue, edits) =
            (Arc::new(Queue::new(layout, most_waiting)), Arc::new(Mutex::new(generator.edits.clone())));
        let (shared, shared_edits) = (queue.clone(), edits.clone());
        let work = move || {
            // A batch is made whole, so on the CPU a small one follows the viewer more closely.
            let size = |generator: &Generator| {
                if generator.backend() == Backend::Gpu { 512 } else { 32 * generator.thread_count() }
            };
            while let Some(keys) = shared.take(size(&generator)) {
                generator.edits = lock(&shared_edits).clone();
                let batch =
                    catch_unwind(AssertUnwindSafe(|| make(&generator, &Selection::of_keys(layout, keys.clone())?)));
                generator.meter().stats().streamed_chunks += keys.len() as u64;
                shared.finish(&keys, batch.unwrap_or_else(|_| Err(Error::Stopped("its thread panicked".into()))));
            }
        };
        let thread = std::thread::Builder::new().name("landform stream".into()).spawn(work);
        thread.map_err(|error| Error::Stopped(format!("its thread cannot start: {error}")))?;
        Ok(Self { queue, layout, chunks_per_poll: budget.chunks_per_poll, edits })
    }
}

impl<M> Stream<M> {
    /// Asks for chunks. One that is pending already is not made twice.
    pub fn request(&mut self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<()> {
        let keys = keys.into_iter().map(|key| key.check(self.layout).map(|()| key)).collect::<Result<Vec<_>>>()?;
        self.queue.request(keys);
        Ok(())
    }

    /// No later poll gives these chunks, unless they are asked for again.
    pub fn cancel(&mut self, keys: impl IntoIterator<Item = ChunkKey>) {
        self.queue.cancel(keys.into_iter().collect());
    }

    /// Moves a world's stream on to the latest edits. Of the chunks that the caller holds and those that are pending, it
    /// asks again for the ones that the new edits touch, and returns them. A graph's stream has nothing to do.
    pub fn catch_up(&mut self, held: impl IntoIterator<Item = ChunkKey>) -> Result<Vec<ChunkKey>> {
        let Some(mut edits) = lock(&self.edits).clone().filter(|edits| edits.revision < edits.latest_revision()) else {
            return Ok(Vec::new());
        };
        let since = edits.revision;
        edits.revision = edits.latest_revision();
        let (mut alike, mut stale) = (FxHashMap::<ChunkFootprint, Vec<ChunkKey>>::default(), Vec::new());
        for key in held.into_iter().chain(self.queue.pending_keys()) {
            alike.entry(ChunkFootprint::of(&key, self.layout)).or_default().push(key);
        }
        for (footprint, keys) in alike {
            let within =
                keys.iter().fold(footprint.aabb(keys[0].index), |whole, key| whole.union(footprint.aabb(key.index)));
            let touched = edits.touched_since(since, footprint, within)?;
            stale.extend(keys.into_iter().filter(|key| touched.contains(&key.index)));
        }
        stale.sort_unstable_by_key(ChunkKey::sort_key);
        stale.dedup();
        *lock(&self.edits) = Some(edits);
        self.cancel(stale.iter().copied());
        self.request(stale.iter().copied()).map(|()| stale)
    }

    /// Sets the point whose nearest chunks come first.
    pub fn set_viewer(&mut self, viewer: impl Into<DVec3>) {
        self.queue.set_viewer(viewer.into());
    }

    /// The chunks that have been asked for and not yet given.
    pub fn pending(&self) -> usize {
        self.queue.pending()
    }

    /// Finished chunks, each with its mesh if it has triangles.
    ///
    /// After [`Error::PoolFull`], the next poll tries those chunks again. After any other error the stream has stopped.
    pub fn poll(&mut self) -> Result<Vec<(ChunkKey, Option<M>)>> {
        self.queue.poll(self.chunks_per_poll)
    }
}

impl<M> std::fmt::Debug for Stream<M> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stream").field("pending", &self.pending()).finish_non_exhaustive()
    }
}

impl<M> Drop for Stream<M> {
    fn drop(&mut self) {
        self.queue.close();
    }
}
