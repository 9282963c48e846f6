//! Exports heightmaps and the maps that go with them: in tiles, for many seeds, and across machines.
//!
//! - A *tile* is one rectangle of a seed's map, with files of its own. Neighbouring tiles may overlap.
//! - A *layer* is one of a tile's files. A tile has one layer, unless each weight is written to a file of its own.
//! - A *band* is some consecutive rows of a tile. Tiles are evaluated and written a band at a time, so that a map of
//!   any size fits in memory.
//! - A *sidecar* is the JSON file beside each map file, which describes it.
//! - A *fingerprint* is a hash of all that decides a file's bytes. It is stored in the sidecar, so that a resumed
//!   export can tell which files to skip.
//! - A *shard* is one machine's part of the files.
//!
//! ```text
//!            x = 0    x = 1
//!          ┌────────┬────────┐        ┌────────┐
//!   y = 0  │  tile  │  tile  │        │  band  │ ─▶ values ─▶ pixels ─▶ 1_0.png
//!          ├────────┼────────┤        ├────────┤                        1_0.png.json
//!   y = 1  │  tile  │  tile  │        │  band  │
//!          └────────┴────────┘        └────────┘
//!            one seed's map            one tile
//! ```
//!
//! | file | its job |
//! |---|---|
//! | [`settings`] | what the user asked the files to hold |
//! | [`preset`] | each game engine's rules, and what to type into its import dialog |
//! | [`job`] | checks the settings, and numbers and names the files |
//! | [`estimate`] | says about how long the job takes |
//! | [`exporter`] | schedules seeds and tiles, skips complete files, and keeps the report |
//! | [`range`] | chooses the values that a seed's lowest and highest pixel codes stand for |
//! | [`pipeline`] | streams one tile, by evaluating a band while the previous one is written |
//! | [`band`] | evaluates a band's values |
//! | [`extremes`] | finds the min and max of values |
//! | [`encoding`], [`pixels`] | the kinds of pixel, and how values become them |
//! | [`containers`] | the file formats around the pixels |
//! | [`sidecar`], [`fingerprint`] | describe a finished file, and recognise it later |

mod band;
mod containers;
mod encoding;
mod estimate;
mod exporter;
mod extremes;
mod fingerprint;
mod job;
mod pipeline;
mod pixels;
mod preset;
mod range;
mod settings;
mod sidecar;

pub use settings::{MapKind, Preset};

use super::Progress;
use super::shard::Shard;
use crate::error::Result;
use crate::generator::Generator;
use crate::graph::Graph;
use crate::grid::MapGrid;
use exporter::Exporter;
use job::Job;
use settings::Content;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

/// A job that writes one heightmap or many. Beside each FILE goes `FILE.json`, which describes it.
///
/// ```no_run
/// # use landform::*;
/// let terrain = Generator::new(&Graph::load("island.toml")?, Options::default())?;
/// let export = HeightmapExport::new(MapGrid::new(1025, 1025), "tiles/{x}_{y}.raw");
/// export.tiles(4, 4).preset(Preset::Unity).run(&terrain)?;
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
    /// What sets a world's files apart from those of its graph, and of its other states.
    edits_digest: Option<blake3::Hash>,
}

/// What a [`HeightmapExport`] did.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct HeightmapReport {
    /// The number of files that were written, not counting their sidecars.
    pub files: u64,
    /// The number of files that were complete already.
    pub skipped_files: u64,
    /// The number of pixels whose values lay outside the range that their file can hold.
    pub clipped_pixels: u64,
    /// The number of columns in which the search for the top surface met no ground.
    pub air_columns: u64,
    /// The number of columns in which the search for the top surface started in the ground.
    pub ground_columns: u64,
    /// With a preset, what to type into the import dialog for the first file.
    pub import: Option<String>,
    /// Messages for the user about results that may not be what was meant.
    pub warnings: Vec<String>,
    /// The time spent on encoding and writing. Some of it overlaps the evaluation of later rows.
    #[serde(skip)]
    pub write_time: Duration,
}

impl HeightmapExport {
    /// An export of a grid's heights to a file, whose extension chooses the format.
    ///
    /// `.png`, `.raw` and `.r16` hold 16 bits for each pixel. `.tif`, `.exr` and `.r32` hold f32.
    pub fn new(grid: MapGrid, file: impl Into<PathBuf>) -> Self {
        let content = Content::new(grid);
        Self { file: file.into(), seeds: None, shard: Shard::WHOLE, resumes: false, content, edits_digest: None }
    }

