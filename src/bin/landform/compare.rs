//! `landform compare`: checks that the back ends agree about a graph.

use crate::box_flags::{BoxFlags, Corners, voxel_size};
use crate::chatter::hushed;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Comparison, Generator, Graph};
use std::path::PathBuf;

/// How far the default box reaches from its centre: in metres, or in voxels if the graph has an extent.
const DEFAULT_HALF_SIZE: DVec3 = DVec3::splat(32.0);

/// Runs a box on the GPU, the CPU and the reference, and exits 1 if they differ
///
/// By default the box is -32 to 32, or 64 voxels around the ground in the middle of the graph's extent.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform compare island.toml --image errors.png
  landform compare island.toml --exact --min 1e7,-32,0 --max 10000064,32,64")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    #[command(flatten)]
    extent: BoxFlags,
    /// The node to compare
    #[arg(long, value_name = "NAME", default_value = "density")]
    node: String,
    /// The largest error that passes, as a share of the values' spread
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "1e-4",
        allow_hyphen_values = true,
        value_parser = values::number
    )]
    tolerance: f64,
    /// Writes a picture of where the errors lie
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let graph = common.load_graph(&self.graph)?;
        let voxel = voxel_size(self.extent.voxel, None, &graph);
        let region = self.extent.region(|| default_box(&graph, voxel, common))?.voxel(voxel);
        let mut comparison = Comparison::new(region).node(self.node).tolerance(self.tolerance);
        if let Some(path) = &self.image {
            comparison = comparison.image(path);
        }
        let findings = hushed(|| comparison.run(&graph, common.options()))?;

        let stats = JobStats {
            backend: Backend::Gpu,
            adapter: Some(findings.adapter.clone()),
            compile_time: findings.compile_time,
            ..JobStats::default()
        };
        let printed = report::print(common, stats, &findings, |_| findings.to_string());
        // A difference decides the exit code even if the findings could not be printed.
        if findings.ok { printed } else { Err(Failure::BackendsDiffer) }
    }
}

/// A cube around the origin, or around the ground in the middle of the extent. A whole extent would take too long.
pub fn default_box(graph: &Graph, voxel: f64, common: &Common) -> Outcome<Corners> {
    let Some(extent) = graph.extent() else { return Ok(Corners::around(DVec3::ZERO, DEFAULT_HALF_SIZE)) };
    let middle = extent.min.midpoint(extent.max);
    let mut center = DVec3::new(middle.x, 0.0, middle.y);

    // A graph without terrain has no region, but its nodes can still be compared.
    let generator = Generator::new(graph, common.options().backend(Backend::Cpu))?;
    if let Ok(Some(region)) = generator.extent_region() {
        let [bottom, top] = region.corners().map(|corner| corner.y);
        let ground = generator.raycast(center.with_y(top), DVec3::NEG_Y, top - bottom)?;
        center.y = ground.map_or(bottom.midpoint(top), |hit| hit.position.y);
    }
    // The library refuses a voxel that is not positive, with a better message than an empty box would get.
    let scale = if voxel > 0.0 { voxel } else { 1.0 };
    Ok(Corners::around(center, DEFAULT_HALF_SIZE * scale))
}
