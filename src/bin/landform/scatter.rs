//! `landform scatter`: writes the objects that a graph's scatter layers place in a box.

use crate::box_flags::{CornerFlags, Corners};
use crate::chunks::DEFAULT_HALF_SIZE;
use crate::common::Common;
use crate::console::{self, Outcome};
use crate::report::{JobReport, JobStats};
use landform::{Backend, Generator, Graph, ScatterExport, World};
use std::path::PathBuf;
use std::time::Duration;

/// Writes the scattered objects in a box, which by default is the graph's extent, or else -128 to 128 on each axis
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform scatter island.toml -o objects.csv
  landform scatter island.toml --layer pines --min -256,-64,-256 --max 256,192,256 -o pines.glb")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    #[command(flatten)]
    corners: CornerFlags,
    /// A layer to write [default: all]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    layer: Vec<String>,
    /// A .csv, .json or .glb file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let estimate = |graph: &Graph, _: Option<&World>| Self::estimate(graph);
        common.run_on_graph_or_world(&self.source, estimate, |generator, world| {
            self.write(generator, world, console::progress_bar())
        })
    }

    /// Objects are always placed on the CPU, so a GPU could only take over the terrain's map nodes.
    pub fn estimate(graph: &Graph) -> Outcome<Duration> {
        Ok(graph.estimate_sampling(&["density"], 0)?)
    }

    /// Writes the objects of a world, or else of the generator's graph.
    pub fn write(
        &self,
        generator: &Generator,
        world: Option<&World>,
        progress: impl Fn(f64) + Sync,
    ) -> Outcome<JobReport> {
        self.check(generator)?;
        let export = self.export_of(self.corners.or(|| Corners::of_extent_or(generator, DEFAULT_HALF_SIZE))?);
        let exported = match world {
            Some(world) => world.export_objects(&export, progress)?,
            None => export.run_with_progress(generator, progress)?,
        };
        console::warn_all(&exported.warnings);

        // Objects are placed on the CPU whichever back end was chosen.
        let stats =
            JobStats { backend: Backend::Cpu, adapter: None, ..JobStats::collect(generator, exported.write_time) };
        let summary = format!("{}: {} objects", self.output.display(), exported.objects);
        let mut report = JobReport::new(stats, &exported, summary);
        if exported.layers.len() > 1 {
            let line = |(name, count): (&String, &u64)| format!("\n  {}: {count}", name.escape_debug());
            report.details = exported.layers.iter().map(line).collect();
        }
        Ok(report)
    }

    /// Reports the mistakes that can be found without computing any terrain.
    pub fn check(&self, generator: &Generator) -> Outcome {
        let corners = self.corners.for_checking(generator.graph(), DEFAULT_HALF_SIZE)?;
        Ok(self.export_of(corners).check(generator)?)
    }

    fn export_of(&self, corners: Corners) -> ScatterExport {
        self.layer.iter().fold(ScatterExport::new(corners.region(), &self.output), ScatterExport::layer)
    }
}
