//! Chunks for a running game. They are requested, meshed on another thread, and picked up without waiting.
//!
//! ```text
//!          request, cancel           wait_for_work
//! Stream ──────────────────▶ Queue ──────────────────▶ Worker, on its own thread
//!        ◀──────────────────       ◀──────────────────
//!               poll                  finish_batch
//! ```
//!
//! A chunk is *pending* from its request until a poll returns it or it is cancelled. A [`Scene`] drives a stream from a
//! level-of-detail planner, and `objects` places its scattered objects.

mod batch;
mod budget;
mod catch_up;
#[cfg(feature = "gpu")]
mod device;
mod finished;
mod objects;
mod queue;
mod scene;
mod thread;
mod worker;

pub use budget::Budget;
pub use objects::PatchId;
pub use scene::{MeshId, Scene, SceneChanges};

use crate::edit::Edits;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::generator::Generator;
use crate::grid::{ChunkKey, ChunkLayout, Region, Selection};
use crate::mesh::Chunk;
use crate::sync::lock;
use finished::MeshedChunk;
use glam::DVec3;
use queue::{MeshedBatch, Queue};
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use thread::WorkerThread;
use worker::Worker;

/// Meshes chunks on a background thread, nearest to the viewer first. None of its methods waits for that work.
///
/// [`request`](Self::request) the chunks that you need, and [`poll`](Self::poll) once a frame for those that are ready.
/// A [`Scene`] does both for a moving viewer.
///
/// `M` is the type of a mesh: a [`Chunk`] in host memory, or a `DeviceChunk` on the application's device. A stream
/// keeps the params and the seed that its generator had when it started.
///
/// Dropping it ends its thread. One that is meshing on a GPU first finishes its batch, and the drop does not wait for
/// that. Some GPU drivers crash if the process exits meanwhile, so [`close`](Self::close) it before you exit.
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
    thread: WorkerThread,
    /// Cuts the thread's batch short.
    is_dropped: Arc<AtomicBool>,
    /// The layout of level 0.
    layout: ChunkLayout,
    budget: Budget,
    /// A world's edits, as far as the stream has caught up with them. It is `None` for a plain graph.
    edits: Arc<Mutex<Option<Edits>>>,
    /// The generator as it was when the stream started, for a scene's objects. It is only ever cloned.
    generator: AssertUnwindSafe<Generator>,
}

impl Generator {
    /// Starts a stream whose meshes arrive in host memory.
    ///
    /// The region gives the finest voxel size, the chunk size and the mesher. Chunks outside its box may be requested
    /// too.
    ///
    /// # Errors
    ///
    /// - [`Error::Input`] if the region is invalid, or a limit of the budget is zero.
    /// - [`Error::Graph`] if the graph has no node named `density` or `height`.
    /// - [`Error::Stopped`] if the thread cannot start.
    pub fn stream(&self, region: Region, budget: Budget) -> Result<Stream<Chunk>> {
        Stream::start(self, region, budget, budget.bytes, Self::mesh_into_host_memory)
    }

    /// Starts a stream of the water's surface. Its meshes end under the shores, and have no surface values.
    ///
    /// A [`Scene`] on it shows the water beside one that shows the ground. Unless the graph
    /// [has water](crate::Graph::has_water), no chunk has a mesh.
    ///
    /// # Errors
    ///
    /// Those of [`Generator::stream`].
    pub fn stream_water(&self, region: Region, budget: Budget) -> Result<Stream<Chunk>> {
        Stream::start(self, region, budget, budget.bytes, |generator, selection| {
            generator.with_fallback(|_| generator.water_in(selection)).map(MeshedBatch::in_host_memory)
        })
    }

    fn mesh_into_host_memory(&self, selection: &Selection) -> Result<MeshedBatch<Chunk>> {
        let chunks: Vec<Chunk> = self.with_fallback(|_| self.chunks_at(selection, selection.ordinals()).collect())?;
        Ok(MeshedBatch::in_host_memory(chunks))
    }
}

impl MeshedBatch<Chunk> {
    fn in_host_memory(chunks: Vec<Chunk>) -> Self {
        let finish = |chunk: Chunk| MeshedChunk { key: chunk.key, host_bytes: chunk.mesh.bytes(), mesh: chunk };
        Self { meshed: chunks.into_iter().map(finish).collect(), did_not_fit: Vec::new() }
    }
}

