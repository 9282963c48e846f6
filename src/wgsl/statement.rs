//! A WGSL statement that computes one or more steps. The value of step 7 is the variable `v7`.

use super::calls::call;
use crate::constants::Literal;
use crate::plan::{Kernel, Schedule};
use crate::program::{Op, StepId};

/// One `let`, or one branch or loop with the variables that it sets.
pub struct Statement {
    /// The steps whose variables it declares.
    pub defines: Vec<StepId>,
    /// The steps whose values it needs.
    pub reads: Vec<StepId>,
    /// Whole lines of WGSL, indented for a function's body.
    pub text: String,
    pub has_large_call: bool,
}

impl Statement {
    /// The `let` that computes one step. A large call is only made while its gate is 1, if it has one.
    pub fn single(schedule: &Schedule, id: StepId, immediates: &[String]) -> Self {
        let step = schedule.step(id);
        let args: Vec<String> = step.args.iter().map(|&arg| operand(schedule, arg)).collect();
        let name = variable(id);
        let value = call(&step.op, &args, immediates);
        let has_large_call = is_large(&step.op);
        let mut reads = step.args.to_vec();
        // A small step costs less than a branch around it.
        let text = if has_large_call && let Some(gate) = schedule.gate(id) {
            reads.push(gate);
            format!("    var {name} = 0f;\n    if {} != 0.0 {{ {name} = {value}; }}\n", variable(gate))
        } else {
            format!("    let {name} = {value};\n")
        };
        Self { defines: vec![id], reads, text, has_large_call }
    }
}

/// Whether an operation is a *large* call, which is slow to compile wherever it is inlined. Any kernel with a loop is.
pub fn is_large(op: &Op<Kernel>) -> bool {
    match op {
        Op::Intrinsic(kernel) => kernel.max_loop_iterations() > 0,
        Op::Constant(_) | Op::Basic(_) => false,
    }
}

/// The name of the variable that holds a step's value.
pub fn variable(id: StepId) -> String {
    format!("v{}", id.index())
}

/// The expression that reads a step's value: a literal for a constant, and otherwise its variable.
pub fn operand(schedule: &Schedule, id: StepId) -> String {
    match schedule.step(id).op {
        Op::Constant(bits) => (f64::from_bits(bits) as f32).literal(),
        Op::Basic(_) | Op::Intrinsic(_) => variable(id),
    }
}
