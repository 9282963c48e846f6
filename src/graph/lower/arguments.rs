//! Matches a call's arguments to the callee's parameters: first by position, and then by name.

use crate::error::suggest;
use crate::graph::catalog::NodeType;
use crate::graph::function::UserFunction;
use crate::graph::source::Problem;
use crate::graph::token::ArgumentName;
use crate::graph::value::{Argument, Value};

/// The parameters of a built-in node or of a user's function.
pub struct Signature<'s> {
    callee: &'s str,
    parameters: Vec<&'s str>,
    /// How many of the first parameters may be passed without their names.
    max_positional: usize,
    /// The callee, if it is a user's function. That may have too many inputs to search one by one.
    function: Option<&'s UserFunction>,
}

impl<'s> Signature<'s> {
    pub fn of_node_type(node_type: &'s NodeType) -> Self {
        Self {
            callee: node_type.name(),
            parameters: node_type.parameters.iter().map(|parameter| parameter.name).collect(),
            max_positional: node_type.parameters.iter().take_while(|parameter| !parameter.is_named_only).count(),
            function: None,
        }
    }

    pub fn of_function(function: &'s UserFunction) -> Self {
        Self {
            callee: &function.name,
            parameters: function.inputs.iter().map(String::as_str).collect(),
            max_positional: function.inputs.len(),
            function: Some(function),
        }
    }

    /// Puts arguments in the order of the parameters, with `None` for each that the call leaves out.
    ///
    /// `names` belong to the last of `arguments`, and those before them are positional.
    pub fn bind<'a>(
        &self,
        mut arguments: Vec<Argument<'a>>,
        names: &[ArgumentName],
        call_offset: usize,
    ) -> Result<Vec<Option<Argument<'a>>>, Problem> {
        let named = arguments.split_off(arguments.len() - names.len());
        let positional = arguments;
        if positional.len() > self.max_positional {
            return Err(self.too_many_arguments(call_offset));
        }

        let mut bound: Vec<Option<Argument>> = positional.into_iter().map(Some).collect();
        bound.resize_with(self.parameters.len(), || None);
        for (ArgumentName { name, offset }, argument) in names.iter().zip(named) {
            let Some(index) = self.find_parameter(name) else {
                let hint = suggest(name, self.parameters.iter().copied());
                let message = format!("`{}` has no argument `{}`{hint}", self.callee, name.escape_debug());
                return Err(Problem::new(*offset, message));
            };
            if bound[index].is_some() {
                return Err(Problem::new(*offset, format!("`{name}` is given twice; remove one")));
            }
            bound[index] = Some(argument);
        }
        Ok(bound)
    }

    /// Like [`Signature::bind`], but for a user's function, whose inputs have no defaults and must all be passed.
    pub fn bind_all<'a>(
        &self,
        arguments: Vec<Argument<'a>>,
        names: &[ArgumentName],
        call_offset: usize,
    ) -> Result<Vec<Value<'a>>, Problem> {
        let bound = self.bind(arguments, names, call_offset)?;
        let mut values = Vec::with_capacity(bound.len());
        for (name, argument) in self.parameters.iter().zip(bound) {
            let Some(argument) = argument else {
                return Err(Problem::new(call_offset, format!("`{}` needs its input `{name}`", self.callee)));
            };
            values.push(argument.value);
        }
        Ok(values)
    }

    fn find_parameter(&self, name: &str) -> Option<usize> {
        match self.function {
            Some(function) => function.find_input(name),
            None => self.parameters.iter().position(|&parameter| parameter == name),
        }
    }

    fn too_many_arguments(&self, call_offset: usize) -> Problem {
        let positional = self.parameters[..self.max_positional].join(", ");
        let hint = if self.max_positional < self.parameters.len() { "; give the others by name" } else { "" };
        Problem::new(call_offset, format!("too many arguments: `{}` takes ({positional}){hint}", self.callee))
    }
}
