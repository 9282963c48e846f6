//! What each game engine or map service wants of a heightmap, and what to type into its import dialog.

use super::containers::Container;
use super::encoding::Encoding;
use super::settings::{Content, Preset};
use crate::error::{Error, Result, require};
use crate::grid::MapGrid;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// The only sizes that Unity takes.
const UNITY_SIZES: [usize; 8] = [33, 65, 129, 257, 513, 1025, 2049, 4097];
/// The sizes that Unreal takes without padding or resampling.
const UNREAL_SIZES: [usize; 7] = [127, 253, 505, 1009, 2017, 4033, 8129];
/// Unreal finds tiles by this ending of their names, just before the extension.
const UNREAL_TILE_FIELDS: &str = "_x{x}_y{y}.";

/// How to import one file of heights so that it has its true position and scale.
pub struct ImportDialog {
    /// The key that `numbers` has in the sidecar. It and the keys within `numbers` are part of the sidecar's format.
    pub sidecar_key: &'static str,
    pub numbers: Value,
    /// The same numbers, in a sentence for the user.
    pub instructions: String,
}

impl Preset {
    /// The rows or columns that neighbouring tiles share by default.
    pub fn default_overlap(self) -> u32 {
        match self {
            Self::Unreal | Self::Godot => 0,
            Self::Unity | Self::Terrarium | Self::TerrainRgb => 1,
        }
    }

    /// Refuses what the engine would refuse, and returns warnings of what it handles badly.
    pub(super) fn check(
        self,
        content: &Content,
        path: &Path,
        container: Container,
        encoding: Encoding,
    ) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        match self {
            Self::Unity => {
                if content.holds_heights() {
                    check_unity_heights(content, container, encoding)?;
                }
            }
            Self::Unreal => {
                if content.holds_heights() {
                    require!(encoding == Encoding::Code, "for Unreal the name must end in .png or .r16");
                }
                if let Some(sizes) = suggest_sizes(&content.grid, &UNREAL_SIZES) {
                    warnings.push(format!("Unreal will pad or resample this size; it is best at {sizes}"));
                }
                if content.is_tiled() && !path.to_string_lossy().contains(UNREAL_TILE_FIELDS) {
                    warnings.push("Unreal only finds tiles whose names end in _x{x}_y{y}".into());
                }
            }
            Self::Godot => {
                if content.holds_heights() {
                    require!(
                        container == Container::Exr,
                        "for Godot the name must end in .exr: it reads a PNG as 8 bits"
                    );
                }
                let good_sizes: Vec<usize> = (2..=16).flat_map(|power| [1 << power, (1 << power) + 1]).collect();
                if let Some(sizes) = suggest_sizes(&content.grid, &good_sizes) {
                    warnings.push(format!("Terrain3D wants a size of 2^n, and HTerrain 2^n + 1; try {sizes}"));
                }
            }
            Self::Terrarium | Self::TerrainRgb => {
                require!(content.range.is_none(), "this preset has a range of its own");
            }
        }
        Ok(warnings)
    }

    /// The dialog for a file with these pixels, whose codes span `range`.
    pub(super) fn import_dialog(self, grid: &MapGrid, range: [f64; 2]) -> ImportDialog {
        match self {
            Self::Unity => unity_dialog(grid, range),
            Self::Unreal => unreal_dialog(grid, range),
            Self::Godot => godot_dialog(grid),
            Self::Terrarium => maplibre_dialog(grid, "terrarium", "terrarium"),
            Self::TerrainRgb => maplibre_dialog(grid, "terrain-rgb", "mapbox"),
        }
    }
}

