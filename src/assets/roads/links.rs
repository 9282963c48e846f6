//! Finds where roads touch. It goes by distance alone, since files seldom say which lines are joined.

use super::{PIECE_LENGTH, Piece, Roads};
use crate::assets::Line;
use crate::assets::segments::{ROOT, fraction_along};
use glam::DVec2;
use rayon::prelude::*;

/// Roads of no width touch if they come this near, in metres. A station always lies so near to a crossing.
const MIN_REACH: f64 = PIECE_LENGTH / 2.0;
/// The most pieces that one station is kept level with.
const MAX_LINKS_BESIDE: usize = 4;
/// The most pieces that are examined for one station, however many lines are drawn on top of each other.
const MAX_CANDIDATES: usize = 1024;
/// A station still lies beside a piece if it projects this far past an end, as a fraction of the piece.
const END_TOLERANCE: f64 = 1e-6;

/// Ties a station to the nearest point of a piece that it touches.
pub struct Link {
    pub station: usize,
    /// The first station of that piece, and the fraction of the way to its second.
    pub other_station: usize,
    pub fraction: f64,
    /// The distance from the station to that point, in metres.
    pub gap: f64,
    pub kind: LinkKind,
}

#[derive(Clone, Copy)]
pub enum LinkKind {
    /// The station is beside the piece, so the two must be level.
    Beside,
    /// The station ends its line, and the road goes on in the piece.
    Onward,
}

/// `station_lines` has the index of each station's line.
pub fn find(roads: &Roads, lines: &[Line], station_lines: &[usize]) -> Vec<Link> {
    let mut widest = vec![0.0; roads.segments.boxes().len()];
    for node in (ROOT..widest.len()).rev() {
        widest[node] = match roads.segments.rows_of(node) {
            Some(rows) => {
                rows.filter_map(|row| roads.piece_in_row(row)).map(|piece| lines[piece.line].width).fold(0.0, f64::max)
            }
            None => f64::max(widest[2 * node], widest[2 * node + 1]),
        };
    }
    let network = Network { roads, lines, station_lines, widest };
    (0..roads.stations.len()).into_par_iter().flat_map_iter(|station| network.links_of(station)).collect()
}

struct Network<'a> {
    roads: &'a Roads,
    lines: &'a [Line],
    station_lines: &'a [usize],
    /// The greatest width of the pieces under each node of the tree.
    widest: Vec<f64>,
}

/// The distance between two centre lines at which roads of these widths touch.
fn reach(width: f64, other_width: f64) -> f64 {
    MIN_REACH.max((width + other_width) / 2.0)
}

impl Network<'_> {
    fn links_of(&self, station: usize) -> Vec<Link> {
        let position = self.roads.stations[station];
        let line = self.station_lines[station];
        let width = self.lines[line].width;
        let behind = station.checked_sub(1).and_then(|other| self.position_on(line, other));
        let ahead = self.position_on(line, station + 1);
        let ends_line = behind.is_none() || ahead.is_none();
        let heading = (ahead.unwrap_or(position) - behind.unwrap_or(position)).normalize_or_zero();

        let mut beside = Vec::new();
        let mut onward = Vec::new();
        for (piece, ends @ [start, end]) in self.pieces_near(position, width) {
            if station == piece.first_station || station == piece.first_station + 1 {
                continue;
            }
            let other_width = self.lines[piece.line].width;
            let projection = fraction_along(ends, position);
            let fraction = projection.clamp(0.0, 1.0);
            let gap = position.distance(start.lerp(end, fraction));
            let link = |kind| Link { station, other_station: piece.first_station, fraction, gap, kind };

            let closes_loop = gap == 0.0;
            if ends_line && (piece.line != line || closes_loop) && gap <= reach(width, other_width) {
                onward.push(link(LinkKind::Onward));
            }
            // The station's cross-section must overlap the piece. What lies ahead or behind on the same road is near
            // too, but must be free to rise and fall.
            let is_abreast = (-END_TOLERANCE..=1.0 + END_TOLERANCE).contains(&projection) && piece.length > 0.0;
            let width_towards_piece = width * heading.dot((end - start).normalize_or_zero()).abs();
            if is_abreast && gap <= reach(width_towards_piece, other_width) {
                beside.push(link(LinkKind::Beside));
            }
        }
        nearest(beside, MAX_LINKS_BESIDE).chain(nearest(onward, 1)).collect()
    }

    /// A station's position, if it is on this line.
    fn position_on(&self, line: usize, station: usize) -> Option<DVec2> {
        (self.station_lines.get(station) == Some(&line)).then(|| self.roads.stations[station])
    }

    /// The pieces that may touch a road of this width at a point, each with its ends.
    fn pieces_near(&self, point: DVec2, width: f64) -> impl Iterator<Item = (&Piece, [DVec2; 2])> {
        let segments = &self.roads.segments;
        let rows = segments.rows_where(move |node, bounds| {
            bounds.squared_distance_to(point).sqrt() <= reach(width, self.widest[node])
        });
        rows.take(MAX_CANDIDATES).filter_map(|row| Some((self.roads.piece_in_row(row)?, segments.ends[row])))
    }
}

fn nearest(mut links: Vec<Link>, count: usize) -> impl Iterator<Item = Link> {
    links.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    links.into_iter().take(count)
}
