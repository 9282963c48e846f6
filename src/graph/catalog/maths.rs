//! Maths nodes, and the guarded formulas that other families build on.
//!
//! Some formulas end in a clamp that changes no true value. It holds rounding in range, and tightens bounds.

use super::{NodeType, each, pin};
use crate::graph::value::Scalar;
use crate::program::Function;

pub const NEAR_ZERO: f64 = 1e-8;
const LARGEST_EXPONENT: f64 = 80.0;
const JUST_UNDER_ONE: f64 = 1.0 - f32::EPSILON as f64 / 2.0;
/// A remainder under this share of its dividend is rounding, and the dividend an exact multiple.
const RESIDUE: f64 = 1.0 / (1u64 << 41) as f64;

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    let (a, b) = (|| pin("a"), || pin("b"));
    let edges = || [pin("edge0"), pin("edge1"), pin("value")];
    vec![
        each("add", [a(), b()], "`a + b`.", "add(x, 2)", |[a, b]| a + b),
        each("subtract", [a(), b()], "`a - b`.", "subtract(y, x)", |[a, b]| a - b),
        each("multiply", [a(), b()], "`a * b`.", "multiply(p, y)", |[a, b]| a * b),
        each("divide", [a(), b()], "`a / b`, or 0 if b is near zero.", "divide(x, z)", |[a, b]| divide(a, b)),
        each("modulo", [a(), b()],
            "`a - b * floor(a / b)`, so bands carry on across 0. It is 0 at an exact multiple, and if b is near zero.",
            "modulo(x, 3)", |[a, b]| modulo(a, b)),
        each("power", [a(), b()],
            "`abs(a)` to the b, with `b * log(abs(a))` clamped to ±80. For a = 0 it is 1 if b = 0, and else 0.",
            "power(x, 2.4)", |[a, b]| a.abs().greater(0.0).select(exp(b * log(a.abs())), 1.0 - b.abs().greater(0.0)))
            .alias("pow"),
        each("min", [a(), b()], "The smaller.", "min(x, y)", |[a, b]| a.min(b)),
        each("max", [a(), b()], "The larger.", "max(x, y)", |[a, b]| a.max(b)),
        each("negate", [a()], "`-a`.", "negate(p)", |[a]| -a),
        each("abs", [a()], "The magnitude.", "abs(p)", |[a]| a.abs()),
        each("one_minus", [a()], "`1 - a`.", "one_minus(x)", |[a]| 1.0 - a),
        each("sign", [a()], "-1, 0 or 1.", "sign(y)", |[a]| a.greater(0.0) - a.less(0.0)),
        each("floor", [a()], "The whole number at or below a.", "floor(x / 4)", |[a]| a.floor()),
        each("ceil", [a()], "The whole number at or above a.", "ceil(x / 4)", |[a]| -(-a).floor()),
        each("round", [a()], "`floor(a + 0.5)`: halves go up.", "round(x / 4)", |[a]| (a + 0.5).floor()),
        each("frac", [a()], "`a - floor(a)`, always below 1.", "frac(x / 4)", |[a]| frac(a)).alias("fract"),
        each("sqrt", [a()], "The square root of `abs(a)`.", "sqrt(x)", |[a]| a.abs().sqrt()),
        each("exp", [a()], "e to the a, with a clamped to ±80.", "exp(-x * x / 9)", |[a]| exp(a)),
        each("log", [a()], "The natural logarithm, or 0 if a ≤ 0.", "log(x)", |[a]| log(a)),
        each("sin", [a()], "The sine of radians, accurate at any coordinate.", "sin(x / 5)", |[a]| sin(a)),
        each("cos", [a()], "The cosine of radians, accurate at any coordinate.", "cos(z / 7)", |[a]| cos(a)),
        each("atan2", [pin("y"), pin("x")], "The angle of (x, y), from -π to π, and 0 at (0, 0).",
            "atan2(z, x)", |[y, x]| atan2(y, x)),
        each("clamp", [pin("value"), pin("min").or("0"), pin("max").or("1")], "`min(max(value, min), max)`.",
            "clamp(y, -2, 3)", |[value, min, max]| value.clamp(min, max)),
        each("lerp", [a(), b(), pin("alpha")], "`a + (b - a) * clamp(alpha)`: exactly a at 0, and exactly b at 1.",
            "lerp(x, z, y / 8)", |[a, b, alpha]| lerp(a, b, alpha)).alias("mix"),
        each("inverse_lerp", [pin("value"), pin("min"), pin("max")], "`clamp(divide(value - min, max - min))`.",
            "inverse_lerp(y, -3, 5)", |[value, min, max]| inverse_lerp(value, min, max)),
        each("remap",
            [pin("value"), pin("from_min").or("-1"), pin("from_max").or("1"), pin("to_min").or("0"), pin("to_max").or("1")],
            "Maps one range onto another, and is not clamped. It is `to_min` if the first range is near empty.",
            "remap(x, -1, 1, 20, 60)", |[value, a, b, c, d]| c + (d - c) * divide(value - a, b - a)),
        each("smooth_step", edges(),
            "`t * t * (3 - 2 * t)`, with `t = inverse_lerp(value, edge0, edge1)`. \
             With edges that differ by near zero, it is 1 if value ≥ edge0, and else 0.",
            "smooth_step(-2, 4, y)", |[edge0, edge1, value]| smooth_step(edge0, edge1, value)),
        each("smoother_step", edges(), "The same as `smooth_step`, with `6t^5 - 15t^4 + 10t^3`.",
            "smoother_step(-2, 4, y)",
            |[edge0, edge1, value]| eased(edge0, edge1, value, |t| t * t * t * t.polynomial(&[10.0, -15.0, 6.0]))),
        each("terrace", [pin("value"), pin("step").or("1")],
            "`floor(value / step) * step`. It is value itself at an exact multiple, and if step is near zero.",
            "terrace(y, 3)", |[value, step]| is_near_zero(step).select(value, divide(value, step).floor() * step)),
    ]
}

