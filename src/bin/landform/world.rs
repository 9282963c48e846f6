use crate::common::{Common, Work};
use crate::console::{self, Failure, Outcome};
use crate::values;
use landform::{Backend, Brush, Edit, Options, World, glam::DVec3};
use serde_json::json;
use std::path::PathBuf;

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
    New(New),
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
struct New {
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
    /// In metres
    #[arg(long, alias = "centre", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    center: DVec3,
    /// Of a sphere or a hemisphere [default: 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    radius: Option<f64>,
    /// Of a box [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    half_size: Option<DVec3>,
    /// Points out of a hemisphere's flat face [default: 0,-1,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    flat_direction: Option<DVec3>,
    /// Rounds a hemisphere's rim [default: 0]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    smoothness: Option<f64>,
    /// From 0 to 255 [default for add: 0]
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
    /// Fills it with air
    Remove,
    /// Sets only the material
    Paint,
}

impl EditFlags {
    fn edit(&self) -> Outcome<Edit> {
        let misplaced = [
            (self.radius.is_some() && self.shape == Shape::Box, "a box takes --half-size, not --radius"),
            (self.half_size.is_some() && self.shape != Shape::Box, "only a box takes --half-size; give --radius"),
            (
                self.flat_direction.is_some() && self.shape != Shape::Hemisphere,
                "only a hemisphere takes --flat-direction",
            ),
            (
                self.smoothness.is_some_and(|metres| metres != 0.0) && self.shape != Shape::Hemisphere,
                "only a hemisphere takes --smoothness",
            ),
        ];
        if let Some((_, message)) = misplaced.into_iter().find(|&(is_misplaced, _)| is_misplaced) {
            return Err(Failure::BadInput(message.into()));
        }
        let (radius, material) = (self.radius.unwrap_or(1.0), self.material.unwrap_or(0));
        let brush = match self.shape {
            Shape::Sphere => Brush::sphere(self.center, radius),
            Shape::Box => Brush::cuboid(self.center, self.half_size.unwrap_or(DVec3::ONE)),
            Shape::Hemisphere => Brush::hemisphere(
                self.center,
                radius,
                self.flat_direction.unwrap_or(DVec3::NEG_Y),
                self.smoothness.unwrap_or(0.0),
            ),
        };
        Ok(match self.mode {
            Mode::Add => brush.adding(material),
            Mode::Remove => brush.removing(),
            Mode::Paint => brush.painting(material),
        })
    }
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        // Nothing is generated, so no adapter is needed.
        let options = Options::default().backend(Backend::Cpu);
        let verdict = if matches!(self.action, Action::Check { .. }) { "sound, and " } else { "" };
        let (path, world) = match self.action {
            Action::New(New { world, graph, voxel }) => {
                (world.clone(), World::create(world, &common.load(&graph)?, voxel, options)?)
            }
            Action::Check { world: path } => {
                let world = common.world(&path, options)?;
                world.verify().map(|()| (path, world))?
            }
            Action::Edit(flags) => {
                let (edit, mut world) = (flags.edit()?, common.world(&flags.world, options)?);
                let reach = flags.half_size.map_or(flags.radius.unwrap_or(1.0), DVec3::min_element);
                world.apply(edit)?;
                console::warn(
                    (reach < world.voxel_size() / 2.0).then_some("the brush is thinner than a voxel, and may not show"),
                );
                world.flush()?;
                (flags.world, world)
            }
        };
        let revision = world.revision();
        common.report(Work::default(), json!({ "revision": revision }), |_| {
            format!("{} is {verdict}at revision {revision}", path.display())
        })
    }
}
