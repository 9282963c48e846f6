//! Lowers every node of a graph to one program, checking types on the way.

use super::body::Body;
use super::catalog::{self, Argument, Call};
use super::definition::{Definition, Global, OUTPUTS, RESERVED, UserFunction};
use super::expression::{self, Action, DEEPEST, Token};
use super::source::{Problem, Problems};
use super::value::{Recorder, Value, Vector, type_name};
use crate::error::suggest;
use crate::program::{Axes, Function, Inputs, Program, StepId};
use std::sync::Arc;

const MAX_NODES: usize = 100_000;
/// Tokens run and steps written. A few nodes can ask for any number of either.
const MAX_WORK: usize = 1 << 25;
pub const MAX_STEPS: usize = 1 << 21;

#[derive(Clone)]
pub struct Lowered {
    pub program: Arc<Program>,
    /// The components of each of the graph's nodes, in the file's order.
    pub nodes: Vec<Vec<StepId>>,
    pub density: Option<StepId>,
    pub height: Option<StepId>,
    /// A whole number from 0 to 255.
    pub material: Option<StepId>,
}

pub fn lower(definition: &Definition, inputs: &Inputs, problems: &mut Problems) -> Option<Lowered> {
    let recorder = Recorder::new(inputs.clone());
    let body = &definition.body;
    let mut lowering = Lowering { definition, recorder: &recorder, problems, nodes: 0, work: 0, depth: 0 };
    let mut scope = Scope::new(body, None, Vec::new());
    let _ = lowering.body(&mut scope);
    let names = body.nodes.iter().map(|node| node.name.clone()).collect();

    let mut nodes = Vec::new();
    for (node, value) in body.nodes.iter().zip(&scope.nodes) {
        let vector =
            value.as_ref().and_then(|value| problems.keep(numbers(value, node.at).map_err(|p| p.within(&node.name))));
        nodes.push(vector.cloned());
    }
    let mut output = |name: &str| {
        let index = *body.by_name.get(name)?;
        let (vector, at) = (nodes[index].as_ref()?, body.nodes[index].at);
        let message = match vector.len() {
            1 if name == "height" && vector.axes().meets(Axes::Y) => {
                "`height` must not depend on y; give its noise `p.xz`, or define `density` instead".into()
            }
            1 => return Some(vector[0]),
            size => format!("`{name}` must be a float, but is a {}; take a component or its length", type_name(size)),
        };
        problems.keep(Err(Problem::new(at, message).within(name)))
    };
    let [density, height, material] = OUTPUTS.map(&mut output);
    let density = density.or(height.map(|height| recorder.position()[1] - height)).map(|density| density.id);
    let (height, material) = (height.map(|height| height.id), material.map(|m| m.floor().clamp(0.0, 255.0).id));
    let nodes: Option<Vec<Vec<StepId>>> =
        nodes.iter().map(|node| Some(node.as_ref()?.iter().map(|c| c.id).collect())).collect();
    let program =
        Program { steps: recorder.tape.take().steps, names, default_params: definition.default_params.clone() };
    Some(Lowered { program: Arc::new(program), nodes: nodes?, density, height, material })
        .filter(|_| problems.0.is_empty())
}

enum Failure {
    /// Its cause is reported already, at another node.
    Inherited,
    New(Problem),
    /// A limit was passed, so nothing more is tried.
    Final(Problem),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::New(problem)
    }
}

/// The names of the graph, or of one call of a function.
struct Scope<'a> {
    body: &'a Body,
    function: Option<&'a UserFunction>,
    inputs: Vec<Value<'a>>,
    nodes: Vec<Option<Value<'a>>>,
}

impl<'a> Scope<'a> {
    fn new(body: &'a Body, function: Option<&'a UserFunction>, inputs: Vec<Value<'a>>) -> Self {
        Self { body, function, inputs, nodes: vec![None; body.nodes.len()] }
    }

    fn input(&self, name: &str) -> Option<&Value<'a>> {
        self.inputs.get(self.function?.inputs.iter().position(|input| input == name)?)
    }
}

struct Lowering<'a, 'p> {
    definition: &'a Definition,
    recorder: &'a Recorder,
    problems: &'p mut Problems,
    nodes: usize,
    work: usize,
    depth: usize,
}

