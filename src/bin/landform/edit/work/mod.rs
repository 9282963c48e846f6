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
//! | [`worker`] | a thread that does only the newest of its jobs |
//! | [`load`], [`version`] | turning text into generators, even if some of it is broken |
//! | [`survey`], [`plane`], [`scale`] | thumbnails; maps and slices; values as colours |
//! | [`export`], [`gallery`] | writing files; the templates' pictures |

pub mod export;
pub mod gallery;
mod load;
pub mod plane;
pub mod scale;
pub mod survey;
mod version;
mod worker;

pub use load::Request;
pub use version::Paint;

use super::document::Site;
use crate::common::Common;
use crate::window::WindowFlags;
use crate::window::stamps::Stamps;
use crate::window::terrain::{Detail, Observer, Terrain};
use landform::glam::DVec3;
use landform::{Backend, Diagnostic, Generator, Graph, MapProgress, Options};
use load::{LoadReply, Loaded};
use plane::{Plane, PlaneView};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use survey::{Survey, SurveyJob, SurveyReply};
use version::Version;
use worker::Worker;

/// The cells along a chunk's side in the finished terrain. An editor is looked at from afar, so it has more than usual.
const FINE_CHUNK_CELLS: u32 = 64;
/// The same in a draft that follows a slider on the CPU, and in any other.
const QUICK_DRAFT_CHUNK_CELLS: u32 = 16;
const DRAFT_CHUNK_CELLS: u32 = 32;

/// What all of an editor's work shares.
#[derive(Clone)]
pub struct Workshop {
    /// It has no graph of its own. Its clones share the device, the shaders and the erosion.
    generator: Generator,
    common: Common,
    pub flags: WindowFlags,
    /// Wakes the window when there is something new to show.
    context: egui::Context,
    map_progress: Progress,
}

/// What is being done, and the share of it that is.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<(String, f64)>>>);

impl Progress {
    pub fn get(&self) -> Option<(String, f64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn set(&self, task: &str, fraction: f64) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (fraction < 1.0).then(|| (task.into(), fraction));
    }

    /// Options whose map nodes report here.
    fn follow_maps(&self, options: Options) -> Options {
        let progress = self.clone();
        options.map_progress(move |MapProgress { node, fraction, .. }| {
            progress.set(&format!("Computing {node}"), fraction);
            ControlFlow::Continue(())
        })
    }
}

impl Workshop {
    pub fn new(
        context: &egui::Context,
        options: Options,
        common: &Common,
        flags: WindowFlags,
    ) -> landform::Result<Self> {
        let map_progress = Progress::default();
        let generator = Generator::new(&Graph::parse("")?, map_progress.follow_maps(options))?;
        Ok(Self { generator, common: common.clone(), flags, context: context.clone(), map_progress })
    }
}

/// A ray from the camera, and the node whose value is wanted where it meets the ground.
#[derive(Clone, PartialEq)]
pub struct Aim {
    pub eye: DVec3,
    pub direction: DVec3,
    pub max_distance: f64,
    pub node: Option<String>,
}

/// A place, and the components of a node's value there.
pub struct Reading {
    pub position: DVec3,
    pub value: Vec<f64>,
}

/// The results for one document, as far as they have come.
pub struct Live {
    pub terrain: Option<Terrain>,
    /// The errors of the latest text that has been checked.
    pub errors: Vec<Diagnostic>,
    pub checked_text: Option<Arc<str>>,
    /// The box around the terrain, once that has been found.
    pub site: Option<Site>,
    pub survey: Option<Survey>,
    pub plane: Option<Plane>,
    pub reading: Option<Reading>,

    workshop: Workshop,
    loader: Worker<Request, LoadReply>,
    surveyor: Worker<SurveyJob, SurveyReply>,
    plane_maker: Worker<(Generator, Site, PlaneView), Plane>,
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
    asset_stamps: Stamps,
    /// How often an asset's file has changed.
    asset_changes: u64,
}

impl Live {
    pub fn new(workshop: &Workshop) -> Self {
        let context = &workshop.context;
        let mut loader = load::TextLoader::new(workshop);
        Self {
            terrain: None,
            errors: Vec::new(),
            checked_text: None,
            site: None,
            survey: None,
            plane: None,
            reading: None,
            workshop: workshop.clone(),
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
            asset_stamps: Stamps::default(),
            asset_changes: 0,
        }
    }

    /// Takes in what the threads have finished.
    pub fn receive(&mut self) {
        for reply in self.loader.replies() {
            match reply {
                LoadReply::Checked { text, errors } => {
                    self.checked_text = Some(text);
                    self.errors = errors;
                }
                LoadReply::Loaded(loaded) => self.show(*loaded),
            }
        }
        for reply in self.surveyor.replies() {
            match reply {
                SurveyReply::Surveyed(survey) => {
                    self.site = Some(survey.site);
                    self.survey = Some(survey);
                }
                SurveyReply::MapsComputed(version) => {
                    self.set_ready(version);
                    if let (Some(terrain), Some((generator, detail))) = (&mut self.terrain, self.next_terrain.take()) {
                        terrain.draft(generator.on_cpu(), detail, DRAFT_CHUNK_CELLS);
                        terrain.refine(generator, detail);
                    }
                }
            }
        }
        self.plane = self.plane_maker.replies().pop().or(self.plane.take());
        if let Some(reading) = self.prober.replies().pop() {
            self.reading = reading;
        }
    }

