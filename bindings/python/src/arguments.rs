//! The groups of keyword arguments that several calls share. Each comes from the Python half as a dict.

use crate::workers::Workers;
use landform::{Backend, Error, Generator, MapGrid, MapPlacement, MesherKind, Options, Region};
use pyo3::prelude::*;

const BACKENDS: [(&str, Backend); 4] =
    [("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu), ("reference", Backend::Reference)];
const MESHERS: [(&str, MesherKind); 2] = [("nets", MesherKind::Nets), ("blocky", MesherKind::Blocky)];

/// What a word means as the value of an argument.
pub fn choose<T: Copy>(argument: &str, word: &str, choices: &[(&str, T)]) -> landform::Result<T> {
    if let Some(&(_, meaning)) = choices.iter().find(|(choice, _)| choice.eq_ignore_ascii_case(word)) {
        return Ok(meaning);
    }
    let words: Vec<String> = choices.iter().map(|(choice, _)| format!("'{choice}'")).collect();
    Err(Error::Input(format!("{argument} must be one of {}, not '{word}'", words.join(", "))))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BackendArguments {
    backend: String,
    adapter: Option<String>,
    exact: bool,
    threads: Option<usize>,
}

impl BackendArguments {
    pub fn start_workers(&self) -> PyResult<Workers> {
        Workers::start(self.threads)
    }

    /// The options for a generator whose jobs run on `workers`.
    pub fn options(&self, workers: &Workers) -> landform::Result<Options> {
        let backend = choose("backend", &self.backend, &BACKENDS)?;
        let options = Options::default().backend(backend).exact(self.exact).cancel_flag(workers.cancel_flag.clone());
        Ok(match &self.adapter {
            Some(adapter) => options.adapter(adapter),
            None => options,
        })
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct GridArguments {
    size: Option<[u32; 2]>,
    origin: Option<[f64; 2]>,
    spacing: Option<f64>,
    y_range: Option<[f64; 2]>,
    y_step: f64,
}

impl GridArguments {
    /// The first tile's pixels. `placement` says how many tiles there are.
    pub fn grid(&self, generator: &Generator, mut placement: MapPlacement) -> landform::Result<MapGrid> {
        placement.size = self.size;
        placement.origin = self.origin;
        placement.spacing = self.spacing;
        let grid = placement.grid(generator.graph())?;
        let [low, high] = self.y_range.map_or_else(|| generator.default_y_range(), Ok)?;
        Ok(grid.y_range(low, high).y_step(self.y_step))
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RegionArguments {
    min: Option<[f64; 3]>,
    max: Option<[f64; 3]>,
    voxel: Option<f64>,
    mesher: String,
}

impl RegionArguments {
    /// The region. A missing corner is that of the graph's extent.
    pub fn region(&self, generator: &Generator) -> landform::Result<Region> {
        let region = match (self.min, self.max) {
            (Some(min), Some(max)) => Region::new(min, max),
            (min, max) => {
                let no_extent = || Error::Input("this needs min and max, unless the graph has an [extent]".into());
                let [default_min, default_max] = generator.extent_region()?.ok_or_else(no_extent)?.corners();
                Region::new(min.unwrap_or(default_min.into()), max.unwrap_or(default_max.into()))
            }
        };
        Ok(region.voxel(self.voxel(generator)).mesher(choose("mesher", &self.mesher, &MESHERS)?))
    }

    pub fn voxel(&self, generator: &Generator) -> f64 {
        self.voxel.unwrap_or_else(|| generator.default_voxel())
    }
}