impl<'a> Lowering<'a, '_> {
    /// A function stops at its first failure. The graph goes on, to report all of them.
    fn body(&mut self, scope: &mut Scope<'a>) -> Result<(), Failure> {
        for &index in &scope.body.order {
            let node = &scope.body.nodes[index];
            if scope.function.is_none() {
                self.recorder.tape.borrow_mut().node = index as u32;
            }
            match self.count_node(node.at).and_then(|()| self.run(&node.code, scope)) {
                Ok(value) => scope.nodes[index] = Some(value),
                Err(failure) if scope.function.is_some() => return Err(failure),
                Err(Failure::Inherited) => {}
                Err(Failure::New(problem)) if !self.problems.are_enough() => {
                    self.problems.0.push(problem.within(&node.name))
                }
                Err(Failure::New(problem) | Failure::Final(problem)) => {
                    self.problems.0.push(problem.within(&node.name));
                    break;
                }
            }
        }
        Ok(())
    }

    fn count_node(&mut self, at: usize) -> Result<(), Failure> {
        self.nodes += 1;
        if self.nodes > MAX_NODES {
            return Err(Failure::Final(Problem::new(
                at,
                "the graph is past the limit of 100,000 nodes, with functions expanded",
            )));
        }
        Ok(())
    }

    fn run(&mut self, code: &'a [Token], scope: &Scope<'a>) -> Result<Value<'a>, Failure> {
        let mut stack: Vec<Argument<'a>> = Vec::new();
        for token in code {
            let taken = match &token.action {
                Action::Vector(count) | Action::Operator(_, count) => *count,
                Action::Call(call) => call.positional + call.named.len(),
                Action::Swizzle(_) => 1,
                _ => 0,
            };
            let arguments = stack.split_off(stack.len() - taken);
            stack.push(Argument { value: self.act(token, arguments, scope)?, at: token.at });
            self.work += 1;
            if self.work > MAX_WORK || self.recorder.tape.borrow().steps.len() > MAX_STEPS {
                let message = "the graph is past the limit of 2^21 operations, with functions and gradients expanded";
                return Err(Failure::Final(Problem::new(token.at, message)));
            }
        }
        stack.pop().map(|result| result.value).ok_or(Failure::Inherited)
    }

    fn act(&mut self, token: &'a Token, arguments: Vec<Argument<'a>>, scope: &Scope<'a>) -> Result<Value<'a>, Failure> {
        let at = token.at;
        Ok(match &token.action {
            Action::Number(number) => Value::Numbers(self.recorder.number(*number).into()),
            Action::Flag(flag) => Value::Flag(*flag),
            Action::Word(word) => Value::Word(word.clone()),
            Action::WordOrInput(word) => scope
                .input(word)
                .filter(|input| matches!(input, Value::Word(_)))
                .cloned()
                .unwrap_or(Value::Word(word.clone())),
            Action::Name(name) => self.look_up(name, at, scope)?,
            Action::Vector(_) => Value::Numbers(vector(&arguments, at)?),
            Action::Swizzle(letters) => Value::Numbers(swizzle(numbers(&arguments[0].value, at)?, letters, at)?),
            Action::Operator(name, _) => self.node(name, &[], arguments, at)?,
            Action::Call(call) => match self.definition.function(&call.name) {
                Some(index) => self.function(&self.definition.functions[index], call, arguments, at)?,
                None => self.node(&call.name, &call.named, arguments, at)?,
            },
        })
    }

    fn look_up(&self, name: &str, at: usize, scope: &Scope<'a>) -> Result<Value<'a>, Failure> {
        let (definition, recorder) = (self.definition, self.recorder);
        let float = |scalar| Ok(Value::Numbers(Vector::from(scalar)));
        if let Some(axis) = ["x", "y", "z"].iter().position(|&axis| axis == name) {
            return float(recorder.source(Function::Coordinate(axis)));
        }
        match (name, scope.input(name), scope.body.by_name.get(name), definition.globals.get(name)) {
            ("p", ..) => Ok(Value::Numbers(recorder.position())),
            ("pi", ..) => float(recorder.number(std::f64::consts::PI)),
            (_, Some(input), ..) => Ok(input.clone()),
            (_, _, Some(&node), _) => scope.nodes[node].clone().ok_or(Failure::Inherited),
            (.., Some(&Global::Asset(asset))) => {
                definition.assets[asset].clone().map(Value::Asset).ok_or(Failure::Inherited)
            }
            (.., Some(&Global::Param(param))) => {
                let components = definition.params[param].components.clone();
                Ok(Value::Numbers(components.map(|index| recorder.source(Function::Param(index))).collect()))
            }
            ("true" | "false", ..) => Ok(Value::Flag(name == "true")),
            _ => {
                let inputs = scope.function.into_iter().flat_map(|function| &function.inputs);
                let known =
                    scope.body.nodes.iter().map(|node| &node.name).chain(definition.globals.keys()).chain(inputs);
                let mut known: Vec<&str> = known.map(String::as_str).chain(RESERVED).collect();
                known.sort_unstable();
                let hint = match () {
                    _ if definition.body.by_name.contains_key(name) => {
                        "; a function sees the graph's nodes only as inputs".into()
                    }
                    _ if catalog::is_word(name) => format!("; a word takes quotes, as '{name}'"),
                    _ if catalog::find(name).is_some() => format!("; to use that node, call it, as {name}(…)"),
                    _ => suggest(name, known),
                };
                Err(Problem::new(at, format!("unknown name `{name}`{hint}")).into())
            }
        }
    }

    fn node(
        &mut self,
        name: &str,
        named: &[(String, usize)],
        given: Vec<Argument<'a>>,
        at: usize,
    ) -> Result<Value<'a>, Failure> {
        let node = catalog::find(name).ok_or_else(|| {
            let functions = self.definition.functions.iter().map(|function| function.name.as_str());
            let hint = suggest(name, catalog::NodeType::all().iter().map(|node| node.name()).chain(functions));
            Problem::new(at, format!("unknown node type `{}`{hint}", name.escape_debug()))
        })?;
        let names: Vec<&str> = node.parameters.iter().map(|parameter| parameter.name).collect();
        let positional = node.parameters.iter().take_while(|parameter| !parameter.by_name).count();
        let mut arguments = bind(node.name(), &names, positional, named, given, at)?;
        for (parameter, argument) in node.parameters.iter().zip(&mut arguments) {
            if argument.is_none() && !parameter.default.is_empty() {
                let value = self.run(
                    &parameter.default,
                    &Scope { body: &self.definition.body, function: None, inputs: Vec::new(), nodes: Vec::new() },
                )?;
                *argument = Some(Argument { value, at });
            }
        }
        let call = Call::new(node, arguments, at, self.recorder)?;
        let result = call.lower();
        self.work += call.work.get();
        Ok(Value::Numbers(result?))
    }

    fn function(
        &mut self,
        function: &'a UserFunction,
        call: &expression::Call,
        given: Vec<Argument<'a>>,
        at: usize,
    ) -> Result<Value<'a>, Failure> {
        let names: Vec<&str> = function.inputs.iter().map(String::as_str).collect();
        let bound = bind(&function.name, &names, names.len(), &call.named, given, at)?;
        let input = |(argument, name): (Option<Argument<'a>>, &&str)| {
            let missing = || Problem::new(at, format!("`{}` needs its input `{name}`", function.name));
            argument.map(|argument| argument.value).ok_or_else(missing)
        };
        let inputs = bound.into_iter().zip(&names).map(input).collect::<Result<_, _>>()?;
        if self.depth == DEEPEST {
            return Err(Failure::Final(Problem::new(
                at,
                format!("function calls are nested past the limit of {DEEPEST}"),
            )));
        }
        self.count_node(at)?;
        self.depth += 1;
        let mut scope = Scope::new(&function.body, Some(function), inputs);
        let result = self.body(&mut scope).and_then(|()| self.run(&function.output, &scope));
        self.depth -= 1;
        result.map_err(|failure| match failure {
            Failure::New(mut problem) if self.depth == 0 => {
                problem.message += &format!(" (in this node's call of `{}`)", function.name);
                Failure::New(problem)
            }
            other => other,
        })
    }
}

