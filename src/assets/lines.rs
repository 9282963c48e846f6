//! Polylines with widths, such as roads and rivers, cut into segments and sorted into trees.

use super::{Roads, Segments, Shared};
use crate::grid::MAX_COORDINATE;
use glam::DVec2;
use std::sync::OnceLock;

/// The most segments that an asset may have, before long ones are cut into pieces.
const MAX_SEGMENTS: usize = 1 << 22;
/// The length in metres that long segments are cut down to. An f32 offset along it is good to a tenth of a millimetre.
const PIECE_LENGTH: f64 = 1024.0;
/// The most segments that cutting may add. Lines that would need more are cut into longer pieces.
const MAX_ADDED_PIECES: usize = MAX_SEGMENTS / 8;

/// A polyline.
#[derive(Clone)]
pub struct Line {
    /// The x and z of one or more points, or a file's coordinates until they are projected.
    pub points: Vec<[f64; 2]>,
    /// The full width, in metres.
    pub width: f64,
}

impl Line {
    /// The start and end of each segment. A line of one point is one segment of no length.
    pub(super) fn segments(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let last = self.points.len() - 1;
        (0..last.max(1)).map(move |index| [self.points[index].into(), self.points[last.min(index + 1)].into()])
    }
}

/// The lines of one asset, ready for finding the nearest.
pub struct Lines {
    /// Each half width, from the narrowest, with the tree of its lines. Only among lines of one width does the nearest
    /// centre line also have the nearest edge.
    pub by_half_width: Vec<(f64, Shared<Segments>)>,
    /// The lines themselves, from the narrowest.
    pub lines: Vec<Line>,
    all: OnceLock<Shared<Segments>>,
    roads: OnceLock<Shared<Roads>>,
}

impl Lines {
    pub fn new(mut lines: Vec<Line>) -> Result<Self, String> {
        let piece_length = checked_piece_length(&lines)?;
        lines.sort_by(|a, b| a.width.total_cmp(&b.width));
        let mut by_half_width = Vec::new();
        for same_width in lines.chunk_by(|a, b| a.width == b.width) {
            let segments = same_width.iter().flat_map(Line::segments);
            let pieces = segments.flat_map(|segment| cut(segment, piece_length)).collect();
            by_half_width.push((same_width[0].width / 2.0, Segments::new(pieces)));
        }
        Ok(Self { by_half_width, lines, all: OnceLock::new(), roads: OnceLock::new() })
    }

    /// One tree of the centre lines of every width. It is built on first use.
    pub fn all(&self) -> Shared<Segments> {
        let merge = || match &self.by_half_width[..] {
            [(_, only_tree)] => only_tree.clone(),
            trees => Segments::new(trees.iter().flat_map(|(_, tree)| &tree.ends).copied().collect()),
        };
        self.all.get_or_init(merge).clone()
    }

    /// The lines as a network of roads. It is built on first use.
    pub fn roads(&self) -> Shared<Roads> {
        self.roads.get_or_init(|| Shared::new(Roads::new(&self.lines))).clone()
    }
}

/// The length of all the lines together, in metres.
pub(super) fn total_length(lines: &[Line]) -> f64 {
    lines.iter().flat_map(Line::segments).map(|[start, end]| start.distance(end)).sum()
}

/// Checks some lines against the limits, and gives the length that their segments should be cut down to.
pub(super) fn checked_piece_length(lines: &[Line]) -> Result<f64, String> {
    for point @ [x, z] in lines.iter().flat_map(|line| &line.points) {
        if [x, z].iter().any(|coordinate| coordinate.is_nan() || coordinate.abs() > MAX_COORDINATE) {
            return Err(format!("the point {point:?} is past the limit of 2^30 m from the origin"));
        }
    }
    let segment_count: usize = lines.iter().map(|line| line.segments().count()).sum();
    if segment_count > MAX_SEGMENTS {
        return Err("the lines are past the limit of 2^22 segments".into());
    }
    Ok(PIECE_LENGTH.max(total_length(lines) / MAX_ADDED_PIECES as f64))
}

/// Cuts a segment into the fewest equal pieces of at most `max_length`.
pub(super) fn cut([start, end]: [DVec2; 2], max_length: f64) -> impl Iterator<Item = [DVec2; 2]> {
    let count = (start.distance(end) / max_length).ceil().max(1.0);
    let point_at = move |index: usize| start.lerp(end, index as f64 / count);
    (0..count as usize).map(move |piece| [point_at(piece), point_at(piece + 1)])
}
