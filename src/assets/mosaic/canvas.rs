//! The image that a mosaic's files are pasted into.

use super::lattice::PixelRect;
use crate::assets::Table;
use crate::assets::decode::zeroed;

/// A rectangle of a lattice that is being filled. A pixel that has no value yet is NaN.
pub struct Canvas {
    pub rect: PixelRect,
    /// They are allocated when first needed, so that one file that fills the canvas is not held twice.
    pixels: Option<Table>,
}

impl Canvas {
    pub fn new(rect: PixelRect) -> Self {
        Self { rect, pixels: None }
    }

    /// The pixels, or `None` if nothing has been pasted.
    pub fn into_pixels(self) -> Option<Table> {
        self.pixels
    }

    pub fn pixels(&mut self) -> Result<&mut Table, String> {
        let [width, height] = self.rect.size();
        let pixels = match self.pixels.take() {
            Some(pixels) => pixels,
            None => {
                let mut values = zeroed(width * height)?;
                values.fill(f32::NAN);
                Table { width, values }
            }
        };
        Ok(self.pixels.insert(pixels))
    }

    /// Fills the holes in a part of the canvas.
    pub fn paste(&mut self, part: PixelRect, heights: Table) -> Result<(), String> {
        if self.pixels.is_none() && part == self.rect {
            self.pixels = Some(heights);
            return Ok(());
        }
        let [first_column, first_row] = part.window_of(self.rect).first;
        let pixels = self.pixels()?;
        let rows = pixels.values.chunks_mut(pixels.width).skip(first_row);
        for (row, new_row) in rows.zip(heights.values.chunks(heights.width)) {
            for (height, &new_height) in row[first_column..].iter_mut().zip(new_row) {
                if !height.is_finite() {
                    *height = new_height;
                }
            }
        }
        Ok(())
    }
}
