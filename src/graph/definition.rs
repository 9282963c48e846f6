//! Everything in a graph file, read and checked for shape. Types are checked when it is lowered.

use super::assets::{Asset, AssetReader, read_geo};
use super::body::{Body, dependency_order, describe_cycle};
use super::document::{self, Entry, Item, Value, canonical};
use super::expression::{Action, Token};
use super::loader::Loader;
use super::reader::NodeReader;
use super::source::{Problem, Problems, Source};
use crate::assets::Geo;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::path::PathBuf;

const VERSION: i64 = 1;
const SECTIONS: [&str; 7] = ["version", "seed", "params", "assets", "nodes", "functions", "geo"];
pub const OUTPUTS: [&str; 3] = ["density", "height", "material"];
pub const RESERVED: [&str; 5] = ["x", "y", "z", "p", "pi"];

pub struct Param {
    pub name: String,
    /// Where its components lie among all params'.
    pub components: Range<usize>,
}

pub struct UserFunction {
    pub name: String,
    pub at: usize,
    pub inputs: Vec<String>,
    pub body: Body,
    pub output: Vec<Token>,
}

/// What a name outside any body stands for.
#[derive(Clone, Copy)]
pub enum Global {
    Param(usize),
    Asset(usize),
}

#[derive(Default)]
pub struct Definition {
    pub seed: i64,
    pub geo: Option<Geo>,
    pub params: Vec<Param>,
    pub default_params: Vec<f64>,
    /// `None` where an asset could not be read.
    pub assets: Vec<Option<Asset>>,
    pub globals: FxHashMap<String, Global>,
    pub functions: Vec<UserFunction>,
    /// By exact name, and by canonical name where that is free.
    function_names: FxHashMap<String, usize>,
    pub body: Body,
    /// Where `[nodes]` starts.
    pub nodes_at: usize,
    /// The assets' paths, as written and, unless they are in memory, as opened.
    pub files: Vec<(String, Option<PathBuf>)>,
    pub warnings: Vec<Problem>,
}

impl Definition {
    /// Fails only where nothing more can be learned. Other problems are collected.
    pub fn read(source: &Source, loader: &Loader, problems: &mut Problems) -> Result<Self, Problem> {
        let root = document::parse(&source.text)?;
        if let Some(version) = root.get("version").filter(|version| version.integer().ok() != Some(VERSION)) {
            let number = version.integer()?;
            let remedy = if number > VERSION { "upgrade landform" } else { "write `version = 1`" };
            return Err(version.problem(format!(
                "this graph is version {number}, and this release reads version {VERSION}; {remedy}"
            )));
        }
        root.only(&SECTIONS)?;
        let section = |name| root.optional(name, Item::entries).map(Option::unwrap_or_default);
        let [params, assets, nodes, functions] = ["params", "assets", "nodes", "functions"].map(section);
        let (params, assets, nodes, functions) = (params?, assets?, nodes?, functions?);
        check_names(params.iter().chain(assets).chain(nodes).map(|entry| (&entry.key, entry.at)), problems);

        let mut definition = Self {
            seed: problems.keep(root.optional("seed", Item::integer)).flatten().unwrap_or(0),
            geo: root.optional("geo", read_geo)?,
            nodes_at: root.get("nodes").map_or(0, |nodes| nodes.at),
            ..Self::default()
        };
        params.iter().for_each(|entry| definition.add_param(entry, problems));
        definition.add_assets(assets, loader, problems);

        let exact = functions.iter().map(|entry| entry.key.clone()).zip(0..);
        definition.function_names = exact.clone().map(|(name, index)| (canonical(&name), index)).chain(exact).collect();
        let reader = NodeReader { source: &source.text, is_function: &|name| definition.function(name).is_some() };
        let body = Body::new(nodes, &reader, problems);
        let function =
            |entry: &Entry| read_function(entry, &reader, problems).map_err(|problem| problem.within(&entry.key));
        let functions = functions.iter().map(function).collect::<Result<_, _>>()?;
        (definition.body, definition.functions) = (body, functions);
        definition.refuse_recursion()?;
        Ok(definition)
    }

    pub fn function(&self, name: &str) -> Option<usize> {
        if self.function_names.is_empty() {
            return None;
        }
        self.function_names.get(name).or_else(|| self.function_names.get(&canonical(name))).copied()
    }

