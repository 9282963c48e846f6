//! The builder that declares a [`NodeType`]. It starts with [`node`], and ends with the node's lowering.

use super::call::Call;
use super::parameter::Parameter;
use super::{NodeResult, NodeType};
use crate::graph::value::Scalar;

/// A node type that has no lowering yet.
///
/// `Parameters` is an array or a `Vec`. With an array, the compiler checks that a formula takes as many arguments.
pub struct Declaration<Parameters> {
    name: String,
    parameters: Parameters,
    alias: Option<&'static str>,
    summary: String,
    example: String,
}

/// Starts to declare a node, with its parameters in their positional order.
pub fn node<Parameters>(name: &str, parameters: Parameters) -> Declaration<Parameters> {
    Declaration { name: name.into(), parameters, alias: None, summary: String::new(), example: String::new() }
}

impl<Parameters: Into<Vec<Parameter>>> Declaration<Parameters> {
    /// Adds a second name.
    pub fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    /// Sets what the manual says of the node, in Markdown.
    pub fn summary(self, summary: &str) -> Self {
        Self { summary: summary.into(), ..self }
    }

    /// Sets the expression that the manual shows. The tests evaluate it too.
    pub fn example(self, example: &str) -> Self {
        Self { example: example.into(), ..self }
    }

    /// Finishes with a function that reads a call's arguments and gives its value.
    pub fn lower_with(
        self,
        lowering: impl for<'a> Fn(&Call<'a>) -> NodeResult<'a> + Send + Sync + 'static,
    ) -> NodeType {
        NodeType {
            name: self.name,
            alias: self.alias,
            // The catalog fills this in as it gathers the families.
            family: "",
            parameters: self.parameters.into(),
            summary: self.summary,
            example: self.example,
            lowering: Box::new(lowering),
        }
    }
}

impl<const N: usize> Declaration<[Parameter; N]> {
    /// Finishes with a formula on floats, which also works on vectors, component by component.
    pub fn componentwise(self, formula: for<'a> fn([Scalar<'a>; N]) -> Scalar<'a>) -> NodeType {
        let names = self.parameters.each_ref().map(|parameter| parameter.name);
        self.lower_with(move |call| call.componentwise(names, formula))
    }
}
