//! A graph's text, and the errors and warnings that point into it.
//!
//! While a graph is compiled, an error or a warning is a [`Problem`]: a message and an *offset*, which counts bytes
//! from the start of the text. For the user it becomes a [`Diagnostic`], with a line, a column and an excerpt.

use crate::error::{Diagnostic, Error};

/// The most diagnostics that are shown. More would bury the first.
const MAX_DIAGNOSTICS: usize = 100;
/// The most characters that an excerpt shows on each side of the caret.
const MAX_CONTEXT_CHARS: usize = 70;

/// An error or a warning. The order of the fields makes problems sort by their position in the text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub offset: usize,
    pub message: String,
    /// The name of the node, param, asset or function that has the problem.
    pub node: Option<String>,
}

impl Problem {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into(), node: None }
    }

    /// Names the node, param, asset or function that has the problem, unless an inner one is named already.
    pub fn within(mut self, node: &str) -> Self {
        if self.node.is_none() {
            self.node = Some(node.into());
        }
        self
    }
}

/// The errors found so far. They are collected so that the user sees them all at once.
#[derive(Default)]
pub struct Problems(Vec<Problem>);

impl Problems {
    pub fn report(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    /// Gives a result's value, or else reports its problem and gives `None`.
    pub fn ok_or_report<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(problem) => {
                self.report(problem);
                None
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether there are as many as will be shown.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MAX_DIAGNOSTICS
    }

    pub fn into_vec(self) -> Vec<Problem> {
        self.0
    }
}

/// The text of a graph.
pub struct Source {
    /// What messages call it, which is usually its file's path.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn error(&self, problems: Vec<Problem>) -> Error {
        Error::Graph(self.diagnostics(problems))
    }

    /// The first [`MAX_DIAGNOSTICS`] distinct problems, in the order of the text.
    pub fn diagnostics(&self, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
        problems.sort();
        problems.dedup();
        problems.into_iter().take(MAX_DIAGNOSTICS).map(|problem| self.diagnostic(problem)).collect()
    }

    fn diagnostic(&self, problem: Problem) -> Diagnostic {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(problem.offset));
        let line_before = before.rsplit('\n').next().unwrap_or_default();
        let line_after = after.lines().next().unwrap_or_default();
        Diagnostic {
            file: self.name.clone(),
            line: before.matches('\n').count() + 1,
            column: line_before.chars().count() + 1,
            node: problem.node,
            message: problem.message,
            excerpt: excerpt(line_before, line_after),
        }
    }
}

/// Shows a line, and under it a caret at the first character of `after`.
fn excerpt(before: &str, after: &str) -> String {
    // A tab or another control character would shift the text against the caret.
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let chars_before = before.chars().count();
    let shown_before = chars_before.min(MAX_CONTEXT_CHARS);
    let left: String = before.chars().skip(chars_before - shown_before).map(printable).collect();
    let right: String = after.chars().take(MAX_CONTEXT_CHARS).map(printable).collect();
    let indent = " ".repeat(shown_before);
    format!("  | {left}{right}\n  | {indent}^")
}
