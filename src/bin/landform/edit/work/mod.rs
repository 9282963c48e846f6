//! Keeps the terrain and the previews in step with the text, on other threads. The window never waits for any of it.
//!
//! ```text
//! text ──▶ load ──▶ errors
//!            ├────▶ a draft of the terrain ──▶ survey: thumbnails ──▶ full erosion ──▶ terrain and thumbnails again
//!            └────▶ a map or a slice
//! ```
//!
//! A newer text cancels the work for an older one. The exception is a drag, in which each draft is finished before the
//! next begins: otherwise none would ever be seen.
//!
//! | module | its job |
//! |---|---|
//! | [`worker`], [`resources`] | a thread that does only the newest of its jobs; what all those share |
//! | [`load`], [`version`] | turning text into generators, even if some of it is broken |
//! | [`survey`], [`plane`], [`scale`] | thumbnails; maps and slices; values as colours |
//! | [`probe`](mod@probe) | what lies under the pointer |
//! | [`export`], [`gallery`] | writing files; the templates' pictures |

pub mod export;
pub mod gallery;
mod load;
pub mod plane;
mod probe;
mod resources;
pub mod scale;
pub mod survey;
mod version;
mod worker;

pub use load::Request;
pub use probe::{Aim, Reading};
pub use resources::{PROGRESS_INTERVAL, Progress, Resources};
pub use version::Paint;

use super::document::TerrainBox;
use crate::window::stamps::Stamps;
use crate::window::terrain::{Detail, Observer, Terrain};
use landform::{Backend, Diagnostic, Generator, Graph};
use load::{Appearance, LoadReply, Loaded, TerrainChange, TerrainGenerators};
use plane::{Plane, PlaneView};
use probe::probe;
use std::path::PathBuf;
use std::sync::Arc;
use survey::{Survey, SurveyJob, SurveyReply};
use version::Version;
use worker::Worker;

/// The cells along a chunk's side in the finished terrain. An editor is looked at from afar, so it has more than usual.
const FINE_CHUNK_CELLS: u32 = 64;
/// The same in a draft that follows a slider on the CPU, and in any other.
const QUICK_DRAFT_CHUNK_CELLS: u32 = 16;
const DRAFT_CHUNK_CELLS: u32 = 32;

/// The results for one document, as far as they have come.
pub struct Previews {
    pub terrain: Option<Terrain>,
    /// The errors of the latest text that has been checked.
    pub errors: Vec<Diagnostic>,
    pub checked_text: Option<Arc<str>>,
    /// The box around the terrain, once that has been found.
    pub terrain_box: Option<TerrainBox>,
    pub survey: Option<Survey>,
    pub plane: Option<Plane>,
    pub reading: Option<Reading>,
    /// How often an asset's file has changed.
    pub asset_changes: u64,

    resources: Resources,
    loader: Worker<Request, LoadReply>,
    surveyor: Worker<SurveyJob, SurveyReply>,
    plane_maker: Worker<(Generator, TerrainBox, PlaneView), Plane>,
    prober: Worker<(Generator, Aim), Option<Reading>>,

    requested: Option<Request>,
    requested_plane: Option<PlaneView>,
    requested_aim: Option<Aim>,
    /// The newest version whose maps are all computed, so that sampling it is quick.
    ready: Option<Version>,
    /// A survey that waits for the draft to be shown.
    next_survey: Option<SurveyJob>,
    /// The terrain that waits for the survey to finish its erosion.
    next_terrain: Option<(Generator, Detail)>,
    /// What the shown terrain was made from. While that stays the same, it needs no new meshes.
    appearance: Option<Appearance>,
    /// Whether the terrain is only a draft, with no full one asked for.
    is_terrain_unfinished: bool,
    /// Whether a drag has changed the terrain since its box was found.
    is_terrain_box_stale: bool,
    asset_stamps: Stamps,
}

impl Previews {
    pub fn new(resources: &Resources) -> Self {
        let context = &resources.context;
        let mut loader = load::TextLoader::new(resources);
        Self {
            terrain: None,
            errors: Vec::new(),
            checked_text: None,
            terrain_box: None,
            survey: None,
            plane: None,
            reading: None,
            resources: resources.clone(),
            loader: Worker::spawn(context, move |request, task| loader.load(&request, task)),
            surveyor: Worker::spawn(context, survey::run),
            plane_maker: Worker::spawn(context, plane::run),
            prober: Worker::spawn(context, |(generator, aim), task| task.reply(probe(&generator, &aim))),
            requested: None,
            requested_plane: None,
            requested_aim: None,
            ready: None,
            next_survey: None,
            next_terrain: None,
            appearance: None,
            is_terrain_unfinished: false,
            is_terrain_box_stale: false,
            asset_stamps: Stamps::default(),
            asset_changes: 0,
        }
    }

