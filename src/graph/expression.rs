//! A recursive-descent parser for expressions. It needs no lexer, and writes [`Token`]s in postfix order.
//!
//! Each rule of the grammar is a method of the parser. They are listed from the loosest binding to the tightest:
//!
//! ```text
//! expression = sum [ ("<=" | ">=" | "==" | "!=" | "<" | ">") sum ]
//! sum        = product { ("+" | "-") product }
//! product    = signed { ("*" | "/" | "%") signed }
//! signed     = { "+" | "-" } primary { "." name }
//! primary    = "(" expression ")" | vector | word | call | name | number
//! vector     = "[" expressions, with commas between "]"
//! call       = name "(" arguments, with commas between ")"
//! argument   = [ name "=" ] expression
//! ```

use super::document::is_finite_f32;
use super::source::Problem;
use super::token::{ArgumentName, CallToken, Token, TokenKind};

/// The deepest nesting of brackets. It bounds the parser's recursion.
const MAX_NESTING: usize = 256;

/// Each comparison's symbol, and its word for the `compare` node. `<=` must be tried before `<`.
const COMPARISONS: [(&str, &str); 6] = [
    ("<=", "less_equal"),
    (">=", "greater_equal"),
    ("==", "equal"),
    ("!=", "not_equal"),
    ("<", "less"),
    (">", "greater"),
];
/// Each symbol of a sum, and the catalog's node that it stands for.
const SUM_OPERATORS: [(&str, &str); 2] = [("+", "add"), ("-", "subtract")];
/// Each symbol of a product, and the catalog's node that it stands for.
const PRODUCT_OPERATORS: [(&str, &str); 3] = [("*", "multiply"), ("/", "divide"), ("%", "modulo")];

/// Parses `text`, and appends its tokens.
///
/// `offset_of` turns a byte position in `text` into an offset in the graph's text. Its argument never decreases.
pub fn parse(text: &str, offset_of: &mut dyn FnMut(usize) -> usize, tokens: &mut Vec<Token>) -> Result<(), Problem> {
    let mut parser = Parser { text, cursor: 0, nesting: 0, offset_of, tokens };
    parser.expression()?;
    if !parser.rest().is_empty() {
        return Err(parser.unexpected("an operator"));
    }
    Ok(())
}

struct Parser<'a> {
    text: &'a str,
    /// How many bytes of `text` have been read.
    cursor: usize,
    /// How many brackets are open.
    nesting: usize,
    offset_of: &'a mut dyn FnMut(usize) -> usize,
    tokens: &'a mut Vec<Token>,
}

/// An operator that has been read.
struct Operator {
    offset: usize,
    /// The name that its table gives it.
    name: &'static str,
}

