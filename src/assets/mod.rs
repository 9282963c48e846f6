//! Images, curves, lines and tubes, as flat tables of f32 that every back end can read.
//!
//! | asset | read or made by | becomes |
//! |---|---|---|
//! | an image | `decode`, from one file; `placement` says where it lies | an [`Image`] and its [`Pyramid`] |
//! | elevation | `elevation`, from each file, and `mosaic`, which joins them | the same |
//! | a curve | its points | a [`Curve`] of [`Knot`]s |
//! | lines | `features` or `lsystem` | [`Lines`], with a tree of [`Segments`] for each width, and [`Roads`] |
//! | polygons | `features` | [`Polygons`] |
//! | a path | its points | a [`Tube`] of [`Section`]s |
//!
//! A [`Model`] is no table: it is what a scatter layer's objects look like in files and pictures.
//!
//! [`Geo`] ties the world to the Earth, for assets that come with longitudes or on a map grid. `files`
//! opens what a graph names.
//!
//! Errors here are plain sentences. The graph adds the file, line and asset that they belong to.

mod curve;
mod decode;
mod distance;
mod elevation;
mod features;
mod files;
mod geo;
mod image;
mod lines;
mod lsystem;
mod model;
mod mosaic;
mod placement;
mod polygons;
mod pyramid;
mod roads;
mod root;
mod segments;
mod shared;
mod table;
mod tube;

pub use self::curve::{Curve, Interpolation, Knot};
pub use self::decode::{ByteOrder, Decoding, Frame, Header, ImageFile, Purpose, is_sidecar};
pub use self::distance::map_nearest;
pub use self::elevation::{ElevationFile, ElevationReading, Packing};
pub use self::features::{LayerLines, Selection, Shape, WidthRule, project_lines, read_features};
pub use self::files::{AssetFiles, AssetPath, FileReader, FileSource, SUPPLIED_FOLDER};
pub use self::geo::{Crs, Geo, Reprojection, geo_keys};
pub use self::image::{Fill, Image};
pub use self::lines::{Line, Lines};
pub use self::lsystem::LSystem;
pub use self::model::{Model, ModelPart};
pub use self::mosaic::{Mosaic, in_file};
pub use self::placement::{Locator, Placement};
pub use self::polygons::{Edge, Polygons, orient_listed_rings};
pub use self::pyramid::Pyramid;
pub use self::roads::{BlendRows, BoundsRow, GradeTable, NodeRow, Roads};
pub use self::segments::{BvhNode, ROOT, Segment, Segments, fraction_along, node_after};
pub use self::shared::Shared;
pub use self::table::Table;
pub use self::tube::{Ball, Cone, Section, Tube};
