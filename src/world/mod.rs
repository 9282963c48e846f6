//! An editable world: a graph, and an ordered log of edits on top of it.
//!
//! No voxels are stored. They are generated from the graph when they are needed, and the edits are replayed over them.
//!
//! - A *revision* is a count of edits, and so names one state of the world.
//! - A *stroke* is the shape and the effect of an edit that changes the ground.
//! - To *flush* is to move the edits that are only in memory into the world's file.
//!
//! This file opens a world. Most of the others each add one group of methods to [`World`]. The rest hold its parts:
//!
//! | module | holds |
//! |---|---|
//! | `log` | the edits, in memory and in the `file` |
//! | `history` | which of them are undone |
//! | `checkpoints` | the choice of baked chunks to store |
//! | `recipe` | the graph as the file stores it |

mod apply;
mod changed_chunks;
mod checkpoints;
mod copies;
mod fault;
mod file;
mod flush;
mod history;
mod log;
mod meshes;
mod metadata;
mod prediction;
mod queries;
mod recipe;
mod regraph;
mod replication;
mod rules;
mod sculpt;
mod ticks;
mod undo;
mod voxel;
mod voxel_cache;

pub use flush::Flush;
pub use prediction::PredictionId;
pub use replication::{Digest, EditBatch};
pub use sculpt::Earthworks;
pub use ticks::RandomTicks;
pub use voxel::Voxel;

use crate::edit::Edits;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::generator::{Generator, Options};
use crate::graph::Graph;
use crate::grid::{ChunkLayout, Region};
use changed_chunks::MeshDigestCache;
use file::WorldFile;
use glam::DVec3;
use history::History;
use log::EditLog;
use prediction::Predictions;
use recipe::check_graph_and_voxel;
use replication::Chain;
use rules::Rules;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use voxel_cache::VoxelCache;

/// Terrain that can be dug and built on: a graph, and the edits that have been made to its ground.
///
/// The voxel size is fixed when the world is created, and only [`World::regraph`] changes the graph, its assets, its
/// seed or its params. A world is stored in one SQLite file, or lives only in memory.
///
/// An edit shows at once in meshes, voxels and rays, but is safely on the disk only after [`World::flush`]. From an
/// edit until that flush the file is locked, and any other `World` that edits it waits for up to 10 seconds.
///
/// Edits are read from the file as they are needed. So a method that depends on them can fail with [`Error::Read`] if
/// the file is damaged or cannot be read, and with [`Error::Locked`] if a writer blocks it for too long.
///
/// ```
/// use landform::{Brush, Graph, Options, World, glam::{DVec3, IVec3}};
///
/// let mut world = World::in_memory(&Graph::parse("nodes.height = 10")?, 1.0, Options::default())?;
/// let before = world.revision();
/// world.apply(Brush::sphere([16.0, 10.0, 16.0], 4.0).removing())?;
/// assert!(!world.voxel(IVec3::new(16, 8, 16))?.is_solid());
/// assert_eq!(world.changed_chunks(before, world.region([-64.0; 3], [64.0; 3]))?.len(), 1);
/// # Ok::<(), landform::Error>(())
/// ```
pub struct World {
    unedited: Generator,
    /// A clone of `unedited` that applies the edits up to the world's revision.
    edited: Generator,
    /// Shared with the world's streams, through their [`Edits`].
    log: Arc<EditLog>,
    history: History,
    rules: Rules,
    /// The revision at which the caller began a step that it has not ended yet.
    open_step: Option<u64>,
    predictions: Predictions,
    chain: Mutex<Chain>,
    /// The hash of the graph and the voxel size, once a digest has needed it.
    recipe_hash: OnceLock<blake3::Hash>,
    voxel_cache: VoxelCache,
    mesh_digests: MeshDigestCache,
}

impl World {
    /// Creates a world without a file. `voxel` is the distance between its samples, in metres.
    ///
    /// # Errors
    ///
    /// - [`Error::Graph`] if the graph has no node named `density` or `height`.
    /// - [`Error::Input`] if `voxel` is not from 1e-9 to 1e9.
    /// - Any error of [`Generator::new`].
    pub fn in_memory(graph: &Graph, voxel: f64, options: Options) -> Result<Self> {
        check_graph_and_voxel(graph, voxel)?;
        Self::from_parts(Generator::new(graph, options)?, voxel, None)
    }

