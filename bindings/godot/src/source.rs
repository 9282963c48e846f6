//! The world that a terrain node shows, and the file that it came from.
//!
//! The world is always in memory. So digging never changes the project's own files, and only `save` writes any.

use crate::files;
use godot::prelude::*;
use landform::{Backend, Graph, Options, Result, World};
use std::num::NonZero;

/// What evaluates the graph.
#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum BackendChoice {
    // A game's GPU is busy with drawing, and the meshes would have to pass through the CPU's memory anyway.
    #[default]
    Cpu,
    Auto,
    Gpu,
}

/// What is fixed for a world's life.
#[derive(Clone, Copy, PartialEq)]
pub struct WorldSettings {
    /// With 0 it suits the graph. A world file has its own.
    pub voxel: f64,
    pub backend: BackendChoice,
    /// With 0 there is one for each core but one, which is left to the game.
    pub threads: u32,
    pub exact: bool,
}

impl WorldSettings {
    fn options(self) -> Options {
        let backend = match self.backend {
            BackendChoice::Cpu => Backend::Cpu,
            BackendChoice::Auto => Backend::Auto,
            BackendChoice::Gpu => Backend::Gpu,
        };
        let spare_cores = || (std::thread::available_parallelism().map_or(1, NonZero::get) - 1).max(1);
        let threads = if self.threads == 0 { spare_cores() } else { self.threads as usize };
        Options::default().backend(backend).threads(threads).exact(self.exact)
    }
}

pub struct Source {
    pub world: World,
    /// The graph with the file's own seed and params.
    pub original: Graph,
    /// The world's revision when it was opened.
    first_revision: u64,
}

impl Source {
    pub fn open(path: &str, settings: WorldSettings) -> Result<Self> {
        let world = if files::is_graph(path) {
            let graph = files::load_graph(path)?;
            let voxel = if settings.voxel == 0.0 { graph.default_voxel() } else { settings.voxel };
            World::in_memory(&graph, voxel, settings.options())?
        } else {
            World::from_bytes(path, &files::read(path)?, settings.options())?
        };
        let original = world.unedited().graph().clone();
        for warning in original.warnings() {
            godot_warn!("{warning}");
        }
        Ok(Self { first_revision: world.revision(), original, world })
    }

    /// The graph with the current seed and params.
    pub fn graph(&self) -> &Graph {
        self.world.unedited().graph()
    }

    pub fn is_edited(&self) -> bool {
        self.world.revision() != self.first_revision
    }
}
