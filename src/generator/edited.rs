//! Lays a world's edits over what its graph gives at points and in maps. For a plain graph, all of this does nothing.
//!
//! It always runs on the CPU. Strokes are measured in voxels, and points here in metres.

use super::Generator;
use super::backend::BackendImpl;
use super::raycast::Ray;
use crate::constants::{EDIT_REACH, UNEDITED_MARK};
use crate::edit::{Edits, GroundSample};
use crate::error::Result;
use crate::grid::{Aabb, MAX_COORDINATE, MapGrid};
use crate::program::StepId;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

/// The points that one thread edits at a time.
const POINTS_PER_TASK: usize = 4096;
/// The most pixels whose edited heights are found together.
const MAX_BATCH_PIXELS: usize = 1 << 16;
/// How far above and below a `height` node and the strokes a column is searched, in metres.
const SEARCH_MARGIN: f64 = 256.0;

impl Generator {
    /// Applies the edits to the graph's ground at some points.
    pub(crate) fn edit_samples(&self, points: &[DVec3], samples: &mut [GroundSample]) -> Result<()> {
        let Some(finder) = self.edits.as_ref().map(Edits::finder) else { return Ok(()) };
        if points.len() <= POINTS_PER_TASK {
            return finder.apply(points, samples);
        }
        let tasks = points.par_chunks(POINTS_PER_TASK).zip(samples.par_chunks_mut(POINTS_PER_TASK));
        self.in_thread_pool(|| tasks.try_for_each(|(points, samples)| finder.apply(points, samples)))
    }

    /// Applies the edits to a table that has a row for each point. Each row has the density at `index`.
    pub(crate) fn edit_densities(&self, points: &[DVec3], table: &mut [f64], index: usize) -> Result<()> {
        if self.edits.is_none() || points.is_empty() {
            return Ok(());
        }
        let row_length = table.len() / points.len();
        let mut samples: Vec<GroundSample> =
            table.chunks(row_length).map(|row| GroundSample { density: row[index], material: 0 }).collect();
        self.edit_samples(points, &mut samples)?;
        for (row, sample) in table.chunks_mut(row_length).zip(samples) {
            row[index] = sample.density;
        }
        Ok(())
    }

    /// The material that an edit has set at each point, if one has.
    pub(crate) fn painted_materials(&self, points: &[DVec3]) -> Result<Vec<Option<u8>>> {
        let mut samples = vec![GroundSample { density: 0.0, material: UNEDITED_MARK as u16 }; points.len()];
        self.edit_samples(points, &mut samples)?;
        Ok(samples.into_iter().map(|sample| u8::try_from(sample.material).ok()).collect())
    }

    /// Evaluates roots at points on a back end, as [`BackendImpl::sample`] does, and edits the density and the
    /// material.
    pub(crate) fn sample_edited(
        &self,
        backend: &dyn BackendImpl,
        roots: &[StepId],
        points: &[DVec3],
    ) -> Result<Vec<f64>> {
        let mut values = backend.sample(&self.graph, roots, points)?;
        for (index, &root) in roots.iter().enumerate() {
            if self.edits_density(root) {
                self.edit_densities(points, &mut values, index)?;
            } else if self.edits_material(root) {
                for (row, painted) in values.chunks_mut(roots.len()).zip(self.painted_materials(points)?) {
                    row[index] = painted.map_or(row[index], f64::from);
                }
            }
        }
        Ok(values)
    }

    /// Whether a step is the density of a world.
    pub(crate) fn edits_density(&self, step: StepId) -> bool {
        self.edits.is_some() && self.graph.density().is_ok_and(|density| density == step)
    }

    /// Whether a step is the `material` node of a world.
    fn edits_material(&self, step: StepId) -> bool {
        self.edits.is_some() && self.graph.float_node("material").is_ok_and(|material| material == step)
    }

    /// Whether a step is the `height` node of a world.
    pub(super) fn edits_height(&self, step: StepId) -> bool {
        self.edits.is_some() && self.graph.height() == Some(step)
    }

