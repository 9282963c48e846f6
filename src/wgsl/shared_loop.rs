//! Writes several large calls of one form as one loop, which makes one call in each iteration. This is loop rerolling.
//!
//! ```wgsl
//! var v5 = 0f;
//! var v6 = 0f;
//! for (var iteration = guard.zero; iteration < 2u; iteration++) {
//!     let t0 = select(v1, v2, iteration >= 1u);
//!     let result = mandelbrot(t0, v3, 64u);
//!     v5 = select(v5, result, iteration == 0u);
//!     v6 = select(v6, result, iteration == 1u);
//! }
//! ```
//!
//! Values go in and out through `select`, since arrays are as slow to compile as the inlined calls. The counter starts
//! at a zero that the driver cannot see, so that it cannot unroll the loop again.
//!
//! A value within the loop stands for a *bundle* of steps, one for each iteration. Above, `t0` is the bundle of steps 1
//! and 2.

use super::calls::call;
use super::statement::{Statement, operand, variable};
use crate::plan::{Kernel, Location, Schedule, Stage};
use crate::program::{Op, StepId};
use rustc_hash::FxHashMap;

/// The longest chain of small steps that a loop recomputes.
const MAX_RECOMPUTED_DEPTH: usize = 32;

/// One step for each iteration of the loop.
type Bundle = Vec<StepId>;

/// Where the small steps that lead up to the calls are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SmallSteps {
    /// Before the loop, each in its own stage.
    Hoisted,
    /// Within the loop, wherever they are alike in all iterations. That runs slower, and is a fraction of the code.
    Recomputed,
}

/// How the loop gets a bundle's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// It computes the value from the bundles of the steps' arguments.
    Recomputed,
    /// It selects among the steps' variables.
    Read,
    /// It cannot, because one of the steps is a register of an earlier stage.
    Unavailable,
}

/// A loop that is being written.
pub struct SharedLoop<'a> {
    schedule: &'a Schedule,
    stage: Stage,
    small_steps: SmallSteps,
    /// The lines that come before the call.
    body: String,
    /// The steps whose variables the loop reads.
    reads: Vec<StepId>,
    /// The variables that `body` has declared.
    temporaries: FxHashMap<Bundle, String>,
    /// The answers that [`SharedLoop::source`] has given.
    sources: FxHashMap<Bundle, Source>,
}

impl<'a> SharedLoop<'a> {
    pub fn new(schedule: &'a Schedule, stage: Stage, small_steps: SmallSteps) -> Self {
        Self {
            schedule,
            stage,
            small_steps,
            body: String::new(),
            reads: Vec::new(),
            temporaries: FxHashMap::default(),
            sources: FxHashMap::default(),
        }
    }

    /// Writes the loop for some calls of one form, none of which reads another. If all have gates, each is skipped
    /// while its own is 0.
    pub fn write(mut self, calls: Bundle, immediates_by_step: &FxHashMap<StepId, Vec<String>>) -> Statement {
        let args = self.write_args(&calls);
        let select_immediate = |index: usize| {
            let values: Vec<String> = calls.iter().map(|id| immediates_by_step[id][index].clone()).collect();
            select_by_iteration(&values, 0)
        };
        let immediate_count = immediates_by_step[&calls[0]].len();
        let immediates: Vec<String> = (0..immediate_count).map(select_immediate).collect();

        let mut text = String::new();
        for &id in &calls {
            text += &format!("    var {} = 0f;\n", variable(id));
        }
        text += &format!("    for (var iteration = guard.zero; iteration < {}u; iteration++) {{\n", calls.len());
        if let Some(gates) = calls.iter().map(|&id| self.schedule.gate(id)).collect::<Option<Bundle>>() {
            let names: Vec<String> = gates.iter().map(|&gate| variable(gate)).collect();
            text += &format!("        if {} == 0.0 {{ continue; }}\n", select_by_iteration(&names, 0));
            self.reads.extend(gates);
        }
        text += &self.body;
        text += &format!("        let result = {};\n", call(self.op(&calls), &args, &immediates));
        for (iteration, &id) in calls.iter().enumerate() {
            let name = variable(id);
            text += &format!("        {name} = select({name}, result, iteration == {iteration}u);\n");
        }
        text += "    }\n";
        Statement { defines: calls, reads: self.reads, text, has_large_call: true }
    }

