//! Parses an expression into postfix order, so that nothing later has to recurse over it.

use super::document::is_finite_f32;
use super::source::Problem;

pub const DEEPEST: usize = 256;
const COMPARISONS: [(&str, &str); 6] = [
    ("<=", "less_equal"),
    (">=", "greater_equal"),
    ("==", "equal"),
    ("!=", "not_equal"),
    ("<", "less"),
    (">", "greater"),
];
const SUMS: [(&str, &str); 2] = [("+", "add"), ("-", "subtract")];
const PRODUCTS: [(&str, &str); 3] = [("*", "multiply"), ("/", "divide"), ("%", "modulo")];

#[derive(Debug)]
pub struct Token {
    pub at: usize,
    pub action: Action,
}

/// Each pushes one value, after popping those that it takes.
#[derive(Debug)]
pub enum Action {
    Number(f64),
    Flag(bool),
    Word(Box<str>),
    /// A table's word: the function input of this name if there is one, else the word itself.
    WordOrInput(Box<str>),
    Name(Box<str>),
    Vector(usize),
    Swizzle(Box<str>),
    /// A catalog node and its count of arguments. No function can hide it.
    Operator(&'static str, usize),
    Call(Box<Call>),
}

#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub positional: usize,
    /// The names of the arguments after those, and their places.
    pub named: Vec<(String, usize)>,
}

/// Appends the tokens of `text`. `place` turns a rising offset in it into one in the file.
pub fn parse(text: &str, place: impl FnMut(usize) -> usize, tokens: &mut Vec<Token>) -> Result<(), Problem> {
    let mut parser = Parser { text, offset: 0, depth: 0, place, tokens };
    parser.comparison()?;
    if parser.rest().is_empty() { Ok(()) } else { Err(parser.unexpected("an operator")) }
}

struct Parser<'a, P> {
    text: &'a str,
    offset: usize,
    depth: usize,
    place: P,
    tokens: &'a mut Vec<Token>,
}