    /// The same job for a world whose edits have this digest.
    #[cfg(feature = "world")]
    pub(crate) fn for_world(&self, edits_digest: blake3::Hash) -> Result<Self> {
        crate::error::require!(self.seeds.is_none(), "a world keeps its seed, so it takes no range of seeds");
        Ok(Self { edits_digest: Some(edits_digest), ..self.clone() })
    }

    /// Sets the heights that a 16-bit file's lowest and highest code stand for.
    ///
    /// By default they are the extremes of all a seed's tiles.
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.content.range = Some([low, high]);
        self
    }

    /// Maps a float node in place of the height. One that depends on y is evaluated on the surface.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.content.node = Some(name.into());
        self
    }

    /// Sets what the map shows: the heights themselves by default.
    pub fn kind(mut self, kind: MapKind) -> Self {
        self.content.kind = kind;
        self
    }

    /// Writes these nodes as 8-bit layer weights that add up to 255.
    ///
    /// If the file's name has `{node}`, each gets a grey PNG. Otherwise up to four go in one RGBA PNG.
    pub fn weights(mut self, nodes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.content.weights = nodes.into_iter().map(Into::into).collect();
        self
    }

    /// Follows the rules of a game engine or a map service.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.content.preset = Some(preset);
        self
    }

    /// Writes `across` tiles along x by `down` tiles along z, each of the grid's size. The name holds `{x}` and `{y}`.
    pub fn tiles(mut self, across: u32, down: u32) -> Self {
        self.content.tiles = [across, down];
        self
    }

    /// Sets how many rows or columns neighbouring tiles share: 1 by default, or 0 with the Unreal or Godot preset.
    pub fn overlap(mut self, pixels: u32) -> Self {
        self.content.overlap = Some(pixels);
        self
    }

    /// Repeats the job for each seed. The name holds `{seed}`.
    pub fn seeds(self, seeds: Range<i64>) -> Self {
        Self { seeds: Some(seeds), ..self }
    }

    /// Divides the files into `count` equal parts, and writes only the part at `index`, counted from 0.
    pub fn shard(self, index: u64, count: u64) -> Self {
        Self { shard: Shard { index, count }, ..self }
    }

    /// Skips files that are complete, and were made from the same graph, assets, settings and arithmetic.
    pub fn resume(self, resumes: bool) -> Self {
        Self { resumes, ..self }
    }

    /// Runs the job.
    pub fn run(&self, generator: &Generator) -> Result<HeightmapReport> {
        self.export(generator, &|_| {})
    }

    /// Runs the job, and calls `progress` with the fraction that is done, from 0 to 1.
    pub fn run_with_progress(&self, generator: &Generator, progress: impl Fn(f64) + Sync) -> Result<HeightmapReport> {
        self.export(generator, &progress)
    }

    /// Reports any mistake in the job's settings, as [`run`](Self::run) would. It computes and writes nothing.
    pub fn check(&self, generator: &Generator) -> Result<()> {
        Job::new(self, generator.graph()).map(drop)
    }

    /// The file's name with any fields that a preset adds, and then that with `{node}` filled in for each node.
    #[doc(hidden)]
    pub fn file_names(&self, graph: &Graph) -> Vec<PathBuf> {
        let name = self.name_with_fields();
        let text = name.to_string_lossy();
        let nodes: Vec<&str> = match self.content.kind {
            _ if !text.contains("{node}") => Vec::new(),
            MapKind::Layers => graph.layers().collect(),
            _ => self.content.node_names().map(String::as_str).collect(),
        };
        let for_nodes = nodes.into_iter().map(|node| text.replace("{node}", node).into());
        std::iter::once(name.clone()).chain(for_nodes).collect()
    }

    /// The file's name, with any fields that a preset adds.
    fn name_with_fields(&self) -> PathBuf {
        match self.content.preset {
            Some(Preset::Unreal) if self.content.is_tiled() => preset::with_unreal_tile_fields(&self.file),
            _ => self.file.clone(),
        }
    }

    /// Not generic, so that it is compiled once for all callbacks.
    fn export(&self, generator: &Generator, progress: Progress) -> Result<HeightmapReport> {
        let mut job = Job::new(self, generator.graph())?;
        if generator.edits.is_some() && job.edits_digest.is_none() {
            // Only the world itself knows the digest of a snapshot's edits. So no later job may trust these files.
            job.edits_digest = Some(blake3::hash(b"unknown edits"));
            job.resumes = false;
        }
        generator.in_thread_pool(|| Exporter::new(&job, progress).write_all(generator))
    }
}
