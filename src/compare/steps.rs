//! Tells a sample that sits on a step from one that is wrong.

use crate::graph::Graph;
use crate::noise::Measure;
use crate::program::{Axes, Basic, Filter, Function, Op, StepId};
use crate::reference::{Evaluator, apply};
use glam::DVec3;

/// How far rounding may have moved an argument: a share of it, within these limits.
const ROUNDING: f64 = 1e-5;
const NUDGES: [f64; 2] = [1e-5, 1e-3];

/// For an operation that can jump: the change in its value that is more than a slope.
fn least_jump(op: &Op<Function>, nudge: f64) -> Option<f64> {
    match op {
        Op::Basic(Basic::Floor | Basic::Less)
        | Op::Intrinsic(Function::Cellular(Measure::Cell) | Function::Mandelbrot(_)) => Some(0.0),
        Op::Intrinsic(Function::Texture(sampler)) if sampler.filter == Filter::Nearest => Some(0.0),
        Op::Intrinsic(Function::Curve(curve)) if curve.rises.iter().all(|rise| *rise == [0.0; 3]) => Some(0.0),
        Op::Intrinsic(Function::LineOffset(..)) => Some(2.0 * nudge),
        Op::Intrinsic(Function::Atan2) => Some(1.0),
        _ => None,
    }
}

/// How far the root could move at a point, if each step within rounding of it went the other way.
pub fn jump(graph: &Graph, evaluator: &mut Evaluator, root: StepId, point: DVec3) -> f64 {
    let (program, mut near) = (graph.program(), Vec::new());
    let probe = |id: StepId, args: &mut [f64]| {
        let step = program.step(id);
        for arg in (0..args.len()).filter(|&arg| program.step(step.args[arg]).axes != Axes::NONE) {
            let size = (args[arg].abs() * ROUNDING).clamp(NUDGES[0], NUDGES[1]);
            let Some(least) = least_jump(&step.op, size) else { return };
            let value = |by: f64| {
                let mut nudged = args.to_vec();
                nudged[arg] += by;
                apply(&step.op, &nudged, graph.inputs(), point)
            };
            near.extend(
                [-size, size].into_iter().filter(|&by| (value(by) - value(0.0)).abs() > least).map(|by| (id, arg, by)),
            );
        }
    };
    let value = evaluator.run_nudged(point, probe).value(root);
    let mut moved_by = |nudges: &[(StepId, usize, f64)]| {
        let nudge = |id: StepId, args: &mut [f64]| {
            nudges.iter().filter(|nudge| nudge.0 == id).for_each(|&(_, arg, by)| args[arg] += by)
        };
        (evaluator.run_nudged(point, nudge).value(root) - value).abs()
    };
    near.chunks(1).map(&mut moved_by).sum::<f64>().max(moved_by(&near))
}
