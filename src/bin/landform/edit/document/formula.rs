//! Finds the names, numbers and calls in a formula.
//!
//! Unlike the library's parser, this never fails: a formula that is half typed still has its wires and its colours.

use super::source::{Splice, spliced, with_comma};
use super::spec::Spec;
use std::ops::Range;

/// A list with brackets nested deeper than this counts as unclosed, so that finding all calls takes linear time. The
/// library refuses such a formula too.
const MAX_NESTING: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    /// The name of a node, a param or an asset, or a reserved one.
    Name,
    Callee,
    /// The `size` in `size = 8`.
    ArgumentName,
    /// The `xz` in `p.xz`.
    Swizzle,
    /// It includes a minus sign that is not a subtraction.
    Number,
    /// Text in quotes, with those.
    Word,
    Open,
    Close,
    Comma,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Range<usize>,
    /// Where its closing parenthesis stands.
    pub close: usize,
    pub arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Argument {
    pub name: Option<Range<usize>>,
    pub value: Range<usize>,
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a formula can use this name.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_') && name.chars().all(is_name_part)
}

pub fn tokens(formula: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut rest = formula.trim_start();
    while let Some(first) = rest.chars().next() {
        use TokenKind::*;
        let previous = tokens.last();
        let follows_value = previous.is_some_and(|token| matches!(token.kind, Name | Swizzle | Number | Word | Close));
        let unsigned = if follows_value { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let is_number = unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit());

        let (kind, length) = if is_number {
            (Number, rest.len() - unsigned.len() + number_length(unsigned))
        } else if first.is_alphabetic() || first == '_' {
            let length = rest.find(|c| !is_name_part(c)).unwrap_or(rest.len());
            let after = rest[length..].trim_start();
            let kind = if previous.is_some_and(|token| &formula[token.span.clone()] == ".") {
                Swizzle
            } else if after.starts_with('(') {
                Callee
            } else if after.starts_with('=') && !after.starts_with("==") {
                ArgumentName
            } else {
                Name
            };
            (kind, length)
        } else {
            match first {
                '\'' | '"' => (Word, rest[1..].find(first).map_or(rest.len(), |inside| inside + 2)),
                '(' | '[' => (Open, 1),
                ')' | ']' => (Close, 1),
                ',' => (Comma, 1),
                _ => (Symbol, first.len_utf8()),
            }
        };
        let start = formula.len() - rest.len();
        tokens.push(Token { kind, span: start..start + length });
        rest = rest[length..].trim_start();
    }
    tokens
}

fn number_length(text: &str) -> usize {
    let is_part = |&(index, c): &(usize, char)| {
        let is_exponent_sign = matches!(c, '+' | '-') && text[..index].ends_with(['e', 'E']);
        c.is_ascii_alphanumeric() || c == '.' || c == '_' || is_exponent_sign
    };
    text.char_indices().take_while(is_part).count()
}

/// Each use of a name, with where it stands.
pub fn names(formula: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let uses = tokens(formula).into_iter().filter(|token| token.kind == TokenKind::Name);
    uses.map(|token| (&formula[token.span.clone()], token.span))
}

/// The value of a formula that is just a number.
pub fn number(formula: &str) -> Option<f64> {
    let is_number = matches!(tokens(formula)[..], [Token { kind: TokenKind::Number, .. }]);
    formula.trim().replace('_', "").parse().ok().filter(|number: &f64| is_number && number.is_finite())
}

/// What stands between the quotes of a formula that is just a word.
pub fn word(formula: &str) -> Option<&str> {
    ['\'', '"'].into_iter().find_map(|quote| formula.trim().strip_prefix(quote)?.strip_suffix(quote))
}

/// Where the components stand, in a formula that is just a vector.
pub fn components(formula: &str) -> Option<Vec<Range<usize>>> {
    let tokens = tokens(formula);
    let (items, close) = list_after(&tokens, 0).filter(|_| formula.trim_start().starts_with('['))?;
    (close == tokens.len() - 1).then(|| items.iter().filter_map(|item| span_of(item)).collect())
}

/// The value of a formula that is just a vector of numbers.
pub fn vector(formula: &str) -> Option<Vec<f64>> {
    components(formula)?.into_iter().map(|span| number(&formula[span])).collect()
}

