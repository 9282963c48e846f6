//! The catalog of nodes. Each is defined once: its name, arguments, documentation and lowering sit together.

mod call;
mod lookups;
mod maths;
mod noise;
mod shapes;
mod shaping;
mod surroundings;
mod vectors;

pub(super) use call::{Argument, Call};

use super::document::canonical;
use super::expression::{self, Token};
use super::source::Problem;
use super::value::{Scalar, Vector};
use crate::error::{Error, suggest};
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::LazyLock;

type Lowered<'a> = Result<Vector<'a>, Problem>;
type Lowering = Box<dyn for<'a> Fn(&Call<'a>) -> Lowered<'a> + Send + Sync>;

static NODES: LazyLock<Vec<NodeType>> = LazyLock::new(|| {
    let families = [
        ("Maths", maths::nodes()),
        ("Shaping and choice", shaping::nodes()),
        ("Looking around", surroundings::nodes()),
        ("Vectors", vectors::nodes()),
        ("Distances and shapes", shapes::nodes()),
        ("Noise", noise::nodes()),
        ("Curves, textures and lines", lookups::nodes()),
    ];
    families
        .into_iter()
        .flat_map(|(family, nodes)| nodes.into_iter().map(move |node| NodeType { family, ..node }))
        .collect()
});

static BY_NAME: LazyLock<FxHashMap<String, &NodeType>> = LazyLock::new(|| {
    let names =
        |node: &'static NodeType| [node.name.as_str()].into_iter().chain(node.alias).map(move |n| (canonical(n), node));
    NODES.iter().flat_map(names).collect()
});

pub(super) fn find(name: &str) -> Option<&'static NodeType> {
    BY_NAME.get(name).or_else(|| BY_NAME.get(&canonical(name))).copied()
}

/// Whether some node takes this as a setting's word.
pub(super) fn is_word(text: &str) -> bool {
    NODES.iter().flat_map(|node| &node.parameters).any(|parameter| parameter.words.contains(&text))
}

/// A kind of node. It displays as its entry in the manual, in Markdown.
pub struct NodeType {
    name: String,
    alias: Option<&'static str>,
    family: &'static str,
    pub(super) parameters: Vec<Parameter>,
    summary: String,
    example: String,
    lowering: Lowering,
}

impl NodeType {
    /// Every kind of node, family by family.
    pub fn all() -> &'static [Self] {
        &NODES
    }

    /// Finds a kind by name, ignoring letter case, spaces, hyphens and underscores.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let unknown = || format!("there is no node type `{name}`{}", suggest(name, NODES.iter().map(Self::name)));
        find(name).ok_or_else(|| Error::Input(unknown()))
    }

    /// The name, such as `smooth_step`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The heading that it stands under, such as `Maths`.
    pub fn family(&self) -> &str {
        self.family
    }

    /// The call with its defaults. Arguments after a semicolon are given by name only.
    pub fn signature(&self) -> String {
        let list = |by_name| {
            let chosen = self.parameters.iter().filter(|parameter| parameter.by_name == by_name);
            chosen.map(Parameter::to_string).collect::<Vec<_>>().join(", ")
        };
        let (positional, named) = (list(false), list(true));
        format!("{}({positional}{}{named})", self.name, if named.is_empty() { "" } else { "; " })
    }

    /// What it computes, guards included.
    pub fn summary(&self) -> &str {
        &self.summary
    }

    /// An expression that uses it. It may name the assets `profile`, `dem`, `mask` and `roads`.
    pub fn example(&self) -> &str {
        &self.example
    }

    pub(super) fn takes_word(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name && !parameter.words.is_empty())
    }

    fn alias(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }
}

impl fmt::Display for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "`{}`\n\n{}", self.signature(), self.summary)?;
        if let Some(alias) = self.alias {
            writeln!(f, "Also called `{alias}`.")?;
        }
        let settings =
            self.parameters.iter().filter(|parameter| parameter.is_setting).map(|setting| match &setting.words[..] {
                [] => format!("`{}`", setting.name),
                words => format!("`{}` ({})", setting.name, words.join(", ")),
            });
        let settings: Vec<String> = settings.collect();
        if !settings.is_empty() {
            writeln!(f, "Settings: {}.", settings.join(", "))?;
        }
        write!(f, "Example: `{}`", self.example)
    }
}

impl fmt::Debug for NodeType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.signature())
    }
}

pub(super) struct Parameter {
    pub name: &'static str,
    pub by_name: bool,
    /// Empty if there is none.
    pub default: Vec<Token>,
    default_text: &'static str,
    /// The node works out what its absence means.
    is_optional: bool,
    is_setting: bool,
    words: Vec<&'static str>,
}

/// An argument that may vary from sample to sample.
fn pin(name: &'static str) -> Parameter {
    let (default, words) = (Vec::new(), Vec::new());
    Parameter { name, by_name: false, default, default_text: "", is_optional: false, is_setting: false, words }
}

/// An argument that is the same everywhere.
fn setting(name: &'static str) -> Parameter {
    Parameter { is_setting: true, ..pin(name) }
}

fn word<T>(name: &'static str, choices: &[(&'static str, T)]) -> Parameter {
    Parameter { words: choices.iter().map(|(word, _)| *word).collect(), ..setting(name) }
}

impl Parameter {
    fn or(mut self, default_text: &'static str) -> Self {
        expression::parse(default_text, |_| 0, &mut self.default).expect("the catalog's defaults are valid");
        // A graph may have its own node named `false`.
        if let Ok(flag) = default_text.parse() {
            self.default[0].action = expression::Action::Flag(flag);
        }
        Self { default_text, ..self }
    }

    fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    fn by_name(self) -> Self {
        Self { by_name: true, ..self }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.default_text {
            "" => write!(f, "{}{}", self.name, if self.is_optional { "?" } else { "" }),
            default => write!(f, "{} = {default}", self.name),
        }
    }
}

fn node(
    name: impl Into<String>,
    parameters: impl IntoIterator<Item = Parameter>,
    summary: impl Into<String>,
    example: impl Into<String>,
    lowering: impl for<'a> Fn(&Call<'a>) -> Lowered<'a> + Send + Sync + 'static,
) -> NodeType {
    let (name, summary, example) = (name.into(), summary.into(), example.into());
    let (parameters, lowering) = (parameters.into_iter().collect(), Box::new(lowering));
    NodeType { name, alias: None, family: "", parameters, summary, example, lowering }
}

/// A node that works on floats and, component by component, on vectors.
fn each<const N: usize>(
    name: &str,
    pins: [Parameter; N],
    summary: &str,
    example: &str,
    formula: for<'a> fn([Scalar<'a>; N]) -> Scalar<'a>,
) -> NodeType {
    let names = pins.each_ref().map(|pin| pin.name);
    node(name, pins, summary, example, move |call| call.componentwise(names, formula))
}
