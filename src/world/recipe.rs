//! The *recipe*: the part of a world file from which its unedited ground is generated.

use super::fault::{Fault, checksum, verified_blob};
use crate::error::{Result, require};
use crate::graph::{Graph, Loader};
use crate::grid::Region;
use rusqlite::{Connection, Row};
use std::collections::BTreeMap;
use std::path::Path;

/// The largest asset in a world. SQLite limits a row to 10^9 bytes.
const MAX_ASSET_BYTES: usize = 900_000_000;

/// The JSON object in the `recipe` table.
///
/// Its serde form is part of the file format. Stored worlds must keep opening, so its fields must stay as they are.
#[derive(serde::Serialize, serde::Deserialize)]
struct Settings {
    /// The text of the graph file.
    graph: String,
    seed: i64,
    /// The components of each param, by its name.
    params: BTreeMap<String, Vec<f64>>,
    /// The voxel size, in metres.
    voxel: f64,
}

/// A graph with its seed, params and assets, and a voxel size.
pub struct Recipe {
    settings: Settings,
    /// The bytes of each asset file, by its path as the graph writes it.
    assets: BTreeMap<String, Vec<u8>>,
}

impl Recipe {
    /// Captures a graph as it stands, and reads its asset files again.
    pub fn new(graph: &Graph, voxel: f64) -> Result<Self> {
        let params = graph.params().map(|(name, value)| (name.into(), value.into())).collect();
        let settings = Settings { graph: graph.source().into(), seed: graph.seed(), params, voxel };
        let recipe = Self { settings, assets: graph.read_asset_files()? };
        require!(
            recipe.assets.values().all(|bytes| bytes.len() <= MAX_ASSET_BYTES),
            "an asset is past the limit of 900 MB for a file in a world"
        );
        graph.check_assets_unchanged(&recipe.assets)?;
        Ok(recipe)
    }

    /// The voxel size, in metres.
    pub fn voxel(&self) -> f64 {
        self.settings.voxel
    }

    /// Rebuilds the graph without reading any file. `world_path` becomes the graph's path, which diagnostics name.
    pub fn load_graph(&self, world_path: &Path) -> Result<Graph> {
        let loader = Loader::holding_only(&self.assets);
        let mut graph = loader.parse(&world_path.display().to_string(), &self.settings.graph)?;
        graph.set_params(self.settings.params.iter().map(|(name, value)| (name.as_str(), value.as_slice())))?;
        graph.set_seed(self.settings.seed)?;
        graph.path = Some(world_path.into());
        check_graph_and_voxel(&graph, self.voxel())?;
        Ok(graph)
    }

    /// Stores the recipe in place of any other. Its row gets a new id, by which other connections notice the change.
    pub fn write(&self, database: &Connection) -> Result<(), Fault> {
        let json = serde_json::to_vec(&self.settings).map_err(Fault::damaged)?;
        database.execute("INSERT INTO recipe VALUES (?, ?)", (&json, checksum(&json)))?;
        database.execute_batch("DELETE FROM recipe WHERE rowid < last_insert_rowid(); DELETE FROM assets")?;
        for (path, bytes) in &self.assets {
            database.execute("INSERT INTO assets VALUES (?, ?, ?)", (path, bytes, checksum(bytes)))?;
        }
        Ok(())
    }

    pub fn read(database: &Connection) -> Result<Self, Fault> {
        let decode_settings = |row: &Row| serde_json::from_slice(verified_blob(row)?).map_err(Fault::damaged);
        let settings = database.query_row_and_then("SELECT json, checksum FROM recipe", (), decode_settings)?;

        let mut assets = BTreeMap::new();
        let mut query = database.prepare("SELECT bytes, checksum, path FROM assets")?;
        let mut rows = query.query(())?;
        while let Some(row) = rows.next()? {
            let path = row.get(2)?;
            assets.insert(path, verified_blob(row)?.to_vec());
        }
        Ok(Self { settings, assets })
    }
}

/// Refuses a graph that describes no ground, or a voxel size that cannot be meshed.
pub fn check_graph_and_voxel(graph: &Graph, voxel: f64) -> Result<()> {
    graph.density()?;
    // This box is so small that only the voxel size can make the region invalid.
    Region::new([0.0; 3], [1e-9; 3]).voxel(voxel).layout()?;
    Ok(())
}
