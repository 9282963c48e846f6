//! Pictures of a graph, without a display. The back end gives the values, and the host frames, bounds and colours.

mod canvas;
mod map;
mod octaves;
mod palette;
mod sheet;
mod slice;
mod solid;
mod survey;

use crate::error::{Result, require};
use crate::export::{InputFiles, Output};
use crate::generator::{BackendImpl, Generator};
use crate::graph::Graph;
use crate::grid::is_in_range;
use crate::program::StepId;
use canvas::Canvas;
use glam::DVec3;
use std::ops::Range;
use std::path::PathBuf;

const LONGEST_SIDE: u32 = 8192;
const MAX_SEEDS: i64 = 1024;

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

/// The axes of a slice: to the right, and then up or down the picture.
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
    view: View,
    nodes: Vec<String>,
    size: Option<[u32; 2]>,
    extent: Option<[DVec3; 2]>,
    seeds: Option<Range<i64>>,
    eye: Option<DVec3>,
    target: Option<DVec3>,
    field_of_view: Option<f64>,
    supersampling: Option<u32>,
    sun: Option<[f64; 2]>,
    sea_level: Option<f64>,
    plane: Option<Plane>,
    offset: Option<f64>,
    file: Option<PathBuf>,
}

/// What a [`Preview`] drew.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Red, green and blue bytes in sRGB, row by row from the top.
    pub pixels: Vec<u8>,
    /// What the user should know.
    pub warnings: Vec<String>,
}

/// What one panel is drawn from.
struct Sitting<'a> {
    preview: &'a Preview,
    generator: &'a Generator,
    backend: &'a dyn BackendImpl,
    /// Without one, the terrain.
    node: Option<StepId>,
    title: String,
    size: [usize; 2],
}

/// A panel, and maybe a warning about it.
type Drawn = Result<(Canvas, Option<String>)>;

impl Sitting<'_> {
    fn graph(&self) -> &Graph {
        self.generator.graph()
    }

    fn sample(&self, root: StepId, points: &[DVec3]) -> Result<Vec<f64>> {
        self.backend.sample(self.graph(), &[root], points)
    }

    fn sea_level(&self) -> Option<f64> {
        let param = self.graph().params().find(|(name, _)| *name == "sea_level");
        self.preview.sea_level.or(param.map(|(_, value)| value[0]))
    }
}

impl Preview {
    /// A picture of 1280 by 720 pixels that frames the surface.
    pub fn new(view: View) -> Self {
        Self { view, ..Self::default() }
    }

