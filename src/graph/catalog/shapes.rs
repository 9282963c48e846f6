//! Distance functions, and the nodes that combine and move them, as in constructive solid geometry.
//!
//! A solid's signed distance is negative inside, so it can serve as a density.

use super::call::Call;
use super::declaration::node;
use super::maths::{NEAR_ZERO, cos, divide, is_near_zero, modulo, sin};
use super::parameter::{asset, pin};
use super::vectors::{cross, normalize};
use super::{NodeResult, NodeType};
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};
use crate::program::{Axes, Function};
use std::f64::consts::PI;

/// The longest capsule, in metres, whose nearest point an f32 gives to half a millimetre. Shorter ones keep that
/// formula, since a graph must go on giving the same bits.
const MAX_SHORT_CAPSULE: f64 = 8192.0;

pub fn nodes() -> Vec<NodeType> {
    let position = || pin("position").default("p");
    let center = || pin("center").default("[0, 0, 0]").point();
    let point = || pin("point").default("[0, 0, 0]").point();
    let radius = || pin("radius").default("1").metres(0.5, 500.0).suggest("40");
    let blend_width = || pin("k").default("1").metres(0.0, 50.0);
    let flat_direction = pin("flat_direction").default("[0, -1, 0]");
    vec![
        node("distance_to_point", [position(), pin("point").optional().point()])
            .summary("`length(position - point)`, for a vec2 or a vec3. The point defaults to the origin.")
            .example("distance_to_point(p.xz, [1, 2])")
            .lower_with(distance_to_point),
        node("distance_to_line", [position(), point(), pin("direction").default("[0, 1, 0]")])
            .summary("The distance to the infinite line, or to the point if the direction is near zero.")
            .example("distance_to_line(p, [1, 0, 0], [1, 2, 2])")
            .lower_with(distance_to_line),
        node("distance_to_plane", [position(), point(), pin("normal").default("[0, 1, 0]")])
            .summary("`dot(position - point, normalize(normal))`.")
            .example("distance_to_plane(p, [0, 1, 0], [0, -3, 4])")
            .lower_with(distance_to_plane),
        node("sphere", [position(), center(), radius()])
            .summary("The exact signed distance.")
            .example("sphere(p, [1, 2, 0], 5)")
            .lower_with(sphere),
        node(
            "box",
            [position(), center(), pin("half_size").default("[1, 1, 1]").metres(0.5, 500.0).suggest("[40, 40, 40]")],
        )
        .summary("The exact signed distance, inside too.")
        .example("box(half_size = [4, 2, 3])")
        .lower_with(cuboid),
        node(
            "cylinder",
            [position(), center(), radius(), pin("half_height").default("1").metres(0.5, 500.0).suggest("40")],
        )
        .summary("The exact signed distance to an upright cylinder with flat ends, inside too.")
        .example("cylinder(radius = 4, half_height = 2)")
        .lower_with(cylinder),
        node(
            "torus",
            [position(), center(), radius(), pin("thickness").default("0.25").metres(0.1, 100.0).suggest("10")],
        )
        .summary("A ring in the xz plane. The thickness is the tube's radius.")
        .example("torus(radius = 5, thickness = 2)")
        .lower_with(torus),
        node(
            "capsule",
            [position(), pin("a").point().suggest("[-60, 0, 0]"), pin("b").point().suggest("[60, 0, 0]"), radius()],
        )
        .summary("The distance to the segment from a to b, less the radius.")
        .example("capsule(p, [0, 0, 0], [3, 4, 0], 2)")
        .lower_with(capsule),
        node("tube", [asset("path", "path"), position()])
            .summary(
                "The signed distance to a tunnel along a path asset, with round ends. \
                 `subtraction(ground, tube(tunnel))` digs it.",
            )
            .example("tube(tunnel)")
            .lower_with(tube),
        node(
            "hemisphere",
            [position(), center(), radius(), flat_direction, pin("smoothness").default("0").metres(0.0, 50.0)],
        )
        .summary(
            "The smooth intersection of a sphere and a plane through its centre. \
                 `flat_direction` is the flat face's outward normal.",
        )
        .example("hemisphere(radius = 6, smoothness = 1)")
        .lower_with(hemisphere),
        node("union", [pin("a"), pin("b")])
            .summary("`min(a, b)`.")
            .example("union(y, sphere(radius = 4))")
            .componentwise(|[a, b]| a.min(b)),
        node("intersection", [pin("a"), pin("b")])
            .summary("`max(a, b)`.")
            .example("intersection(y, sphere(radius = 4))")
            .componentwise(|[a, b]| a.max(b)),
        node("subtraction", [pin("a"), pin("b")])
            .summary("`max(a, -b)`.")
            .example("subtraction(y, sphere(radius = 4))")
            .componentwise(|[a, b]| a.max(-b)),
        node("smooth_union", [pin("a"), pin("b"), blend_width()])
            .alias("smooth_min")
            .summary("`min(a, b) - h * h * k / 4`, with `h = max(k - abs(a - b), 0) / k`. It is `union` if k < 1e-8.")
            .example("smooth_union(y, sphere(radius = 4), 2)")
            .componentwise(|[a, b, k]| smooth_union(a, b, k)),
        node("smooth_intersection", [pin("a"), pin("b"), blend_width()])
            .alias("smooth_max")
            .summary("`-smooth_union(-a, -b, k)`.")
            .example("smooth_intersection(y, sphere(radius = 4), 2)")
            .componentwise(|[a, b, k]| smooth_intersection(a, b, k)),
        node("smooth_subtraction", [pin("a"), pin("b"), blend_width()])
            .summary("`-smooth_union(-a, b, k)`.")
            .example("smooth_subtraction(y, sphere(radius = 4), 2)")
            .componentwise(|[a, b, k]| -smooth_union(-a, b, k)),
        node(
            "rotate",
            [position(), pin("axis").default("[0, 1, 0]"), pin("angle").default("0").spans(-PI, PI).measured_in("rad")],
        )
        .summary("The position turned about the axis, right-handed, in radians.")
        .example("rotate(p, [1, 1, 0], 0.7)")
        .lower_with(rotate),
        node("repeat", [position(), pin("period").metres(1.0, 2000.0).suggest("[200, 0, 200]")])
            .summary(
                "`modulo(position + period / 2, period) - period / 2`. \
                 A component whose period is near zero is left alone.",
            )
            .example("repeat(p, [8, 0, 6])")
            .componentwise(|[position, period]| repeat(position, period)),
    ]
}