    /// The operation of a bundle's first step.
    fn op(&self, bundle: &[StepId]) -> &'a Op<Kernel> {
        &self.schedule.step(bundle[0]).op
    }

    /// The bundle for each argument of a bundle whose steps are alike.
    fn arg_bundles(&self, bundle: &[StepId]) -> Vec<Bundle> {
        let arg_count = self.schedule.step(bundle[0]).args.len();
        let arg_bundle = |index: usize| bundle.iter().map(|&id| self.schedule.step(id).args[index]).collect();
        (0..arg_count).map(arg_bundle).collect()
    }

    /// Writes what a bundle's arguments need to the body, and returns an expression for each.
    fn write_args(&mut self, bundle: &[StepId]) -> Vec<String> {
        let mut args = Vec::new();
        for arg in self.arg_bundles(bundle) {
            args.push(self.write_value(arg));
        }
        args
    }

    /// Writes what a bundle's value needs to the body, and returns an expression for it.
    fn write_value(&mut self, bundle: Bundle) -> String {
        if let Some(name) = self.temporaries.get(&bundle) {
            return name.clone();
        }
        let value = if self.source(&bundle, 0) == Source::Recomputed {
            let args = self.write_args(&bundle);
            call(self.op(&bundle), &args, &[])
        } else {
            self.reads.extend(&bundle);
            let operands: Vec<String> = bundle.iter().map(|&id| operand(self.schedule, id)).collect();
            select_by_iteration(&operands, 0)
        };
        let is_variable_or_literal = !value.contains('(');
        if is_variable_or_literal {
            return value;
        }
        let name = format!("t{}", self.temporaries.len());
        self.body += &format!("        let {name} = {value};\n");
        self.temporaries.insert(bundle, name.clone());
        name
    }

    /// Decides how to get a bundle's value. `depth` is the number of recomputed bundles between it and the call.
    fn source(&mut self, bundle: &[StepId], depth: usize) -> Source {
        if let Some(&source) = self.sources.get(bundle) {
            return source;
        }
        let is_readable = bundle.iter().all(|&id| self.is_readable(id));
        // Reading the same step in every iteration takes no code at all.
        let is_free = is_readable && bundle.iter().all(|&id| id == bundle[0]);
        let should_recompute = self.small_steps == SmallSteps::Recomputed && depth < MAX_RECOMPUTED_DEPTH && !is_free;
        let source = if should_recompute && self.can_recompute(bundle, depth) {
            Source::Recomputed
        } else if is_readable {
            Source::Read
        } else {
            Source::Unavailable
        };
        self.sources.insert(bundle.to_vec(), source);
        source
    }

    /// Whether this stage's function can have a variable for a step.
    fn is_readable(&self, id: StepId) -> bool {
        match self.schedule.locations[id.index()] {
            Location::Slot(..) => true,
            Location::Register(_) => Stage::of(self.schedule.step(id).axes) == self.stage,
        }
    }

    fn can_recompute(&mut self, bundle: &[StepId], depth: usize) -> bool {
        let op = self.op(bundle);
        if !is_recomputable(op) {
            return false;
        }
        for &id in bundle {
            let step = self.schedule.step(id);
            if step.op != *op || Stage::of(step.axes) == Stage::Uniform {
                return false;
            }
        }
        for arg in self.arg_bundles(bundle) {
            if self.source(&arg, depth + 1) == Source::Unavailable {
                return false;
            }
        }
        true
    }
}

/// Whether a loop may recompute an operation. These take no immediates, and bring a position to a noise's cells.
fn is_recomputable(op: &Op<Kernel>) -> bool {
    match op {
        Op::Constant(_) => false,
        Op::Basic(_) => true,
        Op::Intrinsic(Kernel::TwoSumError | Kernel::ProductLow | Kernel::Cell | Kernel::Fraction) => true,
        Op::Intrinsic(
            Kernel::Input(_)
            | Kernel::Unlikely
            | Kernel::Exponent
            | Kernel::Mantissa
            | Kernel::PowerOfTwo
            | Kernel::Fractal(..)
            | Kernel::Spread(_)
            | Kernel::Cellular(..)
            | Kernel::Phasor(..)
            | Kernel::Mandelbrot(_)
            | Kernel::Fetch(_)
            | Kernel::NearestSegment(_)
            | Kernel::WindingNumber(_)
            | Kernel::RoadBlend(..)
            | Kernel::RoadExtreme(..)
            | Kernel::TubeDistance(_),
        ) => false,
    }
}

/// An expression that picks the current iteration's value, where `values[0]` belongs to `first_iteration`.
///
/// It is a balanced tree of `select`, since compilers limit how deeply an expression may nest.
fn select_by_iteration(values: &[String], first_iteration: usize) -> String {
    if values.iter().all(|value| *value == values[0]) {
        return values[0].clone();
    }
    let (earlier, later) = values.split_at(values.len() / 2);
    let middle = first_iteration + earlier.len();
    let earlier = select_by_iteration(earlier, first_iteration);
    let later = select_by_iteration(later, middle);
    format!("select({earlier}, {later}, iteration >= {middle}u)")
}