    /// Takes in what the threads have finished.
    pub fn receive(&mut self) {
        for reply in self.loader.replies() {
            match reply {
                LoadReply::Checked { text, errors, asset_files } => {
                    self.asset_stamps.watch(asset_files.iter().map(PathBuf::as_path));
                    self.checked_text = Some(text);
                    self.errors = errors;
                }
                LoadReply::Loaded(loaded) => self.show(*loaded),
                LoadReply::LastGood(generators) => self.show_terrain(*generators, false),
            }
        }
        for reply in self.surveyor.replies() {
            match reply {
                SurveyReply::Surveyed(survey) => {
                    self.terrain_box = Some(survey.terrain_box);
                    self.survey = Some(survey);
                    self.widen_view();
                }
                SurveyReply::MapsComputed(version) => {
                    self.set_ready(version);
                    if let (Some(terrain), Some((generator, detail))) = (&mut self.terrain, self.next_terrain.take()) {
                        self.is_terrain_unfinished = false;
                        terrain.draft(generator.on_cpu(), detail, DRAFT_CHUNK_CELLS);
                        terrain.refine(generator, detail);
                    }
                }
            }
        }
        if let Some(plane) = self.plane_maker.replies().pop() {
            self.plane = Some(plane);
        }
        if let Some(reading) = self.prober.replies().pop() {
            self.reading = reading;
        }
    }

    fn show(&mut self, loaded: Loaded) {
        self.terrain_box = loaded.terrain_box.or(self.terrain_box);
        self.next_terrain = None;
        match loaded.terrain {
            TerrainChange::KeepLastGood => {}
            TerrainChange::Remove => {
                self.terrain = None;
                self.appearance = None;
            }
            TerrainChange::Show(generators) => self.show_terrain(*generators, loaded.full.is_some()),
        }

        // The thumbnails keep their frame in a drag, so that they can be compared.
        self.is_terrain_box_stale = self.requested.as_ref().is_some_and(|request| request.is_dragging);
        let keeps_terrain_box = self.is_terrain_box_stale || loaded.terrain_box.is_some();
        let terrain_box = self.terrain_box.unwrap_or_default();
        self.next_survey =
            Some(SurveyJob { quick: loaded.quick.clone(), full: loaded.full, terrain_box, keeps_terrain_box });
        self.set_ready(loaded.quick);
    }

    fn show_terrain(&mut self, generators: TerrainGenerators, waits_for_maps: bool) {
        let TerrainGenerators { draft, finished, appearance } = generators;
        let detail = self.detail_for(finished.graph());
        let terrain = self.terrain.get_or_insert_with(|| Terrain::new(finished.clone(), None, detail));
        let looks_different = self.appearance.as_ref() != Some(&appearance);
        self.appearance = Some(appearance);
        let is_new =
            looks_different || self.is_terrain_unfinished || terrain.generator().backend() != finished.backend();
        self.is_terrain_unfinished = waits_for_maps && is_new;
        if looks_different {
            let chunk_cells = if draft.backend() == Backend::Gpu { DRAFT_CHUNK_CELLS } else { QUICK_DRAFT_CHUNK_CELLS };
            terrain.abandon_draft();
            terrain.draft(draft, detail, chunk_cells);
        }
        if waits_for_maps && is_new {
            self.next_terrain = Some((finished, detail));
        } else if is_new {
            terrain.refine(finished, detail);
        }
    }

    fn detail_for(&self, graph: &Graph) -> Detail {
        let width = self.terrain_box.unwrap_or_default().width();
        Detail { chunk_cells: FINE_CHUNK_CELLS, ..Detail::choose(self.resources.flags, None, graph, width) }
    }