/// The call's `position`, less its argument of this name.
fn position_relative_to<'a>(call: &Call<'a>, point_name: &str) -> Result<Vector<'a>, Problem> {
    let position = call.vec3("position")?;
    let point = call.vec3(point_name)?;
    Ok(position.minus(&point))
}

fn distance_to_point<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let position = call.vector("position", 2..=3)?;
    if !call.has("point") {
        return Ok(position.length().into());
    }
    let point = call.vector_like("point", &position)?;
    Ok(position.minus(&point).length().into())
}

fn distance_to_line<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "point")?;
    let direction = normalize(&call.vec3("direction")?);
    let projection = direction.times(offset.dot(&direction));
    Ok(offset.minus(&projection).length().into())
}

fn distance_to_plane<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "point")?;
    let normal = normalize(&call.vec3("normal")?);
    Ok(offset.dot(&normal).into())
}

fn sphere<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "center")?;
    Ok((offset.length() - call.float("radius")?).into())
}

fn cuboid<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "center")?;
    // On each axis, the signed distance past the nearer face.
    let past_faces = offset.map(Scalar::abs).minus(&call.vec3("half_size")?);
    // At most one of these two is not 0. x and z come before y, so that a whole column can share their maximum.
    let inside = past_faces[0].max(past_faces[2]).max(past_faces[1]).min(0.0);
    let outside = past_faces.map(|distance| distance.max(0.0)).length();
    Ok((outside + inside).into())
}

fn cylinder<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "center")?;
    let past_side = Vector::from_iter([offset[0], offset[2]]).length() - call.float("radius")?;
    let past_ends = offset[1].abs() - call.float("half_height")?;
    // At most one of these two is not 0.
    let inside = past_side.max(past_ends).min(0.0);
    let outside = Vector::from_iter([past_side.max(0.0), past_ends.max(0.0)]).length();
    Ok((outside + inside).into())
}

