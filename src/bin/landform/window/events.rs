//! The window's event loop.
//!
//! Frames are drawn on demand: after input, after a file changes, and when egui is asked for one, which background work
//! can do from any thread. So an idle window only looks at the dates of a few files.

use super::frame::{AfterFrame, Window};
use super::{Content, WindowFlags};
use crate::common::Common;
use crate::console::{Failure, Outcome};
use landform::Options;
use std::panic;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

/// How often an idle window wakes up to look at its files.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Makes a window's content, from egui's context and from generator options that have the window's device.
type MakeContent<'a> = &'a dyn Fn(&egui::Context, Options) -> Outcome<Box<dyn Content + 'a>>;

/// egui's wish for a frame, no later than some time.
struct FrameRequest(Instant);

/// Opens the window, and returns once the user closes it or it fails.
pub fn run<'a>(title: &'a str, flags: WindowFlags, common: &'a Common, make_content: MakeContent<'a>) -> Outcome {
    let event_loop = create_event_loop()?;
    let context = egui::Context::default();
    let proxy = event_loop.create_proxy();
    context.set_request_repaint_callback(move |request| {
        if let Some(time) = Instant::now().checked_add(request.delay) {
            // The loop has ended if this fails.
            _ = proxy.send_event(FrameRequest(time));
        }
    });

    let open = |event_loop: &ActiveEventLoop| {
        Window::open(event_loop, &context, title, flags.size, common, |options| make_content(&context, options))
    };
    let mut application =
        Application { open: &open, window: None, next_frame: None, next_poll: Instant::now(), outcome: Ok(()) };
    event_loop.run_app(&mut application).map_err(|error| Failure::Runtime(format!("the window failed: {error}")))?;
    application.outcome
}

fn create_event_loop() -> Outcome<EventLoop<FrameRequest>> {
    const ADVICE: &str = "`landform preview` draws a picture without a window";

    // winit panics if it finds a display but not the keyboard's library. Catch that, and hide its message.
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let attempt = panic::catch_unwind(|| EventLoop::with_user_event().build());
    panic::set_hook(previous_hook);

    match attempt {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(_)) => Err(Failure::BadInput(format!("there is no display to open a window on; {ADVICE}"))),
        Err(_panic) => Err(Failure::Runtime(format!("cannot open a window; install libxkbcommon-x11; {ADVICE}"))),
    }
}

struct Application<'a, 'content> {
    /// winit lets a window be made only once the loop runs.
    open: &'a dyn Fn(&ActiveEventLoop) -> Outcome<Window<'content>>,
    window: Option<Window<'content>>,
    next_frame: Option<Instant>,
    next_poll: Instant,
    /// What [`run`] will return, since winit's callbacks cannot return an error.
    outcome: Outcome,
}

impl Application<'_, '_> {
    /// Closes the window, and ends the loop with a failure.
    fn fail(&mut self, failure: Failure, event_loop: &ActiveEventLoop) {
        self.outcome = Err(failure);
        self.window = None;
        event_loop.exit();
    }
}

impl ApplicationHandler<FrameRequest> for Application<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            return;
        }
        match (self.open)(event_loop) {
            Ok(window) => self.window = Some(window),
            Err(failure) => self.fail(failure, event_loop),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, FrameRequest(time): FrameRequest) {
        self.next_frame = Some(self.next_frame.map_or(time, |earlier| earlier.min(time)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = &mut self.window else { return };
        match event {
            WindowEvent::CloseRequested if window.content.may_close() => event_loop.exit(),
            WindowEvent::CloseRequested => window.request_frame(),
            WindowEvent::RedrawRequested => match window.run_frame() {
                Ok(AfterFrame::StayOpen) => {}
                Ok(AfterFrame::Close) => event_loop.exit(),
                Err(failure) => self.fail(failure, event_loop),
            },
            _ => window.queue_input(&event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(window) = &mut self.window else { return };
        let now = Instant::now();
        if self.next_poll <= now {
            self.next_poll = now + POLL_INTERVAL;
            if window.content.poll_files() {
                window.request_frame();
            }
        }
        if self.next_frame.take_if(|time| *time <= now).is_some() {
            window.request_frame();
        }
        let wake_time = self.next_frame.map_or(self.next_poll, |time| time.min(self.next_poll));
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake_time));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The window's surface must be dropped before the connection to the display is.
        self.window = None;
    }
}
