//! A stage's steps as WGSL statements.
//!
//! Drivers inline every call, and some take four times as long for twice the code. So large calls of one kind that do not
//! read each other share one place in a loop. Chains of `select` feed it, since arrays are as costly to compile.

use super::Transpiled;
use super::calls::{call, settings};
use crate::constants::Literal;
use crate::plan::{Kernel, Location, Schedule, Stage};
use crate::program::{Op, Step, StepId};
use rustc_hash::FxHashMap;

/// With more large calls than this in a stage, its loops also redo the small steps that lead up to each call. That
/// runs slower than hoisting them, and is a fraction of the code.
const MAX_HOISTED_CALLS: usize = 12;
const DEEPEST_REDONE: usize = 32;

pub struct Statement {
    pub defines: Vec<StepId>,
    pub reads: Vec<StepId>,
    pub text: String,
    pub is_large: bool,
}

fn is_large(op: &Op<Kernel>) -> bool {
    matches!(op, Op::Intrinsic(kernel) if kernel.max_loop_iterations() > 0)
}

/// A step's value, once it has been defined or loaded.
pub fn name(schedule: &Schedule, id: StepId) -> String {
    match schedule.steps[id.index()].op {
        Op::Constant(bits) => (f64::from_bits(bits) as f32).literal(),
        _ => format!("v{}", id.0),
    }
}

pub fn statements(schedule: &Schedule, stage: Stage, first_octave: usize, module: &mut Transpiled) -> Vec<Statement> {
    let step = |id: StepId| &schedule.steps[id.index()];
    let settings: FxHashMap<StepId, Vec<String>> =
        schedule.instructions[stage].iter().map(|&id| (id, settings(&step(id).op, first_octave, module))).collect();
    // Large calls have odd depths, and each follows all that it reads.
    let (mut depths, mut keyed) = (FxHashMap::<StepId, usize>::default(), Vec::new());
    for &id in &schedule.instructions[stage] {
        let Step { op, args, .. } = step(id);
        let ready = args.iter().filter_map(|arg| depths.get(arg)).map(|depth| depth.next_multiple_of(2)).max();
        depths.insert(id, ready.unwrap_or(0) + usize::from(is_large(op)));
        let blanks = |count| vec![String::new(); count];
        keyed.push((
            (depths[&id], is_large(op).then(|| call(op, &blanks(args.len()), &blanks(settings[&id].len())))),
            id,
        ));
    }
    keyed.sort();
    let redoes = keyed.iter().filter(|((_, form), _)| form.is_some()).count() > MAX_HOISTED_CALLS;
    let statement = |set: &[(_, StepId)]| match *set {
        [(_, id)] => {
            let Step { op, args, .. } = step(id);
            let value = call(op, &args.iter().map(|&arg| name(schedule, arg)).collect::<Vec<_>>(), &settings[&id]);
            Statement {
                defines: vec![id],
                reads: args.to_vec(),
                text: format!("    let v{} = {value};\n", id.0),
                is_large: is_large(op),
            }
        }
        _ => {
            let (body, reads, names, available) = Default::default();
            Loop { schedule, stage, redoes, body, reads, names, available }
                .write(set.iter().map(|&(_, id)| id).collect(), &settings)
        }
    };
    keyed.chunk_by(|(a, _), (b, _)| a.1.is_some() && a == b).map(statement).collect()
}

/// A loop that is being written. Its values are lists of steps, one for each turn.
struct Loop<'a> {
    schedule: &'a Schedule,
    stage: Stage,
    redoes: bool,
    body: String,
    reads: Vec<StepId>,
    names: FxHashMap<Vec<StepId>, String>,
    available: FxHashMap<Vec<StepId>, Source>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Redone,
    Read,
    /// It is a passing value of an earlier stage.
    Neither,
}

