//! `landform bench --editor`: works the real editor with a made-up mouse, and times it.
//!
//! There is no window. A frame ends once egui's shapes are triangles, and new terrain counts once its meshes are on the
//! device. So no figure includes drawing.

use super::document::CardId;
use super::session::Session;
use super::ui::Editor;
use super::work::Resources;
use crate::chatter::hushed;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::report::{self, JobStats};
use crate::window::terrain::Terrain;
use crate::window::{self, Content, WindowFlags, theme};
use egui::accesskit::Role;
use egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Vec2, pos2, vec2};
use landform::glam::DVec3;
use landform::{Template, wgpu};
use serde::Serialize;
use std::time::{Duration, Instant};

const WINDOW_SIZE: Vec2 = vec2(1280.0, 720.0);
const SLIDER_MOVES: u32 = 20;
const TIMED_FRAMES: u32 = 200;
const NODES: u32 = 300;
/// The time between frames, which is that of a window that waits for a draft.
const FRAME_PAUSE: Duration = Duration::from_millis(8);
/// How long a hand rests between two moves of a slider, when it does. The finer work is under way by then.
const REST: Duration = Duration::from_millis(400);
const MAX_WAIT: Duration = Duration::from_secs(120);

#[derive(Serialize)]
struct Timing {
    job: String,
    median_milliseconds: f64,
    worst_milliseconds: f64,
}

#[derive(Default)]
struct SliderTimes {
    to_middle: Vec<Duration>,
    to_whole_view: Vec<Duration>,
}

impl Timing {
    fn new(job: impl Into<String>, mut times: Vec<Duration>) -> Self {
        times.sort();
        let milliseconds = |index: usize| 1000.0 * times[index].as_secs_f64();
        Self {
            job: job.into(),
            median_milliseconds: milliseconds(times.len() / 2),
            worst_milliseconds: milliseconds(times.len() - 1),
        }
    }
}

pub fn run(common: &Common) -> Outcome {
    let device = hushed(window::open_headless_device)?;
    let open = |text: &str, flags| Driver::open(common, &device, text, flags);
    let mut near_ground = WindowFlags::default();
    near_ground.eye = Some(DVec3::new(0.0, 120.0, 200.0));
    near_ground.target = Some(DVec3::ZERO);

    let mut timings = Vec::new();
    for (job, template, slider, flags) in [
        ("alpine", "alpine", "peak", WindowFlags::default()),
        ("alpine from low down", "alpine", "peak", near_ground),
        ("eroded valley", "valley", "relief", WindowFlags::default()),
    ] {
        for (manner, rest) in [("steady drag", Duration::ZERO), ("with rests", REST)] {
            // Each run has an editor of its own, so that no erosion is cached.
            let mut driver = open(Template::named(template)?.text(), flags)?;
            let SliderTimes { to_middle, to_whole_view } = driver.time_slider(slider, rest)?;
            timings.push(Timing::new(format!("slider to the view's middle: {job}, {manner}"), to_middle));
            timings.push(Timing::new("  and to the whole view", to_whole_view));
        }
    }

    let mut driver = open(&large_graph(), WindowFlags::default())?;
    timings.extend(driver.time_frames()?);
    driver.wait_until(Session::is_settled)?;
    let backend =
        driver.session().previews.terrain.as_ref().map_or(common.backend, |terrain| terrain.generator().backend());

    report::print(common, JobStats { backend, ..JobStats::default() }, serde_json::json!({ "editor": timings }), |_| {
        let line = |timing: &Timing| {
            format!("\n{:<68}{:>8.1}{:>8.1}", timing.job, timing.median_milliseconds, timing.worst_milliseconds)
        };
        let heading = format!("The editor, with its terrain on the {backend}, in ms");
        format!("{heading:<68}  median   worst{}", timings.iter().map(line).collect::<String>())
    })
}

