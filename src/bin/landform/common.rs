//! The flags that every command takes, and what they do.

use crate::console::{self, Failure, Outcome};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Generator, Graph, Loader, Options, Region, World};
use serde_json::{Value, json};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(clap::Args)]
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
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = values::setting)]
    pub set: Vec<(String, Vec<f64>)>,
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
    #[arg(skip = Instant::now())]
    started: Instant,
}

/// Where the time went, and on what.
#[derive(Default)]
pub struct Work {
    pub backend: Option<Backend>,
    pub adapter: Option<String>,
    pub compile: Duration,
    pub write: Duration,
}

impl Work {
    pub fn of(generator: &Generator, write: Duration) -> Self {
        console::warn(generator.take_warnings());
        let adapter = generator.adapter().map(|adapter| adapter.name.clone());
        Self { backend: Some(generator.backend()), adapter, compile: generator.stats().compile, write }
    }
}

impl Common {
    pub fn start_threads(&self) -> Outcome {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).use_current_thread();
        pool.build_global().map_err(|error| Failure::Running(format!("cannot start the threads: {error}")))
    }

    pub fn load(&self, path: &Path) -> landform::Result<Graph> {
        if is_world(path) {
            let why = format!("{} is a world, and this takes a graph; `chunks` and `view` take worlds", path.display());
            return Err(landform::Error::Input(why));
        }
        let mut graph = self.asset_root.iter().fold(Loader::new(), Loader::asset_root).load(path)?;
        graph.set_params(self.set.iter().map(|(name, value)| (name.as_str(), value.as_slice())))?;
        self.seed.map(|seed| graph.set_seed(seed)).transpose()?;
        console::warn(graph.warnings());
        Ok(graph)
    }

    /// A seed or a param may be given, but only the world's own.
    pub fn world(&self, path: &Path, options: Options) -> Outcome<World> {
        let world = World::open(path, options)?;
        let (own, mut asked) = (world.unedited().graph(), world.unedited().graph().clone());
        asked.set_params(self.set.iter().map(|(name, value)| (name.as_str(), value.as_slice())))?;
        let flag = match self.seed {
            Some(seed) if seed != own.seed() => "--seed",
            _ if !asked.params().eq(own.params()) => "--set",
            _ => return Ok(world),
        };
        Err(Failure::BadInput(format!("a world keeps its seed and params; leave out {flag}, or make a new world")))
    }

    pub fn options(&self) -> Options {
        self.adapter.iter().fold(Options::default().backend(self.backend).exact(self.exact), Options::adapter)
    }

    pub fn generator(&self, path: &Path) -> landform::Result<Generator> {
        Generator::new(&self.load(path)?, self.options())
    }

    /// Prints the results: as an object's fields under `--json`, and else as words.
    pub fn report(&self, work: Work, fields: impl serde::Serialize, words: impl FnOnce(String) -> String) -> Outcome {
        let total = self.started.elapsed();
        if !self.json {
            let device = work.adapter.unwrap_or_else(|| format!("the {}", work.backend.unwrap_or(Backend::Cpu)));
            return console::print(words(format!("in {:.2} s on {device}", total.as_secs_f64())));
        }
        let [compile, write, generate] =
            [work.compile, work.write, total.saturating_sub(work.compile + work.write)].map(|time| time.as_secs_f64());
        let mut object: Value = json!(fields);
        (object["backend"], object["adapter"]) = (json!(work.backend.unwrap_or(Backend::Cpu)), json!(work.adapter));
        object["seconds"] = json!({ "compile": compile, "generate": generate, "write": write });
        console::print(object)
    }
}

/// By its name, or by how every SQLite file starts.
pub fn is_world(path: &Path) -> bool {
    let mut start = [0; 16];
    // A pipe can be read only once.
    let is_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == *b"SQLite format 3\0"
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("world"))
}

/// A box of samples.
#[derive(clap::Args)]
pub struct BoxFlags {
    /// The box's least corner, in metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    min: Option<DVec3>,
    /// Its greatest corner, which it leaves out
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    max: Option<DVec3>,
    /// Metres between samples [default: 1, or a world's own]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    pub voxel: Option<f64>,
}

impl BoxFlags {
    /// A corner that is not given lies this far from the origin.
    pub fn region(&self, reach: DVec3) -> Outcome<Region> {
        let [min, max] = corners([self.min, self.max], reach)?;
        Ok(Region::new(min, max).voxel(self.voxel.unwrap_or(1.0)))
    }
}

/// The values of `--min` and `--max`. One that is not given lies this far from the origin.
pub fn corners(given: [Option<DVec3>; 2], reach: DVec3) -> Outcome<[DVec3; 2]> {
    let corners = [given[0].unwrap_or(-reach), given[1].unwrap_or(reach)];
    if corners[0].cmplt(corners[1]).all() {
        return Ok(corners);
    }
    let [min, max] = [0, 1].map(|end| {
        let DVec3 { x, y, z } = corners[end];
        format!("{x},{y},{z}{}", if given[end].is_none() { " (the default)" } else { "" })
    });
    Err(Failure::BadInput(format!("the box is empty: --min {min} must be below --max {max} on each axis")))
}
