//! A graph's text, and problems placed in it.

use crate::error::{Diagnostic, Error};

/// More than this would bury the first.
const MAX_DIAGNOSTICS: usize = 100;
/// Characters shown on each side of the caret.
const CONTEXT: usize = 70;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// A byte offset in the source.
    pub at: usize,
    pub message: String,
    pub node: Option<String>,
}

impl Problem {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), node: None }
    }

    /// Names the node, unless an inner one is named already.
    pub fn within(mut self, node: &str) -> Self {
        self.node.get_or_insert_with(|| node.into());
        self
    }
}

/// Collects problems, so that one run reports them all.
#[derive(Default)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.0.push(problem)).ok()
    }

    pub fn are_enough(&self) -> bool {
        self.0.len() >= MAX_DIAGNOSTICS
    }
}

pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn error(&self, problems: Vec<Problem>) -> Error {
        Error::Graph(self.diagnostics(problems))
    }

    pub fn diagnostics(&self, mut problems: Vec<Problem>) -> Vec<Diagnostic> {
        problems.sort();
        problems.dedup();
        problems.into_iter().take(MAX_DIAGNOSTICS).map(|problem| self.diagnostic(problem)).collect()
    }

    fn diagnostic(&self, Problem { at, message, node }: Problem) -> Diagnostic {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(at));
        let left = before.rsplit('\n').next().unwrap_or_default();
        let column = left.chars().count();
        let shown = |c: char| if c.is_control() { ' ' } else { c };
        let left: String = left.chars().skip(column.saturating_sub(CONTEXT)).map(shown).collect();
        let right: String = after.lines().next().unwrap_or_default().chars().take(CONTEXT).map(shown).collect();
        let excerpt = format!("  | {left}{right}\n  | {}^", " ".repeat(column.min(CONTEXT)));
        let line = before.matches('\n').count() + 1;
        Diagnostic { file: self.name.clone(), line, column: column + 1, node, message, excerpt }
    }
}
