//! Maths nodes, and the formulas that other families build on.
//!
//! No program may give NaN or infinity, so these formulas have *guards*: steps that keep a divisor from 0, or an
//! argument within its function's domain. A comparison gives 1 or 0, and `condition.select(a, b)` evaluates both of its
//! arms. So even the arm that is not chosen must be safe.
//!
//! Some formulas end in a clamp that changes no true value. It holds rounding errors in range, and tightens the bounds
//! that interval arithmetic finds.

use super::NodeType;
use super::declaration::node;
use super::parameter::pin;
use crate::constants::TINY;
use crate::graph::value::Scalar;
use crate::program::Function;

/// The magnitude below which the manual calls a number "near zero".
pub const NEAR_ZERO: f64 = 1e-8;
/// The greatest magnitude of the argument of `exp`, so that the result is a normal f32.
const MAX_EXPONENT: f64 = 80.0;
/// The largest f32 below 1.
const JUST_UNDER_ONE: f64 = 1.0 - f32::EPSILON as f64 / 2.0;
/// The fraction of its dividend below which a remainder is taken for rounding error, and becomes 0.
const MIN_RELATIVE_REMAINDER: f64 = 1.0 / (1u64 << 41) as f64;

pub fn nodes() -> Vec<NodeType> {
    let unary = || [pin("a")];
    let binary = || [pin("a"), pin("b").suggest("1")];
    let remap_parameters = [
        pin("value"),
        pin("from_min").default("-1"),
        pin("from_max").default("1"),
        pin("to_min").default("0"),
        pin("to_max").default("1"),
    ];
    vec![
        node("add", binary()).summary("`a + b`.").example("add(x, 2)").componentwise(|[a, b]| a + b),
        node("subtract", binary()).summary("`a - b`.").example("subtract(y, x)").componentwise(|[a, b]| a - b),
        node("multiply", binary()).summary("`a * b`.").example("multiply(p, y)").componentwise(|[a, b]| a * b),
        node("divide", binary())
            .summary("`a / b`, or 0 if b is near zero.")
            .example("divide(x, z)")
            .componentwise(|[a, b]| divide(a, b)),
        node("modulo", binary())
            .summary(
                "`a - b * floor(a / b)`, so bands carry on across 0. \
                 It is 0 at an exact multiple, and if b is near zero.",
            )
            .example("modulo(x, 3)")
            .componentwise(|[a, b]| modulo(a, b)),
        node("power", binary())
            .alias("pow")
            .summary(
                "`abs(a)` to the b, with `b * log(abs(a))` clamped to ±80. For a = 0 it is 1 if b = 0, and else 0.",
            )
            .example("power(x, 2.4)")
            .componentwise(|[a, b]| power(a, b)),
        node("min", binary()).summary("The smaller.").example("min(x, y)").componentwise(|[a, b]| a.min(b)),
        node("max", binary()).summary("The larger.").example("max(x, y)").componentwise(|[a, b]| a.max(b)),
        node("negate", unary()).summary("`-a`.").example("negate(p)").componentwise(|[a]| -a),
        node("abs", unary()).summary("The magnitude.").example("abs(p)").componentwise(|[a]| a.abs()),
        node("one_minus", unary()).summary("`1 - a`.").example("one_minus(x)").componentwise(|[a]| 1.0 - a),
        node("sign", unary())
            .summary("-1, 0 or 1.")
            .example("sign(y)")
            .componentwise(|[a]| a.greater(0.0) - a.less(0.0)),
        node("floor", unary())
            .summary("The whole number at or below a.")
            .example("floor(x / 4)")
            .componentwise(|[a]| a.floor()),
        node("ceil", unary())
            .summary("The whole number at or above a.")
            .example("ceil(x / 4)")
            .componentwise(|[a]| -(-a).floor()),
        node("round", unary())
            .summary("`floor(a + 0.5)`: halves go up.")
            .example("round(x / 4)")
            .componentwise(|[a]| (a + 0.5).floor()),
        node("frac", unary())
            .alias("fract")
            .summary("`a - floor(a)`, always below 1.")
            .example("frac(x / 4)")
            .componentwise(|[a]| frac(a)),
        node("sqrt", unary())
            .summary("The square root of `abs(a)`.")
            .example("sqrt(x)")
            .componentwise(|[a]| a.abs().sqrt()),
        node("exp", unary())
            .summary("e to the a, with a clamped to ±80.")
            .example("exp(-x * x / 9)")
            .componentwise(|[a]| exp(a)),
        node("log", unary())
            .summary("The natural logarithm, or 0 if a ≤ 0.")
            .example("log(x)")
            .componentwise(|[a]| log(a)),
        node("sin", unary())
            .summary("The sine of radians, accurate at any coordinate.")
            .example("sin(x / 5)")
            .componentwise(|[a]| sin(a)),
        node("cos", unary())
            .summary("The cosine of radians, accurate at any coordinate.")
            .example("cos(z / 7)")
            .componentwise(|[a]| cos(a)),
        node("tan", unary())
            .summary("`divide(sin(a), cos(a))`.")
            .example("tan(x / 7)")
            .componentwise(|[a]| divide(sin(a), cos(a))),
        node("atan2", [pin("y"), pin("x")])
            .summary("The angle of (x, y), from -π to π, and 0 at (0, 0).")
            .example("atan2(z, x)")
            .componentwise(|[y, x]| atan2(y, x)),
        node("clamp", [pin("value"), pin("min").default("0"), pin("max").default("1")])
            .summary("`min(max(value, min), max)`.")
            .example("clamp(y, -2, 3)")
            .componentwise(|[value, min, max]| value.clamp(min, max)),
        node("lerp", [pin("a"), pin("b").suggest("1"), pin("alpha").spans(0.0, 1.0).suggest("0.5")])
            .alias("mix")
            .summary("`a + (b - a) * clamp(alpha)`: exactly a at 0, and exactly b at 1.")
            .example("lerp(x, z, y / 8)")
            .componentwise(|[a, b, alpha]| lerp(a, b, alpha)),
        node("inverse_lerp", [pin("value"), pin("min"), pin("max").suggest("1")])
            .summary("`clamp(divide(value - min, max - min))`.")
            .example("inverse_lerp(y, -3, 5)")
            .componentwise(|[value, min, max]| inverse_lerp(value, min, max)),
        node("remap", remap_parameters)
            .summary(
                "Maps one range onto another, and is not clamped. It is `to_min` if the first range is near empty.",
            )
            .example("remap(x, -1, 1, 20, 60)")
            .componentwise(|[value, from_min, from_max, to_min, to_max]| {
                to_min + (to_max - to_min) * divide(value - from_min, from_max - from_min)
            }),
        node("smooth_step", [pin("edge0"), pin("edge1").suggest("1"), pin("value")])
            .summary(
                "`t * t * (3 - 2 * t)`, with `t = inverse_lerp(value, edge0, edge1)`. \
                 With edges that differ by near zero, it is 1 if value ≥ edge0, and else 0.",
            )
            .example("smooth_step(-2, 4, y)")
            .componentwise(|[edge0, edge1, value]| smooth_step(edge0, edge1, value)),
        node("smoother_step", [pin("edge0"), pin("edge1").suggest("1"), pin("value")])
            .summary("The same as `smooth_step`, with `6t^5 - 15t^4 + 10t^3`.")
            .example("smoother_step(-2, 4, y)")
            .componentwise(|[edge0, edge1, value]| smoother_step(edge0, edge1, value)),
        node("terrace", [pin("value"), pin("step").default("1")])
            .summary("`floor(value / step) * step`. It is value itself at an exact multiple, and if step is near zero.")
            .example("terrace(y, 3)")
            .componentwise(|[value, step]| is_near_zero(step).select(value, divide(value, step).floor() * step)),
    ]
}

