//! Tells a sample that sits on a discontinuity from one that is wrong.
//!
//! Where `floor(x)` has an argument within rounding of a whole number, two correct back ends may differ by 1. Reports
//! say that such a sample "sits on a step". Here that is a *jump*, and a *step* is an operation of the program.
//!
//! Jumps are found by perturbation. The reference evaluator *nudges* each argument of each discontinuous step a little
//! either way, to see whether the step jumps. It then applies those nudges to see how far the result moves.

use crate::noise::Measure;
use crate::program::{Axes, Basic, Filter, Function, Inputs, MapSampler, Op, Program, Sampler, StepId};
use crate::reference::{Evaluator, apply};
use glam::DVec3;

/// How far rounding may have moved an argument, as a fraction of it. The result is kept within the next two limits.
const RELATIVE_NUDGE: f64 = 1e-5;
const MIN_NUDGE: f64 = 1e-5;
const MAX_NUDGE: f64 = 1e-3;

/// A small change to one argument of one step.
struct Nudge {
    step: StepId,
    arg_index: usize,
    amount: f64,
}

/// How far a root could move at a point, if the steps that are within rounding of a jump took it.
pub fn max_jump(program: &Program, inputs: &Inputs, evaluator: &mut Evaluator, root: StepId, point: DVec3) -> f64 {
    let mut nudges = Vec::new();
    let evaluated = evaluator
        .evaluate_perturbed(point, |id, args| push_nudges_that_jump(program, inputs, id, args, point, &mut nudges));
    let value = evaluated.value(root);

    // Jumps that are taken together may cancel out, or may only show together, so both cases are tried.
    let mut change_after = |nudges: &[Nudge]| (evaluate_nudged(evaluator, root, point, nudges) - value).abs();
    let one_at_a_time: f64 = nudges.chunks(1).map(&mut change_after).sum();
    let all_at_once = change_after(&nudges);
    one_at_a_time.max(all_at_once)
}

/// Tries nudging each of a step's arguments both ways, and pushes the nudges that make the step jump.
fn push_nudges_that_jump(
    program: &Program,
    inputs: &Inputs,
    id: StepId,
    args: &[f64],
    point: DVec3,
    nudges: &mut Vec<Nudge>,
) {
    let step = program.step(id);
    for (arg_index, &arg) in args.iter().enumerate() {
        // Every back end works out uniform values in f64, as the reference does.
        if program.step(step.args[arg_index]).axes == Axes::NONE {
            continue;
        }
        let size = (arg.abs() * RELATIVE_NUDGE).clamp(MIN_NUDGE, MAX_NUDGE);
        let Some(threshold) = jump_threshold(&step.op, size) else { return };

        let value_after = |amount: f64| {
            let mut nudged_args = args.to_vec();
            nudged_args[arg_index] += amount;
            apply(&step.op, &nudged_args, inputs, point)
        };
        let value = value_after(0.0);
        for amount in [-size, size] {
            if (value_after(amount) - value).abs() > threshold {
                nudges.push(Nudge { step: id, arg_index, amount });
            }
        }
    }
}

fn evaluate_nudged(evaluator: &mut Evaluator, root: StepId, point: DVec3, nudges: &[Nudge]) -> f64 {
    let apply_nudges = |id: StepId, args: &mut [f64]| {
        for nudge in nudges {
            if nudge.step == id {
                args[nudge.arg_index] += nudge.amount;
            }
        }
    };
    evaluator.evaluate_perturbed(point, apply_nudges).value(root)
}

/// The most that an operation can change under a nudge without having jumped. It is `None` if it has no jumps to find.
///
/// The matches name every case, so that a new operation does not compile until it is classified here.
fn jump_threshold(op: &Op<Function>, nudge_size: f64) -> Option<f64> {
    // An operation that is constant between its jumps has jumped if it changes at all.
    const PIECEWISE_CONSTANT: Option<f64> = Some(0.0);
    const CONTINUOUS: Option<f64> = None;

    match op {
        Op::Constant(_) => CONTINUOUS,
        Op::Basic(basic) => match basic {
            Basic::Floor | Basic::Less => PIECEWISE_CONSTANT,
            // A choice does jump, but only when its condition does, and the jump is found there.
            Basic::Select => None,
            Basic::Add
            | Basic::Sub
            | Basic::Mul
            | Basic::Div
            | Basic::Min
            | Basic::Max
            | Basic::Neg
            | Basic::Abs
            | Basic::Sqrt => CONTINUOUS,
        },
        Op::Intrinsic(function) => match function {
            Function::Mandelbrot(_) => PIECEWISE_CONSTANT,
            Function::Cellular(measure) => match measure {
                Measure::Cell => PIECEWISE_CONSTANT,
                Measure::Nearest | Measure::Second | Measure::Gap => CONTINUOUS,
            },
            Function::Texture(Sampler { filter, .. }) | Function::Map(MapSampler { filter, .. }) => match filter {
                Filter::Nearest => PIECEWISE_CONSTANT,
                Filter::Linear | Filter::Eased | Filter::Cubic => CONTINUOUS,
            },
            Function::Curve(curve) => {
                let is_staircase = curve.rises.iter().all(|rise| *rise == [0.0; 3]);
                if is_staircase { PIECEWISE_CONSTANT } else { CONTINUOUS }
            }
            // The offset changes no faster than the point moves, until another segment becomes the nearest.
            Function::LineOffset(..) => Some(2.0 * nudge_size),
            // The angle jumps by 2π across the negative x axis.
            Function::Atan2 => Some(1.0),
            Function::Coordinate(_)
            | Function::Param(_)
            | Function::SeedOffset(_)
            | Function::Unlikely
            | Function::Exp
            | Function::Log
            | Function::Sin
            | Function::Cos
            | Function::Fractal(_)
            | Function::Phasor(..)
            | Function::LineDistance(_)
            | Function::PolygonDistance(_)
            | Function::RoadBlend(..)
            | Function::TubeDistance(_) => CONTINUOUS,
        },
    }
}
