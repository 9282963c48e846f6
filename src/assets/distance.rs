//! The exact nearest marked pixel to every pixel, in time linear in their number (Felzenszwalb and Huttenlocher).

use rayon::prelude::*;

/// Stands for the row of a column that has no marked pixel.
const NO_ROW: f32 = f32::INFINITY;

/// Gives each pixel `result(index of the nearest marked pixel, squared distance to it)`, or `None` if none is marked.
pub fn map_nearest(
    pixels: &[f32],
    width: usize,
    pixel_size: [f64; 2],
    marked: impl Fn(f32) -> bool,
    result: impl Fn(usize, f64) -> f32 + Sync,
) -> Option<Vec<f32>> {
    let mut map = nearest_rows(pixels, width, marked);
    if map[..width].iter().all(|&row| row == NO_ROW) {
        return None;
    }
    map.par_chunks_mut(width).enumerate().for_each_init(Vec::new, |envelope, (row, line)| {
        lower_envelope(envelope, line, row, pixel_size);
        let mut current = 0;
        for (column, pixel) in line.iter_mut().enumerate() {
            let x = column as f64 * pixel_size[0];
            while envelope.get(current + 1).is_some_and(|next| next.from < x) {
                current += 1;
            }
            let best = &envelope[current];
            *pixel = result(best.index, (x - best.x) * (x - best.x) + best.height);
        }
    });
    Some(map)
}

/// For each pixel, the nearest marked row in its own column. Rows are exact as floats, and the map is reused in place.
fn nearest_rows(pixels: &[f32], width: usize, marked: impl Fn(f32) -> bool) -> Vec<f32> {
    let mut map = Vec::with_capacity(pixels.len());
    let mut last = vec![NO_ROW; width];
    for (row, line) in pixels.chunks(width).enumerate() {
        for (last, &pixel) in last.iter_mut().zip(line) {
            *last = if marked(pixel) { row as f32 } else { *last };
        }
        map.extend_from_slice(&last);
    }
    for (row, line) in map.chunks_mut(width).enumerate().rev() {
        for (below, above) in last.iter_mut().zip(line) {
            *below = if (*below - row as f32).abs() < (*above - row as f32).abs() { *below } else { *above };
            *above = *below;
        }
    }
    map
}

/// The squared distance to one marked pixel, along a row.
struct Parabola {
    index: usize,
    x: f64,
    height: f64,
    /// Where it becomes the lowest.
    from: f64,
}

fn lower_envelope(envelope: &mut Vec<Parabola>, nearest_rows: &[f32], row: usize, pixel_size: [f64; 2]) {
    envelope.clear();
    for (column, &nearest) in nearest_rows.iter().enumerate().filter(|(_, nearest)| **nearest != NO_ROW) {
        let (x, z) = (column as f64 * pixel_size[0], (f64::from(nearest) - row as f64) * pixel_size[1]);
        let mut from = f64::NEG_INFINITY;
        while let Some(last) = envelope.last() {
            from = ((z * z - last.height) / (x - last.x) + x + last.x) / 2.0;
            if from > last.from {
                break;
            }
            envelope.pop();
        }
        envelope.push(Parabola { index: nearest as usize * nearest_rows.len() + column, x, height: z * z, from });
    }
}
