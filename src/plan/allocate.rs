//! Decides where each step's value is stored, by linear-scan register allocation.
//!
//! A value that outlives its stage gets a *slot* of its own. Any other value gets a *register*, which is scratch
//! storage within the stage.

use super::kernel::{Input, Kernel};
use super::stage::{PerStage, Stage};
use crate::program::{Op, Step, StepId};

/// Where a step's value is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A slot of a stage. Slots hold inputs, outputs, and whatever a later stage reads.
    Slot(Stage, usize),
    /// A register, which is reused once its last reader has run.
    Register(usize),
}

pub struct Allocation {
    /// The location of each step.
    pub locations: Vec<Location>,
    pub slot_counts: PerStage<usize>,
    /// The most registers that any one stage needs.
    pub register_count: usize,
}

/// How long a step's value is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifetime {
    /// Until the step with this index, which is in the same stage, has read it.
    Until(usize),
    /// After its stage has ended.
    BeyondStage,
}

/// The registers of one stage.
#[derive(Default)]
struct Registers {
    count: usize,
    free: Vec<usize>,
}

impl Registers {
    fn acquire(&mut self) -> usize {
        if let Some(register) = self.free.pop() {
            return register;
        }
        self.count += 1;
        self.count - 1
    }
}

/// Gives each step a location. `inputs` must be sorted, and they take the first slots of their stages.
pub fn allocate(steps: &[Step<Kernel>], inputs: &PerStage<Vec<Input>>, outputs: &[StepId]) -> Allocation {
    let lifetimes = lifetimes(steps, outputs);
    let mut locations = Vec::with_capacity(steps.len());
    let mut slot_counts = inputs.each_ref().map(Vec::len);
    let mut registers = PerStage::<Registers>::default();

    for (index, step) in steps.iter().enumerate() {
        let stage = Stage::of(step.axes);
        if let Op::Intrinsic(Kernel::Input(input)) = &step.op {
            let slot = inputs[stage].partition_point(|other| other < input);
            locations.push(Location::Slot(stage, slot));
        } else if lifetimes[index] == Lifetime::BeyondStage {
            locations.push(Location::Slot(stage, slot_counts[stage]));
            slot_counts[stage] += 1;
        } else {
            locations.push(Location::Register(registers[stage].acquire()));
        }

        // The arguments are freed afterwards, so a step never writes to a register that it reads.
        for (position, arg) in step.args.iter().enumerate() {
            let is_repeated = step.args[..position].contains(arg);
            if let Location::Register(register) = locations[arg.index()]
                && lifetimes[arg.index()] == Lifetime::Until(index)
                && !is_repeated
            {
                registers[stage].free.push(register);
            }
        }
    }

    let register_count = registers.iter().map(|registers| registers.count).max().unwrap_or(0);
    Allocation { locations, slot_counts, register_count }
}

/// The lifetime of each step's value.
fn lifetimes(steps: &[Step<Kernel>], outputs: &[StepId]) -> Vec<Lifetime> {
    let mut lifetimes: Vec<Lifetime> = (0..steps.len()).map(Lifetime::Until).collect();
    for output in outputs {
        lifetimes[output.index()] = Lifetime::BeyondStage;
    }
    for (index, reader) in steps.iter().enumerate() {
        for arg in &reader.args {
            let is_same_stage = Stage::of(steps[arg.index()].axes) == Stage::of(reader.axes);
            let lifetime = &mut lifetimes[arg.index()];
            if !is_same_stage {
                *lifetime = Lifetime::BeyondStage;
            } else if *lifetime != Lifetime::BeyondStage {
                *lifetime = Lifetime::Until(index);
            }
        }
    }
    lifetimes
}
