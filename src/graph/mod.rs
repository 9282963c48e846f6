//! From the text of a graph file to a [`Program`](crate::program::Program).
//!
//! A *graph* is what the user writes. Its *nodes* are named expressions, its *params* are numbers that can change
//! without a new shader, and its *assets* are curves, images and lines. A *program* is the same graph as scalar
//! operations on real numbers, which every back end starts from. This module is the compiler between the two:
//!
//! ```text
//! text ── parse ──▶ Item ── check ──▶ Definition ── lower ──▶ Lowered
//!                   a tree of         postfix tokens          the program, and
//!                   TOML or JSON      for each node           each node's steps
//! ```
//!
//! 1. **Parse.** `document` reads TOML or JSON into one kind of tree, which remembers where everything was written.
//! 2. **Check.** `definition` walks that tree, and checks its keys and names. `reader` and `expression` turn each node
//!    into the tokens of `token`. `body` sorts the nodes, with `order`, and refuses cycles. `function` reads the user's
//!    functions, `extent` reads the extent, and `assets` decodes the assets.
//!    `tables` reads the surface, the materials, the scatter layers and the exports. Those and the extent hold
//!    their expressions as `key`s.
//! 3. **Lower.** `lower` runs the tokens on a stack of the values of `value`. That checks their types, inlines
//!    functions, splits vectors into components, and writes the program. `catalog` says what each built-in node writes.
//!
//! A new param or seed repeats only the last phase. All phases report errors as the `Problem`s of `source`, and match
//! names by the rules in `names`.
//!
//! A [`Graph`] holds the result. Users make one with `loader` or `builder`, and set its params with the type in
//! `param`. The rest of the crate reads it through `queries` and `surface`. `cost` and `summary` estimate its
//! times, and `unused` finds the parts that make no difference. `tests` has small examples of all this.

mod assets;
mod body;
mod builder;
pub mod catalog;
mod cost;
mod definition;
mod digest;
mod document;
mod expression;
mod extent;
mod function;
mod key;
mod loader;
mod lower;
mod names;
mod order;
mod param;
mod queries;
mod reader;
mod source;
mod summary;
mod surface;
mod tables;
#[cfg(test)]
mod tests;
mod token;
mod unused;
mod value;

pub use builder::GraphBuilder;
pub use digest::LinesForm;
pub use loader::Loader;
pub use lower::{ScatterLayer, Water, WaterShape};
pub use param::ParamValue;
pub use summary::NodeSummary;
pub use tables::SavedExport;

use crate::assets::{AssetFiles, Geo};
use crate::error::{Diagnostic, Error, Result, require, suggest};
use crate::grid::Extent;
use crate::program::{Inputs, StepId};
use crate::reference::Evaluator;
use assets::DecodedAssets;
use definition::{Definition, Global};
use document::is_finite_f32;
use glam::{DVec2, DVec3};
use lower::{Lowered, lower};
use source::{Problems, Source};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use value::type_name;

/// A checked graph with its assets, params and seed. Clones share the assets.
///
/// ```
/// let mut graph = landform::Graph::parse("params.relief = 60\nnodes.height = 'relief * fbm(p.xz, size = 256)'")?;
/// graph.set_param("relief", 140.0)?;
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone)]
pub struct Graph {
    /// The graph file or world file that the text came from, if any.
    pub(crate) path: Option<PathBuf>,
    files: Arc<AssetFiles>,
    source: Arc<Source>,
    definition: Arc<Definition>,
    /// The current seed and params.
    inputs: Inputs,
    lowered: Arc<Lowered>,
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

    /// Parses, checks and lowers a graph's text.
    fn compile(source: Source, files: &AssetFiles, earlier: &DecodedAssets) -> Result<Self> {
        let source = Arc::new(source);
        let mut problems = Problems::default();
        let definition = Definition::read(&source, files, earlier, &mut problems);
        let Some(definition) = problems.ok_or_report(definition) else {
            return Err(source.error(problems.into_vec()));
        };

        // A definition with problems is lowered all the same, so that its type errors are reported with them.
        let inputs = Inputs::new(definition.seed, definition.default_params.clone());
        let Some(lowered) = lower(&definition, &inputs, &mut problems) else {
            return Err(source.error(problems.into_vec()));
        };

        Ok(Self {
            path: None,
            files: Arc::new(files.clone()),
            source,
            definition: Arc::new(definition),
            inputs,
            lowered: Arc::new(lowered),
        })
    }

