//! What each engine wants of a heightmap.

use super::containers::Container;
use super::pixels::Encoding;
use super::{Content, MapKind};
use crate::error::{Result, require};
use crate::grid::MapGrid;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const UNITY_SIZES: [usize; 8] = [33, 65, 129, 257, 513, 1025, 2049, 4097];
const UNREAL_SIZES: [usize; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];

/// An engine's or a map service's rules for size, format, orientation and tiles.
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

/// The good sizes on each side of one that is not.
fn nearest(size: usize, good: &[usize]) -> Option<String> {
    let above = good.binary_search(&size).err()?;
    let sizes: Vec<String> =
        good[above.saturating_sub(1)..good.len().min(above + 1)].iter().map(usize::to_string).collect();
    Some(sizes.join(" or "))
}

impl Preset {
    pub(super) fn overlap(self) -> u32 {
        u32::from(!matches!(self, Self::Unreal | Self::Godot))
    }

    /// Unreal finds tiles by their names, so a plain name gets their numbers added.
    pub(super) fn name(self, path: &Path, is_tiled: bool) -> PathBuf {
        if self != Self::Unreal
            || !is_tiled
            || ["{x}", "{y}"].iter().any(|field| path.to_string_lossy().contains(field))
        {
            return path.into();
        }
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.extend(["_x{x}_y{y}.".as_ref(), path.extension().unwrap_or_default()]);
        path.with_file_name(name)
    }

    /// Refuses what the engine would, and warns of what it handles badly.
    pub(super) fn check(
        self,
        content: &Content,
        path: &Path,
        container: Container,
        encoding: Encoding,
    ) -> Result<Vec<String>> {
        let ([width, height], is_tiled) = (content.grid.size, content.tiles != [1, 1]);
        let is_height = content.kind == MapKind::Height && content.weights.is_empty();
        let advice = |good: &[usize]| nearest(width, good).or_else(|| nearest(height, good));
        let mut warnings = Vec::new();
        match self {
            Self::Unity => {
                let sizes = advice(&UNITY_SIZES).or((width != height).then(|| format!("{width} or {height}")));
                require!(
                    !is_height || sizes.is_none(),
                    "Unity takes a square size of 2^n + 1, from 33 to 4097; try {}",
                    sizes.unwrap_or_default()
                );
                require!(
                    !is_height || (container, encoding) == (Container::Raw, Encoding::Code),
                    "for Unity the name must end in .raw"
                );
                require!(
                    !is_height || !is_tiled || content.overlap == Some(1),
                    "Unity's tiles share an edge, so the overlap must be 1"
                );
            }
            Self::Unreal => {
                require!(!is_height || encoding == Encoding::Code, "for Unreal the name must end in .png or .r16");
                warnings.extend(
                    advice(&UNREAL_SIZES)
                        .map(|sizes| format!("Unreal will pad or resample this size; it is best at {sizes}")),
                );
                if is_tiled && !path.to_string_lossy().contains("_x{x}_y{y}.") {
                    warnings.push("Unreal only finds tiles whose names end in _x{x}_y{y}".into());
                }
            }
            Self::Godot => {
                require!(
                    !is_height || container == Container::Exr,
                    "for Godot the name must end in .exr: it reads a PNG as 8 bits"
                );
                let good: Vec<usize> = (2..=16).flat_map(|power| [1 << power, (1 << power) + 1]).collect();
                warnings.extend(
                    advice(&good)
                        .map(|sizes| format!("Terrain3D wants a size of 2^n, and HTerrain 2^n + 1; try {sizes}")),
                );
            }
            Self::Terrarium | Self::TerrainRgb => {
                require!(content.range.is_none(), "this preset has a range of its own")
            }
        }
        Ok(warnings)
    }

    /// For one file of heights: the sidecar's entry, and the same in words.
    pub(super) fn dialog(self, grid: &MapGrid, [low, high]: [f64; 2]) -> (&'static str, Value, String) {
        let ([width, height], spacing, per_code) = (grid.size, grid.spacing, (high - low) / 65_535.0);
        let (west, north, south) = (grid.coordinate(0, 0), grid.coordinate(1, 0), grid.coordinate(1, height - 1));
        let typed = |numbers: [f64; 3]| numbers.map(|number| (number as f32).to_string()).join(", ");
        match self {
            Self::Unity => {
                let (position, size) = ([west, low, 0.0 - south], [south - north, 65_536.0 * per_code, south - north]);
                let words = format!(
                    "In Unity, Import Raw with Depth: Bit 16, Resolution: {width}, Byte Order: Windows, Flip Vertically: off, \
                     Terrain Size: {}. Put the terrain at {}.",
                    typed(size),
                    typed(position)
                );
                ("unity", json!({ "position": position, "size": size }), words)
            }
            Self::Unreal => {
                let scale = [spacing, spacing, 128.0 * per_code].map(|metres| 100.0 * metres);
                let location = [west, north, low + 32_768.0 * per_code].map(|metres| 100.0 * metres);
                let words = format!(
                    "In Unreal, import the landscape with Scale: {} and the actor's Location: {}.",
                    typed(scale),
                    typed(location)
                );
                ("unreal", json!({ "scale": scale, "location": location }), words)
            }
            Self::Godot => {
                let words = format!(
                    "In Godot's Terrain3D, import with Vertex Spacing: {spacing}, Import Position: {west}, {north}, \
                     Import Scale: 1 and Height Offset: 0."
                );
                (
                    "godot",
                    json!({ "position": [west, north], "vertex_spacing": spacing, "scale": 1, "offset": 0 }),
                    words,
                )
            }
            Self::Terrarium | Self::TerrainRgb => {
                let (key, encoding) =
                    if self == Self::Terrarium { ("terrarium", "terrarium") } else { ("terrain-rgb", "mapbox") };
                let words = format!(
                    "In MapLibre, add a raster-dem source with encoding: \"{encoding}\" and tileSize: {width}."
                );
                (key, json!({ "encoding": encoding }), words)
            }
        }
    }
}