fn torus<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "center")?;
    let distance_to_axis = Vector::from_iter([offset[0], offset[2]]).length();
    let past_ring = distance_to_axis - call.float("radius")?;
    let distance_to_ring = Vector::from_iter([past_ring, offset[1]]).length();
    Ok((distance_to_ring - call.float("thickness")?).into())
}

fn capsule<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "a")?;
    let segment = call.vec3("b")?.minus(&call.vec3("a")?);
    let is_long = segment.axes() == Axes::NONE && call.recorder.evaluate(segment.length()) > MAX_SHORT_CAPSULE;
    let distance =
        if is_long { distance_to_long_segment(&offset, &segment) } else { distance_to_segment(&offset, &segment) };
    Ok((distance - call.float("radius")?).into())
}

fn distance_to_segment<'a>(offset: &Vector<'a>, segment: &Vector<'a>) -> Scalar<'a> {
    // The segment's nearest point to the position, as a fraction from 0 at its start to 1 at its end.
    let fraction = divide(offset.dot(segment), segment.dot(segment)).clamp(0.0, 1.0);
    offset.minus(&segment.times(fraction)).length()
}

/// The same, without a clamped fraction. That is one f32, too coarse to pick a point on a long segment.
fn distance_to_long_segment<'a>(offset: &Vector<'a>, segment: &Vector<'a>) -> Scalar<'a> {
    let direction = normalize(segment);
    let across = cross(offset, &direction);
    let along = offset.dot(&direction);
    let beyond_ends = (-along).max(along - segment.length()).max(0.0);
    (across.dot(&across) + beyond_ends * beyond_ends).sqrt()
}

fn tube<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let tube = call.path("path")?;
    let position = call.vec3("position")?;
    Ok(Scalar::intrinsic(Function::TubeDistance(tube), &position).into())
}

fn hemisphere<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let offset = position_relative_to(call, "center")?;
    let ball = offset.length() - call.float("radius")?;
    let normal = normalize(&call.vec3("flat_direction")?);
    let half_space = offset.dot(&normal);
    Ok(smooth_intersection(ball, half_space, call.float("smoothness")?).into())
}

/// The quadratic smooth minimum. It blends where the two distances differ by less than `k`.
fn smooth_union<'a>(a: Scalar<'a>, b: Scalar<'a>, k: Scalar<'a>) -> Scalar<'a> {
    let overlap = (k - (a - b).abs()).max(0.0);
    let is_sharp = k.less(NEAR_ZERO);
    let sharp = a.min(b);
    let blended = sharp - overlap * divide(k.number(0.25), k) * overlap;
    is_sharp.select(sharp, blended)
}

fn smooth_intersection<'a>(a: Scalar<'a>, b: Scalar<'a>, k: Scalar<'a>) -> Scalar<'a> {
    -smooth_union(-a, -b, k)
}

/// Rotates by Rodrigues' formula.
///
/// It builds the matrix row by row, and only then applies it. With a fixed axis and angle the matrix is uniform, so
/// each component costs a sample only three products.
fn rotate<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let position = call.vec3("position")?;
    let axis = normalize(&call.vec3("axis")?);
    let angle = call.float("angle")?;
    let matrix_row = |row: usize| {
        let identity_row: Vector = (0..3).map(|column| call.recorder.number(f64::from(row == column))).collect();
        let cosine_term = identity_row.times(cos(angle));
        let sine_term = cross(&identity_row, &axis).times(sin(angle));
        cosine_term.plus(&sine_term).plus(&axis.times(axis[row] * (1.0 - cos(angle))))
    };
    Ok((0..3).map(|row| position.dot(&matrix_row(row))).collect())
}

/// Wraps a coordinate into one period, centred on 0.
fn repeat<'a>(coordinate: Scalar<'a>, period: Scalar<'a>) -> Scalar<'a> {
    let has_no_period = is_near_zero(period);
    let half_period = period * 0.5;
    let wrapped = modulo(coordinate + half_period, period) - half_period;
    has_no_period.select(coordinate, wrapped)
}
