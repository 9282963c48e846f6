//! Lines grown by rewriting a word, and drawn by a turtle.

use super::Line;
use rustc_hash::FxHashMap;

const MAX_SYMBOLS: usize = 1_000_000;

pub struct LSystem {
    pub axiom: String,
    pub rules: FxHashMap<char, String>,
    pub iterations: usize,
    /// In degrees.
    pub angle: f64,
    pub step: f64,
}

impl LSystem {
    pub const MAX_ITERATIONS: usize = 256;

    pub fn draw(&self) -> Result<Vec<Line>, String> {
        // Turns are counted, not summed, so that a heading never drifts.
        let (mut place, mut turns, mut saved, mut lines) = ([0.0; 2], 0.0, Vec::new(), Vec::new());
        for symbol in self.grow()? {
            match symbol {
                'F' | 'G' | 'f' => {
                    let (sin, cos) = libm::sincos((turns * self.angle % 360.0).to_radians());
                    let next = [place[0] - sin * self.step, place[1] + cos * self.step];
                    lines.extend((symbol != 'f').then(|| Line { points: vec![place, next], width: 0.0 }));
                    place = next;
                }
                '+' => turns += 1.0,
                '-' => turns -= 1.0,
                '[' => saved.push((place, turns)),
                ']' => (place, turns) = saved.pop().ok_or("the L-system has a `]` with no `[` before it")?,
                _ => {}
            }
        }
        if lines.is_empty() {
            return Err("the L-system draws no line; only `F` and `G` draw".into());
        }
        Ok(lines)
    }

    fn grow(&self) -> Result<Vec<char>, String> {
        let too_long = |done| format!("the L-system passes the limit of 1,000,000 symbols after {done} `iterations`");
        let mut word: Vec<char> = self.axiom.chars().collect();
        if word.len() > MAX_SYMBOLS {
            return Err(too_long(0));
        }
        for done in 1..=self.iterations {
            let mut next = Vec::with_capacity(word.len());
            for &symbol in &word {
                match self.rules.get(&symbol) {
                    Some(rule) => next.extend(rule.chars()),
                    None => next.push(symbol),
                }
                if next.len() > MAX_SYMBOLS {
                    return Err(too_long(done));
                }
            }
            if next == word {
                break;
            }
            word = next;
        }
        Ok(word)
    }
}
