//! The terrain's state: its graph or world, and the meshes around the camera.
//!
//! A [`Scene`] follows the camera, and a world's edits, by itself. A new graph, seed or param makes all its meshes
//! *stale*, and needs a new scene. That one is filled in the background while the old one is still shown, as in double
//! buffering. Only one is filled at a time and none is abandoned for a newer change, so a slider shows results while
//! it is still being dragged.
//!
//! Once the terrain is open, an error here does not end the viewer. The last good meshes stay, and the panel shows
//! the error.

mod throughput;
mod watcher;

use super::Command;
use crate::box_flags::voxel_size;
use crate::common::{Common, is_world};
use crate::console::{self, Outcome};
use landform::glam::DVec3;
use landform::{Budget, DeviceChunk, Flush, Generator, Graph, Hit, LodPlanner, Options, Region, Result, Scene, World};
use throughput::ThroughputMeter;
use watcher::{GraphWatcher, Reload};

/// How far the terrain extends from the origin on each axis: in effect, without end.
const HALF_EXTENT_IN_VOXELS: f64 = 1e9;
/// The view distance, in voxels of the coarsest level.
const VIEW_DISTANCE_IN_VOXELS: u32 = 128;
/// The fewest and the most levels of detail that are chosen for a graph.
const DEFAULT_LEVELS: std::ops::Range<u8> = 6..16;
/// By default the view reaches this many times across the terrain, so that its far side is clear of the fog.
const VIEW_DISTANCE_IN_WIDTHS: f64 = 3.0;

pub struct Terrain<'a> {
    /// The size of the finest voxels, in metres.
    pub voxel: f64,
    /// How far from the camera chunks are meshed, in metres.
    pub view_distance: f64,

    watcher: GraphWatcher<'a>,
    /// The generator, whose graph has the values of the sliders. For a world, it is the one without the edits.
    generator: Generator,
    /// The graph as it was last loaded, without the values of the sliders.
    saved_graph: Graph,
    world: Option<World>,
    /// The world's latest flush, until it has finished.
    flush: Option<Flush>,

    region: Region,
    /// A planner that is never used itself, since each new scene needs a fresh copy.
    planner: LodPlanner,
    shown_scene: Scene<DeviceChunk>,
    /// The scene that will replace the shown one, once it has all its meshes.
    next_scene: Option<Scene<DeviceChunk>>,
    /// Whether something has changed since the newest scene was started.
    is_stale: bool,
    /// The last error in changing, editing or meshing. It stays until a change, an edit or a reload succeeds.
    error: Option<String>,
    /// Whether chunks were pending when the last update began. If so, one more update is due even if they have all
    /// come, because only that one lets the scene plan for where the camera has moved in the meantime.
    was_pending: bool,
    throughput: ThroughputMeter,
}

impl<'a> Terrain<'a> {
    /// Opens the command's graph or world. Meshing starts with the first [`Self::update`].
    pub fn open(command: &Command, common: &'a Common, options: Options) -> Outcome<Self> {
        let path = &command.source;
        let (generator, world) = if is_world(path) {
            let world = common.open_world(path, options)?;
            (world.unedited().clone(), Some(world))
        } else {
            let graph = common.load_graph(path)?;
            (Generator::new(&graph, options)?, None)
        };

        let voxel = voxel_size(command.voxel, world.as_ref(), generator.graph());
        let half_extent = HALF_EXTENT_IN_VOXELS * voxel;
        let region = Region::new([-half_extent; 3], [half_extent; 3]).voxel(voxel);
        let levels = command.lod.unwrap_or_else(|| default_levels(generator.graph(), voxel));
        let view_distance = view_distance(voxel, levels);
        let planner = LodPlanner::new(region, levels, view_distance)?;
        let shown_scene = start_scene(world.as_ref(), &generator, region, &planner)?;

        Ok(Self {
            voxel,
            view_distance,
            watcher: GraphWatcher::new(common, path, generator.graph()),
            saved_graph: generator.graph().clone(),
            generator,
            world,
            flush: None,
            region,
            planner,
            shown_scene,
            next_scene: None,
            is_stale: false,
            error: None,
            was_pending: false,
            throughput: ThroughputMeter::new(),
        })
    }

    pub fn world(&self) -> Option<&World> {
        self.world.as_ref()
    }

    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    pub fn saved_graph(&self) -> &Graph {
        &self.saved_graph
    }

