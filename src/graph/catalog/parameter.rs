//! The parameters of built-in nodes. They have nothing to do with a graph's *params*.
//!
//! One starts as a [`pin`], a [`setting`], a [`word`] or [`text`]. A call must pass it, unless it has a default or is
//! optional.

use crate::graph::expression;
use crate::graph::token::{Token, TokenKind};
use std::fmt;

pub struct Parameter {
    pub name: &'static str,
    pub default: Option<DefaultArgument>,
    /// Whether a call may leave it out though it has no default.
    pub is_optional: bool,
    /// Whether a call cannot pass it by position.
    pub is_named_only: bool,
    /// Whether it must be the same at every position.
    pub is_setting: bool,
    /// Whether its argument is text in quotes, and not an expression.
    pub is_quoted: bool,
    /// The words that it accepts. There are none unless it is a [`word`].
    pub words: Vec<&'static str>,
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
        is_quoted: false,
        words: Vec::new(),
    }
}

/// A parameter that is the same at every position, so that its value can be checked during lowering.
pub fn setting(name: &'static str) -> Parameter {
    Parameter { is_setting: true, ..pin(name) }
}

/// A setting that is one of some words. `choices` pairs each word with its meaning, as for `Call::word`.
pub fn word<T>(name: &'static str, choices: &[(&'static str, T)]) -> Parameter {
    Parameter { words: choices.iter().map(|&(word, _)| word).collect(), ..text(name) }
}

/// A setting that is any text in quotes.
pub fn text(name: &'static str) -> Parameter {
    Parameter { is_quoted: true, ..setting(name) }
}

impl Parameter {
    /// Sets the default: `true`, `false`, or an expression that uses only reserved names, such as `p.xz`.
    pub fn default(self, text: &'static str) -> Self {
        let mut tokens = Vec::new();
        if let Ok(flag) = text.parse() {
            // The parser would give a name, which a graph's own node called `false` could capture.
            tokens.push(Token { offset: 0, kind: TokenKind::Flag(flag) });
        } else {
            expression::parse(text, &mut |_| 0, &mut tokens).expect("the catalog's defaults are valid");
        }
        Self { default: Some(DefaultArgument { text, tokens }), ..self }
    }

    /// Lets a call leave it out. The node's lowering then decides what that means, with `Call::has`.
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Makes calls pass it by name. Such parameters must follow all others.
    pub fn named_only(self) -> Self {
        Self { is_named_only: true, ..self }
    }
}

/// The parameter as a signature shows it.
impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.default {
            Some(default) => write!(f, "{} = {}", self.name, default.text),
            None if self.is_optional => write!(f, "{}?", self.name),
            None => write!(f, "{}", self.name),
        }
    }
}
