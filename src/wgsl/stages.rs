//! A function for each stage of a plan, with one `let` for each step.

use super::calls::{Call, is_large};
use super::{Transpiled, in_comment, slots};
use crate::constants::Literal;
use crate::plan::{Kernel, Place, Plan, Stage};
use crate::program::{Id, Op, Step};
use rustc_hash::FxHashMap;

/// Drivers inline every call, and some take far longer than twice the time for twice the code. Past this many large
/// calls in a stage, those of a kind share one place in a loop.
const MOST_UNLOOPED_CALLS: usize = 8;

pub struct Writer<'a> {
    pub module: &'a mut Transpiled,
    plan: &'a Plan,
    prefix: &'static str,
    first_uniform: usize,
    pub first_octave: usize,
    /// The stage that is being written, and the node that its last step came from.
    stage: Stage,
    node: Option<u32>,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a mut Transpiled, plan: &'a Plan, prefix: &'static str) -> Self {
        let (first_uniform, first_octave) = (module.uniforms, module.octaves);
        module.uniforms += plan.schedule.slots[Stage::Uniform];
        module.octaves += plan.octaves;
        Self { module, plan, prefix, first_uniform, first_octave, stage: Stage::Uniform, node: None }
    }

    fn line(&mut self, text: &str) {
        self.module.text.extend([text, "\n"]);
    }

    fn step(&self, id: Id) -> &'a Step<Kernel> {
        &self.plan.schedule.steps[id.index()]
    }

    /// The last stage returns the plan's first outputs.
    pub fn stages(&mut self, outputs: usize) {
        let prefix = self.prefix;
        self.line(&format!("const {}_SLOTS = {};\n", prefix.to_uppercase(), slots(self.plan).literal()));
        for (stage, name) in Stage::VARYING.into_iter().zip(["x", "y", "z", "column", "sample"]) {
            let result = if stage == Stage::Sample { format!(" -> array<f32, {outputs}>") } else { String::new() };
            self.line(&format!("fn {prefix}_{name}(site: vec4u){result} {{"));
            (self.stage, self.node) = (stage, None);
            self.rounds().iter().for_each(|round| self.write_round(round));
            if stage == Stage::Sample {
                let values: Vec<String> =
                    self.plan.schedule.outputs[..outputs].iter().map(|&id| self.read(id)).collect();
                self.line(&format!("    return array({});", values.join(", ")));
            }
            self.line("}\n");
        }
    }

    /// The outputs after the roots. An array cannot be empty, so a zero follows them.
    pub fn givens(&mut self, roots: usize) {
        let values: String = self.plan.schedule.outputs[roots..].iter().map(|&id| self.read(id) + ", ").collect();
        self.line(&format!(
            "fn value_givens(site: vec4u) -> array<f32, GIVENS + 1u> {{\n    return array({values}0f);\n}}\n"
        ));
    }

    /// The stage's steps, in sets that call the same function and do not read each other.
    fn rounds(&mut self) -> Vec<Vec<Id>> {
        let (plan, steps) = (self.plan, &self.plan.schedule.runs[self.stage]);
        if steps.iter().filter(|&&id| is_large(&self.step(id).op)).count() <= MOST_UNLOOPED_CALLS {
            return steps.iter().map(|&id| vec![id]).collect();
        }
        // Large calls have odd depths, and each follows all that it reads.
        let (mut depths, mut keyed) = (FxHashMap::<Id, usize>::default(), Vec::new());
        for &id in steps {
            let Step { op, args, .. } = &plan.schedule.steps[id.index()];
            let ready = args.iter().filter_map(|arg| depths.get(arg)).map(|depth| depth.next_multiple_of(2)).max();
            depths.insert(id, ready.unwrap_or(0) + usize::from(is_large(op)));
            keyed.push(((depths[&id], is_large(op).then(|| self.call(id).function)), id));
        }
        keyed.sort();
        let sets = keyed.chunk_by(|(a, _), (b, _)| a.1.is_some() && a == b);
        sets.map(|set| set.iter().map(|&(_, id)| id).collect()).collect()
    }

    fn write_round(&mut self, round: &[Id]) {
        let calls: Vec<Call> = round.iter().map(|&id| self.call(id)).collect();
        self.module.steps += round.len();
        self.module.call_sites += usize::from(is_large(&self.step(round[0]).op));
        if let [call] = &calls[..] {
            return self.define(round[0], &format!("{}({})", call.function, call.args.join(", ")));
        }
        let (set, count) = (round[0].0, calls.len());
        let arrays = (0..calls[0].args.len()).map(|arg| {
            let values: Vec<&str> = calls.iter().map(|call| call.args[arg].as_str()).collect();
            self.line(&format!("    var args{set}_{arg} = array({});", values.join(", ")));
            format!("args{set}_{arg}[i]")
        });
        let (args, function) = (arrays.collect::<Vec<_>>().join(", "), calls[0].function);
        self.line(&format!("    var results{set}: array<f32, {count}>;"));
        self.line(&format!(
            "    for (var i = guard.zero; i < {count}u; i++) {{ results{set}[i] = {function}({args}); }}"
        ));
        round.iter().enumerate().for_each(|(nth, &id)| self.define(id, &format!("results{set}[{nth}]")));
    }

    fn call(&mut self, id: Id) -> Call {
        let step = self.step(id);
        let args = step.args.iter().map(|&arg| self.read(arg)).collect();
        Call::new(&step.op, args, self)
    }

    fn define(&mut self, id: Id, value: &str) {
        let node = self.step(id).node;
        if self.node.replace(node) != Some(node) {
            self.line(&format!("    // {}", in_comment(&self.plan.program.names[node as usize])));
        }
        self.line(&format!("    let v{} = {value};", id.0));
        if let Some(address) = self.address(id) {
            let store = if self.is_cell(id) {
                format!("memory[{address}] = v{}", id.0)
            } else {
                format!("store({address}, v{})", id.0)
            };
            self.line(&format!("    {store};"));
        }
    }

    /// A cell is a u32, since a device may change the bits of a float that happens to be a NaN.
    fn is_cell(&self, id: Id) -> bool {
        self.step(id).op == Op::Special(Kernel::Cell)
    }

    fn address(&self, id: Id) -> Option<String> {
        let Place::Kept(stage, slot) = self.plan.schedule.places[id.index()] else { return None };
        let component = [None, Some('x'), Some('y'), Some('z'), Some('w'), None][stage]?;
        Some(format!("site.{component} + {slot}u"))
    }

    fn read(&self, id: Id) -> String {
        let is_input = matches!(self.step(id).op, Op::Special(Kernel::Input(_)));
        match (&self.step(id).op, self.plan.schedule.places[id.index()], self.address(id)) {
            (Op::Constant(bits), ..) => (f64::from_bits(*bits) as f32).literal(),
            (_, Place::Kept(Stage::Uniform, slot), _) => {
                let index = self.first_uniform + slot;
                let word = format!("uniforms[{}].{}", index / 4, ['x', 'y', 'z', 'w'][index % 4]);
                if self.is_cell(id) { word } else { format!("bitcast<f32>({word})") }
            }
            (_, Place::Kept(stage, _), Some(address)) if is_input || stage != self.stage => {
                if self.is_cell(id) {
                    format!("memory[{address}]")
                } else {
                    format!("load({address})")
                }
            }
            _ => format!("v{}", id.0),
        }
    }
}
