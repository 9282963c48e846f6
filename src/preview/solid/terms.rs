//! The smooth pieces that a density is put together from.
//!
//! A thin wall hides in a density: `min(ground, wall)` shows nothing of the wall until a ray is all but in it. But a
//! minimum, a maximum or a choice always equals one of its arguments. So the surface lies where some piece is 0, and each
//! piece can be seen coming from afar.

use crate::graph::Graph;
use crate::program::{Axes, Basic, Function, Op, Step, StepId};
use std::collections::VecDeque;

/// With the density itself.
pub const MAX_TERMS: usize = 12;
/// Sums and scalings that are looked through to find a kink.
const DEEPEST: usize = 5;

struct Splitter<'a> {
    steps: &'a [Step<Function>],
    added: Vec<Step<Function>>,
    /// For each comparison that was met, a value that is 0 where it turns.
    conditions: Vec<StepId>,
}

/// A graph that has the terms, and their steps. The density comes first.
pub fn terms(graph: &Graph, density: StepId) -> (Graph, Vec<StepId>) {
    let mut splitter = Splitter { steps: &graph.program().steps, added: Vec::new(), conditions: Vec::new() };
    let (mut open, mut terms) = (VecDeque::from([density]), vec![density]);
    for turn in 0.. {
        let Some(term) = open.pop_front() else { break };
        let has_room = turn < 8 * MAX_TERMS && terms.len() + open.len() + 3 <= MAX_TERMS;
        match has_room.then(|| splitter.branches(term, DEEPEST)).flatten() {
            Some(branches) => open.extend(branches.into_iter().chain(splitter.conditions.drain(..))),
            None if !terms.contains(&term) => terms.push(term),
            None => {}
        }
        open.retain(|&term| splitter.step(term).axes != Axes::NONE);
    }
    terms.truncate(MAX_TERMS);
    (graph.with_steps(splitter.added.into_iter()).0, terms)
}

impl Splitter<'_> {
    fn step(&self, id: StepId) -> &Step<Function> {
        self.steps.get(id.index()).unwrap_or_else(|| &self.added[id.index() - self.steps.len()])
    }

    fn add(&mut self, op: Basic, args: &[StepId]) -> StepId {
        let axes = args.iter().fold(Axes::NONE, |axes, &arg| axes | self.step(arg).axes);
        self.added.push(Step {
            op: Op::Basic(op),
            args: args.iter().copied().collect(),
            axes,
            ..self.step(args[0]).clone()
        });
        StepId((self.steps.len() + self.added.len() - 1) as u32)
    }

    /// Values that it equals one of everywhere, apart from constants.
    fn branches(&mut self, id: StepId, depth: usize) -> Option<Vec<StepId>> {
        let Step { op: Op::Basic(op), args, axes, .. } = self.step(id).clone() else { return None };
        let is_scaling = args.iter().any(|&arg| self.step(arg).axes == Axes::NONE);
        match op {
            _ if axes == Axes::NONE || depth == 0 => None,
            Basic::Min | Basic::Max => Some(args.to_vec()),
            Basic::Abs => Some(vec![args[0], self.add(Basic::Neg, &args)]),
            Basic::Less => {
                let difference = self.add(Basic::Sub, &args);
                self.conditions.push(difference);
                Some(Vec::new())
            }
            Basic::Select => {
                self.conditions.push(args[0]);
                Some(args[1..].to_vec())
            }
            Basic::Mul | Basic::Div if !is_scaling => None,
            Basic::Add | Basic::Sub | Basic::Neg | Basic::Mul | Basic::Div => {
                let looked_into = if op == Basic::Div { 1 } else { args.len() };
                let (place, branches) =
                    (0..looked_into).find_map(|place| Some((place, self.branches(args[place], depth - 1)?)))?;
                let with = |branch| {
                    let mut args = args.clone();
                    args[place] = branch;
                    self.add(op, &args)
                };
                Some(branches.into_iter().map(with).collect())
            }
            Basic::Floor | Basic::Sqrt => None,
        }
    }
}
