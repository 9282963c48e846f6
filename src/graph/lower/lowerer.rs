//! The stack machine that runs nodes' tokens. It inlines the user's functions, and hands other calls to the catalog.
//!
//! It recurses only into functions, so neither a deep expression nor a long chain of nodes uses the thread's stack.
//! With functions that call each other twice, a short file can ask for any amount of work, so all work is counted.

use super::Failure;
use super::arguments::Signature;
use super::scope::Scope;
use super::vectors::{build_vector, swizzle};
use crate::graph::body::Node;
use crate::graph::catalog::{self, Call};
use crate::graph::definition::Definition;
use crate::graph::extent::{self, ExtentKeys};
use crate::graph::function::UserFunction;
use crate::graph::key::{Key, ParsedKey};
use crate::graph::source::{Problem, Problems};
use crate::graph::token::{ArgumentName, Token, TokenKind};
use crate::graph::value::{Argument, MAX_STEPS, Recorder, Scalar, Value};
use crate::program::ExtentSteps;

/// The most nodes in a graph. Each call of a function counts as one, and adds all the function's nodes.
const MAX_NODES: usize = 100_000;
/// The most tokens that are run and steps that are copied. Work that adds no new step escapes [`MAX_STEPS`].
const MAX_WORK: usize = 1 << 25;
/// The deepest nesting of calls of the user's functions. It bounds the recursion.
const MAX_CALL_DEPTH: usize = 256;

pub struct Lowerer<'a> {
    pub definition: &'a Definition,
    pub recorder: &'a Recorder,
    node_count: usize,
    work: usize,
    call_depth: usize,
}

impl<'a> Lowerer<'a> {
    pub fn new(definition: &'a Definition, recorder: &'a Recorder) -> Self {
        Self { definition, recorder, node_count: 0, work: 0, call_depth: 0 }
    }

    /// Hands the recorder the steps of the graph's extent, if it has one.
    pub fn lower_extent(&mut self, problems: &mut Problems) {
        let Some(keys) = &self.definition.extent else { return };
        self.recorder.extent.set(Some(extent::placeholder(self.recorder)));
        match self.lower_extent_keys(keys) {
            Ok(steps) => self.recorder.extent.set(Some(steps)),
            Err(failure) => failure.report(extent::TABLE_NAME, problems),
        }
    }

    fn lower_extent_keys(&mut self, keys: &ExtentKeys<Vec<Token>>) -> Result<ExtentSteps, Failure> {
        let scope = Scope::without_nodes(self.definition);
        let values = keys.try_map(|tokens| self.lower_expression(tokens, &scope))?;
        Ok(values.check(self.recorder)?)
    }