impl<'a> Loop<'a> {
    fn write(mut self, calls: Vec<StepId>, settings: &FxHashMap<StepId, Vec<String>>) -> Statement {
        let args: Vec<String> = self.args(&calls).into_iter().map(|arg| self.value(arg)).collect();
        let setting = |nth: usize| by_turn(calls.iter().map(|id| settings[id][nth].clone()).collect());
        let settings: Vec<String> = (0..settings[&calls[0]].len()).map(setting).collect();
        let mut text: String = calls.iter().map(|id| format!("    var v{} = 0f;\n", id.0)).collect();
        text += &format!("    for (var turn = guard.zero; turn < {}u; turn++) {{\n{}", calls.len(), self.body);
        text += &format!("        let result = {};\n", call(&self.step(calls[0]).op, &args, &settings));
        text.extend(
            calls
                .iter()
                .enumerate()
                .map(|(turn, StepId(id))| format!("        v{id} = select(v{id}, result, turn == {turn}u);\n")),
        );
        Statement { defines: calls, reads: self.reads, text: text + "    }\n", is_large: true }
    }

    fn step(&self, id: StepId) -> &'a Step<Kernel> {
        &self.schedule.steps[id.index()]
    }

    fn args(&self, steps: &[StepId]) -> Vec<Vec<StepId>> {
        (0..self.step(steps[0]).args.len())
            .map(|nth| steps.iter().map(|&id| self.step(id).args[nth]).collect())
            .collect()
    }

    fn source(&mut self, steps: &[StepId], depth: usize) -> Source {
        if let Some(&known) = self.available.get(steps) {
            return known;
        }
        let is_readable = |id: &StepId| {
            matches!(self.schedule.locations[id.index()], Location::Slot(..))
                || Stage::of(self.step(*id).axes) == self.stage
        };
        let (can_read, op) = (steps.iter().all(is_readable), &self.step(steps[0]).op);
        let is_small = matches!(
            op,
            Op::Basic(_) | Op::Intrinsic(Kernel::TwoSumError | Kernel::ProductLow | Kernel::Cell | Kernel::Fraction)
        );
        let are_alike =
            steps.iter().all(|&id| self.step(id).op == *op && Stage::of(self.step(id).axes) != Stage::Uniform);
        let is_worth_it =
            self.redoes && depth < DEEPEST_REDONE && !(can_read && steps.iter().all(|&id| id == steps[0]));
        let can_redo = is_worth_it
            && is_small
            && are_alike
            && self.args(steps).iter().all(|arg| self.source(arg, depth + 1) != Source::Neither);
        let source = if can_redo {
            Source::Redone
        } else if can_read {
            Source::Read
        } else {
            Source::Neither
        };
        *self.available.entry(steps.into()).or_insert(source)
    }

    fn value(&mut self, steps: Vec<StepId>) -> String {
        if let Some(known) = self.names.get(&steps) {
            return known.clone();
        }
        let value = if self.source(&steps, 0) == Source::Redone {
            let args: Vec<String> = self.args(&steps).into_iter().map(|arg| self.value(arg)).collect();
            call(&self.step(steps[0]).op, &args, &[])
        } else {
            self.reads.extend(&steps);
            by_turn(steps.iter().map(|&id| name(self.schedule, id)).collect())
        };
        if !value.contains('(') {
            return value;
        }
        let name = format!("t{}", self.names.len());
        self.body += &format!("        let {name} = {value};\n");
        self.names.entry(steps).or_insert(name).clone()
    }
}

/// The value for the current turn. It nests as a tree, since compilers limit the depth.
fn by_turn(values: Vec<String>) -> String {
    fn among(values: &[String], first: usize) -> String {
        if values.iter().all(|value| *value == values[0]) {
            return values[0].clone();
        }
        let middle = values.len() / 2;
        format!(
            "select({}, {}, turn >= {}u)",
            among(&values[..middle], first),
            among(&values[middle..], first + middle),
            first + middle
        )
    }
    among(&values, 0)
}