    /// Meshes the terrain again if it has turned out wider than the view reaches.
    fn widen_view(&mut self) {
        let Some(generator) = self.terrain.as_ref().map(|terrain| terrain.generator().clone()) else { return };
        let detail = self.detail_for(generator.graph());
        if let Some(terrain) = self.terrain.as_mut().filter(|terrain| terrain.view_distance() < detail.view_distance)
            && !self.is_terrain_unfinished
        {
            terrain.draft(generator.on_cpu(), detail, DRAFT_CHUNK_CELLS);
            terrain.refine(generator, detail);
        }
    }

    fn set_ready(&mut self, version: Version) {
        self.ready = Some(version);
        self.requested_plane = None;
        self.requested_aim = None;
    }

    /// Starts the work that is due. There is no observer while the terrain is not shown.
    pub fn update(&mut self, wanted: Request, observer: Option<&Observer>) {
        let context = &self.resources.context;
        let mut terrain = self.terrain.as_mut().filter(|_| observer.is_some());
        if let (Some(terrain), Some(observer)) = (&mut terrain, observer) {
            terrain.update(observer);
            terrain.request_update(context);
        }

        let is_dragging = wanted.is_dragging;
        let is_drafting = terrain.as_ref().is_some_and(|terrain| terrain.is_drafting());
        let is_showing_a_change = self.loader.is_busy() || is_drafting || self.plane_maker.is_busy();
        let has_gpu = self.resources.generator.backend() == Backend::Gpu;
        let is_new = self.requested.as_ref().is_none_or(|requested| wanted.supersedes(requested, has_gpu));
        if is_new && !(is_dragging && is_showing_a_change) {
            self.surveyor.cancel();
            self.next_survey = None;
            self.loader.submit(wanted.clone());
            self.requested = Some(wanted);
        }

        let is_idle = !is_dragging && !self.loader.is_busy() && !self.surveyor.is_busy() && self.next_survey.is_none();
        if let Some(ready) = self.ready.clone().filter(|_| self.is_terrain_box_stale && is_idle) {
            self.is_terrain_box_stale = false;
            self.next_survey = Some(SurveyJob {
                quick: ready,
                full: None,
                terrain_box: self.terrain_box.unwrap_or_default(),
                keeps_terrain_box: false,
            });
        }
        if !terrain.is_some_and(|terrain| terrain.is_changing())
            && let Some(job) = self.next_survey.take()
        {
            self.surveyor.submit(job);
        }
        if self.progress().is_some() {
            context.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    /// Asks for a map or a slice, which arrives in `plane`.
    pub fn want_plane(&mut self, view: PlaneView) {
        let Some(ready) = self.ready.as_ref().filter(|_| !self.plane_maker.is_busy()) else { return };
        if self.requested_plane.as_ref() != Some(&view) {
            self.requested_plane = Some(view.clone());
            self.plane_maker.submit((ready.generator.clone(), self.terrain_box.unwrap_or_default(), view));
        }
    }

    /// Asks where a ray meets the ground, which arrives in `reading`.
    pub fn want_reading(&mut self, aim: Aim) {
        let Some(ready) = self.ready.as_ref().filter(|_| !self.prober.is_busy()) else { return };
        if self.requested_aim.as_ref() != Some(&aim) {
            self.requested_aim = Some(aim.clone());
            self.prober.submit((ready.generator.clone(), aim));
        }
    }

    /// The graph that the previews come from. It may have a coarser extent than the text, and lacks any broken part.
    pub fn graph(&self) -> Option<&Graph> {
        self.ready.as_ref().map(|version| version.generator.graph())
    }

    /// Whether an asset's file has changed, in which case the next update loads it again.
    pub fn poll_assets(&mut self) -> bool {
        let have_changed = self.asset_stamps.have_changed();
        self.asset_changes += u64::from(have_changed);
        have_changed
    }

    /// Reads all the assets' files again, such as a new one that a pattern matches.
    pub fn reload_assets(&mut self) {
        self.asset_changes += 1;
    }

    /// What is being worked on, if anything, and the share of it that is done if that is known.
    pub fn progress(&self) -> Option<(String, Option<f64>)> {
        if self.loader.is_busy() || self.surveyor.is_busy() {
            let map = self.resources.map_progress.get().map(|(task, fraction)| (task, Some(fraction)));
            return map.or(Some((if self.loader.is_busy() { "Loading" } else { "Sampling" }.into(), None)));
        }
        (self.next_survey.is_some() || self.plane_maker.is_busy()).then(|| ("Sampling".into(), None))
    }
}
