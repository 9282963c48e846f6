//! `landform world`: makes, edits and checks world files.

mod edit;

use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::{Backend, Graph, Options, World};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Makes and edits worlds: files that hold a graph, its assets and all edits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform world new island.world --graph island.toml
  landform world edit island.world sphere --mode remove --center 0,20,0 --radius 12
  landform chunks island.world -o island.glb")]
pub struct Command {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    New(NewFlags),
    Edit(Box<edit::Flags>),
    /// Takes back the last edit, and exits 2 if there is none
    #[command(after_help = "Example:\n  landform world undo island.world")]
    Undo(WorldPath),
    /// Brings back the edit that was undone last, and exits 2 if there is none
    #[command(after_help = "Example:\n  landform world redo island.world")]
    Redo(WorldPath),
    Regraph(RegraphFlags),
    /// Makes afresh the cache that lets heavily edited ground be meshed soon after opening
    #[command(after_help = "Example:\n  landform world bake island.world")]
    Bake(WorldPath),
    /// Reads all of a world's file, and exits 2 if any of it is damaged
    #[command(after_help = "Example:\n  landform world check island.world")]
    Check(WorldPath),
}

#[derive(clap::Args)]
struct WorldPath {
    /// The world's file
    world: PathBuf,
}

/// Makes a world, never over an existing file; it keeps its voxel size for good
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform world new island.world --graph island.toml --voxel 0.5 --seed 3")]
struct NewFlags {
    /// The file to make
    world: PathBuf,
    /// A TOML or JSON graph
    #[arg(long)]
    graph: PathBuf,
    /// Metres between samples
    #[arg(long, value_name = "METRES", default_value = "1", allow_hyphen_values = true, value_parser = values::number)]
    voxel: f64,
}

/// Swaps the graph, the seed or the params under a world's edits, wholly or not at all
///
/// A seed or a param that was given to this world with --seed or --set stays, unless it is given again.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform world regraph island.world --graph island-patched.toml
  landform world regraph island.world --seed 4")]
struct RegraphFlags {
    /// The world to change
    world: PathBuf,
    /// A TOML or JSON graph [default: the world's own]
    #[arg(long)]
    graph: Option<PathBuf>,
}

/// No mesh is made, so no adapter is needed.
fn cpu_options(common: &Common) -> Options {
    common.options().backend(Backend::Cpu)
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let open = |path: &Path| common.open_world(path, cpu_options(common));
        match self.action {
            Action::New(flags) => {
                let graph = common.load_graph(&flags.graph)?;
                let world = World::create(&flags.world, &graph, flags.voxel, cpu_options(common))?;
                report_revision(common, &flags.world, &world, None)
            }
            Action::Edit(flags) => flags.run(common),
            Action::Undo(WorldPath { world }) => undo_or_redo(common, &world, Direction::Undo),
            Action::Redo(WorldPath { world }) => undo_or_redo(common, &world, Direction::Redo),
            Action::Regraph(flags) => flags.run(common),
            Action::Bake(WorldPath { world: path }) => {
                let mut world = open(&path)?;
                world.bake()?;
                report_revision(common, &path, &world, Some("is baked"))
            }
            Action::Check(WorldPath { world: path }) => {
                let world = open(&path)?;
                world.verify()?;
                let revision = world.revision();
                let digest = world.digest(revision)?.to_string();
                report::print(common, JobStats::default(), json!({ "revision": revision, "digest": digest }), |_| {
                    format!("{} is sound, and at revision {revision}, with the digest {digest}", path.display())
                })
            }
        }
    }
}

/// Which way to step through a world's history.
enum Direction {
    Undo,
    Redo,
}

fn undo_or_redo(common: &Common, path: &Path, direction: Direction) -> Outcome {
    let mut world = common.open_world(path, cpu_options(common))?;
    let (has_stepped, verb, news) = match direction {
        Direction::Undo => (world.undo()?, "undo", "has undone a step"),
        Direction::Redo => (world.redo()?, "redo", "has redone a step"),
    };
    if !has_stepped {
        return Err(Failure::BadInput(format!("{} has nothing to {verb}", path.display())));
    }
    world.flush()?;
    report_revision(common, path, &world, Some(news))
}

impl RegraphFlags {
    fn run(self, common: &Common) -> Outcome {
        if self.graph.is_none() && common.seed.is_none() && common.set.is_empty() {
            return Err(Failure::BadInput("there is nothing to swap; give --graph, --seed or --set".into()));
        }
        let mut world = World::open(&self.world, cpu_options(common))?;
        let mut graph = world.unedited().graph().clone();
        if let Some(path) = &self.graph {
            graph = with_overrides_of(&graph, common.load_graph(path)?)?;
        }
        common.override_inputs(&mut graph)?;
        world.regraph(&graph)?;
        let news = format!("has its new graph with the seed {}", graph.seed());
        report_revision(common, &self.world, &world, Some(&news))
    }
}

/// Gives a new graph the seed and the params that an old one has in place of those in its text.
fn with_overrides_of(old: &Graph, mut new: Graph) -> landform::Result<Graph> {
    let mut as_written = old.clone();
    as_written.reset_seed_and_params()?;
    if old.seed() != as_written.seed() {
        new.set_seed(old.seed())?;
    }
    let mut kept = Vec::new();
    for ((name, value), (_, written)) in old.params().zip(as_written.params()) {
        if value == written {
            continue;
        }
        if new.params().any(|(new_name, new_value)| new_name == name && new_value.len() == value.len()) {
            kept.push((name, value));
        } else {
            console::warn(format!(
                "the new graph has no such param as `{name}`, so the world's value for it is dropped"
            ));
        }
    }
    new.set_params(kept)?;
    Ok(new)
}

/// Prints a world's revision, which is its count of edits. In the text, any `news` follows the file's name.
fn report_revision(common: &Common, path: &Path, world: &World, news: Option<&str>) -> Outcome {
    let revision = world.revision();
    let file = path.display();
    report::print(common, JobStats::default(), json!({ "revision": revision }), |_| match news {
        Some(news) => format!("{file} {news}, and is at revision {revision}"),
        None => format!("{file} is at revision {revision}"),
    })
}
