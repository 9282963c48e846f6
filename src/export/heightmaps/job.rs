//! An export whose settings have been checked, and the files that it stands for.

use super::containers::Container;
use super::pixels::Encoding;
use super::{Content, HeightmapExport, MapKind, Preset, sidecar};
use crate::error::{Error, Result, require};
use crate::export::InputFiles;
use crate::export::pattern::Pattern;
use crate::graph::Graph;
use crate::grid::{MAX_PIECES, MapGrid};
use std::ops::Range;
use std::path::PathBuf;

/// Files are counted by seed, then row, then column, then layer.
pub struct Job {
    /// Its overlap is filled in.
    pub content: Content,
    pub container: Container,
    pub encoding: Encoding,
    pub resumes: bool,
    pub warnings: Vec<String>,
    /// This shard's files.
    pub files: Range<u64>,
    /// Files for each tile.
    pub layers: u64,
    first_seed: i64,
    pattern: Pattern,
}

impl Job {
    pub fn new(export: &HeightmapExport, graph: &Graph) -> Result<Self> {
        let mut content = export.content.clone();
        content.overlap.get_or_insert(content.preset.map_or(1, Preset::overlap));
        content.check(graph)?;
        let is_tiled = content.tiles != [1, 1];
        let path = content.preset.map_or_else(|| export.file.clone(), |preset| preset.name(&export.file, is_tiled));
        let pattern = Pattern::new(&path, &["x", "y", "seed", "node"])?;
        let (container, encoding) = content.format(&pattern)?;
        let mut warnings = content
            .preset
            .map(|preset| preset.check(&content, &path, container, encoding))
            .transpose()?
            .unwrap_or_default();

        let first_seed = export.seeds.as_ref().map_or(graph.seed(), |seeds| seeds.start);
        let seeds = export.seeds.as_ref().map_or(1, |seeds| i128::from(seeds.end) - i128::from(seeds.start));
        require!(seeds > 0, "the range of seeds is empty: in A..B, B is left out and must be above A");
        let layers = if encoding == Encoding::Weight { content.weights.len() as u64 } else { 1 };
        let counts =
            [("x", content.tiles[0].into()), ("y", content.tiles[1].into()), ("seed", seeds as u64), ("node", layers)];
        let total = counts.iter().fold(1u64, |total, (_, count)| total.saturating_mul(*count));
        require!(total <= MAX_PIECES, "the job is past the limit of 2^30 files");
        pattern.check_distinct(
            &counts.iter().filter(|(_, count)| *count > 1).map(|(field, _)| *field).collect::<Vec<_>>(),
        )?;
        require!(
            !pattern.has("node") || encoding == Encoding::Weight || content.node.is_some(),
            "{{node}} needs weights or a node"
        );
        for (nth, name) in content.weights.iter().chain(&content.node).enumerate().filter(|_| pattern.has("node")) {
            require!(
                !name.contains(['/', '\\']) && !name.starts_with('.'),
                "the node `{name}` cannot be part of a file's name"
            );
            let is_repeated = content.weights[..nth].iter().any(|other| other.to_lowercase() == name.to_lowercase());
            require!(!is_repeated, "the weights name `{name}` twice, so two files would get one name");
        }

        if encoding == Encoding::Float && content.range.is_some() {
            warnings.push("this format holds plain floats, so the range is only noted in the sidecar".into());
        }

        let files = export.shard.share(total)?;
        let job = Self {
            content,
            container,
            encoding,
            resumes: export.resumes,
            warnings,
            files,
            layers,
            first_seed,
            pattern,
        };
        job.tile(job.tiles() - 1).check()?;
        let (inputs, paths) = (InputFiles::of(graph), || job.files.clone().map(|file| job.path(file)));
        inputs.refuse_overwrite(&job.pattern.extension(), paths())?;
        inputs.refuse_overwrite("json", paths().map(|path| sidecar::path(&path)))?;
        Ok(job)
    }

    /// For each seed.
    pub fn tiles(&self) -> u64 {
        u64::from(self.content.tiles[0]) * u64::from(self.content.tiles[1])
    }

    pub fn seed(&self, file: u64) -> i64 {
        self.first_seed + (file / self.layers / self.tiles()) as i64
    }