    /// The meshes to draw, in no set order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = &DeviceChunk> {
        self.shown_scene.meshes()
    }

    /// The number of chunks that the newest scene is waiting for.
    pub fn pending_chunks(&self) -> usize {
        self.next_scene.as_ref().unwrap_or(&self.shown_scene).pending()
    }

    /// The speed of meshing, during the latest period in which chunks were pending.
    pub fn chunks_per_second(&self) -> f64 {
        self.throughput.chunks_per_second()
    }

    /// The error to show. One in the graph's file comes before any other.
    pub fn error(&self) -> Option<&str> {
        self.watcher.error().or(self.error.as_deref())
    }

    /// Whether [`Self::update`] has work to do even if the camera stays still.
    pub fn is_busy(&self) -> bool {
        let needs_new_scene = self.is_stale || self.next_scene.is_some();
        // After an error, the pending chunks may never come.
        let expects_chunks = (self.was_pending || self.pending_chunks() > 0) && self.error.is_none();
        needs_new_scene || expects_chunks || self.flush.is_some()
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

    /// Loads the graph again if it or one of its assets has been saved. Returns whether that was tried.
    pub fn poll_files(&mut self) -> bool {
        // A world holds its own graph and assets, and watches no file.
        if self.world.is_some() {
            return false;
        }
        match self.watcher.poll(&self.saved_graph) {
            Reload::NotDue => false,
            Reload::Failed => true,
            Reload::Loaded(graph) => {
                self.generator.set_graph(&graph);
                self.saved_graph = graph;
                self.is_stale = true;
                self.error = None;
                true
            }
        }
    }

    /// Changes the generator's graph, seed or params. If that succeeds, the terrain is meshed again.
    pub fn change_generator(&mut self, change: impl FnOnce(&mut Generator) -> Result<()>) {
        match change(&mut self.generator) {
            Ok(()) => {
                self.is_stale = true;
                self.error = None;
            }
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    /// Changes a world, and starts saving it. For a graph it does nothing.
    pub fn change_world(&mut self, change: impl FnOnce(&mut World) -> Result<()>) {
        let Some(world) = &mut self.world else { return };
        // An earlier error may have stopped the scene's stream, which would then never show this change.
        if self.error.take().is_some() {
            self.is_stale = true;
        }
        match change(world).and_then(|()| world.flush_in_background()) {
            // It also writes whatever the flush before it could not.
            Ok(flush) => self.flush = Some(flush),
            Err(error) => self.error = Some(error.to_string()),
        }
    }

    /// Takes in the meshes that are ready, and asks for those that a camera at `eye` needs. It does not wait for them.
    pub fn update(&mut self, eye: DVec3) {
        let streamed_chunks = self.generator.stats().streamed_chunks;
        self.was_pending = self.pending_chunks() > 0;
        if self.was_pending {
            self.throughput.measure(streamed_chunks);
        } else {
            self.throughput.restart(streamed_chunks);
        }

        if let Err(error) = self.update_scenes(eye) {
            self.next_scene = None;
            // The first error is the cause. Later ones may only say that the stream has stopped.
            if self.error.is_none() {
                self.error = Some(error.to_string());
            }
        }
        if let Some(Err(error)) = self.flush.take_if(|flush| flush.is_finished()).map(Flush::wait) {
            self.error = Some(error.to_string());
        }
        console::warn_all(self.generator.take_warnings());
    }

    fn update_scenes(&mut self, eye: DVec3) -> Result<()> {
        if self.is_stale && self.next_scene.is_none() {
            // The flag is cleared first, so that a scene which cannot start is not tried again in every frame.
            self.is_stale = false;
            self.next_scene = Some(start_scene(self.world.as_ref(), &self.generator, self.region, &self.planner)?);
        }
        let newest_scene = self.next_scene.as_mut().unwrap_or(&mut self.shown_scene);
        newest_scene.update(eye)?;
        if let Some(complete) = self.next_scene.take_if(|scene| scene.pending() == 0) {
            self.shown_scene = complete;
        }
        Ok(())
    }
}

fn view_distance(voxel: f64, levels: u8) -> f64 {
    let coarsest_level = levels - 1;
    voxel * f64::from(VIEW_DISTANCE_IN_VOXELS << coarsest_level)
}

/// Enough levels of detail for the width of the graph's extent, or of its planet.
fn default_levels(graph: &Graph, voxel: f64) -> u8 {
    let extent_width = graph.extent().map(|extent| (extent.max - extent.min).max_element());
    let width = extent_width.or(graph.sea_radius().map(|radius| 2.0 * radius)).unwrap_or(0.0);
    let sees_across = |&levels: &u8| view_distance(voxel, levels) >= VIEW_DISTANCE_IN_WIDTHS * width;
    DEFAULT_LEVELS.into_iter().find(sees_across).unwrap_or(DEFAULT_LEVELS.end)
}

/// Starts an empty scene of the world if there is one, and otherwise of the generator.
fn start_scene(
    world: Option<&World>,
    generator: &Generator,
    region: Region,
    planner: &LodPlanner,
) -> Result<Scene<DeviceChunk>> {
    let stream = match world {
        Some(world) => world.stream_on_device(region, Budget::default())?,
        None => generator.stream_on_device(region, Budget::default())?,
    };
    Scene::new(planner.clone(), stream)
}
