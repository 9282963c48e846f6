//! The flags that place a map's pixels: `--size`, `--origin` and `--spacing`.
//!
//! A graph's `[extent]` supplies those that are missing. All the tiles of a job then cover the extent together.

use crate::console::{Failure, Outcome};
use crate::values;
use landform::glam::{DVec2, UVec2};
use landform::{Extent, MapGrid};

/// How far short of the extent's end the last pixel may stop, in pixels. It forgives a decimal spacing its rounding.
const COVER_TOLERANCE: f64 = 1e-6;

#[derive(clap::Args)]
pub struct MapFlags {
    /// Pixels in each file [default: enough to cover the graph's extent]
    #[arg(long, value_name = "W[xH]", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Where the first pixel lies [default: the extent's min, or 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = values::array::<2>)]
    origin: Option<[f64; 2]>,
    /// Metres between pixels [default: the extent's cell, or what fits the extent to --size, or 1]
    #[arg(long, value_name = "METRES", allow_hyphen_values = true, value_parser = values::number)]
    spacing: Option<f64>,
}

/// How a job's files are laid side by side.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The files along x and along z.
    pub tiles: [u32; 2],
    /// The pixels that neighbours share.
    pub overlap: u32,
}

impl MapFlags {
    /// The pixels of the first tile. The library refuses values that are out of range.
    pub fn grid(&self, extent: Option<Extent>, tiling: Tiling) -> Outcome<MapGrid> {
        let grid_of = |[width, height]: [u32; 2]| MapGrid::new(width, height);
        let Some(extent) = extent else {
            let message = "this needs --size, as in --size 1025, unless the graph has an [extent]";
            let size = self.size.ok_or(Failure::BadInput(message.into()))?;
            return Ok(grid_of(size).origin(self.origin.unwrap_or_default()).spacing(self.spacing.unwrap_or(1.0)));
        };

        let sides = extent.max - extent.min;
        let spacing = match (self.spacing, self.size) {
            (Some(spacing), _) => spacing,
            (None, Some(size)) => (sides / (tiling.pixels_in_all(size) - 1.0).max(DVec2::ONE)).max_element(),
            (None, None) => extent.cell,
        };
        let pixels_to_cover = (sides / spacing - COVER_TOLERANCE).ceil().max(DVec2::ONE) + 1.0;
        let size = self.size.unwrap_or_else(|| tiling.tile_size_for(pixels_to_cover));
        Ok(grid_of(size).origin(self.origin.unwrap_or(extent.min.into())).spacing(spacing))
    }
}

impl Tiling {
    /// The columns and rows of all the tiles together.
    fn pixels_in_all(self, tile_size: [u32; 2]) -> DVec2 {
        let overlap = f64::from(self.overlap);
        UVec2::from(self.tiles).as_dvec2() * (UVec2::from(tile_size).as_dvec2() - overlap) + overlap
    }

    /// The smallest tiles that have so many columns and rows together.
    fn tile_size_for(self, pixels_in_all: DVec2) -> [u32; 2] {
        let overlap = f64::from(self.overlap);
        let strides = ((pixels_in_all - overlap) / UVec2::from(self.tiles).max(UVec2::ONE).as_dvec2()).ceil();
        (strides + overlap).as_uvec2().into()
    }
}
