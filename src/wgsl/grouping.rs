//! Orders a stage's steps, and groups its large calls into shared loops.
//!
//! Drivers inline every call, and some take four times as long to compile twice the code. So *large* calls, such as
//! those to noise, share one call site in a loop if they have the same form and do not read each other.
//!
//! To find them, steps are sorted into *phases*. Even phases hold small steps and odd phases hold large calls, and each
//! step is in the first phase that its arguments allow. So no call reads another of its own phase.

use super::Transpiled;
use super::calls::{call, immediates};
use super::shared_loop::{SharedLoop, SmallSteps};
use super::statement::{Statement, is_large};
use crate::plan::{Schedule, Stage};
use crate::program::StepId;
use rustc_hash::FxHashMap;

/// With more large calls than this in a stage, its loops recompute the small steps that lead up to each call.
const MAX_HOISTED_CALLS: usize = 12;

/// A step, with the fields that it is sorted by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortedStep {
    phase: usize,
    /// The text of a large call with its arguments and immediates left blank, or `None` for a small step.
    form: Option<String>,
    /// Whether it is a large call that has a gate.
    is_gated: bool,
    id: StepId,
}

impl SortedStep {
    fn can_share_loop_with(&self, other: &Self) -> bool {
        self.form.is_some() && self.form == other.form && self.phase == other.phase && self.is_gated == other.is_gated
    }
}

/// The statements for all of a stage's steps, in an order in which they can run.
///
/// `first_octave` is the index in the shader's `octaves` at which the plan's own start.
pub fn statements(schedule: &Schedule, stage: Stage, first_octave: usize, module: &mut Transpiled) -> Vec<Statement> {
    let mut immediates_by_step = FxHashMap::default();
    for &id in &schedule.instructions[stage] {
        immediates_by_step.insert(id, immediates(&schedule.step(id).op, first_octave, module));
    }
    let sorted = sort_into_phases(schedule, stage, &immediates_by_step);
    let large_call_count = sorted.iter().filter(|step| step.form.is_some()).count();
    let small_steps = if large_call_count > MAX_HOISTED_CALLS { SmallSteps::Recomputed } else { SmallSteps::Hoisted };

    let mut statements = Vec::new();
    for group in sorted.chunk_by(SortedStep::can_share_loop_with) {
        if let [only] = group {
            statements.push(Statement::single(schedule, only.id, &immediates_by_step[&only.id]));
        } else {
            let calls = group.iter().map(|step| step.id).collect();
            statements.push(SharedLoop::new(schedule, stage, small_steps).write(calls, &immediates_by_step));
        }
    }
    statements
}

/// A stage's steps, sorted so that the calls that can share a loop are adjacent.
fn sort_into_phases(
    schedule: &Schedule,
    stage: Stage,
    immediates_by_step: &FxHashMap<StepId, Vec<String>>,
) -> Vec<SortedStep> {
    let blanks = |count| vec![String::new(); count];
    let mut phases = FxHashMap::<StepId, usize>::default();
    let mut sorted = Vec::new();
    for &id in &schedule.instructions[stage] {
        let step = schedule.step(id);
        // Inputs, and the values of earlier stages, have no phase and are ready from the start.
        let gate = schedule.gate(id).filter(|_| is_large(&step.op));
        let last_arg_phase =
            step.args.iter().chain(&gate).filter_map(|arg| phases.get(arg).copied()).max().unwrap_or(0);
        let mut phase = last_arg_phase.next_multiple_of(2);
        let mut form = None;
        if is_large(&step.op) {
            phase += 1;
            form = Some(call(&step.op, &blanks(step.args.len()), &blanks(immediates_by_step[&id].len())));
        }
        phases.insert(id, phase);
        sorted.push(SortedStep { phase, form, is_gated: gate.is_some(), id });
    }
    sorted.sort();
    sorted
}
