//! The rules for names in a graph: which are allowed, and which spellings mean the same.
//!
//! The names of params, assets, nodes and inputs must match exactly. Node types, functions and *words*, the choices of
//! a setting such as `'bicubic'`, also match by their [`canonical`] form.

use super::source::{Problem, Problems};
use crate::error::suggest;
use rustc_hash::{FxHashMap, FxHashSet};

/// The names that mean the same in every graph.
pub const RESERVED_NAMES: [&str; 5] = ["x", "y", "z", "p", "pi"];

/// A name in lower case, without spaces, hyphens and underscores: `Smooth-Step` gives `smoothstep`.
pub fn canonical(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, ' ' | '-' | '_')).flat_map(char::to_lowercase).collect()
}

/// Looks a word up among pairs of a word and its meaning. The error is a message that suggests a known word.
pub fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let wanted = canonical(word);
    for &(choice, meaning) in choices {
        if canonical(choice) == wanted {
            return Ok(meaning);
        }
    }
    let hint = suggest(word, choices.iter().map(|&(choice, _)| choice));
    Err(format!("`{}` is not known here{hint}", word.escape_debug()))
}

/// Checks the names of one namespace, as they are declared.
#[derive(Default)]
pub struct Namespace<'a> {
    declared: FxHashSet<&'a str>,
}

impl<'a> Namespace<'a> {
    /// Adds a name, and reports it if it is reserved or taken.
    pub fn declare(&mut self, name: &'a str, offset: usize, problems: &mut Problems) {
        if RESERVED_NAMES.contains(&name) {
            let message = "x, y, z, p and pi are reserved names; rename this";
            problems.report(Problem::new(offset, message).within(name));
        } else if !self.declared.insert(name) {
            let message = "this name is used twice; params, assets, nodes and inputs share their names";
            problems.report(Problem::new(offset, message).within(name));
        }
    }
}

/// Finds the user's functions by name. An exact match wins over a canonical one.
pub struct FunctionNames {
    indices: FxHashMap<String, usize>,
}

impl FunctionNames {
    pub fn new(names: &[&str]) -> Self {
        let mut indices = FxHashMap::default();
        for (index, &name) in names.iter().enumerate() {
            indices.insert(canonical(name), index);
        }
        // Exact names go in last, so that they replace the canonical names of other functions.
        for (index, &name) in names.iter().enumerate() {
            indices.insert(name.to_owned(), index);
        }
        Self { indices }
    }

    /// The index of the function that a call of this name means, if it means one.
    pub fn find(&self, name: &str) -> Option<usize> {
        // Most graphs have no functions, and need not allocate a canonical name for each call.
        if self.indices.is_empty() {
            return None;
        }
        self.indices.get(name).or_else(|| self.indices.get(&canonical(name))).copied()
    }
}
