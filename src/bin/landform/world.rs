//! `landform world`: makes, edits and checks world files.

use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Brush, Edit, Options, World};
use serde_json::json;
use std::path::{Path, PathBuf};

/// The radius of a sphere or a hemisphere without `--radius`, in metres.
const DEFAULT_RADIUS: f64 = 1.0;

/// Makes and edits worlds: files that hold a graph, its assets and all edits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform world new island.world --graph island.toml
  landform world edit island.world sphere --mode remove --center 0,20,0 --radius 12
  landform chunks island.world -o island.glb")]
pub struct Command {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    New(NewFlags),
    Edit(EditFlags),
    /// Reads all of a world's file, and exits 2 if any of it is damaged
    #[command(after_help = "Example:\n  landform world check island.world")]
    Check {
        /// The world to check
        world: PathBuf,
    },
}

/// Makes a world, never over an existing file; it keeps its seed, params and voxel size for good
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform world new island.world --graph island.toml --voxel 0.5 --seed 3")]
struct NewFlags {
    /// The file to make
    world: PathBuf,
    /// A TOML or JSON graph
    #[arg(long)]
    graph: PathBuf,
    /// Metres between samples
    #[arg(long, value_name = "METRES", default_value = "1", allow_hyphen_values = true, value_parser = values::number)]
    voxel: f64,
}

/// Makes one edit, which is safely on the disk when this exits 0
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform world edit island.world box --mode add --center 0,30,0 --half-size 8,1,8 --material 3
  landform world edit island.world hemisphere --mode remove --center 0,20,0 --radius 9 --smoothness 2")]
struct EditFlags {
    /// The world to edit
    world: PathBuf,
    #[arg(value_enum, ignore_case = true)]
    shape: Shape,
    #[arg(long, value_enum, ignore_case = true)]
    mode: Mode,
    /// The shape's centre, in metres
    #[arg(long, alias = "centre", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    center: DVec3,
    /// The radius of a sphere or a hemisphere [default: 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    radius: Option<f64>,
    /// Half of a box's size on each axis, in metres [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    half_size: Option<DVec3>,
    /// Points out of a hemisphere's flat face [default: 0,-1,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    flat_direction: Option<DVec3>,
    /// Rounds a hemisphere's rim [default: 0]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    smoothness: Option<f64>,
    /// The material to add or paint, from 0 to 255 [default for add: 0]
    #[arg(long, value_name = "M", required_if_eq("mode", "paint"), allow_hyphen_values = true)]
    material: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shape {
    Sphere,
    Box,
    Hemisphere,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// Fills the shape with ground
    Add,
    /// Fills the shape with air
    Remove,
    /// Sets only the material
    Paint,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        // Nothing is generated, so no adapter is needed.
        let options = Options::default().backend(Backend::Cpu);
        match self.action {
            Action::New(flags) => {
                let graph = common.load_graph(&flags.graph)?;
                let world = World::create(&flags.world, &graph, flags.voxel, options)?;
                report_revision(common, &flags.world, &world, "is")
            }
            Action::Edit(flags) => {
                let edit = flags.edit()?;
                let mut world = common.open_world(&flags.world, options)?;
                world.apply(edit)?;
                if flags.half_thickness() < world.voxel_size() / 2.0 {
                    console::warn("the brush is thinner than a voxel, and may not show");
                }
                world.flush()?;
                report_revision(common, &flags.world, &world, "is")
            }
            Action::Check { world: path } => {
                let world = common.open_world(&path, options)?;
                world.verify()?;
                report_revision(common, &path, &world, "is sound, and")
            }
        }
    }
}

/// Prints a world's revision, which is its count of edits. In the text, `verdict` follows the file's name.
fn report_revision(common: &Common, path: &Path, world: &World, verdict: &str) -> Outcome {
    let revision = world.revision();
    report::print(common, JobStats::default(), json!({ "revision": revision }), |_| {
        format!("{} {verdict} at revision {revision}", path.display())
    })
}

impl EditFlags {
    /// The edit that the flags describe. A flag that belongs to another shape is an error.
    fn edit(&self) -> Outcome<Edit> {
        if let Some(message) = self.misplaced_flag_message() {
            return Err(Failure::BadInput(message.into()));
        }
        let brush = self.brush();
        let material = self.material.unwrap_or(0);
        Ok(match self.mode {
            Mode::Add => brush.adding(material),
            Mode::Remove => brush.removing(),
            Mode::Paint => brush.painting(material),
        })
    }

    fn misplaced_flag_message(&self) -> Option<&'static str> {
        let is_box = self.shape == Shape::Box;
        let is_hemisphere = self.shape == Shape::Hemisphere;
        let is_smoothed = self.smoothness.is_some_and(|metres| metres != 0.0);
        if self.radius.is_some() && is_box {
            Some("a box takes --half-size, not --radius")
        } else if self.half_size.is_some() && !is_box {
            Some("only a box takes --half-size; give --radius")
        } else if self.flat_direction.is_some() && !is_hemisphere {
            Some("only a hemisphere takes --flat-direction")
        } else if is_smoothed && !is_hemisphere {
            Some("only a hemisphere takes --smoothness")
        } else {
            None
        }
    }

    fn brush(&self) -> Brush {
        let radius = self.radius.unwrap_or(DEFAULT_RADIUS);
        match self.shape {
            Shape::Sphere => Brush::sphere(self.center, radius),
            Shape::Box => Brush::cuboid(self.center, self.half_size.unwrap_or(DVec3::ONE)),
            Shape::Hemisphere => {
                let flat_direction = self.flat_direction.unwrap_or(DVec3::NEG_Y);
                let smoothness = self.smoothness.unwrap_or(0.0);
                Brush::hemisphere(self.center, radius, flat_direction, smoothness)
            }
        }
    }

    /// The brush's radius, or a box's smallest half size, in metres.
    fn half_thickness(&self) -> f64 {
        match self.half_size {
            Some(half_size) => half_size.min_element(),
            None => self.radius.unwrap_or(DEFAULT_RADIUS),
        }
    }
}
