//! Writes a world's new edits to its file, on the caller's thread or in the background.

use super::World;
use super::checkpoints::{self, Threads};
use super::file::CheckpointRows;
use super::log::EditLog;
use crate::edit::Edits;
use crate::error::{Error, Result};
use std::panic::resume_unwind;
use std::thread::{self, JoinHandle};

/// A flush that runs in the background. Dropping it lets it run on, and leaves any error for the next flush to report.
#[derive(Debug)]
#[must_use = "only `wait` tells whether the flush succeeded"]
pub struct Flush {
    thread: JoinHandle<Result<()>>,
}

impl Flush {
    /// Whether [`Flush::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until the edits that were made before the flush started are safely on the disk.
    ///
    /// # Errors
    ///
    /// Those of [`World::flush`].
    pub fn wait(self) -> Result<()> {
        self.thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}

impl World {
    /// Writes all unflushed edits to the file, and unlocks it. For a world in memory it does nothing.
    ///
    /// The write is atomic: after a crash, the file holds either all of these edits or none. Dropping a world flushes
    /// it too, but cannot report an error.
    ///
    /// # Errors
    ///
    /// [`Error::Write`] if the file cannot be written, as on a full disk, or [`Error::Locked`] if another process
    /// blocks it for 10 seconds. The edits then still show, and the flush can be tried again.
    pub fn flush(&mut self) -> Result<()> {
        self.unedited.in_thread_pool(|| flush(&self.log, self.edits(), Threads::Pool))
    }

    /// Starts a [`flush`](Self::flush) on a thread of its own, and returns at once. Edits can go on meanwhile.
    ///
    /// The result says when it is done, and so does [`World::durable_revision`]. Flushes take turns, and each writes
    /// all the edits that there are when its turn comes.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] if the thread cannot start.
    pub fn flush_in_background(&mut self) -> Result<Flush> {
        let log = self.log.clone();
        let edits = self.edits().clone();
        // The pool's threads are left to the meshing.
        let work = move || flush(&log, &edits, Threads::Current);
        match thread::Builder::new().name("landform flush".into()).spawn(work) {
            Ok(thread) => Ok(Flush { thread }),
            Err(error) => Err(Error::Stopped(format!("the thread for a flush cannot start: {error}"))),
        }
    }

    /// The number of edits that are safely on the disk. A world in memory has nothing to wait for, and gives its
    /// revision.
    pub fn durable_revision(&self) -> u64 {
        if self.log.has_file() { self.log.durable_revision().min(self.revision()) } else { self.revision() }
    }

    /// Flushes the world, and makes the file's cache of baked edits afresh.
    ///
    /// That cache lets chunks with thousands of edits be meshed soon after opening, and flushes keep it up to date. So
    /// this is only needed for a world that an older release wrote, or after undoing more than 128 edits in such
    /// chunks.
    ///
    /// # Errors
    ///
    /// Those of [`World::flush`].
    pub fn bake(&mut self) -> Result<()> {
        if !self.log.has_file() {
            return Ok(());
        }
        self.flush()?;
        self.while_writing(|world| {
            // The old checkpoints go first, or the new ones would start from them.
            world.log.replace_checkpoints(&CheckpointRows::default())?;
            let bake = || checkpoints::bake(&world.log, world.edits(), 0..world.revision(), Threads::Pool);
            world.log.replace_checkpoints(&world.unedited.in_thread_pool(bake)?)
        })
    }
}

/// Flushes the log up to the snapshot that was published last.
fn flush(log: &EditLog, edits: &Edits, threads: Threads) -> Result<()> {
    let _turn = log.take_flush_turn();
    let latest = edits.latest();
    let unflushed = log.durable_revision()..latest.revision();
    if unflushed.is_empty() || !log.has_file() {
        return Ok(());
    }
    // Checkpoints are only a cache, so damage among the older edits must not keep the new ones from being saved.
    let baked = checkpoints::bake(log, &latest, checkpoints::completed_windows(unflushed), threads).unwrap_or_default();
    log.flush(latest.revision(), &baked)
}
