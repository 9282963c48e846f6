//! The window that `landform view` and `landform edit` share: its events, its theme, the terrain and the camera.
//!
//! It uses only the library's public API, so it doubles as an example of how a game engine would use that.
//!
//! | module | its job |
//! |---|---|
//! | [`events`] | runs winit's event loop, and decides when a frame is due |
//! | [`frame`] | hands a frame's input to the [`Content`], and draws what that lays out |
//! | [`draw`] | owns the window and the device, and draws the terrain and egui's output |
//! | [`terrain`] | keeps the meshes of a graph or a world up to date; has no user interface |
//! | [`camera`] | turns the mouse and keys into movement, and the pointer into a ray |
//! | [`stamps`] | notices that files have changed |
//! | [`disposal`] | drops what is slow to drop, on other threads |
//! | [`theme`] | the colours and the spacing of the controls |

pub mod camera;
pub mod disposal;
mod draw;
mod events;
mod frame;
pub mod stamps;
pub mod terrain;
pub mod theme;

pub use draw::{Shot, Style, open_headless_device};
pub use events::run;

use crate::console::{Failure, Outcome};
use crate::values;
use landform::glam::DVec3;

/// The greatest width and height of the window, in pixels.
const MAX_WINDOW_SIDE: u32 = 8192;
/// Scrolling by this many of egui's points magnifies any view by e.
pub const ZOOM_SCROLL_POINTS: f32 = 300.0;
/// The texture coordinates of all of a texture.
pub const WHOLE_TEXTURE: egui::Rect = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));

/// What fills the window.
pub trait Content {
    /// Acts on a frame's input, and lays out the controls.
    fn show(&mut self, ui: &mut egui::Ui);

    /// The view of the terrain that the last frame laid out, if it had one.
    fn shot(&self) -> Option<Shot<'_>>;

    /// Looks for files that have changed, a few times a second. It returns whether that calls for a frame.
    fn poll_files(&mut self) -> bool;

    /// Whether the window may close now. If not, the content asks the user, and sends egui's `Close` itself.
    fn may_close(&mut self) -> bool {
        true
    }
}

#[derive(clap::Args, Clone, Copy, Default)]
pub struct WindowFlags {
    /// Metres between the finest samples [default: a world's own, or the extent's cell, or 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    pub voxel: Option<f64>,
    /// Uses this many sizes of voxel, each twice the last; the view reaches as far as 128 of the largest voxels
    /// [default: 6, or enough to see across the extent or a planet]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=16))]
    pub lod: Option<u8>,
    /// Where the camera starts [default: south of the extent, or else within sight of the surface near the origin]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    pub eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    pub target: Option<DVec3>,
    /// The window's size in pixels
    #[arg(long, value_name = "W[xH]", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
}

impl WindowFlags {
    pub fn check(&self) -> Outcome {
        if !self.size.iter().all(|side| (1..=MAX_WINDOW_SIDE).contains(side)) {
            return Err(Failure::BadInput("the size must be from 1 to the limit of 8,192 pixels a side".into()));
        }
        Ok(())
    }
}
