//! Nodes that read a value at other positions than the sample's own, such as for finite differences.
//!
//! A program has no calls. So these nodes work by substitution: they copy the steps that give the value, with other
//! steps in place of x, y and z. Each use can multiply the size of the program.

use super::call::Call;
use super::declaration::node;
use super::maths::atan2;
use super::parameter::{pin, setting};
use super::{NodeResult, NodeType};
use crate::graph::source::Problem;
use crate::graph::value::{MAX_COMPONENTS, Scalar, Substitution, Vector};

pub const X: usize = 0;
const Y: usize = 1;
pub const Z: usize = 2;

pub fn nodes() -> Vec<NodeType> {
    let value_and_step = || [pin("value"), setting("step").default("1").metres(0.25, 64.0)];
    vec![
        node("at", [pin("value"), pin("position").suggest("p")])
            .summary("The value as it is at another position. A vec2 replaces x and z.")
            .example("at(x * y, p.zx + 1)")
            .lower_with(at),
        node("gradient", value_and_step())
            .summary("A vec3 of central differences, one step to each side, per metre.")
            .example("gradient(x * y + z, step = 0.5)")
            .lower_with(|call| (0..3).map(|axis| derivative(call, axis)).collect()),
        node("slope", value_and_step())
            .summary("Of a height: `atan(length(gradient.xz))`, in degrees.")
            .example("slope(x * z / 8)")
            .lower_with(slope),
        node("steepness", value_and_step())
            .summary(
                "Of a density: the degrees between its gradient and straight up. That is 0 on a floor, 90 on a wall \
                 and 180 on a ceiling.",
            )
            .example("steepness(y + x - z / 2)")
            .lower_with(steepness),
        node("curvature", value_and_step())
            .summary(
                "Of a height: the sum of its second differences in x and z, over step². It is positive in hollows.",
            )
            .example("curvature(abs(x), step = 2)")
            .lower_with(curvature),
    ]
}

fn at<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let mut position = call.vector("position", 2..=3)?;
    if let [x, z] = position[..] {
        let y = call.recorder.position()[Y];
        position = Vector::from_iter([x, y, z]);
    }
    let value = call.vector("value", 1..=MAX_COMPONENTS)?;
    substitute_position(call, "value", &value, &position)
}

fn slope<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let rise_per_metre = horizontal_gradient(call)?.length();
    Ok(atan2_in_degrees(rise_per_metre, call.recorder.number(1.0)).into())
}

fn steepness<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let sideways = horizontal_gradient(call)?.length();
    Ok(atan2_in_degrees(sideways, derivative(call, Y)?).into())
}

fn horizontal_gradient<'a>(call: &Call<'a>) -> NodeResult<'a> {
    Ok(Vector::from_iter([derivative(call, X)?, derivative(call, Z)?]))
}

fn atan2_in_degrees<'a>(y: Scalar<'a>, x: Scalar<'a>) -> Scalar<'a> {
    let degrees_per_radian = 1f64.to_degrees();
    atan2(y, x) * degrees_per_radian
}

/// The Laplacian in x and z, by the five-point stencil.
fn curvature<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let middle = call.float("value")?;
    let step = call.positive("step")?;
    let second_difference = |axis| -> Result<Scalar<'a>, Problem> {
        let [before, after] = neighbours(call, axis)?;
        Ok((before - middle) + (after - middle))
    };
    let sum = second_difference(X)? + second_difference(Z)?;
    Ok((sum / step / step).into())
}

/// The central difference of the call's `value` along an axis, per metre.
fn derivative<'a>(call: &Call<'a>, axis: usize) -> Result<Scalar<'a>, Problem> {
    let [before, after] = neighbours(call, axis)?;
    let step = call.positive("step")?;
    // A value that does not read this axis is copied onto itself.
    if before.id == after.id {
        return Ok(call.recorder.number(0.0));
    }
    Ok((after - before) / (2.0 * step))
}

/// The call's `value` at one `step` before the sample along an axis, and at one after it.
fn neighbours<'a>(call: &Call<'a>, axis: usize) -> Result<[Scalar<'a>; 2], Problem> {
    neighbours_at(call, "value", axis, call.positive("step")?)
}

/// The call's float argument of this name, at `step` metres before the sample along an axis, and as far after it.
pub fn neighbours_at<'a>(
    call: &Call<'a>,
    name: &str,
    axis: usize,
    step: Scalar<'a>,
) -> Result<[Scalar<'a>; 2], Problem> {
    let value = Vector::from(call.float(name)?);
    let value_at = |offset: Scalar<'a>| -> Result<Scalar<'a>, Problem> {
        let mut position = call.recorder.position();
        position[axis] = position[axis] + offset;
        Ok(substitute_position(call, name, &value, &position)?[0])
    };
    let before = value_at(-step)?;
    let after = value_at(step)?;
    call.note_differencing(value[0], after);
    Ok([before, after])
}

/// Copies the steps that give `value`, with the components of `position` in place of the coordinates.
///
/// `name` is the argument that `value` comes from, for an error to point at.
fn substitute_position<'a>(call: &Call<'a>, name: &str, value: &Vector<'a>, position: &Vector<'a>) -> NodeResult<'a> {
    let Substitution { value, steps_copied } =
        call.recorder.substitute(value, position).map_err(|complaint| call.problem(name, complaint))?;
    call.add_work(steps_copied);
    Ok(value)
}
