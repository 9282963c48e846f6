//! Sorts a plan's live steps into stages, and gives each a place.

use super::{Input, Kernel};
use crate::program::{Axes, Op, Step, StepId, reachable};
use std::ops::{Index, IndexMut};

/// How often a step runs: once, for each place on one axis, for each column, or for each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Uniform,
    X,
    Y,
    Z,
    Column,
    Sample,
}

impl Stage {
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const VARYING: [Self; 5] = [Self::X, Self::Y, Self::Z, Self::Column, Self::Sample];

    pub fn of(axes: Axes) -> Self {
        match axes {
            Axes::NONE => Self::Uniform,
            Axes::X => Self::X,
            Axes::Y => Self::Y,
            Axes::Z => Self::Z,
            Axes::XZ => Self::Column,
            _ => Self::Sample,
        }
    }
}

impl<T> Index<Stage> for [T; 6] {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        &self[stage as usize]
    }
}

impl<T> IndexMut<Stage> for [T; 6] {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        &mut self[stage as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A slot of a stage. Inputs, outputs and whatever a later stage reads are kept.
    Slot(Stage, usize),
    /// A register, which is used again once its last reader has run.
    Register(usize),
}

pub struct Schedule {
    pub steps: Vec<Step<Kernel>>,
    pub locations: Vec<Location>,
    /// What each stage runs, in order.
    pub instructions: [Vec<StepId>; 6],
    /// What each stage's first slots must be filled with. An axis has the high and low part of each end.
    pub inputs: [Vec<Input>; 6],
    pub slot_counts: [usize; 6],
    pub register_count: usize,
    pub outputs: Vec<StepId>,
}

impl Schedule {
    /// `ends` is 1 if coordinates are points, and 2 if they are spans.
    pub fn new(tape: &[Step<Kernel>], outputs: Vec<StepId>, ends: usize) -> Self {
        let live = reachable(tape, &outputs, |_| true);
        let renumber = |id: &StepId| StepId(live.partition_point(|other| other < id) as u32);
        let copy = |id: &StepId| Step {
            args: tape[id.index()].args.iter().map(renumber).collect(),
            ..tape[id.index()].clone()
        };
        let steps: Vec<Step<Kernel>> = live.iter().map(copy).collect();
        let inputs = inputs(&steps, ends);
        let mut schedule = Self {
            locations: Vec::new(),
            instructions: Default::default(),
            slot_counts: inputs.each_ref().map(Vec::len),
            register_count: 0,
            outputs: outputs.iter().map(renumber).collect(),
            inputs,
            steps,
        };
        schedule.place_steps();
        schedule
    }

    fn place_steps(&mut self) {
        // A step that is kept has no last reader.
        let mut last_reader: Vec<Option<usize>> = vec![Some(0); self.steps.len()];
        self.outputs.iter().for_each(|output| last_reader[output.index()] = None);
        for (index, step) in self.steps.iter().enumerate() {
            for arg in step.args.iter().map(|arg| arg.index()) {
                let is_same_stage = Stage::of(self.steps[arg].axes) == Stage::of(step.axes);
                last_reader[arg] = last_reader[arg].and(is_same_stage.then_some(index));
            }
        }
        let (mut free, mut register_count) = (<[Vec<usize>; 6]>::default(), [0; 6]);
        let next = |count: &mut usize| std::mem::replace(count, *count + 1);
        for (index, step) in self.steps.iter().enumerate() {
            let stage = Stage::of(step.axes);
            if let Op::Intrinsic(Kernel::Input(input)) = &step.op {
                self.locations.push(Location::Slot(stage, self.inputs[stage].partition_point(|other| other < input)));
                continue;
            }
            self.instructions[stage].push(StepId(index as u32));
            self.locations.push(match last_reader[index] {
                None => Location::Slot(stage, next(&mut self.slot_counts[stage])),
                Some(_) => Location::Register(free[stage].pop().unwrap_or_else(|| next(&mut register_count[stage]))),
            });
            for arg in step.args.iter().map(|arg| arg.index()) {
                if let Location::Register(register) = self.locations[arg]
                    && last_reader[arg].take_if(|last| *last == index).is_some()
                {
                    free[stage].push(register);
                }
            }
        }
        self.register_count = register_count.into_iter().max().unwrap_or(0);
    }

    fn kernels(&self, stages: &[Stage]) -> impl Iterator<Item = &Kernel> {
        let steps = stages.iter().flat_map(|&stage| &self.instructions[stage]).map(|id| &self.steps[id.index()]);
        steps.filter_map(|step| if let Op::Intrinsic(kernel) = &step.op { Some(kernel) } else { None })
    }

    /// The most times that loops can repeat in these stages, for one sample.
    pub fn max_loop_iterations(&self, stages: &[Stage]) -> usize {
        self.kernels(stages).map(Kernel::max_loop_iterations).sum()
    }

    /// About how many arithmetic operations these stages take for one sample.
    pub fn cost(&self, stages: &[Stage]) -> usize {
        let steps: usize = stages.iter().map(|&stage| self.instructions[stage].len()).sum();
        3 * steps + self.kernels(stages).map(Kernel::cost).sum::<usize>() + 10
    }
}

/// Each stage's inputs, sorted. Coordinates and both ends of a given are there even if nothing reads them.
fn inputs(steps: &[Step<Kernel>], ends: usize) -> [Vec<Input>; 6] {
    let mut inputs = <[Vec<Input>; 6]>::default();
    for (axis, stage) in Stage::AXES.into_iter().enumerate() {
        inputs[stage].extend((0..2 * ends).map(|slot| Input::Coordinate { axis, end: slot / 2, part: slot % 2 }));
    }
    for step in steps {
        match step.op {
            Op::Intrinsic(Kernel::Input(input @ Input::Uniform { .. })) => inputs[Stage::Uniform].push(input),
            Op::Intrinsic(Kernel::Input(Input::ColumnRange { step, .. })) => {
                inputs[Stage::Column].extend([0, 1].map(|end| Input::ColumnRange { step, end }));
            }
            _ => {}
        }
    }
    for inputs in &mut inputs {
        inputs.sort_unstable();
        inputs.dedup();
    }
    inputs
}
