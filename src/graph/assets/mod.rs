//! Reads the `[assets]` and `[geo]` tables, which `docs/assets.md` describes.
//!
//! This module checks the keys and opens the files. The decoding is left to [`crate::assets`].

mod elevation;
mod image;
mod lines;
mod lsystem;
mod path;
mod ramp;
mod reuse;
mod supplied;

pub use image::ImageAsset;
pub use reuse::DecodedAssets;
pub use supplied::{declare_supplied_images, is_supplied_image, supplied_image_file};

use super::document::Item;
use super::source::Problem;
use crate::assets::{AssetFiles, Curve, FileReader, Geo, Interpolation, Lines, Model, Polygons, Shared, Tube};

/// The distance from the origin, in kilometres, beyond which geographic data earns a warning.
const MAX_LIKELY_KILOMETRES: f64 = 100.0;

const ASSET_TYPES: [(&str, AssetType); 8] = [
    ("curve", AssetType::Curve),
    ("elevation", AssetType::Elevation),
    ("image", AssetType::Image),
    ("lines", AssetType::Lines),
    ("lsystem", AssetType::LSystem),
    ("path", AssetType::Path),
    ("polygons", AssetType::Polygons),
    ("ramp", AssetType::Ramp),
];
const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("smooth", Interpolation::Smooth), ("linear", Interpolation::Linear), ("step", Interpolation::Step)];

/// The `type` of an asset's table.
#[derive(Clone, Copy, PartialEq)]
enum AssetType {
    Curve,
    Elevation,
    Image,
    Lines,
    LSystem,
    Path,
    Polygons,
    Ramp,
}

/// A decoded asset. An L-system has been drawn, and is lines like any others. Elevation is an image like any other.
#[derive(Clone)]
pub enum Asset {
    Curve(Shared<Curve>),
    Image(Shared<ImageAsset>),
    Lines(Shared<Lines>),
    Path(Shared<Tube>),
    Polygons(Shared<Polygons>),
    /// A curve each for red, green and blue.
    Ramp([Shared<Curve>; 3]),
}

pub fn read_geo(table: &Item) -> Result<Geo, Problem> {
    table.allow_only_keys(&["origin", "crs"])?;
    let origin = table.required("origin")?.pair()?;
    let crs = table.optional("crs", Item::text)?;
    Geo::new(origin, crs).map_err(|message| table.problem(message))
}

/// Whether an asset's table has the type `elevation`. Such an asset can place the world, so it is read before others.
pub fn is_elevation(table: &Item) -> bool {
    table.get("type").is_some_and(|item| item.word(&ASSET_TYPES).is_ok_and(|found| found == AssetType::Elevation))
}

/// Reads assets one after another, and gathers their paths and warnings.
pub struct AssetReader<'a> {
    pub files: FileReader<'a>,
    pub geo: Option<Geo>,
    /// Whether the graph has no `[geo]`, and an elevation asset has put the origin at its own middle.
    pub is_centred: bool,
    pub warnings: Vec<Problem>,
}

impl<'a> AssetReader<'a> {
    pub fn new(files: &'a AssetFiles, geo: Option<Geo>) -> Self {
        Self { files: FileReader::new(files), geo, is_centred: false, warnings: Vec::new() }
    }

    fn read(&mut self, table: &Item) -> Result<Asset, Problem> {
        Ok(match table.required("type")?.word(&ASSET_TYPES)? {
            AssetType::Curve => Asset::Curve(Shared::new(read_curve(table)?)),
            AssetType::Elevation => Asset::Image(Shared::new(self.read_elevation(table)?)),
            AssetType::Image => Asset::Image(Shared::new(self.read_image(table)?)),
            AssetType::Lines => Asset::Lines(Shared::new(self.read_lines(table)?)),
            AssetType::LSystem => Asset::Lines(Shared::new(lsystem::read_lsystem(table)?)),
            AssetType::Path => Asset::Path(Shared::new(path::read_path(table)?)),
            AssetType::Polygons => Asset::Polygons(Shared::new(self.read_polygons(table)?)),
            AssetType::Ramp => Asset::Ramp(ramp::read_ramp(table)?),
        })
    }

    /// Reads a scatter layer's `model`: the name of a built-in one, or the path of a GLB.
    pub fn read_model(&mut self, item: &Item) -> Result<Model, Problem> {
        if item.text()?.contains('.') {
            return self.files.open(item.text()?).and_then(Model::from_glb).map_err(cannot_use(item));
        }
        let built_in = item.word(&Model::BUILT_IN).map_err(|problem| {
            item.problem(format!("`model` takes a .glb file or a built-in model: {}", problem.message))
        })?;
        Ok(built_in())
    }

    fn warn(&mut self, item: &Item, messages: impl IntoIterator<Item = String>) {
        self.warnings.extend(messages.into_iter().map(|message| item.problem(message)));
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

/// Turns the cause of a file's failure into a problem that points at the file's path, and names it.
fn cannot_use(path: &Item) -> impl Fn(String) -> Problem {
    move |cause| match path.text() {
        Ok(written) => path.problem(format!("cannot use `{}`: {cause}", written.escape_debug())),
        Err(_) => path.problem(format!("cannot use these files: {cause}")),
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
