//! Cuts the panel into square patches, and renders them in parallel.
//!
//! The marcher wants a patch's rays tile by tile, where a *tile* is a small square of neighbouring rays. With tiles of
//! 2 by 2, the rays of a patch would have these indices:
//!
//! ```text
//!  0  1 │  4  5
//!  2  3 │  6  7
//! ──────┼──────
//!  8  9 │ 12 13
//! 10 11 │ 14 15
//! ```

use super::RenderScene;
use super::light::tone_map;
use super::march::{Marcher, RAYS_PER_GROUP_SIDE, RAYS_PER_TILE, TILE_SIDE};
use super::rasterize::{Fragment, FragmentBuffer};
use super::ray::Ray;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::generator::Backend;
use crate::preview::canvas::{Canvas, Size};
use glam::Vec3;
use rayon::prelude::*;

/// The most rays along a side of a patch, so that its rays stay in a core's cache.
const MAX_CPU_PATCH_SIDE: usize = 128;
/// The same for a GPU, on which each call costs a round trip.
const MAX_GPU_PATCH_SIDE: usize = 256;

/// The pixels of a patch, or of a whole panel.
pub struct Rendering {
    pub canvas: Canvas,
    /// Whether any ray met the ground after leaving the eye.
    pub shows_surface: bool,
}

/// The tiles that cover a patch. The last column and row of them may reach past it.
struct TileGrid {
    columns: usize,
    rows: usize,
}

impl TileGrid {
    fn ray_count(&self) -> usize {
        self.columns * self.rows * RAYS_PER_TILE
    }

    /// The x and y in the patch of the ray at an index.
    fn position_of(&self, index: usize) -> [usize; 2] {
        let tile = index / RAYS_PER_TILE;
        let within_tile = index % RAYS_PER_TILE;
        let x = tile % self.columns * TILE_SIDE + within_tile % TILE_SIDE;
        let y = tile / self.columns * TILE_SIDE + within_tile / TILE_SIDE;
        [x, y]
    }

    /// The index of the ray at an x and y in the patch.
    fn index_of(&self, x: usize, y: usize) -> usize {
        let tile = y / TILE_SIDE * self.columns + x / TILE_SIDE;
        let within_tile = y % TILE_SIDE * TILE_SIDE + x % TILE_SIDE;
        tile * RAYS_PER_TILE + within_tile
    }
}

impl RenderScene<'_> {
    /// Renders the whole panel.
    pub(super) fn render(&self) -> Result<Rendering> {
        let size = self.context.size;
        let mut corners = Vec::new();
        for top in (0..size.height).step_by(self.patch_side()) {
            for left in (0..size.width).step_by(self.patch_side()) {
                corners.push([left, top]);
            }
        }

        // Patches differ greatly in cost, so each is a task of its own.
        let tasks = corners.par_iter().with_max_len(1);
        let patches: Vec<Rendering> = tasks.map(|&corner| self.render_patch(corner)).collect::<Result<_>>()?;

        let mut canvas = Canvas::blank(size);
        for (&corner, patch) in corners.iter().zip(&patches) {
            canvas.paste(corner, &patch.canvas);
        }
        Ok(Rendering { canvas, shows_surface: patches.iter().any(|patch| patch.shows_surface) })
    }

    /// The pixels along a side of a whole patch.
    fn patch_side(&self) -> usize {
        let is_on_gpu = self.context.generator.backend() == Backend::Gpu;
        let max_rays = if is_on_gpu { MAX_GPU_PATCH_SIDE } else { MAX_CPU_PATCH_SIDE };
        // With whole groups of tiles, the size of the patches does not change the picture.
        max_rays / self.supersampling / RAYS_PER_GROUP_SIDE * RAYS_PER_GROUP_SIDE
    }

    /// Ends each of a patch's rays at the object that it meets before the ground, and gives that object's fragment.
    fn end_rays_at_objects(&self, rays: &mut [Ray], corner: [usize; 2], tiles: &TileGrid) -> Vec<Option<Fragment>> {
        let first_ray = corner.map(|pixel| pixel * self.supersampling);
        let size = [tiles.columns, tiles.rows].map(|count| count * TILE_SIDE);
        let buffer = FragmentBuffer::draw(&self.objects, &self.camera, first_ray, size);
        let end_at_object = |(index, ray): (usize, &mut Ray)| {
            let [x, y] = tiles.position_of(index);
            let fragment = buffer.at(x, y)?;
            let distance = 1.0 / (fragment.inverse_depth * ray.direction.dot(self.camera.forward));
            if ray.hit.is_some_and(|ground| ground <= distance) {
                return None;
            }
            ray.hit = Some(distance);
            Some(fragment)
        };
        rays.iter_mut().enumerate().map(end_at_object).collect()
    }

    /// Renders the patch whose top left corner is at a pixel.
    fn render_patch(&self, [left, top]: [usize; 2]) -> Result<Rendering> {
        let supersampling = self.supersampling;
        let size = Size {
            width: self.patch_side().min(self.context.size.width - left),
            height: self.patch_side().min(self.context.size.height - top),
        };
        let tiles = TileGrid {
            columns: (size.width * supersampling).div_ceil(TILE_SIDE),
            rows: (size.height * supersampling).div_ceil(TILE_SIDE),
        };

        // Cast, march and shade the rays.
        let cast_ray = |index| {
            let [x, y] = tiles.position_of(index);
            let direction = self.camera.ray_direction(left * supersampling + x, top * supersampling + y);
            Ray::new(&self.camera, direction)
        };
        let mut rays: Vec<Ray> = (0..tiles.ray_count()).map(cast_ray).collect();
        let bounds = Interpreter::for_scattered(&self.surveyor.bounds);
        let mut marcher = Marcher { camera: &self.camera, terms: &self.terms, context: self.context, bounds };
        marcher.march(&mut rays, tiles.columns)?;
        self.end_rays_at_edits(&mut rays)?;
        let fragments = self.end_rays_at_objects(&mut rays, [left, top], &tiles);
        let radiances = self.shade(&rays, &fragments)?;

        // Average the rays of each pixel. Tone mapping comes first, or one bright ray would swamp the others.
        let canvas = Canvas::from_fn(size, &|x, y| {
            let mut sum = Vec3::ZERO;
            for row in 0..supersampling {
                for column in 0..supersampling {
                    sum += tone_map(radiances[tiles.index_of(x * supersampling + column, y * supersampling + row)]);
                }
            }
            sum / (supersampling * supersampling) as f32
        });
        let shows_surface = rays.iter().any(|ray| ray.hit.is_some_and(|distance| distance > 0.0));
        Ok(Rendering { canvas, shows_surface })
    }
}