pub fn is_near_zero(a: Scalar) -> Scalar {
    a.abs().less(NEAR_ZERO)
}

pub fn divide<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    is_near_zero(b).select(0.0, a / is_near_zero(b).select(1.0, b))
}

pub fn modulo<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    let rest = a - b * (a / is_near_zero(b).select(1.0, b)).floor();
    let rest = rest.abs().less(a.abs() * RESIDUE).select(0.0, rest);
    is_near_zero(b).select(0.0, rest.clamp(b.min(0.0), b.max(0.0)))
}

pub fn frac(a: Scalar) -> Scalar {
    (a - a.floor()).clamp(0.0, JUST_UNDER_ONE)
}

fn exp(a: Scalar) -> Scalar {
    Scalar::intrinsic(Function::Exp, &[a.clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT)])
}

fn log(a: Scalar) -> Scalar {
    a.greater(0.0).select(Scalar::intrinsic(Function::Log, &[a.max(f64::from(crate::constants::TINY))]), 0.0)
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

pub fn lerp<'a>(a: Scalar<'a>, b: Scalar<'a>, alpha: Scalar<'a>) -> Scalar<'a> {
    alpha.less(1.0).select((a + (b - a) * alpha.clamp(0.0, 1.0)).clamp(a.min(b), a.max(b)), b)
}

fn inverse_lerp<'a>(value: Scalar<'a>, min: Scalar<'a>, max: Scalar<'a>) -> Scalar<'a> {
    divide(value - min, max - min).clamp(0.0, 1.0)
}

pub fn smooth_step<'a>(edge0: Scalar<'a>, edge1: Scalar<'a>, value: Scalar<'a>) -> Scalar<'a> {
    eased(edge0, edge1, value, |t| t * t * (3.0 - 2.0 * t))
}

fn eased<'a>(edge0: Scalar<'a>, edge1: Scalar<'a>, value: Scalar<'a>, ease: fn(Scalar) -> Scalar) -> Scalar<'a> {
    is_near_zero(edge1 - edge0).select(1.0 - value.less(edge0), ease(inverse_lerp(value, edge0, edge1)).clamp(0.0, 1.0))
}
