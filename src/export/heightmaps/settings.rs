//! The settings that decide what an export's files hold, and the format that follows from them.
//!
//! These types are serialised into [fingerprints](super::fingerprint), so some of their names are fixed.

use super::containers::Container;
use super::encoding::{Encoding, RGBA_CHANNELS};
use crate::error::{Error, Result, require};
use crate::export::pattern::Pattern;
use crate::graph::Graph;
use crate::grid::MapGrid;

/// What a map shows.
// The variants' names go into fingerprints and sidecars, so they must not change. Their docs are the command's help.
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
    /// The colour of the surface, as an 8-bit sRGB PNG
    Color,
    /// The surface's layers, written as weights are
    Layers,
}

impl MapKind {
    /// Whether a pixel depends on its neighbours' heights.
    pub(super) fn needs_neighbours(self) -> bool {
        matches!(self, Self::Normal | Self::Slope | Self::Hillshade)
    }
}

/// An engine's or a map service's rules for size, format, orientation and tiles.
// The variants' names go into fingerprints, so they must not change. Their docs are the command's help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Preset {
    /// Square 16-bit RAW of 2^n + 1 pixels, south first
    Unity,
    /// 16-bit PNG or R16, with tiles named `_x0_y0`
    Unreal,
    /// EXR in metres
    Godot,
    /// RGB PNG: h = 256 R + G + B / 256 - 32768
    Terrarium,
    /// RGB PNG: h = -10000 + 0.1 (65536 R + 256 G + B)
    TerrainRgb,
}

/// The settings that decide what is in the files, as opposed to their names or which of them are written.
///
/// Its JSON goes into fingerprints. To rename, add or reshape a field would make `--resume` redo every older file.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Content {
    /// The pixels of the first tile, which is the north-western one.
    #[serde(serialize_with = "MapGrid::serialize")]
    pub grid: MapGrid,
    /// The number of tiles along x and along z.
    pub tiles: [u32; 2],
    /// The number of rows or columns that neighbouring tiles share.
    pub overlap: Option<u32>,
    /// The values that the lowest and the highest code stand for, if the user chose them.
    pub range: Option<[f64; 2]>,
    /// The node that takes the place of the height.
    pub node: Option<String>,
    pub kind: MapKind,
    /// The nodes to write as layer weights. If there are any, the files hold nothing else.
    pub weights: Vec<String>,
    pub preset: Option<Preset>,
}

impl Content {
    /// One tile of heights.
    pub fn new(grid: MapGrid) -> Self {
        Self {
            grid,
            tiles: [1, 1],
            overlap: None,
            range: None,
            node: None,
            kind: MapKind::Height,
            weights: Vec::new(),
            preset: None,
        }
    }

    pub fn is_tiled(&self) -> bool {
        self.tiles != [1, 1]
    }

    /// Whether the files hold heights, or a node in their place, and so can be imported as a terrain.
    pub fn holds_heights(&self) -> bool {
        self.kind == MapKind::Height && self.weights.is_empty()
    }

    /// The names of the weights, or of the node.
    pub fn node_names(&self) -> impl Iterator<Item = &String> {
        self.weights.iter().chain(&self.node)
    }

    /// Turns a map of the layers into the weights that it stands for.
    pub fn resolve_layers(&mut self, graph: &Graph) -> Result<()> {
        if self.kind == MapKind::Layers {
            require!(self.weights.is_empty(), "a map of the layers takes its weights from the graph; leave yours out");
            self.kind = MapKind::Height;
            self.weights = graph.layers().map(String::from).collect();
            require!(!self.weights.is_empty(), "the graph has no layers; name some nodes in `layers` of its [surface]");
        }
        Ok(())
    }

    /// Refuses settings that are out of range, contradict each other, or ask for what the graph lacks.
    pub fn check(&self, graph: &Graph) -> Result<()> {
        self.grid.check()?;
        require!(!self.tiles.contains(&0), "there must be at least 1 of the tiles on each axis");

        let overlap = self.overlap.unwrap_or(0) as usize;
        let [width, height] = self.grid.size;
        let tiles_advance = (0..2).all(|axis| self.tiles[axis] == 1 || overlap < self.grid.size[axis]);
        // The default overlap of 1 must pass even for a map of one pixel.
        let overlap_fits = overlap <= 1 || overlap < width.max(height);
        require!(tiles_advance && overlap_fits, "the overlap must be below the size");

        if let Some([low, high]) = self.range {
            require!(
                low < high && (high - low).is_finite(),
                "the range is empty or endless: {low:?} must be below {high:?}"
            );
        }
        if !self.weights.is_empty() {
            require!(
                self.node.is_none() && self.kind == MapKind::Height && self.range.is_none(),
                "weights go in files of their own, with no node, map or range"
            );
        }
        if self.kind == MapKind::Color {
            require!(self.node.is_none() && self.range.is_none(), "a map of the colour takes no node and no range");
        }

        let nodes = self.node_names().map(|name| graph.float_node(name)).collect::<Result<Vec<_>>>()?;
        let needs_surface = nodes.is_empty() || nodes.iter().any(|&node| graph.depends_on_y(node));
        if needs_surface {
            graph.density()?;
        }
        Ok(())
    }

    /// The file format and the kind of pixel for files with this name.
    pub fn format(&self, pattern: &Pattern) -> Result<(Container, Encoding)> {
        let (container, default_encoding) = match pattern.extension().as_str() {
            "png" => (Container::Png, Encoding::Code),
            "raw" | "r16" => (Container::Raw, Encoding::Code),
            "r32" => (Container::Raw, Encoding::Float),
            "tif" | "tiff" => (Container::Tiff, Encoding::Float),
            "exr" => (Container::Exr, Encoding::Float),
            _ => {
                return Err(Error::Input("a heightmap's name must end in .png, .raw, .r16, .r32, .tif or .exr".into()));
            }
        };
        let encoding = if self.weights.is_empty() {
            match (self.kind, self.preset) {
                (MapKind::Normal, _) => Encoding::Normal,
                (MapKind::Color, _) => Encoding::Color,
                (MapKind::Hillshade, _) if container == Container::Png => Encoding::Shade,
                (MapKind::Height, Some(Preset::Terrarium)) => Encoding::Terrarium,
                (MapKind::Height, Some(Preset::TerrainRgb)) => Encoding::TerrainRgb,
                _ => default_encoding,
            }
        } else if pattern.has_field("node") {
            Encoding::Weight
        } else {
            Encoding::FourWeights
        };
        require!(
            encoding == default_encoding || container == Container::Png,
            "this map has 8-bit channels, so its name must end in .png"
        );
        require!(
            encoding != Encoding::FourWeights || self.weights.len() <= RGBA_CHANNELS,
            "an RGBA file holds four weights; put {{node}} in the name"
        );
        Ok((container, encoding))
    }
}
