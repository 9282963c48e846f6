//! Measures how fast a device can copy and multiply: the two ceilings of a roofline, for a benchmark to compare with.

use super::bindings::ProbeBindings;
use super::buffers::STORAGE;
use super::device::Gpu;
use super::shader::ShaderInstance;
use crate::constants::WORKGROUP_SIZE;
use crate::error::Result;
use crate::wgsl::Library;
use std::time::{Duration, Instant};

/// The size of the element that each invocation writes. One that copies also reads as much.
const ELEMENT_BYTES: usize = 16;
const COPIED_BYTES_PER_INVOCATION: usize = 2 * ELEMENT_BYTES;
const MAX_WORKGROUPS: usize = 1 << 14;

/// The length of the loop in the `multiply_add` shader, and the work in each of its iterations.
const ARITHMETIC_ITERATIONS: u32 = 64;
const FMAS_PER_ITERATION: u32 = 32;
/// The factor of those multiply-adds. Being under 1, it keeps their results finite.
const ARITHMETIC_FACTOR: f32 = 0.5;
/// `multiply_add` runs this many times fewer workgroups than `copy`, since each takes far longer.
const ARITHMETIC_WORKGROUP_DIVISOR: usize = 8;

/// A measurement ends with the first submission that takes longer than this, or after the last of its trials.
const LONG_ENOUGH: Duration = Duration::from_millis(40);
const MAX_TRIALS: usize = 12;

/// The best rates that a device was seen to reach.
pub struct Peaks {
    /// Bytes a second, read plus written, in a shader that only copies.
    pub copy_bandwidth: f64,
    /// Fused multiply-adds a second.
    pub arithmetic_rate: f64,
}

impl Gpu {
    pub fn peaks(&self) -> Result<Peaks> {
        let max_invocations = self.max_working_buffer_bytes() as usize / COPIED_BYTES_PER_INVOCATION;
        let invocations = max_invocations.min(WORKGROUP_SIZE * MAX_WORKGROUPS);
        let workgroups = invocations / WORKGROUP_SIZE;
        self.guarded(|| {
            let shader = ShaderInstance::without_graph(self, Library::Probes)?;
            let results = self.buffer((ELEMENT_BYTES * invocations) as u64, STORAGE);
            let sources = self.buffer((ELEMENT_BYTES * invocations) as u64, STORAGE);
            let arithmetic_settings = [ARITHMETIC_ITERATIONS, ARITHMETIC_FACTOR.to_bits()];
            self.write(&sources, 0, bytemuck::cast_slice(&arithmetic_settings));
            let bindings = ProbeBindings { results: &results, sources: &sources };

            let copies = self.best_invocation_rate(&shader, &bindings, "copy", workgroups)?;
            let arithmetic_workgroups = workgroups / ARITHMETIC_WORKGROUP_DIVISOR;
            let loops = self.best_invocation_rate(&shader, &bindings, "multiply_add", arithmetic_workgroups)?;
            Ok(Peaks {
                copy_bandwidth: COPIED_BYTES_PER_INVOCATION as f64 * copies,
                arithmetic_rate: f64::from(FMAS_PER_ITERATION * ARITHMETIC_ITERATIONS) * loops,
            })
        })
    }

    /// The most invocations a second over several trials, each of which has twice the dispatches of the last.
    fn best_invocation_rate(
        &self,
        shader: &ShaderInstance,
        bindings: &ProbeBindings,
        entry_point: &'static str,
        workgroups: usize,
    ) -> Result<f64> {
        let mut best = 0f64;
        for trial in 0..MAX_TRIALS {
            let dispatches = 1 << trial;
            let started = Instant::now();
            let mut encoder = self.encoder();
            let pipelines = shader.pipelines(self, &vec![entry_point; dispatches])?;
            shader.dispatch_each(&mut encoder, &bindings.in_binding_order(), &pipelines, workgroups);
            self.wait(self.submit(encoder)?)?;
            let elapsed = started.elapsed();

            let invocations = dispatches * workgroups * WORKGROUP_SIZE;
            best = best.max(invocations as f64 / elapsed.as_secs_f64());
            // The first trial also compiles the pipeline, so its length says nothing.
            if trial > 0 && elapsed > LONG_ENOUGH {
                break;
            }
        }
        Ok(best)
    }
}
