//! Images, curves and lines, as flat tables that every back end can read.
//!
//! Errors here are plain sentences. The graph adds the file, line and asset that they belong to.

mod curve;
mod decode;
mod distance;
mod geo;
mod geojson;
mod geotiff;
mod image;
mod lsystem;
mod pyramid;
mod segments;
mod tiff;

pub use self::curve::{Curve, Interpolation, Knot};
pub use self::decode::{Decoding, decode};
pub use self::geo::Geo;
pub use self::geojson::{LineReading, read_lines};
pub use self::geotiff::geo_keys;
pub use self::image::{Fill, Image, Placement};
pub use self::lsystem::LSystem;
pub use self::pyramid::Pyramid;
pub use self::segments::{BvhNode, Line, Lines, Segment, Segments};

use std::sync::Arc;

/// Rows of f32. Neither side is over 2^24, so a float can index it.
#[derive(Default)]
pub struct Table {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Table {
    pub fn of_rows<R: bytemuck::Pod>(rows: &[R]) -> Shared<Self> {
        Shared::new(Self { width: size_of::<R>() / 4, values: bytemuck::cast_slice(rows).to_vec() })
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }
}

/// A handle that is equal only to its own clones, so that a tape can tell assets apart without reading them.
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Shared<T> {}

impl<T> std::hash::Hash for Shared<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<T> std::fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}