/// Adds the ending by which Unreal finds tiles, unless the name has `{x}` or `{y}` already.
pub fn with_unreal_tile_fields(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    if text.contains("{x}") || text.contains("{y}") {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(UNREAL_TILE_FIELDS);
    name.push(path.extension().unwrap_or_default());
    path.with_file_name(name)
}

fn check_unity_heights(content: &Content, container: Container, encoding: Encoding) -> Result<()> {
    const SIZE_RULE: &str = "Unity takes a square size of 2^n + 1, from 33 to 4097";
    if let Some(sizes) = suggest_sizes(&content.grid, &UNITY_SIZES) {
        return Err(Error::Input(format!("{SIZE_RULE}; try {sizes}")));
    }
    let [width, height] = content.grid.size;
    require!(width == height, "{SIZE_RULE}; try {width} or {height}");
    require!(container == Container::Raw && encoding == Encoding::Code, "for Unity the name must end in .raw");
    require!(
        !content.is_tiled() || content.overlap == Some(1),
        "Unity's tiles share an edge, so the overlap must be 1"
    );
    Ok(())
}

/// If a side of the grid is not among the sorted `good_sizes`, the nearest that are, such as "513 or 1025".
fn suggest_sizes(grid: &MapGrid, good_sizes: &[usize]) -> Option<String> {
    let next_larger = grid.size.iter().find_map(|side| good_sizes.binary_search(side).err())?;
    let nearest = &good_sizes[next_larger.saturating_sub(1)..good_sizes.len().min(next_larger + 1)];
    Some(nearest.iter().map(usize::to_string).collect::<Vec<_>>().join(" or "))
}

fn unity_dialog(grid: &MapGrid, [low, high]: [f64; 2]) -> ImportDialog {
    /// Unity divides a code by this, to get a fraction of the terrain's height.
    const CODES_PER_TERRAIN_HEIGHT: f64 = 65_536.0;

    let [width, height] = grid.size;
    let west = grid.coordinate(0, 0);
    let north = grid.coordinate(1, 0);
    let south = grid.coordinate(1, height - 1);
    // Unity's z points north. Subtracting from 0, unlike negating, never gives -0.
    let position = [west, low, 0.0 - south];
    let size = [south - north, CODES_PER_TERRAIN_HEIGHT * metres_per_code(low, high), south - north];
    ImportDialog {
        sidecar_key: "unity",
        numbers: json!({ "position": position, "size": size }),
        instructions: format!(
            "In Unity, Import Raw with Depth: Bit 16, Resolution: {width}, Byte Order: Windows, Flip Vertically: off, \
             Terrain Size: {}. Put the terrain at {}.",
            format_vector(size),
            format_vector(position)
        ),
    }
}

fn unreal_dialog(grid: &MapGrid, [low, high]: [f64; 2]) -> ImportDialog {
    // In Unreal, z is up, and a pixel lies at z = location + scale * (code - 32768) / 128, in centimetres.
    const CODE_AT_LOCATION: f64 = 32_768.0;
    const CODES_PER_UNIT: f64 = 128.0;
    let to_centimetres = |metres: f64| 100.0 * metres;

    let metres_per_code = metres_per_code(low, high);
    let west = grid.coordinate(0, 0);
    let north = grid.coordinate(1, 0);
    let scale = [grid.spacing, grid.spacing, CODES_PER_UNIT * metres_per_code].map(to_centimetres);
    let location = [west, north, low + CODE_AT_LOCATION * metres_per_code].map(to_centimetres);
    ImportDialog {
        sidecar_key: "unreal",
        numbers: json!({ "scale": scale, "location": location }),
        instructions: format!(
            "In Unreal, import the landscape with Scale: {} and the actor's Location: {}.",
            format_vector(scale),
            format_vector(location)
        ),
    }
}

fn godot_dialog(grid: &MapGrid) -> ImportDialog {
    /// Terrain3D places an import on the corner of a region, which by default has this many pixels a side.
    const REGION_PIXELS: f64 = 256.0;

    let spacing = grid.spacing;
    let position = [grid.coordinate(0, 0), grid.coordinate(1, 0)];
    let in_pixels = position.map(|metres| metres / spacing);
    let [west, north] = position;
    let mut instructions = format!(
        "In Godot's Terrain3D, import with Vertex Spacing: {spacing}, Import Position: {west}, {north}, \
         Import Scale: 1 and Height Offset: 0."
    );
    if in_pixels != position {
        let [column, row] = in_pixels;
        instructions += &format!(" Versions after 1.0 take that position in pixels: {column}, {row}.");
    }
    if in_pixels.iter().any(|pixels| pixels % REGION_PIXELS != 0.0) {
        let metres = REGION_PIXELS * spacing;
        instructions +=
            &format!(" It snaps the position to its regions, so choose an origin that is a multiple of {metres}.");
    }
    ImportDialog {
        sidecar_key: "godot",
        numbers: json!({ "position": position, "vertex_spacing": spacing, "scale": 1, "offset": 0 }),
        instructions,
    }
}

/// `encoding` is MapLibre's name for the kind of pixel.
fn maplibre_dialog(grid: &MapGrid, sidecar_key: &'static str, encoding: &str) -> ImportDialog {
    let [width, _] = grid.size;
    ImportDialog {
        sidecar_key,
        numbers: json!({ "encoding": encoding }),
        instructions: format!(
            "In MapLibre, add a raster-dem source with encoding: \"{encoding}\" and tileSize: {width}."
        ),
    }
}

/// The step between 16-bit codes that span a range.
fn metres_per_code(low: f64, high: f64) -> f64 {
    (high - low) / f64::from(u16::MAX)
}

/// Three numbers to type into a dialog, with only the digits that an f32 needs.
fn format_vector(vector: [f64; 3]) -> String {
    vector.map(|number| (number as f32).to_string()).join(", ")
}
