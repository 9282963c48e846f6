//! What the node's `bounds` property limits: the region that is meshed, and the part of a ray that can hit.
//!
//! A box without volume limits nothing, nor does one that is not finite. Positions are in the terrain's own space.

use crate::vectors::to_landform;
use godot::prelude::*;
use landform::Region;
use landform::glam::DVec3;

const CHUNK_CELLS: u32 = 32;

/// The region to mesh, with voxels of this size.
pub fn region(bounds: Aabb, voxel: f64) -> Region {
    let region = match corners(bounds) {
        Some([min, max]) => Region::new(min, max).voxel(voxel),
        None => Region::endless(voxel),
    };
    region.chunk_cells(CHUNK_CELLS)
}

/// The ends of the part of a line that lies in the region's finest chunks, by the slab method. It is `None` on a miss.
pub fn clip_line(bounds: Aabb, voxel: f64, [from, to]: [DVec3; 2]) -> Option<[DVec3; 2]> {
    let Some([min, max]) = corners(bounds) else { return Some([from, to]) };
    let chunk_side = f64::from(CHUNK_CELLS) * voxel;
    let min = (min / chunk_side).floor() * chunk_side;
    let max = (max / chunk_side).ceil() * chunk_side;

    // These are fractions of the way along the line.
    let mut entry: f64 = 0.0;
    let mut exit: f64 = 1.0;
    let offset = to - from;
    for axis in 0..3 {
        if offset[axis] != 0.0 {
            let at_min = (min[axis] - from[axis]) / offset[axis];
            let at_max = (max[axis] - from[axis]) / offset[axis];
            entry = entry.max(at_min.min(at_max));
            exit = exit.min(at_min.max(at_max));
        } else if from[axis] < min[axis] || from[axis] > max[axis] {
            return None;
        }
    }
    (entry <= exit).then(|| [from + offset * entry, from + offset * exit])
}

/// The least and the greatest corner, if the box limits anything.
fn corners(bounds: Aabb) -> Option<[DVec3; 2]> {
    let bounds = bounds.abs();
    (bounds.is_finite() && bounds.has_volume()).then(|| [bounds.position, bounds.end()].map(to_landform))
}