/// Puts arguments in the order of `names`, of which the first `positional` may go unnamed.
fn bind<'a>(
    callee: &str,
    names: &[&str],
    positional: usize,
    named: &[(String, usize)],
    mut given: Vec<Argument<'a>>,
    at: usize,
) -> Result<Vec<Option<Argument<'a>>>, Problem> {
    let by_name = given.split_off(given.len() - named.len());
    if given.len() > positional {
        let rest = if positional < names.len() { "; give the others by name" } else { "" };
        let list = names[..positional].join(", ");
        return Err(Problem::new(at, format!("too many arguments: `{callee}` takes ({list}){rest}")));
    }
    let mut bound: Vec<_> = given.into_iter().map(Some).collect();
    bound.resize_with(names.len(), || None);
    for ((name, at), argument) in named.iter().zip(by_name) {
        let Some(index) = names.iter().position(|known| known == name) else {
            let hint = suggest(name, names.iter().copied());
            return Err(Problem::new(*at, format!("`{callee}` has no argument `{}`{hint}", name.escape_debug())));
        };
        if bound[index].replace(argument).is_some() {
            return Err(Problem::new(*at, format!("`{name}` is given twice; remove one")));
        }
    }
    Ok(bound)
}

fn numbers<'a, 'v>(value: &'v Value<'a>, at: usize) -> Result<&'v Vector<'a>, Problem> {
    match value {
        Value::Numbers(vector) => Ok(vector),
        other => Err(Problem::new(at, format!("expected a float or a vector, but found {}", other.kind()))),
    }
}

fn vector<'a>(components: &[Argument<'a>], at: usize) -> Result<Vector<'a>, Problem> {
    if !(2..=4).contains(&components.len()) {
        return Err(Problem::new(at, format!("a vector has 2 to 4 components, not {}", components.len())));
    }
    let float = |component: &Argument<'a>| match &component.value {
        Value::Numbers(float) if float.len() == 1 => Ok(float[0]),
        other => Err(Problem::new(component.at, format!("a vector's component must be a float, not {}", other.kind()))),
    };
    components.iter().map(float).collect()
}

fn swizzle<'a>(vector: &Vector<'a>, letters: &str, at: usize) -> Result<Vector<'a>, Problem> {
    let own = if vector.len() == 1 { "" } else { &"xyzw"[..vector.len()] };
    let picked: Option<Vec<_>> = letters.chars().map(|letter| Some(vector[own.find(letter)?])).collect();
    picked.filter(|picked| picked.len() <= 4).map(Vector::from_iter).ok_or_else(|| {
        let hint = if own.is_empty() { String::new() } else { format!("; use up to four of the letters {own}") };
        Problem::new(at, format!("a {} has no components `.{letters}`{hint}", type_name(vector.len())))
    })
}