/// Whether a formula could stand as one argument: whether its brackets and quotes close, with no comma outside them.
pub fn is_one_argument(formula: &str) -> bool {
    let wrapped = format!("f({formula})");
    let is_whole = |call: Call| matches!(call.arguments[..], [Argument { name: None, .. }]);
    single_call(&wrapped).is_some_and(is_whole) && !formula.trim_end().ends_with(',')
}

/// The calls that are closed, each before those in its arguments.
pub fn calls(formula: &str) -> Vec<Call> {
    let tokens = tokens(formula);
    (0..tokens.len()).filter_map(|index| call_at(&tokens, index)).collect()
}

/// The call that is the whole of a formula, if there is one.
pub fn single_call(formula: &str) -> Option<Call> {
    call_at(&tokens(formula), 0).filter(|call| call.close + 1 == formula.trim_end().len())
}

fn call_at(tokens: &[Token], index: usize) -> Option<Call> {
    let callee = tokens.get(index).filter(|token| token.kind == TokenKind::Callee)?;
    let (items, close) = list_after(tokens, index + 1)?;
    let mut arguments = Vec::new();
    for item in items {
        arguments.push(match item {
            [Token { kind: TokenKind::ArgumentName, span }, equals_sign, value @ ..] => {
                let empty = equals_sign.span.end..equals_sign.span.end;
                Argument { name: Some(span.clone()), value: span_of(value).unwrap_or(empty) }
            }
            _ => Argument { name: None, value: span_of(item)? },
        });
    }
    Some(Call { callee: callee.span.clone(), close: tokens[close].span.start, arguments })
}

/// The tokens of each item after an opening bracket, and the index of the bracket that closes it.
fn list_after(tokens: &[Token], open: usize) -> Option<(Vec<&[Token]>, usize)> {
    let mut items = Vec::new();
    let mut item_start = open + 1;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().skip(open + 1) {
        match token.kind {
            TokenKind::Comma if depth == 0 => {
                items.push(&tokens[item_start..index]);
                item_start = index + 1;
            }
            TokenKind::Close if depth == 0 => {
                items.extend((item_start < index).then(|| &tokens[item_start..index]));
                return Some((items, index));
            }
            TokenKind::Open if depth == MAX_NESTING => return None,
            TokenKind::Open => depth += 1,
            TokenKind::Close => depth -= 1,
            _ => {}
        }
    }
    None
}

fn span_of(tokens: &[Token]) -> Option<Range<usize>> {
    Some(tokens.first()?.span.start..tokens.last()?.span.end)
}

impl Call {
    /// The argument that is passed for one of the callee's parameters, by position or by name.
    pub fn argument(&self, formula: &str, specs: &[Spec], index: usize) -> Option<&Argument> {
        let has_name =
            |argument: &&Argument| argument.name.clone().is_some_and(|name| formula[name] == specs[index].name);
        let by_position = self.arguments.get(index).filter(|argument| argument.name.is_none());
        self.arguments.iter().find(has_name).or(by_position.filter(|_| !specs[index].is_named_only))
    }

    /// The formula with one of this call's arguments set, or else left to its default.
    pub fn with_argument(&self, formula: &str, specs: &[Spec], index: usize, value: Option<&str>) -> String {
        let spec = &specs[index];
        let positional_count = self.arguments.iter().take_while(|argument| argument.name.is_none()).count();
        let splice = match (self.argument(formula, specs, index), value) {
            (Some(argument), Some(value)) => Splice::new(argument.value.clone(), value),
            // Later arguments would move up into its place.
            (Some(Argument { name: None, value }), None) if index + 1 < positional_count => {
                Splice::new(value.clone(), spec.default_or_start())
            }
            (Some(Argument { name, value }), None) => {
                let start = name.as_ref().unwrap_or(value).start;
                Splice::new(with_comma(formula, start..value.end), "")
            }
            (None, Some(value)) => {
                let is_next = index == self.arguments.len() && index == positional_count;
                let is_plain_without_name = spec.is_required || index == 0 && !spec.is_setting;
                let argument =
                    if is_next && is_plain_without_name { value.into() } else { format!("{} = {value}", spec.name) };
                match self.arguments.last() {
                    Some(last) => Splice::new(last.value.end..last.value.end, format!(", {argument}")),
                    None => Splice::new(self.close..self.close, argument),
                }
            }
            (None, None) => return formula.into(),
        };
        spliced(formula, vec![splice])
    }
}
