//! The window's event loop.
//!
//! Input goes to egui, from which the camera and the panel read it. Frames are drawn on demand: after input, after the
//! graph's file changes, and while the terrain is still being meshed. So an idle viewer costs almost nothing.

use super::Command;
use super::viewer::Viewer;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use std::panic;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

/// How often an idle viewer wakes up to look at the graph's file.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// Opens the window, and returns once the user closes it or the viewer fails.
pub fn run(command: &Command, common: &Common) -> Outcome {
    let event_loop = create_event_loop()?;
    let mut application = Application { command, common, viewer: None, outcome: Ok(()) };
    event_loop.run_app(&mut application).map_err(|error| Failure::Runtime(format!("the window failed: {error}")))?;
    application.outcome
}

fn create_event_loop() -> Outcome<EventLoop<()>> {
    const ADVICE: &str = "`landform preview` draws a picture without a window";

    // winit panics if it finds a display but not the keyboard's library. Catch that, and hide its message.
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let attempt = panic::catch_unwind(EventLoop::new);
    panic::set_hook(previous_hook);

    match attempt {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(_)) => Err(Failure::BadInput(format!("there is no display to open a window on; {ADVICE}"))),
        Err(_panic) => Err(Failure::Runtime(format!("cannot open a window; install libxkbcommon-x11; {ADVICE}"))),
    }
}

struct Application<'a> {
    command: &'a Command,
    common: &'a Common,
    /// The viewer, while its window is open. winit lets a window be made only once the loop runs.
    viewer: Option<Viewer<'a>>,
    /// What [`run`] will return, since winit's callbacks cannot return an error.
    outcome: Outcome,
}

impl Application<'_> {
    /// Closes the window, and ends the loop with a failure.
    fn fail(&mut self, failure: Failure, event_loop: &ActiveEventLoop) {
        self.outcome = Err(failure);
        self.viewer = None;
        event_loop.exit();
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_some() {
            return;
        }
        match Viewer::open(self.command, self.common, event_loop) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(failure) => self.fail(failure, event_loop),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        match event {
            WindowEvent::CloseRequested => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(failure) = viewer.run_frame() {
                    self.fail(failure, event_loop);
                }
            }
            _ => viewer.queue_input(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(viewer) = &mut self.viewer {
            viewer.poll_terrain();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(Instant::now() + POLL_INTERVAL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The window's surface must be dropped before the connection to the display is.
        self.viewer = None;
    }
}
