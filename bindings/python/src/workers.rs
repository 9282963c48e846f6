//! Runs the library's jobs without the GIL, and stops them on Ctrl-C.
//!
//! Python only handles a signal on its main thread, and only when asked. So a job runs on a pool, and the thread that
//! called wakes now and then to ask.
//!
//! Rayon's global pool is never used. Its threads would be missing from a process that `multiprocessing` forks, and a
//! job there would wait for them for ever.

use crate::errors::OrRaise;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const MAX_THREADS: usize = 4096;

thread_local! {
    static IS_HANDLING_SIGNAL: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is running a signal's handler in the middle of one of its own calls.
pub fn is_handling_signal() -> bool {
    IS_HANDLING_SIGNAL.get()
}

/// The threads of one generator or world. Clones share them.
#[derive(Clone)]
pub struct Workers {
    pool: Arc<ThreadPool>,
    /// Pass this to the library's options, so that its jobs can be stopped.
    pub cancel_flag: Arc<AtomicBool>,
    /// The process that has the threads.
    process: u32,
}

impl Workers {
    /// Starts a number of threads, or one for each core.
    pub fn start(threads: Option<usize>) -> PyResult<Self> {
        if threads.is_some_and(|count| !(1..=MAX_THREADS).contains(&count)) {
            return Err(PyValueError::new_err(format!("threads must be from 1 to {MAX_THREADS}")));
        }
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start the threads: {error}")))?;
        Ok(Self { pool: Arc::new(pool), cancel_flag: Arc::default(), process: std::process::id() })
    }

    /// Whether this is a forked process, to which the threads did not come along.
    pub fn are_missing(&self) -> bool {
        self.process != std::process::id()
    }

    pub fn check_present(&self) -> PyResult<()> {
        if self.are_missing() {
            return Err(PyRuntimeError::new_err("this belongs to the parent process; open it again in this one"));
        }
        Ok(())
    }

    /// Runs a job. If a signal's handler raises an exception meanwhile, this stops the job and raises that.
    pub fn run<T: Send>(&self, py: Python<'_>, job: impl FnOnce() -> landform::Result<T> + Send) -> PyResult<T> {
        self.check_present()?;
        py.detach(|| {
            let (sender, receiver) = mpsc::channel();
            let mut interruption = None;
            let result = self.pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(job()));
                loop {
                    match receiver.recv_timeout(SIGNAL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) if interruption.is_some() => {}
                        Err(RecvTimeoutError::Timeout) => interruption = self.cancel_on_signal(),
                        finished => break finished,
                    }
                }
            });
            if let Some(exception) = interruption {
                self.cancel_flag.store(false, Ordering::Relaxed);
                return Err(exception);
            }
            result.expect("a job that sends nothing has panicked, and so has its scope").or_raise()
        })
    }

    /// Runs a job for a destructor, which can neither let the GIL go nor raise an exception.
    pub fn run_to_end(&self, job: impl FnOnce() + Send) {
        self.pool.install(job);
    }

    fn cancel_on_signal(&self) -> Option<PyErr> {
        let was_handling = IS_HANDLING_SIGNAL.replace(true);
        let handled = Python::try_attach(|py| py.check_signals());
        IS_HANDLING_SIGNAL.set(was_handling);

        let exception = handled?.err()?;
        self.cancel_flag.store(true, Ordering::Relaxed);
        Some(exception)
    }
}
