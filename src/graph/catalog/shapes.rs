//! Signed distances, negative inside, and the ways to combine and place them.

use super::maths::{NEAR_ZERO, cos, divide, is_near_zero, modulo, sin};
use super::vectors::{cross, normalize};
use super::{Call, Lowered, NodeType, each, node, pin};
use crate::graph::value::{Scalar, Vector};

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    let position = || pin("position").or("p");
    let (center, point, radius) = (|| pin("center").or("[0, 0, 0]"), || pin("point").or("[0, 0, 0]"), || pin("radius").or("1"));
    let blend = || [pin("a"), pin("b"), pin("k").or("1")];
    vec![
        node("distance_to_point", [position(), pin("point").optional()],
            "`length(position - point)`, for a vec2 or a vec3. The point defaults to the origin.",
            "distance_to_point(p.xz, [1, 2])", |call| {
                let position = call.vector("position", 2..=3)?;
                let offset = if call.has("point") { position.minus(&call.like("point", &position)?) } else { position };
                Ok(offset.length().into())
            }),
        node("distance_to_line", [position(), point(), pin("direction").or("[0, 1, 0]")],
            "The distance to the infinite line, or to the point if the direction is near zero.",
            "distance_to_line(p, [1, 0, 0], [1, 2, 2])", |call| {
                let (offset, along) = (offset(call, "point")?, normalize(&call.vec3("direction")?));
                Ok(offset.minus(&along.times(offset.dot(&along))).length().into())
            }),
        node("distance_to_plane", [position(), point(), pin("normal").or("[0, 1, 0]")],
            "`dot(position - point, normalize(normal))`.", "distance_to_plane(p, [0, 1, 0], [0, -3, 4])",
            |call| Ok(offset(call, "point")?.dot(&normalize(&call.vec3("normal")?)).into())),
        node("sphere", [position(), center(), radius()], "The exact signed distance.", "sphere(p, [1, 2, 0], 5)",
            |call| Ok((offset(call, "center")?.length() - call.float("radius")?).into())),
        node("box", [position(), center(), pin("half_size").or("[1, 1, 1]")], "The exact signed distance, inside too.",
            "box(half_size = [4, 2, 3])", |call| {
                let beyond = offset(call, "center")?.map(Scalar::abs).minus(&call.vec3("half_size")?);
                let inside = beyond[0].max(beyond[2]).max(beyond[1]).min(0.0);
                Ok((beyond.map(|side| side.max(0.0)).length() + inside).into())
            }),
        node("torus", [position(), center(), radius(), pin("thickness").or("0.25")],
            "A ring in the xz plane. The thickness is the tube's radius.", "torus(radius = 5, thickness = 2)", |call| {
                let offset = offset(call, "center")?;
                let across = Vector::from_iter([offset[0], offset[2]]).length() - call.float("radius")?;
                Ok((Vector::from_iter([across, offset[1]]).length() - call.float("thickness")?).into())
            }),
        node("capsule", [position(), pin("a"), pin("b"), radius()], "The distance to the segment from a to b, less the radius.",
            "capsule(p, [0, 0, 0], [3, 4, 0], 2)", |call| {
                let (offset, along) = (offset(call, "a")?, call.vec3("b")?.minus(&call.vec3("a")?));
                let share = divide(offset.dot(&along), along.dot(&along)).clamp(0.0, 1.0);
                Ok((offset.minus(&along.times(share)).length() - call.float("radius")?).into())
            }),
        node("hemisphere", [position(), center(), radius(), pin("flat_direction").or("[0, -1, 0]"), pin("smoothness").or("0")],
            "The smooth intersection of a sphere and a plane through its centre. \
             `flat_direction` is the flat face's outward normal.",
            "hemisphere(radius = 6, smoothness = 1)", |call| {
                let offset = offset(call, "center")?;
                let (ball, cut) = (offset.length() - call.float("radius")?, offset.dot(&normalize(&call.vec3("flat_direction")?)));
                Ok((-smooth_union(-ball, -cut, call.float("smoothness")?)).into())
            }),
        each("union", [pin("a"), pin("b")], "`min(a, b)`.", "union(y, sphere(radius = 4))", |[a, b]| a.min(b)),
        each("intersection", [pin("a"), pin("b")], "`max(a, b)`.", "intersection(y, sphere(radius = 4))", |[a, b]| a.max(b)),
        each("subtraction", [pin("a"), pin("b")], "`max(a, -b)`.", "subtraction(y, sphere(radius = 4))", |[a, b]| a.max(-b)),
        each("smooth_union", blend(),
            "`min(a, b) - h * h * k / 4`, with `h = max(k - abs(a - b), 0) / k`. It is `union` if k < 1e-8.",
            "smooth_union(y, sphere(radius = 4), 2)", |[a, b, k]| smooth_union(a, b, k)),
        each("smooth_intersection", blend(), "`-smooth_union(-a, -b, k)`.",
            "smooth_intersection(y, sphere(radius = 4), 2)", |[a, b, k]| -smooth_union(-a, -b, k)),
        each("smooth_subtraction", blend(), "`-smooth_union(-a, b, k)`.",
            "smooth_subtraction(y, sphere(radius = 4), 2)", |[a, b, k]| -smooth_union(-a, b, k)),
        node("rotate", [position(), pin("axis").or("[0, 1, 0]"), pin("angle").or("0")],
            "The position turned about the axis, right-handed, in radians.", "rotate(p, [1, 1, 0], 0.7)", |call| {
                let (position, axis, angle) = (call.vec3("position")?, normalize(&call.vec3("axis")?), call.float("angle")?);
                // Row by row, so that a fixed turn costs three products on each axis.
                let row = |i: usize| {
                    let unit: Vector = (0..3).map(|j| angle.number(f64::from(i == j))).collect();
                    let in_plane = unit.times(cos(angle)).plus(&cross(&unit, &axis).times(sin(angle)));
                    position.dot(&in_plane.plus(&axis.times(axis[i] * (1.0 - cos(angle)))))
                };
                Ok((0..3).map(row).collect())
            }),
        each("repeat", [position(), pin("period")],
            "`modulo(position + period / 2, period) - period / 2`. A component whose period is near zero is left alone.",
            "repeat(p, [8, 0, 6])",
            |[at, period]| is_near_zero(period).select(at, modulo(at + period * 0.5, period) - period * 0.5)),
    ]
}

/// From a point of the shape to the position.
fn offset<'a>(call: &Call<'a>, point: &str) -> Lowered<'a> {
    Ok(call.vec3("position")?.minus(&call.vec3(point)?))
}

fn smooth_union<'a>(a: Scalar<'a>, b: Scalar<'a>, k: Scalar<'a>) -> Scalar<'a> {
    let overlap = (k - (a - b).abs()).max(0.0);
    k.less(NEAR_ZERO).select(a.min(b), a.min(b) - overlap * divide(k.number(0.25), k) * overlap)
}
