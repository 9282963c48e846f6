//! Draws where the errors lie, as a maximum intensity projection: a pixel shows the largest error behind it.
//!
//! ```text
//!                  gpu, cpu    gpu, reference   cpu, reference
//! from above      [ x by z ]     [ x by z ]       [ x by z ]      north is up
//! from the south  [ x by y ]     [ x by y ]       [ x by y ]
//!                 the legend
//! ```
//!
//! Errors are gathered in *bins*, one for each sample along an axis, or one for each pixel if that is fewer.

use super::sides::Pair;
use glam::{IVec3, Vec3};
use image::{Rgb, RgbImage};

/// The pixels along a side of a panel.
const PANEL_SIDE: usize = 256;
/// The pixels between panels, and around them all. Each panel's title stands in the gap above it.
const GAP: usize = 24;
/// The pixels from one panel's edge to the same edge of the next.
const PANEL_PITCH: usize = PANEL_SIDE + GAP;

/// The side of a swatch of colour in the legend, and the pixels from one line of the legend to the next.
const SWATCH_SIDE: usize = 12;
const LEGEND_PITCH: usize = 20;

const GAP_COLOR: [u8; 3] = [52, 56, 64];
const FAILED_COLOR: [u8; 3] = [230, 30, 30];
const EXCUSED_COLOR: [u8; 3] = [250, 200, 40];
/// The colour of an error that only just passes.
const PASSED_COLOR: Vec3 = Vec3::new(110.0, 190.0, 255.0);
/// A smaller error fades to black over this many powers of ten.
const FADE_DECADES: f32 = 4.0;

#[derive(Clone, Copy)]
enum View {
    FromAbove,
    FromSouth,
}

impl View {
    /// The views in the order of the picture's rows.
    const ALL: [Self; 2] = [Self::FromAbove, Self::FromSouth];

    fn description(self) -> &'static str {
        match self {
            Self::FromAbove => "from above",
            Self::FromSouth => "from the south",
        }
    }

    /// The world's axis that lies up or down the panel.
    fn vertical_axis(self) -> usize {
        match self {
            Self::FromAbove => 2,
            Self::FromSouth => 1,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Bin {
    /// The largest error that was not excused, over the allowed error.
    max_relative_error: f32,
    /// Whether any sample was excused for sitting on a discontinuity.
    has_excused_sample: bool,
}

impl Bin {
    fn color(self) -> [u8; 3] {
        if self.max_relative_error > 1.0 {
            FAILED_COLOR
        } else if self.has_excused_sample {
            EXCUSED_COLOR
        } else {
            let brightness = (1.0 + self.max_relative_error.log10() / FADE_DECADES).max(0.0);
            (PASSED_COLOR * brightness).as_u8vec3().into()
        }
    }
}

pub struct ErrorPicture {
    /// The number of samples along each axis of the box.
    sample_counts: IVec3,
    /// A square of [`PANEL_SIDE`] for each pair and view. A small box uses only the top left of each.
    bins: Vec<Bin>,
}

impl ErrorPicture {
    pub fn new(sample_counts: IVec3) -> Self {
        let panels = Pair::ALL.len() * View::ALL.len();
        Self { sample_counts, bins: vec![Bin::default(); panels * PANEL_SIDE * PANEL_SIDE] }
    }

    /// Records the error of the sample at an offset from the box's first, as a multiple of the allowed error.
    pub fn add_sample(&mut self, pair: Pair, offset: IVec3, relative_error: f64, is_excused: bool) {
        let bin_along = |axis| offset[axis] as usize * self.bins_along(axis) / self.sample_counts[axis] as usize;
        let [x, y, z] = [0, 1, 2].map(bin_along);
        for view in View::ALL {
            let row = match view {
                View::FromAbove => z,
                View::FromSouth => self.bins_along(1) - 1 - y,
            };
            let bin = &mut self.bins[Self::bin_index(pair, view, x, row)];
            if is_excused {
                bin.has_excused_sample = true;
            } else {
                bin.max_relative_error = bin.max_relative_error.max(relative_error as f32);
            }
        }
    }

    pub fn draw(&self) -> RgbImage {
        let of_error = |max_relative_error| Bin { max_relative_error, has_excused_sample: false }.color();
        let legend = [
            (FAILED_COLOR, "over the allowed error"),
            (EXCUSED_COLOR, "excused, since it lies on a step in the values"),
            (of_error(1.0), "just within the allowed error"),
            (of_error(0.01), "a hundredth of it"),
            (of_error(0.0), "under a ten-thousandth of it"),
        ];
        let width = Pair::ALL.len() * PANEL_PITCH + GAP;
        let legend_top = View::ALL.len() * PANEL_PITCH + GAP;
        let height = legend_top + legend.len() * LEGEND_PITCH + GAP / 2;
        let mut picture = RgbImage::from_pixel(width as u32, height as u32, Rgb(GAP_COLOR));
        let mut labels = Vec::new();

        for (x, y, pixel) in picture.enumerate_pixels_mut().take(width * legend_top) {
            *pixel = Rgb(self.color_at(x as usize, y as usize));
        }
        for (column, pair) in Pair::ALL.into_iter().enumerate() {
            let [a, b] = pair.sides().map(|side| side.backend());
            for (row, view) in View::ALL.into_iter().enumerate() {
                let corner = [column * PANEL_PITCH + GAP, row * PANEL_PITCH + GAP - LEGEND_PITCH];
                labels.push((corner, format!("{a}, {b}: {}", view.description())));
            }
        }
        for (line, (color, meaning)) in legend.into_iter().enumerate() {
            let top = legend_top + line * LEGEND_PITCH;
            let swatch = RgbImage::from_pixel(SWATCH_SIDE as u32, SWATCH_SIDE as u32, Rgb(color));
            image::imageops::replace(&mut picture, &swatch, GAP as i64, top as i64 + 2);
            labels.push(([GAP + 2 * SWATCH_SIDE, top], meaning.into()));
        }

        // Only a build with previews has a font.
        #[cfg(feature = "preview")]
        let picture = crate::preview::write_labels(&picture, &labels);
        picture
    }

    fn color_at(&self, x: usize, y: usize) -> [u8; 3] {
        // Each panel has its gap before it.
        let Some(x_in_panel) = (x % PANEL_PITCH).checked_sub(GAP) else { return GAP_COLOR };
        let Some(y_in_panel) = (y % PANEL_PITCH).checked_sub(GAP) else { return GAP_COLOR };
        let pair = Pair::ALL[x / PANEL_PITCH];
        let view = View::ALL[y / PANEL_PITCH];
        let column = x_in_panel * self.bins_along(0) / PANEL_SIDE;
        let row = y_in_panel * self.bins_along(view.vertical_axis()) / PANEL_SIDE;
        self.bins[Self::bin_index(pair, view, column, row)].color()
    }

    fn bins_along(&self, axis: usize) -> usize {
        PANEL_SIDE.min(self.sample_counts[axis] as usize)
    }

    fn bin_index(pair: Pair, view: View, column: usize, row: usize) -> usize {
        let panel = pair as usize * View::ALL.len() + view as usize;
        (panel * PANEL_SIDE + row) * PANEL_SIDE + column
    }
}
