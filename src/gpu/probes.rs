//! Asks the device what its limits do not tell.

use super::buffers::{Download, GrowableBuffer, STORAGE};
use super::{Gpu, GraphShader, ShaderInstance};
use crate::error::{Error, Result};
use crate::wgsl::Library;
use std::sync::Arc;

/// Mesa 22 silently ends all loops after 65,535 turns in one invocation. This leaves room for the jobs' own loops.
pub const SAFE_ITERATIONS: usize = 60_000;

impl Gpu {
    pub(super) fn probes(&self) -> Result<ShaderInstance> {
        ShaderInstance::new(self, Arc::new(GraphShader::without_graph(self, Library::Probes)), &[])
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
            let download = Download::start(self, &mut encoder, &mut GrowableBuffer::default(), &[(&results, 8)])?;
            self.wait(self.submit(encoder)?)?;
            download.finish(|bytes| bytemuck::pod_read_unaligned::<u32>(&bytes[..4]))
        })?;
        Ok(*self.caps_loops.get_or_init(|| counted != turns))
    }
}
