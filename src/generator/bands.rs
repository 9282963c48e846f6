//! Shares a map between threads, as *bands* of whole rows.

use crate::error::Result;
use crate::grid::MapGrid;
use rayon::prelude::*;

/// The CPU interpreter takes this many rows in one batch, so a taller band would gain nothing.
const MAX_BAND_ROWS: usize = 64;

/// Calls `fill` in parallel with each band's window of the grid, and that band's pixels in each of the map's layers.
/// It stops at the first error.
pub fn fill_in_bands(
    grid: &MapGrid,
    layers: &mut [&mut [f32]],
    fill: impl Fn(&MapGrid, &mut [&mut [f32]]) -> Result<()> + Sync,
) -> Result<()> {
    let [width, height] = grid.size;
    let band_rows = height.div_ceil(rayon::current_num_threads()).min(MAX_BAND_ROWS);
    let mut layers: Vec<_> = layers.iter_mut().map(|layer| layer.chunks_mut(band_rows * width)).collect();
    let mut bands = Vec::new();
    for first_row in (0..height).step_by(band_rows) {
        let band_layers: Vec<&mut [f32]> = layers.iter_mut().filter_map(Iterator::next).collect();
        bands.push((grid.rows(first_row..height.min(first_row + band_rows)), band_layers));
    }
    bands.par_iter_mut().try_for_each(|(band, layers)| fill(band, layers))
}
