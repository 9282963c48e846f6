//! The terrain's meshes around the camera, for a graph or a world.
//!
//! A [`Scene`] follows the camera, and a world's edits, by itself. But a new graph, seed or param needs all new meshes,
//! which take a second or so on a CPU. So a change is shown twice, and each time the old meshes stay until the new ones
//! are ready, as in double buffering:
//!
//! ```text
//! change ──▶ draft: coarse, and only what is in view ──▶ a pause with no change ──▶ scene: all of it
//! ```
//!
//! A newer change abandons a scene, but waits for a draft. So a slider shows results while it is still being dragged.
//!
//! An error here does not close the window. The last good meshes stay, and the window shows the error.

mod detail;
mod draft;
mod throughput;

pub use detail::Detail;

use super::camera::Camera;
use super::disposal::Disposal;
use crate::console;
use draft::Draft;
use landform::glam::DVec3;
use landform::{Budget, DeviceChunk, Error, Flush, Generator, Hit, Result, Scene, World};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use throughput::ThroughputMeter;

/// How long after a draft the real meshes start. A batch of those cannot be interrupted, and would delay another draft.
const PAUSE_AFTER_DRAFT: Duration = Duration::from_millis(120);
/// A draft that takes longer than this is shown piece by piece, over the old meshes.
const MAX_WAIT_FOR_DRAFT: Duration = Duration::from_millis(48);
/// How often to look for the meshes of a draft, and for any others.
const DRAFT_POLL_INTERVAL: Duration = Duration::from_millis(8);
const SCENE_POLL_INTERVAL: Duration = Duration::from_millis(30);
/// The memory for a scene's meshes, for each cell along a chunk's side.
const POOL_BYTES_PER_CELL: usize = 8 << 20;
const CHUNKS_PER_POLL: usize = 1024;

/// No two terrains share a version, so one renderer can serve them in turn.
static NEXT_VERSION: AtomicU64 = AtomicU64::new(0);

/// Who looks at the terrain.
pub struct Observer {
    pub camera: Camera,
    /// The view's width over its height.
    pub aspect_ratio: f64,
    /// Where a scene's voxels are finest.
    pub focus: DVec3,
}

pub struct Terrain {
    /// The newest generator. For a world, it is the one without the edits.
    generator: Generator,
    detail: Detail,
    world: Option<World>,
    /// The world's latest flush, until it has finished.
    flush: Option<Flush>,

    shown: Meshes,
    /// The newest change, until its draft starts.
    wanted_draft: Option<(Generator, Detail)>,
    next_draft: Option<Draft>,
    shows_partial_draft: bool,
    /// Whether the generator still needs a scene, which starts once the pause after any draft is over.
    wants_scene: bool,
    next_scene: Option<Scene<DeviceChunk>>,
    /// When the pause after the latest draft ends, until it has.
    pause_end: Option<Instant>,
    version: u64,
    disposal: Disposal,

    /// The last error in changing, editing or meshing. It stays until a change or an edit succeeds.
    error: Option<String>,
    /// Whether chunks were pending when the last update began. If so, one more update is due even if they have all
    /// come, because only that one lets the scene plan for where the camera has moved in the meantime.
    was_pending: bool,
    throughput: ThroughputMeter,
}

pub struct ShownMesh<'a> {
    pub chunk: &'a DeviceChunk,
    /// The chunk's side, in metres.
    pub side: f64,
}

impl<'a> ShownMesh<'a> {
    fn new(chunk: &'a DeviceChunk, detail: Detail) -> Self {
        Self { chunk, side: detail.chunk_side(chunk.key.level) }
    }

    pub fn center(&self) -> DVec3 {
        self.chunk.origin + self.side / 2.0
    }
}

enum Meshes {
    None,
    Draft(Box<Draft>),
    Scene(Box<Scene<DeviceChunk>>, Detail),
}

impl Terrain {
    /// A terrain that has no meshes until it is asked to [`draft`](Self::draft) or [`refine`](Self::refine) some.
    pub fn new(generator: Generator, world: Option<World>, detail: Detail) -> Self {
        Self {
            generator,
            detail,
            world,
            flush: None,
            shown: Meshes::None,
            wanted_draft: None,
            next_draft: None,
            shows_partial_draft: false,
            wants_scene: false,
            next_scene: None,
            pause_end: None,
            version: NEXT_VERSION.fetch_add(1, Ordering::Relaxed),
            disposal: Disposal::default(),
            error: None,
            was_pending: false,
            throughput: ThroughputMeter::new(),
        }
    }

    pub fn world(&self) -> Option<&World> {
        self.world.as_ref()
    }

    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    pub fn detail(&self) -> Detail {
        self.detail
    }

    /// The size of the finest voxels, in metres.
    pub fn voxel(&self) -> f64 {
        self.detail.voxel
    }

    pub fn view_distance(&self) -> f64 {
        self.detail.view_distance
    }

