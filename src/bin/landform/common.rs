//! The flags that every command takes, and the opening of graphs and worlds as those flags say.

use crate::chatter::hushed;
use crate::choice::Choice;
use crate::console::{self, Failure, Outcome};
use crate::report::JobReport;
use crate::values::{self, ParamOverride};
use landform::{Backend, Generator, Graph, Loader, Options, World};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The first bytes of every SQLite database, and so of every world file.
const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";

#[derive(clap::Args, Clone)]
pub struct Common {
    /// What evaluates the graph
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t)]
    pub backend: Backend,
    /// An adapter's index, or part of its name
    #[arg(long, global = true, value_name = "TEXT")]
    pub adapter: Option<String>,
    /// Overrides the graph's seed
    #[arg(long, global = true, value_name = "N", allow_hyphen_values = true)]
    pub seed: Option<i64>,
    /// Overrides a param
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = values::param_override)]
    pub set: Vec<ParamOverride>,
    /// CPU threads [default: all]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Gives the same bits on every GPU and CPU
    #[arg(long, global = true)]
    exact: bool,
    /// Refuses assets outside this folder, for graphs from strangers
    #[arg(long, global = true, value_name = "DIR")]
    asset_root: Option<PathBuf>,
    /// Prints one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    // Not a flag: the report's total time counts from the parsing of the command line.
    #[arg(skip = Instant::now())]
    pub started: Instant,
}

/// A graph or a world that has been opened for a job.
pub struct Source {
    /// For a world, it is the one without the edits.
    pub generator: Generator,
    pub world: Option<World>,
    pub choice: Choice,
}

impl Common {
    /// Starts rayon's global pool, with the calling thread as one of its threads unless that has other work.
    pub fn start_thread_pool(&self, is_caller_busy: bool) -> Outcome {
        // For 0, rayon chooses the number itself.
        let thread_count = self.threads.map_or(0, usize::from);
        let mut builder = rayon::ThreadPoolBuilder::new().num_threads(thread_count);
        if !is_caller_busy {
            builder = builder.use_current_thread();
        }
        builder.build_global().map_err(|error| Failure::Runtime(format!("cannot start the threads: {error}")))
    }

    /// The generator options that `--backend`, `--exact` and `--adapter` ask for, with a bar for the map nodes.
    pub fn options(&self) -> Options {
        let mut options =
            Options::default().backend(self.backend).exact(self.exact).map_progress(console::map_progress_bar());
        if let Some(adapter) = &self.adapter {
            options = options.adapter(adapter);
        }
        options
    }

    /// A loader that follows `--asset-root`.
    pub fn loader(&self) -> Loader {
        match &self.asset_root {
            Some(folder) => Loader::new().asset_root(folder),
            None => Loader::new(),
        }
    }

    /// Loads a graph file, applies `--set` and `--seed` to it, and prints its warnings.
    pub fn load_graph(&self, path: &Path) -> landform::Result<Graph> {
        if is_world(path) {
            let path = path.display();
            let takers = "`chunks`, `heightmap`, `preview`, `sample`, `scatter` and `view`";
            let message = format!("{path} is a world, and this takes a graph; {takers} take worlds");
            return Err(landform::Error::Input(message));
        }
        let mut graph = self.loader().load(path)?;
        self.override_inputs(&mut graph)?;
        console::warn_all(graph.warnings());
        Ok(graph)
    }

    /// Starts a generator on the back end that was chosen for its job.
    pub fn start_generator(&self, graph: &Graph, choice: Choice) -> landform::Result<Generator> {
        let start = || Generator::new(graph, self.options().backend(choice.backend()));
        if choice.backend() == Backend::Cpu { start() } else { hushed(start) }
    }

