//! Asks the device what its limits do not tell.

use super::buffers::{Download, Growing, STORAGE};
use super::{BoundShader, Gpu, GraphShader};
use crate::constants::GROUP;
use crate::error::{Error, Result};
use crate::wgsl::Library;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Mesa 22 silently ends all loops after 65,535 turns in one invocation. This leaves room for the jobs' own loops.
pub const SAFE_ITERATIONS: usize = 60_000;

/// The most that a device was seen to do.
pub struct Peaks {
    /// Bytes a second, read plus written, in a shader that only copies.
    pub copy_bandwidth: f64,
    /// Fused multiply-adds a second.
    pub arithmetic_rate: f64,
}

impl Gpu {
    fn probes(&self) -> Result<BoundShader> {
        BoundShader::new(self, Arc::new(GraphShader::without_graph(self, Library::Probes)), &[])
    }

    /// Refuses an invocation whose loops the driver might cut short.
    pub(super) fn check_iterations(&self, iterations: usize) -> Result<()> {
        if iterations > SAFE_ITERATIONS && self.caps_loops()? {
            let cap = "this driver stops loops after 65,535 turns";
            return Err(Error::Unsupported(format!("{cap}, and one sample of the graph may take {iterations}")));
        }
        Ok(())
    }

    fn caps_loops(&self) -> Result<bool> {
        if let Some(&known) = self.caps_loops.get() {
            return Ok(known);
        }
        let turns = 1u32 << 17;
        let counted = self.guarded(|| {
            let ([results, sources], mut encoder) = ([0; 2].map(|bytes| self.buffer(bytes, STORAGE)), self.encoder());
            self.queue.write_buffer(&results, 0, &turns.to_le_bytes());
            self.probes()?.run(self, &mut encoder, &[&results, &sources], &["count_turns"], 1);
            let download = Download::start(self, &mut encoder, &mut Growing::default(), &[(&results, 8)])?;
            self.wait(self.submit(encoder)?)?;
            download.finish(|bytes| bytemuck::pod_read_unaligned::<u32>(&bytes[..4]))
        })?;
        Ok(*self.caps_loops.get_or_init(|| counted != turns))
    }

    pub fn peaks(&self) -> Result<Peaks> {
        const TURNS: u32 = 64;
        let invocations = (self.largest_working_buffer() as usize / 32).min(GROUP << 14);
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
                    best = best.max((repeats * groups * GROUP) as f64 / started.elapsed().as_secs_f64());
                    if repeats > 1 && started.elapsed() > Duration::from_millis(40) {
                        break;
                    }
                }
                Ok(best)
            };
            let copy_bandwidth = 32.0 * rate("copy", invocations / GROUP)?;
            Ok(Peaks {
                copy_bandwidth,
                arithmetic_rate: f64::from(32 * TURNS) * rate("multiply_add", invocations / GROUP / 8)?,
            })
        })
    }
}
