//! Decodes gridded XYZ text: one pixel to a line, as the x and y of its centre and its value.
//!
//! The lines may come in any order, and a pixel that has none is a hole. A first line may name the columns. The file is
//! read twice, first to find the grid and then to fill it, so that its points are never held in memory.

use super::decoding::{Decoding, zeroed};
use super::text::{TextLines, parse_number};
use super::{Header, PixelGrid, Window};
use crate::assets::files::OpenFile;
use glam::DVec2;
use rustc_hash::FxHashSet;

/// A point may lie this share of a pixel off the grid, since its coordinates were rounded.
const MAX_OFF_GRID: f64 = 0.1;
/// A grid has at most this many pixels for each point, or else [`SMALL_GRID_PIXELS`]. A cloud of points would look
/// like a vast grid of the last digit's size.
const MAX_PIXELS_PER_POINT: f64 = 16.0;
const SMALL_GRID_PIXELS: f64 = (1 << 22) as f64;
/// What the name of a column of x, of y and of the values starts with.
const COLUMN_NAMES: [&[&str]; 3] = [&["x", "lon", "east"], &["y", "lat", "north"], &["z", "alt", "height", "elev"]];

pub fn header(file: OpenFile) -> Result<Header, String> {
    let mut distinct = [FxHashSet::default(), FxHashSet::default()];
    let mut point_count = 0.0;
    for_each_point(file, |position, _| {
        distinct[0].insert(position.x.to_bits());
        distinct[1].insert(position.y.to_bits());
        point_count += 1.0;
    })?;
    if point_count == 0.0 {
        return Err("it holds no point; each line needs an x, a y and a height".into());
    }

    let not_a_grid = "its points do not lie on a regular grid of at least 2 by 2; `gdal_grid` makes one from a cloud";
    let [Some(x), Some(y)] = distinct.map(GridAxis::fit) else { return Err(not_a_grid.into()) };
    if x.count * y.count > SMALL_GRID_PIXELS.max(MAX_PIXELS_PER_POINT * point_count) {
        return Err(not_a_grid.into());
    }
    let grid = PixelGrid::north_up(DVec2::new(x.least, y.greatest), DVec2::new(x.step, y.step));
    Ok(Header { grid: Some(grid), ..Header::new([x.count as usize, y.count as usize]) })
}

pub fn read(file: OpenFile, header: &Header, decoding: &Decoding, window: Window) -> Result<Vec<f32>, String> {
    decoding.require_grey()?;
    let grid = header.grid.expect("an XYZ file's header has a grid");
    let mut values = zeroed(window.pixel_count())?;
    values.fill(f32::NAN);
    for_each_point(file, |position, value| {
        let pixel = grid.pixel(position).round();
        if let Some(index) = window.index_of(pixel.x as usize, pixel.y as usize) {
            values[index] = decoding.value(header, value);
        }
    })?;
    Ok(values)
}

/// Evenly spaced coordinates.
struct GridAxis {
    least: f64,
    greatest: f64,
    step: f64,
    count: f64,
}

impl GridAxis {
    /// The axis that some coordinates lie on, given as their bits, or `None` if they are uneven.
    fn fit(bits: FxHashSet<u64>) -> Option<Self> {
        let mut coordinates: Vec<f64> = bits.into_iter().map(f64::from_bits).collect();
        coordinates.sort_unstable_by(f64::total_cmp);
        coordinates.dedup();
        let gaps = || coordinates.windows(2).map(|pair| pair[1] - pair[0]);
        // The least gap has the coordinates' rounding in it. That is harmless over one gap, but not over the whole axis.
        let rough_step = gaps().reduce(f64::min)?;
        let steps: f64 = gaps().map(|gap| (gap / rough_step).round()).sum();

        let least = *coordinates.first()?;
        let greatest = *coordinates.last()?;
        let step = (greatest - least) / steps;
        let is_on_grid = |coordinate: &f64| {
            let index = (coordinate - least) / step;
            (index - index.round()).abs() <= MAX_OFF_GRID
        };
        coordinates.iter().all(is_on_grid).then_some(Self { least, greatest, step, count: steps + 1.0 })
    }
}

/// Calls `visit` with each point's position and value.
fn for_each_point(file: OpenFile, mut visit: impl FnMut(DVec2, f64)) -> Result<(), String> {
    let mut columns = None;
    let mut lines = TextLines::new(file);
    while let Some((line_number, line)) = lines.next_line()? {
        if line.starts_with('#') {
            continue;
        }
        // A comma is a decimal mark if something else already parts the line into three.
        let has_decimal_commas = line.contains(';') || !line.contains(", ") && line.split_whitespace().nth(2).is_some();
        let is_separator = |c: char| c.is_ascii_whitespace() || c == ';' || c == ',' && !has_decimal_commas;
        let fields = || line.split(is_separator).filter(|field| !field.is_empty()).map(|field| field.trim_matches('"'));
        let Some(first_field) = fields().next() else { continue };

        if columns.is_none() && parse_number(first_field).is_none() {
            columns = Some(named_columns(&line));
            continue;
        }
        let numbers = columns.get_or_insert([0, 1, 2]).map(|column| fields().nth(column).and_then(parse_number));
        match numbers {
            [Some(x), Some(y), Some(value)] if x.is_finite() && y.is_finite() => visit(DVec2::new(x, y), value),
            _ => return Err(format!("line {line_number} is not an x, a y and a height")),
        }
    }
    Ok(())
}

/// The columns of x, y and the values that a heading names, or else the first three.
fn named_columns(heading: &str) -> [usize; 3] {
    let heading = heading.to_lowercase().replace('"', "");
    let separator = [';', ',', '\t'].into_iter().find(|&separator| heading.contains(separator)).unwrap_or(' ');
    let names: Vec<&str> = heading.split(separator).map(str::trim).filter(|name| !name.is_empty()).collect();
    let column_of = |starts: &[&str]| names.iter().position(|name| starts.iter().any(|start| name.starts_with(start)));
    match COLUMN_NAMES.map(column_of) {
        [Some(x), Some(y), Some(value)] => [x, y, value],
        _ => [0, 1, 2],
    }
}
