//! Counts of the work that a generator has done.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// What a generator and its clones have done since they were made.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Time spent on planning graphs and building shaders.
    pub compile: Duration,
    /// Samples of chunks at which the density was evaluated.
    pub samples: u64,
    /// Chunks that streams have finished, with or without triangles.
    pub streamed_chunks: u64,
    /// Waits for the device.
    pub waits: u64,
    /// Bytes read back from the device.
    pub bytes_read: u64,
    /// Buffers made on the device.
    pub allocations: u64,
    /// Time in each stage of making chunks, if `Options::time_stages` asked for it. The CPU's adds up its threads.
    pub stages: Vec<(&'static str, Duration)>,
}

/// A shared [`Stats`].
#[derive(Clone, Default)]
pub struct Meter {
    stats: Arc<Mutex<Stats>>,
    pub times_stages: bool,
}

impl Meter {
    pub fn new(times_stages: bool) -> Self {
        Self { times_stages, ..Self::default() }
    }

    pub fn stats(&self) -> MutexGuard<'_, Stats> {
        locked(&self.stats)
    }

    pub fn compiling<T>(&self, work: impl FnOnce() -> T) -> T {
        let (started, result) = (Instant::now(), work());
        self.stats().compile += started.elapsed();
        result
    }

    pub fn add_stage(&self, name: &'static str, time: Duration) {
        let stages = &mut self.stats().stages;
        match stages.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += time,
            None => stages.push((name, time)),
        }
    }

    pub fn stopwatch(&self) -> Stopwatch {
        Stopwatch(self.times_stages.then(|| (self.clone(), Instant::now())))
    }
}

/// Times one stage after another, or does nothing.
pub struct Stopwatch(Option<(Meter, Instant)>);

impl Stopwatch {
    pub fn lap(&mut self, stage: &'static str) {
        if let Some((meter, started)) = &mut self.0 {
            meter.add_stage(stage, started.elapsed());
            *started = Instant::now();
        }
    }
}

/// No lock in this crate guards anything that a panic could leave half made.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
