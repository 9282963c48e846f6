//! Checks an export's settings, and numbers and names its files.
//!
//! A file is known by its *ordinal*, its number in the whole job. The layer varies fastest, then the tile's column,
//! then its row, and then the seed:
//!
//! ```text
//! file = ((seed index * tiles down + row) * tiles across + column) * layers + layer
//! ```

use super::HeightmapExport;
use super::containers::Container;
use super::encoding::Encoding;
use super::settings::{Content, MapKind, Preset};
use crate::error::{Result, require};
use crate::export::inputs::InputFiles;
use crate::export::pattern::Pattern;
use crate::graph::Graph;
use crate::grid::{MAX_PIECES, MapGrid};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The fields that a map file's name may have: its tile's column and row, its seed, and the node that it holds.
const FIELD_NAMES: &[&str] = &["x", "y", "seed", "node"];

/// An export whose settings have been checked.
pub struct Job {
    /// The settings, with the default overlap filled in. Fingerprints are made from this form.
    pub content: Content,
    pub container: Container,
    pub encoding: Encoding,
    pub resumes: bool,
    pub edits_digest: Option<blake3::Hash>,
    /// The warnings that follow from the settings alone.
    pub warnings: Vec<String>,
    /// The ordinals of this shard's files.
    pub files: Range<u64>,
    /// The number of files for each tile.
    pub layers: u64,
    first_seed: i64,
    pattern: Pattern,
}

impl Job {
    pub fn new(export: &HeightmapExport, graph: &Graph) -> Result<Self> {
        let mut content = export.content.clone();
        if content.overlap.is_none() {
            content.overlap = Some(content.preset.map_or(1, Preset::default_overlap));
        }
        content.resolve_layers(graph)?;
        content.check(graph)?;

        // Choose the format.
        let path = export.name_with_fields();
        let pattern = Pattern::new(&path, FIELD_NAMES)?;
        let (container, encoding) = content.format(&pattern)?;
        let mut warnings = Vec::new();
        if let Some(preset) = content.preset {
            warnings = preset.check(&content, &path, container, encoding)?;
        }
        if encoding == Encoding::Float && content.range.is_some() {
            warnings.push("this format holds plain floats, so the range is only noted in the sidecar".into());
        }

        // Count the files, and see that each gets a name of its own.
        let first_seed = export.seeds.as_ref().map_or(graph.seed(), |seeds| seeds.start);
        let seed_count = export.seeds.as_ref().map_or(1, |seeds| i128::from(seeds.end) - i128::from(seeds.start));
        require!(seed_count > 0, "the range of seeds is empty: in A..B, B is left out and must be above A");
        let layers = if encoding == Encoding::Weight { content.weights.len() as u64 } else { 1 };
        let [across, down] = content.tiles.map(u64::from);
        let field_counts = [across, down, seed_count as u64, layers];
        let file_count = field_counts.into_iter().fold(1, u64::saturating_mul);
        require!(file_count <= MAX_PIECES, "the job is past the limit of 2^30 files");
        pattern.check_distinct(&field_counts)?;
        if pattern.has_field("node") {
            require!(encoding == Encoding::Weight || content.node.is_some(), "{{node}} needs weights or a node");
            check_names_for_files(&content)?;
        }

        let files = export.shard.ordinals(file_count)?;
        let HeightmapExport { resumes, edits_digest, .. } = *export;
        let job =
            Self { content, container, encoding, resumes, edits_digest, warnings, files, layers, first_seed, pattern };

        // The first tile was checked with the content, and all others lie between it and the last.
        job.tile_grid(job.files_per_seed() - 1).check()?;
        job.refuse_overwrite(graph)?;
        Ok(job)
    }

    fn refuse_overwrite(&self, graph: &Graph) -> Result<()> {
        let inputs = InputFiles::of(graph);
        inputs.refuse_overwrite(&self.pattern.extension(), &mut self.paths())?;
        inputs.refuse_overwrite("json", &mut self.paths().map(|path| sidecar_path(&path)))
    }

