//! A network of roads, and the heights that `grade` gives it.
//!
//! Each line is cut into short *pieces*, which run between *stations*. Grading has three steps:
//!
//! 1. The ground is sampled at each station.
//! 2. `smoothing` evens out those heights along the roads. *Links* tie a station to each other road that it touches,
//!    so that roads agree where they meet or overlap.
//! 3. `profile` puts the heights into a table, from which a kernel blends the height at any point.

mod profile;
mod smoothing;

pub use profile::{BlendRow, MAX_BLENDED_MAGNITUDE};

use super::lines::{cut, total_length};
use super::segments::fraction_along;
use super::{Line, Segments, Shared};
use glam::DVec2;
use rayon::prelude::*;

/// The greatest distance between stations, in metres.
const PIECE_LENGTH: f64 = 2.0;
/// The most stations that cutting may add. A network that would need more gets longer pieces.
const MAX_ADDED_STATIONS: f64 = (1 << 20) as f64;
/// Roads of no width touch if they come this near, in metres. A station always lies so near to a crossing.
const MIN_REACH: f64 = PIECE_LENGTH / 2.0;
/// The most links of one station.
const MAX_LINKS: usize = 4;
/// The most pieces that are examined for one station, however many lines are drawn on top of each other.
const MAX_CANDIDATES: usize = 1024;
/// A station still lies beside a piece if it projects this far past an end, as a fraction of the piece.
const END_TOLERANCE: f64 = 1e-6;

pub struct Roads {
    /// The x and z of each station, line by line.
    pub stations: Vec<DVec2>,
    pieces: Vec<Piece>,
    links: Vec<Link>,
    /// The tree of the pieces.
    pub segments: Shared<Segments>,
}

/// The road from one station to the next.
#[derive(Clone, Copy)]
struct Piece {
    first_station: usize,
    line: usize,
    length: f64,
}

/// Ties a station to the nearest point of a piece that it touches.
struct Link {
    station: usize,
    /// The first station of that piece, and the fraction of the way to its second.
    other_station: usize,
    fraction: f64,
    kind: LinkKind,
}

#[derive(Clone, Copy)]
enum LinkKind {
    /// The station is beside the piece, so the two must be level.
    Beside,
    /// The station ends its line, and the road goes on in the piece, across a gap of so many metres.
    Onward { gap: f64 },
}

impl Roads {
    pub(super) fn new(lines: &[Line]) -> Self {
        let piece_length = PIECE_LENGTH.max(total_length(lines) / MAX_ADDED_STATIONS);
        let mut stations = Vec::new();
        let mut pieces = Vec::new();
        let mut station_lines = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            stations.push(DVec2::from(line.points[0]));
            for [start, end] in line.segments().flat_map(|segment| cut(segment, piece_length)) {
                pieces.push(Piece { first_station: stations.len() - 1, line: index, length: start.distance(end) });
                stations.push(end);
            }
            station_lines.resize(stations.len(), index);
        }

        let ends = |piece: &Piece| [stations[piece.first_station], stations[piece.first_station + 1]];
        let segments = Segments::new(pieces.iter().map(ends).collect());
        let mut roads = Self { stations, pieces, links: Vec::new(), segments };
        let linker = Linker {
            roads: &roads,
            lines,
            station_lines,
            widest: lines.iter().map(|line| line.width).fold(0.0, f64::max),
        };
        roads.links =
            (0..roads.stations.len()).into_par_iter().flat_map_iter(|station| linker.links_of(station)).collect();
        roads
    }

    /// The piece in a row of the tree, unless the row only pads its leaf.
    fn piece_in_row(&self, row: usize) -> Option<&Piece> {
        self.pieces.get(self.segments.sources[row] as usize)
    }
}

struct Linker<'a> {
    roads: &'a Roads,
    lines: &'a [Line],
    /// The index of each station's line.
    station_lines: Vec<usize>,
    /// The greatest width of a line.
    widest: f64,
}

impl Linker<'_> {
    fn links_of(&self, station: usize) -> Vec<Link> {
        let Roads { stations, segments, .. } = self.roads;
        let position = stations[station];
        let line = self.station_lines[station];
        let reach_to = |width: f64| MIN_REACH.max((self.lines[line].width + width) / 2.0);
        let is_on_line = |neighbour: usize| self.station_lines.get(neighbour) == Some(&line);
        let is_end = !is_on_line(station.wrapping_sub(1)) || !is_on_line(station + 1);

        // Each link comes with its length.
        let mut beside = Vec::new();
        let mut onward = Vec::new();
        let max_reach = reach_to(self.widest);
        let rows = segments.rows_where(|node| node.squared_distance_to(position) <= max_reach * max_reach);
        for row in rows.take(MAX_CANDIDATES) {
            let Some(piece) = self.roads.piece_in_row(row) else { continue };
            let ends @ [start, end] = segments.ends[row];
            let projection = fraction_along(ends, position);
            let fraction = projection.clamp(0.0, 1.0);
            let gap = position.distance(start.lerp(end, fraction));
            let is_own_piece = [piece.first_station, piece.first_station + 1].contains(&station);
            if is_own_piece || gap > reach_to(self.lines[piece.line].width) {
                continue;
            }

            let link = |kind| (gap, Link { station, other_station: piece.first_station, fraction, kind });
            // A loop goes on in its own line.
            if is_end && (piece.line != line || gap == 0.0) {
                onward.push(link(LinkKind::Onward { gap }));
            }
            // What lies ahead or behind on the same road is near too, but must be free to rise and fall.
            if (-END_TOLERANCE..=1.0 + END_TOLERANCE).contains(&projection) && piece.length > 0.0 {
                beside.push(link(LinkKind::Beside));
            }
        }

        for (links, count) in [(&mut beside, MAX_LINKS), (&mut onward, 1)] {
            links.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            links.truncate(count);
        }
        beside.into_iter().chain(onward).map(|(_, link)| link).collect()
    }
}
