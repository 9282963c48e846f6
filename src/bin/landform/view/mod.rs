//! `landform view`: a window in which to fly through a graph's terrain, or to sculpt a world.
//!
//! The viewer uses only the library's public API, so it doubles as an example of how a game engine would use it.
//!
//! | part | module | its job |
//! |---|---|---|
//! | window events | [`events`] | runs winit's event loop, and decides when a frame is due |
//! | a frame | [`viewer`] | owns the parts below, and calls them in order |
//! | camera | [`camera`] | turns the mouse and keys into flight, and the pointer into a ray |
//! | its first place | [`start`] | finds the surface, and a point from which to see it |
//! | sculpting | [`sculpting`] | turns clicks into a world's edits with the [`brush`], and outlines that |
//! | terrain state | [`terrain`] | holds the graph or world, and keeps its meshes up to date; has no user interface |
//! | panel | [`panel`] | lays out the controls with egui; they change the terrain and the [`settings`] |
//! | drawing | [`draw`] | owns the window and the device, and draws the terrain and egui's output |
//!
//! ```text
//! events ─▶ viewer ─┬─▶ panel ─────┬─▶ settings ─▶ brush
//!                   ├─▶ sculpting ─┼─▶ camera
//!                   ├─▶ start ─────┤
//!                   └─▶ draw ──────┴─▶ terrain
//! ```
//!
//! A module uses only those to its right. To add controls, lay them out next to the panel in [`viewer`], and let them
//! call [`terrain::Terrain::change_generator`]. Their input and their drawing need no further code, since egui gets
//! the window's events and [`draw`] paints whatever egui lays out.

mod brush;
mod camera;
mod draw;
mod events;
mod panel;
mod sculpting;
mod settings;
mod start;
mod terrain;
mod viewer;

use crate::common::{Common, is_world};
use crate::console::{Failure, Outcome};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Options};
use std::path::PathBuf;

/// The greatest width and height of the window, in pixels.
const MAX_WINDOW_SIDE: u32 = 8192;

/// Opens a window: fly through the terrain while its file is edited, or sculpt a world
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform view island.toml\n  landform view island.world --eye 0,400,900")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    /// Metres between the finest samples [default: a world's own, or the extent's cell, or 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    voxel: Option<f64>,
    /// Uses this many sizes of voxel, each twice the last; the view reaches as far as 128 of the largest voxels
    /// [default: 6, or enough to see across the extent or a planet]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    lod: Option<u8>,
    /// Where the camera starts [default: south of the extent, or else within sight of the surface near the origin]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// The window's size in pixels
    #[arg(long, value_name = "W[xH]", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        if !self.size.iter().all(|side| (1..=MAX_WINDOW_SIDE).contains(side)) {
            return Err(Failure::BadInput("the size must be from 1 to the limit of 8,192 pixels a side".into()));
        }
        // Try the file first, so that an error in it is reported before any window opens.
        if is_world(&self.source) {
            common.open_world(&self.source, Options::default().backend(Backend::Cpu))?;
        } else {
            common.load_graph(&self.source)?;
        }
        events::run(&self, common)
    }
}
