//! Reads a whole graph file into a [`Definition`], and checks its keys, names and syntax.
//!
//! Types are left to lowering. So are the values of settings, since they can change with the params.

use super::assets::{
    Asset, AssetReader, DecodedAssets, declare_supplied_images, is_elevation, is_supplied_image, read_geo,
};
use super::body::Body;
use super::document::{self, Data, Entry, Item};
use super::extent::{self, ExtentKeys};
use super::function::{UserFunction, read_functions};
use super::names::{FunctionNames, Namespace, canonical};
use super::reader::NodeReader;
use super::source::{Problem, Problems, Source};
use super::tables::{Materials, SavedExport, ScatterKeys, SurfaceKeys, read_exports, read_scatter_layers};
use super::token::Token;
use crate::assets::{AssetFiles, AssetPath, Geo};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The version of the file format that this release reads.
const VERSION: i64 = 1;
const TOP_LEVEL_KEYS: [&str; 12] = [
    "version",
    "seed",
    "params",
    "assets",
    "nodes",
    "functions",
    "geo",
    "extent",
    "surface",
    "materials",
    "scatter",
    "exports",
];

/// Everything that a graph file says. It does not change with the seed or the params.
pub struct Definition {
    /// The seed in the file.
    pub seed: i64,
    pub geo: Option<Geo>,
    /// Whether `geo`, if there is one, is not in the file but comes from its elevation.
    pub is_geo_implied: bool,
    pub extent: Option<ExtentKeys<Vec<Token>>>,
    pub params: Vec<Param>,
    /// The components of all params in a row, with their values in the file.
    pub default_params: Vec<f64>,
    /// The assets, with `None` for each that could not be read.
    pub assets: Vec<Option<Asset>>,
    pub asset_paths: Vec<AssetPath>,
    pub decoded_assets: Arc<DecodedAssets>,
    /// The names of the params and the assets.
    pub globals: FxHashMap<String, Global>,
    pub functions: Vec<UserFunction>,
    pub function_names: FunctionNames,
    /// The nodes of `[nodes]`.
    pub body: Body,
    /// Where `[nodes]` starts in the graph's text, or 0 if it is absent.
    pub nodes_offset: usize,
    pub surface: SurfaceKeys,
    pub materials: Materials,
    pub scatter: Vec<ScatterKeys>,
    pub exports: Vec<SavedExport>,
    /// Warnings about the assets.
    pub warnings: Vec<Problem>,
}

pub struct Param {
    pub name: String,
    /// Where its name stands in the graph's text.
    pub offset: usize,
    /// Its part of [`Definition::default_params`], and so of the params of the graph's inputs.
    pub components: Range<usize>,
}

/// What a name means that the graph and all functions can see. It holds an index into the params or the assets.
#[derive(Clone, Copy)]
pub enum Global {
    Param(usize),
    Asset(usize),
}

