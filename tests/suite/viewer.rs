//! The real window, on an X server of the test's own.

use crate::common::*;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const WIDTH: usize = 640;
const HEIGHT: usize = 400;
/// Rows of the window, right of the controls: open ground, and where an error shows.
const GROUND: std::ops::Range<usize> = 170..300;
const BANNER: std::ops::Range<usize> = 350..385;

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Window<'a> {
    viewer: Killed,
    _server: Killed,
    display: String,
    desk: &'a Desk,
}

impl<'a> Window<'a> {
    fn open(desk: &'a Desk, flags: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &format!("{WIDTH}x{HEIGHT}x24"), "-fbdir"])
            .arg(desk.path(""));
        let mut server = Killed(server.stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let display = format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut viewer =
            desk.command(&format!("view {flags} --size {WIDTH}x{HEIGHT} --lod 3 --eye 0,40,50 --target 0,0,0"));
        let viewer = Killed(viewer.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").spawn().unwrap());
        Self { viewer, _server: server, display, desk }
    }

    /// Blue, green, red and a spare byte for each pixel. The server's file ends with them.
    fn shot(&self, rows: std::ops::Range<usize>) -> Vec<u8> {
        let file = self.desk.read("Xvfb_screen0");
        let screen = file[file.len() - 4 * WIDTH * HEIGHT..].chunks(4 * WIDTH);
        screen.take(rows.end).skip(rows.start).flat_map(|row| &row[4 * 380..4 * (WIDTH - 20)]).copied().collect()
    }

    /// Waits for the ground to stand still in a state that passes a test.
    #[track_caller]
    fn settled(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        until(|| {
            assert!(self.viewer.0.try_wait().unwrap().is_none(), "the viewer has stopped");
            let before = self.shot(GROUND);
            std::thread::sleep(Duration::from_millis(700));
            Some(self.shot(GROUND)).filter(|after| *after == before && is_wanted(after))
        })
    }

    fn act(&self, line: &str) {
        exits(0, Command::new("xdotool").args(line.split(' ')).env("DISPLAY", &self.display));
    }
}

/// The share of the pixels in which one channel stands out.
fn share_of(channel: usize, pixels: &[u8]) -> f64 {
    let stands_out =
        |pixel: &&[u8]| (0..3).all(|other| other == channel || pixel[channel] > pixel[other].saturating_add(8));
    pixels.chunks(4).filter(stands_out).count() as f64 / (pixels.len() / 4) as f64
}

fn is_grass(pixels: &[u8]) -> bool {
    share_of(1, pixels) > 0.9
}

#[test]
fn the_view_follows_the_file_and_shows_an_error_over_the_last_good_terrain() {
    let (desk, hills) = (Desk::new(), "[params]\nrelief = 20\n[nodes]\nheight = 'relief * perlin(p.xz, size = 50)'\n");
    desk.write("live.toml", hills);
    let mut window = Window::open(&desk, "live.toml --backend gpu");
    let green = window.settled(is_grass);

    desk.write("live.toml", format!("{hills}material = 4"));
    let red = window.settled(|pixels| share_of(2, pixels) > 0.9);
    desk.write("live.toml", hills);
    window.settled(|pixels| difference(pixels, &green) < 0.1);
    assert!(difference(&red, &green) > 10.0);

    desk.write("live.toml", hills.replace("perlin", "merlin"));
    until(|| (share_of(2, &window.shot(BANNER)) > 0.7).then_some(()));
    assert!(difference(&window.shot(GROUND), &green) < 0.1);
    desk.write("live.toml", hills);
    until(|| is_grass(&window.shot(BANNER)).then_some(()));

    // The tint, the wireframe, the seed's slider and the param's.
    let mut last = green;
    for place in ["140 60", "22 60", "90 94", "105 118"] {
        window.act(&format!("mousemove {place} sleep 0.3 mousedown 1 sleep 0.3 mouseup 1"));
        last = window.settled(|pixels| difference(pixels, &last) > 2.0);
    }
}

#[test]
fn in_a_world_the_mouse_digs_and_builds_and_that_is_saved() {
    let desk = Desk::new();
    desk.write("flat.toml", "nodes.height = 0.3");
    desk.run("world new w.world --graph flat.toml");
    let mut window = Window::open(&desk, "w.world");
    let flat = window.settled(is_grass);
    window.act("mousemove 420 200 sleep 0.3 click 1");
    let dug = window.settled(|pixels| difference(pixels, &flat) > 0.1);
    // There is no window manager to give it the keyboard.
    window.act("search --name landform windowfocus");
    window.act("mousemove 540 200 keydown shift sleep 0.3 click 1 sleep 1 keyup shift");
    let built = window.settled(|pixels| difference(pixels, &dug) > 0.1);
    window.act("keydown d sleep 1 keyup d");
    window.settled(|pixels| difference(pixels, &built) > 0.1);
    drop(window);

    let world = landform::World::open(desk.path("w.world"), on_cpu()).unwrap();
    let height = |x| world.raycast([x, 50.0, 0.0], [0.0, -1.0, 0.0], 99.0).unwrap().unwrap().position.y;
    assert!(world.revision() == 2 && height(16.7) < -3.0 && height(36.6) > 3.5);
}

#[test]
fn without_a_display_it_suggests_a_preview() {
    let message =
        exits(2, Desk::new().command("view hills.toml").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY")).err;
    assert!(message.contains("no display") && message.contains("preview"), "{message}");
}
