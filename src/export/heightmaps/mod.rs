//! Exports heightmaps and the maps that go with them: in tiles, for many seeds, and across machines.

mod band;
mod containers;
mod job;
mod pixels;
mod png;
mod preset;
mod range;
mod sidecar;
mod tile;

pub use preset::Preset;

use super::Shard;
use crate::error::Result;
use crate::generator::Generator;
use crate::grid::MapGrid;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// What a map shows of the heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum MapKind {
    /// Metres
    #[default]
    Height,
    /// East, north and up, as an 8-bit RGB PNG
    Normal,
    /// Degrees from 0 to 90
    Slope,
    /// Light from the north-west at 45°, from 0 to 1
    Hillshade,
}

/// A job that writes one heightmap or many. Beside each FILE goes `FILE.json`, which describes it.
///
/// ```no_run
/// # use landform::*;
/// let terrain = Generator::new(&Graph::load("island.toml")?, Options::default())?;
/// HeightmapExport::new(MapGrid::new(1025, 1025), "tiles/{x}_{y}.raw").tiles(4, 4).preset(Preset::Unity).run(&terrain)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HeightmapExport {
    file: PathBuf,
    seeds: Option<Range<i64>>,
    shard: Shard,
    resumes: bool,
    content: Content,
}

/// The settings that decide what is in the files.
#[derive(Clone, Debug, serde::Serialize)]
struct Content {
    #[serde(serialize_with = "MapGrid::serialize")]
    grid: MapGrid,
    tiles: [u32; 2],
    overlap: Option<u32>,
    range: Option<[f64; 2]>,
    node: Option<String>,
    kind: MapKind,
    weights: Vec<String>,
    preset: Option<Preset>,
}

/// What a [`HeightmapExport`] did.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct HeightmapReport {
    /// Files written, not counting their sidecars.
    pub files: u64,
    /// Files that were complete already.
    pub skipped_files: u64,
    /// Pixels outside the range that their file can hold.
    pub clipped_pixels: u64,
    /// Columns in which the search for the top surface met no ground.
    pub air_columns: u64,
    /// Columns in which it started in the ground.
    pub ground_columns: u64,
    /// With a preset, what to type into the import dialog for the first file.
    pub import: Option<String>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Time spent on encoding and writing, some of it while the next rows were made.
    #[serde(skip)]
    pub write_time: Duration,
}

impl HeightmapExport {
    /// `.png`, `.raw` and `.r16` hold 16 bits. `.tif`, `.exr` and `.r32` hold f32.
    pub fn new(grid: MapGrid, file: impl Into<PathBuf>) -> Self {
        let (kind, weights) = (MapKind::Height, Vec::new());
        let content =
            Content { grid, tiles: [1, 1], overlap: None, range: None, node: None, kind, weights, preset: None };
        Self { file: file.into(), seeds: None, shard: Shard::WHOLE, resumes: false, content }
    }

    /// Sets the heights of a 16-bit file's least and greatest code. Otherwise they are the extremes of all a seed's tiles.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.content.range = Some([low, high]);
        self
    }

    /// Maps a float node in place of the height. One that depends on y is evaluated on the surface.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.content.node = Some(name.into());
        self
    }

    /// Sets what the map shows.
    pub fn kind(mut self, kind: MapKind) -> Self {
        self.content.kind = kind;
        self
    }

    /// Writes these nodes as 8-bit layer weights that add up to 255: a grey PNG for each if the name has `{node}`, and
    /// else up to four as one RGBA.
    pub fn weights(mut self, nodes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.content.weights = nodes.into_iter().map(Into::into).collect();
        self
    }

    /// Follows an engine's rules.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.content.preset = Some(preset);
        self
    }

    /// Writes so many files along x and along z, each of the grid's size. The name holds `{x}` and `{y}`.
    pub fn tiles(mut self, across: u32, down: u32) -> Self {
        self.content.tiles = [across, down];
        self
    }

    /// Sets the pixels that neighbouring tiles share: 1, unless a preset wants none.
    pub fn overlap(mut self, pixels: u32) -> Self {
        self.content.overlap = Some(pixels);
        self
    }

    /// Repeats the job for each seed. The name holds `{seed}`.
    pub fn seeds(self, seeds: Range<i64>) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// Writes only one of `count` equal shares of the files, counted from 0.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Shard { index, count }, ..self }
    }

    /// Skips files that are complete, and were made from the same graph, assets, settings and arithmetic.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<HeightmapReport> {
        self.run_with_progress(generator, |_| {})
    }

    /// The same, and reports the share that is done, from 0 to 1.
    pub fn run_with_progress(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Result<HeightmapReport> {
        let job = job::Job::new(self, generator.graph())?;
        generator.in_thread_pool(|| tile::Run::new(&job, &progress).write_all(generator))
    }
}
