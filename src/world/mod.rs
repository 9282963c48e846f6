//! An editable world: a graph, and an ordered log of edits on top of it.
//!
//! No voxels are stored. They are generated from the graph when they are needed, and the edits are replayed over them.
//!
//! - A *revision* is a count of edits, and so names one state of the world.
//! - A *stroke* is the shape and the effect of an edit that changes the ground.
//! - To *flush* is to move the edits that are only in memory into the world's file.
//!
//! This file opens a world and applies edits to it. `edit_log.rs` holds the edits, in `file/` and in `unflushed.rs`.
//! Meshes, single voxels, metadata and random ticks each have a file that adds their methods to [`World`].

mod changed_chunks;
mod edit_log;
mod fault;
mod file;
mod meshes;
mod metadata;
mod recipe;
mod ticks;
mod unflushed;
mod voxel;
mod voxel_cache;

pub use ticks::RandomTicks;
pub use voxel::Voxel;

use crate::edit::{BlockType, Change, Edit, Edits};
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::generator::{Generator, Hit, Options};
use crate::graph::Graph;
use crate::grid::{ChunkLayout, Region};
use changed_chunks::DigestCache;
use edit_log::EditLog;
use file::WorldFile;
use glam::DVec3;
use recipe::check_graph_and_voxel;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use voxel_cache::VoxelCache;

/// The most edits in a world. The file's R-trees hold an edit's number as a signed 32-bit integer.
const MAX_EDITS: u64 = 1 << 30;

/// Terrain that can be dug and built on: a graph, and the edits that have been made to its ground.
///
/// The graph, its assets, seed and params, and the voxel size are fixed when the world is created. A world is stored
/// in one SQLite file, or lives only in memory.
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
    /// The current block type of each material that has one.
    block_types: BTreeMap<u8, BlockType>,
    voxel_cache: VoxelCache,
    digests: DigestCache,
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
        let log = Arc::new(EditLog::new(file, voxel));
        let edited = unedited.with_edits(&Edits::new(log.clone(), voxel));
        let block_types = log.flushed_block_types()?;
        Ok(Self {
            unedited,
            edited,
            log,
            block_types,
            voxel_cache: VoxelCache::default(),
            digests: DigestCache::default(),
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

    /// The number of edits so far, flushed or not.
    ///
    /// It names the world's current state, for a later call of [`World::changed_chunks`] or [`World::edits_since`].
    #[inline]
    pub fn revision(&self) -> u64 {
        self.edits().revision
    }

    /// Applies an edit, which may come from a [`Brush`](crate::Brush) or from another world.
    ///
    /// The first edit after opening or flushing locks the file. It also takes in the edits that other writers have
    /// flushed meanwhile, so the revision may rise by more than one.
    ///
    /// # Errors
    ///
    /// After an error the world is as it was.
    ///
    /// - [`Error::Input`] if the edit is invalid or past a limit, or if the world already has 2^30 edits.
    /// - [`Error::Locked`] if another writer holds the file's lock for 10 seconds.
    /// - [`Error::Write`] if the file cannot be locked, or another writer has changed it since a flush failed.
    pub fn apply(&mut self, edit: Edit) -> Result<()> {
        let stroke = edit.to_stroke(self.voxel_size())?;
        require!(self.revision() < MAX_EDITS, "the world is at the limit of 2^30 edits");

        // Catch up with other writers.
        self.log.become_writer()?;
        if self.edits().latest_revision() > self.revision() {
            self.block_types = self.log.flushed_block_types()?;
            self.voxel_cache = VoxelCache::default();
        }

        // Update what is derived from the edits.
        if let Change::BlockType { material, block_type } = edit.change() {
            self.block_types.insert(*material, block_type.clone());
            // The cache knows which voxels are tickable, and that may have changed anywhere.
            self.voxel_cache = VoxelCache::default();
        }
        if let Some(stroke) = &stroke {
            self.voxel_cache.apply(stroke, self.layout());
        }

        self.log.push(edit, stroke);
        let latest = self.edits().latest_revision();
        self.edited.edits = Some(self.edits().at_revision(latest));
        Ok(())
    }

    /// Writes all unflushed edits to the file, and unlocks it. For a world in memory it does nothing.
    ///
    /// The write is atomic: after a crash, the file holds either all of these edits or none. Dropping a world flushes
    /// it too, but cannot report an error.
    ///
    /// # Errors
    ///
    /// [`Error::Write`] if the file cannot be written, as on a full disk, or [`Error::Locked`] if another process
    /// blocks it for 10 seconds. The edits then still show, and the flush can be tried again.
    pub fn flush(&mut self) -> Result<()> {
        self.log.flush()
    }

    /// The edits that came after a revision, oldest first.
    ///
    /// Use it to replicate a world. Another one with the same graph, seed, params and voxel size that applies the same
    /// edits has the same contents. Flush before sending them, or after a crash a client may hold edits that the server
    /// has lost.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `revision` is past the world's. An item is an error if that edit cannot be read.
    pub fn edits_since(&self, revision: u64) -> Result<impl Iterator<Item = Result<Edit>>> {
        self.check_revision(revision)?;
        Ok((revision..self.revision()).map(|number| self.log.edit(number)))
    }

    /// Finds the first ground within `reach` metres along a ray, whether it was generated or added by an edit.
    ///
    /// In all else it is like [`Generator::raycast`].
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the direction is zero or not finite, the reach is negative, or either end of the ray is
    /// more than 2^30 m from the origin along an axis.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        self.edited.raycast(origin, direction, reach)
    }

    /// The block type of a material, or `None` if none has been set.
    pub fn block_type(&self, material: u8) -> Option<&BlockType> {
        self.block_types.get(&material)
    }

    /// Sets the block type of a material, in place of any that it had. This counts as an edit.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the name is over 16 MiB, and any error of [`World::apply`].
    pub fn set_block_type(&mut self, material: u8, block_type: BlockType) -> Result<()> {
        self.apply(Edit(Change::BlockType { material, block_type }))
    }

    /// The log as it stands at the world's revision.
    fn edits(&self) -> &Edits {
        self.edited.edits.as_ref().expect("a world's edited generator always has edits")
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
        _ = self.flush();
        // A stream may keep the log alive after the world, and must not keep the file locked.
        self.log.unlock_file();
    }
}
