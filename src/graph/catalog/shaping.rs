//! Nodes that choose between values or reshape one.

use super::maths::{frac, lerp, smooth_step};
use super::{NodeType, each, node, pin, word};
use crate::graph::value::Scalar;

/// Takes a, b and the tolerance.
type Comparison = for<'a> fn(Scalar<'a>, Scalar<'a>, Scalar<'a>) -> Scalar<'a>;

const OPS: [(&str, Comparison); 6] = [
    ("less", |a, b, _| a.less(b)),
    ("less_equal", |a, b, _| 1.0 - a.greater(b)),
    ("greater", |a, b, _| a.greater(b)),
    ("greater_equal", |a, b, _| 1.0 - a.less(b)),
    ("equal", |a, b, tolerance| 1.0 - (a - b).abs().greater(tolerance)),
    ("not_equal", |a, b, tolerance| (a - b).abs().greater(tolerance)),
];

#[rustfmt::skip]
pub fn nodes() -> Vec<NodeType> {
    let tolerance = || pin("tolerance").or("1e-5");
    vec![
        each("float_to_int", [pin("a")], "Floors: -0.3 gives -1.", "float_to_int(x / 4)", |[a]| a.floor()),
        each("int_to_float", [pin("a")], "The same number. An int is a whole float, exact to 2^24.",
            "int_to_float(float_to_int(x))", |[a]| a),
        node("compare", [pin("a"), pin("b"), word("op", &OPS), tolerance()],
            "1 or 0. Only the last two ops read the tolerance: equal is `abs(a - b) <= tolerance`.",
            "compare(x, y, 'less_equal')", |call| {
                let op = call.word("op", &OPS)?;
                call.componentwise(["a", "b", "tolerance"], |[a, b, tolerance]| op(a, b, tolerance))
            }),
        node("branch", [pin("a"), pin("b"), pin("if_true"), pin("if_false"), word("op", &OPS), tolerance()],
            "`compare` and the choice in one. The arms may be vectors.",
            "branch(x, z, p, -p, 'greater')", |call| {
                let (op, pins) = (call.word("op", &OPS)?, ["a", "b", "tolerance", "if_true", "if_false"]);
                call.componentwise(pins, |[a, b, tolerance, yes, no]| op(a, b, tolerance).select(yes, no))
            }),
        each("if", [pin("condition"), pin("if_true"), pin("if_false")],
            "`if_true` where condition ≥ 0.5. The arms may be vectors.",
            "if(y > 2, x, z)", |[condition, yes, no]| condition.less(0.5).select(no, yes)),
        each("select", [pin("a"), pin("b"), pin("value"), pin("threshold").or("0.5"), pin("falloff").or("0")],
            "`lerp(a, b, smooth_step(threshold - f, threshold + f, value))`, with `f = abs(falloff)`.",
            "select(x, z, y, threshold = 1, falloff = 2)", |[a, b, value, threshold, falloff]| {
                lerp(a, b, smooth_step(threshold - falloff.abs(), threshold + falloff.abs(), value))
            }),
        each("ridge", [pin("value")], "`1 - 2 * abs(value - 0.5)`, for a value from 0 to 1.",
            "ridge(frac(x / 8))", |[value]| ridge(value)),
        each("terraces", [pin("value"), pin("count").or("4"), pin("smoothness").or("0")],
            "Cuts 0 to 1 into `n = max(floor(count), 2)` steps. With `s = clamp(value) * n` it is \
             `(floor(s) + smooth_step(1 - clamp(smoothness), 1, frac(s))) / n`.",
            "terraces(y / 8, 5, 0.4)", |[value, count, smoothness]| {
                let steps = count.floor().max(2.0);
                let scaled = value.clamp(0.0, 1.0) * steps;
                (scaled.floor() + smooth_step(1.0 - smoothness.clamp(0.0, 1.0), value.number(1.0), frac(scaled))) / steps
            }),
        each("visualize", [pin("value")],
            "The value itself. Without `--node`, `sample` shows the nodes of this type, if there are any.",
            "visualize(p.xz)", |[value]| value),
    ]
}

pub fn ridge(value: Scalar) -> Scalar {
    1.0 - 2.0 * (value - 0.5).abs()
}
