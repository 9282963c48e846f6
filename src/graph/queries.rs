//! What the rest of the crate asks of a [`Graph`]: its program, the steps that hold its nodes' values, and the files
//! and data that it was made from.

use super::assets::Asset;
#[cfg(feature = "preview")]
use super::lower::Lowered;
use super::source::Problem;
use super::value::type_name;
use super::{Graph, LinesForm, Loader};
use crate::assets::{Geo, Image};
use crate::error::{Error, Result, require, suggest};
#[cfg(feature = "preview")]
use crate::program::Function;
#[cfg(any(feature = "preview", feature = "world"))]
use crate::program::Step;
use crate::program::{Axes, Inputs, Program, StepId};
#[cfg(feature = "world")]
use crate::program::{Basic, Op};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

impl Graph {
    pub(crate) fn program(&self) -> &Arc<Program> {
        &self.lowered.program
    }

    /// The current seed and params.
    pub(crate) fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// A copy of the graph with steps appended to its program, and the ids of those steps. No node names them.
    #[cfg(feature = "preview")]
    pub(crate) fn with_steps(&self, steps: impl Iterator<Item = Step<Function>>) -> (Self, Vec<StepId>) {
        let mut lowered = Lowered::clone(&self.lowered);
        let program = Arc::make_mut(&mut lowered.program);
        let first_added = program.steps.len() as u32;
        program.steps.extend(steps);
        let added = (first_added..program.steps.len() as u32).map(StepId).collect();
        (Self { lowered: Arc::new(lowered), ..self.clone() }, added)
    }

    /// A copy in which no other node has the same step as the density, the `height` node or the `material` node.
    ///
    /// Equal expressions share a step, but a world's edits apply to those three alone.
    #[cfg(feature = "world")]
    pub(crate) fn with_distinct_outputs(&self) -> Self {
        let mut graph = self.clone();
        let terrain = [self.density().ok(), self.height()];
        let material = self.float_node("material").ok();
        for (index, name) in self.nodes().enumerate() {
            for (component, &step) in self.lowered.nodes[index].iter().enumerate() {
                let is_shared = terrain.contains(&Some(step)) || (Some(step) == material && name != "material");
                if is_shared && !["density", "height"].contains(&name) {
                    let lowered = Arc::make_mut(&mut graph.lowered);
                    let steps = &mut Arc::make_mut(&mut lowered.program).steps;
                    lowered.nodes[index][component] = StepId(steps.len() as u32);
                    // The greater of a value and itself is that value.
                    let args = [step, step].into_iter().collect();
                    steps.push(Step { op: Op::Basic(Basic::Max), args, ..self.program().step(step).clone() });
                }
            }
        }
        graph
    }

    /// The step of the `height` node, if the terrain is no more than that: if there is no `density` node.
    pub(crate) fn plain_height(&self) -> Option<StepId> {
        self.height().filter(|_| self.definition.body.find("density").is_none())
    }

    /// The step of the `height` node, if there is one.
    pub(crate) fn height(&self) -> Option<StepId> {
        self.lowered.height
    }

    /// The step that gives the material as a whole number from 0 to 255, if there is a `material` node.
    pub(crate) fn material(&self) -> Option<StepId> {
        self.lowered.material
    }

    /// The step of the `density` node, or else of `y - height`. It is an error if the graph has neither node.
    pub(crate) fn density(&self) -> Result<StepId> {
        self.lowered.density.ok_or_else(|| {
            let message = "this needs a node named `density` or `height`; add one to [nodes]";
            self.source.error(vec![Problem::new(self.definition.nodes_offset, message)])
        })
    }

    /// The step of each of a node's components. A graph with a `height` node also answers to `density`.
    pub(crate) fn node(&self, name: &str) -> Result<Vec<StepId>> {
        if let Some(index) = self.definition.body.find(name) {
            return Ok(self.lowered.nodes[index].clone());
        }
        if name == "density" {
            return Ok(vec![self.density()?]);
        }
        let hint = suggest(name, self.nodes());
        Err(Error::Input(format!("{} has no node `{name}`{hint}", self.source.name)))
    }

    /// The step of a node that must be a float.
    pub(crate) fn float_node(&self, name: &str) -> Result<StepId> {
        let components = self.node(name)?;
        require!(
            components.len() == 1,
            "the node `{name}` is a {}, and this needs a float; name a component as a node",
            type_name(components.len())
        );
        Ok(components[0])
    }

    pub(crate) fn depends_on_y(&self, id: StepId) -> bool {
        self.program().step(id).axes.intersects(Axes::Y)
    }

    /// The names of a node and of all the nodes that it reads, each after those that it reads itself.
    ///
    /// A name that is no node's stands for `height`, from which a missing `density` is derived.
    #[cfg(feature = "gpu")]
    pub(crate) fn node_and_dependencies(&self, name: &str) -> Vec<&str> {
        let body = &self.definition.body;
        let start = body.find(name).or(body.find("height"));
        let is_reachable = body.reachable_from(start.as_slice());
        body.order.iter().filter(|&&index| is_reachable[index]).map(|&index| body.nodes[index].name.as_str()).collect()
    }

    /// Where the world lies on Earth, if the graph has a `[geo]` table or elevation that implies one.
    pub(crate) fn geo(&self) -> Option<&Geo> {
        self.definition.geo.as_ref()
    }

    /// The images of its assets, in the file's order.
    pub(crate) fn images(&self) -> impl Iterator<Item = &Image> {
        self.definition.assets.iter().filter_map(|asset| match asset {
            Some(Asset::Image(asset)) => Some(&*asset.image),
            _ => None,
        })
    }

    /// The graph's own file, and then its assets' files.
    pub(crate) fn files_read(&self) -> impl Iterator<Item = &Path> {
        self.path.as_deref().into_iter().chain(self.asset_files())
    }

    /// Reads each asset file again, and gives its bytes under its path as the graph writes it.
    ///
    /// Given these through [`Loader::file`], the graph's text loads on any machine.
    ///
    /// # Errors
    ///
    /// [`Error::Read`] if a file has gone, and [`Error::Input`] if one has changed since the graph was loaded.
    pub fn asset_bytes(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let bytes_by_path = self.read_asset_files()?;
        if !bytes_by_path.is_empty() {
            self.check_assets_unchanged(&bytes_by_path)?;
        }
        Ok(bytes_by_path)
    }

    /// Loads the graph again from these files alone, and fails unless that gives the same world.
    pub(crate) fn check_assets_unchanged(&self, files: &BTreeMap<String, Vec<u8>>) -> Result<()> {
        let mut reloaded = Loader::holding_only(files).parse(self.name(), self.source())?;
        reloaded.set_inputs(self.inputs.clone())?;
        let digest_of = |graph: &Self| {
            let mut hasher = blake3::Hasher::new();
            graph.digest(graph.source(), LinesForm::Points, &mut hasher);
            hasher.finalize()
        };
        require!(
            digest_of(&reloaded) == digest_of(self),
            "an asset has changed since the graph was loaded; load it again"
        );
        Ok(())
    }

    pub(crate) fn read_asset_files(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut bytes_by_path = BTreeMap::new();
        for path in &self.definition.asset_paths {
            let written = &path.as_written;
            let bytes = self.files.read_again(path).map_err(|error| Error::Read(written.into(), error))?;
            bytes_by_path.insert(written.clone(), bytes);
        }
        Ok(bytes_by_path)
    }
}
