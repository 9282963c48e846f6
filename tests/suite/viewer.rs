//! The real window of the viewer and the editor, on an X server of the test's own.
//!
//! Xvfb keeps its screen in a file, from which the tests read pixels, and xdotool works the mouse and the keyboard.

use crate::common::{cpu_options, height_at, mean_difference, wait_for, wait_until};
use crate::scratch::{EXIT_BAD_INPUT, EXIT_SUCCESS, ScratchDir, assert_exits};
use landform::{EditKind, World};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const WIDTH: usize = 640;
const HEIGHT: usize = 400;

const CAMERA: &str = "--eye 0,40,50 --target 0,0,0";

/// The columns that a screenshot takes. They lie to the right of the controls.
const COLUMNS: Range<usize> = 380..WIDTH - 20;
/// Rows that show open ground.
const GROUND_ROWS: Range<usize> = 170..300;
/// Rows that an error's banner covers.
const BANNER_ROWS: Range<usize> = 350..385;

// A pixel of the screen holds blue, green, red and an unused byte.
const PIXEL_BYTES: usize = 4;
const GREEN: usize = 1;
const RED: usize = 2;

/// How long the picture must stay the same to count as finished.
const STILL_TIME: Duration = Duration::from_millis(700);
/// The most CPU time that the viewer may use meanwhile, in hundredths of a second. On a busy machine, a draft can stand
/// still for that long too.
const MAX_IDLE_TICKS: u64 = 2;

struct KillOnDrop {
    child: Child,
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            _ = self.child.wait();
        }
    }
}

struct Window<'a> {
    /// The viewer is declared before its server, so that it is killed first.
    viewer: KillOnDrop,
    _server: KillOnDrop,
    /// The server's name, as `DISPLAY` takes it.
    display: String,
    dir: &'a ScratchDir,
}

impl<'a> Window<'a> {
    /// Starts a server, and runs `landform view` on it with these arguments.
    fn open(dir: &'a ScratchDir, arguments: &str) -> Self {
        Self::run(dir, &format!("view {arguments}"))
    }

    fn run(dir: &'a ScratchDir, arguments: &str) -> Self {
        // With `-displayfd 1` the server picks a free display, and prints its number when it is ready.
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &format!("{WIDTH}x{HEIGHT}x24")]);
        xvfb.arg("-fbdir").arg(dir.path("")).stdout(Stdio::piped());
        let mut server = KillOnDrop { child: xvfb.spawn().expect("Xvfb is installed") };
        let server_output = BufReader::new(server.child.stdout.take().unwrap());
        let display_number = server_output.lines().next().unwrap().unwrap();
        let display = format!(":{display_number}");

        let mut view = dir.command(&format!("{arguments} --size {WIDTH}x{HEIGHT} --lod 3"));
        view.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        let viewer = KillOnDrop { child: view.spawn().unwrap() };
        Self { viewer, _server: server, display, dir }
    }

    /// The pixels in the [`COLUMNS`] of some rows.
    fn screenshot(&self, rows: Range<usize>) -> Vec<u8> {
        self.screenshot_of(COLUMNS, rows)
    }

    fn screenshot_of(&self, columns: Range<usize>, rows: Range<usize>) -> Vec<u8> {
        // The server's file has a header, and ends with the pixels.
        let file = self.dir.read("Xvfb_screen0");
        let screen = &file[file.len() - PIXEL_BYTES * WIDTH * HEIGHT..];
        let mut pixels = Vec::new();
        for y in rows {
            let row = &screen[PIXEL_BYTES * WIDTH * y..];
            pixels.extend_from_slice(&row[PIXEL_BYTES * columns.start..PIXEL_BYTES * columns.end]);
        }
        pixels
    }

    /// The CPU time that the viewer has used: the 14th and 15th fields of its status.
    fn cpu_ticks(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.viewer.child.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Waits until the viewer is idle and the ground passes a test, and gives its pixels.
    #[track_caller]
    fn wait_for_ground(&mut self, is_expected: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        wait_for(|| {
            assert!(self.viewer.child.try_wait().unwrap().is_none(), "the viewer has stopped");
            let before = self.screenshot(GROUND_ROWS);
            let ticks_before = self.cpu_ticks();
            std::thread::sleep(STILL_TIME);
            let after = self.screenshot(GROUND_ROWS);
            let is_idle = self.cpu_ticks() - ticks_before <= MAX_IDLE_TICKS;
            if is_idle && after == before && is_expected(&after) { Some(after) } else { None }
        })
    }

    fn xdotool(&self, arguments: &str) {
        assert_exits(EXIT_SUCCESS, Command::new("xdotool").args(arguments.split(' ')).env("DISPLAY", &self.display));
    }
}