    /// Whether a step's map is just its value in each column. Otherwise it needs the terrain's heights.
    pub(crate) fn is_mapped_by_column(&self, step: StepId) -> bool {
        !self.graph.depends_on_y(step) && !self.edits_height(step) && !self.edits_material(step)
    }

    /// Takes the graph's heights, and replaces those of the columns in which edits have moved the top of the ground.
    pub(super) fn edit_heights(&self, grid: &MapGrid, heights: &mut [f32]) -> Result<()> {
        let Some(edits) = &self.edits else { return Ok(()) };
        let unedited = Self { edits: None, ..self.clone() };
        let [width, height] = grid.size;
        let rows_per_batch = MAX_BATCH_PIXELS.div_ceil(width);
        for (first_row, heights) in (0..).step_by(rows_per_batch).zip(heights.chunks_mut(rows_per_batch * width)) {
            let rows = grid.rows(first_row..height.min(first_row + rows_per_batch));

            let mut pixels = Vec::new();
            let mut rays = Vec::new();
            for (pixel, [lowest, highest]) in stroke_ranges(edits, &rows)?.into_iter().enumerate() {
                if lowest <= highest {
                    let [bottom, top] = self.search_range(grid, heights[pixel].into(), [lowest, highest]);
                    pixels.push(pixel);
                    rays.push(Ray::new(rows.position(pixel, top), DVec3::NEG_Y, top - bottom));
                }
            }

            let tops_before = unedited.tops_of_ground(&rays)?;
            let tops_after = self.tops_of_ground(&rays)?;
            for ((pixel, before), after) in pixels.into_iter().zip(tops_before).zip(tops_after) {
                if after != before {
                    heights[pixel] = after as f32;
                }
            }
        }
        Ok(())
    }

    /// The y at which each downward ray meets the ground. One that meets none gives the y of its end.
    fn tops_of_ground(&self, rays: &[Ray]) -> Result<Vec<f64>> {
        let mut tops = Vec::with_capacity(rays.len());
        for (ray, contact) in rays.iter().zip(self.contacts(rays)?) {
            let distance = contact.map_or(ray.reach, |contact| contact.distance);
            tops.push(ray.at(distance).y);
        }
        Ok(tops)
    }

    /// The bottom and the top of the search in a column, from the graph's height there and the range of its strokes.
    fn search_range(&self, grid: &MapGrid, height: f64, [lowest, highest]: [f64; 2]) -> [f64; 2] {
        if self.graph.height().is_none() {
            return grid.y_range;
        }
        let ends = [lowest.min(height) - SEARCH_MARGIN, highest.max(height) + SEARCH_MARGIN];
        ends.map(|y| y.round().clamp(-MAX_COORDINATE, MAX_COORDINATE))
    }
}

/// For each pixel, the lowest and the highest y that a stroke can change in its column. Without any, they are reversed.
fn stroke_ranges(edits: &Edits, grid: &MapGrid) -> Result<Vec<[f64; 2]>> {
    let reach = f64::from(EDIT_REACH);
    let corner = grid.position(0, f64::NEG_INFINITY);
    let columns = Aabb { min: corner, max: grid.position(grid.pixels() - 1, f64::INFINITY) };
    let size = DVec2::from(grid.size.map(|side| side as f64));
    let in_pixels = |metres: DVec3| DVec2::new(metres.x - corner.x, metres.z - corner.z) / grid.spacing;

    let mut ranges = vec![[f64::MAX, f64::MIN]; grid.pixels()];
    for aabb in edits.stroke_boxes(edits.in_voxels(columns).expanded(reach))? {
        let Aabb { min, max } = aabb.expanded(reach);
        let [min, max] = [min * edits.voxel, max * edits.voxel];
        let first = in_pixels(min).ceil().clamp(DVec2::ZERO, size).as_usizevec2();
        let end = (in_pixels(max).floor() + 1.0).clamp(DVec2::ZERO, size).as_usizevec2();
        for row in first.y..end.y {
            for column in first.x..end.x {
                let [lowest, highest] = &mut ranges[row * grid.size[0] + column];
                *lowest = lowest.min(min.y);
                *highest = highest.max(max.y);
            }
        }
    }
    Ok(ranges)
}
