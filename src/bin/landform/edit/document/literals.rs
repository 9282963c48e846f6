//! Finds the numbers, words and colours within a formula, so that each can have a control of its own.

use super::formula::{self, Call, Token, TokenKind};
use super::source::Source;
use super::spec::{Callee, Spec};
use landform::ParameterKind;
use std::ops::Range;

/// The most that are listed for one formula.
const MAX_LITERALS: usize = 64;

pub struct Literal {
    pub span: Range<usize>,
    /// That of its parameter if it is a whole argument. Otherwise it is named after what stands beside it.
    pub spec: Spec,
    /// The name of the call that it is an argument of.
    pub callee: Option<String>,
}

/// A call, with the parameters of its callee.
pub struct KnownCall {
    pub call: Call,
    pub specs: Vec<Spec>,
}

pub fn known_calls(source: &Source, text: &str) -> Vec<KnownCall> {
    let with_specs =
        |call: Call| Some(KnownCall { specs: Callee::find(source, &text[call.callee.clone()])?.specs, call });
    formula::calls(text).into_iter().filter_map(with_specs).collect()
}

/// Each argument of each call, with its parameter.
pub fn arguments(source: &Source, text: &str) -> Vec<Literal> {
    let mut all = Vec::new();
    for KnownCall { call, specs } in known_calls(source, text) {
        for (index, spec) in specs.iter().enumerate() {
            if let Some(argument) = call.argument(text, &specs, index) {
                let callee = Some(text[call.callee.clone()].into());
                all.push(Literal { span: argument.value.clone(), spec: spec.clone(), callee });
            }
        }
    }
    all
}

/// The literals, in the order of the text. A vector of numbers counts as one if it is a whole argument.
pub fn literals(source: &Source, text: &str) -> Vec<Literal> {
    let mut found = arguments(source, text);
    found.retain(|Literal { span, spec, .. }| {
        let value = &text[span.clone()];
        let is_flag = spec.kind == ParameterKind::Flag && value.parse::<bool>().is_ok();
        is_flag
            || formula::number(value).is_some()
            || formula::word(value).is_some()
            || formula::vector(value).is_some()
    });

    let tokens = formula::tokens(text);
    for (index, Token { span, .. }) in tokens.iter().enumerate() {
        if found.len() >= MAX_LITERALS {
            break;
        }
        let is_number = formula::number(&text[span.clone()]).is_some();
        if is_number && !found.iter().any(|literal| literal.span.contains(&span.start)) {
            let spec = Spec::pin(&label_of_number(text, &tokens, index));
            found.push(Literal { span: span.clone(), spec, callee: None });
        }
    }
    found.sort_by_key(|literal| literal.span.start);
    found.truncate(MAX_LITERALS);
    found
}

/// A label such as `× crests` for the 60 in `60 * crests`.
fn label_of_number(text: &str, tokens: &[Token], index: usize) -> String {
    let at = |offset: isize, kinds: &[TokenKind]| {
        let token = tokens.get(index.checked_add_signed(offset)?).filter(|token| kinds.contains(&token.kind))?;
        Some(text[token.span.clone()].replace('*', "×"))
    };
    let operator = |offset| at(offset, &[TokenKind::Symbol]).filter(|symbol| symbol != "=");
    let name = |offset| at(offset, &[TokenKind::Name, TokenKind::Callee]).unwrap_or("…".into());
    // A factor belongs to what it multiplies, even if a sum stands on its other side.
    match (operator(-1), operator(1)) {
        (_, Some(after)) if after == "×" || after == "/" => format!("{after} {}", name(2)),
        (Some(before), _) => format!("{} {before}", name(-2)),
        (None, Some(after)) => format!("{after} {}", name(2)),
        (None, None) => "number".into(),
    }
}