/// Ten chains of calls and formulas, which also read each other.
fn large_graph() -> String {
    const CHAINS: u32 = 10;
    let mut text = "[params]\nrelief = 60\n\n[nodes]\n".to_owned();
    for node in 0..NODES {
        let formula = match node.checked_sub(CHAINS) {
            None => format!("fbm(p.xz, size = {}, seed = {node})", 200 + 40 * node),
            Some(before) if node % 2 == 0 => format!("lerp(n{before}, n{}, 0.{})", before + 1, node % 7 + 1),
            Some(before) => format!("0.9 * n{before} + 0.1 * sin({} * n{})", node % 5 + 1, before + 1),
        };
        text += &format!("n{node} = \"{formula}\"\n");
    }
    let ends: Vec<String> = (NODES - CHAINS..NODES).map(|node| format!("n{node}")).collect();
    text + &format!("height = \"relief * ({})\"\n", ends.join(" + "))
}

/// An editor, and what a window would be to it.
struct Driver {
    editor: Editor,
    context: egui::Context,
    queue: wgpu::Queue,
    started: Instant,
    /// Where the backups of its changes go.
    _folder: tempfile::TempDir,
}

impl Driver {
    fn open(
        common: &Common,
        (device, queue): &(wgpu::Device, wgpu::Queue),
        text: &str,
        flags: WindowFlags,
    ) -> Outcome<Self> {
        let folder = tempfile::tempdir()
            .map_err(|error| Failure::Runtime(format!("cannot make a temporary folder: {error}")))?;
        let context = egui::Context::default();
        theme::apply(&context);
        let resources = Resources::new(&context, common.options().device(device, queue), common, flags)?;
        let mut editor = Editor::new(resources, folder.path().into(), None);
        editor.create(&folder.path().join("graph.toml"), text, false);

        let mut driver = Self { editor, context, queue: queue.clone(), started: Instant::now(), _folder: folder };
        driver.wait_until(Session::is_settled)?;
        Ok(driver)
    }

    fn session(&self) -> &Session {
        &self.editor.workspace().expect("the benchmark never closes its graph").session
    }

