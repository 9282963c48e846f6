//! The parts of the viewer, and the order in which a frame uses them.

use super::camera::Camera;
use super::draw::{OverlayRenderer, Screen, TerrainRenderer};
use super::sculpting::Cursor;
use super::settings::Settings;
use super::terrain::Terrain;
use super::{Command, panel, start};
use crate::chatter::hushed;
use crate::common::Common;
use crate::console::Outcome;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

/// An open window, and everything that it shows.
pub struct Viewer<'a> {
    terrain: Terrain<'a>,
    camera: Camera,
    cursor: Cursor,
    settings: Settings,
    /// egui's context, and the input that has come since the last frame.
    gui: egui_winit::State,
    terrain_renderer: TerrainRenderer,
    overlay_renderer: OverlayRenderer,
    // This field is last, so that the window is dropped after all that uses it.
    screen: Screen,
}

impl<'a> Viewer<'a> {
    pub fn open(command: &Command, common: &'a Common, event_loop: &ActiveEventLoop) -> Outcome<Self> {
        let title = format!("{} - landform", command.source.display());
        let screen = hushed(|| Screen::open(event_loop, &title, command.size, common.adapter.as_deref()))?;
        // The generator shares the window's device, so that its meshes can be drawn from the buffers that hold them.
        let options = common.options().device(&screen.device, &screen.queue);
        let terrain = Terrain::open(command, common, options)?;
        Ok(Self {
            camera: start::camera(&terrain, command.eye, command.target)?,
            cursor: Cursor::default(),
            settings: Settings::new(terrain.voxel),
            gui: start_gui(&screen),
            terrain_renderer: TerrainRenderer::new(&screen),
            overlay_renderer: OverlayRenderer::new(&screen),
            terrain,
            screen,
        })
    }

    /// Hands an event to egui, which holds it for the next frame, and asks for that frame if egui wants one.
    pub fn queue_input(&mut self, event: &WindowEvent) {
        let response = self.gui.on_window_event(&self.screen.window, event);
        if response.repaint {
            self.screen.window.request_redraw();
        }
    }

    /// Reloads the graph if its files have changed, and asks for a frame if the terrain needs one.
    pub fn poll_terrain(&mut self) {
        let has_changed = self.terrain.poll_files();
        if has_changed || self.terrain.is_busy() {
            self.screen.window.request_redraw();
        }
    }

    pub fn run_frame(&mut self) -> Outcome {
        // Act on the input, and lay out the controls.
        let context = self.gui.egui_ctx().clone();
        let input = self.gui.take_egui_input(&self.screen.window);
        let mut output = context.run_ui(input, |ui| self.update(ui));

        // Do what egui asks of the window, such as to change the cursor or to draw another frame.
        self.gui.handle_platform_output(&self.screen.window, std::mem::take(&mut output.platform_output));
        if output.viewport_output.values().any(|viewport| viewport.repaint_delay.is_zero()) {
            self.screen.window.request_redraw();
        }

        // Draw the terrain, and the controls over it.
        self.overlay_renderer.prepare(&self.screen, &context, output);
        self.screen.draw_frame(|screen, pass| {
            self.terrain_renderer.draw(screen, pass, &self.terrain, &self.camera, &self.settings);
            self.overlay_renderer.draw(screen, pass);
        })
    }

    fn update(&mut self, ui: &egui::Ui) {
        // The 3D view is a widget that fills the window, so it gets the clicks and drags that miss the controls.
        let viewport = ui.interact(ui.max_rect(), egui::Id::unique("viewport"), egui::Sense::click_and_drag());
        self.camera.fly(&viewport);
        self.cursor.sculpt(&viewport, &self.camera, &mut self.terrain, self.settings.brush);
        self.terrain.update(self.camera.eye);

        let supports_wireframe = self.terrain_renderer.supports_wireframe();
        panel::show(ui.ctx(), &mut self.terrain, &mut self.settings, &self.camera, supports_wireframe);
    }
}

fn start_gui(screen: &Screen) -> egui_winit::State {
    let context = egui::Context::default();
    context.set_theme(egui::Theme::Dark);
    let pixels_per_point = screen.window.scale_factor() as f32;
    let system_theme = None;
    let max_texture_side = screen.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(
        context,
        egui::ViewportId::ROOT,
        &screen.window,
        Some(pixels_per_point),
        system_theme,
        Some(max_texture_side),
    )
}
