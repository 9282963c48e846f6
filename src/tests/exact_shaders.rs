//! Exact mode holds by construction: its shaders contain no float operation that devices may round differently.
//!
//! These tests walk naga's IR. A sum, a product or a floor is *pinned* if its result goes straight to the shader
//! function `pin`, which stops a driver from fusing or reordering it. Any other float arithmetic is *loose*.

use super::{example, random};
use crate::Graph;
use crate::plan::DensityPlans;
use crate::wgsl::{Library, RasterShader, Transpiled};
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{BinaryOperator, Expression, Function, Handle, MathFunction, Module, ScalarKind, Statement};

pub fn parse_and_validate(source: &str) -> (Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    (module, info)
}

/// One function of a shader, with what is needed to look up its types and callees.
struct ShaderFunction<'a> {
    module: &'a Module,
    function: &'a Function,
    info: &'a FunctionInfo,
}

impl ShaderFunction<'_> {
    fn is_float(&self, expression: Handle<Expression>) -> bool {
        self.info[expression].ty.inner_with(&self.module.types).scalar_kind() == Some(ScalarKind::Float)
    }

    /// Whether the function does nothing but this one operation, and hands its result to `pin`.
    fn is_pinned(&self, expression: Handle<Expression>) -> bool {
        // Beside the arguments, there is the operation and the result of `pin`.
        let does_nothing_else = self.function.expressions.len() <= self.function.arguments.len() + 2;
        let pins_it = |statement: &Statement| {
            let Statement::Call { function, arguments, .. } = statement else { return false };
            self.module.functions[*function].name.as_deref() == Some("pin") && arguments[..] == [expression]
        };
        does_nothing_else && self.function.body.iter().any(pins_it)
    }

    fn is_loose(&self, expression: Handle<Expression>) -> bool {
        use BinaryOperator::{Add, Multiply, Subtract};
        use MathFunction::{Abs, Clamp, Floor, Max, Min};
        match self.function.expressions[expression] {
            Expression::Binary { op: Add | Subtract | Multiply, .. } | Expression::Math { fun: Floor, .. } => {
                self.is_float(expression) && !self.is_pinned(expression)
            }
            Expression::Binary { .. } => self.is_float(expression),
            // These never round.
            Expression::Math { fun: Min | Max | Clamp | Abs, .. } => false,
            Expression::Math { arg, .. } => self.is_float(expression) || self.is_float(arg),
            _ => false,
        }
    }
}

/// A description of each loose operation in a shader.
fn loose_operations(source: &str) -> Vec<String> {
    let (module, info) = parse_and_validate(source);
    let mut functions = Vec::new();
    for (handle, function) in module.functions.iter() {
        functions.push(ShaderFunction { module: &module, function, info: &info[handle] });
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        functions.push(ShaderFunction {
            module: &module,
            function: &entry.function,
            info: info.get_entry_point(index),
        });
    }

    let mut loose = Vec::new();
    for shader_function in functions {
        for (handle, expression) in shader_function.function.expressions.iter() {
            if shader_function.is_loose(handle) {
                loose.push(format!("{expression:?} in {:?}", shader_function.function.name));
            }
        }
    }
    loose
}

#[track_caller]
fn assert_nothing_is_loose(source: &str) {
    let loose = loose_operations(source);
    assert!(loose.is_empty(), "{loose:#?}");
}

/// The WGSL that evaluates all of a graph's nodes, and bounds the first.
fn transpile_every_node(graph: &Graph) -> String {
    let roots: Vec<_> = graph.nodes().flat_map(|name| graph.node(name).unwrap()).collect();
    Transpiled::density(&DensityPlans::new(graph.program(), &roots)).text
}

#[test]
fn exact_shaders_hold_only_pinned_sums_products_and_floors() {
    for graph in [random::every_node(), example("alpine")] {
        let transpiled = transpile_every_node(&graph);
        for library in [Library::Search, Library::Density, Library::Surface] {
            assert_nothing_is_loose(&(transpiled.clone() + &library.text(true)));
        }
    }
    assert_nothing_is_loose(&Library::Mesher.text(true));
}

#[test]
fn the_passes_over_whole_maps_are_always_exact() {
    for (_, text) in RasterShader::all() {
        assert_nothing_is_loose(&text);
    }
}

#[test]
fn edits_are_exact_in_the_default_mode_too() {
    assert_nothing_is_loose(&Library::Edits.text(false));
}

#[test]
fn the_walk_finds_the_default_mode_s_loose_arithmetic() {
    assert!(loose_operations(&Library::Mesher.text(false)).len() >= 6);
}