impl<M: Send + 'static> Stream<M> {
    /// Starts a thread that calls `mesh` for each batch. It pauses while `max_unpolled_bytes` wait to be polled.
    fn start(
        generator: &Generator,
        region: Region,
        budget: Budget,
        max_unpolled_bytes: usize,
        mesh: impl FnMut(&Generator, &Selection) -> Result<MeshedBatch<M>> + Send + 'static,
    ) -> Result<Self> {
        let Budget { bytes, chunks_per_poll, meshes_per_poll } = budget;
        require!(
            bytes > 0 && chunks_per_poll > 0 && meshes_per_poll > 0,
            "a budget must allow some bytes and some chunks"
        );
        generator.graph().density()?;
        let layout = region.layout()?;
        generator.check_voxel(layout)?;

        let queue = Arc::new(Queue::new(layout, max_unpolled_bytes));
        let edits = Arc::new(Mutex::new(generator.edits.clone()));
        let is_dropped = Arc::new(AtomicBool::new(false));
        let worker = Worker {
            generator: generator.with_abandon_flag(is_dropped.clone()),
            layout,
            queue: queue.clone(),
            edits: edits.clone(),
        };
        let thread = worker.spawn(mesh)?;
        let generator = AssertUnwindSafe(generator.clone());
        Ok(Self { queue, thread, is_dropped, layout, budget, edits, generator })
    }
}

impl<M> Stream<M> {
    /// Requests chunks, which later polls return. A chunk that is already pending is not meshed twice.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if a chunk is too far from the origin, or needs levels of detail from the blocky mesher. Then
    /// none of the chunks is requested.
    pub fn request(&mut self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<()> {
        self.queue.request(self.checked(keys)?);
        Ok(())
    }

    /// Cancels chunks, so that no poll returns them unless they are requested again. They need not be pending.
    pub fn cancel(&mut self, keys: impl IntoIterator<Item = ChunkKey>) {
        self.queue.cancel(keys.into_iter().collect());
    }

    /// Moves a world's stream on to the world's latest edits, and requests again the chunks that those touch.
    ///
    /// `held` lists the chunks that earlier polls returned and that the caller still uses, with a mesh or without. The
    /// result is those of them, and of the pending chunks, that were requested again. For the stream of a plain
    /// [`Generator`] it is always empty.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if a held chunk is one that [`Stream::request`] would refuse.
    pub fn catch_up(&mut self, held: impl IntoIterator<Item = ChunkKey>) -> Result<Vec<ChunkKey>> {
        if !self.is_behind_world() {
            return Ok(Vec::new());
        }
        Ok(catch_up::catch_up(&self.queue, &self.edits, self.checked(held)?.into_iter()))
    }

    fn is_behind_world(&self) -> bool {
        lock(&self.edits).as_ref().is_some_and(Edits::is_outdated)
    }

    fn checked(&self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<Vec<ChunkKey>> {
        keys.into_iter().map(|key| key.check(self.layout).map(|()| key)).collect()
    }

    /// Sets the viewer's position in metres. The chunks nearest to it are meshed first. By default it is the origin.
    pub fn set_viewer(&mut self, viewer: impl Into<DVec3>) {
        self.queue.set_viewers(vec![viewer.into()]);
    }

    /// The number of chunks that have been requested, and neither returned by a poll nor cancelled.
    pub fn pending(&self) -> usize {
        self.queue.pending_count()
    }

    /// Returns the chunks that are ready, as many as the [`Budget`] allows. It does not wait for more.
    ///
    /// Each key comes with its mesh, or with `None` if the chunk has no triangles.
    ///
    /// # Errors
    ///
    /// - [`Error::PoolFull`] if some meshes did not fit in the pool on the device. Drop some meshes, and the next poll
    ///   tries those chunks again.
    /// - Any other error means that meshing has failed, and the stream has stopped. The first such poll returns the
    ///   cause, and later ones return [`Error::Stopped`].
    pub fn poll(&mut self) -> Result<Vec<(ChunkKey, Option<M>)>> {
        self.queue.poll(self.budget)
    }

    /// Drops the stream, and waits for its thread to end. Call it before you exit, or unload the code that it runs.
    pub fn close(mut self) {
        self.tell_thread_to_end();
        self.thread.join();
    }

    fn tell_thread_to_end(&self) {
        self.queue.close();
        self.is_dropped.store(true, Ordering::Relaxed);
    }

    /// Blocks until a poll has something to return. Some chunk must be pending.
    #[cfg(feature = "gpu")]
    pub(crate) fn wait_for_chunks(&self) {
        self.queue.wait_for_chunks();
    }
}

impl<M> fmt::Debug for Stream<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream").field("pending", &self.pending()).finish_non_exhaustive()
    }
}

impl<M> Drop for Stream<M> {
    fn drop(&mut self) {
        self.tell_thread_to_end();
        if !self.queue.has_batch_in_progress() {
            self.thread.join();
        }
    }
}
