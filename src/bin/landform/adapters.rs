//! `landform adapters`: lists the GPUs that wgpu finds.

use crate::chatter;
use crate::common::Common;
use crate::console::Outcome;
use crate::report::{self, JobStats};
use landform::{Adapter, Backend};
use serde_json::json;

const MEBIBYTE: u64 = 1 << 20;

/// Lists the GPU adapters and their limits, and says which one auto would take
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform adapters\n  WGPU_BACKEND=gl landform adapters")]
pub struct Command {}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let (adapters, _) = chatter::captured(landform::adapters);
        let automatic = adapters.iter().find(|adapter| adapter.is_automatic);

        let mut stats = JobStats::default();
        let mut choice = "the CPU, since there is no usable hardware GPU";
        if let Some(adapter) = automatic {
            stats.backend = Backend::Gpu;
            stats.adapter = Some(adapter.name.clone());
            choice = &adapter.name;
        }
        report::print(common, stats, json!({ "adapters": adapters }), |_| {
            let list: String = adapters.iter().map(describe).collect();
            format!("{list}auto takes {choice}")
        })
    }
}

/// An adapter's lines in the list, each with its line break.
pub fn describe(adapter: &Adapter) -> String {
    let Adapter { index, name, api, driver, storage_buffers, workgroup_invocations, .. } = adapter;
    let kind = if adapter.is_software { "software" } else { "hardware" };
    let mebibytes = adapter.largest_binding / MEBIBYTE;

    let mut text = format!("{index}: {name}\n");
    text += &format!("   {kind}, {api}, {driver}\n");
    text += &format!(
        "   {mebibytes} MiB in a binding, {storage_buffers} storage buffers, {workgroup_invocations} invocations\n"
    );
    if let Some(reason) = &adapter.shortfall {
        text += &format!("   unusable: {reason}\n");
    }
    text
}
