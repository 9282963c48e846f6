//! The table from which the height of a graded road is blended at any point.
//!
//! That height is a weighted mean of the pieces' heights. A piece's weight falls to 0 where it is a *band* further away
//! than the nearest piece is. The band is narrow on a road, so that other roads do not tilt it, and widens with the
//! distance. No weight ever jumps, so neither does the mean. The kernels measure in squared distances, in which a
//! weight's *falloff* is `1 / ((nearest + band)² - nearest²)`.
//!
//! Far from the roads, the band takes in thousands of pieces. So, as in the Barnes-Hut method, a node of the tree
//! stands in for all the pieces under it once it is small for its distance. It takes over from its children gradually.
//! Its *share* is 0 up to 2 times its size away, and 1 from 2.83 times. It adds its share less its parent's.
//!
//! `src/cpu/grade.rs`, `shaders/graph/grade.wgsl` and `src/reference/assets.rs` do the blending.

use super::{Piece, Roads};
use crate::assets::segments::ROOT;
use crate::assets::{Segments, Table};
use crate::constants::MAX_ROAD_EXTRAPOLATION;
use crate::error::Result;
use crate::simd::sanitized;
use bytemuck::{Pod, Zeroable};
use glam::Vec2;

/// A node counts as at least this many metres across.
const MIN_NODE_SIZE: f64 = 4.0;

/// The tables that [`Roads::grade`] gives, numbered in their order.
#[derive(Clone, Copy)]
pub enum GradeTable {
    /// A [`NodeRow`] for each node of the tree, and then a [`PieceRow`] for each of the tree's rows.
    Blend = 0,
    /// A [`BoundsRow`] for each node.
    Bounds = 1,
    /// One row: the least height, the greatest, and a scale. The other tables' heights are divided by that scale, so
    /// that no sum of them overflows.
    Limits = 2,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct NodeRow {
    pub mean_height: f32,
    /// Its share is its squared distance times this, less 1.
    pub share_rate: f32,
    /// The sum of its pieces' weights.
    pub weight: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PieceRow {
    pub start_height: f32,
    /// How much higher it ends.
    pub rise: f32,
    /// About its length. It is 0 in a row that only pads a leaf.
    pub weight: f32,
}

/// The two parts of [`GradeTable::Blend`].
#[derive(Clone, Copy)]
pub struct BlendRows<'a> {
    pub nodes: &'a [NodeRow],
    pub pieces: &'a [PieceRow],
}

impl<'a> BlendRows<'a> {
    pub fn of(table: &'a Table, tree: &Segments) -> Self {
        let (nodes, pieces) = table.values.split_at(tree.boxes().len() * table.width);
        Self { nodes: bytemuck::cast_slice(nodes), pieces: bytemuck::cast_slice(pieces) }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BoundsRow {
    /// The same as in the node's [`NodeRow`].
    pub share_rate: f32,
    /// The least height that anything under the node can add to a blend, negated, and then the greatest. So either
    /// bound is found as a maximum.
    pub extremes: [f32; 2],
}

impl Roads {
    /// Makes each [`GradeTable`], given the ground at each station. `report` is told the share that is done.
    pub fn grade(&self, ground: &[f32], smoothing: f64, report: &dyn Fn(f64) -> Result<()>) -> Result<[Table; 3]> {
        let least = ground.iter().copied().fold(f32::MAX, f32::min);
        let greatest = ground.iter().copied().fold(f32::MIN, f32::max);
        let scale = least.abs().max(greatest.abs()).max(1.0);
        let scaled = |height: f32| f64::from(height) / f64::from(scale);

        let mut heights = self.smooth(ground.iter().copied().map(scaled).collect(), smoothing, report)?;
        for height in &mut heights {
            *height = height.clamp(scaled(least), scaled(greatest));
        }
        let pieces = self.piece_rows(&heights);
        let nodes = self.node_rows(&pieces);
        let bounds = Table::from_rows(&self.bounds_rows(&nodes, &pieces));
        let mut blend = Table::from_rows(&nodes);
        blend.values.extend(Table::from_rows(&pieces).values);
        Ok([blend, bounds, Table::from_rows(&[[least, greatest, scale]])])
    }

    fn piece_rows(&self, heights: &[f64]) -> Vec<PieceRow> {
        let row_of = |piece: &Piece| {
            let [start, end] = [0, 1].map(|step| heights[piece.first_station + step]);
            PieceRow { start_height: sanitized(start), rise: sanitized(end - start), weight: sanitized(piece.weight) }
        };
        (0..self.segments.ends.len()).map(|row| self.piece_in_row(row).map_or(PieceRow::zeroed(), row_of)).collect()
    }

    fn node_rows(&self, pieces: &[PieceRow]) -> Vec<NodeRow> {
        let boxes = self.segments.boxes();
        let mut rows = vec![NodeRow::zeroed(); boxes.len()];
        // Children come after their parents, so going backwards finds them done.
        for node in (ROOT..boxes.len()).rev() {
            let mut weight = 0.0;
            let mut moment = 0.0;
            let mut add = |child_height: f32, child_weight: f32| {
                weight += f64::from(child_weight);
                moment += f64::from(child_weight) * f64::from(child_height);
            };
            if let Some(leaf) = self.segments.rows_of(node) {
                for piece in &pieces[leaf] {
                    add(piece.start_height + piece.rise / 2.0, piece.weight);
                }
            } else {
                for child in &rows[2 * node..][..2] {
                    add(child.mean_height, child.weight);
                }
            }

            let diagonal = Vec2::from(boxes[node].max).as_dvec2() - Vec2::from(boxes[node].min).as_dvec2();
            let squared_size = diagonal.length_squared().max(MIN_NODE_SIZE * MIN_NODE_SIZE);
            rows[node] = NodeRow {
                mean_height: if weight > 0.0 { sanitized(moment / weight) } else { 0.0 },
                share_rate: sanitized(0.25 / squared_size),
                weight: sanitized(weight),
            };
        }
        rows
    }

    fn bounds_rows(&self, nodes: &[NodeRow], pieces: &[PieceRow]) -> Vec<BoundsRow> {
        let extremes_of = |piece: &PieceRow| {
            let fractions = [-MAX_ROAD_EXTRAPOLATION, 1.0 + MAX_ROAD_EXTRAPOLATION];
            let [a, b] = fractions.map(|fraction| piece.start_height + fraction * piece.rise);
            Vec2::new(-a.min(b), a.max(b))
        };
        let mut rows = vec![BoundsRow::zeroed(); nodes.len()];
        for node in (ROOT..nodes.len()).rev() {
            let extremes = match self.segments.rows_of(node) {
                Some(leaf) => {
                    let weighted = pieces[leaf].iter().filter(|piece| piece.weight > 0.0);
                    weighted.map(extremes_of).fold(Vec2::MIN, Vec2::max)
                }
                None => Vec2::from(rows[2 * node].extremes).max(rows[2 * node + 1].extremes.into()),
            };
            rows[node] = BoundsRow { share_rate: nodes[node].share_rate, extremes: extremes.into() };
        }
        rows
    }
}
