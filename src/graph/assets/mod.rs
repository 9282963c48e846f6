//! Reads the `[assets]` and `[geo]` tables, which `docs/assets.md` describes.
//!
//! This module checks the keys and opens the files. The decoding is left to [`crate::assets`].

mod image;
mod lines;
mod path;
mod ramp;

pub use image::ImageAsset;

use super::document::Item;
use super::files::{AssetFile, AssetFiles, AssetPath};
use super::source::Problem;
use crate::assets::{Curve, Geo, Interpolation, Lines, Model, Shared, Tube};
use std::io;

/// The distance from the origin, in kilometres, beyond which geographic data earns a warning.
const MAX_LIKELY_KILOMETRES: f64 = 100.0;

const ASSET_TYPES: [(&str, AssetType); 6] = [
    ("curve", AssetType::Curve),
    ("image", AssetType::Image),
    ("lines", AssetType::Lines),
    ("lsystem", AssetType::LSystem),
    ("path", AssetType::Path),
    ("ramp", AssetType::Ramp),
];
const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("smooth", Interpolation::Smooth), ("linear", Interpolation::Linear), ("step", Interpolation::Step)];

/// The `type` of an asset's table.
#[derive(Clone, Copy)]
enum AssetType {
    Curve,
    Image,
    Lines,
    LSystem,
    Path,
    Ramp,
}

/// A decoded asset. An L-system has been drawn, and is lines like any others.
#[derive(Clone)]
pub enum Asset {
    Curve(Shared<Curve>),
    Image(Shared<ImageAsset>),
    Lines(Shared<Lines>),
    Path(Shared<Tube>),
    /// A curve each for red, green and blue.
    Ramp([Shared<Curve>; 3]),
}

pub fn read_geo(table: &Item) -> Result<Geo, Problem> {
    table.allow_only_keys(&["origin", "crs"])?;
    let origin = table.required("origin")?.pair()?;
    let crs = table.optional("crs", Item::text)?;
    Geo::new(origin, crs).map_err(|message| table.problem(message))
}

/// Reads assets one after another, and gathers their paths and warnings.
pub struct AssetReader<'a> {
    files: &'a AssetFiles,
    geo: Option<&'a Geo>,
    /// The files that have been opened.
    pub paths: Vec<AssetPath>,
    pub warnings: Vec<Problem>,
}

impl<'a> AssetReader<'a> {
    pub fn new(files: &'a AssetFiles, geo: Option<&'a Geo>) -> Self {
        Self { files, geo, paths: Vec::new(), warnings: Vec::new() }
    }

    pub fn read(&mut self, table: &Item) -> Result<Asset, Problem> {
        Ok(match table.required("type")?.word(&ASSET_TYPES)? {
            AssetType::Curve => Asset::Curve(Shared::new(read_curve(table)?)),
            AssetType::Image => Asset::Image(Shared::new(self.read_image(table)?)),
            AssetType::Lines => Asset::Lines(Shared::new(self.read_lines(table)?)),
            AssetType::LSystem => Asset::Lines(Shared::new(lines::read_lsystem(table)?)),
            AssetType::Path => Asset::Path(Shared::new(path::read_path(table)?)),
            AssetType::Ramp => Asset::Ramp(ramp::read_ramp(table)?),
        })
    }

    /// Reads a scatter layer's `model`: the name of a built-in one, or the path of a GLB.
    pub fn read_model(&mut self, item: &Item) -> Result<Model, Problem> {
        if item.text()?.contains('.') {
            return self.decode_file(item, Model::from_glb);
        }
        let built_in = item.word(&Model::BUILT_IN).map_err(|problem| {
            item.problem(format!("`model` takes a .glb file or a built-in model: {}", problem.message))
        })?;
        Ok(built_in())
    }

    /// Opens the file that `path` names, and decodes it. Any error points at `path`, and names the file.
    fn decode_file<T>(
        &mut self,
        path: &Item,
        decode: impl FnOnce(Box<dyn AssetFile>) -> Result<T, String>,
    ) -> Result<T, Problem> {
        let written = path.text()?;
        let decoded = match self.files.open(written) {
            Ok((file, opened_path)) => {
                self.paths.push(opened_path);
                decode(file)
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err("there is no such file; paths are relative to the graph file, with /".into())
            }
            Err(error) => Err(error.to_string()),
        };
        decoded.map_err(|cause| path.problem(format!("cannot use `{}`: {cause}", written.escape_debug())))
    }

    /// Warns if none of some points, in x and z, is near the origin.
    ///
    /// With real data, that most often comes of a longitude and a latitude in the wrong order.
    fn warn_if_far(&mut self, item: &Item, points: impl IntoIterator<Item = [f64; 2]>) {
        let kilometres = points.into_iter().map(|[x, z]| x.hypot(z) / 1000.0).fold(f64::MAX, f64::min);
        if kilometres > MAX_LIKELY_KILOMETRES {
            let message =
                format!("this lies {kilometres:.0} km from [geo]'s origin; longitude comes before latitude in both");
            self.warnings.push(item.problem(message));
        }
    }
}

fn read_curve(table: &Item) -> Result<Curve, Problem> {
    table.allow_only_keys(&["type", "points", "interpolation"])?;
    let interpolation = table.optional("interpolation", |item| item.word(&INTERPOLATIONS))?;
    let points = table.required("points")?;
    Curve::new(read_points(points)?, interpolation.unwrap_or(Interpolation::Smooth))
        .map_err(|message| points.problem(message))
}

fn read_points(list: &Item) -> Result<Vec<[f64; 2]>, Problem> {
    list.list()?.iter().map(Item::pair).collect()
}
