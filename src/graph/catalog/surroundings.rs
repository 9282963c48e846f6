//! Nodes that read a value at other positions, by writing its steps again with the position replaced.

use super::maths::atan2;
use super::{Call, Lowered, NodeType, node, pin, setting};
use crate::graph::lower::MAX_STEPS;
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};
use crate::program::{Axes, Function, Op, StepId, reachable};
use rustc_hash::FxHashMap;

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    let stepped = || [pin("value"), setting("step").or("1")];
    vec![
        node("at", [pin("value"), pin("position")], "The value as it is at another position. A vec2 replaces x and z.",
            "at(x * y, p.zx + 1)", |call| {
                let position = match call.vector("position", 2..=3)?[..] {
                    [x, z] => Vector::from_iter([x, call.recorder.position()[1], z]),
                    ref whole => whole.iter().copied().collect(),
                };
                moved(call, &call.vector("value", 1..=4)?, &position)
            }),
        node("gradient", stepped(), "A vec3 of central differences, one step to each side, per metre.",
            "gradient(x * y + z, step = 0.5)", |call| (0..3).map(|axis| derivative(call, axis)).collect()),
        node("slope", stepped(), "Of a height: `atan(length(gradient.xz))`, in degrees.",
            "slope(x * z / 8)", |call| {
                let rise = Vector::from_iter([derivative(call, 0)?, derivative(call, 2)?]).length();
                Ok((atan2(rise, rise.number(1.0)) * 1f64.to_degrees()).into())
            }),
        node("curvature", stepped(),
            "Of a height: the sum of its second differences in x and z, over step². It is positive in hollows.",
            "curvature(abs(x), step = 2)", |call| {
                let (middle, step) = (call.float("value")?, call.positive("step")?);
                let bend = |axis| sides(call, axis).map(|[before, after]| (before - middle) + (after - middle));
                Ok(((bend(0)? + bend(2)?) / step / step).into())
            }),
    ]
}

fn derivative<'a>(call: &Call<'a>, axis: usize) -> Result<Scalar<'a>, Problem> {
    let ([before, after], step) = (sides(call, axis)?, call.positive("step")?);
    Ok(if before.id == after.id { step.number(0.0) } else { (after - before) / (2.0 * step) })
}

/// The value one step back and one step on along an axis.
fn sides<'a>(call: &Call<'a>, axis: usize) -> Result<[Scalar<'a>; 2], Problem> {
    let (value, step) = (call.vector("value", 1..=1)?, call.positive("step")?);
    let side = |step| {
        let mut position = call.recorder.position();
        position.0[axis] = position[axis] + step;
        moved(call, &value, &position).map(|moved| moved[0])
    };
    Ok([side(-step)?, side(step)?])
}

fn moved<'a>(call: &Call<'a>, value: &Vector<'a>, position: &Vector<'a>) -> Lowered<'a> {
    let mut tape = call.recorder.tape.borrow_mut();
    let roots: Vec<StepId> = value.iter().map(|component| component.id).collect();
    let read = reachable(&tape.steps, &roots, |step| step.axes != Axes::NONE);
    call.work.set(call.work.get() + read.len());
    let mut copies = FxHashMap::<StepId, StepId>::default();
    for id in read {
        let step = tape.steps[id.index()].clone();
        let copy = match step.op {
            _ if step.axes == Axes::NONE => id,
            Op::Intrinsic(Function::Coordinate(axis)) => position[axis].id,
            op => tape.push(op, step.args.iter().map(|arg| copies[arg]).collect()),
        };
        copies.insert(id, copy);
        if tape.steps.len() > MAX_STEPS {
            return Err(call.problem("value", "takes the graph past the limit of 2^21 operations"));
        }
    }
    Ok(value.map(|component| Scalar { id: copies[&component.id], ..component }))
}