impl<'a, P: FnMut(usize) -> usize> Parser<'a, P> {
    /// What is left, after white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.offset..].trim_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    fn here(&mut self) -> usize {
        self.rest();
        (self.place)(self.offset)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        self.offset += if found { symbol.len() } else { 0 };
        found
    }

    fn eat_operator(&mut self, operators: &[(&str, &'static str)]) -> Option<(usize, &'static str)> {
        let at = self.here();
        operators.iter().find(|(symbol, _)| self.eat(symbol)).map(|&(_, node)| (at, node))
    }

    fn eat_name(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        rest.starts_with(|c: char| c.is_alphabetic() || c == '_').then(|| {
            self.offset += length;
            &rest[..length]
        })
    }

    fn push(&mut self, at: usize, action: Action) {
        self.tokens.push(Token { at, action });
    }

    fn unexpected(&mut self, wanted: &str) -> Problem {
        let is_starred_power = self.text[..self.offset].trim_end().ends_with('*') && self.rest().starts_with('*');
        let message = match self.rest().chars().next() {
            None => format!("the expression ends where {wanted} should follow"),
            Some(c) if c == '^' || is_starred_power => "there is no operator for powers; write power(a, b)".into(),
            Some('&' | '|') => "there are no logical operators; use min(a, b) for and, and max(a, b) for or".into(),
            Some('?') => "there is no `?` operator; write if(condition, if_true, if_false)".into(),
            Some(',') if self.depth == 0 => "unexpected `,`; decimals take a point, and vectors take brackets".into(),
            Some(c @ ('‘' | '’' | '“' | '”')) => format!("`{c}` is a typographic quote; use a plain '"),
            Some(c @ ('−' | '–' | '—')) => format!("`{c}` is a typographic dash; use a plain -"),
            Some(c) => format!("expected {wanted}, but found `{}`", c.escape_debug()),
        };
        Problem::new(self.here(), message)
    }

    fn comparison(&mut self) -> Result<(), Problem> {
        self.sum()?;
        let Some((at, op)) = self.eat_operator(&COMPARISONS) else { return Ok(()) };
        self.sum()?;
        self.push(at, Action::Word(op.into()));
        self.push(at, Action::Operator("compare", 3));
        match self.eat_operator(&COMPARISONS) {
            Some((at, _)) => Err(Problem::new(at, "comparisons do not chain; write (a < b) * (b < c)")),
            None => Ok(()),
        }
    }

    fn sum(&mut self) -> Result<(), Problem> {
        self.chain(&SUMS, |parser| parser.chain(&PRODUCTS, Self::signed))
    }

    fn chain(
        &mut self,
        operators: &[(&str, &'static str)],
        operand: impl Fn(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        operand(self)?;
        while let Some((at, node)) = self.eat_operator(operators) {
            operand(self)?;
            self.push(at, Action::Operator(node, 2));
        }
        Ok(())
    }

    fn signed(&mut self) -> Result<(), Problem> {
        let (at, mut is_negative) = (self.here(), false);
        while let Some((_, sign)) = self.eat_operator(&SUMS) {
            is_negative ^= sign == "subtract";
        }
        self.primary()?;
        while self.eat(".") {
            let at = self.here();
            let letters = self.eat_name().ok_or_else(|| self.unexpected("components, such as .xz"))?;
            self.push(at, Action::Swizzle(letters.into()));
        }
        if is_negative {
            self.push(at, Action::Operator("negate", 1));
        }
        Ok(())
    }

    fn primary(&mut self) -> Result<(), Problem> {
        let (at, rest) = (self.here(), self.rest());
        let action = if self.eat("(") {
            self.nested(at, Self::comparison)?;
            return if self.eat(")") { Ok(()) } else { Err(self.unexpected("`)`")) };
        } else if self.eat("[") {
            Action::Vector(self.list(at, "]", Self::comparison)?)
        } else if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let (word, _) = rest[1..].split_once(quote).ok_or(Problem::new(at, "this quote is never closed"))?;
            self.offset += word.len() + 1;
            Action::Word(word.into())
        } else if let Some(name) = self.eat_name() {
            if self.eat("(") { self.call(at, name)? } else { Action::Name(name.into()) }
        } else {
            Action::Number(self.number(at)?)
        };
        self.push(at, action);
        Ok(())
    }

    fn number(&mut self, at: usize) -> Result<f64, Problem> {
        let (rest, mut previous) = (self.rest(), ' ');
        let is_part = |c: char| {
            let is_exponent_sign = matches!((previous, c), ('e' | 'E', '+' | '-'));
            previous = c;
            c.is_ascii_alphanumeric() || c == '.' || c == '_' || is_exponent_sign
        };
        let digits = &rest[..rest.len() - rest.trim_start_matches(is_part).len()];
        if digits.is_empty() {
            return Err(self.unexpected("a value"));
        }
        self.offset += digits.len();
        match digits.replace('_', "").parse::<f64>() {
            Ok(number) if is_finite_f32(number) => Ok(number.min(f32::MAX.into())),
            Ok(_) => Err(Problem::new(at, format!("{digits} is not a finite f32; numbers stay within ±3.4e38"))),
            Err(_) => Err(Problem::new(at, format!("`{digits}` is not a number; is an operator missing?"))),
        }
    }

    fn call(&mut self, at: usize, name: &str) -> Result<Action, Problem> {
        let mut named = Vec::new();
        let count = self.list(at, ")", |parser| {
            let (at, start) = (parser.here(), parser.offset);
            match parser.eat_name().filter(|_| !parser.rest().starts_with("==") && parser.eat("=")) {
                Some(key) => named.push((key.to_owned(), at)),
                None if named.is_empty() => parser.offset = start,
                None => return Err(Problem::new(at, "after a named argument, name the rest too")),
            }
            parser.comparison()
        })?;
        Ok(Action::Call(Box::new(Call { name: name.into(), positional: count - named.len(), named })))
    }

    /// Reads items up to `close`, and counts them. A comma may follow the last.
    fn list(
        &mut self,
        at: usize,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<(), Problem>,
    ) -> Result<usize, Problem> {
        self.nested(at, |parser| {
            let mut count = 0;
            while !parser.eat(close) {
                item(parser)?;
                count += 1;
                if !parser.eat(",") && !parser.rest().starts_with(close) {
                    return Err(parser.unexpected(&format!("`,` or `{close}`")));
                }
            }
            Ok(count)
        })
    }

    fn nested<T>(&mut self, at: usize, inner: impl FnOnce(&mut Self) -> Result<T, Problem>) -> Result<T, Problem> {
        if self.depth == DEEPEST {
            return Err(Problem::new(
                at,
                format!("brackets are nested past the limit of {DEEPEST}; name the parts as nodes"),
            ));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }
}