    fn show(&mut self, loaded: Loaded) {
        self.site = loaded.site.or(self.site);
        self.asset_stamps.watch(loaded.quick.generator.graph().asset_files());
        self.next_terrain = None;
        if let Some(generators) = loaded.terrain {
            let width = self.site.unwrap_or_default().width();
            let detail = Detail::choose(self.workshop.flags, None, generators.full.graph(), width);
            let detail = Detail { chunk_cells: FINE_CHUNK_CELLS, ..detail };
            let terrain = self.terrain.get_or_insert_with(|| Terrain::new(generators.full.clone(), None, detail));
            if let Some(draft) = generators.draft {
                let chunk_cells =
                    if draft.backend() == Backend::Gpu { DRAFT_CHUNK_CELLS } else { QUICK_DRAFT_CHUNK_CELLS };
                terrain.abandon_draft();
                terrain.draft(draft, detail, chunk_cells);
            }
            match loaded.full {
                Some(_) => self.next_terrain = Some((generators.full, detail)),
                None => terrain.refine(generators.full, detail),
            }
        }

        // The thumbnails keep their frame in a drag, so that they can be compared.
        let keeps_site = self.requested.as_ref().is_some_and(|request| request.is_dragging) || loaded.site.is_some();
        let site = self.site.unwrap_or_default();
        self.next_survey = Some(SurveyJob { quick: loaded.quick.clone(), full: loaded.full, site, keeps_site });
        self.set_ready(loaded.quick);
    }

    fn set_ready(&mut self, version: Version) {
        self.ready = Some(version);
        self.requested_plane = None;
        self.requested_aim = None;
    }

    /// Starts the work that is due. There is no observer while the terrain is not shown.
    pub fn update(&mut self, mut wanted: Request, observer: Option<&Observer>) {
        let context = &self.workshop.context;
        let mut terrain = self.terrain.as_mut().filter(|_| observer.is_some());
        if let (Some(terrain), Some(observer)) = (&mut terrain, observer) {
            terrain.update(observer);
            terrain.request_update(context);
        }

        wanted.asset_changes = self.asset_changes;
        let is_drafting = terrain.as_ref().is_some_and(|terrain| terrain.is_drafting());
        let is_showing_a_change = self.loader.is_busy() || is_drafting || self.plane_maker.is_busy();
        let has_gpu = self.workshop.generator.backend() == Backend::Gpu;
        let is_new = self.requested.as_ref().is_none_or(|requested| wanted.supersedes(requested, has_gpu));
        if is_new && !(wanted.is_dragging && is_showing_a_change) {
            self.surveyor.cancel();
            self.next_survey = None;
            self.loader.submit(wanted.clone());
            self.requested = Some(wanted);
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
        if self.requested_plane.replace(view.clone()).as_ref() != Some(&view) {
            self.plane_maker.submit((ready.generator.clone(), self.site.unwrap_or_default(), view));
        }
    }

    /// Asks where a ray meets the ground, which arrives in `reading`.
    pub fn want_reading(&mut self, aim: Aim) {
        let Some(ready) = self.ready.as_ref().filter(|_| !self.prober.is_busy()) else { return };
        if self.requested_aim.replace(aim.clone()).as_ref() != Some(&aim) {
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

    /// Reads all the assets' files again, such as one that was missing.
    pub fn reload_assets(&mut self) {
        self.asset_changes += 1;
    }

    /// What is being worked on, if anything, and the share of it that is done if that is known.
    pub fn progress(&self) -> Option<(String, Option<f64>)> {
        if self.loader.is_busy() || self.surveyor.is_busy() {
            let map = self.workshop.map_progress.get().map(|(task, fraction)| (task, Some(fraction)));
            return map.or(Some((if self.loader.is_busy() { "Loading" } else { "Sampling" }.into(), None)));
        }
        (self.next_survey.is_some() || self.plane_maker.is_busy()).then(|| ("Sampling".into(), None))
    }
}

/// How often the window is drawn while it shows some progress.
pub const PROGRESS_INTERVAL: std::time::Duration = std::time::Duration::from_millis(100);

fn probe(generator: &Generator, aim: &Aim) -> Option<Reading> {
    let position = generator.raycast(aim.eye, aim.direction, aim.max_distance).ok()??.position;
    let value = aim.node.as_deref().and_then(|node| generator.sample(&[node], &[position]).ok());
    Some(Reading { position, value: value.unwrap_or_default() })
}
