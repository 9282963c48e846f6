//! Counters and timers for the work that a generator does.
//!
//! [`Stats`] is the snapshot that users read. Inside the crate, the back ends add to it through a shared [`Meter`].

use crate::sync::lock;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// What a generator and its clones have done since they were made.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Time spent on planning graphs and building shaders.
    pub compile: Duration,
    /// The number of shaders that were built from graphs.
    pub shaders: u64,
    /// The number of chunk samples at which the density was evaluated.
    pub samples: u64,
    /// How many times a map node, such as `erode`, was computed. Reading a map that was kept does not count.
    pub maps_computed: u64,
    /// Time spent on computing those maps.
    pub map_time: Duration,
    /// Chunks that streams have finished, with or without triangles.
    pub streamed_chunks: u64,
    /// How often the host waited for the device.
    pub waits: u64,
    /// How many of those waits had no later work queued, so that the device fell idle.
    pub idle_waits: u64,
    /// Time spent in waiting for the device. The rest of a job's time is the host's own.
    pub wait_time: Duration,
    /// Copies into the device's buffers, from the host or from another buffer. Each is a command of its own.
    pub copies: u64,
    /// The most bytes of device memory that one job has had for its *blocks*, the cubes of 4x4x4 samples in a chunk.
    pub block_bytes: u64,
    /// Bytes read back from the device.
    pub bytes_read: u64,
    /// Buffers allocated on the device.
    pub allocations: u64,
    /// The time spent in each stage of meshing, if `Options::time_stages` is on. On the CPU it is summed over threads.
    pub stages: Vec<(&'static str, Duration)>,
}

/// A handle through which any thread adds to one [`Stats`].
#[derive(Clone, Default)]
pub struct Meter {
    stats: Arc<Mutex<Stats>>,
    pub timing: Timing,
}

/// The measurements that slow a job, and so are off by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Whether [`Stats::stages`] is filled in.
    pub times_stages: bool,
    /// Whether the host waits after each submission. Its own work then never overlaps the device's, and can be timed.
    #[cfg(feature = "gpu")]
    pub isolates_host: bool,
}

impl Meter {
    pub fn new(timing: Timing) -> Self {
        Self { timing, ..Self::default() }
    }

    pub fn stats(&self) -> MutexGuard<'_, Stats> {
        lock(&self.stats)
    }

    /// Does some work, and adds the time that it took to [`Stats::compile`].
    pub fn compiling<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.stats().compile += started.elapsed();
        result
    }

    /// Notes how much device memory a job has for its blocks.
    #[cfg(feature = "gpu")]
    pub fn count_block_bytes(&self, bytes: u64) {
        let peak = &mut self.stats().block_bytes;
        *peak = bytes.max(*peak);
    }

    /// Adds to a stage's total. Stages are listed in the order in which they first report.
    pub fn add_stage(&self, name: &'static str, time: Duration) {
        let stages = &mut self.stats().stages;
        match stages.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += time,
            None => stages.push((name, time)),
        }
    }

    pub fn stopwatch(&self) -> Stopwatch {
        if self.timing.times_stages {
            Stopwatch::On { meter: self.clone(), lap_start: Instant::now() }
        } else {
            Stopwatch::Off
        }
    }
}

/// Times consecutive stages on one thread.
pub enum Stopwatch {
    Off,
    On { meter: Meter, lap_start: Instant },
}

impl Stopwatch {
    /// Charges the time since the last lap to a stage.
    pub fn lap(&mut self, stage: &'static str) {
        if let Self::On { meter, lap_start } = self {
            meter.add_stage(stage, lap_start.elapsed());
            *lap_start = Instant::now();
        }
    }
}
