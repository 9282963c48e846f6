//! How fast a device can copy and multiply, for a benchmark to compare with.

use super::Gpu;
use super::buffers::STORAGE;
use crate::constants::WORKGROUP_SIZE;
use crate::error::Result;
use std::time::{Duration, Instant};

/// The most that a device was seen to do.
pub struct Peaks {
    /// Bytes a second, read plus written, in a shader that only copies.
    pub copy_bandwidth: f64,
    /// Fused multiply-adds a second.
    pub arithmetic_rate: f64,
}

impl Gpu {
    pub fn peaks(&self) -> Result<Peaks> {
        const TURNS: u32 = 64;
        let invocations = (self.largest_working_buffer() as usize / 32).min(WORKGROUP_SIZE << 14);
        self.guarded(|| {
            let (probes, [results, sources]) =
                (self.probes()?, [0; 2].map(|_| self.buffer(16 * invocations as u64, STORAGE)));
            self.queue.write_buffer(&sources, 0, bytemuck::cast_slice(&[TURNS, 0.5f32.to_bits()]));
            // The best rate of ever longer runs. The first also compiles.
            let rate = |entry: &'static str, groups: usize| {
                let mut best = 0f64;
                for repeats in (0..12).map(|doublings| 1 << doublings) {
                    let (started, mut encoder) = (Instant::now(), self.encoder());
                    probes.run(self, &mut encoder, &[&results, &sources], &vec![entry; repeats], groups);
                    self.wait(self.submit(encoder)?)?;
                    best = best.max((repeats * groups * WORKGROUP_SIZE) as f64 / started.elapsed().as_secs_f64());
                    if repeats > 1 && started.elapsed() > Duration::from_millis(40) {
                        break;
                    }
                }
                Ok(best)
            };
            let copy_bandwidth = 32.0 * rate("copy", invocations / WORKGROUP_SIZE)?;
            Ok(Peaks {
                copy_bandwidth,
                arithmetic_rate: f64::from(32 * TURNS) * rate("multiply_add", invocations / WORKGROUP_SIZE / 8)?,
            })
        })
    }
}
