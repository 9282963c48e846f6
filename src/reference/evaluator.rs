//! Interprets a program in f64. [`apply`] is the definition of each operation.

use super::{assets, noise};
use crate::assets::GradeTable;
use crate::noise::octave::seed_offset;
use crate::program::{Function, Inputs, MAX_ARGS, MapOutput, NOISE_SETTINGS, Op, Program, Step, StepId, reachable};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

/// Evaluates some roots of a program at one point after another.
#[derive(Clone)]
pub struct Evaluator<'a> {
    program: &'a Program,
    inputs: &'a Inputs,
    /// The roots and the steps that they read, in tape order.
    order: Vec<StepId>,
    /// The values at the latest point, indexed by step.
    values: Vec<f64>,
}

impl<'a> Evaluator<'a> {
    pub fn new(program: &'a Program, inputs: &'a Inputs, roots: &[StepId]) -> Self {
        let order = reachable(&program.steps, roots, |_| true);
        let step_count = order.last().map_or(0, |last| last.index() + 1);
        Self { program, inputs, order, values: vec![0.0; step_count] }
    }

    /// Evaluates the roots at a position. Read them with [`Evaluator::value`].
    pub fn evaluate(&mut self, position: DVec3) -> &Self {
        self.evaluate_perturbed(position, |_, _| {})
    }

    /// Evaluates the roots, but lets `nudge` change each step's arguments first, to learn what rounding could do.
    pub fn evaluate_perturbed(&mut self, position: DVec3, mut nudge: impl FnMut(StepId, &mut [f64])) -> &Self {
        for &id in &self.order {
            let step = self.program.step(id);
            let mut args = arguments(step, &self.values);
            nudge(id, &mut args);
            self.values[id.index()] = apply(&step.op, &args, self.inputs, position);
        }
        self
    }

    /// The value at the latest point of a root, or of a step that a root reads.
    pub fn value(&self, id: StepId) -> f64 {
        self.values[id.index()]
    }
}

/// The values of a step's arguments. `values` is indexed by step.
pub fn arguments(step: &Step<Function>, values: &[f64]) -> ArrayVec<f64, MAX_ARGS> {
    step.args.iter().map(|arg| values[arg.index()]).collect()
}

/// Evaluates one operation at a position.
pub fn apply(op: &Op<Function>, args: &[f64], inputs: &Inputs, position: DVec3) -> f64 {
    match op {
        Op::Constant(bits) => f64::from_bits(*bits),
        Op::Basic(basic) => basic.apply(args),
        Op::Intrinsic(function) => apply_function(function, args, inputs, position),
    }
}

fn apply_function(function: &Function, args: &[f64], inputs: &Inputs, position: DVec3) -> f64 {
    match function {
        Function::Coordinate(axis) => position[*axis],
        Function::Param(index) => inputs.params[*index],
        Function::SeedOffset(axis) => seed_offset(inputs.seed, *axis),
        Function::Unlikely => args[0],
        // These use libm, since the fast back ends take their uniforms from here and need the same on every platform.
        Function::Exp => libm::exp(args[0]),
        Function::Log => libm::log(args[0]),
        Function::Sin => libm::sin(args[0]),
        Function::Cos => libm::cos(args[0]),
        // Adding 0 turns -0 into 0, so that the sign of a zero does not change the angle.
        Function::Atan2 => libm::atan2(args[0] + 0.0, args[1] + 0.0),
        Function::Fractal(fractal) => noise::fractal(*fractal, &inputs.octave_settings(args), &args[NOISE_SETTINGS..]),
        Function::Cellular(measure) => {
            let jitter_index = args.len() - 1;
            noise::cellular(
                *measure,
                &inputs.octave_settings(args),
                &args[NOISE_SETTINGS..jitter_index],
                args[jitter_index],
            )
        }
        Function::Phasor(wave, index) => {
            let octave = inputs.octave_settings(args).of_phasor(*index);
            let (position, wave_vector) = args[NOISE_SETTINGS..].split_at(2);
            noise::phasor(*wave, &octave, position, DVec2::from_slice(wave_vector))
        }
        Function::Mandelbrot(iterations) => mandelbrot(args[0], args[1], *iterations).into(),
        Function::Curve(curve) => assets::curve(curve, args[0]),
        Function::Texture(sampler) => assets::texture(sampler, args).clamp(f32::MIN.into(), f32::MAX.into()),
        Function::Map(sampler) => assets::map(inputs.map(sampler.output), sampler.filter, [args[0], args[1]])
            .clamp(f32::MIN.into(), f32::MAX.into()),
        Function::LineDistance(segments) => {
            assets::offset_to_nearest(segments, DVec2::from_slice(args)).length().min(f32::MAX.into())
        }
        Function::LineOffset(segments, axis) => assets::offset_to_nearest(segments, DVec2::from_slice(args))[*axis],
        Function::PolygonDistance(polygons) => assets::polygon_distance(polygons, DVec2::from_slice(args)),
        Function::RoadBlend(pieces, map) => {
            let table = inputs.map(MapOutput::of_grade(*map, GradeTable::Blend));
            assets::road_blend(pieces, table, DVec2::from_slice(args), args[2], args[3])
        }
        Function::TubeDistance(tube) => assets::tube_distance(tube, DVec3::from_slice(args)),
    }
}

/// The first iteration of `z = z² + c`, counted from 1, at which z leaves the circle of radius 2, or else the limit.
fn mandelbrot(real: f64, imaginary: f64, max_iterations: u32) -> u32 {
    let mut z = DVec2::ZERO;
    for iteration in 1..max_iterations {
        z = DVec2::new(z.x * z.x - z.y * z.y + real, 2.0 * z.x * z.y + imaginary);
        if z.length_squared() > 4.0 {
            return iteration;
        }
    }
    max_iterations
}
