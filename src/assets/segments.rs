//! Line segments in a bounding volume hierarchy (BVH), which finds the nearest one without testing them all.
//!
//! The tree is built top down, by sorting a node's segments along its box's longer axis and splitting them in two. It
//! is complete and stored like a binary heap, so it needs no pointers: node 1 is the root, node n has the children 2n
//! and 2n + 1, and the second half of the nodes are the leaves. With three leaves:
//!
//! ```text
//!         1             node   0        1   2   3      4      5
//!       2   3           leaf   unused           0      1      2
//!      4 5              rows                    0..4   4..8   8..12
//! ```
//!
//! `src/cpu/nearest.rs` and `shaders/graph/tables.wgsl` search it.

use super::{Shared, Table};
use crate::constants::BVH_LEAF_SIZE;
use crate::simd::{sanitized, to_double_float};
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};
use std::ops::Range;

pub const ROOT: usize = 1;

/// A segment that is shorter than this, in metres, counts as a point.
const MIN_LENGTH: f64 = 1e-9;
/// The square of [`MIN_LENGTH`].
const MIN_SQUARED_LENGTH: f64 = 1e-18;
/// A box grows by this fraction of its size and of its distance from the origin, and by as many metres.
const BOX_MARGIN: f64 = 1e-6;

/// A row of [`Segments::rows`]. All its vectors are in x and z.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    /// The start, with each coordinate as a double-float: a high and a low part.
    pub start: [[f32; 2]; 2],
    /// The vector from the start to the end.
    pub along: [f32; 2],
    /// `along` over its squared length, or 0 for a point. Its dot product with an offset from the start is the fraction
    /// of the segment at which that offset projects.
    pub inverse: [f32; 2],
}

/// The fraction of a segment at which a point projects onto it. Beyond its ends, that is under 0 or over 1.
pub fn fraction_along([start, end]: [DVec2; 2], point: DVec2) -> f64 {
    (point - start).dot(end - start) / start.distance_squared(end).max(MIN_SQUARED_LENGTH)
}

impl Segment {
    fn new([start, end]: [DVec2; 2]) -> Self {
        let along = if start.distance(end) < MIN_LENGTH { DVec2::ZERO } else { end - start };
        let inverse = along / along.length_squared().max(MIN_SQUARED_LENGTH);
        Self {
            start: start.to_array().map(to_double_float),
            along: along.to_array().map(sanitized),
            inverse: inverse.to_array().map(sanitized),
        }
    }
}

/// A row of [`Segments::nodes`]: a box that is a little larger than the segments under the node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BvhNode {
    /// The least x and z.
    pub min: [f32; 2],
    /// The greatest x and z.
    pub max: [f32; 2],
}

impl BvhNode {
    pub fn squared_distance_to(&self, point: DVec2) -> f64 {
        point.distance_squared(point.clamp(Vec2::from(self.min).as_dvec2(), Vec2::from(self.max).as_dvec2()))
    }

    /// The margin outweighs all rounding, so a search never prunes the node that holds the nearest segment.
    fn with_margin(min: DVec2, max: DVec2) -> Self {
        let distance_from_origin = min.abs().max(max.abs()).max_element();
        let size = (max - min).max_element();
        let margin = (distance_from_origin + size) * BOX_MARGIN + BOX_MARGIN;
        Self { min: (min - margin).as_vec2().into(), max: (max + margin).as_vec2().into() }
    }
}

/// Some segments and their BVH.
pub struct Segments {
    /// The start and end of each segment at full precision, with [`BVH_LEAF_SIZE`] segments for each leaf in turn.
    pub ends: Vec<[DVec2; 2]>,
    /// For each of `ends`, its index among the segments that the tree was built from. Padding has higher indices.
    pub sources: Vec<u32>,
    /// A [`Segment`] for each of `ends`.
    pub rows: Shared<Table>,
    /// A [`BvhNode`] for each node, leaves included.
    pub nodes: Shared<Table>,
    /// The longest segment's length, in metres. It sets how coarsely f32 rounds an offset along a segment.
    pub longest: f64,
}

impl Segments {
    /// Builds the tree of one or more segments.
    pub(super) fn new(mut segments: Vec<[DVec2; 2]>) -> Shared<Self> {
        // Repeat the last segment until every leaf can be full.
        let leaf_count = segments.len().div_ceil(BVH_LEAF_SIZE);
        let last = segments[segments.len() - 1];
        segments.resize(leaf_count * BVH_LEAF_SIZE, last);

        let mut builder = Builder {
            segments: &segments,
            leaf_count,
            nodes: vec![BvhNode::zeroed(); 2 * leaf_count],
            sources: vec![0; segments.len()],
        };
        builder.build(ROOT, &mut Vec::from_iter(0..segments.len() as u32));
        let Builder { nodes, sources, .. } = builder;
        let ends: Vec<[DVec2; 2]> = sources.iter().map(|&source| segments[source as usize]).collect();

        let rows: Vec<Segment> = ends.iter().copied().map(Segment::new).collect();
        let longest = ends.iter().map(|&[start, end]| start.distance(end)).fold(0.0, f64::max);
        Shared::new(Self { ends, sources, rows: Table::shared(&rows), nodes: Table::shared(&nodes), longest })
    }

