use crate::common::{Common, Work, corners};
use crate::console::{self, Outcome};
use crate::values;
use landform::{Plane, Preview, View, glam::DVec3};
use serde_json::json;
use std::ops::Range;
use std::path::PathBuf;

/// Draws a picture of a graph, without a display
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform preview island.toml -o island.png
  landform preview island.toml --view map --seeds 0..12 -o seeds.png
  landform preview caves.toml --min -128,-96,-128 --max 128,96,128 -o cutaway.png
  landform preview caves.toml --view slice --plane xz --at -20 -o slice.png")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    view: View,
    /// A node to show [default: those of the type visualize, or else the terrain]
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
    /// Pixels in the whole picture
    #[arg(long, value_name = "W[xH]", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
    /// The least corner of a box to show, which 3d cuts out [default: around the surface, or -256 on each axis with --max]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    min: Option<DVec3>,
    /// Its greatest corner
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    max: Option<DVec3>,
    /// Makes a contact sheet of the seeds from A up to but not including B
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, conflicts_with = "seed", value_parser = values::seeds)]
    seeds: Option<Range<i64>>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    target: Option<DVec3>,
    /// Its angle from top to bottom [default: 40]
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = values::number)]
    fov: Option<f64>,
    /// Smooths 3d's edges with N by N rays for each pixel
    #[arg(long, value_name = "N", default_value_t = 1)]
    supersample: u32,
    /// The sun's compass bearing and height, in degrees [default: 245,27]
    #[arg(long, value_name = "BEARING,ELEVATION", allow_hyphen_values = true, value_parser = values::array::<2>)]
    sun: Option<[f64; 2]>,
    /// Draws water up to this height [default: a param named sea_level, if there is one]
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
    fn preview(&self) -> Outcome<Preview> {
        let mut preview =
            Preview::new(self.view).size(self.size[0], self.size[1]).supersample(self.supersample).file(&self.output);
        if self.min.or(self.max).is_some() {
            let [min, max] = corners([self.min, self.max], DVec3::splat(256.0))?;
            preview = preview.extent(min, max);
        }
        preview = self.node.iter().fold(preview, Preview::node);
        preview = self.seeds.iter().cloned().fold(preview, Preview::seeds);
        preview = self.eye.into_iter().fold(preview, Preview::eye);
        preview = self.target.into_iter().fold(preview, Preview::target);
        preview = self.fov.into_iter().fold(preview, Preview::field_of_view);
        preview = self.sun.into_iter().fold(preview, |preview, [bearing, elevation]| preview.sun(bearing, elevation));
        preview = self.sea_level.into_iter().fold(preview, Preview::sea_level);
        preview = self.plane.into_iter().fold(preview, Preview::plane);
        Ok(self.at.into_iter().fold(preview, Preview::offset))
    }

    pub fn run(self, common: &Common) -> Outcome {
        let generator = common.generator(&self.graph)?;
        let picture = self.preview()?.run(&generator)?;
        console::warn(&picture.warnings);
        let fields = json!({ "size": self.size, "warnings": picture.warnings });
        common.report(Work::of(&generator, Default::default()), fields, |how| {
            format!("{}: {} by {} pixels {how}", self.output.display(), picture.width, picture.height)
        })
    }
}