    /// A tile's column and row. It may be counted on through later seeds.
    fn place(&self, tile: u64) -> [u64; 2] {
        let [across, down] = self.content.tiles.map(u64::from);
        [tile % across, tile / across % down]
    }

    fn stride(&self, axis: usize) -> i64 {
        self.content.grid.size[axis] as i64 - i64::from(self.content.overlap.unwrap_or(0))
    }

    pub fn tile(&self, tile: u64) -> MapGrid {
        let (place, grid) = (self.place(tile), &self.content.grid);
        grid.window([0, 1].map(|axis| place[axis] as i64 * self.stride(axis)), grid.size)
    }

    /// All of a seed's tiles as one map.
    pub fn whole(&self) -> MapGrid {
        let size = |axis: usize| {
            (i64::from(self.content.tiles[axis] - 1) * self.stride(axis)) as usize + self.content.grid.size[axis]
        };
        self.content.grid.window([0, 0], [size(0), size(1)])
    }

    pub fn is_south_first(&self) -> bool {
        self.content.preset == Some(Preset::Unity)
    }

    /// The node that a file holds, if it holds one.
    pub fn node(&self, file: u64) -> Option<&String> {
        if self.encoding == Encoding::Weight {
            self.content.weights.get((file % self.layers) as usize)
        } else {
            self.content.node.as_ref()
        }
    }

    pub fn path(&self, file: u64) -> PathBuf {
        let [x, row] = self.place(file / self.layers);
        let y = if self.is_south_first() { u64::from(self.content.tiles[1]) - 1 - row } else { row };
        self.pattern.fill(&[&x, &y, &self.seed(file), &self.node(file).map_or("", String::as_str)])
    }
}

impl Content {
    fn check(&self, graph: &Graph) -> Result<()> {
        self.grid.check()?;
        require!(!self.tiles.contains(&0), "there must be at least 1 of the tiles on each axis");
        let overlap = self.overlap.unwrap_or(0) as usize;
        let leaves_a_stride = (0..2).all(|axis| self.tiles[axis] == 1 || overlap < self.grid.size[axis]);
        require!(
            leaves_a_stride && overlap < self.grid.size[0].max(self.grid.size[1]).max(2),
            "the overlap must be below the size"
        );
        if let Some([low, high]) = self.range {
            require!(
                low < high && (high - low).is_finite(),
                "the range is empty or endless: {low:?} must be below {high:?}"
            );
        }
        let is_alone = self.node.is_none() && self.kind == MapKind::Height && self.range.is_none();
        require!(self.weights.is_empty() || is_alone, "weights go in files of their own, with no node, map or range");
        let nodes =
            self.weights.iter().chain(&self.node).map(|name| graph.float_node(name)).collect::<Result<Vec<_>>>()?;
        if nodes.is_empty() || nodes.iter().any(|&node| graph.depends_on_y(node)) {
            graph.density()?;
        }
        Ok(())
    }

    fn format(&self, pattern: &Pattern) -> Result<(Container, Encoding)> {
        let (container, plain) = match &*pattern.extension() {
            "png" => (Container::Png, Encoding::Code),
            "raw" | "r16" => (Container::Raw, Encoding::Code),
            "r32" => (Container::Raw, Encoding::Float),
            "tif" | "tiff" => (Container::Tiff, Encoding::Float),
            "exr" => (Container::Exr, Encoding::Float),
            _ => {
                return Err(Error::Input("a heightmap's name must end in .png, .raw, .r16, .r32, .tif or .exr".into()));
            }
        };
        let encoding = match (self.kind, self.preset) {
            _ if !self.weights.is_empty() && pattern.has("node") => Encoding::Weight,
            _ if !self.weights.is_empty() => Encoding::FourWeights,
            (MapKind::Normal, _) => Encoding::Normal,
            (MapKind::Hillshade, _) if container == Container::Png => Encoding::Shade,
            (MapKind::Height, Some(Preset::Terrarium)) => Encoding::Terrarium,
            (MapKind::Height, Some(Preset::TerrainRgb)) => Encoding::TerrainRgb,
            _ => plain,
        };
        require!(
            encoding == plain || container == Container::Png,
            "this map has 8-bit channels, so its name must end in .png"
        );
        require!(
            encoding != Encoding::FourWeights || self.weights.len() <= 4,
            "an RGBA file holds four weights; put {{node}} in the name"
        );
        Ok((container, encoding))
    }
}
