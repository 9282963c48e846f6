//! The graph file: its text, expressions, types and diagnostics, and the catalog of nodes.

mod assets;
mod body;
mod builder;
pub mod catalog;
mod definition;
mod document;
mod expression;
mod loader;
mod lower;
mod param;
mod reader;
mod source;
mod value;

pub use builder::GraphBuilder;
pub use loader::Loader;
pub use param::ParamValue;

use crate::assets::Geo;
use crate::error::{Diagnostic, Error, Result, require, suggest};
use crate::program::{Axes, Function, Inputs, Program, Step, StepId};
use assets::Asset;
use definition::{Definition, Global};
use expression::Action;
use lower::Lowered;
use source::{Problem, Problems, Source};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A checked graph with its assets, params and seed. Clones share the assets.
///
/// ```
/// let mut graph = landform::Graph::parse("params.relief = 60\nnodes.height = 'relief * fbm(p.xz, size = 256)'")?;
/// graph.set_param("relief", 140.0)?;
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    pub(crate) path: Option<PathBuf>,
    loader: Arc<Loader>,
    source: Arc<Source>,
    definition: Arc<Definition>,
    inputs: Inputs,
    lowered: Arc<Lowered>,
}

impl std::fmt::Debug for Graph {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Graph").field("name", &self.source.name).field("seed", &self.seed()).finish_non_exhaustive()
    }
}

impl Graph {
    /// Reads a TOML or JSON graph and its assets. A [`Loader`] gives more control.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }

    /// Reads a graph from TOML or JSON text.
    pub fn parse(text: &str) -> Result<Self> {
        Loader::new().parse("graph", text)
    }

    /// Starts a graph in code.
    pub fn builder() -> GraphBuilder {
        GraphBuilder::default()
    }

    fn new(source: Source, loader: &Loader) -> Result<Self> {
        let mut problems = Problems::default();
        let definition = Definition::read(&source, loader, &mut problems);
        let Some(definition) = problems.keep(definition) else { return Err(source.error(problems.0)) };
        let inputs = Inputs { seed: definition.seed, params: definition.default_params.clone() };
        let lowered = lower::lower(&definition, &inputs, &mut problems).ok_or_else(|| source.error(problems.0))?;
        Ok(Self {
            path: None,
            loader: Arc::new(loader.clone()),
            source: Arc::new(source),
            definition: Arc::new(definition),
            inputs,
            lowered: Arc::new(lowered),
        })
    }

    /// The graph's text.
    pub fn source(&self) -> &str {
        &self.source.text
    }

    /// The current seed.
    pub fn seed(&self) -> i64 {
        self.inputs.seed
    }

    /// Changes the seed.
    pub fn set_seed(&mut self, seed: i64) -> Result<()> {
        self.set_inputs(Inputs { seed, ..self.inputs.clone() })
    }

    /// Each param's name and current components, in the file's order.
    pub fn params(&self) -> impl Iterator<Item = (&str, &[f64])> {
        self.definition.params.iter().map(|param| (param.name.as_str(), &self.inputs.params[param.components.clone()]))
    }

    /// Changes a param: one number, or a vector's components. On an error the graph stays as it was.
    pub fn set_param(&mut self, name: &str, value: impl Into<ParamValue>) -> Result<()> {
        self.set_params([(name, value)])
    }

    /// Changes several params at once, for those whose settings are only valid together.
    pub fn set_params<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a str, impl Into<ParamValue>)>,
    ) -> Result<()> {
        let mut inputs = self.inputs.clone();
        for (name, ParamValue(components)) in changes.into_iter().map(|(name, value)| (name, value.into())) {
            let Some(&Global::Param(index)) = self.definition.globals.get(name) else {
                let hint = suggest(name, self.params().map(|(name, _)| name));
                return Err(Error::Input(format!("{} has no param `{name}`{hint}", self.source.name)));
            };
            let slot = &mut inputs.params[self.definition.params[index].components.clone()];
            let kind = value::type_name(slot.len());
            require!(slot.len() == components.len(), "the param `{name}` is a {kind}; give it {} numbers", slot.len());
            require!(components.iter().all(|&c| document::is_finite_f32(c)), "the param `{name}` must be a finite f32");
            slot.copy_from_slice(&components);
        }
        self.set_inputs(inputs)
    }

    /// Settings are checked against the new values by lowering again. An unchanged program keeps its identity, and
    /// with it its shaders.
    fn set_inputs(&mut self, inputs: Inputs) -> Result<()> {
        if inputs == self.inputs {
            return Ok(());
        }
        let mut problems = Problems::default();
        let lowered =
            lower::lower(&self.definition, &inputs, &mut problems).ok_or_else(|| self.source.error(problems.0))?;
        if lowered.program != self.lowered.program || lowered.nodes != self.lowered.nodes {
            self.lowered = Arc::new(lowered);
        }
        self.inputs = inputs;
        Ok(())
    }

    /// The nodes' names, in the file's order.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.definition.body.nodes.iter().map(|node| node.name.as_str())
    }

    /// The names of the nodes of the type `visualize`.
    pub fn visualized(&self) -> impl Iterator<Item = &str> {
        self.visualized_indices().map(|index| self.definition.body.nodes[index].name.as_str())
    }

    fn visualized_indices(&self) -> impl Iterator<Item = usize> {
        let is_visualize =
            |name: &str| document::canonical(name) == "visualize" && self.definition.function(name).is_none();
        let last_actions = self.definition.body.nodes.iter().map(|node| node.code.last().map(|token| &token.action));
        last_actions.zip(0..).filter_map(move |(action, index)| match action {
            Some(Action::Call(call)) if is_visualize(&call.name) => Some(index),
            _ => None,
        })
    }

    /// Whether the graph has a `material` node.
    pub fn has_materials(&self) -> bool {
        self.lowered.material.is_some()
    }

    /// The asset files that the graph read.
    pub fn asset_files(&self) -> impl Iterator<Item = &Path> {
        self.definition.files.iter().filter_map(|(_, opened)| opened.as_deref())
    }

    /// What was passed over in the assets.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.source.diagnostics(self.definition.warnings.clone())
    }

    /// A warning for each node that no output reads.
    pub fn unused_node_warnings(&self) -> Vec<Diagnostic> {
        self.source.diagnostics(self.definition.unused_nodes(&self.visualized_indices().collect::<Vec<_>>()))
    }
}

