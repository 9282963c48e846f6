//! The background threads of streams and scenes, each of which holds a generator.
//!
//! The last owner of a generator closes its device. If a background thread does that while the process exits, the
//! driver can crash. So an owner waits for its thread to end, unless that would mean waiting for work to finish.

use crate::error::{Error, Result};
use std::panic::AssertUnwindSafe;
use std::thread::JoinHandle;

/// A thread that is left to end by itself, unless it is joined.
pub struct WorkerThread {
    handle: AssertUnwindSafe<Option<JoinHandle<()>>>,
}

impl WorkerThread {
    pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<Self> {
        match std::thread::Builder::new().name(name.into()).spawn(work) {
            Ok(handle) => Ok(Self { handle: AssertUnwindSafe(Some(handle)) }),
            Err(error) => Err(Error::Stopped(format!("its thread cannot start: {error}"))),
        }
    }

    /// Waits for the thread, which must have been told to end.
    pub fn join(&mut self) {
        if let Some(handle) = self.handle.take() {
            // A panic has already reached the application, as an error.
            _ = handle.join();
        }
    }
}
