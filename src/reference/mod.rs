//! The evaluator that defines the world: scalar, f64, and with no optimisation.

mod assets;
mod mesher;
mod noise;

pub use mesher::mesh;

use crate::noise::octave::seed_offset;
use crate::program::{Function, Inputs, NOISE_SETTINGS, Op, Program, Step, StepId, reachable};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

/// Evaluates some of a program's values at one point after another.
#[derive(Clone)]
pub struct Evaluator<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
    order: Vec<StepId>,
    values: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, inputs: &'a Inputs, roots: &[StepId]) -> Self {
        let order = reachable(&program.steps, roots, |_| true);
        Self { program, inputs, values: vec![0.0; order.last().map_or(0, |last| last.index() + 1)], order }
    }

    pub fn evaluate(&mut self, position: DVec3) -> &Self {
        self.run_nudged(position, |_, _| {})
    }

    /// Lets `nudge` change each step's arguments first, to learn what rounding could have done.
    pub fn run_nudged(&mut self, position: DVec3, mut nudge: impl FnMut(StepId, &mut [f64])) -> &Self {
        for &id in &self.order {
            let step = self.program.step(id);
            let mut args = arguments(step, &self.values);
            nudge(id, &mut args);
            self.values[id.index()] = apply(&step.op, &args, self.inputs, position);
        }
        self
    }

    pub fn value(&self, id: StepId) -> f64 {
        self.values[id.index()]
    }
}

pub fn arguments(step: &Step<Function>, values: &[f64]) -> ArrayVec<f64, 8> {
    step.args.iter().map(|arg| values[arg.index()]).collect()
}

pub fn apply(op: &Op<Function>, args: &[f64], inputs: &Inputs, position: DVec3) -> f64 {
    let function = match op {
        Op::Constant(bits) => return f64::from_bits(*bits),
        Op::Basic(basic) => return basic.apply(args),
        Op::Intrinsic(function) => function,
    };
    match function {
        Function::Coordinate(axis) => position[*axis],
        Function::Param(index) => inputs.params[*index],
        Function::SeedOffset(axis) => seed_offset(inputs.seed, *axis),
        // libm, since the fast back ends take uniform values from here and must get the same on every platform.
        Function::Exp => libm::exp(args[0]),
        Function::Log => libm::log(args[0]),
        Function::Sin => libm::sin(args[0]),
        Function::Cos => libm::cos(args[0]),
        Function::Atan2 => libm::atan2(args[0] + 0.0, args[1] + 0.0),
        Function::Fractal(fractal) => noise::fractal(*fractal, &inputs.octaves(args), &args[NOISE_SETTINGS..]),
        Function::Cellular(measure) => {
            let (position, jitter) = args[NOISE_SETTINGS..].split_at(args.len() - NOISE_SETTINGS - 1);
            noise::cellular(*measure, &inputs.octaves(args), position, jitter[0])
        }
        Function::Mandelbrot(iterations) => noise::mandelbrot(args[0], args[1], *iterations),
        Function::Curve(curve) => assets::curve(curve, args[0]),
        Function::Texture(sampler) => assets::texture(sampler, args).clamp(f32::MIN.into(), f32::MAX.into()),
        Function::LineDistance(segments) => {
            assets::to_nearest(segments, DVec2::from_slice(args)).length().min(f32::MAX.into())
        }
        Function::LineOffset(segments, axis) => assets::to_nearest(segments, DVec2::from_slice(args))[*axis],
    }
}

/// The height at which a column first meets the ground, going down through `levels`.
pub fn top_surface(levels: &[f64], mut density: impl FnMut(f64) -> f64) -> f64 {
    let Some(first) = levels.iter().position(|&y| density(y) < 0.0) else { return levels[levels.len() - 1] };
    let (mut ground, mut air) = (levels[first], levels[first.saturating_sub(1)]);
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = ground.midpoint(air);
        *(if density(middle) < 0.0 { &mut ground } else { &mut air }) = middle;
    }
    air
}
