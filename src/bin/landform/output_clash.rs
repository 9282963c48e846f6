//! Tells whether two saved exports could write the same file, from the names of their outputs.

use std::path::{Component, Path, PathBuf};

/// What an export may add to its output's name: a heightmap's sidecar, or Godot's import settings.
const ADDED_EXTENSIONS: [&str; 2] = ["json", "import"];
/// The fields of a name that become whole numbers.
const NUMBER_FIELDS: [&str; 5] = ["{x}", "{y}", "{z}", "{level}", "{seed}"];

/// A part of a file's name.
#[derive(PartialEq)]
enum Token {
    Character(char),
    Number(String),
    /// A field, which may become any number.
    AnyNumber,
}

/// A path, as the tokens of each of its components.
type Tokens = Vec<Vec<Token>>;

/// The names of one export's files. They are split into tokens once, since every pair of exports is compared.
pub struct OutputNames {
    written: Name,
    derived: Vec<Name>,
}

struct Name {
    plain: Tokens,
    /// The name with each of [`ADDED_EXTENSIONS`].
    extended: [Tokens; ADDED_EXTENSIONS.len()],
}

impl OutputNames {
    /// `derived` is what the command makes of the name that the export gives, other than by filling in numbers.
    pub fn new(written: &Path, derived: &[PathBuf]) -> Self {
        Self { written: Name::new(written), derived: derived.iter().map(|path| Name::new(path)).collect() }
    }

    /// Whether one export could replace a file of the other, or needs a folder where the other has a file.
    pub fn may_clash_with(&self, other: &Self) -> bool {
        // Derived names are not compared with each other, which would take the square of the number of weights.
        self.written.may_clash_with(&other.written)
            || self.derived.iter().any(|name| name.may_clash_with(&other.written))
            || other.derived.iter().any(|name| name.may_clash_with(&self.written))
    }
}

impl Name {
    fn new(path: &Path) -> Self {
        let tokens_of = |path: &Path| path.components().map(tokens).collect();
        let extended = ADDED_EXTENSIONS.map(|extension| tokens_of(&path.with_added_extension(extension)));
        Self { plain: tokens_of(path), extended }
    }

    fn may_clash_with(&self, other: &Self) -> bool {
        // The comparison ends with the shorter path, which is then a folder of the other.
        let overlap = |a: &Tokens, b: &Tokens| a.iter().zip(b).all(|(a, b)| may_be_equal(a, b));
        overlap(&self.plain, &other.plain)
            || self.extended.iter().any(|name| overlap(name, &other.plain))
            || other.extended.iter().any(|name| overlap(name, &self.plain))
    }
}

fn may_be_equal(a: &[Token], b: &[Token]) -> bool {
    let may_match = |pair: (&Token, &Token)| match pair {
        (Token::AnyNumber, Token::Number(_)) | (Token::Number(_), Token::AnyNumber) => true,
        (a, b) => a == b,
    };
    a.len() == b.len() && a.iter().zip(b).all(may_match)
}

fn tokens(name: Component) -> Vec<Token> {
    // Some file systems ignore letter case.
    let name = name.as_os_str().to_string_lossy().to_lowercase();
    let mut rest = name.as_str();
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        // A hyphen counts as part of the number or the field after it, so that `{x}-{y}` matches `0-1`.
        let unsigned = rest.strip_prefix('-').unwrap_or(rest);
        let after_digits = unsigned.trim_start_matches(|character: char| character.is_ascii_digit());
        if let Some(after_field) = NUMBER_FIELDS.iter().find_map(|field| unsigned.strip_prefix(field)) {
            tokens.push(Token::AnyNumber);
            rest = after_field;
        } else if after_digits.len() < unsigned.len() {
            tokens.push(Token::Number(rest[..rest.len() - after_digits.len()].into()));
            rest = after_digits;
        } else {
            tokens.push(Token::Character(first));
            rest = &rest[first.len_utf8()..];
        }
    }
    tokens
}
