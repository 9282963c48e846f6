//! Reads an asset of the type `lsystem`.

use crate::assets::{LSystem, Lines};
use crate::graph::document::{Entry, Item};
use crate::graph::source::Problem;

/// Reads an L-system, and draws it.
pub fn read_lsystem(table: &Item) -> Result<Lines, Problem> {
    table.allow_only_keys(&["type", "axiom", "rules", "iterations", "angle", "step"])?;
    let rules = table.optional("rules", Item::entries)?.unwrap_or_default();
    let system = LSystem {
        axiom: table.required("axiom")?.text()?.into(),
        rules: rules.iter().map(read_rule).collect::<Result<_, _>>()?,
        iterations: table.optional("iterations", |item| item.count(0..=LSystem::MAX_ITERATIONS))?.unwrap_or(3),
        angle: table.optional("angle", Item::number)?.unwrap_or(25.0),
        step: table.optional("step", Item::number)?.unwrap_or(1.0),
    };
    let lines = system.draw().map_err(|message| table.problem(message))?;
    Lines::new(lines).map_err(|message| table.problem(message))
}

/// Reads a rule of an L-system, as a symbol and what replaces it.
fn read_rule(rule: &Entry) -> Result<(char, String), Problem> {
    let Ok(symbol) = rule.key.parse() else {
        return Err(Problem::new(rule.key_offset, "a rule rewrites a single symbol"));
    };
    Ok((symbol, rule.item.text()?.into()))
}
