//! The public settings of a preview, and the checks on them.

use crate::error::{Result, require};
use crate::export::InputFiles;
use crate::graph::Graph;
use crate::grid::{Aabb, is_in_range};
use glam::DVec3;
use std::ops::Range;
use std::path::PathBuf;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];
const MAX_PIXELS_PER_SIDE: u32 = 8192;
const MAX_SEEDS: i64 = 1024;
/// A side of the box that is shorter than this, in metres, counts as flat.
const MIN_BOX_SIDE: f64 = 1e-3;

/// What a [`Preview`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum View {
    /// The field itself, in sunlight
    #[default]
    #[cfg_attr(feature = "cli", value(name = "3d"))]
    Solid,
    /// From above, with hillshade and contours
    Map,
    /// A heat map on a plane
    Slice,
    /// Each octave of an fbm, and their sum
    Octaves,
}

/// The plane of a slice. Its first axis points to the right in the picture, and its second up or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Plane {
    /// Seen from the south
    Xy,
    /// Seen from the west
    #[cfg_attr(feature = "cli", value(alias = "yz"))]
    Zy,
    /// Seen from above
    Xz,
}

/// A job that draws a picture of a graph.
///
/// ```
/// use landform::{Generator, Graph, Options, Preview, View};
///
/// let terrain = Generator::new(&Graph::parse("nodes.height = '40 * fbm(p.xz, size = 200)'")?, Options::default())?;
/// let picture = Preview::new(View::Map).size(320, 200).run(&terrain)?;
/// assert_eq!(picture.pixels.len(), 320 * 200 * 3);
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Preview {
    pub(super) view: View,
    pub(super) nodes: Vec<String>,
    /// The width and height in pixels.
    pub(super) size: Option<[u32; 2]>,
    /// The min and max corners of the box to show.
    pub(super) extent: Option<[DVec3; 2]>,
    pub(super) seeds: Option<Range<i64>>,
    pub(super) eye: Option<DVec3>,
    pub(super) target: Option<DVec3>,
    pub(super) field_of_view: Option<f64>,
    pub(super) supersampling: Option<u32>,
    /// The bearing and elevation in degrees.
    pub(super) sun: Option<[f64; 2]>,
    pub(super) sea_level: Option<f64>,
    pub(super) plane: Option<Plane>,
    pub(super) offset: Option<f64>,
    pub(super) file: Option<PathBuf>,
}

impl Preview {
    /// A picture of 1280 by 720 pixels that frames the graph's extent, or else the surface.
    pub fn new(view: View) -> Self {
        Self { view, ..Self::default() }
    }

    /// Adds a panel for a node, or one for each of a vector's components. By default the picture shows the nodes of
    /// the type `visualize`, or the terrain if there are none.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.nodes.push(name.into());
        self
    }

    /// Sets the size of the whole picture, up to 8,192 pixels a side.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// Sets the box to show, in metres. The solid view cuts it out of the ground.
    pub fn extent(self, min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { extent: Some([min.into(), max.into()]), ..self }
    }

    /// Makes a contact sheet, with a labelled panel for each seed.
    pub fn seeds(self, seeds: Range<i64>) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// Sets the camera's position, in metres.
    pub fn eye(self, eye: impl Into<DVec3>) -> Self {
        Self { eye: Some(eye.into()), ..self }
    }

    /// Sets the point that the camera looks at, in metres.
    pub fn target(self, target: impl Into<DVec3>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets the camera's vertical field of view. It is 40° by default.
    pub fn field_of_view(self, degrees: f64) -> Self {
        Self { field_of_view: Some(degrees), ..self }
    }

    /// Smooths the solid view's edges by casting this many rays along each side of a pixel, from 1 to 4.
    pub fn supersample(self, rays: u32) -> Self {
        Self { supersampling: Some(rays), ..self }
    }

    /// Sets the sun's compass bearing and its elevation above the horizon, both in degrees.
    pub fn sun(self, bearing: f64, elevation: f64) -> Self {
        Self { sun: Some([bearing, elevation]), ..self }
    }

    /// Draws water up to this height. By default it is the graph's water, or a param named `sea_level`.
    pub fn sea_level(self, y: f64) -> Self {
        Self { sea_level: Some(y), ..self }
    }

    /// Picks a slice's plane. By default it is the plane of the box if that is flat, and otherwise xy.
    pub fn plane(self, plane: Plane) -> Self {
        Self { plane: Some(plane), ..self }
    }

    /// Sets a slice's coordinate on its third axis. By default the slice goes through the middle of the box.
    pub fn offset(self, metres: f64) -> Self {
        Self { offset: Some(metres), ..self }
    }

    /// Also writes the picture to a `.png` file.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    pub(super) fn size_or_default(&self) -> [u32; 2] {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    /// The box that the user asked to see, if any.
    pub(super) fn requested_box(&self) -> Option<Aabb> {
        self.extent.map(|[min, max]| Aabb::from_corners(min, max))
    }

    /// Fails if a setting is out of range, or makes no sense in the view.
    pub(super) fn check_settings(&self, graph: &Graph) -> Result<()> {
        for side in self.size_or_default() {
            require!(
                (1..=MAX_PIXELS_PER_SIDE).contains(&side),
                "the size must be from 1 to the limit of 8,192 pixels a side"
            );
        }
        self.check_coordinates()?;
        self.check_view_settings()?;
        if let Some(Range { start, end }) = self.seeds {
            require!(start < end, "the range of seeds {start}..{end} is empty; the end is left out");
            require!(end.saturating_sub(start) <= MAX_SEEDS, "the seeds are past the limit of 1,024 on a sheet");
        }
        if let Some(path) = &self.file {
            InputFiles::of(graph).check_png(path)?;
        }
        Ok(())
    }

    fn check_coordinates(&self) -> Result<()> {
        let points = [
            self.extent.map(|[min, _]| min),
            self.extent.map(|[_, max]| max),
            self.eye,
            self.target,
            self.offset.map(DVec3::splat),
            self.sea_level.map(DVec3::splat),
        ];
        for point in points.into_iter().flatten() {
            require!(is_in_range(point), "{point} is past the limit of 2^30 m from the origin");
        }

        if let Some([min, max]) = self.extent {
            let sides = max - min;
            let dimensions = sides.cmpge(DVec3::splat(MIN_BOX_SIDE)).bitmask().count_ones();
            let min_dimensions = if self.view == View::Solid { 3 } else { 2 };
            require!(
                sides.min_element() >= 0.0 && dimensions >= min_dimensions,
                "the box is empty: its min {min} must be below its max {max}, by a millimetre or more"
            );
        }
        Ok(())
    }

    fn check_view_settings(&self) -> Result<()> {
        if let Some(degrees) = self.field_of_view {
            require!((1.0..=150.0).contains(&degrees), "the fov must be from 1° to 150°");
        }
        if let Some([bearing, elevation]) = self.sun {
            require!(
                bearing.is_finite() && (1.0..=90.0).contains(&elevation),
                "the sun must stand from 1° to 90° above the horizon"
            );
        }
        if let Some(rays) = self.supersampling {
            require!((1..=4).contains(&rays), "supersampling takes from 1 to 4 rays");
        }

        if self.eye.is_some() || self.target.is_some() || self.field_of_view.is_some() || self.sun.is_some() {
            require!(self.view == View::Solid, "only the 3d view has an eye, a target, a fov and a sun");
        }
        if self.plane.is_some() || self.offset.is_some() {
            require!(
                matches!(self.view, View::Slice | View::Octaves),
                "only the slice and octaves views lie on a plane; add --view slice"
            );
        }
        Ok(())
    }
}
