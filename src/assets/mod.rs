//! Images, curves, lines and tubes, as flat tables of f32 that every back end can read.
//!
//! | asset | read or made by | becomes |
//! |---|---|---|
//! | an image | `decode`, which hands over to `png_jpeg`, `tiff`, `exr` or `raw` | an [`Image`] and its [`Pyramid`] |
//! | a curve | its points | a [`Curve`] of [`Knot`]s |
//! | lines | `geojson` or `lsystem` | [`Lines`], with a tree of [`Segments`] for each width |
//! | a path | its points | a [`Tube`] of [`Section`]s |
//!
//! A [`Model`] is no table: it is what a scatter layer's objects look like in files and pictures.
//!
//! [`Geo`] ties the world to the Earth, for assets that come with longitudes or on a map grid.
//!
//! Errors here are plain sentences. The graph adds the file, line and asset that they belong to.

mod curve;
mod decode;
mod decoding;
mod distance;
mod exr;
mod geo;
mod geojson;
mod geokeys;
mod geotiff;
mod image;
mod lines;
mod lsystem;
mod model;
mod png_jpeg;
mod pyramid;
mod raw;
mod segments;
mod shared;
mod table;
mod tiff;
mod tube;

pub use self::curve::{Curve, Interpolation, Knot};
pub use self::decode::decode;
pub use self::decoding::Decoding;
pub use self::distance::map_nearest;
pub use self::geo::Geo;
pub use self::geojson::{LineReading, WidthRule, read_lines};
pub use self::geokeys::geo_keys;
pub use self::image::{Fill, Image, Placement};
pub use self::lines::{Line, Lines};
pub use self::lsystem::LSystem;
pub use self::model::{Model, ModelPart};
pub use self::pyramid::Pyramid;
pub use self::segments::{BvhNode, Segment, Segments};
pub use self::shared::Shared;
pub use self::table::Table;
pub use self::tube::{Ball, Cone, Section, Tube};
