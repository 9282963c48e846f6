//! Lines from an L-system: a word is grown by rewriting all its symbols at once, and then drawn by a turtle.
//!
//! | symbol | the turtle |
//! |---|---|
//! | `F`, `G` | takes a step, and draws it |
//! | `f` | takes a step without drawing |
//! | `+`, `-` | turns counter-clockwise, or clockwise |
//! | `[`, `]` | pushes its state onto a stack, or pops it |
//!
//! It ignores other symbols.

use super::Line;
use rustc_hash::FxHashMap;

const MAX_SYMBOLS: usize = 1_000_000;

pub struct LSystem {
    /// The word to start from.
    pub axiom: String,
    /// What each symbol is replaced by. A symbol without a rule stays.
    pub rules: FxHashMap<char, String>,
    /// How often the word is rewritten.
    pub iterations: usize,
    /// The angle of one turn, in degrees.
    pub angle: f64,
    /// The length of one step, in metres.
    pub step: f64,
}

/// The state of the turtle. It starts at the origin, heading along the second axis.
#[derive(Clone, Copy, Default)]
struct Turtle {
    position: [f64; 2],
    /// The `+` turns less the `-` turns. Adding up angles instead would let rounding make the heading drift.
    net_turns: f64,
}

impl LSystem {
    pub const MAX_ITERATIONS: usize = 256;

    /// A line of no width for each step that the turtle draws.
    pub fn draw(&self) -> Result<Vec<Line>, String> {
        let mut turtle = Turtle::default();
        let mut stack = Vec::new();
        let mut lines = Vec::new();
        for symbol in self.grow()? {
            match symbol {
                'F' | 'G' => {
                    let start = turtle.position;
                    turtle.position = self.step_ahead(turtle);
                    lines.push(Line { points: vec![start, turtle.position], width: 0.0 });
                }
                'f' => turtle.position = self.step_ahead(turtle),
                '+' => turtle.net_turns += 1.0,
                '-' => turtle.net_turns -= 1.0,
                '[' => stack.push(turtle),
                ']' => turtle = stack.pop().ok_or("the L-system has a `]` with no `[` before it")?,
                _ => {}
            }
        }
        if lines.is_empty() {
            return Err("the L-system draws no line; only `F` and `G` draw".into());
        }
        Ok(lines)
    }

    /// The position one step ahead of a turtle.
    fn step_ahead(&self, turtle: Turtle) -> [f64; 2] {
        let heading = (turtle.net_turns * self.angle % 360.0).to_radians();
        // Unlike the standard library's, libm's results are the same on every platform.
        let (sin, cos) = libm::sincos(heading);
        let [x, y] = turtle.position;
        [x - sin * self.step, y + cos * self.step]
    }

    /// The word after all the iterations.
    fn grow(&self) -> Result<Vec<char>, String> {
        let too_long = |iterations: usize| {
            format!("the L-system passes the limit of 1,000,000 symbols after {iterations} `iterations`")
        };
        let mut word: Vec<char> = self.axiom.chars().collect();
        if word.len() > MAX_SYMBOLS {
            return Err(too_long(0));
        }
        for iteration in 1..=self.iterations {
            let mut rewritten = Vec::with_capacity(word.len());
            for &symbol in &word {
                match self.rules.get(&symbol) {
                    Some(replacement) => rewritten.extend(replacement.chars()),
                    None => rewritten.push(symbol),
                }
                if rewritten.len() > MAX_SYMBOLS {
                    return Err(too_long(iteration));
                }
            }
            if rewritten == word {
                break;
            }
            word = rewritten;
        }
        Ok(word)
    }
}