    /// What errors call the graph: its path, or the name that it was given.
    pub fn name(&self) -> &str {
        &self.source.name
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

    /// Changes several params at once, for values that are only valid together.
    pub fn set_params<'a>(
        &mut self,
        changes: impl IntoIterator<Item = (&'a str, impl Into<ParamValue>)>,
    ) -> Result<()> {
        let mut inputs = self.inputs.clone();
        for (name, value) in changes {
            let ParamValue(components) = value.into();
            self.write_param(name, &components, &mut inputs)?;
        }
        self.set_inputs(inputs)
    }

    /// Goes back to the seed and the params that the graph's text gives.
    #[doc(hidden)]
    pub fn reset_seed_and_params(&mut self) -> Result<()> {
        self.set_inputs(Inputs::new(self.definition.seed, self.definition.default_params.clone()))
    }

    /// Checks a param's new components, and writes them into `inputs`.
    fn write_param(&self, name: &str, components: &[f64], inputs: &mut Inputs) -> Result<()> {
        let Some(&Global::Param(index)) = self.definition.globals.get(name) else {
            let hint = suggest(name, self.params().map(|(name, _)| name));
            return Err(Error::Input(format!("{} has no param `{name}`{hint}", self.source.name)));
        };
        let range = self.definition.params[index].components.clone();
        let size = range.len();
        require!(components.len() == size, "the param `{name}` is a {}; give it {size} numbers", type_name(size));
        require!(components.iter().copied().all(is_finite_f32), "the param `{name}` must be a finite f32");
        inputs.params[range].copy_from_slice(components);
        Ok(())
    }

    /// Adopts a new seed and params, unless they make some node's setting invalid.
    fn set_inputs(&mut self, inputs: Inputs) -> Result<()> {
        if inputs == self.inputs {
            return Ok(());
        }
        // Lowering checks the settings against the new values. A few, such as `octaves`, also shape the program.
        let mut problems = Problems::default();
        let Some(mut lowered) = lower(&self.definition, &inputs, &mut problems) else {
            return Err(self.source.error(problems.into_vec()));
        };
        // An unchanged program stays in its `Arc`, so that caches of plans and shaders know it by its address.
        if lowered.program == self.lowered.program {
            lowered.program = self.lowered.program.clone();
        }
        self.lowered = Arc::new(lowered);
        self.inputs = inputs;
        Ok(())
    }

    /// Where the terrain lies with the current params, if the graph has an `[extent]`.
    pub fn extent(&self) -> Option<Extent> {
        let steps = self.lowered.program.extent?;
        let mut evaluator = Evaluator::new(&self.lowered.program, &self.inputs, &steps.all());
        evaluator.evaluate(DVec3::ZERO);
        let pair = |ids: [StepId; 2]| DVec2::from(ids.map(|id| evaluator.value(id)));
        Some(Extent {
            min: pair(steps.min),
            max: pair(steps.max),
            cell: evaluator.value(steps.cell),
            size: pair(steps.size).as_uvec2().into(),
        })
    }

    /// The nodes' names, in the file's order.
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.definition.body.nodes.iter().map(|node| node.name.as_str())
    }

    /// A node's number of components: 1 for a float, and from 2 to 4 for a vector. It is `None` for an unknown name.
    pub fn components(&self, node: &str) -> Option<usize> {
        self.definition.body.find(node).map(|index| self.lowered.nodes[index].len())
    }

    /// The names of the nodes of the type `visualize`.
    pub fn visualized(&self) -> impl Iterator<Item = &str> {
        self.definition.visualized_nodes().map(|index| self.definition.body.nodes[index].name.as_str())
    }

    /// Whether the graph has a `material` node, or a `material` in its `[surface]`.
    pub fn has_materials(&self) -> bool {
        self.lowered.material.is_some() || self.lowered.surface.material.is_some()
    }

    /// The graph's `[exports]`, in the file's order.
    pub fn exports(&self) -> &[SavedExport] {
        &self.definition.exports
    }

    /// The `[geo]` table, in TOML, that a graph without one has taken from its elevation.
    ///
    /// Paste it into the graph to keep the world in place when the elevation changes.
    pub fn implied_geo(&self) -> Option<String> {
        self.geo().filter(|_| self.definition.is_geo_implied).map(Geo::to_toml)
    }

    /// The asset files that the graph read, sidecars included.
    pub fn asset_files(&self) -> impl Iterator<Item = &Path> {
        self.definition.asset_paths.iter().filter_map(|path| path.on_disk.as_deref())
    }

    /// Warnings about the assets: parts of them that were skipped, or that may not be read as intended.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.source.diagnostics(self.definition.warnings.clone())
    }

    /// A warning for each node that no output reads.
    pub fn unused_node_warnings(&self) -> Vec<Diagnostic> {
        self.source.diagnostics(self.definition.unused_node_warnings())
    }

    /// A warning for each param that no formula names.
    pub fn unused_param_warnings(&self) -> Vec<Diagnostic> {
        self.source.diagnostics(self.definition.unused_param_warnings())
    }
}