    /// The number of leaves, which is also the index of the first one's node.
    #[inline(always)]
    pub fn leaf_count(&self) -> usize {
        self.ends.len() / BVH_LEAF_SIZE
    }

    /// The nodes, from the unused one at index 0.
    #[inline(always)]
    pub fn boxes(&self) -> &[BvhNode] {
        bytemuck::cast_slice(&self.nodes.values)
    }

    /// The rows of the segments in a node, if it is a leaf.
    #[inline(always)]
    pub fn rows_of(&self, node: usize) -> Option<Range<usize>> {
        let leaf = node.checked_sub(self.leaf_count())?;
        Some(leaf * BVH_LEAF_SIZE..(leaf + 1) * BVH_LEAF_SIZE)
    }

    /// The rows in each leaf that passes a test, as all its ancestors do. The test takes a node and its box.
    pub fn rows_where(&self, is_wanted: impl Fn(usize, &BvhNode) -> bool) -> impl Iterator<Item = usize> {
        let mut next = Some(ROOT);
        let leaves = std::iter::from_fn(move || {
            loop {
                let node = next?;
                let is_entered = is_wanted(node, &self.boxes()[node]);
                let rows = self.rows_of(node);
                next = if is_entered && rows.is_none() { Some(2 * node) } else { node_after(node) };
                if is_entered && rows.is_some() {
                    return rows;
                }
            }
        });
        leaves.flatten()
    }
}

/// The node that a depth-first walk takes when it is done with a node and all under it, or `None` at the end.
#[inline(always)]
pub fn node_after(node: usize) -> Option<usize> {
    // Take the next node at this depth. Where that is a first child, which is even, climb to its parent instead.
    let next = (node + 1) >> (node + 1).trailing_zeros();
    (next != ROOT).then_some(next)
}

/// A tree whose nodes and leaves are being filled in.
struct Builder<'a> {
    segments: &'a [[DVec2; 2]],
    leaf_count: usize,
    nodes: Vec<BvhNode>,
    sources: Vec<u32>,
}

impl Builder<'_> {
    /// Fills in a node and all those under it. `segments` are the indices of just enough to fill their leaves.
    fn build(&mut self, node: usize, segments: &mut [u32]) {
        let mut min = DVec2::MAX;
        let mut max = DVec2::MIN;
        for point in segments.iter().flat_map(|&index| self.segments[index as usize]) {
            min = min.min(point);
            max = max.max(point);
        }
        self.nodes[node] = BvhNode::with_margin(min, max);

        if let Some(leaf) = node.checked_sub(self.leaf_count) {
            self.sources[leaf * BVH_LEAF_SIZE..][..BVH_LEAF_SIZE].copy_from_slice(segments);
            return;
        }

        // The order of the rows breaks ties in a search, so it must not vary with the standard library. That takes a
        // full and stable sort, where a partition would otherwise do.
        let axis = (max - min).max_position();
        let twice_middle = |index: u32| {
            let [start, end] = self.segments[index as usize];
            start[axis] + end[axis]
        };
        segments.sort_by(|&a, &b| twice_middle(a).total_cmp(&twice_middle(b)));

        let first_child = 2 * node;
        let (first, second) = segments.split_at_mut(self.leaf_count_under(first_child) * BVH_LEAF_SIZE);
        self.build(first_child, first);
        self.build(first_child + 1, second);
    }

    /// The number of leaves in a node's subtree.
    fn leaf_count_under(&self, node: usize) -> usize {
        let leaves = self.leaf_count..2 * self.leaf_count;
        // At each depth, the subtree's nodes have consecutive indices.
        let mut subtree = node..node + 1;
        let mut count = 0;
        while subtree.start < leaves.end {
            let overlap = subtree.start.max(leaves.start)..subtree.end.min(leaves.end);
            count += overlap.len();
            subtree = 2 * subtree.start..2 * subtree.end;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::{BoundsRow, Edge, NodeRow};
    use std::mem::offset_of;

    const SHADER: &str = concat!(
        include_str!("../../shaders/graph/tables.wgsl"),
        include_str!("../../shaders/graph/winding.wgsl"),
        include_str!("../../shaders/graph/grade.wgsl"),
    );

    #[test]
    fn the_shader_reads_rows_as_they_are_laid_out() {
        let double_float_bytes = size_of::<[f32; 2]>();
        for (constant, bytes) in [
            ("SEGMENT_FLOATS", size_of::<Segment>()),
            ("SEGMENT_START_X", offset_of!(Segment, start)),
            ("SEGMENT_START_Z", offset_of!(Segment, start) + double_float_bytes),
            ("SEGMENT_ALONG", offset_of!(Segment, along)),
            ("SEGMENT_INVERSE", offset_of!(Segment, inverse)),
            ("BVH_NODE_FLOATS", size_of::<BvhNode>()),
            ("BVH_NODE_MIN", offset_of!(BvhNode, min)),
            ("BVH_NODE_MAX", offset_of!(BvhNode, max)),
            ("EDGE_FLOATS", size_of::<Edge>()),
            ("BLEND_ROW_FLOATS", size_of::<NodeRow>()),
            ("BOUNDS_ROW_FLOATS", size_of::<BoundsRow>()),
        ] {
            let declaration = format!("const {constant} = {}u;", bytes / size_of::<f32>());
            assert!(SHADER.lines().any(|line| line == declaration), "the shaders lack `{declaration}`");
        }
    }
}
