//! From a [`Program`] of real numbers to a [`Plan`] of f32 operations, sorted by how often they must run.
//!
//! One expansion gives both values and bounds: it works on spans, and a value is a span whose ends are the same step.
//! A plan is the same for every back end and for both arithmetic modes.

mod elementary;
mod expand;
mod interval;
mod kernel;
mod lookups;
mod noise;
mod number;
mod precision;
mod schedule;

pub use kernel::{Input, Kernel, OctaveRange};
pub use schedule::{Location, Schedule, Stage};

use crate::noise::Octave;
use crate::program::{Function, Inputs, Op, Program, StepId};
use crate::reference::Evaluator;
use expand::Domain;
use std::sync::Arc;

pub struct Plan {
    pub program: Arc<Program>,
    pub schedule: Schedule,
    /// The program's noise steps whose octaves, in a row, an [`OctaveRange`] counts through.
    noises: Vec<StepId>,
    pub octaves: usize,
}

/// A plan's run-time data for one choice of params and seed.
pub struct Bindings {
    /// The first slots of [`Stage::Uniform`].
    pub uniforms: Vec<f32>,
    pub octaves: Vec<Octave>,
}

impl Plan {
    /// Computes each root at a point.
    pub fn values(program: &Arc<Program>, roots: &[StepId]) -> Self {
        expand::plan(program, roots, Domain::Point)
    }

    /// Computes two outputs, between which lies every value that [`Plan::values`] can give for `root` within a box.
    pub fn bounds(program: &Arc<Program>, root: StepId) -> Self {
        expand::plan(program, &[root], Domain::Box)
    }

    /// The same, but tighter: it is given the true extremes of what depends on x and z alone.
    pub fn bounds_over_columns(program: &Arc<Program>, root: StepId) -> Self {
        expand::plan(program, &[root], Domain::BoxOverColumns)
    }

    /// The program's steps whose least and greatest values go in the first slots of [`Stage::Column`], in pairs.
    pub fn column_ranges(&self) -> Vec<StepId> {
        let given = |input: &Input| if let Input::ColumnRange { step, end: 0 } = *input { Some(step) } else { None };
        self.schedule.inputs[Stage::Column].iter().filter_map(given).collect()
    }

    /// Whatever depends on no coordinate is worked out here, in f64.
    pub fn bind(&self, inputs: &Inputs) -> Bindings {
        let uniform =
            |input: &Input| if let Input::Uniform { step, part } = *input { Some((step, part)) } else { None };
        let uniforms: Vec<(StepId, usize)> = self.schedule.inputs[Stage::Uniform].iter().filter_map(uniform).collect();
        let settings = |&noise: &StepId| &self.program.step(noise).args[..crate::program::NOISE_SETTINGS];
        let roots = uniforms.iter().map(|&(step, _)| step).chain(self.noises.iter().flat_map(settings).copied());
        let mut evaluator = Evaluator::new(&self.program, inputs, &roots.collect::<Vec<_>>());
        let values = evaluator.evaluate(glam::DVec3::ZERO);
        let octaves = |noise: &StepId| {
            let octaves = inputs.octaves(&settings(noise).iter().map(|&id| values.value(id)).collect::<Vec<_>>());
            match self.program.step(*noise).op {
                Op::Intrinsic(Function::Fractal(fractal)) => octaves.of_fractal(fractal),
                _ => vec![octaves.of_cellular()],
            }
        };
        Bindings {
            uniforms: uniforms
                .iter()
                .map(|&(step, part)| crate::simd::to_double_float(values.value(step))[part])
                .collect(),
            octaves: self.noises.iter().flat_map(octaves).collect(),
        }
    }
}

/// The plans for a field whose surface is wanted.
pub struct DensityPlans {
    /// Its outputs are the roots, and then the givens of `block_bounds`.
    pub values: Arc<Plan>,
    pub root_count: usize,
    /// Bounds the first root over boxes whose columns have been evaluated.
    pub block_bounds: Arc<Plan>,
    /// Bounds it over any box.
    pub box_bounds: Arc<Plan>,
}

impl DensityPlans {
    /// The first root is the density.
    pub fn new(program: &Arc<Program>, roots: &[StepId]) -> Self {
        let block_bounds = Plan::bounds_over_columns(program, roots[0]);
        let values = Plan::values(program, &[roots, &block_bounds.column_ranges()].concat());
        let [values, block_bounds, box_bounds] = [values, block_bounds, Plan::bounds(program, roots[0])].map(Arc::new);
        Self { values, root_count: roots.len(), block_bounds, box_bounds }
    }
}