/// 1 where the magnitude is below [`NEAR_ZERO`], and 0 elsewhere.
pub fn is_near_zero(a: Scalar) -> Scalar {
    a.abs().less(NEAR_ZERO)
}

/// `a / b`, or 0 if b is near zero.
pub fn divide<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    let is_undefined = is_near_zero(b);
    let divisor = is_undefined.select(1.0, b);
    is_undefined.select(0.0, a / divisor)
}

/// The remainder of floored division, which lies between 0 and b. It is 0 if b is near zero.
pub fn modulo<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    let is_undefined = is_near_zero(b);
    let divisor = is_undefined.select(1.0, b);
    let remainder = a - b * (a / divisor).floor();
    let is_rounding_error = remainder.abs().less(a.abs() * MIN_RELATIVE_REMAINDER);
    let remainder = is_rounding_error.select(0.0, remainder);
    is_undefined.select(0.0, remainder.clamp(b.min(0.0), b.max(0.0)))
}

/// The magnitude of `base`, raised to `exponent`.
fn power<'a>(base: Scalar<'a>, exponent: Scalar<'a>) -> Scalar<'a> {
    let magnitude = base.abs();
    let is_nonzero = magnitude.greater(0.0);
    let power = exp(exponent * log(magnitude));
    let power_of_zero = 1.0 - exponent.abs().greater(0.0);
    is_nonzero.select(power, power_of_zero)
}