    pub fn files_per_seed(&self) -> u64 {
        let [across, down] = self.content.tiles.map(u64::from);
        across * down * self.layers
    }

    pub fn seed(&self, file: u64) -> i64 {
        self.first_seed + (file / self.files_per_seed()) as i64
    }

    pub fn layer(&self, file: u64) -> usize {
        (file % self.layers) as usize
    }

    /// The column and the row of a file's tile. Row 0 is the northernmost.
    fn tile_position(&self, file: u64) -> [u64; 2] {
        let [across, down] = self.content.tiles.map(u64::from);
        let tile = file / self.layers;
        [tile % across, tile / across % down]
    }

    /// The pixels from the start of one tile to the start of the next.
    fn tile_stride(&self, axis: usize) -> i64 {
        self.content.grid.size[axis] as i64 - i64::from(self.content.overlap.unwrap_or(0))
    }

    /// The pixels of a file's tile.
    pub fn tile_grid(&self, file: u64) -> MapGrid {
        let position = self.tile_position(file);
        let first_pixel = [0, 1].map(|axis| position[axis] as i64 * self.tile_stride(axis));
        self.content.grid.window(first_pixel, self.content.grid.size)
    }

    /// The pixels of all a seed's tiles, as one map.
    pub fn whole_grid(&self) -> MapGrid {
        let size = [0, 1].map(|axis| {
            let last_tile_start = i64::from(self.content.tiles[axis] - 1) * self.tile_stride(axis);
            last_tile_start as usize + self.content.grid.size[axis]
        });
        self.content.grid.window([0, 0], size)
    }

    /// Whether a file's first row is its southern one. Unity reads a RAW file so, but an image's top is in the north.
    pub fn is_south_first(&self) -> bool {
        self.is_for_unity() && self.container == Container::Raw
    }

    fn is_for_unity(&self) -> bool {
        self.content.preset == Some(Preset::Unity)
    }

    /// Whether the files are normal maps in DirectX's convention, which is Unreal's.
    pub fn is_green_down(&self) -> bool {
        self.content.preset == Some(Preset::Unreal) && self.content.kind == MapKind::Normal
    }

    /// Whether release 0.1 wrote these files upside down, or with their green the wrong way.
    pub fn was_wrong_in_first_release(&self) -> bool {
        self.is_green_down() || (self.is_for_unity() && !self.is_south_first())
    }

    /// The name of the node that a file holds, if it holds a single one.
    pub fn node(&self, file: u64) -> Option<&str> {
        if self.encoding == Encoding::Weight {
            Some(&self.content.weights[self.layer(file)])
        } else {
            self.content.node.as_deref()
        }
    }

    pub fn path(&self, file: u64) -> PathBuf {
        let [column, row] = self.tile_position(file);
        let last_row = u64::from(self.content.tiles[1]) - 1;
        // Unity counts its tiles from the south.
        let y = if self.is_for_unity() { last_row - row } else { row };
        self.pattern.fill(&[&column, &y, &self.seed(file), &self.node(file).unwrap_or_default()])
    }

    /// The paths of this shard's files, without their sidecars.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.clone().map(|file| self.path(file))
    }
}

/// The path of a map file's sidecar: `a.png` has `a.png.json`.
pub fn sidecar_path(map: &Path) -> PathBuf {
    map.with_added_extension("json")
}

/// Refuses nodes whose names cannot fill `{node}`.
fn check_names_for_files(content: &Content) -> Result<()> {
    // Some file systems ignore letter case.
    let mut earlier_names = Vec::new();
    for name in content.node_names() {
        require!(
            !name.contains(['/', '\\']) && !name.starts_with('.'),
            "the node `{name}` cannot be part of a file's name"
        );
        let lowercase = name.to_lowercase();
        require!(
            !earlier_names.contains(&lowercase),
            "the weights name `{name}` twice, so two files would get one name"
        );
        earlier_names.push(lowercase);
    }
    Ok(())
}
