//! The viewer. It uses only the crate's public API, and so doubles as an example of an engine.

mod camera;
mod overlay;
mod panel;
mod renderer;
mod screen;
mod terrain;

use crate::common::{Common, is_world};
use crate::console::{Failure, Outcome};
use crate::values;
use camera::Camera;
use landform::glam::DVec3;
use landform::{Backend, Options};
use overlay::Overlay;
use panel::Settings;
use renderer::Renderer;
use screen::Screen;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use terrain::Terrain;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};

/// While nothing moves, the graph's file is looked at this often.
const IDLE_TICK: Duration = Duration::from_millis(100);

/// Opens a window: fly through the terrain while its file is edited, or dig in a world
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform view island.toml\n  landform view island.world --eye 0,400,900")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    /// Metres between the finest samples [default: 1, or a world's own]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    voxel: Option<f64>,
    /// Sizes of voxel, each twice the last; the view reaches 128 of the largest
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u8).range(1..=16))]
    lod: u8,
    /// Where the camera starts [default: near the ground at the origin]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// Of the window
    #[arg(long, value_name = "W[xH]", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        if !self.size.iter().all(|side| (1..=8192).contains(side)) {
            return Err(Failure::BadInput("the size must be from 1 to the limit of 8,192 pixels a side".into()));
        }
        // A fault in the file is told before any window opens.
        if is_world(&self.source) {
            common.world(&self.source, Options::default().backend(Backend::Cpu))?;
        } else {
            common.load(&self.source)?;
        }
        let mut application = Application { command: self, common, viewer: None, outcome: Ok(()) };
        event_loop()?
            .run_app(&mut application)
            .map_err(|error| Failure::Running(format!("the window failed: {error}")))?;
        application.outcome
    }
}

fn event_loop() -> Outcome<EventLoop<()>> {
    // winit panics if it finds a display but not the keyboard's library.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let made = std::panic::catch_unwind(EventLoop::new);
    std::panic::set_hook(usual);
    let advice = "`landform preview` draws a picture without a window";
    made.map_err(|_| Failure::Running(format!("cannot open a window; install libxkbcommon-x11; {advice}")))?
        .map_err(|_| Failure::BadInput(format!("there is no display to open a window on; {advice}")))
}

struct Application<'a> {
    command: Command,
    common: &'a Common,
    viewer: Option<Viewer<'a>>,
    outcome: Outcome,
}

impl Application<'_> {
    fn stop_at(&mut self, failure: Option<Failure>, events: &ActiveEventLoop) {
        if let Some(failure) = failure {
            (self.outcome, self.viewer) = (Err(failure), None);
            events.exit();
        }
    }
}

impl winit::application::ApplicationHandler for Application<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.viewer.is_none() {
            let started = Viewer::start(&self.command, self.common, events).map(|viewer| self.viewer = Some(viewer));
            self.stop_at(started.err(), events);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = viewer.frame();
                self.stop_at(drawn.err(), events);
            }
            event if viewer.input.on_window_event(&viewer.screen.window, &event).repaint => {
                viewer.screen.window.request_redraw()
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if let Some(viewer) = &mut self.viewer
            && (viewer.terrain.watch() || viewer.terrain.is_busy())
        {
            viewer.screen.window.request_redraw();
        }
        events.set_control_flow(ControlFlow::WaitUntil(Instant::now() + IDLE_TICK));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the display does.
        self.viewer = None;
    }
}

struct Viewer<'a> {
    terrain: Terrain<'a>,
    camera: Camera,
    settings: Settings,
    input: egui_winit::State,
    renderer: Renderer,
    overlay: Overlay,
    screen: Screen,
}

impl<'a> Viewer<'a> {
    fn start(command: &Command, common: &'a Common, events: &ActiveEventLoop) -> Outcome<Self> {
        let screen = Screen::open(
            events,
            &format!("{} - landform", command.source.display()),
            command.size,
            common.adapter.as_deref(),
        )?;
        let terrain = Terrain::open(command, common, common.options().device(&screen.device, &screen.queue))?;
        let (context, window) = (egui::Context::default(), &screen.window);
        context.set_theme(egui::Theme::Dark);
        let largest = screen.device.limits().max_texture_dimension_2d as usize;
        Ok(Self {
            camera: Camera::over(&terrain, command.eye, command.target)?,
            settings: Settings::new(terrain.voxel),
            input: egui_winit::State::new(
                context,
                egui::ViewportId::ROOT,
                window,
                Some(window.scale_factor() as f32),
                None,
                Some(largest),
            ),
            renderer: Renderer::new(&screen),
            overlay: Overlay::new(&screen),
            terrain,
            screen,
        })
    }

    fn frame(&mut self) -> Outcome {
        let Self { terrain, camera, settings, input, renderer, overlay, screen } = self;
        let context = input.egui_ctx().clone();
        let mut output = context.run_ui(input.take_egui_input(&screen.window), |ui| {
            let stage = ui.interact(ui.max_rect(), egui::Id::unique("stage"), egui::Sense::click_and_drag());
            camera.fly(&stage);
            if let Some(pointer) = stage.interact_pointer_pos().filter(|_| stage.clicked()) {
                let is_building = ui.input(|input| input.modifiers.shift);
                terrain.edit(camera.eye, camera.ray(pointer, stage.rect), |center| settings.edit(center, is_building));
            }
            terrain.update(camera.eye);
            panel::show(ui.ctx(), terrain, settings, camera, renderer.has_wireframe());
        });
        input.handle_platform_output(&screen.window, std::mem::take(&mut output.platform_output));
        if output.viewport_output.values().any(|viewport| viewport.repaint_delay.is_zero()) {
            screen.window.request_redraw();
        }
        overlay.prepare(screen, &context, output);
        screen.draw(|screen, pass| {
            renderer.draw(screen, pass, terrain, camera, settings);
            overlay.draw(screen, pass);
        })
    }
}
