//! Saves most of the work for light that changes slowly from pixel to pixel.
//!
//! It is measured at the four corners of each *tile*, a small square of rays. If those lie on one piece of ground and
//! agree, the tile's other hits get a bilinear blend of them. Otherwise each is measured too.

use super::hits::Hit;
use super::march::{RAYS_PER_TILE, TILE_SIDE};
use super::ray::Ray;
use crate::error::Result;

/// The rays at a tile's top left, top right, bottom left and bottom right.
const CORNERS: [usize; 4] = [0, TILE_SIDE - 1, RAYS_PER_TILE - TILE_SIDE, RAYS_PER_TILE - 1];
/// Hits that are farther apart than this many pixels may lie on different hills.
const MAX_SPREAD_PIXELS: f64 = 32.0;

/// The hits of a patch, sorted into those that must be measured and those that may be blended.
pub struct SparseHits<'a> {
    hits: &'a [Hit],
    /// For each tile that lies on one piece of ground, the index of its first hit. The others follow it.
    whole_tiles: Vec<usize>,
    /// The indices of the corners of those tiles, and of all the hits of any other.
    always_measured: Vec<usize>,
}

impl<'a> SparseHits<'a> {
    /// The rays come tile by tile, and `hits` leaves out those that missed.
    pub fn new(rays: &[Ray], hits: &'a [Hit]) -> Self {
        let mut whole_tiles = Vec::new();
        let mut always_measured = Vec::new();
        let mut first = 0;
        for tile in rays.chunks(RAYS_PER_TILE) {
            let count = tile.iter().filter(|ray| ray.hit.is_some()).count();
            let is_near_first = |hit: &Hit| {
                hit.position.distance_squared(hits[first].position) < (MAX_SPREAD_PIXELS * hit.pixel_size).powi(2)
            };
            if count == RAYS_PER_TILE && hits[first..first + count].iter().all(is_near_first) {
                whole_tiles.push(first);
                always_measured.extend(CORNERS.map(|corner| first + corner));
            } else {
                always_measured.extend(first..first + count);
            }
            first += count;
        }
        Self { hits, whole_tiles, always_measured }
    }

    /// A value for each hit. A tile is blended if its corners' values differ by at most `tolerance`.
    pub fn evaluate(&self, tolerance: f32, measure: impl Fn(&[&Hit]) -> Result<Vec<f32>>) -> Result<Vec<f32>> {
        let measure_into = |indices: &[usize], values: &mut [f32]| -> Result<()> {
            let hits: Vec<&Hit> = indices.iter().map(|&index| &self.hits[index]).collect();
            for (&index, value) in indices.iter().zip(measure(&hits)?) {
                values[index] = value;
            }
            Ok(())
        };
        let mut values = vec![0.0; self.hits.len()];
        measure_into(&self.always_measured, &mut values)?;

        let mut unsettled = Vec::new();
        for &first in &self.whole_tiles {
            let corners = CORNERS.map(|corner| values[first + corner]);
            let min = corners.into_iter().fold(f32::MAX, f32::min);
            let max = corners.into_iter().fold(f32::MIN, f32::max);
            for ray in (0..RAYS_PER_TILE).filter(|ray| !CORNERS.contains(ray)) {
                if max - min <= tolerance {
                    values[first + ray] = blend(corners, ray);
                } else {
                    unsettled.push(first + ray);
                }
            }
        }
        measure_into(&unsettled, &mut values)?;
        Ok(values)
    }
}

/// The bilinear blend of the values at a tile's corners, for one of its rays.
fn blend([top_left, top_right, bottom_left, bottom_right]: [f32; 4], ray: usize) -> f32 {
    let [across, down] = [ray % TILE_SIDE, ray / TILE_SIDE].map(|index| index as f32 / (TILE_SIDE - 1) as f32);
    let top = top_left + (top_right - top_left) * across;
    let bottom = bottom_left + (bottom_right - bottom_left) * across;
    top + (bottom - top) * down
}
