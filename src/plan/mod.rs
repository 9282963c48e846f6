//! Compiles a [`Program`] of real numbers to a [`Plan`] of f32 operations, sorted by how often they must run.
//!
//! 1. `precision` decides which steps need a *double-float*, an unevaluated sum of two f32, far from the origin.
//! 2. `expand` writes each of the program's steps to a new tape, as f32 arithmetic and [`Kernel`]s.
//! 3. `schedule` drops the dead steps, and sorts the rest into *stages* by the axes that they depend on. A value that
//!    a later stage reads gets a *slot*, and any other value gets a *register*. `gates` finds the steps that can
//!    usually be skipped.
//!
//! A plan of *values* computes its roots at a point. A plan of *bounds* computes, by interval arithmetic, an interval
//! that holds all of a root's values within a box. One expansion gives both: it always works on intervals, and a point
//! is an interval whose ends are the same step.
//!
//! A plan is the same for every back end and for both arithmetic modes. The params, the seed and the maps are not part
//! of it: [`Plan::bind`] turns them into data.

mod allocate;
mod double_bounds;
mod double_float;
mod elementary;
mod expand;
mod gates;
mod interval;
mod kernel;
mod lookups;
mod noise;
mod number;
mod octaves;
mod precision;
mod schedule;
mod stage;
mod tables;
#[cfg(test)]
mod tests;

pub use allocate::Location;
pub use kernel::{Kernel, OctaveRange};
pub use schedule::Schedule;
pub use stage::{PerStage, Stage};
pub use tables::{BoundTables, MapTable, TableId};

use crate::noise::Octave;
use crate::program::{Inputs, Program, StepId};
use crate::reference::Evaluator;
use crate::simd::to_double_float;
use expand::Domain;
use glam::DVec3;
use kernel::{End, Input, Part};
use octaves::OctaveTable;
use std::sync::Arc;

/// Some roots of a program, as scheduled f32 operations.
pub struct Plan {
    pub program: Arc<Program>,
    pub schedule: Schedule,
    /// The tables of map nodes that it reads.
    pub map_tables: Vec<MapTable>,
    octaves: OctaveTable,
}

/// A plan's run-time data for one choice of params and seed.
pub struct Bindings {
    /// The contents of the first slots of [`Stage::Uniform`].
    pub uniforms: Vec<f32>,
    /// The octaves of all of the plan's noises. An [`OctaveRange`] indexes them.
    pub octaves: Vec<Octave>,
    pub tables: BoundTables,
}

impl Plan {
    /// A plan with one output for each root: its value at a point.
    pub fn values(program: &Arc<Program>, roots: &[StepId]) -> Self {
        expand::plan(program, roots, Domain::Point)
    }

    /// A plan with two outputs, a min and a max. They bound all that [`Plan::values`] can give for `root` in a box.
    pub fn bounds(program: &Arc<Program>, root: StepId) -> Self {
        expand::plan(program, &[root], Domain::Box)
    }

    /// A plan of bounds that is tighter than [`Plan::bounds`], because it takes [`Plan::column_ranges`] as inputs.
    pub fn bounds_over_columns(program: &Arc<Program>, root: StepId) -> Self {
        expand::plan(program, &[root], Domain::BoxOverColumns)
    }

    /// The program's steps whose *column ranges* the plan needs.
    ///
    /// Such a step reads only x and z, and its range is its measured min and max over the box's columns. The ranges go
    /// in the first slots of [`Stage::Column`], two slots for each.
    pub fn column_ranges(&self) -> Vec<StepId> {
        let mut steps = Vec::new();
        for input in &self.schedule.inputs[Stage::Column] {
            if let Input::ColumnRange { step, end: End::Min } = *input {
                steps.push(step);
            }
        }
        steps
    }

    /// The length of [`Bindings::octaves`].
    #[cfg(feature = "gpu")]
    pub fn octave_count(&self) -> usize {
        self.octaves.octave_count()
    }

    /// Evaluates the program's uniform steps, in f64, for some params and a seed. The inputs must hold the plan's maps.
    pub fn bind(&self, inputs: &Inputs) -> Bindings {
        let mut uniform_inputs = Vec::new();
        for input in &self.schedule.inputs[Stage::Uniform] {
            if let Input::Uniform { step, part } = *input {
                uniform_inputs.push((step, part));
            }
        }
        let mut roots: Vec<StepId> = uniform_inputs.iter().map(|&(step, _)| step).collect();
        roots.extend(self.octaves.setting_steps());

        let mut evaluator = Evaluator::new(&self.program, inputs, &roots);
        // None of these roots reads the position.
        let values = evaluator.evaluate(DVec3::ZERO);

        let mut uniforms = Vec::with_capacity(uniform_inputs.len());
        for (step, part) in uniform_inputs {
            let [high, low] = to_double_float(values.value(step));
            uniforms.push(match part {
                Part::High => high,
                Part::Low => low,
            });
        }
        let tables = BoundTables::new(&self.map_tables, inputs);
        Bindings { uniforms, octaves: self.octaves.bind(inputs, values), tables }
    }
}

/// The three plans that a search for a density's surface needs.
pub struct DensityPlans {
    /// Computes the roots, followed by the steps whose column ranges `block_bounds` needs.
    pub values: Arc<Plan>,
    /// The number of outputs of `values` that are roots.
    pub root_count: usize,
    /// Bounds the density over a box whose columns have been evaluated.
    pub block_bounds: Arc<Plan>,
    /// Bounds the density over any box.
    pub box_bounds: Arc<Plan>,
}

impl DensityPlans {
    /// Plans some roots, the first of which is the density.
    pub fn new(program: &Arc<Program>, roots: &[StepId]) -> Self {
        let density = roots[0];
        let block_bounds = Plan::bounds_over_columns(program, density);
        let outputs = [roots, &block_bounds.column_ranges()].concat();
        Self {
            values: Arc::new(Plan::values(program, &outputs)),
            root_count: roots.len(),
            block_bounds: Arc::new(block_bounds),
            box_bounds: Arc::new(Plan::bounds(program, density)),
        }
    }
}
