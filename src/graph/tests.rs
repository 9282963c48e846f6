//! Small examples of the way from text to a program. `tests/suite/` covers every node and every error.

use super::token::TokenKind;
use super::{Graph, expression};
use crate::error::{Diagnostic, Error};
use crate::program::{Function, Op};
use crate::reference::Evaluator;
use glam::DVec3;
use std::sync::Arc;

/// Parses an expression, and writes its postfix tokens as a tree of calls.
fn tree_of(text: &str) -> String {
    let mut tokens = Vec::new();
    expression::parse(text, &mut |position| position, &mut tokens).unwrap();

    let mut stack: Vec<String> = Vec::new();
    for token in &tokens {
        let operands = stack.split_off(stack.len() - token.kind.operand_count()).join(", ");
        stack.push(match &token.kind {
            TokenKind::Number(number) => number.to_string(),
            TokenKind::Flag(flag) => flag.to_string(),
            TokenKind::Word(word) | TokenKind::WordOrInput(word) => format!("'{word}'"),
            TokenKind::Name(name) => name.to_string(),
            TokenKind::Vector { .. } => format!("[{operands}]"),
            TokenKind::Swizzle(letters) => format!("{operands}.{letters}"),
            TokenKind::Operator { node_type, .. } => format!("{node_type}({operands})"),
            TokenKind::Call(call) => format!("{}({operands})", call.callee),
        });
    }
    stack.pop().unwrap()
}

/// The value of a float node at a position, by the reference evaluator.
fn evaluate(graph: &Graph, node: &str, position: DVec3) -> f64 {
    let root = graph.float_node(node).unwrap();
    let mut evaluator = Evaluator::new(graph.program(), graph.inputs(), &[root]);
    evaluator.evaluate(position).value(root)
}

/// The one diagnostic of a graph that has one error.
fn only_diagnostic(text: &str) -> Diagnostic {
    match Graph::parse(text) {
        Err(Error::Graph(diagnostics)) if diagnostics.len() == 1 => diagnostics[0].clone(),
        other => panic!("expected one diagnostic, but got {other:?}"),
    }
}

#[test]
fn operators_become_nodes_with_the_usual_precedence() {
    let cases = [
        ("1 + 2 * x", "add(1, multiply(2, x))"),
        ("(1 + 2) * x", "multiply(add(1, 2), x)"),
        ("x - y - z", "subtract(subtract(x, y), z)"),
        ("-p.xz * [2, 3]", "multiply(negate(p.xz), [2, 3])"),
        ("x + 1 < abs(y)", "compare(add(x, 1), abs(y), 'less')"),
    ];
    for (text, tree) in cases {
        assert_eq!(tree_of(text), tree, "{text}");
    }
}

#[test]
fn a_graph_is_lowered_to_a_program_that_the_reference_evaluates() {
    let text = r#"
        [functions.double]
        inputs = ["value"]
        output = "2 * value"

        [nodes]
        height = "double(distance) + 1"
        distance = "length(p.xz)"
    "#;
    let graph = Graph::parse(text).unwrap();
    let position = DVec3::new(3.0, 20.0, 4.0);

    assert_eq!(evaluate(&graph, "distance", position), 5.0);
    assert_eq!(evaluate(&graph, "height", position), 11.0);
    // Without a node of its own, the density is y - height.
    assert_eq!(evaluate(&graph, "density", position), 9.0);
}

#[test]
fn a_param_changes_the_inputs_and_not_the_program() {
    let mut graph = Graph::parse("params.steepness = 2\nnodes.height = 'steepness * x'").unwrap();
    let program_before = graph.program().clone();

    graph.set_param("steepness", 5.0).unwrap();

    assert_eq!(graph.inputs().params, [5.0]);
    assert!(Arc::ptr_eq(graph.program(), &program_before));
    assert_eq!(evaluate(&graph, "height", DVec3::new(10.0, 0.0, 0.0)), 50.0);
}

#[test]
fn a_param_that_counts_octaves_changes_the_program() {
    let mut graph = Graph::parse("params.detail = 2\nnodes.height = 'fbm(p.xz, octaves = detail)'").unwrap();
    let program_before = graph.program().clone();

    graph.set_param("detail", 3.0).unwrap();

    assert_ne!(graph.program(), &program_before);
}

#[test]
fn nodes_that_repeat_some_work_share_its_steps() {
    let text = r#"
        [nodes]
        wave = "sin(x)"
        wave_as_table = { type = "sin", a = "x" }
        raised_wave = "sin(x) + 1"
    "#;
    let graph = Graph::parse(text).unwrap();

    let sines = graph.program().steps.iter().filter(|step| step.op == Op::Intrinsic(Function::Sin));
    assert_eq!(sines.count(), 1);
    assert_eq!(graph.node("wave").unwrap(), graph.node("wave_as_table").unwrap());
}

#[test]
fn a_diagnostic_points_into_the_expression() {
    let lines = ["[nodes]", "hills = 'sin(x)'", "height = '2 * hils'"];

    let diagnostic = only_diagnostic(&lines.join("\n"));

    assert_eq!(diagnostic.line, 3);
    assert_eq!(diagnostic.column, 15);
    assert_eq!(diagnostic.node.as_deref(), Some("height"));
    assert_eq!(diagnostic.message, "unknown name `hils`; did you mean `hills`?");
}

#[test]
fn a_cycle_is_reported_once_and_not_again_by_the_nodes_that_read_it() {
    let text = r#"
        [nodes]
        a = "b + 1"
        b = "a + 1"
        height = "a + b"
    "#;

    let diagnostic = only_diagnostic(text);

    assert_eq!(diagnostic.message, "these nodes form a cycle: a → b → a; break it");
}