impl Definition {
    /// Reads a graph's text and its assets.
    ///
    /// It fails only if it cannot go on. Other problems are reported to `problems`, and leave gaps in the definition.
    pub fn read(
        source: &Arc<Source>,
        files: &AssetFiles,
        earlier_assets: &DecodedAssets,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        // The outline of the file.
        let text = &source.text;
        let mut root = document::parse(text)?;
        declare_supplied_images(&mut root, files);
        check_version(&root)?;
        root.allow_only_keys(&TOP_LEVEL_KEYS)?;
        let section = |name| root.optional(name, Item::entries).map(Option::unwrap_or_default);
        let param_entries = section("params")?;
        let asset_entries = section("assets")?;
        let node_entries = section("nodes")?;
        let function_entries = section("functions")?;

        let mut namespace = Namespace::default();
        for entry in param_entries.iter().chain(asset_entries).chain(node_entries) {
            namespace.declare(&entry.key, entry.key_offset, problems);
        }
        let seed = problems.ok_or_report(root.optional("seed", Item::integer)).flatten().unwrap_or(0);
        let geo = root.optional("geo", read_geo)?;

        // Params. One that cannot be read counts as 1, so that the nodes which use it can still be checked.
        let mut globals = FxHashMap::default();
        let mut params = Vec::new();
        let mut default_params = Vec::new();
        for Entry { key, key_offset, item } in param_entries {
            let components = read_param(item).map_err(|problem| problem.within(key));
            let start = default_params.len();
            default_params.extend(problems.ok_or_report(components).unwrap_or(vec![1.0]));
            globals.insert(key.clone(), Global::Param(params.len()));
            params.push(Param { name: key.clone(), offset: *key_offset, components: start..default_params.len() });
        }

        // Assets.
        let mut asset_reader = AssetReader::new(files, geo);
        let mut assets = vec![None; asset_entries.len()];
        let mut decoded_assets = DecodedAssets::new();
        let mut warnings = Vec::new();
        let mut elevation_first: Vec<(usize, &Entry)> = asset_entries.iter().enumerate().collect();
        elevation_first.sort_by_key(|(_, entry)| !is_elevation(&entry.item));
        for (index, Entry { key, item, .. }) in elevation_first {
            let asset = asset_reader.read_or_reuse(item, earlier_assets, &mut decoded_assets);
            let asset = asset.map_err(|problem| problem.within(key));
            globals.insert(key.clone(), Global::Asset(index));
            assets[index] = problems.ok_or_report(asset);
            warnings.extend(asset_reader.warnings.drain(..).map(|warning| warning.within(key)));
        }

        // Nodes and functions. The functions' names are needed first, since they hide built-in nodes.
        let names: Vec<&str> = function_entries.iter().map(|entry| entry.key.as_str()).collect();
        let function_names = FunctionNames::new(&names);
        let node_reader = NodeReader { text, function_names: &function_names };
        let body = Body::read(node_entries, &node_reader, problems);
        let functions = read_functions(function_entries, &node_reader, problems)?;
        let extent = root.optional("extent", |table| ExtentKeys::read(table, &node_reader));
        let extent = extent.map_err(|problem| problem.within(extent::TABLE_NAME))?;

        // What lies on the ground, and the exports.
        let surface = root.optional("surface", |table| SurfaceKeys::read(table, &node_reader, &body));
        let surface = problems.ok_or_report(surface.map_err(|problem| problem.within(SurfaceKeys::TABLE_NAME)));
        let materials = root.optional("materials", Materials::read)?;
        let scatter = read_scatter_layers(section("scatter")?, &node_reader, &mut asset_reader, problems);
        let exports = read_exports(section("exports")?, source, problems);

        let mut definition = Self {
            seed,
            geo: asset_reader.geo,
            is_geo_implied: asset_reader.is_centred,
            extent,
            params,
            default_params,
            assets,
            asset_paths: asset_reader.files.opened,
            decoded_assets: Arc::new(decoded_assets),
            globals,
            functions,
            function_names,
            body,
            nodes_offset: root.get("nodes").map_or(0, |nodes| nodes.offset),
            surface: surface.flatten().unwrap_or_default(),
            materials: materials.unwrap_or_default(),
            scatter,
            exports,
            warnings,
        };
        let supplied: Vec<&Entry> = asset_entries.iter().filter(|entry| is_supplied_image(&entry.key, files)).collect();
        definition.warnings.extend(definition.unused_image_warnings(&supplied));
        Ok(definition)
    }

    /// The user's function that a call of this name means, if it means one.
    pub fn function(&self, name: &str) -> Option<&UserFunction> {
        self.function_names.find(name).map(|index| &self.functions[index])
    }

    /// The indices of the nodes whose outermost call is of the built-in `visualize`.
    pub fn visualized_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.body.nodes.len()).filter(|&index| {
            let outermost_call = self.body.nodes[index].tokens.last().and_then(Token::callee);
            outermost_call.is_some_and(|callee| canonical(callee) == "visualize" && self.function(callee).is_none())
        })
    }
}

fn check_version(root: &Item) -> Result<(), Problem> {
    let Some(item) = root.get("version") else { return Ok(()) };
    let version = item.integer()?;
    if version == VERSION {
        return Ok(());
    }
    let remedy = if version > VERSION { "upgrade landform" } else { "write `version = 1`" };
    Err(item.problem(format!("this graph is version {version}, and this release reads version {VERSION}; {remedy}")))
}

/// The components of a param.
fn read_param(item: &Item) -> Result<Vec<f64>, Problem> {
    match &item.data {
        Data::Number { .. } => Ok(vec![item.number()?]),
        Data::List(components) if (2..=4).contains(&components.len()) => components.iter().map(Item::number).collect(),
        _ => Err(item.expected("a number, or a vector of 2 to 4")),
    }
}