    /// Creates a world file and opens it. `voxel` is the distance between its samples, in metres.
    ///
    /// The file holds the graph with its current seed and params, and copies of its assets. It needs no other file.
    ///
    /// # Errors
    ///
    /// - Any error of [`World::in_memory`].
    /// - [`Error::Input`] if the file, or its `-journal` file, already exists. A world is never overwritten.
    /// - [`Error::Input`] if an asset is over 900 MB, or has changed since the graph was loaded.
    /// - [`Error::Write`] if the file cannot be written.
    pub fn create(path: impl AsRef<Path>, graph: &Graph, voxel: f64, options: Options) -> Result<Self> {
        check_graph_and_voxel(graph, voxel)?;
        // The back end starts first, so that no file is left behind if it cannot.
        let mut generator = Generator::new(graph, options)?;
        WorldFile::create(path.as_ref(), graph, voxel)?;
        let (file, stored_graph) = WorldFile::open(path.as_ref())?;
        generator.set_graph(&stored_graph);
        Self::from_parts(generator, voxel, Some(file))
    }

    /// Opens a world file.
    ///
    /// The world shows the edits that the file holds at this moment. Those that another `World` flushes later show
    /// only once this one makes an edit of its own.
    ///
    /// # Errors
    ///
    /// - [`Error::Read`] if the file is missing, damaged, not a world, or in a newer version of the format.
    /// - [`Error::Locked`] if a writer keeps readers out for 10 seconds.
    /// - Any error of [`Generator::new`].
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let (file, graph) = WorldFile::open(path.as_ref())?;
        Self::from_parts(Generator::new(&graph, options)?, file.voxel, Some(file))
    }

    fn from_parts(unedited: Generator, voxel: f64, file: Option<WorldFile>) -> Result<Self> {
        let log = Arc::new(EditLog::new(file, voxel)?);
        let history = log.flushed_history()?;
        let edited = unedited.with_edits(&Edits::new(log.clone(), voxel, log.revision(), history.undone().clone()));
        Ok(Self {
            unedited,
            edited,
            rules: Rules::read(&log, &history, history.undone())?,
            log,
            history,
            open_step: None,
            predictions: Predictions::default(),
            chain: Mutex::default(),
            recipe_hash: OnceLock::new(),
            voxel_cache: VoxelCache::default(),
            mesh_digests: MeshDigestCache::default(),
        })
    }

    /// Checks the whole file for damage. A world in memory always passes.
    ///
    /// [`World::open`] does this itself for a world of up to 10,000 edits. In a larger one, each edit is otherwise
    /// checked only when it is read.
    ///
    /// # Errors
    ///
    /// [`Error::Read`] if any of the file is damaged.
    pub fn verify(&self) -> Result<()> {
        self.log.verify_file()
    }

    /// The generator of the ground as it was before any edit.
    ///
    /// Use it also to get the world's graph, its back end and its statistics.
    pub fn unedited(&self) -> &Generator {
        &self.unedited
    }

    /// The distance between samples, in metres. The voxel (i, j, k) lies at (i, j, k) times this.
    pub fn voxel_size(&self) -> f64 {
        self.edits().voxel
    }

    /// A region between two corners in metres. It has the world's voxel size, as the meshing methods require.
    pub fn region(&self, min: impl Into<DVec3>, max: impl Into<DVec3>) -> Region {
        Region::new(min, max).voxel(self.voxel_size())
    }

    /// The number of edits so far, flushed or not. Undos and redos count too, and predictions do not.
    ///
    /// It names the world's current state, for a later call of [`World::changed_chunks`] or [`World::edits_since`].
    #[inline]
    pub fn revision(&self) -> u64 {
        self.edits().revision()
    }

    /// A generator of the world as it is now, with all its edits. It is cheap to make, and other threads can read it
    /// while the world is edited further. Only its streams follow those later edits.
    ///
    /// Its seed and params are fixed, and [`Generator::set_graph`] drops its edits. Its heightmap exports never resume,
    /// as those of [`World::export_heightmap`] can.
    pub fn snapshot(&self) -> Generator {
        self.edited.clone()
    }

    /// The log as it stands at the world's revision, with the predictions on top.
    fn edits(&self) -> &Edits {
        self.edited.edits.as_ref().expect("a world's edited generator always has edits")
    }

    /// The log as it stands at the world's revision, without the predictions.
    fn confirmed_edits(&self) -> Edits {
        self.edits().with_extra_strokes(Vec::new())
    }

    /// The chunks in which single voxels and random ticks are computed.
    fn layout(&self) -> ChunkLayout {
        ChunkLayout { voxel: self.voxel_size(), ..ChunkLayout::default() }
    }

    fn check_revision(&self, revision: u64) -> Result<()> {
        let current = self.revision();
        require!(revision <= current, "there is no revision {revision} yet: the world is at {current}");
        Ok(())
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("generator", &self.unedited)
            .field("revision", &self.revision())
            .finish_non_exhaustive()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        _ = self.end_step();
        _ = self.flush();
        // A stream may keep the log alive after the world, and must not keep the file locked.
        self.log.unlock_file();
    }
}
