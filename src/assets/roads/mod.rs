//! A network of roads, and the heights that `grade` gives it.
//!
//! Each line is cut into short *pieces*, which run between *stations*. Grading has three steps:
//!
//! 1. The ground is sampled at each station.
//! 2. `smoothing` evens out those heights along the roads. *Links* tie a station to each other road that it touches,
//!    so that roads agree where they meet or overlap.
//! 3. `profile` puts the heights into a table, from which a kernel blends the height at any point.

mod links;
mod profile;
mod smoothing;

pub use profile::{BlendRows, BoundsRow, GradeTable, NodeRow};

use super::lines::{cut, total_length};
use super::{Line, Segments, Shared};
use glam::DVec2;
use links::Link;

/// The greatest distance between stations, in metres.
const PIECE_LENGTH: f64 = 2.0;
/// The most stations that cutting may add. A network that would need more gets longer pieces.
const MAX_ADDED_STATIONS: f64 = (1 << 20) as f64;
/// A line weighs at least as much as this many metres of road. A far lighter one would give way to its neighbours so
/// suddenly that it made a cliff.
const MIN_LINE_WEIGHT: f64 = 8.0;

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
    /// How much it counts for in a blend. That is its length, unless its line is very short.
    weight: f64,
}

impl Roads {
    pub(super) fn new(lines: &[Line]) -> Self {
        let piece_length = PIECE_LENGTH.max(total_length(lines) / MAX_ADDED_STATIONS);
        let mut stations = Vec::new();
        let mut pieces = Vec::new();
        let mut station_lines = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            stations.push(DVec2::from(line.points[0]));
            let ends: Vec<[DVec2; 2]> = line.segments().flat_map(|segment| cut(segment, piece_length)).collect();
            let lacking_weight = (MIN_LINE_WEIGHT - total_length(std::slice::from_ref(line))).max(0.0);
            for &[start, end] in &ends {
                let length = start.distance(end);
                let weight = length + lacking_weight / ends.len() as f64;
                pieces.push(Piece { first_station: stations.len() - 1, line: index, length, weight });
                stations.push(end);
            }
            station_lines.resize(stations.len(), index);
        }

        let ends = |piece: &Piece| [stations[piece.first_station], stations[piece.first_station + 1]];
        let segments = Segments::new(pieces.iter().map(ends).collect());
        let mut roads = Self { stations, pieces, links: Vec::new(), segments };
        roads.links = links::find(&roads, lines, &station_lines);
        roads
    }

    /// The piece in a row of the tree, unless the row only pads its leaf.
    fn piece_in_row(&self, row: usize) -> Option<&Piece> {
        self.pieces.get(self.segments.sources[row] as usize)
    }
}
