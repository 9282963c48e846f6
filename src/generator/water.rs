//! Makes the water's mesh, only where there is water.
//!
//! The water's surface is meshed as if it were ground, so it has the same chunks and levels of detail. Then the
//! triangles that lie wholly in the real ground are dropped. Those that cross the shore stay, and end under the bank.

use super::Generator;
use crate::error::Result;
use crate::graph::{Water, WaterShape};
use crate::grid::{Aabb, MesherKind, Selection};
use crate::mesh::Chunk;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// The most that simplifying may move the water, in its chunk's voxels. It still makes open water a few triangles.
const MAX_ERROR_IN_VOXELS: f64 = 0.01;

impl Generator {
    /// The water that can be seen in some chunks, in their order.
    pub(crate) fn water_in(&self, selection: &Selection) -> Result<Vec<Chunk>> {
        let (Some(water), Some(as_terrain)) = (self.graph.surface().water, self.water_as_terrain()) else {
            return Ok(Vec::new());
        };
        // Water is smooth, even beside cubes.
        let selection = selection.with_mesher(MesherKind::Nets);
        let whole: Vec<Chunk> = as_terrain.chunks_at(&selection, selection.ordinals()).collect::<Result<_>>()?;
        let trim = |chunk| trim_to_shores(self, water, chunk, None).transpose();
        self.in_thread_pool(|| whole.into_par_iter().filter_map(trim).collect())
    }
}

/// Turns a chunk of the water's whole surface into the part that can be seen, if there is any.
///
/// With a box in `within`, the water also ends there.
pub fn trim_to_shores(
    generator: &Generator,
    water: Water,
    mut chunk: Chunk,
    within: Option<Aabb>,
) -> Result<Option<Chunk>> {
    let points: Vec<DVec3> = chunk.mesh.vertices.iter().map(|vertex| chunk.world_position(vertex)).collect();
    let samples = generator.water_at(water, &points)?;
    let is_wet = |index: &u32| samples[*index as usize].is_wet;
    let is_within = |index: &u32| within.is_none_or(|aabb| aabb.holds(points[*index as usize]));
    let is_kept = |triangle: &[u32; 3]| triangle.iter().any(is_wet) && triangle.iter().all(is_within);
    let triangles: Vec<[u32; 3]> = chunk.mesh.triangles().filter(is_kept).collect();

    if water.shape == WaterShape::Varying {
        // Past a lake's shore its level climbs with the ground. Carry the level of the wet corners on instead.
        let mut levels = vec![f64::MAX; points.len()];
        for triangle in &triangles {
            let wet_levels = triangle.iter().filter(|index| is_wet(index)).map(|&index| samples[index as usize].level);
            let lowest = wet_levels.fold(f64::MAX, f64::min);
            for index in triangle {
                let level = if is_wet(index) { samples[*index as usize].level } else { lowest };
                levels[*index as usize] = levels[*index as usize].min(level);
            }
        }
        for (vertex, level) in chunk.mesh.vertices.iter_mut().zip(levels) {
            vertex.position[1] = ((level - chunk.origin.y) / chunk.voxel) as f32;
            vertex.normal = Vec3::Y.into();
        }
    }

    let Some(trimmed) = chunk.map_mesh(|mesh| mesh.with_triangles(&triangles)) else { return Ok(None) };
    trimmed.simplified(MAX_ERROR_IN_VOXELS * trimmed.voxel)
}
