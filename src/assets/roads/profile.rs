//! The table from which the height of a graded road is blended at any point.
//!
//! That height is a weighted mean of the pieces' heights. A piece's weight falls to 0 where it is a *band* further away
//! than the nearest piece is. The band is narrow on a road, so that other roads do not tilt it, and widens with the
//! distance. No weight ever jumps, so neither does the mean.
//!
//! Far from the roads, the band takes in thousands of pieces. So, as in the Barnes-Hut method, a node of the tree
//! stands in for all the pieces under it once it is small for its distance. It takes over from its children gradually.
//! Its *share* is 0 up to 2 times its size away, and 1 from 2.83 times. It adds its share less its parent's.
//!
//! `src/cpu/grade.rs`, `shaders/graph/grade.wgsl` and `src/reference/assets.rs` do the blending.

use super::Roads;
use crate::assets::Table;
use crate::assets::segments::ROOT;
use crate::error::Result;
use crate::simd::sanitized;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// A bound on any blend of the table's heights. Those are within ±1, and are carried on beyond their pieces' ends.
pub const MAX_BLENDED_MAGNITUDE: f64 = 8.0;
/// A node counts as at least this many metres across.
const MIN_NODE_SIZE: f64 = 4.0;
/// A piece weighs as much as at least this many metres of road, so that a road of one point has a height too.
const MIN_WEIGHT: f64 = 1e-3;

/// A row of the table. There is one for each node of the tree, and then one for each of the tree's rows.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BlendRow {
    /// A node's mean height, or the height at a piece's start.
    pub height: f32,
    /// For a piece, how much higher it ends. For a node, the factor that turns a squared distance into its share + 1.
    pub rate: f32,
    /// The length of the road that it stands for.
    pub weight: f32,
}

impl Roads {
    /// Grades the roads, given the ground at each station. `report` is told the share that is done.
    ///
    /// The first table has the [`BlendRow`]s, whose heights are scaled down so that no sum of them overflows. The
    /// second is one row: the least height, the greatest, and the factor that undoes the scaling.
    pub fn grade(&self, ground: &[f32], smoothing: f64, report: &dyn Fn(f64) -> Result<()>) -> Result<[Table; 2]> {
        let least = ground.iter().copied().fold(f32::MAX, f32::min);
        let greatest = ground.iter().copied().fold(f32::MIN, f32::max);
        let scale = least.abs().max(greatest.abs()).max(1.0);
        let scaled = |height: f32| f64::from(height) / f64::from(scale);

        let mut heights = self.smooth(ground.iter().copied().map(scaled).collect(), smoothing, report)?;
        for height in &mut heights {
            *height = height.clamp(scaled(least), scaled(greatest));
        }
        let rows = self.blend_rows(&heights);
        let width = size_of::<BlendRow>() / size_of::<f32>();
        let limits = Table { width: 3, values: vec![least, greatest, scale] };
        Ok([Table { width, values: bytemuck::cast_vec(rows) }, limits])
    }

    fn blend_rows(&self, heights: &[f64]) -> Vec<BlendRow> {
        let segments = &self.segments;
        let new_row = |height, rate, weight| BlendRow {
            height: sanitized(height),
            rate: sanitized(rate),
            weight: sanitized(weight),
        };
        let piece_rows = (0..segments.ends.len()).map(|row| match self.piece_in_row(row) {
            Some(piece) => {
                let [start, end] = [0, 1].map(|step| heights[piece.first_station + step]);
                new_row(start, end - start, piece.length.max(MIN_WEIGHT))
            }
            None => BlendRow::zeroed(),
        });
        let node_count = segments.boxes().len();
        let mut rows = vec![BlendRow::zeroed(); node_count];
        rows.extend(piece_rows);

        // Children come after their parents, so going backwards finds them done.
        for node in (ROOT..node_count).rev() {
            let is_leaf = segments.rows_of(node).is_some();
            let children = match segments.rows_of(node) {
                Some(piece_rows) => &rows[node_count..][piece_rows],
                None => &rows[2 * node..][..2],
            };
            let mean_height =
                |child: &BlendRow| f64::from(child.height) + if is_leaf { f64::from(child.rate) / 2.0 } else { 0.0 };
            let weight: f64 = children.iter().map(|child| f64::from(child.weight)).sum();
            let moment: f64 = children.iter().map(|child| f64::from(child.weight) * mean_height(child)).sum();

            let bounds = segments.boxes()[node];
            let diagonal = Vec2::from(bounds.max).as_dvec2() - Vec2::from(bounds.min).as_dvec2();
            let squared_size = diagonal.length_squared().max(MIN_NODE_SIZE * MIN_NODE_SIZE);
            rows[node] = new_row(moment / weight.max(MIN_WEIGHT), 0.25 / squared_size, weight);
        }
        rows
    }
}
