//! `landform preview`: draws a graph or a world into a PNG file.

use crate::box_flags::Corners;
use crate::common::Common;
use crate::console::{self, Outcome};
use crate::report::{JobReport, JobStats};
use crate::values;
use landform::glam::DVec3;
use landform::{Generator, Graph, Plane, Preview, View, World};
use serde_json::json;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// How far from the origin the other corner lies, in metres, if there is one of `--min` and `--max`, and no extent.
const DEFAULT_HALF_SIZE: DVec3 = DVec3::splat(256.0);

/// Draws a picture of a graph or a world, without a display
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform preview island.toml -o island.png
  landform preview island.toml --view map --seeds 0..12 -o seeds.png
  landform preview caves.toml --min -128,-96,-128 --max 128,96,128 -o cutaway.png
  landform preview caves.toml --view slice --plane xz --at -20 -o slice.png")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    view: View,
    /// A node to show [default: those of the type visualize, or else the terrain]
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
    /// Pixels in the whole picture
    #[arg(long, value_name = "W[xH]", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
    /// The least corner of a box to show, which 3d cuts out
    /// [default: the graph's extent, or else around the surface, or -256 on each axis with --max]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    min: Option<DVec3>,
    /// The box's greatest corner
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    max: Option<DVec3>,
    /// Makes a contact sheet of the seeds from A up to but not including B
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, conflicts_with = "seed", value_parser = values::seeds)]
    seeds: Option<Range<i64>>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// What the camera looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// The camera's field of view, from top to bottom [default: 40]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = values::number)]
    fov: Option<f64>,
    /// Smooths 3d's edges with N by N rays for each pixel
    #[arg(long, value_name = "N", default_value_t = 1)]
    supersample: u32,
    /// The sun's compass bearing and height, in degrees [default: 245,27]
    #[arg(long, value_name = "BEARING,ELEVATION", allow_hyphen_values = true, value_parser = values::array::<2>)]
    sun: Option<[f64; 2]>,
    /// Draws water up to this height [default: the graph's water, or a param named sea_level]
    #[arg(long, value_name = "Y", allow_hyphen_values = true, value_parser = values::number)]
    sea_level: Option<f64>,
    /// A slice's plane [default: xy]
    #[arg(long, value_enum, ignore_case = true)]
    plane: Option<Plane>,
    /// A slice's coordinate on its third axis [default: the box's middle]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    at: Option<f64>,
    /// A .png file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let estimate = |graph: &Graph, _: Option<&World>| self.estimate(graph);
        common.run_on_graph_or_world(&self.source, estimate, |generator, world| self.write(generator, world))
    }

    pub fn estimate(&self, graph: &Graph) -> Outcome<Duration> {
        Ok(self.stand_in(graph)?.estimate(graph)?)
    }

    /// Works on a world, or else on the generator's graph.
    pub fn write(&self, generator: &Generator, world: Option<&World>) -> Outcome<JobReport> {
        let corners =
            || Corners::from_flags(self.min, self.max, || Corners::of_extent_or(generator, DEFAULT_HALF_SIZE));
        let picture = match world {
            Some(world) => self.preview(corners)?.run_on_world(world)?,
            None => self.preview(corners)?.run(generator)?,
        };
        console::warn_all(&picture.warnings);

        let stats = JobStats::collect(generator, Duration::ZERO);
        let fields = json!({ "size": self.size, "warnings": picture.warnings });
        let summary = format!("{}: {} by {} pixels", self.output.display(), picture.width, picture.height);
        Ok(JobReport::new(stats, fields, summary))
    }

    /// Reports the mistakes that can be found without computing any terrain.
    pub fn check(&self, generator: &Generator) -> Outcome {
        Ok(self.stand_in(generator.graph())?.check(generator)?)
    }

    /// The preview, with a stand-in for any part of its box that would take the terrain to find.
    fn stand_in(&self, graph: &Graph) -> Outcome<Preview> {
        self.preview(|| Corners::for_checking(self.min, self.max, graph, DEFAULT_HALF_SIZE))
    }

    /// The preview that the flags describe. `corners` gives the box, if either corner has a flag.
    fn preview(&self, corners: impl FnOnce() -> Outcome<Corners>) -> Outcome<Preview> {
        let [width, height] = self.size;
        let mut preview = Preview::new(self.view).size(width, height).supersample(self.supersample).file(&self.output);

        // What to show.
        if self.min.is_some() || self.max.is_some() {
            let corners = corners()?;
            preview = preview.extent(corners.min, corners.max);
        }
        for node in &self.node {
            preview = preview.node(node);
        }
        if let Some(seeds) = &self.seeds {
            preview = preview.seeds(seeds.clone());
        }

        // The camera, the light and the water.
        if let Some(eye) = self.eye {
            preview = preview.eye(eye);
        }
        if let Some(target) = self.target {
            preview = preview.target(target);
        }
        if let Some(degrees) = self.fov {
            preview = preview.field_of_view(degrees);
        }
        if let Some([bearing, elevation]) = self.sun {
            preview = preview.sun(bearing, elevation);
        }
        if let Some(sea_level) = self.sea_level {
            preview = preview.sea_level(sea_level);
        }

        // Where a slice cuts.
        if let Some(plane) = self.plane {
            preview = preview.plane(plane);
        }
        if let Some(offset) = self.at {
            preview = preview.offset(offset);
        }
        Ok(preview)
    }
}
