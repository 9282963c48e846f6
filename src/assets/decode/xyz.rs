//! Decodes gridded XYZ text: one pixel to a line, as the x and y of its centre and its value.
//!
//! The lines may come in any order, and a pixel that has none is a hole. Lines of text may come first, and one of
//! them may name the columns. The file is read twice, first to find the grid and then to fill it, so that its
//! points are never held in memory.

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
/// The first words of the names that a column of x, of y and of the values may have.
const COLUMN_NAMES: [&[&str]; 3] = [
    &["x", "lon", "long", "lng", "longitude", "east", "easting"],
    &["y", "lat", "latitude", "north", "northing"],
    &["z", "alt", "altitude", "height", "elev", "elevation"],
];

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
        // The least gap has the coordinates' rounding in it, so it is only good for counting the steps in one gap.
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
    let mut columns = [0, 1, 2];
    let mut has_points = false;
    let mut lines = TextLines::new(file);
    while let Some((line_number, line)) = lines.next_line()? {
        if line.starts_with('#') {
            continue;
        }
        let fields = split_fields(&line);
        if fields.iter().all(|field| field.is_empty()) {
            continue;
        }
        let number_in = |column: usize| fields.get(column).and_then(|field| parse_number(field));
        let [x, y, value] = columns;
        if !has_points && number_in(x).is_none() && number_in(y).is_none() {
            columns = named_columns(&fields).unwrap_or(columns);
            continue;
        }

        has_points = true;
        let is_hole = fields.get(value).is_some_and(|field| field.is_empty());
        let value = if is_hole { Some(f64::NAN) } else { number_in(value) };
        match (number_in(x), number_in(y), value) {
            (Some(x), Some(y), Some(value)) if x.is_finite() && y.is_finite() => visit(DVec2::new(x, y), value),
            _ => {
                let mut wanted = columns.iter().filter_map(|&column| fields.get(column));
                let cause = match wanted.find(|field| parse_number(field).is_none()) {
                    Some(field) => format!(": `{}` is not a plain number", field.escape_debug()),
                    None => String::new(),
                };
                return Err(format!("line {line_number} is not an x, a y and a height{cause}"));
            }
        }
    }
    Ok(())
}

/// Splits a line at its semicolons, commas or tabs, or else at its spaces. A field may be empty.
fn split_fields(line: &str) -> Vec<&str> {
    // In `505,0 715,0 1,5` the commas are decimal marks. In `505, 715, 1` and in a heading they part the fields.
    let has_three_words = line.split_whitespace().nth(2).is_some();
    let has_decimal_commas = has_three_words
        && !line.contains(", ")
        && !line.contains(",\t")
        && line.starts_with(|c: char| !c.is_alphabetic());
    // A spreadsheet does not quote a comma in a file of tabs.
    let has_tabs_alone = line.matches('\t').count() >= 2 && !line.contains(",\t") && !line.contains(";\t");
    let separator = if has_tabs_alone {
        '\t'
    } else if line.contains(';') {
        ';'
    } else if line.contains(',') && !has_decimal_commas {
        ','
    } else {
        return line.split_whitespace().map(|field| field.trim_matches('"')).collect();
    };

    let mut is_quoted = false;
    let ends_field = |character: char| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    };
    // Among commas, `"1,204"` may be 1204 or 1.204. So such a field keeps its quotes, and is no number.
    let fields = line.split(ends_field).map(str::trim);
    fields.map(|field| if field.contains(separator) { field } else { field.trim_matches('"') }).collect()
}

/// The columns of x, y and the values that a line of text names, if it names x and y.
///
/// Values have too many names to list, so by default they are the first named column that holds neither x nor y.
fn named_columns(heading: &[&str]) -> Option<[usize; 3]> {
    let names: Vec<String> = heading.iter().map(|name| name.to_lowercase()).collect();
    let first_words: Vec<&str> =
        names.iter().filter_map(|name| name.split(|c: char| !c.is_alphabetic()).next()).collect();
    let [x, y, value] = COLUMN_NAMES.map(|known| first_words.iter().position(|word| known.contains(word)));
    let [x, y] = [x?, y?];
    let first_other =
        (0..names.len()).find(|column| ![x, y].contains(column) && !names[*column].is_empty()).unwrap_or(2);
    Some([x, y, value.unwrap_or(first_other)])
}
