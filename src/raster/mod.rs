//! Operations that see a whole map at once, such as erosion. A graph's *map nodes* are built on them.
//!
//! A *raster* is a grid of samples in host memory. An operation turns rasters into rasters, by a sequence of *passes*
//! that each go over every sample. [`Passes`] lists them, and the CPU and the GPU both implement it, so each operation
//! is written once. Between passes the samples stay with the back end, as *fields*.
//!
//! Erosion is chaotic, so the two back ends must agree to the bit. `stencil` says how they do. Work that is not done by
//! passes runs on the host, whichever back end is in use.
//!
//! | files | their job |
//! |---|---|
//! | `erosion`, `slump`, `blur`, `water`, `rivers`, `occlusion` | the operations |
//! | `passes`, `stencil`, `stencils`, `taps` | what a back end implements, and the settings of each pass |
//! | `cpu` | the CPU's passes. The GPU's are in `gpu/raster/` and `shaders/raster/` |

mod blur;
mod cpu;
mod erosion;
mod grid;
mod occlusion;
mod passes;
mod rivers;
mod slump;
mod stencil;
mod stencils;
mod taps;
mod water;

pub use cpu::CpuPasses;
pub use erosion::ErosionSettings;
pub use grid::Raster;
pub use passes::Passes;
#[cfg(feature = "gpu")]
pub use {grid::Size, passes::Axis, stencil::Stencil, taps::Taps};
#[cfg(test)]
pub use {grid::from_sort_key, stencils::SortKeys, water::route};

use crate::assets::map_nearest;
use crate::error::Result;

/// The automatic back end leaves smaller maps to the CPU, which is done before a GPU has compiled its shaders.
pub const MIN_SAMPLES_FOR_GPU: usize = 1 << 21;

/// Is told the fraction of a job that is done. If it returns an error, the job stops with that error.
pub type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// What to make of a job's input. Each case lists its outputs, which are as large as the input unless it says otherwise.
///
/// Lengths are in metres, and angles in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// The height, the wear and the deposit. It reads the job's hardness and rain.
    Erode(ErosionSettings),
    /// The height.
    Slump { angle: f64 },
    /// The area that drains through each sample. It reads the job's rain.
    Flow,
    /// The water's level in each *square*, and then a raster of one sample: the least height.
    ///
    /// A square lies between four samples, and is stored at the one with the least column and row. One that touches no
    /// lake holds `f32::MIN`. So a point's result is `max(level of its square, min(height, least height))`.
    Lakes { min_depth: f64 },
    /// The signed distance to the nearest bank; the x and the z of the offset to that river's centre line; half of that
    /// river's width; and a widening.
    ///
    /// The distance has a crease along the centre line, which interpolation would round off until a narrow river broke
    /// into beads. So within about a cell of the line, take the interpolated offset's length less the half width. Then
    /// subtract the widening, which is 0 except where even that would leave a gap.
    Rivers { min_area: f64, width: f64 },
    /// The blurred value, and then a raster of two samples in a row: the least and the greatest input.
    Blur { radius: f64 },
    /// The input itself.
    Bake,
    /// The remapped value, and then a raster of two samples in a row: the least and the greatest input.
    Autolevel,
    /// The distance to the nearest sample that is at least 0.5.
    DistanceToMask,
    /// The share of the sky that is open.
    Occlusion { radius: f64 },
}

impl Operation {
    /// The host memory that it takes at the least, in bytes for each sample, with its input.
    pub fn min_bytes_per_sample(self) -> usize {
        match self {
            Self::Erode(_) => 48,
            Self::Slump { .. } => 32,
            Self::Rivers { .. } => 24,
            Self::Flow | Self::Lakes { .. } => 16,
            Self::Blur { .. } | Self::DistanceToMask | Self::Occlusion { .. } => 8,
            Self::Bake | Self::Autolevel => 4,
        }
    }

    /// Whether a back end has any part in it. If not, the host does it all.
    #[cfg(feature = "gpu")]
    pub fn has_passes(self) -> bool {
        match self {
            Self::Erode(_) | Self::Slump { .. } | Self::Blur { .. } => true,
            Self::Flow | Self::Lakes { .. } | Self::Rivers { .. } => true,
            Self::Bake | Self::Autolevel | Self::DistanceToMask | Self::Occlusion { .. } => false,
        }
    }
}

/// A further input of an operation, which often is the same everywhere.
#[derive(Clone, Debug)]
pub enum Pin {
    Uniform(f32),
    /// It is as large as the job's input.
    Varying(Raster),
}

/// An operation and all that it reads. Every sample must be finite, and each side must have at least two.
#[derive(Clone, Debug)]
pub struct Job {
    pub operation: Operation,
    /// The metres between samples.
    pub cell: f64,
    pub input: Raster,
    /// It is clamped to the range from 0 to 1.
    pub hardness: Pin,
    /// A negative rain counts as none.
    pub rain: Pin,
}

impl Job {
    /// The operation's outputs. Parallel work on the host uses rayon's current pool.
    pub fn run(self, passes: &impl Passes, progress: Progress) -> Result<Vec<Raster>> {
        let Self { operation, cell, input, hardness, rain } = self;
        progress(0.0)?;
        let outputs = match operation {
            Operation::Erode(settings) => {
                let inputs = erosion::Inputs { height: input, hardness, rain };
                erosion::erode(passes, &settings, cell, inputs, progress)?.into()
            }
            Operation::Slump { angle } => vec![slump::slump(passes, input, cell, angle, progress)?],
            Operation::Flow => vec![water::flow(passes, input, cell, rain)?],
            Operation::Lakes { min_depth } => water::lakes(passes, input, min_depth)?.into(),
            Operation::Rivers { min_area, width } => {
                rivers::rivers(passes, input, cell, min_area, width, progress)?.into()
            }
            Operation::Blur { radius } => {
                let range = Raster::from_row(input.range());
                vec![blur::blur(passes, input, radius / cell)?, range]
            }
            Operation::Bake => vec![input],
            Operation::Autolevel => autolevel(input).into(),
            Operation::DistanceToMask => vec![distance_to_mask(&input, cell)],
            Operation::Occlusion { radius } => vec![occlusion::occlusion(&input, cell, radius, progress)?],
        };
        Ok(outputs)
    }
}

fn autolevel(mut values: Raster) -> [Raster; 2] {
    let [least, greatest] = values.range();
    let span = f64::from(greatest) - f64::from(least);
    values.update(|value| if span > 0.0 { ((f64::from(value) - f64::from(least)) / span) as f32 } else { 0.0 });
    [values, Raster::from_row([least, greatest])]
}

fn distance_to_mask(mask: &Raster, cell: f64) -> Raster {
    let is_marked = |value| value >= 0.5;
    let distance = |_, squared_distance: f64| squared_distance.sqrt() as f32;
    match map_nearest(&mask.values, mask.size[0], [cell; 2], is_marked, distance) {
        Some(values) => Raster { size: mask.size, values },
        None => Raster::filled(mask.size, mask.diagonal(cell)),
    }
}
