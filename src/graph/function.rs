//! Reads the user's functions, from `[functions]`. Lowering inlines each call, so a function may not call itself.

use super::body::Body;
use super::document::{Entry, Item};
use super::names::{FunctionNames, Namespace};
use super::order::{describe_cycle, topological_sort};
use super::reader::NodeReader;
use super::source::{Problem, Problems};
use super::token::Token;
use rustc_hash::FxHashMap;

pub struct UserFunction {
    pub name: String,
    /// Where its name stands in the graph's text.
    pub offset: usize,
    /// The names of its inputs.
    pub inputs: Vec<String>,
    input_indices: FxHashMap<String, usize>,
    pub body: Body,
    /// The expression that gives its result. It is empty if it could not be parsed.
    pub output: Vec<Token>,
}

/// Reads all functions. A malformed table or recursion is an error, and other problems are reported to `problems`.
pub fn read_functions(
    entries: &[Entry],
    reader: &NodeReader,
    problems: &mut Problems,
) -> Result<Vec<UserFunction>, Problem> {
    let mut functions = Vec::with_capacity(entries.len());
    for entry in entries {
        let function = UserFunction::read(entry, reader, problems).map_err(|problem| problem.within(&entry.key))?;
        functions.push(function);
    }
    refuse_recursion(&functions, reader.function_names)?;
    Ok(functions)
}

impl UserFunction {
    fn read(entry: &Entry, reader: &NodeReader, problems: &mut Problems) -> Result<Self, Problem> {
        let table = &entry.item;
        table.allow_only_keys(&["inputs", "nodes", "output"])?;
        let input_items = table.optional("inputs", Item::list)?.unwrap_or_default();
        let inputs: Vec<&str> = input_items.iter().map(Item::text).collect::<Result<_, _>>()?;
        let nodes = table.optional("nodes", Item::entries)?.unwrap_or_default();

        let mut namespace = Namespace::default();
        for (name, item) in inputs.iter().zip(input_items) {
            namespace.declare(name, item.offset, problems);
        }
        for node in nodes {
            namespace.declare(&node.key, node.key_offset, problems);
        }

        let output = reader.read(table.required("output")?).map_err(|problem| problem.within(&entry.key));
        let output = problems.ok_or_report(output).unwrap_or_default();
        Ok(Self {
            name: entry.key.clone(),
            offset: entry.key_offset,
            input_indices: inputs.iter().enumerate().map(|(index, &name)| (name.into(), index)).collect(),
            inputs: inputs.into_iter().map(String::from).collect(),
            body: Body::read(nodes, reader, problems),
            output,
        })
    }

    /// The index of the input with this name.
    pub fn find_input(&self, name: &str) -> Option<usize> {
        self.input_indices.get(name).copied()
    }

    /// The indices of the user's functions that this one calls.
    fn callees(&self, names: &FunctionNames) -> Vec<usize> {
        let tokens = self.body.nodes.iter().flat_map(|node| &node.tokens).chain(&self.output);
        tokens.filter_map(Token::callee).filter_map(|callee| names.find(callee)).collect()
    }
}

fn refuse_recursion(functions: &[UserFunction], names: &FunctionNames) -> Result<(), Problem> {
    let callees: Vec<Vec<usize>> = functions.iter().map(|function| function.callees(names)).collect();
    let Some(cycle) = topological_sort(&callees).cycle else { return Ok(()) };
    let path = describe_cycle(&cycle, |index| &functions[index].name);
    let first = &functions[cycle[0]];
    let message = format!("recursion is not allowed: {path}; a function hides a built-in node of its name");
    Err(Problem::new(first.offset, message).within(&first.name))
}