    /// A number that changes whenever the meshes to draw do.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The meshes to draw, in no set order.
    pub fn meshes(&self) -> Vec<ShownMesh<'_>> {
        let mut meshes: Vec<ShownMesh> = match &self.shown {
            Meshes::None => Vec::new(),
            Meshes::Draft(draft) => draft.meshes.iter().map(|chunk| ShownMesh::new(chunk, draft.detail)).collect(),
            Meshes::Scene(scene, detail) => scene.meshes().map(|chunk| ShownMesh::new(chunk, *detail)).collect(),
        };
        if let Some(draft) = self.partial_draft() {
            meshes.retain(|old| !draft.covers(old.center()));
            meshes.extend(draft.meshes.iter().map(|chunk| ShownMesh::new(chunk, draft.detail)));
        }
        meshes
    }

    /// Whether the meshes at a point are those of the latest change.
    pub fn is_current_at(&self, point: DVec3) -> bool {
        let is_drafted = self.next_draft.is_none() || self.partial_draft().is_some_and(|draft| draft.covers(point));
        self.wanted_draft.is_none() && is_drafted
    }

    /// The draft that is being made, if it takes so long that its near part is shown first.
    fn partial_draft(&self) -> Option<&Draft> {
        self.next_draft.as_ref().filter(|_| self.shows_partial_draft)
    }

    /// The number of chunks that have been asked for, and have not come.
    pub fn pending_chunks(&self) -> usize {
        let shown = match &self.shown {
            Meshes::None => 0,
            Meshes::Draft(draft) => draft.pending(),
            Meshes::Scene(scene, _) => scene.pending(),
        };
        let next = self.next_draft.as_ref().map(Draft::pending).or(self.next_scene.as_ref().map(Scene::pending));
        next.unwrap_or(shown)
    }

    /// The speed of meshing, during the latest period in which chunks were pending.
    pub fn chunks_per_second(&self) -> f64 {
        self.throughput.chunks_per_second()
    }

    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Whether the latest draft has yet to be shown.
    pub fn is_drafting(&self) -> bool {
        self.wanted_draft.is_some() || self.next_draft.is_some()
    }

    /// Whether more changes may be on their way, so that slow work should wait.
    pub fn is_changing(&self) -> bool {
        self.is_drafting() || self.pause_end.is_some()
    }

    /// Whether [`Self::update`] has work to do even if the camera stays still.
    pub fn is_busy(&self) -> bool {
        let needs_new_meshes = self.is_changing() || self.wants_scene || self.next_scene.is_some();
        // After an error, the pending chunks may never come.
        let expects_chunks = (self.was_pending || self.pending_chunks() > 0) && self.error.is_none();
        needs_new_meshes || expects_chunks || self.flush.is_some()
    }

    /// Finds where a ray first meets the ground, with a world's edits, within `max_distance` metres.
    pub fn raycast(&self, origin: DVec3, direction: DVec3, max_distance: f64) -> Result<Option<Hit>> {
        match &self.world {
            Some(world) => world.raycast(origin, direction, max_distance),
            None => self.generator.raycast(origin, direction, max_distance),
        }
    }

    /// The density at each point, with a world's edits.
    pub fn densities(&self, points: &[DVec3]) -> Result<Vec<f64>> {
        match &self.world {
            Some(world) => world.sample(&["density"], points),
            None => self.generator.sample(&["density"], points),
        }
    }

    /// Shows another generator's terrain as soon as possible, in chunks of `chunk_cells` that fill the usual space.
    ///
    /// The draft stays until [`Self::refine`] is called.
    pub fn draft(&mut self, generator: Generator, detail: Detail, chunk_cells: u32) {
        let voxel = detail.voxel * f64::from(detail::DEFAULT_CHUNK_CELLS) / f64::from(chunk_cells);
        self.wanted_draft = Some((generator.clone(), Detail { voxel, chunk_cells, ..detail }));
        self.refine(generator, detail);
        self.wants_scene = false;
    }

    /// Gives up the draft that is being made, so that the next one need not wait for it.
    pub fn abandon_draft(&mut self) {
        self.next_draft = None;
    }

    /// Shows another generator's terrain in full, once all of it is ready.
    pub fn refine(&mut self, generator: Generator, detail: Detail) {
        self.generator = generator;
        self.detail = detail;
        if let Some(unfinished) = self.next_scene.take() {
            self.disposal.dispose_of(unfinished);
        }
        self.wants_scene = true;
        self.error = None;
    }

    /// Changes a world, and starts saving it. For a graph it does nothing.
    pub fn change_world(&mut self, change: impl FnOnce(&mut World) -> Result<()>) {
        let Some(world) = &mut self.world else { return };
        // An earlier error may have stopped the scene's stream, which would then never show this change.
        if self.error.take().is_some() {
            self.wants_scene = true;
        }
        match change(world).and_then(|()| world.flush_in_background()) {
            // It also writes whatever the flush before it could not.
            Ok(flush) => self.flush = Some(flush),
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    /// Takes in the meshes that are ready, and asks for those that an observer needs. It does not wait for them.
    pub fn update(&mut self, observer: &Observer) {
        let streamed_chunks = self.generator.stats().streamed_chunks;
        self.was_pending = self.pending_chunks() > 0;
        if self.was_pending {
            self.throughput.measure(streamed_chunks);
        } else {
            self.throughput.restart(streamed_chunks);
        }

        let updated = self.update_drafts(observer).and_then(|()| self.update_scenes(observer.focus));
        if matches!(updated, Err(Error::PoolFull)) && self.detail.chunk_cells > detail::DEFAULT_CHUNK_CELLS {
            // The usual chunks make a quarter as many triangles.
            self.refine(self.generator.clone(), Detail { chunk_cells: detail::DEFAULT_CHUNK_CELLS, ..self.detail });
        } else if let Err(error) = updated {
            self.next_draft = None;
            self.next_scene = None;
            // The first error is the cause. Later ones may only say that the stream has stopped.
            self.error.get_or_insert_with(|| match error {
                Error::PoolFull => "this terrain has too many triangles to show; try a larger --voxel".into(),
                _ => error.to_string(),
            });
        }
        if let Some(Err(error)) = self.flush.take_if(|flush| flush.is_finished()).map(Flush::wait) {
            self.error = Some(error.to_string());
        }
        console::warn_all(self.generator.take_warnings());
    }

    /// Asks egui for the frame in which the next update is due, if one is.
    pub fn request_update(&self, context: &egui::Context) {
        if self.is_busy() {
            let interval = if self.is_drafting() { DRAFT_POLL_INTERVAL } else { SCENE_POLL_INTERVAL };
            context.request_repaint_after(interval);
        }
    }

    fn update_drafts(&mut self, observer: &Observer) -> Result<()> {
        if let Some(draft) = &mut self.next_draft {
            let has_new_meshes = draft.receive()?;
            if draft.started.elapsed() >= MAX_WAIT_FOR_DRAFT && (has_new_meshes || !self.shows_partial_draft) {
                self.shows_partial_draft = true;
                self.bump_version();
            }
        }
        if let Some(complete) = self.next_draft.take_if(|draft| draft.pending() == 0) {
            self.show(Meshes::Draft(Box::new(complete)));
            self.pause_end = Some(Instant::now() + PAUSE_AFTER_DRAFT);
        }
        if self.next_draft.is_none()
            && let Some((generator, detail)) = self.wanted_draft.take()
        {
            self.shows_partial_draft = false;
            self.next_draft = Some(Draft::start(&generator, detail, observer)?);
        }
        self.pause_end.take_if(|end| *end <= Instant::now());

        if !self.is_changing()
            && let Meshes::Draft(draft) = &mut self.shown
        {
            draft.request_the_rest()?;
            if draft.receive()? {
                self.bump_version();
            }
        }
        Ok(())
    }

    fn update_scenes(&mut self, focus: DVec3) -> Result<()> {
        if self.is_changing() {
            return Ok(());
        }
        // The flag is cleared first, so that a scene which cannot start is not tried again in every frame.
        if std::mem::take(&mut self.wants_scene) {
            self.next_scene = Some(self.start_scene()?);
        }
        if let Some(scene) = &mut self.next_scene {
            scene.update(focus)?;
            // With nothing else to see, the meshes are shown as they come.
            let has_nothing = matches!(self.shown, Meshes::None);
            if let Some(ready) = self.next_scene.take_if(|scene| scene.pending() == 0 || has_nothing) {
                self.show(Meshes::Scene(Box::new(ready), self.detail));
            }
        } else if let Meshes::Scene(scene, _) = &mut self.shown {
            let updated = scene.update(focus);
            if !scene.changes().shown.is_empty() || !scene.changes().hidden.is_empty() {
                self.bump_version();
            }
            updated?;
        }
        Ok(())
    }

    /// Starts an empty scene of the world if there is one, and otherwise of the generator.
    fn start_scene(&self) -> Result<Scene<DeviceChunk>> {
        let region = self.detail.region();
        let pool_bytes = POOL_BYTES_PER_CELL * self.detail.chunk_cells as usize;
        let budget = Budget::default().bytes(pool_bytes).chunks_per_poll(CHUNKS_PER_POLL);
        let stream = match &self.world {
            Some(world) => world.stream_on_device(region, budget)?,
            None => self.generator.stream_on_device(region, budget)?,
        };
        Scene::new(self.detail.planner()?, stream)
    }

    fn show(&mut self, meshes: Meshes) {
        self.disposal.dispose_of(std::mem::replace(&mut self.shown, meshes));
        self.bump_version();
    }

    fn bump_version(&mut self) {
        self.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
    }
}
