//! Splits a density into its *terms*, the smooth pieces that it is put together from.
//!
//! A thin wall hides in a density: `min(ground, wall)` shows nothing of the wall until a ray is almost in it. But a
//! minimum, a maximum or a choice always equals one of its arguments, its *branches*. So the surface lies where some
//! branch is 0, or where a choice flips, and a ray can see each of those coming from afar.
//!
//! Sums and scalings are distributed over the branches, so `2 * min(a, b) + c` has the terms `2a + c` and `2b + c`.
//!
//! A branch that is less than the density at some point is *overruled* there, by a maximum. The density cannot reach 0
//! until one of the other branches does, or a choice flips. So a ray need not watch the walls of a tunnel from the air.

use crate::error::Result;
use crate::graph::Graph;
use crate::preview::context::PanelContext;
use crate::program::{Axes, Basic, Function, Op, Step, StepId};
use glam::DVec3;
use std::collections::VecDeque;

/// The most terms, counting the density itself.
pub const MAX_TERMS: usize = 12;
/// The terms that a split must have space for: two branches and a condition.
const MAX_TERMS_PER_SPLIT: usize = 3;
/// The most attempts to split a term. Constant branches are dropped, so [`MAX_TERMS`] alone does not limit the work.
const MAX_ATTEMPTS: usize = 8 * MAX_TERMS;
/// The most steps, one inside the other, that are looked at to find a term's branches.
const MAX_DEPTH: usize = 5;

pub struct Terms {
    /// The graph, with the extra steps that the terms need.
    graph: Graph,
    /// The step of each term: the density itself, then its branches, and then the conditions of its choices.
    roots: Vec<StepId>,
    /// The index of the first condition.
    pub first_condition: usize,
}

/// Whether a branch is overruled where the density is positive. The margin is for a branch that *is* the density there.
#[inline]
pub fn is_overruled(branch: f64, density: f64) -> bool {
    branch < 0.99 * density
}

/// What a term is a piece of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Branch,
    Condition,
}

impl Terms {
    /// Splits a density breadth first, until no term has branches or a limit is reached.
    pub fn of(graph: &Graph, density: StepId) -> Self {
        let mut splitter = Splitter { steps: &graph.program().steps, added: Vec::new(), conditions: Vec::new() };
        let mut terms = vec![(density, Role::Branch)];
        let mut pending = VecDeque::from([(density, Role::Branch)]);
        let mut attempts = 0;
        while let Some((term, role)) = pending.pop_front() {
            let may_split = attempts < MAX_ATTEMPTS && terms.len() + pending.len() + MAX_TERMS_PER_SPLIT <= MAX_TERMS;
            attempts += 1;
            if may_split && let Some(branches) = splitter.branches(term, MAX_DEPTH) {
                pending.extend(branches.into_iter().map(|branch| (branch, role)));
                pending.extend(splitter.conditions.drain(..).map(|condition| (condition, Role::Condition)));
            } else if !terms.contains(&(term, role)) {
                terms.push((term, role));
            }
            pending.retain(|&(term, _)| !splitter.is_uniform(term));
        }
        terms.truncate(MAX_TERMS);
        terms.sort_by_key(|&(_, role)| role);

        let first_condition = terms.partition_point(|&(_, role)| role == Role::Branch);
        let (graph, _) = graph.with_steps(splitter.added.into_iter());
        Self { graph, roots: terms.into_iter().map(|(term, _)| term).collect(), first_condition }
    }

    pub fn count(&self) -> usize {
        self.roots.len()
    }

    /// Evaluates all the terms at the first point, then all at the next.
    ///
    /// A world's edits change only the density itself.
    pub fn sample(&self, context: &PanelContext, points: &[DVec3]) -> Result<Vec<f64>> {
        let mut values = context.backend.sample(&self.graph, &self.roots, points)?;
        if context.generator.edits_density(self.roots[0]) {
            context.generator.edit_densities(points, &mut values, 0)?;
        }
        Ok(values)
    }
}

struct Splitter<'a> {
    /// The program's own steps.
    steps: &'a [Step<Function>],
    /// New steps, whose ids follow those of `steps`.
    added: Vec<Step<Function>>,
    /// The conditions that were met in the latest split. Splitting a comparison gives a value that is 0 where it flips.
    conditions: Vec<StepId>,
}

impl Splitter<'_> {
    fn step(&self, id: StepId) -> &Step<Function> {
        self.steps.get(id.index()).unwrap_or_else(|| &self.added[id.index() - self.steps.len()])
    }

    /// Whether a step has the same value everywhere.
    fn is_uniform(&self, id: StepId) -> bool {
        self.step(id).axes == Axes::NONE
    }

    fn add_step(&mut self, op: Basic, args: &[StepId]) -> StepId {
        let id = StepId((self.steps.len() + self.added.len()) as u32);
        let axes = args.iter().fold(Axes::NONE, |axes, &arg| axes | self.step(arg).axes);
        let node = self.step(args[0]).node;
        self.added.push(Step { op: Op::Basic(op), args: args.iter().copied().collect(), axes, node });
        id
    }

    /// A step's branches: it always equals one of them, or a constant. It is `None` if the step does not split.
    fn branches(&mut self, id: StepId, depth_left: usize) -> Option<Vec<StepId>> {
        if depth_left == 0 || self.is_uniform(id) {
            return None;
        }
        let Step { op: Op::Basic(op), args, .. } = self.step(id).clone() else { return None };
        match op {
            Basic::Min | Basic::Max => Some(args.to_vec()),
            Basic::Abs => Some(vec![args[0], self.add_step(Basic::Neg, &args)]),
            // A comparison is 0 or 1, so all that matters is where it flips.
            Basic::Less => {
                let difference = self.add_step(Basic::Sub, &args);
                self.conditions.push(difference);
                Some(Vec::new())
            }
            // An unlikely branch is costly, and would no longer be skipped if it were a term.
            Basic::Select if self.step(args[0]).op == Op::Intrinsic(Function::Unlikely) => None,
            Basic::Select => {
                let (&condition, choices) = args.split_first()?;
                self.conditions.push(condition);
                Some(choices.to_vec())
            }
            Basic::Add | Basic::Sub | Basic::Neg => self.distribute(op, &args, depth_left),
            Basic::Mul | Basic::Div => {
                let is_scaling = args.iter().any(|&arg| self.is_uniform(arg));
                if is_scaling { self.distribute(op, &args, depth_left) } else { None }
            }
            Basic::Floor | Basic::Sqrt => None,
        }
    }

    /// Applies an operation to each branch of the first of its arguments that splits. A divisor is never split.
    fn distribute(&mut self, op: Basic, args: &[StepId], depth_left: usize) -> Option<Vec<StepId>> {
        let splittable = if op == Basic::Div { &args[..1] } else { args };
        for (index, &arg) in splittable.iter().enumerate() {
            let Some(branches) = self.branches(arg, depth_left - 1) else { continue };
            let mut new_args = args.to_vec();
            let mut results = Vec::new();
            for branch in branches {
                new_args[index] = branch;
                results.push(self.add_step(op, &new_args));
            }
            return Some(results);
        }
        None
    }
}
