//! The parsed form of an expression: a list of tokens in postfix order, also known as reverse Polish notation.
//!
//! `2 * fbm(p, size = 8)` becomes `2`, `p`, `8`, `fbm`, `multiply`. Each token pops its operands from a stack and
//! pushes one value. So no pass after the parser has to recurse over an expression, however long or deep it is.

#[derive(Debug)]
pub struct Token {
    /// Where it stands in the graph's text, in bytes.
    pub offset: usize,
    pub kind: TokenKind,
}

#[derive(Debug)]
pub enum TokenKind {
    Number(f64),
    Flag(bool),
    /// A word in quotes, such as `'simplex'`.
    Word(Box<str>),
    /// A word in a node's table, where it needs no quotes of its own and so may also be a name. It means the enclosing
    /// function's input of that name if that input holds a word, and otherwise itself.
    WordOrInput(Box<str>),
    /// The name of a node, param, asset or input, or a reserved name.
    Name(Box<str>),
    /// A vector of floats, as in `[a, b]`.
    Vector {
        size: usize,
    },
    /// A choice of a vector's components by their letters, as in `.xz`.
    Swizzle(Box<str>),
    /// An operator, as the catalog's node that it stands for. Unlike a call, it is never hidden by a user's function.
    Operator {
        node_type: &'static str,
        operands: usize,
    },
    /// A call of a user's function or of a catalog's node. The box keeps all tokens small.
    Call(Box<CallToken>),
}

/// The shape of a call. Its arguments are on the stack: first the positional ones, then the named ones.
#[derive(Debug)]
pub struct CallToken {
    pub callee: String,
    pub positional_count: usize,
    pub argument_names: Vec<ArgumentName>,
}

/// The `size` in `size = 8`.
#[derive(Debug)]
pub struct ArgumentName {
    pub name: String,
    pub offset: usize,
}

impl TokenKind {
    /// How many values the token pops.
    pub fn operand_count(&self) -> usize {
        match self {
            Self::Number(_) | Self::Flag(_) | Self::Word(_) | Self::WordOrInput(_) | Self::Name(_) => 0,
            Self::Swizzle(_) => 1,
            Self::Vector { size } => *size,
            Self::Operator { operands, .. } => *operands,
            Self::Call(call) => call.positional_count + call.argument_names.len(),
        }
    }
}

impl Token {
    /// The name that the token calls, if it is a call.
    pub fn callee(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Call(call) => Some(&call.callee),
            _ => None,
        }
    }
}
