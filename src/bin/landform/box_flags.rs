//! The flags that describe a box of samples: `--min`, `--max` and `--voxel`.
//!
//! Each command has its own default box, which is centred on the origin. A graph's `[extent]` takes its place.

use crate::console::{Failure, Outcome};
use crate::values;
use landform::glam::{DVec2, DVec3};
use landform::{Generator, Graph, Region, World};

/// The distance between samples, in metres, if nothing else sets it.
const DEFAULT_VOXEL: f64 = 1.0;

#[derive(clap::Args)]
pub struct CornerFlags {
    /// The box's least corner, in metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    min: Option<DVec3>,
    /// The box's greatest corner, which is not itself included
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    max: Option<DVec3>,
}

#[derive(clap::Args)]
pub struct BoxFlags {
    #[command(flatten)]
    pub corners: CornerFlags,
    /// Metres between samples [default: a world's own, or the extent's cell, or 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    pub voxel: Option<f64>,
}

impl BoxFlags {
    /// The region that the flags describe. A missing corner is that of the default box.
    pub fn region(&self, default_box: impl FnOnce() -> Outcome<Corners>) -> Outcome<Region> {
        Ok(self.corners.or(default_box)?.region().voxel(self.voxel.unwrap_or(DEFAULT_VOXEL)))
    }
}

impl CornerFlags {
    pub fn are_missing(&self) -> bool {
        self.min.is_none() && self.max.is_none()
    }

    /// The box that the flags describe. A missing corner is that of the default box.
    pub fn or(&self, default_box: impl FnOnce() -> Outcome<Corners>) -> Outcome<Corners> {
        Corners::from_flags(self.min, self.max, default_box)
    }

    /// The box, or a stand-in for it on which other flags can be checked.
    pub fn for_checking(&self, graph: &Graph, half_size: DVec3) -> Outcome<Corners> {
        Corners::for_checking(self.min, self.max, graph, half_size)
    }
}

/// The voxel size in metres: the value of `--voxel`, or else the world's own, the extent's cell or the default.
pub fn voxel_size(flag: Option<f64>, world: Option<&World>, graph: &Graph) -> f64 {
    flag.or(world.map(World::voxel_size)).unwrap_or_else(|| graph.default_voxel())
}

/// The corners of a box that is not empty, in metres.
pub struct Corners {
    pub min: DVec3,
    pub max: DVec3,
}

impl Corners {
    pub fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The box of the graph's extent or, if it has none, one around the origin.
    pub fn of_extent_or(generator: &Generator, half_size: DVec3) -> Outcome<Self> {
        Ok(match generator.extent_region()?.map(|region| region.corners()) {
            Some([min, max]) => Self { min, max },
            None => Self::around(DVec3::ZERO, half_size),
        })
    }

    pub fn region(&self) -> Region {
        Region::new(self.min, self.max)
    }

    /// Like [`Self::from_flags`] with [`Self::of_extent_or`], but quick. Finding the height of an extent's terrain may
    /// take a whole erosion, so the default box is one cell tall instead, and lies next to any corner that is given.
    pub fn for_checking(min: Option<DVec3>, max: Option<DVec3>, graph: &Graph, half_size: DVec3) -> Outcome<Self> {
        Self::from_flags(min, max, || {
            let Some(extent) = graph.extent() else { return Ok(Self::around(DVec3::ZERO, half_size)) };
            let bottom = min.or(max.map(|max| max - extent.cell)).unwrap_or_default().y;
            let at_height = |corner: DVec2, y| DVec3::new(corner.x, y, corner.y);
            Ok(Self { min: at_height(extent.min, bottom), max: at_height(extent.max, bottom + extent.cell) })
        })
    }

    /// Checks the values of `--min` and `--max`. The default box is only worked out if one of them is missing.
    pub fn from_flags(
        min_flag: Option<DVec3>,
        max_flag: Option<DVec3>,
        default_box: impl FnOnce() -> Outcome<Self>,
    ) -> Outcome<Self> {
        let Self { min, max } = match (min_flag, max_flag) {
            (Some(min), Some(max)) => Self { min, max },
            _ => {
                let default = default_box()?;
                Self { min: min_flag.unwrap_or(default.min), max: max_flag.unwrap_or(default.max) }
            }
        };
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
