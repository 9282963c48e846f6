//! `landform build`: writes the exports that a graph has saved.

use crate::choice::Choice;
use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobReport, JobStats};
use crate::saved_export::ExportJob;
use landform::{Backend, Error, Generator, Graph, Options, SavedExport};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub const DEFAULT_FOLDER: &str = "build";

/// Writes a graph's saved exports, which share their erosion and shaders
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  landform build valley.toml\n  landform build valley.toml mesh --set cell=2 --out game"
)]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    /// The exports to write [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// The folder that holds every output
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    out: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let graph = common.load_graph(&self.graph)?;
        self.check_names(&graph)?;
        let mut jobs = checked_jobs(&graph, &self.graph, &self.out, common)?;
        jobs.retain(|job| self.names.is_empty() || self.names.iter().any(|name| name == job.saved.name()));

        // Every back end starts before anything is written, since one may be missing.
        let choices: Vec<Choice> = jobs.iter().map(|job| job.choose_backend(&graph)).collect();
        let mut generators = Generators { graph: &graph, started: Vec::new() };
        // Long jobs go first: if they find no GPU, the short ones can share their generator, and so their erosion.
        for (job, &choice) in jobs.iter().zip(&choices).filter(|(_, choice)| choice.backend() != Backend::Cpu) {
            generators.get(&job.common, choice)?;
        }
        let mut configured = Vec::new();
        for (job, &choice) in jobs.iter().zip(&choices) {
            configured.push(job.configure(&generators.get(&job.common, choice)?, &graph)?);
        }

        let mut exports = serde_json::Map::new();
        let mut write_time = Duration::ZERO;
        for ((job, generator), choice) in jobs.iter().zip(configured).zip(choices) {
            let start = Instant::now();
            let JobReport { stats, mut fields, summary, details } =
                job.write(&generator, console::progress_bar())?.with_reason(choice, &generator);
            if !common.json {
                console::print(format!("{summary} {}{details}", stats.timing(start.elapsed())))?;
            }
            fields["output"] = json!(job.output.to_string_lossy());
            fields["backend"] = json!(stats.backend);
            exports.insert(job.saved.name().into(), fields);
            write_time += stats.write_time;
        }

        if !common.json {
            return Ok(());
        }
        let mut stats = JobStats::collect(&generators.started[0].generator, write_time);
        stats.compile_time = generators.started.iter().map(|started| started.generator.stats().compile).sum();
        report::print_json(common, stats, json!({ "exports": exports }))
    }

    fn check_names(&self, graph: &Graph) -> Outcome {
        let known: Vec<&str> = graph.exports().iter().map(SavedExport::name).collect();
        let file = self.graph.display();
        let message = if known.is_empty() {
            format!("{file} has no exports; add a table such as [exports.mesh] with a `command` and an `output`")
        } else if let Some(unknown) = self.names.iter().find(|name| !known.contains(&name.as_str())) {
            format!("{file} has no export `{unknown}`; the choices are {}", known.join(", "))
        } else {
            return Ok(());
        };
        Err(Failure::BadInput(message))
    }
}

/// The generators of one run. Exports share one where they can.
struct Generators<'a> {
    graph: &'a Graph,
    started: Vec<Started<'a>>,
}

struct Started<'a> {
    common: &'a Common,
    /// The back end that it was asked for.
    backend: Backend,
    generator: Generator,
}

impl<'a> Generators<'a> {
    fn get(&mut self, common: &'a Common, choice: Choice) -> landform::Result<Generator> {
        let backend = choice.backend();
        let suits = |started: &&Started| {
            let runs_on_cpu = backend == Backend::Cpu && started.generator.backend() == Backend::Cpu;
            (started.backend == backend || runs_on_cpu) && started.common.has_same_adapter_and_mode(common)
        };
        if let Some(started) = self.started.iter().find(suits) {
            return Ok(started.generator.clone());
        }
        let generator = common.start_generator(self.graph, choice)?;
        self.started.push(Started { common, backend, generator: generator.clone() });
        Ok(generator)
    }
}

/// Parses and checks all of a graph's exports, without computing any terrain. It reports each that is wrong.
pub fn checked_jobs<'a>(graph: &'a Graph, path: &Path, folder: &Path, common: &Common) -> Outcome<Vec<ExportJob<'a>>> {
    let generator = Generator::new(graph, Options::default().backend(Backend::Cpu))?;
    let mut jobs: Vec<ExportJob> = Vec::new();
    let mut diagnostics = Vec::new();
    for saved in graph.exports() {
        let check = || {
            let job = ExportJob::parse(saved, graph, path, folder, common)?;
            if let Some(other) = jobs.iter().find(|other| job.names.may_clash_with(&other.names)) {
                let message = format!(
                    "this `output` would clash with the files of `{other}`; choose another",
                    other = other.saved.name().escape_debug()
                );
                return Err(saved.error(Some("output"), &message).into());
            }
            job.check(&job.configure(&generator, graph)?)?;
            Ok(job)
        };
        match check() {
            Ok(job) => jobs.push(job),
            Err(Failure::BadGraph(own)) => diagnostics.extend(own),
            Err(other) => return Err(other),
        }
    }
    if diagnostics.is_empty() { Ok(jobs) } else { Err(Error::Graph(diagnostics).into()) }
}
