//! The meshes in view, kept up with the graph's file, the sliders and the edits.

use super::Command;
use crate::common::{Common, is_world};
use crate::console::Outcome;
use landform::glam::DVec3;
use landform::{Budget, DeviceChunk, Edit, Generator, Graph, Hit, LodPlanner, Options, Region, Result, Scene, World};
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Each file's time and length, if it is there.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Terrain<'a> {
    common: &'a Common,
    path: PathBuf,
    stamps: Stamps,
    pub generator: Generator,
    /// As it was last saved, without the sliders.
    pub saved: Graph,
    pub world: Option<World>,
    pub voxel: f64,
    /// How far the view reaches, in metres.
    pub reach: f64,
    region: Region,
    planner: LodPlanner,
    pub shown: Scene<DeviceChunk>,
    /// It takes over once it is whole. One is made at a time, so a slider that is dragged still shows results.
    coming: Option<Scene<DeviceChunk>>,
    is_stale: bool,
    /// It stays until the next change that works.
    error: Option<String>,
    /// Why the file does not load, and when that was last tried. The cause may be an asset that is not there yet.
    fault: Option<(String, Instant)>,
    /// The update that ends one change is followed by another, which may start the next.
    was_busy: bool,
    /// Chunks a second while it was last busy, and the time and the count when that began.
    pub rate: f64,
    busy_since: (Instant, u64),
}

fn scene(
    world: Option<&World>,
    generator: &Generator,
    region: Region,
    planner: &LodPlanner,
) -> Result<Scene<DeviceChunk>> {
    let stream = match world {
        Some(world) => world.stream_on_device(region, Budget::default()),
        None => generator.stream_on_device(region, Budget::default()),
    };
    Scene::new(planner.clone(), stream?)
}

impl<'a> Terrain<'a> {
    pub fn open(command: &Command, common: &'a Common, options: Options) -> Outcome<Self> {
        let path = command.source.clone();
        let world = is_world(&path).then(|| common.world(&path, options.clone())).transpose()?;
        let generator = match &world {
            Some(world) => world.unedited().clone(),
            None => Generator::new(&common.load(&path)?, options)?,
        };
        let voxel = command.voxel.or(world.as_ref().map(World::voxel_size)).unwrap_or(1.0);
        let (region, reach) =
            (Region::new([-1e9 * voxel; 3], [1e9 * voxel; 3]).voxel(voxel), voxel * f64::from(64 << command.lod));
        let planner = LodPlanner::new(region, command.lod, reach)?;

        let mut terrain = Self {
            saved: generator.graph().clone(),
            shown: scene(world.as_ref(), &generator, region, &planner)?,
            stamps: Stamps::new(),
            coming: None,
            is_stale: false,
            error: None,
            fault: None,
            was_busy: false,
            rate: 0.0,
            busy_since: (Instant::now(), 0),
            common,
            path,
            generator,
            world,
            voxel,
            reach,
            region,
            planner,
        };
        terrain.stamps = terrain.stamp();
        Ok(terrain)
    }

    fn stamp(&self) -> Stamps {
        let files = [self.path.as_path()].into_iter().chain(self.saved.asset_files());
        files.map(|path| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()).collect()
    }

    /// Loads the graph again if it or an asset has been saved, and says so. Polling sees every editor's way of saving.
    pub fn watch(&mut self) -> bool {
        let stamps = self.stamp();
        let is_due = self.fault.as_ref().is_some_and(|(_, tried)| tried.elapsed() > RETRY_AFTER);
        if self.world.is_some() || stamps == self.stamps && !is_due {
            return false;
        }
        self.stamps = stamps;
        let loaded = self.common.load(&self.path).map(|graph| {
            self.generator.set_graph(&graph);
            (self.saved, self.is_stale, self.error) = (graph, true, None);
        });
        self.fault = loaded.err().map(|error| (error.to_string(), Instant::now()));
        true
    }

    pub fn error(&self) -> Option<&String> {
        self.fault.as_ref().map(|(message, _)| message).or(self.error.as_ref())
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Generator) -> Result<()>) {
        self.error = change(&mut self.generator).err().map(|error| error.to_string());
        self.is_stale |= self.error.is_none();
    }

    pub fn raycast(&self, from: DVec3, way: DVec3, reach: f64) -> Result<Option<Hit>> {
        self.world
            .as_ref()
            .map_or_else(|| self.generator.raycast(from, way, reach), |world| world.raycast(from, way, reach))
    }

    /// Edits a world where a ray meets it, and saves that at once.
    pub fn edit(&mut self, from: DVec3, way: DVec3, edit_at: impl FnOnce(DVec3) -> Edit) {
        let Some(world) = &mut self.world else { return };
        let edited = world
            .raycast(from, way, self.reach)
            .and_then(|hit| hit.map_or(Ok(()), |hit| world.apply(edit_at(hit.position))));
        // An error may have stopped the stream.
        self.is_stale |= self.error.is_some();
        self.error = edited.and_then(|()| world.flush()).err().map(|error| error.to_string());
    }

    pub fn pending(&self) -> usize {
        self.coming.as_ref().unwrap_or(&self.shown).pending()
    }

    pub fn is_busy(&self) -> bool {
        self.is_stale || self.coming.is_some() || (self.was_busy || self.pending() > 0) && self.error.is_none()
    }

    pub fn update(&mut self, eye: DVec3) {
        let made = self.generator.stats().streamed_chunks;
        self.was_busy = self.pending() > 0;
        if !self.was_busy {
            self.busy_since = (Instant::now(), made);
        } else if made > self.busy_since.1 {
            self.rate = (made - self.busy_since.1) as f64 / self.busy_since.0.elapsed().as_secs_f64();
        }
        if let Err(error) = self.advance(eye) {
            self.coming = None;
            self.error.get_or_insert(error.to_string());
        }
        crate::console::warn(self.generator.take_warnings());
    }

    fn advance(&mut self, eye: DVec3) -> Result<()> {
        if self.coming.is_none() && std::mem::take(&mut self.is_stale) {
            self.coming = Some(scene(self.world.as_ref(), &self.generator, self.region, &self.planner)?);
        }
        self.coming.as_mut().unwrap_or(&mut self.shown).update(eye)?;
        if let Some(whole) = self.coming.take_if(|scene| scene.pending() == 0) {
            self.shown = whole;
        }
        Ok(())
    }
}
