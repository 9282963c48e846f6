//! A stream's background thread, which takes batches of chunks from the queue and meshes them.
//!
//! For a scene it also plans the changes, and drops the old meshes.

use super::batch::Batch;
use super::queue::{MeshedBatch, Queue, Work};
use super::thread::WorkerThread;
use crate::edit::Edits;
use crate::error::{Error, Result};
use crate::generator::{Backend, Generator};
use crate::grid::{ChunkLayout, Selection};
use crate::sync::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

/// The most chunks in a batch on the GPU. It is several submissions' worth, so that they can overlap.
const MAX_GPU_BATCH: usize = 2048;
/// A small budget shrinks such a batch, but not below this many chunks.
const MIN_GPU_BATCH: usize = 512;
/// About the size of a mesh, for fitting a batch to the budget.
const TYPICAL_MESH_BYTES: usize = 64 << 10;
/// The most chunks in a batch on the CPU, for each thread. A batch cannot be interrupted, so a small one follows the
/// viewer more closely.
const MAX_CPU_BATCH_PER_THREAD: usize = 32;

pub struct Worker<M> {
    pub generator: Generator,
    pub layout: ChunkLayout,
    pub queue: Arc<Queue<M>>,
    /// The edits to mesh the next batch with. [`Stream::catch_up`](super::Stream::catch_up) replaces them.
    pub edits: Arc<Mutex<Option<Edits>>>,
}

impl<M: Send + 'static> Worker<M> {
    /// Starts the thread. It ends by itself once the queue is closed.
    pub fn spawn(
        self,
        mesh: impl FnMut(&Generator, &Selection) -> Result<MeshedBatch<M>> + Send + 'static,
    ) -> Result<WorkerThread> {
        WorkerThread::spawn("landform stream", move || self.run(mesh))
    }

    fn run(mut self, mut mesh: impl FnMut(&Generator, &Selection) -> Result<MeshedBatch<M>>) {
        while let Some(work) = self.queue.wait_for_work(self.max_batch_size()) {
            // Waking this thread may have taken the core from the application, in the middle of its frame.
            std::thread::yield_now();
            match work {
                Work::Mesh(batch) => {
                    self.generator.edits = lock(&self.edits).clone();
                    let result = catch_panic(|| self.mesh_batch(&batch, &mut mesh));
                    self.generator.meter().stats().streamed_chunks += batch.keys.len() as u64;
                    self.queue.finish_batch(&batch, result);
                }
                Work::Plan(job) => self.queue.finish_plan(catch_panic(|| job.run(&self.queue, &self.edits))),
                Work::Drop(meshes) => drop(meshes),
            }
        }
    }

    fn mesh_batch(
        &self,
        batch: &Batch,
        mesh: &mut impl FnMut(&Generator, &Selection) -> Result<MeshedBatch<M>>,
    ) -> Result<MeshedBatch<M>> {
        // Each key was checked when it was requested.
        let selection = Selection::Keys(self.layout, batch.keys.as_slice().into());
        // A map can take seconds, and other jobs would have to wait for it even after the stream is gone.
        let mut roots = self.generator.mesh_roots()?;
        roots.extend(&self.generator.graph().surface().vertex_roots);
        self.generator.compute_maps_read_by(&roots, &|| !self.queue.is_closed())?;
        mesh(&self.generator, &selection)
    }

    /// It is asked anew for each batch, since the generator may have fallen back to the CPU.
    fn max_batch_size(&self) -> usize {
        if self.generator.backend() == Backend::Gpu {
            (self.queue.max_unpolled_bytes / TYPICAL_MESH_BYTES).clamp(MIN_GPU_BATCH, MAX_GPU_BATCH)
        } else {
            MAX_CPU_BATCH_PER_THREAD * self.generator.thread_count()
        }
    }
}

/// A panic must become an error, or the application would wait for the work for ever.
fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::Stopped("its thread panicked".into())))
}
