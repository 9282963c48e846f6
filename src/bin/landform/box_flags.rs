//! The flags that describe a box of samples: `--min`, `--max` and `--voxel`.
//!
//! Each command has its own default box, which is centred on the origin and so is described by its half size.

use crate::console::{Failure, Outcome};
use crate::values;
use landform::glam::DVec3;
use landform::{Region, World};

/// The distance between samples, in metres, if neither `--voxel` nor a world sets it.
const DEFAULT_VOXEL: f64 = 1.0;

#[derive(clap::Args)]
pub struct BoxFlags {
    /// The box's least corner, in metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    min: Option<DVec3>,
    /// The box's greatest corner, which is not itself included
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    max: Option<DVec3>,
    /// Metres between samples [default: 1, or a world's own]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    pub voxel: Option<f64>,
}

impl BoxFlags {
    /// The region that the flags describe. A missing corner is that of the default box.
    pub fn region(&self, default_half_size: DVec3) -> Outcome<Region> {
        let corners = Corners::from_flags(self.min, self.max, default_half_size)?;
        Ok(Region::new(corners.min, corners.max).voxel(self.voxel.unwrap_or(DEFAULT_VOXEL)))
    }
}

/// The voxel size in metres: the value of `--voxel`, or else the world's own, or else the default.
pub fn voxel_size(flag: Option<f64>, world: Option<&World>) -> f64 {
    flag.or(world.map(World::voxel_size)).unwrap_or(DEFAULT_VOXEL)
}

/// The corners of a box that is not empty, in metres.
pub struct Corners {
    pub min: DVec3,
    pub max: DVec3,
}

impl Corners {
    /// Checks the values of `--min` and `--max`. A missing corner is that of the default box.
    pub fn from_flags(min_flag: Option<DVec3>, max_flag: Option<DVec3>, default_half_size: DVec3) -> Outcome<Self> {
        let min = min_flag.unwrap_or(-default_half_size);
        let max = max_flag.unwrap_or(default_half_size);
        if min.cmplt(max).all() {
            return Ok(Self { min, max });
        }
        let min = describe_corner(min, min_flag);
        let max = describe_corner(max, max_flag);
        Err(Failure::BadInput(format!("the box is empty: --min {min} must be below --max {max} on each axis")))
    }
}

/// A corner as it would be typed, with a note if it did not come from its flag.
fn describe_corner(corner: DVec3, flag: Option<DVec3>) -> String {
    let DVec3 { x, y, z } = corner;
    let note = if flag.is_none() { " (the default)" } else { "" };
    format!("{x},{y},{z}{note}")
}