    /// Opens a graph or a world, runs a job on the back end that its estimate calls for, and prints the report.
    ///
    /// For a world, the job gets its unedited generator too.
    pub fn run_on_graph_or_world(
        &self,
        path: &Path,
        estimate: impl FnOnce(&Graph, Option<&World>) -> Outcome<Duration>,
        job: impl FnOnce(&Generator, Option<&World>) -> Outcome<JobReport>,
    ) -> Outcome {
        let Source { generator, world, choice } = self.open_graph_or_world(path, estimate)?;
        job(&generator, world.as_ref())?.with_reason(choice, &generator).print(self)
    }

    /// Opens a graph or a world, on the back end that a job's estimate calls for.
    pub fn open_graph_or_world(
        &self,
        path: &Path,
        estimate: impl FnOnce(&Graph, Option<&World>) -> Outcome<Duration>,
    ) -> Outcome<Source> {
        if !is_world(path) {
            let graph = self.load_graph(path)?;
            let choice = Choice::new(self, || estimate(&graph, None));
            return Ok(Source { generator: self.start_generator(&graph, choice)?, world: None, choice });
        }
        // The estimate needs the world's graph, so the world is opened without a GPU first.
        let mut world = self.open_world(path, self.options().backend(Backend::Cpu))?;
        let choice = Choice::new(self, || estimate(world.unedited().graph(), Some(&world)));
        if choice.backend() != Backend::Cpu {
            drop(world);
            world = hushed(|| self.open_world(path, self.options()))?;
        }
        Ok(Source { generator: world.unedited().clone(), world: Some(world), choice })
    }

    /// Opens a world file. Its seed and params are fixed, so `--seed` and `--set` may only repeat their values.
    pub fn open_world(&self, path: &Path, options: Options) -> Outcome<World> {
        let world = World::open(path, options)?;
        let stored = world.unedited().graph();
        let mut overridden = stored.clone();
        self.override_params(&mut overridden)?;

        let conflicting_flag = if self.seed.is_some_and(|seed| seed != stored.seed()) {
            "--seed"
        } else if !overridden.params().eq(stored.params()) {
            "--set"
        } else {
            return Ok(world);
        };
        let advice = "change them with `landform world regraph`";
        let message = format!("a world keeps its seed and params; leave out {conflicting_flag}, or {advice}");
        Err(Failure::BadInput(message))
    }

    /// These flags, but with those that `other` sets in their place.
    pub fn overridden_by(mut self, other: &Self) -> Self {
        if other.backend != Backend::Auto {
            self.backend = other.backend;
        }
        self.adapter = other.adapter.clone().or(self.adapter);
        self.seed = other.seed.or(self.seed);
        self.set.extend(other.set.iter().cloned());
        self.exact |= other.exact;
        self
    }

    /// Whether one generator can serve both sets of flags, given that its back end suits both.
    pub fn has_same_adapter_and_mode(&self, other: &Self) -> bool {
        self.adapter == other.adapter && self.exact == other.exact
    }

    /// Applies `--set` and `--seed` to a graph.
    pub fn override_inputs(&self, graph: &mut Graph) -> landform::Result<()> {
        self.override_params(graph)?;
        if let Some(seed) = self.seed {
            graph.set_seed(seed)?;
        }
        Ok(())
    }

    fn override_params(&self, graph: &mut Graph) -> landform::Result<()> {
        graph.set_params(self.set.iter().map(|param| (param.name.as_str(), param.components.as_slice())))
    }
}

/// Whether a path names a world and not a graph, going by the file's first bytes or by its extension.
pub fn is_world(path: &Path) -> bool {
    is_sqlite_file(path) || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("world"))
}

fn is_sqlite_file(path: &Path) -> bool {
    // A pipe can be read only once, so a look at its start would take those bytes from the graph's loader.
    if !path.is_file() {
        return false;
    }
    let Ok(mut file) = File::open(path) else { return false };
    let mut start = [0; SQLITE_MAGIC.len()];
    file.read_exact(&mut start).is_ok() && start == SQLITE_MAGIC
}
