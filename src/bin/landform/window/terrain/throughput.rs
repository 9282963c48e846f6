//! Measures the speed of meshing for the panel, from the generator's running total of streamed chunks.

use std::time::Instant;

/// The mean speed over a period of meshing. Between periods, it holds that of the last one.
pub struct ThroughputMeter {
    period_start: Instant,
    total_at_start: u64,
    chunks_per_second: f64,
}

impl ThroughputMeter {
    pub fn new() -> Self {
        Self { period_start: Instant::now(), total_at_start: 0, chunks_per_second: 0.0 }
    }

    pub fn chunks_per_second(&self) -> f64 {
        self.chunks_per_second
    }

    /// Starts a new period. It is called in each idle frame, so that little idle time is counted.
    pub fn restart(&mut self, total_chunks: u64) {
        self.period_start = Instant::now();
        self.total_at_start = total_chunks;
    }

    /// Updates the speed, if the period has produced any chunk yet.
    pub fn measure(&mut self, total_chunks: u64) {
        if total_chunks > self.total_at_start {
            let chunks = total_chunks - self.total_at_start;
            self.chunks_per_second = chunks as f64 / self.period_start.elapsed().as_secs_f64();
        }
    }
}
