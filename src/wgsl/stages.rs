//! Writes a WGSL function for each stage of a plan, except the uniform stage, which the CPU evaluates.
//!
//! A function loads the values that earlier stages have stored, runs its statements, and stores the values that later
//! stages read. Those values live in *slots* of the shader's array `memory`. The argument `addresses` locates one
//! sample's first slots: its x, y and z are for the three axes, and its w is for the column.

use super::grouping::statements;
use super::statement::{Statement, operand, variable};
use super::{Transpiled, in_comment, slot_counts, uniform_word};
use crate::constants::Literal;
use crate::plan::{Kernel, Location, Plan, Stage};
use crate::program::{Op, StepId};
use std::collections::BTreeSet;

/// Appends one plan's functions to a module.
pub struct PlanWriter<'a> {
    module: &'a mut Transpiled,
    plan: &'a Plan,
    /// The start of the name of each function.
    prefix: &'static str,
    /// The index in the shader's `uniforms`, in floats, at which the plan's own start.
    first_uniform: usize,
    /// The index in the shader's `octaves` at which the plan's own start.
    first_octave: usize,
}

/// The part of a stage that has to run.
struct LiveCode {
    statements: Vec<Statement>,
    /// The steps whose values the stage needs, and does not compute itself.
    live_in: BTreeSet<StepId>,
}

impl<'a> PlanWriter<'a> {
    /// Reserves the plan's uniforms and octaves in the module.
    pub fn new(module: &'a mut Transpiled, plan: &'a Plan, prefix: &'static str) -> Self {
        let first_uniform = module.uniforms;
        let first_octave = module.octaves;
        module.uniforms += plan.schedule.slot_counts[Stage::Uniform];
        module.octaves += plan.octave_count();
        Self { module, plan, prefix, first_uniform, first_octave }
    }

    /// Writes the function for each stage. That of the sample stage returns `results`.
    pub fn write_stages(&mut self, results: &[StepId]) {
        // A shared loop may recompute an earlier stage's steps, and leave them dead. So the last stage goes first.
        let mut live_out: BTreeSet<StepId> = self.plan.schedule.outputs.iter().copied().collect();
        let mut functions = Vec::new();
        for stage in Stage::VARYING.into_iter().rev() {
            let returned = if stage == Stage::Sample { results } else { &[] };
            let LiveCode { statements, live_in } = self.live_code(stage, returned, &live_out);

            let mut signature = format!("fn {}_{}(addresses: vec4u)", self.prefix, stage_name(stage));
            let mut body = self.loads(&live_in);
            body += &self.statements_and_stores(&statements, &live_out);
            if stage == Stage::Sample {
                signature += &format!(" -> array<f32, {}>", results.len());
                body += &return_array(&self.operands(results));
            }
            functions.push(format!("{signature} {{\n{body}}}\n\n"));
            live_out.extend(live_in);
        }

        let slot_counts = slot_counts(self.plan).literal();
        self.module.text += &format!("const {}_SLOTS = {slot_counts};\n\n", self.prefix.to_uppercase());
        self.module.text.extend(functions.into_iter().rev());
    }

    /// Writes the function that reads back, for one column, the steps whose column ranges are measured.
    pub fn write_column_ranges(&mut self, steps: &[StepId]) {
        let mut values = self.operands(steps);
        // A WGSL array cannot be empty.
        values.push("0f".into());
        let body = self.loads(&steps.iter().copied().collect()) + &return_array(&values);
        self.module.text +=
            &format!("fn value_column_ranges(addresses: vec4u) -> array<f32, COLUMN_RANGES + 1u> {{\n{body}}}\n\n");
    }

    /// Finds the statements that a stage needs for `returned` and `live_out`, by a backward liveness analysis.
    fn live_code(&mut self, stage: Stage, returned: &[StepId], live_out: &BTreeSet<StepId>) -> LiveCode {
        let mut live: BTreeSet<StepId> = returned.iter().copied().collect();
        let mut needed = Vec::new();
        for statement in statements(&self.plan.schedule, stage, self.first_octave, self.module).into_iter().rev() {
            if statement.defines.iter().any(|id| live.contains(id) || live_out.contains(id)) {
                for id in &statement.defines {
                    live.remove(id);
                }
                live.extend(&statement.reads);
                needed.push(statement);
            }
        }
        needed.reverse();
        LiveCode { statements: needed, live_in: live }
    }

    /// The lines that load some steps' slots into their variables.
    fn loads(&self, ids: &BTreeSet<StepId>) -> String {
        let mut text = String::new();
        for &id in ids {
            if let Some(word) = self.stored_word(id) {
                let value = if self.is_cell(id) { word } else { format!("bitcast<f32>({word})") };
                text += &format!("    let {} = {value};\n", variable(id));
            }
        }
        text
    }

    /// The lines of some statements, each followed by the stores of its values that are in `live_out`.
    ///
    /// Comments say which of the user's nodes the lines belong to. The lines are counted towards the module's size.
    fn statements_and_stores(&mut self, statements: &[Statement], live_out: &BTreeSet<StepId>) -> String {
        let mut text = String::new();
        let mut current_node = None;
        for statement in statements {
            self.module.steps += statement.text.lines().count();
            self.module.call_sites += usize::from(statement.has_large_call);

            for &id in &statement.defines {
                let node = self.plan.schedule.step(id).node;
                if current_node != Some(node) {
                    current_node = Some(node);
                    text += &format!("    // {}\n", in_comment(&self.plan.program.names[node as usize]));
                }
            }
            text += &statement.text;
            for &id in &statement.defines {
                if live_out.contains(&id)
                    && let Some(address) = self.address(id)
                {
                    text += &self.store(id, &address);
                }
            }
        }
        text
    }

    fn store(&self, id: StepId, address: &str) -> String {
        let name = variable(id);
        if self.is_cell(id) {
            format!("    memory[{address}] = {name};\n")
        } else {
            format!("    store({address}, {name});\n")
        }
    }

    fn operands(&self, ids: &[StepId]) -> Vec<String> {
        ids.iter().map(|&id| operand(&self.plan.schedule, id)).collect()
    }

    /// Whether a step is a noise's cell. It stays a u32, since a device may change the bits of a float that is a NaN.
    fn is_cell(&self, id: StepId) -> bool {
        self.plan.schedule.step(id).op == Op::Intrinsic(Kernel::Cell)
    }

    /// The expression for the u32 that holds a step's value, in `uniforms` or `memory`. A constant needs none.
    fn stored_word(&self, id: StepId) -> Option<String> {
        if let Op::Constant(_) = self.plan.schedule.step(id).op {
            return None;
        }
        if let Location::Slot(Stage::Uniform, slot) = self.plan.schedule.locations[id.index()] {
            return Some(uniform_word(self.first_uniform + slot));
        }
        let address = self.address(id)?;
        Some(format!("memory[{address}]"))
    }

    /// The expression for a step's address in `memory`, if it has a slot there.
    fn address(&self, id: StepId) -> Option<String> {
        let Location::Slot(stage, slot) = self.plan.schedule.locations[id.index()] else { return None };
        let component = match stage {
            Stage::X => 'x',
            Stage::Y => 'y',
            Stage::Z => 'z',
            Stage::Column => 'w',
            Stage::Uniform | Stage::Sample => return None,
        };
        Some(format!("addresses.{component} + {slot}u"))
    }
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Uniform => "uniform",
        Stage::X => "x",
        Stage::Y => "y",
        Stage::Z => "z",
        Stage::Column => "column",
        Stage::Sample => "sample",
    }
}

fn return_array(values: &[String]) -> String {
    format!("    return array({});\n", values.join(", "))
}