/// The fraction of the pixels in which one colour channel clearly exceeds the other two.
fn fraction_dominated_by(channel: usize, pixels: &[u8]) -> f64 {
    const MARGIN: u8 = 8;
    let mut dominated = 0;
    for pixel in pixels.chunks(PIXEL_BYTES) {
        let mut other_channels = (0..3).filter(|&other| other != channel);
        if other_channels.all(|other| pixel[channel] > pixel[other].saturating_add(MARGIN)) {
            dominated += 1;
        }
    }
    f64::from(dominated) / (pixels.len() / PIXEL_BYTES) as f64
}

fn is_grass(pixels: &[u8]) -> bool {
    fraction_dominated_by(GREEN, pixels) > 0.9
}

#[test]
fn the_view_follows_the_file_and_shows_an_error_over_the_last_good_terrain() {
    let dir = ScratchDir::new();
    let hills = "params.relief = 20\nnodes.height = 'relief * perlin(p.xz, size = 50)'\nsurface.color = '#5f7f3a'";
    dir.write("live.toml", hills);
    let mut window = Window::open(&dir, &format!("live.toml --backend gpu {CAMERA}"));
    let green_hills = window.wait_for_ground(is_grass);

    // A change to the file shows, and so does its undoing.
    dir.write("live.toml", hills.replace("surface.color = '#5f7f3a'", "nodes.material = 4"));
    let red_hills = window.wait_for_ground(|pixels| fraction_dominated_by(RED, pixels) > 0.9);
    dir.write("live.toml", hills);
    window.wait_for_ground(|pixels| mean_difference(pixels, &green_hills) < 0.1);
    assert!(mean_difference(&red_hills, &green_hills) > 10.0);

    // A mistake brings up a red banner until it is mended, and the terrain stays.
    dir.write("live.toml", hills.replace("perlin", "merlin"));
    wait_until(|| fraction_dominated_by(RED, &window.screenshot(BANNER_ROWS)) > 0.7);
    assert!(mean_difference(&window.screenshot(GROUND_ROWS), &green_hills) < 0.1);
    dir.write("live.toml", hills);
    wait_until(|| is_grass(&window.screenshot(BANNER_ROWS)));

    // A click on each control changes the picture.
    let tint = [140, 60];
    let wireframe = [22, 60];
    let seed_slider = [90, 94];
    let param_slider = [105, 118];
    let mut previous = green_hills;
    for [x, y] in [tint, wireframe, seed_slider, param_slider] {
        window.xdotool(&format!("mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.3 mouseup 1"));
        previous = window.wait_for_ground(|pixels| mean_difference(pixels, &previous) > 2.0);
    }

    // The sliders keep their values through a save, here one that is broken and one that mends it.
    dir.write("live.toml", hills.replace("perlin", "merlin"));
    wait_until(|| fraction_dominated_by(RED, &window.screenshot(BANNER_ROWS)) > 0.7);
    dir.write("live.toml", format!("{hills}\n# A comment."));
    wait_until(|| fraction_dominated_by(RED, &window.screenshot(BANNER_ROWS)) < 0.3);
    window.wait_for_ground(|pixels| mean_difference(pixels, &previous) < 0.1);
}