    fn add_param(&mut self, Entry { key, item, .. }: &Entry, problems: &mut Problems) {
        let values = match &item.value {
            Value::Number(..) => item.number().map(|number| vec![number]),
            Value::List(items) if (2..=4).contains(&items.len()) => items.iter().map(Item::number).collect(),
            _ => Err(item.expected("a number, or a vector of 2 to 4")),
        };
        let start = self.default_params.len();
        self.default_params.extend(problems.keep(values.map_err(|problem| problem.within(key))).unwrap_or(vec![1.0]));
        self.globals.insert(key.clone(), Global::Param(self.params.len()));
        self.params.push(Param { name: key.clone(), components: start..self.default_params.len() });
    }

    fn add_assets(&mut self, entries: &[Entry], loader: &Loader, problems: &mut Problems) {
        let mut reader = AssetReader { loader, geo: self.geo.as_ref(), files: Vec::new(), warnings: Vec::new() };
        for Entry { key, item, .. } in entries {
            self.globals.insert(key.clone(), Global::Asset(self.assets.len()));
            self.assets.push(problems.keep(reader.read(item).map_err(|problem| problem.within(key))));
            self.warnings.extend(reader.warnings.drain(..).map(|warning| warning.within(key)));
        }
        self.files = reader.files;
    }

    fn refuse_recursion(&self) -> Result<(), Problem> {
        let callees = |function: &UserFunction| {
            let code = function.body.nodes.iter().flat_map(|node| &node.code).chain(&function.output);
            code.filter_map(
                |token| if let Action::Call(call) = &token.action { self.function(&call.name) } else { None },
            )
            .collect()
        };
        let mut found = Ok(());
        dependency_order(&self.functions.iter().map(callees).collect::<Vec<_>>(), |cycle| {
            let (first, path) = (&self.functions[cycle[0]], describe_cycle(cycle, |index| &self.functions[index].name));
            let message = format!("recursion is not allowed: {path}; a function hides a built-in node of its name");
            found = Err(Problem::new(first.at, message).within(&first.name));
        });
        found
    }

    /// Warnings for the nodes that no output and no `visualize` node reads.
    pub fn unused_nodes(&self, visualized: &[usize]) -> Vec<Problem> {
        let outputs = OUTPUTS.iter().filter_map(|name| self.body.by_name.get(*name));
        let mut is_used = vec![false; self.body.nodes.len()];
        outputs.chain(visualized).for_each(|&index| is_used[index] = true);
        self.body.mark_read(&mut is_used);
        let message = "this node is unused: no output reads it, so only `--node` can show it";
        let unused = self.body.nodes.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        unused.map(|(node, _)| Problem::new(node.at, message).within(&node.name)).collect()
    }
}

fn read_function(entry: &Entry, reader: &NodeReader, problems: &mut Problems) -> Result<UserFunction, Problem> {
    let item = &entry.item;
    item.only(&["inputs", "nodes", "output"])?;
    let inputs = item.optional("inputs", Item::list)?.unwrap_or_default();
    let names = inputs.iter().map(|input| input.text().map(String::from)).collect::<Result<Vec<_>, _>>()?;
    let nodes = item.optional("nodes", Item::entries)?.unwrap_or_default();
    let input_places = names.iter().zip(inputs.iter().map(|input| input.at));
    check_names(input_places.chain(nodes.iter().map(|node| (&node.key, node.at))), problems);
    let output = problems.keep(reader.read(item.required("output")?).map_err(|problem| problem.within(&entry.key)));
    let body = Body::new(nodes, reader, problems);
    Ok(UserFunction { name: entry.key.clone(), at: entry.at, inputs: names, body, output: output.unwrap_or_default() })
}

/// The names of one namespace must differ, and leave the position's alone.
fn check_names<'a>(names: impl Iterator<Item = (&'a String, usize)>, problems: &mut Problems) {
    let mut seen = rustc_hash::FxHashSet::default();
    for (name, at) in names {
        let message = match name.as_str() {
            name if RESERVED.contains(&name) => "x, y, z, p and pi are reserved names; rename this",
            _ if !seen.insert(name) => "this name is used twice; params, assets, nodes and inputs share their names",
            _ => continue,
        };
        problems.0.push(Problem::new(at, message).within(name));
    }
}
