//! A function for each stage of a plan: it loads what earlier stages kept, runs its statements, and keeps its own.

use super::statements::{Statement, name, statements};
use super::{Transpiled, in_comment, slots};
use crate::constants::Literal;
use crate::plan::{Kernel, Location, Plan, Stage};
use crate::program::{Op, StepId};
use std::collections::BTreeSet;

pub struct Writer<'a> {
    module: &'a mut Transpiled,
    plan: &'a Plan,
    prefix: &'static str,
    first_uniform: usize,
    first_octave: usize,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a mut Transpiled, plan: &'a Plan, prefix: &'static str) -> Self {
        let (first_uniform, first_octave) = (module.uniforms, module.octaves);
        module.uniforms += plan.schedule.slot_counts[Stage::Uniform];
        module.octaves += plan.octaves;
        Self { module, plan, prefix, first_uniform, first_octave }
    }

    /// The last stage returns the plan's first outputs.
    pub fn stages(&mut self, outputs: usize) {
        let (schedule, prefix) = (&self.plan.schedule, self.prefix);
        // From the last stage back, leaving out the steps that a loop has taken over.
        let (mut wanted_later, mut functions): (BTreeSet<StepId>, _) =
            (schedule.outputs.iter().copied().collect(), Vec::new());
        for (stage, title) in Stage::VARYING.into_iter().zip(["x", "y", "z", "column", "sample"]).rev() {
            let results = if stage == Stage::Sample { &schedule.outputs[..outputs] } else { &[] };
            let (mut read, mut body): (BTreeSet<StepId>, _) = (results.iter().copied().collect(), Vec::new());
            for statement in statements(schedule, stage, self.first_octave, self.module).into_iter().rev() {
                if statement.defines.iter().any(|id| read.contains(id) || wanted_later.contains(id)) {
                    statement.defines.iter().for_each(|id| _ = read.remove(id));
                    read.extend(&statement.reads);
                    body.push(statement);
                }
            }
            let body = self.loads(&read) + &self.body(body.iter().rev(), &wanted_later);
            functions.push(match stage {
                Stage::Sample => format!(
                    "fn {prefix}_{title}(site: vec4u) -> array<f32, {outputs}> {{\n{body}{}}}\n\n",
                    self.result(results, "")
                ),
                _ => format!("fn {prefix}_{title}(site: vec4u) {{\n{body}}}\n\n"),
            });
            wanted_later.extend(read);
        }
        self.module.text += &format!("const {}_SLOTS = {};\n\n", prefix.to_uppercase(), slots(self.plan).literal());
        self.module.text.extend(functions.into_iter().rev());
    }

    /// The outputs after the roots. An array cannot be empty, so a zero follows them.
    pub fn column_ranges(&mut self, roots: usize) {
        let column_ranges = &self.plan.schedule.outputs[roots..];
        let body = self.loads(&column_ranges.iter().copied().collect()) + &self.result(column_ranges, "0f");
        self.module.text +=
            &format!("fn value_column_ranges(site: vec4u) -> array<f32, COLUMN_RANGES + 1u> {{\n{body}}}\n\n");
    }

    fn result(&self, ids: &[StepId], last: &str) -> String {
        let names: String = ids.iter().map(|&id| name(&self.plan.schedule, id) + ", ").collect();
        format!("    return array({});\n", (names + last).trim_end_matches(", "))
    }

    fn body<'b>(&mut self, statements: impl Iterator<Item = &'b Statement>, kept: &BTreeSet<StepId>) -> String {
        let (mut text, mut last_node) = (String::new(), None);
        for statement in statements {
            self.module.steps += statement.text.lines().count();
            self.module.call_sites += usize::from(statement.is_large);
            for node in statement.defines.iter().map(|id| self.plan.schedule.steps[id.index()].node) {
                if last_node.replace(node) != Some(node) {
                    text += &format!("    // {}\n", in_comment(&self.plan.program.names[node as usize]));
                }
            }
            text += &statement.text;
            for (id, address) in
                statement.defines.iter().filter(|id| kept.contains(id)).filter_map(|&id| Some((id, self.address(id)?)))
            {
                text += &match self.is_cell(id) {
                    true => format!("    memory[{address}] = v{};\n", id.0),
                    false => format!("    store({address}, v{});\n", id.0),
                };
            }
        }
        text
    }

    fn loads(&self, ids: &BTreeSet<StepId>) -> String {
        let load = |&id: &StepId| {
            let word = match self.plan.schedule.locations[id.index()] {
                _ if matches!(self.plan.schedule.steps[id.index()].op, Op::Constant(_)) => return None,
                Location::Slot(Stage::Uniform, slot) => {
                    let index = self.first_uniform + slot;
                    format!("uniforms[{}].{}", index / 4, ['x', 'y', 'z', 'w'][index % 4])
                }
                _ => format!("memory[{}]", self.address(id)?),
            };
            Some(format!(
                "    let v{} = {};\n",
                id.0,
                if self.is_cell(id) { word } else { format!("bitcast<f32>({word})") }
            ))
        };
        ids.iter().filter_map(load).collect()
    }

    /// A cell is a u32, since a device may change the bits of a float that happens to be a NaN.
    fn is_cell(&self, id: StepId) -> bool {
        self.plan.schedule.steps[id.index()].op == Op::Intrinsic(Kernel::Cell)
    }

    fn address(&self, id: StepId) -> Option<String> {
        let Location::Slot(stage, slot) = self.plan.schedule.locations[id.index()] else { return None };
        let component = [None, Some('x'), Some('y'), Some('z'), Some('w'), None][stage]?;
        Some(format!("site.{component} + {slot}u"))
    }
}
