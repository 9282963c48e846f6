//! An editable world: a graph, and an ordered log of edits on top of it.

mod changes;
mod fault;
mod file;
mod index;
mod ledger;
mod meshes;
mod metadata;
mod recent;
mod recipe;
mod ticks;

pub use ticks::RandomTicks;

use crate::edit::{BlockType, Change, Edit, Edits, require_in_range};
use crate::error::{Result, require};
use crate::generator::{Generator, Hit, Options};
use crate::graph::Graph;
use crate::grid::{ChunkKey, ChunkLayout, Region};
use crate::mesher::BlockGrid;
use file::WorldFile;
use glam::{DVec3, IVec3};
use ledger::Ledger;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use ticks::VoxelCache;

/// The file's R-trees hold edits' numbers in 32 bits.
const MAX_EDITS: u64 = 1 << 30;

/// A graph with its assets, seed, params and voxel size, and the edits made to it. It is one SQLite file, or lives in
/// memory.
///
/// An edit shows at once. [`World::flush`] puts it safely on the disk. From an edit until that flush, any other
/// writer waits.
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
    /// Without edits.
    generator: Generator,
    /// With them, at the latest revision.
    edited: Generator,
    ledger: Arc<Ledger>,
    block_types: BTreeMap<u8, BlockType>,
    voxels: VoxelCache,
    digests: changes::Digests,
}

/// One lattice point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Voxel {
    /// Negative in the ground.
    pub density: f32,
    /// Air has one too.
    pub material: u8,
}

impl Voxel {
    /// Whether it is in the ground.
    pub fn is_solid(&self) -> bool {
        self.density < 0.0
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World")
            .field("generator", &self.generator)
            .field("revision", &self.revision())
            .finish_non_exhaustive()
    }
}

impl World {
    /// A world without a file. `voxel` is the metres between its samples.
    pub fn in_memory(graph: &Graph, voxel: f64, options: Options) -> Result<Self> {
        check(graph, voxel)?;
        Self::start(Generator::new(graph, options)?, voxel, None)
    }

    /// Makes a world file, never over an existing one. It holds the graph as it is now, and copies of its assets.
    pub fn create(path: impl AsRef<Path>, graph: &Graph, voxel: f64, options: Options) -> Result<Self> {
        check(graph, voxel)?;
        // If the back end cannot start, no file is left.
        let mut generator = Generator::new(graph, options)?;
        WorldFile::create(path.as_ref(), graph, voxel)?;
        let (file, stored) = WorldFile::open(path.as_ref())?;
        generator.set_graph(&stored);
        Self::start(generator, voxel, Some(file))
    }

    /// Opens a world file as it stands. What others write to it afterwards shows from this one's next edit on.
    pub fn open(path: impl AsRef<Path>, options: Options) -> Result<Self> {
        let (file, graph) = WorldFile::open(path.as_ref())?;
        Self::start(Generator::new(&graph, options)?, file.voxel, Some(file))
    }

    fn start(generator: Generator, voxel: f64, file: Option<WorldFile>) -> Result<Self> {
        let ledger = Arc::new(Ledger::new(file, voxel));
        Ok(Self {
            edited: generator.with_edits(&Edits::new(ledger.clone(), voxel)),
            generator,
            block_types: ledger.ask_file(|file| file.block_types())?,
            voxels: VoxelCache::default(),
            digests: Default::default(),
            ledger,
        })
    }

    fn edits(&self) -> &Edits {
        self.edited.edits.as_ref().expect("it was given some")
    }

    /// Reads the whole file, and fails if any of it is damaged. Opening does that only up to 10,000 edits.
    pub fn verify(&self) -> Result<()> {
        self.ledger.ask_file(|file| file.verify())
    }

    /// The generator of the ground as it was before any edit. It also tells the graph, the back end and the work done.
    pub fn unedited(&self) -> &Generator {
        &self.generator
    }

    /// The metres between samples. Voxel (i, j, k) lies at this times (i, j, k).
    pub fn voxel_size(&self) -> f64 {
        self.edits().voxel
    }

    /// A box in metres, with the world's voxel size.
    pub fn region(&self, min: impl Into<DVec3>, max: impl Into<DVec3>) -> Region {
        Region::new(min, max).voxel(self.voxel_size())
    }

