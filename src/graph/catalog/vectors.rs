//! Nodes that build and measure vectors.
//!
//! Most of them are generated. An operation such as `dot` gives one node for vectors of any size, and one for each
//! size, such as `vec3_dot`, which refuses the others.

use super::call::Call;
use super::declaration::node;
use super::maths::divide;
use super::parameter::{Parameter, pin};
use super::{NodeResult, NodeType};
use crate::graph::value::Vector;
use std::ops::RangeInclusive;

/// An operation on a vector `a`, from which nodes are generated.
#[derive(Clone, Copy)]
struct Operation {
    name: &'static str,
    second_operand: SecondOperand,
    /// The start of the node's summary, without a full stop.
    summary: &'static str,
    /// Takes the call, and `a` with its size already checked.
    lower: for<'a> fn(&Call<'a>, Vector<'a>) -> NodeResult<'a>,
}

#[derive(Clone, Copy)]
enum SecondOperand {
    None,
    /// A vector `b`, of the same size as `a`.
    Vector,
    /// A float `scale`.
    Scale,
}

const ADD: Operation = Operation {
    name: "add",
    second_operand: SecondOperand::Vector,
    summary: "`a + b`",
    lower: |call, a| Ok(a.plus(&call.vector_like("b", &a)?)),
};
const SUBTRACT: Operation = Operation {
    name: "subtract",
    second_operand: SecondOperand::Vector,
    summary: "`a - b`",
    lower: |call, a| Ok(a.minus(&call.vector_like("b", &a)?)),
};
const SCALE: Operation = Operation {
    name: "scale",
    second_operand: SecondOperand::Scale,
    summary: "`a * scale`",
    lower: |call, a| Ok(a.times(call.float("scale")?)),
};
const DOT: Operation = Operation {
    name: "dot",
    second_operand: SecondOperand::Vector,
    summary: "The dot product",
    lower: |call, a| Ok(a.dot(&call.vector_like("b", &a)?).into()),
};
const LENGTH: Operation = Operation {
    name: "length",
    second_operand: SecondOperand::None,
    summary: "The length",
    lower: |_, a| Ok(a.length().into()),
};
const NORMALIZE: Operation = Operation {
    name: "normalize",
    second_operand: SecondOperand::None,
    summary: "a over its length, or zeros if that is near zero",
    lower: |_, a| Ok(normalize(&a)),
};
const CROSS: Operation = Operation {
    name: "cross",
    second_operand: SecondOperand::Vector,
    summary: "The cross product. Of two vec2 it is the float `a.x * b.y - a.y * b.x`",
    lower: |call, a| Ok(cross(&a, &call.vector_like("b", &a)?)),
};

pub fn nodes() -> Vec<NodeType> {
    let mut nodes = vec![
        constructor(2),
        constructor(3),
        constructor(4),
        DOT.for_sizes(2..=4),
        LENGTH.for_sizes(2..=4),
        NORMALIZE.for_sizes(2..=4),
        CROSS.for_sizes(2..=3),
    ];
    for size in 2..=4 {
        for operation in [ADD, SUBTRACT, SCALE, DOT, LENGTH, NORMALIZE] {
            nodes.push(operation.for_one_size(size));
        }
        if size <= 3 {
            nodes.push(CROSS.for_one_size(size));
        }
    }
    nodes
}

/// The node `vec2`, `vec3` or `vec4`.
fn constructor(size: usize) -> NodeType {
    let components = &["x", "y", "z", "w"][..size];
    let parameters: Vec<Parameter> = components.iter().copied().map(pin).collect();
    let example_arguments = ["z", "x", "2", "y"][..size].join(", ");
    node(&format!("vec{size}"), parameters)
        .summary("Builds a vector.")
        .example(&format!("vec{size}({example_arguments})"))
        .lower_with(move |call| components.iter().map(|component| call.float(component)).collect())
}

impl Operation {
    /// The node with the operation's plain name, such as `dot`.
    fn for_sizes(self, sizes: RangeInclusive<usize>) -> NodeType {
        self.declare(self.name, &format!("{}.", self.summary), sizes)
    }

    /// The node with a size in its name, such as `vec3_dot`.
    fn for_one_size(self, size: usize) -> NodeType {
        let name = format!("vec{size}_{}", self.name);
        let summary = format!("{}. Checked for a vec{size}.", self.summary);
        self.declare(&name, &summary, size..=size)
    }

    fn declare(self, name: &str, summary: &str, sizes: RangeInclusive<usize>) -> NodeType {
        // The example's operands are swizzles of the position, with three components if the node accepts that.
        let example_size = usize::clamp(3, *sizes.start(), *sizes.end());
        let a = &"xyzx"[..example_size];
        let b = &"zxyz"[..example_size];
        let operand = |name| pin(name).suggest(["p.xz", "p", "p.xyzx"][example_size - 2]);
        let (parameters, example) = match self.second_operand {
            SecondOperand::None => (vec![operand("a")], format!("{name}(p.{a})")),
            SecondOperand::Vector => (vec![operand("a"), operand("b")], format!("{name}(p.{a}, p.{b})")),
            SecondOperand::Scale => (vec![operand("a"), pin("scale").suggest("1")], format!("{name}(p.{a}, z)")),
        };
        node(name, parameters)
            .summary(summary)
            .example(&example)
            .lower_with(move |call| (self.lower)(call, call.vector("a", sizes.clone())?))
    }
}

/// The unit vector along `a`, or zeros if its length is near zero.
pub fn normalize<'a>(a: &Vector<'a>) -> Vector<'a> {
    let length = a.length();
    // The clamp changes no true value, but interval arithmetic could not find those bounds by itself.
    a.map(|component| divide(component, length).clamp(-1.0, 1.0))
}

/// The cross product of two vec3. For two vec2 it is a float: the z of their product in three dimensions.
pub fn cross<'a>(a: &Vector<'a>, b: &Vector<'a>) -> Vector<'a> {
    let determinant = |i: usize, j: usize| a[i] * b[j] - a[j] * b[i];
    if a.len() == 2 {
        return determinant(0, 1).into();
    }
    Vector::from_iter([determinant(1, 2), determinant(2, 0), determinant(0, 1)])
}
