//! Resolves the names in an expression.
//!
//! A *scope* is the graph itself, or one call of a function. A name is looked for in this order: the reserved names,
//! the function's inputs, the scope's own nodes, the params and assets, the materials, and last `true` and `false`.

use super::Failure;
use crate::error::suggest;
use crate::graph::body::Body;
use crate::graph::catalog;
use crate::graph::definition::{Definition, Global};
use crate::graph::function::UserFunction;
use crate::graph::names::RESERVED_NAMES;
use crate::graph::source::Problem;
use crate::graph::value::{Recorder, Value, Vector};
use crate::program::Function;

pub struct Scope<'a> {
    definition: &'a Definition,
    body: &'a Body,
    /// The function that is being called, if any.
    function: Option<&'a UserFunction>,
    input_values: Vec<Value<'a>>,
    /// The value of each of the body's nodes. It is `None` until the node is lowered, and stays so if that fails.
    pub node_values: Vec<Option<Value<'a>>>,
}

impl<'a> Scope<'a> {
    pub fn of_graph(definition: &'a Definition) -> Self {
        Self { node_values: vec![None; definition.body.nodes.len()], ..Self::without_nodes(definition) }
    }

    pub fn of_call(definition: &'a Definition, function: &'a UserFunction, input_values: Vec<Value<'a>>) -> Self {
        let node_values = vec![None; function.body.nodes.len()];
        Self { definition, body: &function.body, function: Some(function), input_values, node_values }
    }

    /// A scope for the extent, and for the catalog's default arguments. Neither may read a node.
    pub fn without_nodes(definition: &'a Definition) -> Self {
        Self { definition, body: &definition.body, function: None, input_values: Vec::new(), node_values: Vec::new() }
    }

    /// The value of the function's input of this name, if there is one.
    pub fn input(&self, name: &str) -> Option<&Value<'a>> {
        let index = self.function?.find_input(name)?;
        Some(&self.input_values[index])
    }

    pub fn resolve(&self, name: &str, offset: usize, recorder: &'a Recorder) -> Result<Value<'a>, Failure> {
        if let Some(vector) = resolve_reserved(name, recorder) {
            return Ok(Value::Numbers(vector));
        }
        if let Some(input) = self.input(name) {
            return Ok(input.clone());
        }
        if let Some(index) = self.body.find(name) {
            let Some(value) = self.node_values.get(index) else {
                let message = format!("`{name}` is a node, and this can only use params; make it a param");
                return Err(Problem::new(offset, message).into());
            };
            return value.clone().ok_or(Failure::AlreadyReported);
        }
        if let Some(&global) = self.definition.globals.get(name) {
            return self.resolve_global(global, recorder);
        }
        if let Some(id) = self.definition.materials.find(name) {
            return Ok(Value::Numbers(recorder.number(id.into()).into()));
        }
        match name {
            "true" => Ok(Value::Flag(true)),
            "false" => Ok(Value::Flag(false)),
            _ => Err(Problem::new(offset, format!("unknown name `{name}`{}", self.hint_for_unknown(name))).into()),
        }
    }

    fn resolve_global(&self, global: Global, recorder: &'a Recorder) -> Result<Value<'a>, Failure> {
        match global {
            Global::Param(index) => {
                // A param is a step that reads the inputs, not a constant, so a new value leaves the program as it is.
                let components = self.definition.params[index].components.clone();
                Ok(Value::Numbers(components.map(|component| recorder.leaf(Function::Param(component))).collect()))
            }
            Global::Asset(index) => match &self.definition.assets[index] {
                Some(asset) => Ok(Value::Asset(asset.clone())),
                None => Err(Failure::AlreadyReported),
            },
        }
    }

    /// The end of the message for an unknown name, which guesses what the user meant.
    fn hint_for_unknown(&self, name: &str) -> String {
        if self.definition.body.find(name).is_some() {
            return "; a function sees the graph's nodes only as inputs".into();
        }
        if catalog::is_word(name) {
            return format!("; a word takes quotes, as '{name}'");
        }
        if catalog::find(name).is_some() {
            return format!("; to use that node, call it, as {name}(…)");
        }
        let mut known = Vec::from(RESERVED_NAMES);
        known.extend(self.function.iter().flat_map(|function| &function.inputs).map(String::as_str));
        known.extend(self.body.nodes.iter().map(|node| node.name.as_str()));
        known.extend(self.definition.globals.keys().map(String::as_str));
        known.extend(self.definition.materials.named.iter().map(|(name, _)| name.as_str()));
        known.sort_unstable();
        suggest(name, known)
    }
}

/// The value of one of the [`RESERVED_NAMES`].
fn resolve_reserved<'a>(name: &str, recorder: &'a Recorder) -> Option<Vector<'a>> {
    match name {
        "x" => Some(recorder.leaf(Function::Coordinate(0)).into()),
        "y" => Some(recorder.leaf(Function::Coordinate(1)).into()),
        "z" => Some(recorder.leaf(Function::Coordinate(2)).into()),
        "p" => Some(recorder.position()),
        "pi" => Some(recorder.number(std::f64::consts::PI).into()),
        _ => None,
    }
}