/// The fractional part. It stays below 1 even for a tiny negative number, where the difference would round to 1.
pub fn frac(a: Scalar) -> Scalar {
    (a - a.floor()).clamp(0.0, JUST_UNDER_ONE)
}

fn exp(a: Scalar) -> Scalar {
    Scalar::intrinsic(Function::Exp, &[a.clamp(-MAX_EXPONENT, MAX_EXPONENT)])
}

/// The natural logarithm, or 0 where there is none.
fn log(a: Scalar) -> Scalar {
    let is_positive = a.greater(0.0);
    let logarithm = Scalar::intrinsic(Function::Log, &[a.max(f64::from(TINY))]);
    is_positive.select(logarithm, 0.0)
}

pub fn sin(a: Scalar) -> Scalar {
    Scalar::intrinsic(Function::Sin, &[a])
}

pub fn cos(a: Scalar) -> Scalar {
    Scalar::intrinsic(Function::Cos, &[a])
}

pub fn atan2<'a>(y: Scalar<'a>, x: Scalar<'a>) -> Scalar<'a> {
    Scalar::intrinsic(Function::Atan2, &[y, x])
}

/// Linear interpolation, which never leaves the range from a to b.
pub fn lerp<'a>(a: Scalar<'a>, b: Scalar<'a>, alpha: Scalar<'a>) -> Scalar<'a> {
    // `a + (b - a)` need not round to b, so that end is chosen outright.
    let is_before_end = alpha.less(1.0);
    let blend = a + (b - a) * alpha.clamp(0.0, 1.0);
    is_before_end.select(blend.clamp(a.min(b), a.max(b)), b)
}

fn inverse_lerp<'a>(value: Scalar<'a>, min: Scalar<'a>, max: Scalar<'a>) -> Scalar<'a> {
    divide(value - min, max - min).clamp(0.0, 1.0)
}

pub fn smooth_step<'a>(edge0: Scalar<'a>, edge1: Scalar<'a>, value: Scalar<'a>) -> Scalar<'a> {
    eased_step(edge0, edge1, value, |t| t * t * (3.0 - 2.0 * t))
}

fn smoother_step<'a>(edge0: Scalar<'a>, edge1: Scalar<'a>, value: Scalar<'a>) -> Scalar<'a> {
    eased_step(edge0, edge1, value, |t| t * t * t * t.polynomial(&[10.0, -15.0, 6.0]))
}

/// Rises from 0 at `edge0` to 1 at `edge1` along the curve `ease`, or jumps if the edges all but coincide.
fn eased_step<'a>(edge0: Scalar<'a>, edge1: Scalar<'a>, value: Scalar<'a>, ease: fn(Scalar) -> Scalar) -> Scalar<'a> {
    let edges_coincide = is_near_zero(edge1 - edge0);
    let jump = 1.0 - value.less(edge0);
    let eased = ease(inverse_lerp(value, edge0, edge1)).clamp(0.0, 1.0);
    edges_coincide.select(jump, eased)
}
