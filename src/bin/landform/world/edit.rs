//! `landform world edit`: applies one brush to a world.

use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::glam::{DQuat, DVec3, EulerRot};
use landform::{Brush, Earthworks, Edit};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The radius of a round shape without `--radius`, in metres.
const DEFAULT_RADIUS: f64 = 1.0;

/// Makes one edit, which is safely on the disk when this exits 0
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform world edit island.world box --mode add --center 0,30,0 --half-size 8,1,8 --rotation 0,45,0 --material 3
  landform world edit island.world capsule --mode remove --from -40,10,0 --to 40,6,0 --radius 3 --measure
  landform world edit island.world sphere --mode flatten --center 0,20,0 --radius 15
  landform world edit island.world sphere --mode smooth --center 15,20,0 --radius 9 --strength 0.5")]
pub struct Flags {
    /// The world to edit
    world: PathBuf,
    #[arg(value_enum, ignore_case = true)]
    shape: Shape,
    #[arg(long, value_enum, ignore_case = true)]
    mode: Mode,
    /// The centre of any shape but a capsule, in metres
    #[arg(long, alias = "centre", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    center: Option<DVec3>,
    /// One end of a capsule's axis
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    from: Option<DVec3>,
    /// Its other end
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    to: Option<DVec3>,
    /// The radius of a sphere, a hemisphere or a capsule [default: 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    radius: Option<f64>,
    /// Half of a box's size on each axis, in metres [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    half_size: Option<DVec3>,
    /// Turns a box by these degrees about x, then y, then z
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    rotation: Option<DVec3>,
    /// Points out of a hemisphere's flat face [default: 0,-1,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    flat_direction: Option<DVec3>,
    /// Rounds a hemisphere's rim [default: 0]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    smoothness: Option<f64>,
    /// The material to add or paint, from 0 to 255 [default for add: 0]
    #[arg(long, value_name = "M", required_if_eq("mode", "paint"), allow_hyphen_values = true)]
    material: Option<u8>,
    /// How far smoothing goes at the centre, from 0 to 1 [default: 1]
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = values::number)]
    strength: Option<f64>,
    /// Points up from the plane that flattening leaves [default: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    normal: Option<DVec3>,
    /// Reports the cubic metres of each material that were added and removed
    #[arg(long)]
    measure: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Shape {
    Sphere,
    Box,
    Hemisphere,
    Capsule,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Mode {
    /// Fills the shape with ground
    Add,
    /// Fills the shape with air
    Remove,
    /// Sets only the material
    Paint,
    /// Moves the ground toward the mean of its surroundings, most at the centre
    Smooth,
    /// Cuts and fills the ground to a plane through the centre
    Flatten,
}

impl Flags {
    pub fn run(self, common: &Common) -> Outcome {
        let edit = self.edit().map_err(|message| Failure::BadInput(message.into()))?;
        let mut world = common.open_world(&self.world, super::cpu_options(common))?;
        let mut earthworks = None;
        if self.measure {
            earthworks = Some(world.apply_and_measure(edit)?);
        } else {
            world.apply(edit)?;
        }
        if self.half_thickness() < world.voxel_size() / 2.0 {
            console::warn("the brush is thinner than a voxel, and may not show");
        }
        if self.mode == Mode::Remove && self.material.is_some() {
            console::warn("--material has no effect here: --mode remove digs out ground of any material");
        }
        world.flush()?;

        let Some(Earthworks { added, removed, .. }) = earthworks else {
            return super::report_revision(common, &self.world, &world, None);
        };
        let revision = world.revision();
        let fields = json!({ "revision": revision, "added": added, "removed": removed });
        report::print(common, JobStats::default(), fields, |_| {
            let [added, removed] = [&added, &removed].map(list_volumes);
            format!("{} is at revision {revision}\nadded: {added}\nremoved: {removed}", self.world.display())
        })
    }

    /// The edit that the flags describe. A flag that belongs to another shape or mode is an error.
    fn edit(&self) -> Result<Edit, &'static str> {
        self.check_flags_belong()?;
        let brush = self.brush()?;
        let material = self.material.unwrap_or(0);
        Ok(match self.mode {
            Mode::Add => brush.adding(material),
            Mode::Remove => brush.removing(),
            Mode::Paint => brush.painting(material),
            Mode::Smooth => brush.smoothing(self.strength.unwrap_or(1.0)),
            Mode::Flatten => brush.flattening(self.normal.unwrap_or(DVec3::Y)),
        })
    }

    fn check_flags_belong(&self) -> Result<(), &'static str> {
        let is_box = self.shape == Shape::Box;
        let is_hemisphere = self.shape == Shape::Hemisphere;
        let is_capsule = self.shape == Shape::Capsule;
        let is_rounded = self.smoothness.is_some_and(|metres| metres != 0.0);
        let keeps_materials = matches!(self.mode, Mode::Smooth | Mode::Flatten);
        let mistakes = [
            (self.radius.is_some() && is_box, "a box takes --half-size, not --radius"),
            (self.half_size.is_some() && !is_box, "only a box takes --half-size; give --radius"),
            (self.rotation.is_some() && !is_box, "only a box takes --rotation"),
            (self.flat_direction.is_some() && !is_hemisphere, "only a hemisphere takes --flat-direction"),
            (is_rounded && !is_hemisphere, "only a hemisphere takes --smoothness; --mode smooth takes --strength"),
            (self.center.is_some() && is_capsule, "a capsule takes --from and --to, not --center"),
            (self.from.or(self.to).is_some() && !is_capsule, "only a capsule takes --from and --to; give --center"),
            (self.strength.is_some() && self.mode != Mode::Smooth, "only --mode smooth takes --strength"),
            (self.normal.is_some() && self.mode != Mode::Flatten, "only --mode flatten takes --normal"),
            (self.material.is_some() && keeps_materials, "smoothing and flattening take no --material"),
        ];
        for (is_made, message) in mistakes {
            if is_made {
                return Err(message);
            }
        }
        Ok(())
    }

    fn brush(&self) -> Result<Brush, &'static str> {
        let center = self.center.ok_or("the shape needs a --center");
        let radius = self.radius.unwrap_or(DEFAULT_RADIUS);
        let half_size = self.half_size.unwrap_or(DVec3::ONE);
        Ok(match (self.shape, self.rotation) {
            (Shape::Sphere, _) => Brush::sphere(center?, radius),
            (Shape::Box, None) => Brush::cuboid(center?, half_size),
            (Shape::Box, Some(degrees)) => {
                let [x, y, z] = degrees.to_array().map(f64::to_radians);
                Brush::rotated_cuboid(center?, half_size, DQuat::from_euler(EulerRot::XYZEx, x, y, z))
            }
            (Shape::Hemisphere, _) => {
                let flat_direction = self.flat_direction.unwrap_or(DVec3::NEG_Y);
                Brush::hemisphere(center?, radius, flat_direction, self.smoothness.unwrap_or(0.0))
            }
            (Shape::Capsule, _) => {
                let (from, to) = self.from.zip(self.to).ok_or("a capsule needs --from and --to")?;
                Brush::capsule(from, to, radius)
            }
        })
    }

    /// The brush's radius, or a box's smallest half size, in metres.
    fn half_thickness(&self) -> f64 {
        match self.half_size {
            Some(half_size) => half_size.min_element(),
            None => self.radius.unwrap_or(DEFAULT_RADIUS),
        }
    }
}

fn list_volumes(by_material: &BTreeMap<u8, f64>) -> String {
    let describe = |(material, &volume): (&u8, &f64)| format!("{} m³ of material {material}", volume as f32);
    let volumes: Vec<String> = by_material.iter().map(describe).collect();
    if volumes.is_empty() { "nothing".into() } else { volumes.join(", ") }
}
