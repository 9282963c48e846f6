//! What a program's steps cost to evaluate, from a table of fixed figures.
//!
//! A cost is in nanoseconds for one lane, on one core of a Xeon at 2.6 GHz. Nothing is timed, so that every machine
//! gets the same costs. They are good to a factor of two or so.

use super::{Axes, Basic, Function, Op, Program, Step, StepId};

const BASIC_COST: f64 = 0.2;
/// What it costs to split one axis of a position into a noise's cell and fraction.
const NOISE_AXIS_COST: f64 = 1.2;
/// On a grid, noise that reads the plain coordinates shares most of its work, and costs this fraction.
const SHARED_NOISE_FRACTION: f64 = 0.25;

/// The cost of some roots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// For a point on its own.
    pub per_point: f64,
    /// On a grid, for each column: what reads x and z.
    pub per_column: f64,
    /// On a grid, for each sample: what reads y and another axis.
    pub per_sample: f64,
    /// Whether more than basic arithmetic varies from sample to sample, so that there may be a surface at any height.
    pub is_volumetric: bool,
}

impl Program {
    pub fn cost(&self, roots: &[StepId]) -> Cost {
        let mut cost = Cost::default();
        for step in self.varying_steps(roots) {
            let alone = step_cost(step);
            let is_shared = matches!(step.op, Op::Intrinsic(Function::Fractal(_)))
                && step.args.iter().all(|&arg| is_at_most_one_axis(self.step(arg).axes));
            let on_grid = if is_shared { SHARED_NOISE_FRACTION * alone } else { alone };
            cost.per_point += alone;
            if step.axes == Axes::XZ {
                cost.per_column += on_grid;
            } else if !is_at_most_one_axis(step.axes) {
                cost.per_sample += on_grid;
                cost.is_volumetric |= matches!(step.op, Op::Intrinsic(_));
            }
        }
        cost
    }

    /// For each of the program's names, what the steps that are traced to it cost at a point, if some roots need them.
    pub fn cost_of_each_node(&self, roots: &[StepId]) -> Vec<f64> {
        let mut costs = vec![0.0; self.names.len()];
        for step in self.varying_steps(roots) {
            costs[step.node as usize] += step_cost(step);
        }
        costs
    }

    /// The steps that some roots usually evaluate at each point, from the last to the first.
    fn varying_steps(&self, roots: &[StepId]) -> Vec<&Step<Function>> {
        let mut is_needed = vec![false; self.steps.len()];
        for root in roots {
            is_needed[root.index()] = true;
        }
        let mut steps = Vec::new();
        for (index, step) in self.steps.iter().enumerate().rev() {
            if !is_needed[index] || step.axes == Axes::NONE {
                continue;
            }
            for arg in self.likely_args(step) {
                is_needed[arg.index()] = true;
            }
            steps.push(step);
        }
        steps
    }

    /// A step's arguments, but for an arm that is seldom chosen and so seldom evaluated.
    pub fn likely_args<'a>(&self, step: &'a Step<Function>) -> impl Iterator<Item = StepId> + use<'a> {
        let has_unlikely_arm =
            step.op == Op::Basic(Basic::Select) && self.step(step.args[0]).op == Op::Intrinsic(Function::Unlikely);
        let args = step.args.iter().enumerate();
        args.filter(move |&(position, _)| !(has_unlikely_arm && position == 1)).map(|(_, &arg)| arg)
    }
}

fn is_at_most_one_axis(axes: Axes) -> bool {
    [Axes::NONE, Axes::X, Axes::Y, Axes::Z].contains(&axes)
}

fn step_cost(step: &Step<Function>) -> f64 {
    let Op::Intrinsic(function) = &step.op else { return BASIC_COST };
    match function {
        Function::Coordinate(_) | Function::Param(_) | Function::SeedOffset(_) | Function::Unlikely => BASIC_COST,
        Function::Exp | Function::Log | Function::Sin | Function::Cos | Function::Atan2 | Function::Curve(_) => 5.0,
        Function::Fractal(fractal) => {
            let dimensions = fractal.basis.dimensions();
            let octaves = if fractal.only.is_some() { 1 } else { fractal.octaves };
            let per_octave = if dimensions == 2 { 2.6 } else { 4.6 };
            NOISE_AXIS_COST * dimensions as f64 + per_octave * f64::from(octaves)
        }
        Function::Cellular(_) if step.axes.intersects(Axes::Y) => 50.0,
        Function::Cellular(_) | Function::Phasor(..) | Function::Texture(_) | Function::Map(_) => 16.0,
        Function::Mandelbrot(iterations) => 0.3 * f64::from(*iterations),
        Function::LineDistance(_) | Function::TubeDistance(_) => 40.0,
        // Both axes of an offset come from one search.
        Function::LineOffset(..) => 20.0,
        Function::PolygonDistance(_) | Function::RoadBlend(..) => 80.0,
    }
}