    /// Gives the scope that holds the value of each of the graph's nodes.
    ///
    /// It goes on after a node fails, so that all errors are reported together.
    pub fn lower_graph(&mut self, problems: &mut Problems) -> Scope<'a> {
        let body = &self.definition.body;
        let mut scope = Scope::of_graph(self.definition);
        for &index in &body.order {
            let node = &body.nodes[index];
            // New steps are traced to this node, even those of the functions that it calls.
            self.recorder.tape.borrow_mut().node = index as u32;
            match self.lower_node(node, &scope) {
                Ok(value) => scope.node_values[index] = Some(value),
                Err(Failure::AlreadyReported) => {}
                Err(Failure::Invalid(problem)) if !problems.is_full() => problems.report(problem.within(&node.name)),
                Err(Failure::Invalid(problem) | Failure::PastLimit(problem)) => {
                    problems.report(problem.within(&node.name));
                    break;
                }
            }
        }
        scope
    }

    /// Lowers a key of `[surface]` or of a scatter layer.
    pub fn lower_key(&mut self, key: &ParsedKey, scope: &Scope<'a>) -> Result<Key<Value<'a>>, Failure> {
        Ok(key.with(self.lower_expression(&key.content, scope)?))
    }

    pub fn lower_optional_key(
        &mut self,
        key: &Option<ParsedKey>,
        scope: &Scope<'a>,
    ) -> Result<Option<Key<Value<'a>>>, Failure> {
        key.as_ref().map(|key| self.lower_key(key, scope)).transpose()
    }

    /// A float as it is at another position. A problem points at `key`, which is what needs it.
    pub fn substitute<T>(
        &self,
        value: Scalar<'a>,
        position: [Scalar<'a>; 3],
        key: &Key<T>,
    ) -> Result<Scalar<'a>, Problem> {
        match self.recorder.substitute(&value.into(), &position.into_iter().collect()) {
            Ok(moved) => Ok(moved.value[0]),
            Err(complaint) => Err(key.problem(complaint)),
        }
    }

    fn lower_node(&mut self, node: &Node, scope: &Scope<'a>) -> Result<Value<'a>, Failure> {
        self.count_node(node.offset)?;
        self.lower_expression(&node.tokens, scope)
    }

    fn lower_expression(&mut self, tokens: &[Token], scope: &Scope<'a>) -> Result<Value<'a>, Failure> {
        let mut stack = Vec::new();
        for token in tokens {
            let operands = stack.split_off(stack.len() - token.kind.operand_count());
            let value = self.lower_token(token, operands, scope)?;
            stack.push(Argument { value, offset: token.offset });
            self.count_token(token.offset)?;
        }
        match stack.pop() {
            Some(result) => Ok(result.value),
            // An expression that could not be parsed has no tokens.
            None => Err(Failure::AlreadyReported),
        }
    }

    fn lower_token(
        &mut self,
        token: &Token,
        operands: Vec<Argument<'a>>,
        scope: &Scope<'a>,
    ) -> Result<Value<'a>, Failure> {
        let offset = token.offset;
        match &token.kind {
            TokenKind::Number(number) => Ok(Value::Numbers(self.recorder.number(*number).into())),
            TokenKind::Flag(flag) => Ok(Value::Flag(*flag)),
            TokenKind::Word(word) => Ok(Value::Word(word.clone())),
            TokenKind::WordOrInput(word) => match scope.input(word) {
                Some(Value::Word(input)) => Ok(Value::Word(input.clone())),
                _ => Ok(Value::Word(word.clone())),
            },
            TokenKind::Name(name) => scope.resolve(name, offset, self.recorder),
            TokenKind::Vector { .. } => Ok(Value::Numbers(build_vector(&operands, offset)?)),
            TokenKind::Swizzle(letters) => Ok(Value::Numbers(swizzle(&operands[0].value, letters, offset)?)),
            TokenKind::Operator { node_type, .. } => self.call_built_in(node_type, operands, &[], offset),
            TokenKind::Call(call) => match self.definition.function(&call.callee) {
                Some(function) => self.call_function(function, operands, &call.argument_names, offset),
                None => self.call_built_in(&call.callee, operands, &call.argument_names, offset),
            },
        }
    }

    /// Lowers a call of one of the catalog's nodes.
    fn call_built_in(
        &mut self,
        name: &str,
        arguments: Vec<Argument<'a>>,
        argument_names: &[ArgumentName],
        offset: usize,
    ) -> Result<Value<'a>, Failure> {
        let node_type = catalog::find(name).ok_or_else(|| self.unknown_node_type(name, offset))?;
        let mut arguments = Signature::of_node_type(node_type).bind(arguments, argument_names, offset)?;
        for (parameter, argument) in node_type.parameters.iter().zip(&mut arguments) {
            if argument.is_none()
                && let Some(default) = &parameter.default
            {
                let value = self.lower_expression(&default.tokens, &Scope::without_nodes(self.definition))?;
                *argument = Some(Argument { value, offset });
            }
        }

        let call = Call::new(node_type, arguments, offset, self.recorder)?;
        let result = call.lower();
        self.work += call.work();
        Ok(Value::Numbers(result?))
    }

    fn unknown_node_type(&self, name: &str, offset: usize) -> Problem {
        let functions = self.definition.functions.iter().map(|function| function.name.as_str());
        let hint = catalog::suggest_node_type(name, functions);
        Problem::new(offset, format!("unknown node type `{}`{hint}", name.escape_debug()))
    }

    /// Inlines a call of one of the user's functions.
    fn call_function(
        &mut self,
        function: &'a UserFunction,
        arguments: Vec<Argument<'a>>,
        argument_names: &[ArgumentName],
        offset: usize,
    ) -> Result<Value<'a>, Failure> {
        let inputs = Signature::of_function(function).bind_all(arguments, argument_names, offset)?;
        if self.call_depth == MAX_CALL_DEPTH {
            let message = format!("function calls are nested past the limit of {MAX_CALL_DEPTH}");
            return Err(Failure::PastLimit(Problem::new(offset, message)));
        }
        self.count_node(offset)?;

        self.call_depth += 1;
        let mut result = self.lower_function_body(function, inputs);
        self.call_depth -= 1;

        // An error may point into a function, but is filed under the graph's node. Name the call that links the two.
        if self.call_depth == 0
            && let Err(Failure::Invalid(problem)) = &mut result
        {
            problem.message += &format!(" (in this node's call of `{}`)", function.name);
        }
        result
    }

    /// Lowers a function's nodes and then its output. Unlike the graph, it stops at the first failure.
    fn lower_function_body(
        &mut self,
        function: &'a UserFunction,
        inputs: Vec<Value<'a>>,
    ) -> Result<Value<'a>, Failure> {
        let mut scope = Scope::of_call(self.definition, function, inputs);
        for &index in &function.body.order {
            let value = self.lower_node(&function.body.nodes[index], &scope)?;
            scope.node_values[index] = Some(value);
        }
        self.lower_expression(&function.output, &scope)
    }

    fn count_node(&mut self, offset: usize) -> Result<(), Failure> {
        self.node_count += 1;
        if self.node_count > MAX_NODES {
            let message = "the graph is past the limit of 100,000 nodes, with functions expanded";
            return Err(Failure::PastLimit(Problem::new(offset, message)));
        }
        Ok(())
    }

    fn count_token(&mut self, offset: usize) -> Result<(), Failure> {
        self.work += 1;
        if self.work > MAX_WORK || self.recorder.tape.borrow().steps.len() > MAX_STEPS {
            let message = "the graph is past the limit of 2^21 operations, with functions and gradients expanded";
            return Err(Failure::PastLimit(Problem::new(offset, message)));
        }
        Ok(())
    }
}
