//! What the user has chosen to export, as flags.
//!
//! The flags become the keys of an `[exports]` table. So the dialog, a saved export and the command line that it shows
//! all write the same file.

use crate::build::DEFAULT_FOLDER;
use crate::edit::document::{Edit, Source, TerrainBox, as_toml, child, free_name, key_path, number_text, quoted};
use crate::edit::session::Session;
use landform::glam::DVec3;
use std::path::PathBuf;

/// A new mesh has about this many voxels along its longer side.
const MESH_VOXELS: f64 = 512.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Product {
    Heightmap,
    ColorMap,
    NormalMap,
    Mesh,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Any,
    Unity,
    Unreal,
    Godot,
}

impl Engine {
    /// The sizes of map that it takes as they are.
    pub fn sizes(self) -> [u32; 5] {
        match self {
            Self::Any | Self::Unity => [257, 513, 1025, 2049, 4097],
            Self::Unreal => [253, 505, 1009, 2017, 4033],
            Self::Godot => [256, 512, 1024, 2048, 4096],
        }
    }

    fn preset(self) -> Option<&'static str> {
        match self {
            Self::Any => None,
            Self::Unity => Some("unity"),
            Self::Unreal => Some("unreal"),
            Self::Godot => Some("godot"),
        }
    }
}

pub struct ExportPlan {
    pub product: Product,
    pub engine: Engine,
    /// An index into the engine's sizes.
    pub size: usize,
    /// The box to export, unless the graph has an extent.
    pub area: Option<TerrainBox>,
    pub voxel: f64,
    pub has_water: bool,
    pub has_objects: bool,
    /// Relative to the graph's folder.
    pub folder: String,
    pub file_name: String,
}