    fn lay_out(&mut self, events: Vec<Event>) -> egui::FullOutput {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, WINDOW_SIZE));
        let input =
            RawInput { screen_rect, time: Some(self.started.elapsed().as_secs_f64()), events, ..RawInput::default() };
        self.context.run_ui(input, |ui| self.editor.show(ui))
    }

    /// Runs a frame, and gives the time that it took.
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let start = Instant::now();
        let mut output = self.lay_out(events);
        std::hint::black_box(self.context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point));
        let time = start.elapsed();
        output.drop_without_applying_deltas();
        // A lost device also stops the terrain, which is reported.
        _ = self.queue.submit([]);
        time
    }

    fn wait_until(&mut self, is_done: impl Fn(&Session) -> bool) -> Outcome {
        let start = Instant::now();
        loop {
            self.frame(Vec::new());
            let error = self.session().previews.terrain.as_ref().and_then(|terrain| terrain.error());
            if let Some(error) = error.or((start.elapsed() > MAX_WAIT).then_some("the terrain did not come")) {
                return Err(Failure::Runtime(error.into()));
            }
            if is_done(self.session()) {
                return Ok(());
            }
            std::thread::sleep(FRAME_PAUSE);
        }
    }

    fn button(&mut self, pos: Pos2, pressed: bool) {
        let button = Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(vec![button]);
    }

    /// A point a third of the way along the slider that has a name, as a screen reader would find it.
    fn find_slider(&mut self, name: &str) -> Outcome<Pos2> {
        self.context.enable_accesskit();
        let mut output = self.lay_out(Vec::new());
        self.context.disable_accesskit();
        let nodes = output.platform_output.accesskit_update.take().map_or(Vec::new(), |update| update.nodes);
        output.drop_without_applying_deltas();
        let slider = nodes.iter().find(|(_, node)| node.role() == Role::Slider && node.label() == Some(name));
        let bounds = slider
            .and_then(|(_, node)| node.bounds())
            .ok_or_else(|| Failure::Runtime(format!("there is no slider `{name}`")))?;
        Ok(pos2((bounds.x0 + bounds.width() / 3.0) as f32, bounds.y0.midpoint(bounds.y1) as f32))
    }

    /// Drags a slider step by step, and times each step until the terrain shows its value.
    fn time_slider(&mut self, name: &str, rest: Duration) -> Outcome<SliderTimes> {
        let has_value = |session: &Session| {
            let terrain = session.previews.terrain.as_ref();
            let shown =
                terrain.and_then(|terrain| terrain.generator().graph().params().find(|&(param, _)| param == name));
            let written =
                session.outline().and_then(|outline| outline.source.number(&CardId::Param(name.into()).path()));
            shown.is_some_and(|(_, components)| Some(components[0]) == written)
        };
        // Chunks come from near to far, so all that are nearer have come before that of the camera's pivot.
        let camera = self.editor.workspace().and_then(|workspace| workspace.viewport.camera);
        let pivot = camera.map_or(DVec3::ZERO, |camera| camera.pivot());
        let shows = |session: &Session, holds: &dyn Fn(&Terrain) -> bool| {
            has_value(session) && session.previews.terrain.as_ref().is_some_and(holds)
        };
        let shows_middle = |session: &Session| shows(session, &|terrain| terrain.is_current_at(pivot));
        let shows_whole_view = |session: &Session| shows(session, &|terrain| !terrain.is_drafting());

        let mut pointer = self.find_slider(name)?;
        self.button(pointer, true);
        self.wait_until(shows_whole_view)?;

        let mut times = SliderTimes::default();
        for _ in 0..SLIDER_MOVES {
            let rest_start = Instant::now();
            self.wait_until(|_| rest_start.elapsed() >= rest)?;
            let text_before = self.session().document.text().clone();
            let start = Instant::now();
            while *self.session().document.text() == text_before && pointer.x < WINDOW_SIZE.x {
                pointer.x += 3.0;
                self.frame(vec![Event::PointerMoved(pointer)]);
            }
            self.wait_until(shows_middle)?;
            times.to_middle.push(start.elapsed());
            self.wait_until(shows_whole_view)?;
            times.to_whole_view.push(start.elapsed());
        }
        self.button(pointer, false);
        self.wait_until(Session::is_settled)?;
        Ok(times)
    }

    /// Times frames in which the canvas is panned or zoomed, or a slider is dragged.
    fn time_frames(&mut self) -> Outcome<Vec<Timing>> {
        let mut timings = Vec::new();
        let canvas = self.editor.workspace().map_or(Rect::ZERO, |workspace| workspace.canvas.view.rect);
        let mut time_drag = |driver: &mut Self, job: &str, start: Pos2| {
            driver.button(start, true);
            let mut times = Vec::new();
            for frame in 0..TIMED_FRAMES {
                let swing = Vec2::X * 30.0 * (frame as f32 / 8.0).sin();
                times.push(driver.frame(vec![Event::PointerMoved(start + swing)]));
                std::thread::sleep(FRAME_PAUSE);
            }
            driver.button(start, false);
            timings.push(Timing::new(format!("a frame with {NODES} cards, {job}"), times));
        };

        let slider = self.find_slider("relief")?;
        let corner = canvas.left_top() + Vec2::splat(8.0);
        time_drag(self, "panning", corner);
        if let Some(workspace) = self.editor.workspace_mut() {
            workspace.canvas.frame_all();
        }
        time_drag(self, "panning with all in view", corner);
        time_drag(self, "dragging a slider with all in view", slider);

        // The wheel goes in to the full size and out again, through every size of text.
        self.frame(vec![Event::PointerMoved(canvas.center())]);
        let zoom = |frame: u32| Event::Zoom(if frame < TIMED_FRAMES / 2 { 1.03 } else { 0.97 });
        let times = (0..TIMED_FRAMES).map(|frame| self.frame(vec![zoom(frame)])).collect();
        timings.push(Timing::new(format!("a frame with {NODES} cards, zooming"), times));
        Ok(timings)
    }
}
