use crate::common::{Common, Work};
use crate::console::Outcome;
use landform::{Adapter, Backend};
use serde_json::json;

/// Lists the GPU adapters and their limits, and says which one auto would take
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform adapters\n  WGPU_BACKEND=gl landform adapters")]
pub struct Command {}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let adapters = landform::adapters();
        let automatic = adapters.iter().find(|adapter| adapter.is_automatic).map(|adapter| adapter.name.clone());
        let work = Work {
            backend: automatic.is_some().then_some(Backend::Gpu),
            adapter: automatic.clone(),
            ..Work::default()
        };
        common.report(work, json!({ "adapters": adapters }), |_| {
            let choice = automatic.unwrap_or_else(|| "the CPU, since there is no usable hardware GPU".into());
            format!("{}auto takes {choice}", adapters.iter().map(describe).collect::<String>())
        })
    }
}

fn describe(adapter: &Adapter) -> String {
    let Adapter { index, name, api, driver, storage_buffers, workgroup_invocations, .. } = adapter;
    let (kind, mebibytes) = (if adapter.is_software { "software" } else { "hardware" }, adapter.largest_binding >> 20);
    let shortfall = adapter.shortfall.as_ref().map(|why| format!("   unusable: {why}\n")).unwrap_or_default();
    format!(
        "{index}: {name}\n   {kind}, {api}, {driver}\n   \
         {mebibytes} MiB in a binding, {storage_buffers} storage buffers, {workgroup_invocations} invocations\n{shortfall}"
    )
}
