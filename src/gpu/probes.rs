//! Finds out whether a driver cuts loops short, which no limit that it reports would tell.
//!
//! Mesa 22 ends all of an invocation's loops after 65,535 iterations in total, and reports no error. A job that might
//! come near that runs a *probe* first: a shader with one long loop, which counts its own iterations.

use super::bindings::ProbeBindings;
use super::buffers::{BufferPrefix, Download, STORAGE};
use super::device::Gpu;
use super::layout::WORD_BYTES;
use super::shader::ShaderInstance;
use crate::error::{Error, Result};
use crate::wgsl::Library;

/// The most iterations of a graph's loops that any driver runs in full. The rest of Mesa's cap is for the job's loops.
pub const MAX_SAFE_ITERATIONS: usize = 60_000;
/// The length of the probe's loop, which is twice Mesa's cap.
const PROBE_ITERATIONS: u32 = 1 << 17;

impl Gpu {
    /// Refuses a job whose invocations loop so often that this driver might cut them short.
    pub(super) fn check_iterations(&self, iterations: usize) -> Result<()> {
        if iterations > MAX_SAFE_ITERATIONS && self.caps_loops()? {
            return Err(Error::Unsupported(format!(
                "this driver stops loops after 65,535 turns, and one sample of the graph may take {iterations}"
            )));
        }
        Ok(())
    }

    fn caps_loops(&self) -> Result<bool> {
        if let Some(&known) = self.caps_loops.get() {
            return Ok(known);
        }
        let counted = self.guarded(|| self.count_probe_iterations())?;
        Ok(*self.caps_loops.get_or_init(|| counted != PROBE_ITERATIONS))
    }

    /// Asks the device for [`PROBE_ITERATIONS`], and returns how many it ran.
    fn count_probe_iterations(&self) -> Result<u32> {
        let results = self.buffer(0, STORAGE);
        let sources = self.buffer(0, STORAGE);
        let mut encoder = self.encoder();
        self.write(&results, 0, &PROBE_ITERATIONS.to_le_bytes());
        let bindings = ProbeBindings { results: &results, sources: &sources };
        let shader = ShaderInstance::without_graph(self, Library::Probes)?;
        let pipelines = shader.pipelines(self, &["count_iterations"])?;
        shader.dispatch_each(&mut encoder, &bindings.in_binding_order(), &pipelines, 1);

        let first_words = BufferPrefix { buffer: results, bytes: wgpu::MAP_ALIGNMENT as usize };
        let download = Download::start_alone(self, &mut encoder, &first_words);
        self.wait(self.submit(encoder)?)?;
        download.finish(|bytes| bytemuck::pod_read_unaligned(&bytes[..WORD_BYTES]))
    }
}