    /// The number of edits so far.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.edits().revision
    }

    /// Makes an edit, of one's own or another world's. On an error the world stays as it was.
    pub fn apply(&mut self, edit: Edit) -> Result<()> {
        let stroke = edit.stroke(self.voxel_size())?;
        require!(self.revision() < MAX_EDITS, "the world is at the limit of 2^30 edits");
        self.ledger.lock_file()?;
        if self.edits().latest_revision() > self.revision() {
            (self.block_types, self.voxels) = (self.ledger.ask_file(|file| file.block_types())?, VoxelCache::default());
        }
        if let Change::BlockType { material, block_type } = &edit.0 {
            self.block_types.insert(*material, block_type.clone());
            self.voxels = VoxelCache::default();
        }
        stroke.inspect(|stroke| self.voxels.edit(stroke, self.layout()));
        self.ledger.push(edit, stroke);
        self.edited.edits = Some(self.edits().at(self.edits().latest_revision()));
        Ok(())
    }

    /// Writes all edits so far to the file, whole or not at all. After an error they still show, and it can be tried again.
    ///
    /// Dropping a world flushes it too, but cannot report an error.
    pub fn flush(&mut self) -> Result<()> {
        self.ledger.flush()
    }

    /// The edits that came after a revision, in order. A world with the same graph that applies them is the same world.
    ///
    /// Flush before sending them, or after a crash a client may hold edits that the server has lost.
    pub fn edits_since(&self, revision: u64) -> Result<impl Iterator<Item = Result<Edit>>> {
        self.check_revision(revision)?;
        Ok((revision..self.revision()).map(|number| self.ledger.edit(number)))
    }

    fn check_revision(&self, revision: u64) -> Result<()> {
        require!(
            revision <= self.revision(),
            "there is no revision {revision} yet: the world is at {}",
            self.revision()
        );
        Ok(())
    }

    fn layout(&self) -> ChunkLayout {
        ChunkLayout { voxel: self.voxel_size(), ..ChunkLayout::default() }
    }

    /// One voxel, generated or edited. It is worked out on the CPU.
    pub fn voxel(&self, at: IVec3) -> Result<Voxel> {
        require_in_range(at.as_dvec3())?;
        let (layout, cells) = (self.layout(), IVec3::splat(self.layout().cells as i32));
        let (density, material) = self.generator.ground_at(at.as_dvec3() * layout.voxel)?;
        let replay = self.edits().replay(&ChunkKey::new(0, at.div_euclid(cells)), layout)?.unwrap_or_default();
        let (block, bit) = BlockGrid::locate(at.rem_euclid(cells));
        let page = replay.baked.page_with(&replay.strokes, block);
        let (mut density, mut material) = ([density as f32], [material.into()]);
        page.clamp(bit, false, &mut density);
        page.paint(bit, &mut material);
        Ok(Voxel { density: density[0], material: material[0] as u8 })
    }

    /// Sets one voxel. A density of minus or plus half the voxel size gives a clean cube of ground or of air.
    pub fn set_voxel(&mut self, at: IVec3, density: f32, material: u8) -> Result<()> {
        self.apply(Edit(Change::Voxel { at, density, material }))
    }

    /// As [`Generator::raycast`], through generated and edited ground alike.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        self.edited.raycast(origin, direction, reach)
    }

    /// What a material means, if that has been said.
    pub fn block_type(&self, material: u8) -> Option<&BlockType> {
        self.block_types.get(&material)
    }

    /// Says what a material means. It is an edit like any other.
    pub fn set_block_type(&mut self, material: u8, block_type: BlockType) -> Result<()> {
        self.apply(Edit(Change::BlockType { material, block_type }))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        _ = self.flush();
        // A stream may outlive the world, and must not keep its file locked.
        _ = self.ledger.ask_file(|file| {
            file.unlock();
            Ok(())
        });
    }
}

fn check(graph: &Graph, voxel: f64) -> Result<()> {
    graph.density()?;
    Region::new([0.0; 3], [1e-9; 3]).voxel(voxel).layout().map(drop)
}
