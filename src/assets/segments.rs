//! Line segments in a tree of boxes, which finds the nearest one without testing them all.

use super::{Shared, Table};
use crate::constants::BVH_LEAF_SIZE;
use crate::grid::MAX_COORDINATE;
use crate::simd::{sanitized, to_double_float};
use bytemuck::{Pod, Zeroable};
use glam::DVec2;
use std::sync::OnceLock;

const MAX_SEGMENTS: usize = 1 << 22;
/// An f32 offset along a piece of this length is good to a tenth of a millimetre.
const LONGEST_PIECE: f64 = 1024.0;

pub struct Line {
    pub points: Vec<[f64; 2]>,
    pub width: f64,
}

pub struct Lines {
    /// A tree for each half width. Within one, the nearest centre line has the nearest edge.
    pub by_half_width: Vec<(f64, Shared<Segments>)>,
    all: OnceLock<Shared<Segments>>,
}

impl Lines {
    pub fn new(mut lines: Vec<Line>) -> Result<Self, String> {
        if let Some(far) =
            lines.iter().flat_map(|line| &line.points).find(|p| p[0].abs().max(p[1].abs()) > MAX_COORDINATE)
        {
            return Err(format!("the point {far:?} is past the limit of 2^30 m from the origin"));
        }
        if lines.iter().map(|line| line.ends().count()).sum::<usize>() > MAX_SEGMENTS {
            return Err("the lines are past the limit of 2^22 segments".into());
        }
        // Long segments are cut into pieces, as finely as the limit leaves room for.
        let length: f64 = lines.iter().flat_map(Line::ends).map(|[a, b]| a.distance(b)).sum();
        let longest = LONGEST_PIECE.max(length / (MAX_SEGMENTS / 8) as f64);
        let pieces = |[a, b]: [DVec2; 2]| {
            let count = (a.distance(b) / longest).ceil().max(1.0);
            (0..count as usize).map(move |i| [i, i + 1].map(|end| a.lerp(b, end as f64 / count)))
        };
        lines.sort_by(|a, b| a.width.total_cmp(&b.width));
        let tree = |lines: &[Line]| {
            (lines[0].width / 2.0, Segments::new(lines.iter().flat_map(Line::ends).flat_map(pieces).collect()))
        };
        Ok(Self { by_half_width: lines.chunk_by(|a, b| a.width == b.width).map(tree).collect(), all: OnceLock::new() })
    }

    /// The centre lines of every width.
    pub fn all(&self) -> Shared<Segments> {
        let join = || match &self.by_half_width[..] {
            [(_, only)] => only.clone(),
            many => Segments::new(many.iter().flat_map(|(_, tree)| tree.ends.iter().copied()).collect()),
        };
        self.all.get_or_init(join).clone()
    }
}

impl Line {
    /// A line of one point is a segment of no length.
    fn ends(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let last = self.points.len() - 1;
        (0..last.max(1)).map(move |i| [self.points[i].into(), self.points[last.min(i + 1)].into()])
    }
}

/// A row of [`Segments::rows`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Segment {
    /// x and z, each as a high and a low part.
    pub start: [[f32; 2]; 2],
    pub along: [f32; 2],
    /// `along` over its squared length, or 0.
    pub inverse: [f32; 2],
}

/// A row of [`Segments::branches`]: a box that is a little larger than its segments.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BvhNode {
    pub low: [f32; 2],
    pub high: [f32; 2],
}

/// The tree is a heap: branch 1 is the root, n has the children 2n and 2n + 1, and the leaves are the last half.
pub struct Segments {
    /// [`BVH_LEAF_SIZE`] for each leaf, in the leaves' order.
    pub ends: Vec<[DVec2; 2]>,
    pub rows: Shared<Table>,
    pub branches: Shared<Table>,
    /// The length of the longest, which sets how finely offsets along them are rounded.
    pub longest: f64,
}

impl Segments {
    fn new(mut loose: Vec<[DVec2; 2]>) -> Shared<Self> {
        let leaves = loose.len().div_ceil(BVH_LEAF_SIZE);
        loose.resize(leaves * BVH_LEAF_SIZE, loose[loose.len() - 1]);
        let (mut ends, mut branches) = (loose.clone(), vec![BvhNode::zeroed(); 2 * leaves]);
        build(1, &mut loose, &mut ends, &mut branches);
        let row = |&[start, end]: &[DVec2; 2]| {
            let along = if start.distance(end) < 1e-9 { DVec2::ZERO } else { end - start };
            let inverse = along / along.length_squared().max(1e-18);
            let [along, inverse] = [along, inverse].map(|vector| vector.to_array().map(sanitized));
            Segment { start: start.to_array().map(to_double_float), along, inverse }
        };
        let rows: Vec<Segment> = ends.iter().map(row).collect();
        let longest = ends.iter().map(|[start, end]| start.distance(*end)).fold(0.0, f64::max);
        Shared::new(Self { ends, rows: Table::of_rows(&rows), branches: Table::of_rows(&branches), longest })
    }

    pub fn leaves(&self) -> usize {
        self.ends.len() / BVH_LEAF_SIZE
    }
}

fn build(branch: usize, segments: &mut [[DVec2; 2]], placed: &mut [[DVec2; 2]], branches: &mut [BvhNode]) {
    let corners = segments.as_flattened().iter();
    let (low, high) = corners.fold((DVec2::MAX, DVec2::MIN), |(low, high), &end| (low.min(end), high.max(end)));
    // The margin outweighs all rounding, so no branch that holds the nearest segment is ever passed over.
    let margin = (low.abs().max(high.abs()).max_element() + (high - low).max_element()) * 1e-6 + 1e-6;
    branches[branch] = BvhNode { low: (low - margin).as_vec2().into(), high: (high + margin).as_vec2().into() };
    let leaves = branches.len() / 2;
    if branch >= leaves {
        return placed[(branch - leaves) * BVH_LEAF_SIZE..][..BVH_LEAF_SIZE].copy_from_slice(segments);
    }
    let axis = (high - low).max_position();
    let middle = leaves_under(2 * branch, leaves) * BVH_LEAF_SIZE;
    // A full, stable sort: the order breaks ties between segments, so it must not vary with the standard library.
    segments.sort_by(|a, b| (a[0][axis] + a[1][axis]).total_cmp(&(b[0][axis] + b[1][axis])));
    let (first, second) = segments.split_at_mut(middle);
    build(2 * branch, first, placed, branches);
    build(2 * branch + 1, second, placed, branches);
}

fn leaves_under(branch: usize, leaves: usize) -> usize {
    let levels = std::iter::successors(Some((branch, branch + 1)), |&(from, to)| Some((2 * from, 2 * to)));
    levels
        .take_while(|&(from, _)| from < 2 * leaves)
        .map(|(from, to)| to.min(2 * leaves).saturating_sub(from.max(leaves)))
        .sum()
}
