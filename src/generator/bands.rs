//! Shares a map between threads, as *bands* of whole rows.

use crate::grid::MapGrid;
use rayon::prelude::*;

/// The CPU interpreter takes this many rows in one batch, so a taller band would gain nothing.
const MAX_BAND_ROWS: usize = 64;

/// Calls `fill` in parallel with each band's window of the grid, and that band's pixels.
pub fn fill_in_bands(grid: &MapGrid, pixels: &mut [f32], fill: impl Fn(&MapGrid, &mut [f32]) + Sync) {
    let [width, height] = grid.size;
    let band_rows = height.div_ceil(rayon::current_num_threads()).min(MAX_BAND_ROWS);
    pixels.par_chunks_mut(band_rows * width).enumerate().for_each(|(band, pixels)| {
        let first_row = band * band_rows;
        let end_row = first_row + pixels.len() / width;
        fill(&grid.rows(first_row..end_row), pixels);
    });
}
