//! Nodes that build and measure vectors.

use super::maths::divide;
use super::{Call, Lowered, NodeType, node, pin};
use crate::graph::value::Vector;
use std::ops::RangeInclusive;

/// An operation on a vector `a`: its name, second pin, summary and lowering.
type Operation = (&'static str, Option<&'static str>, &'static str, for<'a> fn(&Call<'a>, Vector<'a>) -> Lowered<'a>);

const ADD: Operation = ("add", Some("b"), "`a + b`", |call, a| Ok(a.plus(&call.like("b", &a)?)));
const SUBTRACT: Operation = ("subtract", Some("b"), "`a - b`", |call, a| Ok(a.minus(&call.like("b", &a)?)));
const SCALE: Operation = ("scale", Some("scale"), "`a * scale`", |call, a| Ok(a.times(call.float("scale")?)));
const DOT: Operation = ("dot", Some("b"), "The dot product", |call, a| Ok(a.dot(&call.like("b", &a)?).into()));
const LENGTH: Operation = ("length", None, "The length", |_, a| Ok(a.length().into()));
const NORMALIZE: Operation =
    ("normalize", None, "a over its length, or zeros if that is near zero", |_, a| Ok(normalize(&a)));
const CROSS: Operation =
    ("cross", Some("b"), "The cross product. Of two vec2 it is the float `a.x * b.y - a.y * b.x`", |call, a| {
        Ok(cross(&a, &call.like("b", &a)?))
    });

pub fn nodes() -> Vec<NodeType> {
    let mut nodes: Vec<NodeType> = (2..=4).map(constructor).collect();
    nodes.extend([DOT, LENGTH, NORMALIZE].map(|operation| sized(operation, 2..=4)));
    nodes.push(sized(CROSS, 2..=3));
    for size in 2..=4 {
        let operations = [ADD, SUBTRACT, SCALE, DOT, LENGTH, NORMALIZE].into_iter().chain((size < 4).then_some(CROSS));
        nodes.extend(operations.map(|operation| sized(operation, size..=size)));
    }
    nodes
}

fn constructor(size: usize) -> NodeType {
    let pins = &["x", "y", "z", "w"][..size];
    let example = format!("vec{size}({})", ["z", "x", "2", "y"][..size].join(", "));
    node(format!("vec{size}"), pins.iter().map(|name| pin(name)), "Builds a vector.", example, move |call| {
        pins.iter().map(|name| call.float(name)).collect()
    })
}

fn sized((name, second, summary, lowering): Operation, sizes: RangeInclusive<usize>) -> NodeType {
    let (least, most) = sizes.clone().into_inner();
    let (name, summary) = match least == most {
        true => (format!("vec{least}_{name}"), format!("{summary}. Checked for a vec{least}.")),
        false => (name.to_owned(), format!("{summary}.")),
    };
    let size = least.max(most.min(3));
    let other = match second {
        Some("b") => format!(", p.{}", &"zxyz"[..size]),
        Some(_) => ", z".into(),
        None => String::new(),
    };
    let example = format!("{name}(p.{}{other})", &"xyzx"[..size]);
    let pins = [pin("a")].into_iter().chain(second.map(pin));
    node(name, pins, summary, example, move |call| lowering(call, call.vector("a", sizes.clone())?))
}

pub fn normalize<'a>(a: &Vector<'a>) -> Vector<'a> {
    let length = a.length();
    a.map(|component| divide(component, length).clamp(-1.0, 1.0))
}

pub fn cross<'a>(a: &Vector<'a>, b: &Vector<'a>) -> Vector<'a> {
    let planes: &[(usize, usize)] = if a.len() == 2 { &[(0, 1)] } else { &[(1, 2), (2, 0), (0, 1)] };
    planes.iter().map(|&(i, j)| a[i] * b[j] - a[j] * b[i]).collect()
}
