//! Turns a plan's tape into something that can run: drops the dead steps, sorts the rest into stages, and gives each a
//! location.

use super::allocate::{Allocation, Location, allocate};
use super::gates::{find_gates, leading_steps};
use super::kernel::{End, Input, Kernel, Part};
use super::stage::{PerStage, Stage};
use super::tables::{MapTable, TableId};
use crate::program::{Op, Step, StepId, reachable};

/// The arithmetic operations that every step is taken to cost. A kernel costs more on top.
#[cfg(feature = "gpu")]
const COST_PER_STEP: usize = 3;
/// The arithmetic operations that a sample is taken to cost even if it runs no step.
#[cfg(feature = "gpu")]
const COST_PER_SAMPLE: usize = 10;

pub struct Schedule {
    /// The live steps, each after its arguments and its gate. Every [`StepId`] in a schedule indexes these, except those
    /// within an [`Input`].
    pub steps: Vec<Step<Kernel>>,
    /// Where each step's value is stored.
    pub locations: Vec<Location>,
    /// The steps that each stage runs, in order. Inputs are not among them.
    pub instructions: PerStage<Vec<StepId>>,
    /// What each stage's first slots must be filled with. An axis has the high and low part of each end.
    pub inputs: PerStage<Vec<Input>>,
    /// The number of slots in each stage, inputs included.
    pub slot_counts: PerStage<usize>,
    /// The most registers that any one stage needs.
    pub register_count: usize,
    /// The steps that hold the plan's results.
    pub outputs: Vec<StepId>,
    /// Each step's gate, or nothing at all if the plan has no unlikely condition.
    gates: Vec<Option<StepId>>,
}

impl Schedule {
    /// Schedules the steps that `outputs` need. `ends` are those that each coordinate has: one for a point, or both.
    pub(super) fn new(tape: &[Step<Kernel>], outputs: &[StepId], ends: &[End]) -> Self {
        // Drop the dead steps, move the gates to the front, and number the steps afresh.
        let mut live = reachable(tape, outputs, |_| true);
        let leading = leading_steps(tape, &live);
        live.sort_by_key(|id| leading.binary_search(id).is_err());
        let mut new_ids = vec![StepId(0); tape.len()];
        for (position, id) in live.iter().enumerate() {
            new_ids[id.index()] = StepId(position as u32);
        }
        let renumber = |id: &StepId| new_ids[id.index()];
        let mut steps = Vec::with_capacity(live.len());
        for id in &live {
            let step = &tape[id.index()];
            steps.push(Step { args: step.args.iter().map(renumber).collect(), ..step.clone() });
        }
        let outputs: Vec<StepId> = outputs.iter().map(renumber).collect();

        // Sort them into stages.
        let mut instructions = PerStage::<Vec<StepId>>::default();
        for (index, step) in steps.iter().enumerate() {
            if as_input(step).is_none() {
                instructions[Stage::of(step.axes)].push(StepId(index as u32));
            }
        }
        let inputs = sorted_inputs(&steps, ends);
        let gates = find_gates(&steps, leading.len(), &outputs);

        let Allocation { locations, slot_counts, register_count } = allocate(&steps, &inputs, &outputs);
        Self { steps, locations, instructions, inputs, slot_counts, register_count, outputs, gates }
    }

    /// The condition that must be 1 for a step to be needed, if there is one.
    #[inline]
    pub fn gate(&self, id: StepId) -> Option<StepId> {
        self.gates.get(id.index()).copied().flatten()
    }

    /// The tables of map nodes that the steps read, each once.
    pub(super) fn map_tables(&self) -> Vec<MapTable> {
        let mut tables = Vec::new();
        for step in &self.steps {
            if let Op::Intrinsic(
                Kernel::Fetch(TableId::Map(table)) | Kernel::RoadBlend(_, table) | Kernel::RoadExtreme(_, table, _),
            ) = step.op
                && !tables.contains(&table)
            {
                tables.push(table);
            }
        }
        tables
    }

    #[cfg(feature = "gpu")]
    pub fn step(&self, id: StepId) -> &Step<Kernel> {
        &self.steps[id.index()]
    }

    /// An upper bound on the iterations of all loops in these stages, for one sample.
    #[cfg(feature = "gpu")]
    pub fn max_loop_iterations(&self, stages: &[Stage]) -> usize {
        self.kernels(stages).map(Kernel::max_loop_iterations).sum()
    }

    /// A rough count of the arithmetic operations in these stages, for one sample.
    #[cfg(feature = "gpu")]
    pub fn cost(&self, stages: &[Stage]) -> usize {
        let step_count: usize = stages.iter().map(|&stage| self.instructions[stage].len()).sum();
        let kernel_cost: usize = self.kernels(stages).map(Kernel::cost).sum();
        COST_PER_STEP * step_count + kernel_cost + COST_PER_SAMPLE
    }

    /// The kernels that these stages call.
    #[cfg(feature = "gpu")]
    pub(super) fn kernels(&self, stages: &[Stage]) -> impl Iterator<Item = &Kernel> {
        let instructions = stages.iter().flat_map(|&stage| &self.instructions[stage]);
        instructions.filter_map(|&id| match &self.step(id).op {
            Op::Intrinsic(kernel) => Some(kernel),
            Op::Constant(_) | Op::Basic(_) => None,
        })
    }
}

fn as_input(step: &Step<Kernel>) -> Option<Input> {
    if let Op::Intrinsic(Kernel::Input(input)) = step.op { Some(input) } else { None }
}

/// Each stage's inputs, in the order of their slots.
///
/// All coordinates, and both ends of a column range, are there even if no step reads them. So a back end can fill them
/// without asking which are used.
fn sorted_inputs(steps: &[Step<Kernel>], ends: &[End]) -> PerStage<Vec<Input>> {
    let mut inputs = PerStage::<Vec<Input>>::default();
    for (axis, stage) in Stage::AXES.into_iter().enumerate() {
        for &end in ends {
            inputs[stage].extend([Part::High, Part::Low].map(|part| Input::Coordinate { axis, end, part }));
        }
    }
    for input in steps.iter().filter_map(as_input) {
        match input {
            Input::Uniform { .. } => inputs[Stage::Uniform].push(input),
            Input::Coordinate { .. } => {}
            Input::ColumnRange { step, .. } => {
                inputs[Stage::Column].extend([End::Min, End::Max].map(|end| Input::ColumnRange { step, end }));
            }
        }
    }
    for stage_inputs in &mut inputs {
        stage_inputs.sort_unstable();
        stage_inputs.dedup();
    }
    inputs
}
