//! The scalar intermediate representation that a graph is lowered to.
//!
//! - A *tape* is a hash-consed list of operations in SSA form, and a *step* is one operation on it.
//! - An *intrinsic* is an operation beyond [`Basic`] arithmetic. Each kind of tape has its own set of them.
//! - A *program* is a graph as a tape of operations on real numbers. Its intrinsics are the [`Function`]s.
//! - A *map node* is an operation on a whole map, such as erosion. It is no step, but steps read its results.
//! - A *root* is a step whose value a job asks for.
//!
//! A [`Program`] cannot be invalid. Its types have been checked, and its guards, such as the one against a division by
//! zero, are steps like any other. So a back end only has to implement the operations.

mod axes;
mod cost;
mod expr;
mod function;
mod map;
mod op;
mod tape;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use axes::Axes;
pub use expr::Expr;
pub use function::{Filter, Function, NOISE_SETTINGS, Sampler};
pub use map::{ErosionSteps, ExtentSteps, MapKind, MapNode, MapOutput, MapPins, MapSampler};
pub use op::{Basic, Intrinsic, Op};
pub use tape::{MAX_ARGS, Step, StepId, Tape, reachable, reachable_by_id};

use crate::assets::{Image, Shared};
use crate::noise::OctaveSettings;

/// A graph as scalar operations on real numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub steps: Vec<Step<Function>>,
    /// The names of the user's nodes, indexed by [`Step::node`].
    pub names: Vec<String>,
    /// The params' values in the graph file. They hint at which params are far positions, and never change.
    pub default_params: Vec<f64>,
    pub extent: Option<ExtentSteps>,
    /// The map nodes, no two of which are equal. The pins of each read only earlier ones.
    pub maps: Vec<MapNode>,
}

impl Program {
    pub fn step(&self, id: StepId) -> &Step<Function> {
        &self.steps[id.index()]
    }

    /// The indices of the map nodes that some roots read. Those that only their pins read are left out.
    pub fn maps_read_by(&self, roots: &[StepId]) -> Vec<usize> {
        let mut maps = Vec::new();
        if self.maps.is_empty() {
            return maps;
        }
        for id in reachable(&self.steps, roots, |step| step.axes != Axes::NONE) {
            match &self.step(id).op {
                Op::Intrinsic(Function::Map(sampler)) => maps.push(sampler.output.map),
                Op::Intrinsic(Function::RoadBlend(_, map)) => maps.push(*map),
                _ => {}
            }
        }
        maps.sort_unstable();
        maps.dedup();
        maps
    }
}

/// The seed and the params, which can change while a program stays the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub seed: i64,
    /// The components of all params, one after another.
    pub params: Vec<f64>,
    /// The outputs of each map node. A graph's own inputs have none: a generator adds those that a job's roots read.
    pub maps: Vec<Vec<Shared<Image>>>,
}

impl Inputs {
    pub fn new(seed: i64, params: Vec<f64>) -> Self {
        Self { seed, params, maps: Vec::new() }
    }

    pub fn map(&self, output: MapOutput) -> &Shared<Image> {
        &self.maps[output.map][output.index]
    }

    /// Combines the seed with the first [`NOISE_SETTINGS`] arguments of a noise operation.
    pub fn octave_settings(&self, args: &[f64]) -> OctaveSettings {
        OctaveSettings {
            graph_seed: self.seed,
            seed: args[0],
            lacunarity: args[1],
            persistence: args[2],
            period: args[3],
        }
    }
}
