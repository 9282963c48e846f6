//! `landform doctor`: checks a GPU against the CPU and times both, in one report that can be sent on.

use crate::box_flags::voxel_size;
use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobStats};
use crate::{adapters, chatter, compare};
use landform::{
    Adapter, Backend, BenchReport, Benchmark, Comparison, Generator, Graph, MapGrid, Options, Region, Template,
};
use serde::Serialize;
use std::fmt;

/// Between them, these templates have noise, caves, shapes, lines, surface values and erosion.
const TEMPLATES: [&str; 6] = ["alpine", "caves", "shapes", "planet", "roads", "valley"];
/// The `cell` of a template that erodes, in metres. It makes a draft.
const DRAFT_CELL: f64 = 32.0;
/// The pixels along a side of the benchmark's heightmap. A software adapter would take many minutes for the first.
const HARDWARE_MAP_SIDE: u32 = 8192;
const SOFTWARE_MAP_SIDE: u32 = 512;

/// Checks the GPU against the CPU, times both, and prints a report to send in; exits 1 if a check fails
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform doctor > report.txt\n  landform doctor --adapter 1")]
pub struct Command {
    /// Leaves out the benchmark
    #[arg(long)]
    no_bench: bool,
}

#[derive(Serialize)]
struct Findings {
    ok: bool,
    version: &'static str,
    /// The operating system and the processor's architecture.
    platform: String,
    adapters: Vec<Adapter>,
    /// The index of the adapter that was checked.
    tested: usize,
    checks: Vec<Check>,
    bench: Option<BenchReport>,
    /// Why the benchmark failed, if it did.
    bench_error: Option<String>,
    /// What the drivers printed, without repeats.
    driver_messages: Vec<String>,
}

#[derive(Serialize)]
struct Check {
    template: &'static str,
    exact: bool,
    /// What went wrong, if anything did.
    fault: Option<String>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        // Progress bars would be captured along with the drivers' messages.
        let mut options = Options::default();
        if let Some(adapter) = &common.adapter {
            options = options.adapter(adapter);
        }
        let mut driver_messages = DriverMessages::default();
        let adapters = driver_messages.during(landform::adapters);
        let tested = chatter::hushed(|| adapter_to_test(&options))?;

        let progress = console::progress_bar();
        let mut checks = Vec::new();
        for template in TEMPLATES {
            for exact in [false, true] {
                progress(checks.len() as f64 / (2 * TEMPLATES.len()) as f64);
                let fault = driver_messages.during(|| find_fault(template, options.clone().exact(exact), common))?;
                checks.push(Check { template, exact, fault });
            }
        }
        drop(progress);

        let side = if tested.is_software { SOFTWARE_MAP_SIDE } else { HARDWARE_MAP_SIDE };
        let benchmark = Benchmark::default().grid(MapGrid::new(side, side));
        let bench = (!self.no_bench).then(|| driver_messages.during(|| benchmark.run(options))).transpose();
        let findings = Findings {
            ok: bench.is_ok() && checks.iter().all(|check| check.fault.is_none()),
            version: env!("CARGO_PKG_VERSION"),
            platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            adapters,
            tested: tested.index,
            checks,
            bench_error: bench.as_ref().err().map(ToString::to_string),
            bench: bench.ok().flatten(),
            driver_messages: driver_messages.0,
        };

        let stats = JobStats { backend: Backend::Gpu, adapter: Some(tested.name), ..JobStats::default() };
        let printed = report::print(common, stats, &findings, |_| findings.to_string());
        if findings.ok { printed } else { Err(Failure::BackendsDiffer) }
    }
}

/// The adapter that the gpu back end takes.
fn adapter_to_test(options: &Options) -> Outcome<Adapter> {
    let generator = Generator::new(&Graph::parse("nodes.height = 0")?, options.clone().backend(Backend::Gpu))?;
    generator.adapter().cloned().ok_or_else(|| Failure::Runtime("the gpu back end has no adapter".into()))
}

/// Does what `landform compare` does for a template, and describes any difference or error.
fn find_fault(template: &str, options: Options, common: &Common) -> Outcome<Option<String>> {
    let mut graph = Graph::parse(Template::named(template)?.text())?;
    if graph.params().any(|(name, _)| name == "cell") {
        graph.set_param("cell", DRAFT_CELL)?;
    }
    let voxel = voxel_size(None, None, &graph);
    let mut region = compare::default_box(&graph, voxel, common)?.region();
    if let Some(radius) = graph.sea_radius() {
        // The middle of a planet has no surface.
        let [min, max] = region.corners().map(|corner| corner.with_y(corner.y + radius));
        region = Region::new(min, max);
    }
    Ok(match Comparison::new(region.voxel(voxel)).run(&graph, options) {
        Ok(comparison) if comparison.ok => None,
        Ok(comparison) => Some(comparison.to_string()),
        Err(error) => Some(error.to_string()),
    })
}

#[derive(Default)]
struct DriverMessages(Vec<String>);

impl DriverMessages {
    /// Does some work, and keeps each new line that the drivers print.
    fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (result, chatter) = chatter::captured(work);
        for line in chatter.lines() {
            if !self.0.iter().any(|known| known == line) {
                self.0.push(line.into());
            }
        }
        result
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "landform {} on {}\n", self.version, self.platform)?;
        for adapter in &self.adapters {
            write!(f, "{}", adapters::describe(adapter))?;
        }

        writeln!(f, "\nAdapter {} against the CPU and the reference:", self.tested)?;
        for Check { template, exact, fault } in &self.checks {
            let mode = if *exact { "exact" } else { "default" };
            match fault {
                None => writeln!(f, "  {template:<8}{mode:<9}ok")?,
                Some(fault) => writeln!(f, "  {template:<8}{mode:<9}FAILED\n{fault}\n")?,
            }
        }

        if let Some(bench) = &self.bench {
            writeln!(f, "\n{bench}")?;
        }
        if let Some(error) = &self.bench_error {
            writeln!(f, "\nThe benchmark FAILED: {error}")?;
        }
        if !self.driver_messages.is_empty() {
            writeln!(f, "\nThe drivers said:\n  {}", self.driver_messages.join("\n  "))?;
        }
        write!(f, "\n{}", if self.ok { "All checks passed." } else { "Some checks FAILED." })
    }
}