/// The rules of the grammar.
impl Parser<'_> {
    fn expression(&mut self) -> Result<(), Problem> {
        self.sum()?;
        let Some(comparison) = self.eat_operator(&COMPARISONS) else { return Ok(()) };
        self.sum()?;
        // `a < b` is `compare(a, b, 'less')`.
        self.push(comparison.offset, TokenKind::Word(comparison.name.into()));
        self.push(comparison.offset, TokenKind::Operator { node_type: "compare", operands: 3 });
        if let Some(another) = self.eat_operator(&COMPARISONS) {
            return Err(Problem::new(another.offset, "comparisons do not chain; write (a < b) * (b < c)"));
        }
        Ok(())
    }

    fn sum(&mut self) -> Result<(), Problem> {
        self.product()?;
        while let Some(operator) = self.eat_operator(&SUM_OPERATORS) {
            self.product()?;
            self.push(operator.offset, TokenKind::Operator { node_type: operator.name, operands: 2 });
        }
        Ok(())
    }

    fn product(&mut self) -> Result<(), Problem> {
        self.signed()?;
        while let Some(operator) = self.eat_operator(&PRODUCT_OPERATORS) {
            self.signed()?;
            self.push(operator.offset, TokenKind::Operator { node_type: operator.name, operands: 2 });
        }
        Ok(())
    }

    fn signed(&mut self) -> Result<(), Problem> {
        let offset = self.offset();
        // Signs are read in a loop, so that a long row of them costs no stack.
        let mut is_negative = false;
        while let Some(sign) = self.eat_operator(&SUM_OPERATORS) {
            if sign.name == "subtract" {
                is_negative = !is_negative;
            }
        }
        self.primary()?;
        while self.eat(".") {
            let letters_offset = self.offset();
            let Some(letters) = self.eat_name() else { return Err(self.unexpected("components, such as .xz")) };
            self.push(letters_offset, TokenKind::Swizzle(letters.into()));
        }
        if is_negative {
            self.push(offset, TokenKind::Operator { node_type: "negate", operands: 1 });
        }
        Ok(())
    }

    fn primary(&mut self) -> Result<(), Problem> {
        let offset = self.offset();
        if self.eat("(") {
            return self.parenthesised(offset);
        }
        let kind = if self.eat("[") {
            self.vector(offset)?
        } else if self.eat("'") {
            self.word(offset, '\'')?
        } else if self.eat("\"") {
            self.word(offset, '"')?
        } else if let Some(name) = self.eat_name() {
            if self.eat("(") { self.call(offset, name)? } else { TokenKind::Name(name.into()) }
        } else {
            self.number(offset)?
        };
        self.push(offset, kind);
        Ok(())
    }

    /// Reads what follows an opening parenthesis.
    fn parenthesised(&mut self, offset: usize) -> Result<(), Problem> {
        self.open_bracket(offset)?;
        self.expression()?;
        self.close_bracket();
        if !self.eat(")") {
            return Err(self.unexpected("`)`"));
        }
        Ok(())
    }

    /// Reads what follows a vector's opening bracket.
    fn vector(&mut self, offset: usize) -> Result<TokenKind, Problem> {
        let mut size = 0;
        self.open_bracket(offset)?;
        while !self.eat("]") {
            self.expression()?;
            size += 1;
            self.end_list_item("]")?;
        }
        self.close_bracket();
        Ok(TokenKind::Vector { size })
    }

    /// Reads what follows a call's opening parenthesis.
    fn call(&mut self, offset: usize, callee: &str) -> Result<TokenKind, Problem> {
        let mut call = Box::new(CallToken { callee: callee.into(), positional_count: 0, argument_names: Vec::new() });
        self.open_bracket(offset)?;
        while !self.eat(")") {
            self.argument(&mut call)?;
            self.end_list_item(")")?;
        }
        self.close_bracket();
        Ok(TokenKind::Call(call))
    }

    fn argument(&mut self, call: &mut CallToken) -> Result<(), Problem> {
        let offset = self.offset();
        if let Some(name) = self.eat_argument_name() {
            call.argument_names.push(ArgumentName { name: name.into(), offset });
        } else if call.argument_names.is_empty() {
            call.positional_count += 1;
        } else {
            return Err(Problem::new(offset, "after a named argument, name the rest too"));
        }
        self.expression()
    }

    /// Reads what follows a word's opening quote.
    fn word(&mut self, offset: usize, quote: char) -> Result<TokenKind, Problem> {
        let Some((word, _)) = self.text[self.cursor..].split_once(quote) else {
            return Err(Problem::new(offset, "this quote is never closed"));
        };
        self.cursor += word.len() + quote.len_utf8();
        Ok(TokenKind::Word(word.into()))
    }

    fn number(&mut self, offset: usize) -> Result<TokenKind, Problem> {
        let literal = number_literal(self.rest());
        if literal.is_empty() {
            return Err(self.unexpected("a value"));
        }
        self.cursor += literal.len();
        let Ok(number) = literal.replace('_', "").parse::<f64>() else {
            return Err(Problem::new(offset, format!("`{literal}` is not a number; is an operator missing?")));
        };
        if !is_finite_f32(number) {
            return Err(Problem::new(offset, format!("{literal} is not a finite f32; numbers stay within ±3.4e38")));
        }
        Ok(TokenKind::Number(number.min(f32::MAX.into())))
    }
}

