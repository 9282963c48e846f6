//! An image that is being drawn, and the layout of panels in a grid. Pixels count from the top left corner.

use crate::error::{Result, require};
use glam::{Vec2, Vec3};
use rayon::prelude::*;

/// The colour between panels and behind text.
pub const BACKGROUND: Vec3 = Vec3::new(0.08, 0.09, 0.11);
/// The pixels between two panels.
const PANEL_GAP: usize = 4;
/// The fewest pixels along a side of a panel in a grid.
const MIN_PANEL_SIDE: usize = 16;

/// A size in pixels.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn pixel_count(self) -> usize {
        self.width * self.height
    }
}

pub struct Canvas {
    size: Size,
    /// sRGB colours from 0 to 1, row by row from the top.
    pixels: Vec<Vec3>,
}

impl Canvas {
    pub fn blank(size: Size) -> Self {
        Self { size, pixels: vec![BACKGROUND; size.pixel_count()] }
    }

    /// Colours each pixel by its x and y, in parallel. The closure is `dyn` so that rayon's code is compiled once.
    pub fn from_fn(size: Size, color_at: &(dyn Fn(usize, usize) -> Vec3 + Sync)) -> Self {
        let indices = (0..size.pixel_count()).into_par_iter();
        let pixels = indices.map(|index| color_at(index % size.width, index / size.width)).collect();
        Self { size, pixels }
    }

    /// Lays out `count` panels in a grid, in reading order. `draw_panel` takes a panel's index and size.
    pub fn from_panels(
        size: Size,
        count: usize,
        draw_panel: &mut dyn FnMut(usize, Size) -> Result<Self>,
    ) -> Result<Self> {
        if count == 1 {
            return draw_panel(0, size);
        }

        // A cell of the grid is a panel with the gap to its right and below it. The last gaps fall off the canvas.
        let cell_size = |columns: usize| Size {
            width: (size.width + PANEL_GAP) / columns,
            height: (size.height + PANEL_GAP) / count.div_ceil(columns),
        };
        // The best grid is the one whose cells hold the largest rectangle of 4:3.
        let score = |cell: Size| (3 * cell.width).min(4 * cell.height);
        let columns = (1..=count).max_by_key(|&columns| score(cell_size(columns))).unwrap_or(1);
        let cell = cell_size(columns);
        require!(cell.width.min(cell.height) >= MIN_PANEL_SIDE + PANEL_GAP, "the size is too small for {count} panels");

        let panel_size = Size { width: cell.width - PANEL_GAP, height: cell.height - PANEL_GAP };
        let mut canvas = Self::blank(size);
        for index in 0..count {
            let left = index % columns * cell.width;
            let top = index / columns * cell.height;
            canvas.paste([left, top], &draw_panel(index, panel_size)?);
        }
        Ok(canvas)
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Copies another canvas onto this one, with its top left corner at a pixel.
    pub fn paste(&mut self, [left, top]: [usize; 2], source: &Self) {
        let rows = self.pixels.chunks_mut(self.size.width).skip(top);
        let source_rows = source.pixels.chunks(source.size.width);
        for (row, source_row) in rows.zip(source_rows) {
            row[left..][..source_row.len()].copy_from_slice(source_row);
        }
    }

    /// Blends a colour over the pixel that holds a position. Nothing happens outside the canvas.
    pub fn blend(&mut self, position: Vec2, color: Vec3, opacity: f32) {
        let Size { width, height } = self.size;
        if (0.0..width as f32).contains(&position.x) && (0.0..height as f32).contains(&position.y) {
            let pixel = &mut self.pixels[position.y as usize * width + position.x as usize];
            *pixel = pixel.lerp(color, opacity.min(1.0));
        }
    }

    pub fn into_image(self) -> image::RgbImage {
        image::RgbImage::from_fn(self.size.width as u32, self.size.height as u32, |x, y| {
            let color = self.pixels[y as usize * self.size.width + x as usize];
            image::Rgb((color * 255.0 + 0.5).as_u8vec3().into())
        })
    }
}
