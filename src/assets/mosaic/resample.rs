//! Fills an image's holes from an image on another grid, by bilinear interpolation.

use crate::assets::Table;
use crate::assets::decode::Window;
use glam::DVec2;
use rayon::prelude::*;

/// Along a row, only one pixel in so many is projected exactly. The grids curve too little to tell in between.
const PIXELS_PER_KNOT: usize = 16;
/// A projected pixel is rounded to this many steps, so that it is the same on every platform.
const STEPS_PER_PIXEL: f64 = 4096.0;

/// `source_pixel` gives the column and row in `source` of a column and row in `target`.
pub fn fill_holes(
    target: &mut Table,
    window: Window,
    source: &Table,
    source_pixel: impl Fn(DVec2) -> Option<DVec2> + Sync,
) {
    let [first_column, first_row] = window.first;
    let rows = target.values.par_chunks_mut(target.width).enumerate().skip(first_row).take(window.size[1]);
    rows.for_each(|(row, heights)| {
        let knot = |index: usize| {
            let column = first_column + index * PIXELS_PER_KNOT;
            let pixel = source_pixel(DVec2::new(column as f64, row as f64))?;
            Some((pixel * STEPS_PER_PIXEL).round() / STEPS_PER_PIXEL)
        };
        for (index, span) in heights[first_column..][..window.size[0]].chunks_mut(PIXELS_PER_KNOT).enumerate() {
            if span.iter().all(|height| height.is_finite()) {
                continue;
            }
            let (Some(start), Some(end)) = (knot(index), knot(index + 1)) else { continue };
            for (step, height) in span.iter_mut().enumerate().filter(|(_, height)| !height.is_finite()) {
                *height = interpolate(source, start.lerp(end, step as f64 / PIXELS_PER_KNOT as f64));
            }
        }
    });
}

/// The value at a column and a row, from those of the four pixels around it that have one.
///
/// It is NaN where the nearest pixel is a hole or beyond the edge, so that a file covers just its own area.
fn interpolate(image: &Table, position: DVec2) -> f32 {
    let size = DVec2::new(image.width as f64, image.rows() as f64);
    let value_at = |pixel: DVec2| {
        let is_inside = pixel.cmpge(DVec2::ZERO).all() && pixel.cmplt(size).all();
        let value = is_inside.then(|| image.values[pixel.y as usize * image.width + pixel.x as usize]);
        value.filter(|value| value.is_finite())
    };
    if value_at((position + 0.5).floor()).is_none() {
        return f32::NAN;
    }

    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
        let pixel = position.floor() + corner;
        if let Some(value) = value_at(pixel) {
            let weight = (1.0 - (position - pixel).abs()).element_product();
            sum += weight * f64::from(value);
            total_weight += weight;
        }
    }
    (sum / total_weight) as f32
}