/// Reading the text. A method named `eat` moves past what it looks for, if that comes next.
impl<'a> Parser<'a> {
    /// Skips white space, and gives the text that is left.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.cursor..].trim_start();
        self.cursor = self.text.len() - rest.len();
        rest
    }

    /// Skips white space, and gives the offset of what comes next in the graph's text.
    fn offset(&mut self) -> usize {
        self.rest();
        (self.offset_of)(self.cursor)
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        if is_next {
            self.cursor += symbol.len();
        }
        is_next
    }

    fn eat_operator(&mut self, operators: &[(&str, &'static str)]) -> Option<Operator> {
        let offset = self.offset();
        for &(symbol, name) in operators {
            if self.eat(symbol) {
                return Some(Operator { offset, name });
            }
        }
        None
    }

    fn eat_name(&mut self) -> Option<&'a str> {
        let rest = self.rest();
        if !rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return None;
        }
        let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        self.cursor += length;
        Some(&rest[..length])
    }

    /// Eats `name =`, and backtracks if the name turns out to start an expression.
    fn eat_argument_name(&mut self) -> Option<&'a str> {
        let start = self.cursor;
        let name = self.eat_name()?;
        if !self.rest().starts_with("==") && self.eat("=") {
            return Some(name);
        }
        self.cursor = start;
        None
    }

    /// Eats the comma after an item of a list. The last item may go without one.
    fn end_list_item(&mut self, closing_bracket: &str) -> Result<(), Problem> {
        if self.eat(",") || self.rest().starts_with(closing_bracket) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`,` or `{closing_bracket}`")))
    }

    fn open_bracket(&mut self, offset: usize) -> Result<(), Problem> {
        if self.nesting == MAX_NESTING {
            let message = format!("brackets are nested past the limit of {MAX_NESTING}; name the parts as nodes");
            return Err(Problem::new(offset, message));
        }
        self.nesting += 1;
        Ok(())
    }

    fn close_bracket(&mut self) {
        self.nesting -= 1;
    }

    fn push(&mut self, offset: usize, kind: TokenKind) {
        self.tokens.push(Token { offset, kind });
    }

    /// The error for what comes next, when the grammar wants something else. Common slips get their own advice.
    fn unexpected(&mut self, wanted: &str) -> Problem {
        let is_double_star = self.text[..self.cursor].trim_end().ends_with('*') && self.rest().starts_with('*');
        let message = match self.rest().chars().next() {
            None => format!("the expression ends where {wanted} should follow"),
            Some(c) if c == '^' || is_double_star => "there is no operator for powers; write power(a, b)".into(),
            Some('&' | '|') => "there are no logical operators; use min(a, b) for and, and max(a, b) for or".into(),
            Some('?') => "there is no `?` operator; write if(condition, if_true, if_false)".into(),
            Some(',') if self.nesting == 0 => "unexpected `,`; decimals take a point, and vectors take brackets".into(),
            Some(c @ ('‘' | '’' | '“' | '”')) => format!("`{c}` is a typographic quote; use a plain '"),
            Some(c @ ('−' | '–' | '—')) => format!("`{c}` is a typographic dash; use a plain -"),
            Some(c) => format!("expected {wanted}, but found `{}`", c.escape_debug()),
        };
        Problem::new(self.offset(), message)
    }
}

/// The start of `text` that looks like a number. It takes in letters too, so that `2x` is reported as a whole.
fn number_literal(text: &str) -> &str {
    let mut follows_e = false;
    for (index, c) in text.char_indices() {
        let is_exponent_sign = follows_e && matches!(c, '+' | '-');
        if !(c.is_ascii_alphanumeric() || c == '.' || c == '_' || is_exponent_sign) {
            return &text[..index];
        }
        follows_e = matches!(c, 'e' | 'E');
    }
    text
}
