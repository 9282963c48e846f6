//! Finds the nearest *marked* pixel to every pixel, by Felzenszwalb and Huttenlocher's exact Euclidean distance
//! transform. It takes time linear in the number of pixels.
//!
//! 1. In each column, two sweeps find the nearest marked pixel of that column.
//! 2. Along a row, the squared distance to each of those is a parabola in x. The lower envelope of the parabolas gives
//!    the nearest of them all.

use rayon::prelude::*;

/// Stands for the row of the nearest marked pixel, in a column that has none.
const NO_ROW: f32 = f32::INFINITY;

/// Gives each pixel the value of `result(index, squared_distance)` for its nearest marked pixel, or `None` if no pixel
/// is marked. Distances are in the unit of `pixel_size`, which is along x and then z.
pub fn map_nearest(
    pixels: &[f32],
    width: usize,
    pixel_size: [f64; 2],
    is_marked: impl Fn(f32) -> bool,
    result: impl Fn(usize, f64) -> f32 + Sync,
) -> Option<Vec<f32>> {
    // One buffer holds the nearest rows at first, and the results then overwrite them.
    let mut map = nearest_rows_in_columns(pixels, width, is_marked);
    if map[..width].iter().all(|&nearest_row| nearest_row == NO_ROW) {
        return None;
    }
    map.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |envelope, (row, values)| {
        find_lower_envelope(envelope, values, row, pixel_size);
        let mut lowest = 0;
        for (column, value) in values.iter_mut().enumerate() {
            let x = column as f64 * pixel_size[0];
            while envelope.get(lowest + 1).is_some_and(|next| next.lowest_from < x) {
                lowest += 1;
            }
            let parabola = &envelope[lowest];
            let dx = x - parabola.vertex_x;
            *value = result(parabola.pixel_index, dx * dx + parabola.vertex_height);
        }
    });
    Some(map)
}

/// For each pixel, the row of the nearest marked pixel in its own column. An f32 holds any row exactly.
fn nearest_rows_in_columns(pixels: &[f32], width: usize, is_marked: impl Fn(f32) -> bool) -> Vec<f32> {
    let mut map = Vec::with_capacity(pixels.len());
    // The result for each column in the row that a sweep has just left.
    let mut carried = vec![NO_ROW; width];

    // Sweep down, to find the nearest at or above each pixel.
    for (row, row_pixels) in pixels.chunks(width).enumerate() {
        for (above, &pixel) in carried.iter_mut().zip(row_pixels) {
            *above = if is_marked(pixel) { row as f32 } else { *above };
        }
        map.extend_from_slice(&carried);
    }

    // Sweep up, and take the result from the pixel below where that is nearer.
    for (row, nearest_rows) in map.chunks_mut(width).enumerate().rev() {
        let row = row as f32;
        for (from_below, nearest) in carried.iter_mut().zip(nearest_rows) {
            let is_nearer = (*from_below - row).abs() < (*nearest - row).abs();
            *nearest = if is_nearer { *from_below } else { *nearest };
            *from_below = *nearest;
        }
    }
    map
}

/// The squared distance to one marked pixel, along a row: `(x - vertex_x)² + vertex_height`.
struct Parabola {
    /// The marked pixel's index in the image.
    pixel_index: usize,
    vertex_x: f64,
    /// The squared distance from the marked pixel to the row.
    vertex_height: f64,
    /// The x from which this parabola is lower than those before it in the envelope.
    lowest_from: f64,
}

/// Fills `envelope` with the parabolas that are the lowest somewhere along a row, from left to right.
fn find_lower_envelope(envelope: &mut Vec<Parabola>, nearest_rows: &[f32], row: usize, pixel_size: [f64; 2]) {
    let width = nearest_rows.len();
    envelope.clear();
    for (column, &nearest_row) in nearest_rows.iter().enumerate() {
        if nearest_row == NO_ROW {
            continue;
        }
        let vertex_x = column as f64 * pixel_size[0];
        let dz = (f64::from(nearest_row) - row as f64) * pixel_size[1];
        let vertex_height = dz * dz;

        // Drop each earlier parabola that the new one undercuts before it becomes the lowest.
        let mut lowest_from = f64::NEG_INFINITY;
        while let Some(last) = envelope.last() {
            let vertex_slope = (vertex_height - last.vertex_height) / (vertex_x - last.vertex_x);
            lowest_from = (vertex_slope + vertex_x + last.vertex_x) / 2.0;
            if lowest_from > last.lowest_from {
                break;
            }
            envelope.pop();
        }
        let pixel_index = nearest_row as usize * width + column;
        envelope.push(Parabola { pixel_index, vertex_x, vertex_height, lowest_from });
    }
}
