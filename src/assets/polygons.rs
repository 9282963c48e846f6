//! Polygons, such as lakes and fields, as the edges of their rings.
//!
//! A point is inside if the rings' *winding number* there is not 0. That is the count of the edges that a ray from the
//! point crosses in one direction, less those that it crosses in the other. Outer rings and holes are wound in opposite
//! directions. So a hole cancels its own polygon, and polygons that overlap are simply joined.

use super::lines::{checked_piece_length, cut};
use super::{BvhNode, Line, Segments, Shared, Table};
use crate::constants::BVH_LEAF_SIZE;
use crate::simd::to_double_float;
use bytemuck::{Pod, Zeroable};
use glam::DVec2;

/// A row of [`Polygons::edges`]. Each point is its x and its z as double-floats.
///
/// An edge ends with the very bits that the next starts with, so no ray can slip between them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Edge {
    pub start: [[f32; 2]; 2],
    pub end: [[f32; 2]; 2],
}

pub struct Polygons {
    pub rings: Vec<Line>,
    pub outlines: Shared<Segments>,
    /// An [`Edge`] for each row of `outlines`.
    pub edges: Shared<Table>,
}

impl Polygons {
    /// Takes one or more rings that [`orient_ring`] has prepared.
    pub fn new(rings: &[Line]) -> Result<Self, String> {
        let piece_length = checked_piece_length(rings)?;
        let segments = rings.iter().flat_map(Line::segments);
        let mut pieces: Vec<[DVec2; 2]> = segments.flat_map(|segment| cut(segment, piece_length)).collect();
        // The tree would fill its last leaf with copies of an edge, which would be crossed several times.
        let [point, _] = pieces[0];
        pieces.resize(pieces.len().next_multiple_of(BVH_LEAF_SIZE), [point; 2]);

        let outlines = Segments::new(pieces);
        let split = |point: DVec2| point.to_array().map(to_double_float);
        let edges: Vec<Edge> =
            outlines.ends.iter().map(|&[start, end]| Edge { start: split(start), end: split(end) }).collect();
        Ok(Self { rings: rings.to_vec(), outlines, edges: Table::shared(&edges) })
    }

    /// The winding number at a point, in f64. The ray goes towards +x.
    pub fn winding_number(&self, point: DVec2) -> i32 {
        let meets_ray = |_, node: &BvhNode| {
            let [_, min_z] = node.min;
            let [max_x, max_z] = node.max;
            point.x <= max_x.into() && (min_z.into()..=max_z.into()).contains(&point.y)
        };
        let mut winding = 0;
        for row in self.outlines.rows_where(meets_ray) {
            let [start, end] = self.outlines.ends[row].map(|end| end - point);
            let side = start.perp_dot(end);
            match (start.y > 0.0, end.y > 0.0) {
                (false, true) if side > 0.0 => winding += 1,
                (true, false) if side < 0.0 => winding -= 1,
                _ => {}
            }
        }
        winding
    }
}

/// Closes a ring of one or more points, and winds it so that its area is positive, or negative for a hole.
pub fn orient_ring(points: &mut Vec<[f64; 2]>, is_hole: bool) {
    let first = points[0];
    if points.last() != Some(&first) {
        points.push(first);
    }
    let from_first = |point: [f64; 2]| DVec2::from(point) - DVec2::from(first);
    let twice_area: f64 = points.windows(2).map(|edge| from_first(edge[0]).perp_dot(from_first(edge[1]))).sum();
    if (twice_area < 0.0) != is_hole {
        points.reverse();
    }
}

/// Orients a plain list of rings. One that lies within the latest outer ring is a hole in it.
pub fn orient_listed_rings(rings: &mut [Line]) {
    let mut outer: Option<Polygons> = None;
    for ring in rings {
        // Each point is moved a little into the ring, since a hole may touch its outline.
        let points = || ring.points.iter().map(|&point| DVec2::from(point));
        let centre = points().sum::<DVec2>() / ring.points.len() as f64;
        let lies_in = |outer: &Polygons| points().all(|point| outer.winding_number(point.lerp(centre, 1e-6)) != 0);
        let is_hole = outer.as_ref().is_some_and(lies_in);
        orient_ring(&mut ring.points, is_hole);
        if !is_hole {
            outer = Polygons::new(std::slice::from_ref(ring)).ok();
        }
    }
}
