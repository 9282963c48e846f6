//! Builds the library's exports from their keyword arguments.

use crate::arguments::{GridArguments, RegionArguments, choose};
use landform::{Generator, HeightmapExport, MapKind, MapPlacement, MeshExport, Preset};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::path::PathBuf;

const KINDS: [(&str, MapKind); 6] = [
    ("height", MapKind::Height),
    ("normal", MapKind::Normal),
    ("slope", MapKind::Slope),
    ("hillshade", MapKind::Hillshade),
    ("color", MapKind::Color),
    ("layers", MapKind::Layers),
];
const PRESETS: [(&str, Preset); 5] = [
    ("unity", Preset::Unity),
    ("unreal", Preset::Unreal),
    ("godot", Preset::Godot),
    ("terrarium", Preset::Terrarium),
    ("terrain-rgb", Preset::TerrainRgb),
];

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct HeightmapArguments {
    path: PathBuf,
    grid: GridArguments,
    node: Option<String>,
    kind: String,
    weights: Vec<String>,
    range: Option<[f64; 2]>,
    preset: Option<String>,
    tiles: [u32; 2],
    overlap: Option<u32>,
    resume: bool,
}

impl HeightmapArguments {
    pub fn export(self, generator: &Generator) -> landform::Result<HeightmapExport> {
        let preset = self.preset.map(|word| choose("preset", &word, &PRESETS)).transpose()?;
        let kind = choose("kind", &self.kind, &KINDS)?;
        let mut placement = MapPlacement::default();
        placement.tiles = self.tiles;
        placement.overlap = self.overlap.or(preset.map(Preset::default_overlap)).unwrap_or(placement.overlap);

        let [tiles_along_x, tiles_along_z] = self.tiles;
        let mut export = HeightmapExport::new(self.grid.grid(generator, placement)?, self.path)
            .kind(kind)
            .weights(self.weights)
            .tiles(tiles_along_x, tiles_along_z)
            .resume(self.resume);
        if let Some(node) = self.node {
            export = export.node(node);
        }
        if let Some([low, high]) = self.range {
            export = export.range(low, high);
        }
        if let Some(preset) = preset {
            export = export.preset(preset);
        }
        if let Some(overlap) = self.overlap {
            export = export.overlap(overlap);
        }
        Ok(export)
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MeshArguments {
    path: PathBuf,
    region: RegionArguments,
    levels: u8,
    focus: [f64; 3],
    simplify: Option<f64>,
    capped: bool,
    merge: bool,
    water: bool,
    scatter: bool,
    preset: Option<String>,
}

impl MeshArguments {
    pub fn export(self, generator: &Generator) -> landform::Result<MeshExport> {
        let mut export = MeshExport::new(self.region.region(generator)?)
            .file(self.path)
            .capped(self.capped)
            .merge(self.merge)
            .water(self.water)
            .scatter(self.scatter);
        if self.levels != 1 {
            export = export.lod(self.levels, self.focus);
        }
        if let Some(metres) = self.simplify {
            export = export.simplify(metres);
        }
        if let Some(word) = self.preset {
            export = export.preset(choose("preset", &word, &PRESETS)?);
        }
        Ok(export)
    }
}

pub fn to_json(report: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(report).map_err(|error| PyRuntimeError::new_err(error.to_string()))
}
