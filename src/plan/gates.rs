//! Finds the steps that need not run where an unlikely condition is 0.
//!
//! A tape has no branches: a select computes both its arms. That is wasteful where one is costly and seldom chosen, as
//! a map node's input is, which only shows beyond the extent. So such a condition is marked as [`Kernel::Unlikely`].
//!
//! A step's *gate* is an unlikely condition of the same stage, such that the step only leads into the first arm of
//! selects on that condition. While the gate is 0, a back end may skip the step and leave any bits in its place.

use super::kernel::Kernel;
use super::stage::Stage;
use crate::program::{Basic, Op, Step, StepId, reachable};

/// Where a step's value can have an effect.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// No reader has been seen yet.
    Unknown,
    /// Only where this gate is 1.
    Gated(StepId),
    Always,
}

impl Need {
    /// The need of a step that has both.
    fn union(self, other: Self) -> Self {
        if self == Self::Unknown || self == other { other } else { Self::Always }
    }
}

fn is_unlikely(step: &Step<Kernel>) -> bool {
    step.op == Op::Intrinsic(Kernel::Unlikely)
}

/// The unlikely conditions among some steps, and all that they read, in tape order. These must run first.
pub fn leading_steps(tape: &[Step<Kernel>], live: &[StepId]) -> Vec<StepId> {
    let conditions: Vec<StepId> = live.iter().copied().filter(|id| is_unlikely(&tape[id.index()])).collect();
    reachable(tape, &conditions, |_| true)
}

/// Each step's gate. The steps start with so many [`leading_steps`], which get none. Without any, the result is empty.
pub fn find_gates(steps: &[Step<Kernel>], leading_count: usize, outputs: &[StepId]) -> Vec<Option<StepId>> {
    if leading_count == 0 {
        return Vec::new();
    }
    let mut needs = vec![Need::Unknown; steps.len()];
    needs[..leading_count].fill(Need::Always);
    for output in outputs {
        needs[output.index()] = Need::Always;
    }

    // Backwards, so that all of a step's readers are seen before it.
    for (index, step) in steps.iter().enumerate().rev() {
        let is_in_stage = |id: StepId| Stage::of(steps[id.index()].axes) == Stage::of(step.axes);
        let selects_on_gate = step.op == Op::Basic(Basic::Select)
            && is_unlikely(&steps[step.args[0].index()])
            && is_in_stage(step.args[0]);
        for (position, &arg) in step.args.iter().enumerate() {
            let need = match needs[index] {
                // An earlier stage's value serves other samples too.
                _ if !is_in_stage(arg) => Need::Always,
                Need::Always if selects_on_gate && position == 1 => Need::Gated(step.args[0]),
                inherited => inherited,
            };
            needs[arg.index()] = needs[arg.index()].union(need);
        }
    }
    needs.into_iter().map(|need| if let Need::Gated(gate) = need { Some(gate) } else { None }).collect()
}
