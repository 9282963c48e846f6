//! The part of a world file that never changes: the graph, its settings and its assets.

use super::fault::{Fault, checked, checksum};
use crate::error::{Result, require};
use crate::graph::{Graph, Loader};
use rusqlite::Connection;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(serde::Serialize, serde::Deserialize)]
struct Settings {
    graph: String,
    seed: i64,
    params: BTreeMap<String, Vec<f64>>,
    voxel: f64,
}

pub struct Recipe {
    settings: Settings,
    assets: BTreeMap<String, Vec<u8>>,
}

impl Recipe {
    pub fn of(graph: &Graph, voxel: f64) -> Result<Self> {
        let params = graph.params().map(|(name, value)| (name.into(), value.into())).collect();
        let settings = Settings { graph: graph.source().into(), seed: graph.seed(), params, voxel };
        let recipe = Self { settings, assets: graph.asset_bytes()? };
        require!(
            recipe.assets.values().all(|bytes| bytes.len() <= 900_000_000),
            "an asset is past the limit of 900 MB for a file in a world"
        );
        let digest = |graph: &Graph| {
            let mut hasher = blake3::Hasher::new();
            graph.digest(&mut hasher);
            hasher.finalize()
        };
        require!(
            digest(&recipe.graph(Path::new("graph"))?) == digest(graph),
            "an asset has changed since the graph was loaded; load it again"
        );
        Ok(recipe)
    }

    pub fn voxel(&self) -> f64 {
        self.settings.voxel
    }

    /// It reads no other file.
    pub fn graph(&self, world: &Path) -> Result<Graph> {
        let loader = self.assets.iter().fold(Loader::sealed(), |loader, (path, bytes)| loader.file(path, &bytes[..]));
        let mut graph = loader.parse(&world.display().to_string(), &self.settings.graph)?;
        graph.set_params(self.settings.params.iter().map(|(name, value)| (name.as_str(), value.as_slice())))?;
        graph.set_seed(self.settings.seed)?;
        graph.path = Some(world.into());
        super::check(&graph, self.voxel()).map(|()| graph)
    }

    pub fn write(&self, database: &Connection) -> Result<(), Fault> {
        let json = serde_json::to_vec(&self.settings).map_err(Fault::damage)?;
        database.execute("INSERT INTO recipe VALUES (?, ?)", (&json, checksum(&json)))?;
        for (path, bytes) in &self.assets {
            database.execute("INSERT INTO assets VALUES (?, ?, ?)", (path, bytes, checksum(bytes)))?;
        }
        Ok(())
    }

    pub fn read(database: &Connection) -> Result<Self, Fault> {
        let parse = |row: &rusqlite::Row| serde_json::from_slice(checked(row)?).map_err(Fault::damage);
        let settings = database.query_row_and_then("SELECT json, checksum FROM recipe", (), parse)?;
        let mut query = database.prepare("SELECT bytes, checksum, path FROM assets")?;
        let assets = query.query_and_then((), |row| Ok((row.get(2)?, checked(row)?.into())))?;
        Ok(Self { settings, assets: assets.collect::<Result<_, Fault>>()? })
    }
}