/// What the rest of the crate reads.
impl Graph {
    pub(crate) fn program(&self) -> &Arc<Program> {
        &self.lowered.program
    }

    /// The same graph with more steps, which no node names.
    pub(crate) fn with_steps(&self, steps: impl Iterator<Item = Step<Function>>) -> (Self, Vec<StepId>) {
        let mut lowered = Lowered::clone(&self.lowered);
        let all = &mut Arc::make_mut(&mut lowered.program).steps;
        all.extend(steps);
        let added = (self.program().steps.len() as u32..all.len() as u32).map(StepId).collect();
        (Self { lowered: Arc::new(lowered), ..self.clone() }, added)
    }

    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Its own file and its assets'.
    pub(crate) fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.path.as_deref().into_iter().chain(self.asset_files())
    }

    /// Each asset file's path as written, and its bytes, read afresh.
    pub(crate) fn asset_bytes(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let read = |written: &str| {
            let mut bytes = Vec::new();
            let read = self.loader.open(written).and_then(|(mut file, _)| file.read_to_end(&mut bytes));
            read.map(|_| bytes).map_err(|error| Error::Read(written.into(), error))
        };
        self.definition.files.iter().map(|(written, _)| Ok((written.clone(), read(written)?))).collect()
    }

    pub(crate) fn geo(&self) -> Option<&Geo> {
        self.definition.geo.as_ref()
    }

    pub(crate) fn height(&self) -> Option<StepId> {
        self.lowered.height
    }

    pub(crate) fn material(&self) -> Option<StepId> {
        self.lowered.material
    }

    pub(crate) fn density(&self) -> Result<StepId> {
        let message = "this needs a node named `density` or `height`; add one to [nodes]";
        self.lowered.density.ok_or_else(|| self.source.error(vec![Problem::new(self.definition.nodes_at, message)]))
    }

    /// A node's components. `density` is there whenever `height` is.
    pub(crate) fn node(&self, name: &str) -> Result<Vec<StepId>> {
        match self.definition.body.by_name.get(name) {
            Some(&index) => Ok(self.lowered.nodes[index].clone()),
            None if name == "density" => Ok(vec![self.density()?]),
            None => {
                Err(Error::Input(format!("{} has no node `{name}`{}", self.source.name, suggest(name, self.nodes()))))
            }
        }
    }

    pub(crate) fn float_node(&self, name: &str) -> Result<StepId> {
        let components = self.node(name)?;
        let kind = value::type_name(components.len());
        require!(
            components.len() == 1,
            "the node `{name}` is a {kind}, and this needs a float; name a component as a node"
        );
        Ok(components[0])
    }

    /// Whether a node depends on y.
    pub(crate) fn depends_on_y(&self, id: StepId) -> bool {
        self.program().step(id).axes.meets(Axes::Y)
    }

    /// A node and those that it reads, each after all that it reads itself.
    pub(crate) fn nodes_behind(&self, name: &str) -> Vec<&str> {
        let body = &self.definition.body;
        let mut is_read = vec![false; body.nodes.len()];
        body.by_name.get(name).or(body.by_name.get("height")).into_iter().for_each(|&index| is_read[index] = true);
        body.mark_read(&mut is_read);
        body.order.iter().filter(|&&index| is_read[index]).map(|&index| body.nodes[index].name.as_str()).collect()
    }

    /// Feeds a hasher all that decides the world: the text, the params, the seed and the assets as read.
    pub(crate) fn digest(&self, hasher: &mut blake3::Hasher) {
        let mut add = |bytes: &[u8]| {
            hasher.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        };
        add(self.source.text.as_bytes());
        add(&self.inputs.seed.to_le_bytes());
        add(bytemuck::cast_slice(&self.inputs.params));
        for asset in self.definition.assets.iter().flatten() {
            match asset {
                Asset::Curve(_) => {}
                Asset::Image(image) => {
                    add(bytemuck::cast_slice(&image.size.map(|side| side as u64)));
                    add(bytemuck::cast_slice(&[image.placement.origin, image.placement.pixel_size]));
                    add(bytemuck::cast_slice(&image.pixels.values));
                }
                Asset::Lines(lines) => lines.by_half_width.iter().for_each(|(half_width, segments)| {
                    add(&half_width.to_le_bytes());
                    add(bytemuck::cast_slice(&segments.rows.values));
                }),
            }
        }
    }
}
