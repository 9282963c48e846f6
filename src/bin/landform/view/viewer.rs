//! The parts of the viewer, and the order in which a frame uses them.

use super::brush::BrushSettings;
use super::sculpting::Cursor;
use super::watcher::GraphWatcher;
use super::{Command, panel, start};
use crate::common::{Common, is_world};
use crate::console::Outcome;
use crate::window::camera::Camera;
use crate::window::terrain::{Detail, Observer, Terrain};
use crate::window::{Content, Shot, Style};
use landform::{Generator, Graph, Options, Result};

const DRAFT_CHUNK_CELLS: u32 = 16;

pub struct Viewer<'a> {
    pub terrain: Terrain,
    pub camera: Camera,
    pub style: Style,
    pub brush: BrushSettings,
    /// A world holds its own graph and assets, and so has none.
    pub watcher: Option<GraphWatcher<'a>>,
    /// Why the sliders' last values were refused, if they were.
    pub slider_error: Option<String>,
    cursor: Cursor,
    rect: egui::Rect,
}

impl<'a> Viewer<'a> {
    pub fn open(command: &Command, common: &'a Common, options: Options) -> Outcome<Self> {
        let Command { source: path, flags } = command;
        let (generator, world) = if is_world(path) {
            let world = common.open_world(path, options)?;
            (world.unedited().clone(), Some(world))
        } else {
            (Generator::new(&common.load_graph(path)?, options)?, None)
        };
        let watcher = world.is_none().then(|| GraphWatcher::new(common, path, generator.graph()));
        let detail = Detail::choose(*flags, world.as_ref(), generator.graph(), 0.0);
        // A voxel size that is out of range is an error of the command.
        detail.planner()?;
        let mut terrain = Terrain::new(generator.clone(), world, detail);
        terrain.refine(generator, detail);

        Ok(Self {
            camera: start::camera(&terrain, flags.eye, flags.target)?,
            style: Style::default(),
            brush: BrushSettings::new(terrain.voxel()),
            terrain,
            watcher,
            slider_error: None,
            cursor: Cursor::default(),
            rect: egui::Rect::ZERO,
        })
    }

    /// Changes the graph, its seed or its params. If that succeeds, the terrain is meshed again.
    pub fn change_graph(&mut self, change: impl FnOnce(&mut Graph) -> Result<()>) {
        let mut generator = self.terrain.generator().clone();
        let mut graph = generator.graph().clone();
        self.slider_error = change(&mut graph).err().map(|error| error.to_string());
        if self.slider_error.is_none() {
            generator.set_graph(&graph);
            let detail = self.terrain.detail();
            self.terrain.draft(generator.clone(), detail, DRAFT_CHUNK_CELLS);
            self.terrain.refine(generator, detail);
        }
    }
}

impl Content for Viewer<'_> {
    fn show(&mut self, ui: &mut egui::Ui) {
        // The 3D view is a widget that fills the window, so it gets the clicks and drags that miss the controls.
        self.rect = ui.max_rect();
        let viewport = ui.interact(self.rect, egui::Id::unique("viewport"), egui::Sense::click_and_drag());
        Shot::paint(&ui.painter_at(self.rect));
        self.camera.fly(&viewport);
        self.cursor.sculpt(&viewport, &self.camera, &mut self.terrain, self.brush);

        let aspect_ratio = self.rect.aspect_ratio().into();
        self.terrain.update(&Observer { camera: self.camera, aspect_ratio, focus: self.camera.eye });
        panel::show(ui.ctx(), self);
        self.terrain.request_update(ui.ctx());
    }

    fn shot(&self) -> Option<Shot<'_>> {
        Some(Shot { terrain: &self.terrain, camera: self.camera, style: self.style, rect: self.rect })
    }

    fn poll_files(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        if !watcher.is_reload_due() {
            return false;
        }
        if let Some(reloaded) = watcher.reload(self.terrain.generator().graph()) {
            self.change_graph(|graph| {
                *graph = reloaded;
                Ok(())
            });
        }
        true
    }
}
