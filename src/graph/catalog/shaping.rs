//! Nodes that compare values, choose between them, or reshape one. A condition is a float: 1 for true, 0 for false.

use super::call::Call;
use super::declaration::node;
use super::maths::{frac, lerp, smooth_step};
use super::parameter::{pin, word};
use super::{NodeResult, NodeType};
use crate::graph::value::Scalar;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("less", Comparison::Less),
    ("less_equal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("greater_equal", Comparison::GreaterEqual),
    ("equal", Comparison::Equal),
    ("not_equal", Comparison::NotEqual),
];

#[derive(Clone, Copy)]
enum Comparison {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Comparison {
    /// 1 where the comparison holds, and 0 elsewhere.
    fn apply<'a>(self, a: Scalar<'a>, b: Scalar<'a>, tolerance: Scalar<'a>) -> Scalar<'a> {
        match self {
            Self::Less => a.less(b),
            Self::LessEqual => 1.0 - a.greater(b),
            Self::Greater => a.greater(b),
            Self::GreaterEqual => 1.0 - a.less(b),
            Self::Equal => 1.0 - (a - b).abs().greater(tolerance),
            Self::NotEqual => (a - b).abs().greater(tolerance),
        }
    }
}

pub fn nodes() -> Vec<NodeType> {
    let op = || word("op", &COMPARISONS).suggest("'less'");
    let tolerance = || pin("tolerance").default("1e-5");
    vec![
        node("float_to_int", [pin("a")])
            .summary("Floors: -0.3 gives -1.")
            .example("float_to_int(x / 4)")
            .componentwise(|[a]| a.floor()),
        node("int_to_float", [pin("a")])
            .summary("The same number. An int is a whole float, exact to 2^24.")
            .example("int_to_float(float_to_int(x))")
            .componentwise(|[a]| a),
        node("compare", [pin("a"), pin("b"), op(), tolerance()])
            .summary("1 or 0. Only the last two ops read the tolerance: equal is `abs(a - b) <= tolerance`.")
            .example("compare(x, y, 'less_equal')")
            .lower_with(compare),
        node("branch", [pin("a"), pin("b"), pin("if_true"), pin("if_false"), op(), tolerance()])
            .summary("`compare` and the choice in one. The arms may be vectors.")
            .example("branch(x, z, p, -p, 'greater')")
            .lower_with(branch),
        node("if", [pin("condition"), pin("if_true"), pin("if_false")])
            .summary("`if_true` where condition ≥ 0.5. The arms may be vectors.")
            .example("if(y > 2, x, z)")
            .componentwise(|[condition, if_true, if_false]| condition.less(0.5).select(if_false, if_true)),
        node(
            "select",
            [
                pin("a"),
                pin("b"),
                pin("value"),
                pin("threshold").default("0.5").spans(-1.0, 1.0),
                pin("falloff").default("0").spans(0.0, 1.0),
            ],
        )
        .summary("`lerp(a, b, smooth_step(threshold - f, threshold + f, value))`, with `f = abs(falloff)`.")
        .example("select(x, z, y, threshold = 1, falloff = 2)")
        .componentwise(|[a, b, value, threshold, falloff]| {
            let falloff = falloff.abs();
            lerp(a, b, smooth_step(threshold - falloff, threshold + falloff, value))
        }),
        node("band", [pin("value"), pin("low"), pin("high").suggest("1"), pin("falloff").default("0").spans(0.0, 1.0)])
            .summary(
                "1 from `low` up to `high`, and 0 from `falloff` beyond either: \
                 `smooth_step(low - falloff, low, value) * (1 - smooth_step(high, high + falloff, value))`.",
            )
            .example("band(y, -2, 3, falloff = 2)")
            .componentwise(|[value, low, high, falloff]| {
                let rise = smooth_step(low - falloff, low, value);
                let fall = smooth_step(high, high + falloff, value);
                rise * (1.0 - fall)
            }),
        node("ridge", [pin("value")])
            .summary("`1 - 2 * abs(value - 0.5)`, for a value from 0 to 1.")
            .example("ridge(frac(x / 8))")
            .componentwise(|[value]| ridge(value)),
        node(
            "terraces",
            [pin("value"), pin("count").default("4").counts(1, 32), pin("smoothness").default("0").spans(0.0, 1.0)],
        )
        .summary(
            "Cuts 0 to 1 into `n = max(floor(count), 2)` steps. With `s = clamp(value) * n` it is \
                 `(floor(s) + smooth_step(1 - clamp(smoothness), 1, frac(s))) / n`.",
        )
        .example("terraces(y / 8, 5, 0.4)")
        .componentwise(|[value, count, smoothness]| terraces(value, count, smoothness)),
        node("visualize", [pin("value")])
            .summary("The value itself. Without `--node`, `sample` shows the nodes of this type, if there are any.")
            .example("visualize(p.xz)")
            .componentwise(|[value]| value),
    ]
}

fn compare<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let comparison = call.word("op", &COMPARISONS)?;
    call.componentwise(["a", "b", "tolerance"], |[a, b, tolerance]| comparison.apply(a, b, tolerance))
}

fn branch<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let comparison = call.word("op", &COMPARISONS)?;
    call.componentwise(["a", "b", "tolerance", "if_true", "if_false"], |[a, b, tolerance, if_true, if_false]| {
        comparison.apply(a, b, tolerance).select(if_true, if_false)
    })
}

/// A tent that is 0 at 0 and at 1, and peaks at 1 between them.
pub fn ridge(value: Scalar) -> Scalar {
    1.0 - 2.0 * (value - 0.5).abs()
}

/// A staircase from 0 to 1. `smoothness` is the fraction of each terrace over which it rises to the next.
fn terraces<'a>(value: Scalar<'a>, count: Scalar<'a>, smoothness: Scalar<'a>) -> Scalar<'a> {
    let count = count.floor().max(2.0);
    let scaled = value.clamp(0.0, 1.0) * count;
    let terrace = scaled.floor();
    let rise_start = 1.0 - smoothness.clamp(0.0, 1.0);
    let rise_end = value.number(1.0);
    let rise = smooth_step(rise_start, rise_end, frac(scaled));
    (terrace + rise) / count
}
