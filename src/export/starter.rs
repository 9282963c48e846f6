//! Writes a starter graph for a file of elevation, by filling in the fields of `starter.toml`.

use super::Template;
use super::inputs::resolve_folder;
use super::output::folder_of;
use super::template::{check_graph_name, write_new_graph};
use crate::assets::Image;
use crate::error::{Error, Result};
use crate::graph::Loader;
use glam::DVec2;
use std::path::{Component, Path, PathBuf};

const TEXT: &str = include_str!("starter.toml");
/// The most cells along a side of the starter's extent.
const MAX_CELLS: f64 = 2048.0;
/// The size of the patches of colour, in cells.
const PATCH_CELLS: f64 = 20.0;

impl Template {
    /// Writes a commented graph of a real place to a new `.toml` file, and gives any warnings about the elevation.
    ///
    /// `elevation` has one or more files or patterns. It fails if the graph's file exists.
    pub fn write_for_elevation(path: impl AsRef<Path>, elevation: &[PathBuf]) -> Result<Vec<String>> {
        let path = path.as_ref();
        check_graph_name(path)?;

        let probe =
            format!("assets.dem = {{ type = \"elevation\", path = {} }}", toml_paths(elevation.iter().cloned())?);
        let graph = Loader::new().parse("elevation", &probe).map_err(|error| match error {
            // The user has not written this graph, so its lines and columns mean nothing.
            Error::Graph(errors) => Error::Input(errors[0].message.clone()),
            other => other,
        })?;
        let image = graph.images().next().expect("the graph has an image");

        let [min, max] = covered_rectangle(image);
        let finest = DVec2::from(image.placement.pixel_size).min_element();
        let cell = two_digits(finest.max((max - min).max_element() / MAX_CELLS).max(0.01));
        let heights = || image.pixels.values.iter().copied();
        let lowest = heights().fold(f32::MAX, f32::min).floor();
        let highest = heights().fold(f32::MIN, f32::max).ceil().max(lowest + 2.0);

        // The path comes last, so that nothing in it is taken for a field.
        let graph_name = path.file_name().unwrap_or_default().to_string_lossy();
        let fields = [
            ("geo", graph.implied_geo().map_or(String::new(), |table| format!("\n{table}"))),
            ("min", (min.round() + 0.0).to_string()),
            ("max", max.round().max(min.round() + 1.0).to_string()),
            ("cell", cell.to_string()),
            ("patch_size", two_digits(PATCH_CELLS * cell).to_string()),
            ("lowest", lowest.to_string()),
            ("middle", lowest.midpoint(highest).round().to_string()),
            ("highest", highest.to_string()),
            ("graph", graph_name.replace(|c: char| c.is_control() || c == '@', "")),
            ("path", toml_paths(elevation.iter().map(|file| relative_to(folder_of(path), file)))?),
        ];
        let mut text = TEXT.to_owned();
        for (field, value) in fields {
            text = text.replace(&format!("@{field}@"), &value);
        }
        write_new_graph(path, &text)?;
        Ok(graph.warnings().into_iter().map(|warning| warning.message).collect())
    }
}

/// The least and the greatest x and z of a rectangle that an image covers, even if it lies a little askew.
fn covered_rectangle(image: &Image) -> [DVec2; 2] {
    let corrections = image.placement.warp.iter().flat_map(|warp| warp.corrections.iter().flatten());
    let inset = corrections.flat_map(|table| &table.pixels.values).fold(0.0, |most, pixels| pixels.abs().max(most));
    let first = DVec2::splat(inset.into());
    let last = (image.last_pixel() - first).max(first);
    let corners =
        [first, first.with_x(last.x), first.with_y(last.y), last].map(|pixel| image.placement.rough_position(pixel));

    let sorted = [0, 1].map(|axis| {
        let mut coordinates = corners.map(|corner| corner[axis]);
        coordinates.sort_by(f64::total_cmp);
        coordinates
    });
    let [outer_min, inner_min, inner_max, outer_max] =
        [0, 1, 2, 3].map(|rank| DVec2::new(sorted[0][rank], sorted[1][rank]));
    // An image that is turned far would leave next to nothing.
    let keeps_most = ((inner_max - inner_min) * 2.0).cmpgt(outer_max - outer_min).all();
    if keeps_most { [inner_min, inner_max] } else { [outer_min, outer_max] }
}

/// Rounds a number to two significant digits.
fn two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// The way from a folder to a file. An absolute path stays as it is.
fn relative_to(folder: &Path, file: &Path) -> PathBuf {
    if file.is_absolute() {
        return file.into();
    }
    let folder = resolve_folder(folder);
    let file = resolve_folder(Path::new(".")).join(file);
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let way_up = folder.components().skip(shared).map(|_| Component::ParentDir);
    way_up.chain(file.components().skip(shared)).collect()
}

/// One path as a TOML string, or any other number as a list. They have forward slashes.
fn toml_paths(paths: impl Iterator<Item = PathBuf>) -> Result<String> {
    let mut strings = Vec::new();
    for path in paths {
        let text = path.to_str().ok_or_else(|| Error::Input(format!("the name {} is not UTF-8", path.display())))?;
        strings.push(toml::Value::from(text.replace(std::path::MAIN_SEPARATOR, "/")));
    }
    Ok(match &strings[..] {
        [only] => only.to_string(),
        _ => toml::Value::from(strings).to_string(),
    })
}
