//! The operations on whole maps, below the level of graphs: they take rasters that no graph could easily make.

mod awkward_ground;
mod grounds;
mod lockstep;
mod routing;

use crate::gpu::{AdapterChoice, Gpu};
use crate::raster::{CpuPasses, ErosionSettings, Job, Operation, Pin, Raster};
use crate::stats::Meter;
use fearless_simd::Level;

/// The metres between samples.
const CELL: f64 = 8.0;

const EROSION: ErosionSettings =
    ErosionSettings { strength: 1.0, valley_size: None, talus_angle: 42.0, sediment: 1.0, sea_level: None, seed: 7 };

/// Each operation, with settings that give it work to do on a small map.
const OPERATIONS: [Operation; 10] = [
    Operation::Erode(ErosionSettings { valley_size: Some(32.0 * CELL), ..EROSION }),
    Operation::Slump { angle: 10.0 },
    Operation::Flow,
    Operation::Lakes { min_depth: 0.5 },
    Operation::Rivers { min_area: 30.0 * CELL * CELL, width: 4.0 },
    Operation::Blur { radius: 5.0 * CELL },
    Operation::Bake,
    Operation::Autolevel,
    Operation::DistanceToMask,
    Operation::Occlusion { radius: 10.0 * CELL },
];

fn job(operation: Operation, input: Raster) -> Job {
    Job { operation, cell: CELL, input, hardness: Pin::Uniform(0.0), rain: Pin::Uniform(1.0) }
}

fn cpu_passes() -> CpuPasses {
    CpuPasses::new(Level::new())
}

fn run_on_cpu(job: Job) -> Vec<Raster> {
    job.run(&cpu_passes(), &|_| Ok(())).unwrap()
}

fn open_gpu() -> Gpu {
    Gpu::open(AdapterChoice::Any, false, Meter::default()).unwrap()
}

/// Unlike floats, their bits tell -0 from 0.
fn bits(raster: &Raster) -> &[u32] {
    bytemuck::cast_slice(&raster.values)
}