#[test]
fn in_a_world_the_mouse_sculpts_and_ctrl_z_undoes_and_that_is_saved() {
    let dir = ScratchDir::new();
    dir.write("flat.toml", "nodes = { height = 0.3, material = 1 }");
    dir.run("world new w.world --graph flat.toml");
    let mut window = Window::open(&dir, &format!("w.world {CAMERA}"));
    let flat = window.wait_for_ground(is_grass);

    let saved_revision = || World::open(dir.path("w.world"), cpu_options()).unwrap().revision();
    // The pointer goes to the sky afterwards, so that the brush's outline does not show.
    let click_at = |window: &Window, x: usize| {
        window.xdotool(&format!("mousemove {x} 200 sleep 0.5 click 1 sleep 0.5 mousemove 500 2"))
    };

    window.xdotool("mousemove 420 200");
    window.wait_for_ground(|pixels| mean_difference(pixels, &flat) > 0.1);
    assert_eq!(saved_revision(), 0, "only the outline should show");
    click_at(&window, 420);
    wait_until(|| saved_revision() == 1);
    let dug = window.wait_for_ground(|pixels| mean_difference(pixels, &flat) > 0.1);

    // There is no window manager to give the window the keyboard.
    window.xdotool("search --name landform windowfocus keydown shift");
    click_at(&window, 540);
    wait_until(|| saved_revision() == 2);
    window.xdotool("keyup shift");
    let built = window.wait_for_ground(|pixels| mean_difference(pixels, &dug) > 0.1);

    window.xdotool("key ctrl+z");
    window.wait_for_ground(|pixels| pixels == dug);
    window.xdotool("key ctrl+shift+z");
    window.wait_for_ground(|pixels| pixels == built);

    let smooth_tool = "mousemove 190 90 sleep 0.3 click 1 sleep 0.5";
    window.xdotool(smooth_tool);
    click_at(&window, 460);
    wait_until(|| saved_revision() == 5);

    // This key moves the camera.
    window.xdotool("keydown d sleep 1 keyup d");
    window.wait_for_ground(|pixels| mean_difference(pixels, &built) > 0.1);
    drop(window);

    let world = World::open(dir.path("w.world"), cpu_options()).unwrap();
    let kinds: Vec<EditKind> = world.edits_since(0).unwrap().map(|edit| edit.unwrap().kind()).collect();
    assert_eq!(kinds, [EditKind::Remove, EditKind::Add, EditKind::Undo, EditKind::Redo, EditKind::Smooth]);
    assert!(height_at(&world, 16.7, 0.0) < -3.0, "there is no pit");
    assert!(height_at(&world, 36.6, 0.0) > 3.5, "there is no mound");
}

#[test]
fn in_the_editor_a_slider_changes_the_picture_and_ctrl_s_saves_just_its_number() {
    let dir = ScratchDir::new();
    let text = "params.red = 0.125 # or so\r\nnodes.height = 'perlin(p.xz, size = 50)'\r\n\
                surface.color = '[red, 0.3, 0.1]'\r\n";
    dir.write("flat.toml", text);
    let mut window = Window::run(&dir, &format!("edit flat.toml {CAMERA}"));
    let ground = || window.screenshot_of(20..280, 130..170);
    wait_until(|| is_grass(&ground()));

    // The first slider is the seed's. This drag runs off the end of the second.
    window.xdotool("search --name landform windowfocus");
    let before = ground();
    window.xdotool("mousemove 470 133 sleep 0.3 mousedown 1");
    wait_until(|| mean_difference(&ground(), &before) > 2.0);
    window.xdotool("mousemove 600 133");
    wait_until(|| fraction_dominated_by(RED, &ground()) > 0.9);
    window.xdotool("mouseup 1");
    wait_until(|| dir.path(".flat.toml.unsaved").exists());
    assert_eq!(dir.read("flat.toml"), text.as_bytes());

    window.xdotool("key ctrl+s");
    wait_until(|| dir.read("flat.toml") == text.replace("0.125", "0.5").as_bytes());
    window.xdotool("key ctrl+z");
    wait_until(|| is_grass(&ground()));
    window.xdotool("key ctrl+shift+z sleep 0.5 key ctrl+q");

    assert!(wait_for(|| window.viewer.child.try_wait().unwrap()).success());
    assert!(!dir.path(".flat.toml.unsaved").exists());
}

#[test]
fn the_editor_refuses_what_it_cannot_edit_before_it_opens_a_window() {
    let dir = ScratchDir::new();
    dir.write("latin.toml", b"# caf\xe9");
    dir.assert_refuses("edit latin.toml", &["not UTF-8"]);
    dir.assert_refuses("edit island.world", &["landform view island.world"]);
    dir.assert_refuses("edit island.toml --seed 3", &["leave out --seed"]);
}

#[test]
fn where_there_is_no_sky_it_starts_in_a_cave() {
    let dir = ScratchDir::new();
    dir.write("cave.toml", "nodes = { density = '25 - length(p - [90, -70, 40])', material = 4 }");
    Window::open(&dir, "cave.toml").wait_for_ground(|pixels| fraction_dominated_by(RED, pixels) > 0.9);
}

#[test]
fn without_a_display_it_suggests_a_preview() {
    let dir = ScratchDir::new();
    let mut view = dir.command("view hills.toml");
    view.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");

    let output = assert_exits(EXIT_BAD_INPUT, &mut view);
    output.assert_stderr_has("no display");
    output.assert_stderr_has("preview");
}
