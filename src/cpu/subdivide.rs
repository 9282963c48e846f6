//! Finds the cells of a grid that may hold a density's surface, by interval subdivision.

use super::interpreter::Interpreter;
use crate::grid::Occupancy;
use glam::{DVec3, I64Vec3};

/// A box of cells: the lowest index, and one past the highest.
pub type CellRange = [I64Vec3; 2];

impl Interpreter {
    /// Cuts a range into parts of at most `max_part` cells, and keeps those that this plan of bounds cannot rule out.
    ///
    /// `corners_of` gives a range's box in metres. The result is `None` if there are more than `max_count` parts.
    pub fn subdivide(
        &mut self,
        whole: CellRange,
        max_part: I64Vec3,
        max_count: usize,
        corners_of: &dyn Fn(CellRange) -> [DVec3; 2],
    ) -> Option<Vec<CellRange>> {
        let mut parts = Vec::new();
        let mut pending = vec![whole];
        while !pending.is_empty() && parts.len() <= max_count {
            let ranges = pending.split_off(pending.len().saturating_sub(Self::BATCH_LANES));
            let intervals = self.eval_intervals(ranges.iter().copied().map(corners_of));
            for ([first, end], [min, max]) in ranges.into_iter().zip(intervals) {
                if Occupancy::of_interval(min, max) != Occupancy::Unknown {
                    continue;
                }
                let is_too_long = (end - first).cmpgt(max_part);
                if !is_too_long.any() {
                    parts.push([first, end]);
                    continue;
                }
                // Of the sides that are too long, halve the longest in metres.
                let [min_corner, max_corner] = corners_of([first, end]);
                let axis = DVec3::select(is_too_long, max_corner - min_corner, DVec3::NEG_INFINITY).max_position();
                let middle = first[axis].midpoint(end[axis]);
                let mut halves = [[first, end]; 2];
                halves[0][1][axis] = middle;
                halves[1][0][axis] = middle;
                pending.extend(halves);
            }
        }
        (parts.len() <= max_count).then_some(parts)
    }
}