/// A flag's name, and its value as it would be typed. A switch has the value `true`.
type Flag = (&'static str, String);

impl ExportPlan {
    pub fn new(session: &Session) -> Self {
        let graph = session.previews.graph();
        let found = session.previews.terrain_box.unwrap_or_default();
        let terrain_box = TerrainBox { max: found.max.max(session.terrain_box().max), ..found };
        let has_extent = graph.is_some_and(|graph| graph.extent().is_some());
        // The terrain's box was found on a coarse grid, which a peak can slip through.
        let margin = DVec3::Y * (terrain_box.max.y - terrain_box.min.y) / 4.0;
        let mut plan = Self {
            product: Product::Heightmap,
            engine: Engine::Any,
            size: 2,
            area: (!has_extent).then_some(TerrainBox {
                min: (terrain_box.min - margin).floor(),
                max: (terrain_box.max + margin).ceil(),
            }),
            voxel: (terrain_box.width() / MESH_VOXELS).log2().round().exp2(),
            has_water: graph.is_some_and(|graph| graph.sea_level().or(graph.sea_radius()).is_some()),
            has_objects: false,
            folder: DEFAULT_FOLDER.into(),
            file_name: String::new(),
        };
        plan.suggest_file_name(session);
        plan
    }

    pub fn suggest_file_name(&mut self, session: &Session) {
        let ending = match (self.product, self.engine) {
            (Product::Mesh, _) => ".glb",
            (Product::ColorMap, _) => "_color.png",
            (Product::NormalMap, _) => "_normal.png",
            (Product::Heightmap, Engine::Unity) => "_height.raw",
            (Product::Heightmap, Engine::Godot) => "_height.exr",
            (Product::Heightmap, Engine::Any | Engine::Unreal) => "_height.png",
        };
        self.file_name = format!("{}{ending}", session.file.path().file_stem().unwrap_or_default().display());
    }

    fn command(&self) -> &'static str {
        if self.product == Product::Mesh { "chunks" } else { "heightmap" }
    }

    fn flags(&self) -> Vec<Flag> {
        let list = |numbers: &[f64]| numbers.iter().copied().map(number_text).collect::<Vec<_>>().join(",");
        let mut flags = Vec::new();
        if self.product == Product::Mesh {
            if let Some(TerrainBox { min, max }) = self.area {
                flags.extend([("min", list(&min.to_array())), ("max", list(&max.to_array()))]);
            }
            flags.extend([("voxel", number_text(self.voxel)), ("simplify", number_text(self.voxel / 8.0))]);
            flags.extend(self.has_water.then(|| ("water", "true".into())));
            flags.extend(self.has_objects.then(|| ("scatter", "true".into())));
            flags.extend((self.engine == Engine::Godot).then(|| ("preset", "godot".into())));
            return flags;
        }

        let size = self.engine.sizes()[self.size];
        flags.push(("size", size.to_string()));
        if let Some(area) = self.area {
            // Rounded up to a millimetre, so that the area is covered.
            let spacing = (area.width() / f64::from(size - 1) * 1000.0).ceil() / 1000.0;
            // A map is square, so it may reach beyond the area on two sides.
            let origin = area.center() - area.width() / 2.0;
            flags.extend([("origin", list(&[origin.x, origin.z])), ("spacing", number_text(spacing))]);
            flags.push(("y-range", list(&[area.min.y, area.max.y])));
        }
        match self.product {
            Product::ColorMap => flags.push(("map", "color".into())),
            Product::NormalMap => flags.push(("map", "normal".into())),
            Product::Heightmap | Product::Mesh => {}
        }
        flags.extend(self.engine.preset().map(|preset| ("preset", preset.into())));
        flags
    }

    pub fn output_folder(&self, session: &Session) -> PathBuf {
        let folder = session.file.folder().join(self.folder.trim());
        folder.strip_prefix(".").map_or(folder.clone(), PathBuf::from)
    }

    pub fn command_line(&self, session: &Session) -> String {
        let graph = session.file.path();
        let mut words = vec![
            "landform".into(),
            self.command().into(),
            graph.strip_prefix(".").unwrap_or(graph).display().to_string(),
        ];
        for (name, value) in self.flags() {
            words.push(format!("--{name}"));
            words.extend((value != "true").then_some(value));
        }
        words.extend(["-o".into(), self.output_folder(session).join(self.file_name.trim()).display().to_string()]);
        // A comma means nothing to a shell, though shlex would quote it.
        let quote = |word: &String| match shlex::try_quote(&word.replace(',', "")) {
            Ok(std::borrow::Cow::Borrowed(_)) => word.clone(),
            _ => shlex::try_quote(word).unwrap_or_default().into(),
        };
        words.iter().map(quote).collect::<Vec<_>>().join(" ")
    }

    /// The source with these choices as an export, and that export's name. One that has the same file is replaced.
    pub fn with_export(&self, source: &Source) -> Edit<(Source, String)> {
        let output = self.file_name.trim();
        let exports = source.keys(&key_path(&["exports"]));
        let name = self.export_with_same_file(source).unwrap_or_else(|| {
            let stem = output.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            free_name(&stem, |name| exports.iter().all(|taken| taken != name))
        });

        let mut entries = vec![("command".to_owned(), quoted(self.command()))];
        for (flag, value) in self.flags() {
            let formula = if value.contains(',') { format!("[{value}]") } else { value };
            entries.push((flag.replace('-', "_"), as_toml(&formula)));
        }
        entries.push(("output".into(), quoted(output)));

        // Keys are set one by one, so that a table which is replaced keeps its place and its comments.
        let table = key_path(&["exports", &name]);
        let mut source = source.clone();
        for (key, toml) in &entries {
            source = source.with_value(&child(&table, key), toml)?;
        }
        let unwanted = source.keys(&table).into_iter().filter(|key| entries.iter().all(|(wanted, _)| wanted != key));
        Ok((source.without(&unwanted.map(|key| child(&table, key)).collect::<Vec<_>>())?, name))
    }

    pub fn export_with_same_file(&self, source: &Source) -> Option<String> {
        let has_same_file =
            |name: &String| source.string(&key_path(&["exports", name, "output"])) == Some(self.file_name.trim());
        source.keys(&key_path(&["exports"])).into_iter().find(has_same_file)
    }
}
