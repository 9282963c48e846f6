//! The parameters of built-in nodes. They have nothing to do with a graph's *params*.
//!
//! One starts as a [`pin`], a [`setting`], a [`word`], a [`hex_color`] or an [`asset`]. A call must pass it, unless it
//! has a default or is optional. Its range, unit and suggestion are only advice for editors.

use crate::graph::expression;
use crate::graph::token::{Token, TokenKind};
use std::fmt;
use std::ops::RangeInclusive;

/// One of a [`NodeType`](crate::NodeType)'s parameters. It displays as it does in a signature.
pub struct Parameter {
    pub(crate) name: &'static str,
    pub(in crate::graph) default: Option<DefaultArgument>,
    /// Whether a call may leave it out though it has no default.
    pub(crate) is_optional: bool,
    pub(crate) is_named_only: bool,
    pub(crate) is_setting: bool,
    pub(crate) words: Vec<&'static str>,
    kind: ParameterKind,
    range: Option<RangeInclusive<f64>>,
    unit: &'static str,
    suggestion: Option<&'static str>,
}

/// What a [`Parameter`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// A float or a vector.
    Value,
    /// A whole number.
    Count,
    /// A place in the world, in metres.
    Point,
    /// `true` or `false`.
    Flag,
    /// One of the parameter's [`words`](Parameter::words), in quotes.
    Word,
    /// A colour in quotes, such as `'#5a7a3a'`.
    Color,
    /// The name of an asset of this type, such as `curve`.
    Asset(&'static str),
}

/// The expression that stands in for an argument that a call leaves out.
pub struct DefaultArgument {
    text: &'static str,
    pub tokens: Vec<Token>,
}

/// A parameter that may vary from sample to sample.
pub fn pin(name: &'static str) -> Parameter {
    Parameter {
        name,
        default: None,
        is_optional: false,
        is_named_only: false,
        is_setting: false,
        words: Vec::new(),
        kind: ParameterKind::Value,
        range: None,
        unit: "",
        suggestion: None,
    }
}

/// A parameter that is the same at every position, so that its value can be checked during lowering.
pub fn setting(name: &'static str) -> Parameter {
    Parameter { is_setting: true, ..pin(name) }
}

/// A setting that is one of some words. `choices` pairs each word with its meaning, as for `Call::word`.
pub fn word<T>(name: &'static str, choices: &[(&'static str, T)]) -> Parameter {
    Parameter { words: choices.iter().map(|&(word, _)| word).collect(), kind: ParameterKind::Word, ..setting(name) }
}

/// A setting that is a colour in quotes.
pub fn hex_color(name: &'static str) -> Parameter {
    Parameter { kind: ParameterKind::Color, ..setting(name) }
}

/// A setting that names an asset.
pub fn asset(name: &'static str, asset_type: &'static str) -> Parameter {
    Parameter { kind: ParameterKind::Asset(asset_type), ..setting(name) }
}

/// The `seed` of anything random.
pub fn seed() -> Parameter {
    setting("seed").default("0").counts(0, 99)
}

impl Parameter {
    /// The name, such as `size`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it takes.
    pub fn kind(&self) -> ParameterKind {
        self.kind
    }

    /// The expression that stands in for it if a call leaves it out.
    pub fn default_value(&self) -> Option<&'static str> {
        self.default.as_ref().map(|default| default.text)
    }

    /// An expression that suits terrain, for a new node to start with. It may differ from the default.
    #[doc(hidden)]
    pub fn suggestion(&self) -> Option<&'static str> {
        self.suggestion
    }

    /// Whether every call must pass it.
    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.is_optional
    }

    /// Whether a call cannot pass it by position.
    pub fn is_named_only(&self) -> bool {
        self.is_named_only
    }

    /// Whether it must be the same at every position.
    pub fn is_setting(&self) -> bool {
        self.is_setting
    }

    /// The words that it accepts, if its kind is [`ParameterKind::Word`].
    pub fn words(&self) -> &[&'static str] {
        &self.words
    }

    /// The values that a slider should span. Others may be valid too.
    pub fn range(&self) -> Option<RangeInclusive<f64>> {
        self.range.clone()
    }

    /// The symbol of its unit, such as `m`. It is empty if there is none.
    pub fn unit(&self) -> &'static str {
        self.unit
    }

    /// Whether its argument is text in quotes, and not an expression.
    pub(crate) fn is_quoted(&self) -> bool {
        matches!(self.kind, ParameterKind::Word | ParameterKind::Color)
    }
}

/// Declaring a parameter.
impl Parameter {
    /// Sets the default: `true`, `false`, or an expression that uses only reserved names, such as `p.xz`.
    pub(super) fn default(mut self, text: &'static str) -> Self {
        let mut tokens = Vec::new();
        if let Ok(flag) = text.parse() {
            // The parser would give a name, which a graph's own node called `false` could capture.
            tokens.push(Token { offset: 0, kind: TokenKind::Flag(flag) });
            self.kind = ParameterKind::Flag;
        } else {
            expression::parse(text, &mut |_| 0, &mut tokens).expect("the catalog's defaults are valid");
        }
        Self { default: Some(DefaultArgument { text, tokens }), ..self }
    }

    /// Lets a call leave it out. The node's lowering then decides what that means, with `Call::has`.
    pub(super) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Makes calls pass it by name. Such parameters must follow all others.
    pub(super) fn named_only(self) -> Self {
        Self { is_named_only: true, ..self }
    }

    pub(super) fn suggest(self, expression: &'static str) -> Self {
        Self { suggestion: Some(expression), ..self }
    }

    pub(super) fn spans(self, low: f64, high: f64) -> Self {
        Self { range: Some(low..=high), ..self }
    }

    pub(super) fn counts(self, low: u32, high: u32) -> Self {
        Self { kind: ParameterKind::Count, ..self.spans(low.into(), high.into()) }
    }

    pub(super) fn measured_in(self, unit: &'static str) -> Self {
        Self { unit, ..self }
    }

    pub(super) fn metres(self, low: f64, high: f64) -> Self {
        self.spans(low, high).measured_in("m")
    }

    pub(super) fn point(self) -> Self {
        Self { kind: ParameterKind::Point, ..self.measured_in("m") }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.default {
            Some(default) => write!(f, "{} = {}", self.name, default.text),
            None if self.is_optional => write!(f, "{}?", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