    /// Adds a panel for a node, or for each of a vector's components. Without any, it shows the nodes of the type
    /// `visualize`, or else the terrain.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.nodes.push(name.into());
        self
    }

    /// Sets the pixels of the whole picture: up to 8,192 a side.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some([width, height]), ..self }
    }

    /// Shows this box. The solid view cuts it out of the ground.
    pub fn extent(self, min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { extent: Some([min.into(), max.into()]), ..self }
    }

    /// Makes a contact sheet, with a labelled panel for each seed.
    pub fn seeds(self, seeds: Range<i64>) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// Puts the camera here.
    pub fn eye(self, eye: impl Into<DVec3>) -> Self {
        Self { eye: Some(eye.into()), ..self }
    }

    /// Points the camera at this.
    pub fn target(self, target: impl Into<DVec3>) -> Self {
        Self { target: Some(target.into()), ..self }
    }

    /// Sets the camera's angle from top to bottom: 40° unless told.
    pub fn field_of_view(self, degrees: f64) -> Self {
        Self { field_of_view: Some(degrees), ..self }
    }

    /// Smooths the solid view's edges with so many rays along each side of a pixel, from 1 to 4.
    pub fn supersample(self, rays: u32) -> Self {
        Self { supersampling: Some(rays), ..self }
    }

    /// Puts the sun at a compass bearing, so many degrees above the horizon.
    pub fn sun(self, bearing: f64, elevation: f64) -> Self {
        Self { sun: Some([bearing, elevation]), ..self }
    }

    /// Draws water up to this height. Without it, a param named `sea_level` does the same.
    pub fn sea_level(self, y: f64) -> Self {
        Self { sea_level: Some(y), ..self }
    }

    /// Picks a slice's plane: xy unless told, or unless the box is flat.
    pub fn plane(self, plane: Plane) -> Self {
        Self { plane: Some(plane), ..self }
    }

    /// Sets a slice's coordinate on its third axis: the box's middle unless told.
    pub fn offset(self, metres: f64) -> Self {
        Self { offset: Some(metres), ..self }
    }

    /// Also writes the picture to a `.png` file.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<Picture> {
        let [width, height] = self.size.unwrap_or([1280, 720]);
        require!(
            [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)),
            "the size must be from 1 to the limit of 8,192 pixels a side"
        );
        self.check(generator.graph())?;
        let (canvas, mut warnings) =
            generator.with_fallback(|backend| self.sheet(generator, backend, [width as usize, height as usize]))?;
        let picture = canvas.into_image();
        self.file.iter().try_for_each(|path| Output::png(path, &picture))?;
        warnings.truncate(3);
        Ok(Picture { width, height, pixels: picture.into_raw(), warnings })
    }

    fn check(&self, graph: &Graph) -> Result<()> {
        let points = self.extent.into_iter().flatten().chain(self.eye).chain(self.target);
        for point in points.chain(self.offset.into_iter().chain(self.sea_level).map(DVec3::splat)) {
            require!(is_in_range(point), "{point} is past the limit of 2^30 m from the origin");
        }
        if let Some([min, max]) = self.extent {
            let (sides, needed) = (max - min, if self.view == View::Solid { 3 } else { 2 });
            require!(
                sides.min_element() >= 0.0 && sides.cmpge(DVec3::splat(1e-3)).bitmask().count_ones() >= needed,
                "the box is empty: its min {min} must be below its max {max}, by a millimetre or more"
            );
        }
        require!(
            self.field_of_view.is_none_or(|degrees| (1.0..=150.0).contains(&degrees)),
            "the fov must be from 1° to 150°"
        );
        require!(
            self.sun.is_none_or(|[bearing, elevation]| bearing.is_finite() && (1.0..=90.0).contains(&elevation)),
            "the sun must stand from 1° to 90° above the horizon"
        );
        require!(self.supersampling.is_none_or(|rays| (1..=4).contains(&rays)), "supersampling takes from 1 to 4 rays");
        let has_camera = self.eye.or(self.target).is_some() || self.field_of_view.is_some() || self.sun.is_some();
        require!(self.view == View::Solid || !has_camera, "only the 3d view has an eye, a target, a fov and a sun");
        require!(
            matches!(self.view, View::Slice | View::Octaves) || self.plane.is_none() && self.offset.is_none(),
            "only the slice and octaves views lie on a plane; add --view slice"
        );
        if let Some(Range { start, end }) = self.seeds {
            require!(start < end, "the range of seeds {start}..{end} is empty; the end is left out");
            require!(end.saturating_sub(start) <= MAX_SEEDS, "the seeds are past the limit of 1,024 on a sheet");
        }
        self.file.iter().try_for_each(|path| InputFiles::of(graph).check_png(path))?;
        Ok(())
    }

    /// Each one's name and node.
    fn subjects(&self, graph: &Graph) -> Result<Vec<(String, Option<StepId>)>> {
        let names: Vec<&str> = if self.nodes.is_empty() {
            graph.visualized().collect()
        } else {
            self.nodes.iter().map(String::as_str).collect()
        };
        let mut subjects = Vec::from_iter(names.is_empty().then_some((String::new(), None)));
        for name in names {
            match graph.node(name)?[..] {
                [only] => subjects.push((name.into(), Some(only))),
                ref all => subjects
                    .extend(all.iter().zip("xyzw".chars()).map(|(&id, axis)| (format!("{name}.{axis}"), Some(id)))),
            }
        }
        Ok(subjects)
    }

    fn sheet(
        &self,
        generator: &Generator,
        backend: &dyn BackendImpl,
        size: [usize; 2],
    ) -> Result<(Canvas, Vec<String>)> {
        let mut panels = Vec::new();
        for seed in self.seeds.clone().map_or(vec![None], |seeds| seeds.map(Some).collect()) {
            let mut generator = generator.clone();
            seed.map(|seed| generator.set_seed(seed)).transpose()?;
            let label = seed.map(|seed| format!("seed {seed}  ")).unwrap_or_default();
            for (name, node) in self.subjects(generator.graph())? {
                panels.push((generator.clone(), node, format!("{label}{name}").trim().to_owned()));
            }
        }
        let (mut panels, count, mut warnings) = (panels.iter(), panels.len(), Vec::new());
        let sheet = Canvas::of_panels(size, count, |size| {
            let (generator, node, title) = panels.next().expect("there is one for each panel");
            let sitting = Sitting { preview: self, generator, backend, node: *node, title: title.clone(), size };
            let (panel, warning) = match self.view {
                View::Solid => solid::draw(&sitting),
                View::Map => map::draw(&sitting),
                View::Slice => slice::draw(&sitting),
                View::Octaves => octaves::draw(&sitting),
            }?;
            warnings.extend(warning.filter(|warning| !warnings.contains(warning)));
            Ok(panel)
        })?;
        Ok((sheet, warnings))
    }
}
