//! The parts of an open window, and the order in which a frame uses them.

use super::draw::{OverlayRenderer, Screen, TerrainRenderer};
use super::{Content, theme};
use crate::chatter::hushed;
use crate::common::Common;
use crate::console::Outcome;
use egui::ViewportCommand;
use landform::Options;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;

pub struct Window<'a> {
    pub content: Box<dyn Content + 'a>,
    /// egui's context, and the input that has come since the last frame.
    gui: egui_winit::State,
    terrain_renderer: TerrainRenderer,
    overlay_renderer: OverlayRenderer,
    // This field is last, so that the window is dropped after all that uses it.
    screen: Screen,
}

pub enum AfterFrame {
    StayOpen,
    Close,
}

impl<'a> Window<'a> {
    pub fn open(
        event_loop: &ActiveEventLoop,
        context: &egui::Context,
        title: &str,
        size: [u32; 2],
        common: &Common,
        make_content: impl FnOnce(Options) -> Outcome<Box<dyn Content + 'a>>,
    ) -> Outcome<Self> {
        let screen = hushed(|| Screen::open(event_loop, title, size, common.adapter.as_deref()))?;
        theme::apply(context);
        Ok(Self {
            // The generator shares the window's device, so its meshes can be drawn from the buffers that hold them.
            content: make_content(common.options().device(&screen.device, &screen.queue))?,
            gui: start_gui(context, &screen),
            terrain_renderer: TerrainRenderer::new(&screen),
            overlay_renderer: OverlayRenderer::new(&screen),
            screen,
        })
    }

    pub fn request_frame(&self) {
        self.screen.window.request_redraw();
    }

    /// Hands an event to egui, which holds it for the next frame, and asks for that frame if egui wants one.
    pub fn queue_input(&mut self, event: &WindowEvent) {
        if self.gui.on_window_event(&self.screen.window, event).repaint {
            self.request_frame();
        }
    }

    pub fn run_frame(&mut self) -> Outcome<AfterFrame> {
        // Act on the input, and lay out the controls.
        let context = self.gui.egui_ctx().clone();
        let input = self.gui.take_egui_input(&self.screen.window);
        let mut output = context.run_ui(input, |ui| self.content.show(ui));

        // Do what egui asks of the window, such as to change the cursor.
        self.gui.handle_platform_output(&self.screen.window, std::mem::take(&mut output.platform_output));
        let mut after_frame = AfterFrame::StayOpen;
        for command in output.viewport_output.values().flat_map(|viewport| &viewport.commands) {
            match command {
                ViewportCommand::Title(title) => self.screen.window.set_title(title),
                ViewportCommand::Close => after_frame = AfterFrame::Close,
                _ => {}
            }
        }

        // Draw the terrain into a texture, which egui then paints with the controls.
        if let Some(shot) = self.content.shot() {
            let picture = self.terrain_renderer.render(&self.screen, &shot, output.pixels_per_point);
            self.overlay_renderer.set_texture(super::Shot::TEXTURE, picture);
        }
        self.overlay_renderer.prepare(&self.screen, &context, output);
        self.screen.draw_frame(|screen, pass| self.overlay_renderer.draw(screen, pass))?;
        Ok(after_frame)
    }
}

fn start_gui(context: &egui::Context, screen: &Screen) -> egui_winit::State {
    let pixels_per_point = screen.window.scale_factor() as f32;
    let system_theme = None;
    let max_texture_side = screen.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(
        context.clone(),
        egui::ViewportId::ROOT,
        &screen.window,
        Some(pixels_per_point),
        system_theme,
        Some(max_texture_side),
    )
}
