//! Draws pictures of a graph, without a display.
//!
//! A picture is a grid of *panels*, one for each seed and node, and all in the same [`View`]. The back end evaluates
//! the graph. Framing, interval bounds and colours are always worked out on the CPU.
//!
//! - [`settings`] has the public job, and [`panels`] lists its panels and draws them.
//! - [`solid`], [`map`], [`slice`](mod@slice) and [`octaves`] each draw a panel of one view from a [`context`].
//! - [`survey`] and [`natural_box`] choose the part of the world to show.
//! - [`pixel_plane`] and [`value_image`] sample a plane, and find its contours.
//! - [`cover`] and [`border`] add colours, water and an outline to a map.
//! - [`canvas`], [`labels`] and [`palette`] put colours and text into pixels.

mod border;
mod canvas;
mod context;
mod cover;
mod labels;
mod map;
mod natural_box;
mod octaves;
mod palette;
mod panels;
mod pixel_plane;
mod settings;
mod slice;
mod solid;
mod survey;
mod value_image;
mod value_range;

#[cfg(feature = "gpu")]
pub(crate) use labels::write_labels;
pub use settings::{Plane, Preview, View};

use crate::error::Result;
use crate::export::Output;
use crate::generator::Generator;
use crate::graph::Graph;
use crate::grid::Region;
use canvas::Size;
use context::PanelContext;
use std::time::Duration;
use survey::Surveyor;

/// Each panel of a contact sheet may have a warning of its own, so only the first few are reported.
const MAX_WARNINGS: usize = 3;
/// About how many samples the 3d view takes for each ray, with its light.
const SAMPLES_PER_RAY: f64 = 16.0;

/// What a [`Preview`] drew.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// The width in pixels.
    pub width: u32,
    /// The height in pixels.
    pub height: u32,
    /// Red, green and blue bytes in sRGB, row by row from the top.
    pub pixels: Vec<u8>,
    /// Messages for the user, such as where the surface lies if the picture shows none.
    pub warnings: Vec<String>,
}

impl Generator {
    /// A box worth looking at, much as a [`Preview`] frames it. It holds the terrain of the graph's extent, or a closed
    /// shape whole, or enough of endless land to show its character.
    #[doc(hidden)]
    pub fn preview_region(&self) -> Result<Region> {
        let density = self.graph().density()?;
        let preview = &Preview::new(View::Map);
        let size = Size { width: 1, height: 1 };
        let frame = self.with_fallback(|backend| {
            PanelContext { preview, generator: self, backend, node: None, title: "", size }.frame(density)
        })?;
        let mut aabb = frame.aabb;
        if !frame.is_endless && self.graph().extent().is_none() {
            // The first search is coarse, and can miss a thin part of a shape. So look again, closely, all round it.
            let around = aabb.expanded(aabb.size().max_element() / 2.0);
            let shape = Surveyor::new(self, density)?.find_within(around)?.filter(|surface| !surface.is_endless);
            aabb = shape.map_or(aabb, |shape| aabb.union(shape.aabb));
        }
        Ok(Region::new(aabb.min, aabb.max))
    }

    /// The box around the terrain, if that is a closed shape such as a planet, and not land that goes on.
    #[doc(hidden)]
    pub fn closed_shape_region(&self) -> Result<Option<Region>> {
        let surface = Surveyor::new(self, self.graph().density()?)?.find_surface()?;
        Ok(surface.filter(|surface| !surface.is_endless).map(|shape| Region::new(shape.aabb.min, shape.aabb.max)))
    }
}

impl Preview {
    /// Reports a mistake in the job's settings or nodes, as [`run`](Self::run) would. It computes and writes nothing.
    pub fn check(&self, generator: &Generator) -> Result<()> {
        self.check_settings(generator.graph())?;
        panels::check_subjects(self, generator.graph())
    }

    /// About how long two CPU cores take for the part of the job that a GPU could take over.
    ///
    /// It comes from fixed costs, so it is the same on every machine. It computes nothing.
    #[doc(hidden)]
    pub fn estimate(&self, graph: &Graph) -> Result<Duration> {
        self.check_settings(graph)?;
        let roots = panels::roots_shown(self, graph)?;
        let [width, height] = self.size_or_default().map(f64::from);
        let cost = graph.program().cost(&roots);
        let per_pixel = match self.view {
            View::Solid => SAMPLES_PER_RAY * f64::from(self.supersampling.unwrap_or(1).pow(2)) * cost.per_point,
            _ => cost.per_point,
        };
        let seeds = self.seeds.as_ref().map_or(1.0, |seeds| seeds.end.abs_diff(seeds.start) as f64);
        Ok(graph.estimate(&roots, width * height * per_pixel, seeds))
    }

    /// Does what [`run`](Self::run) does, for a world with all its edits.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if a range of seeds was set, and any error of `run`.
    #[cfg(feature = "world")]
    pub fn run_on_world(&self, world: &crate::World) -> Result<Picture> {
        crate::error::require!(self.seeds.is_none(), "a world keeps its seed, so it takes no range of seeds");
        self.run(&world.snapshot())
    }

    /// Draws the picture, and writes it if a [`file`](Self::file) was named.
    pub fn run(&self, generator: &Generator) -> Result<Picture> {
        self.check_settings(generator.graph())?;
        let [width, height] = self.size_or_default();
        let size = Size { width: width as usize, height: height as usize };

        let (canvas, mut warnings) = generator.with_fallback(|backend| panels::draw(self, generator, backend, size))?;
        warnings.truncate(MAX_WARNINGS);

        let image = canvas.into_image();
        if let Some(path) = &self.file {
            Output::write_png(path, &image)?;
        }
        Ok(Picture { width, height, pixels: image.into_raw(), warnings })
    }
}
