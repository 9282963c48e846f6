//! The *tape*: a flat list of scalar steps in SSA form, where each step reads only earlier ones.
//!
//! Pushing a step optimises it in two ways. *Constant folding* replaces arithmetic whose result is already known.
//! *Hash-consing* returns an existing step in place of an equal new one, so common subexpressions are stored once.

use super::{Axes, Basic, Intrinsic, Op};
use arrayvec::ArrayVec;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// The most arguments that a step can have.
pub const MAX_ARGS: usize = 8;

/// A tape may have millions of steps, and few of them have more than four arguments.
pub type Args = SmallVec<[StepId; 4]>;

/// A step's index on its tape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepId(pub u32);

impl StepId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One operation and its arguments, on a tape whose intrinsics are `I`.
#[derive(Clone, Debug, PartialEq)]
pub struct Step<I> {
    pub op: Op<I>,
    pub args: Args,
    /// The axes that the step depends on, by itself or through its arguments.
    pub axes: Axes,
    /// The index of the user's node that first asked for this step.
    pub node: u32,
}

/// A tape that is being written.
#[derive(Clone, Debug)]
pub struct Tape<I> {
    pub steps: Vec<Step<I>>,
    /// The index of the user's node that new steps are attributed to.
    pub node: u32,
    /// The hash-consing table, which finds a step by its operation and arguments. Only `steps` holds those.
    ids: HashTable<StepId>,
}

impl<I> Default for Tape<I> {
    fn default() -> Self {
        Self { steps: Vec::new(), node: 0, ids: HashTable::new() }
    }
}

impl<I: Intrinsic> Tape<I> {
    /// A tape that goes on after some finished steps. New steps may read those, but are not merged with them.
    pub fn after(steps: Vec<Step<I>>) -> Self {
        Self { steps, ..Self::default() }
    }

    /// The step for a constant, rounded to the tape's precision.
    pub fn constant(&mut self, value: f64) -> StepId {
        // Adding 0 turns -0 into 0, so that there is only one zero.
        let value = I::round(value) + 0.0;
        self.push(Op::Constant(value.to_bits()), Args::new())
    }

    /// A step's value, if it is a constant.
    pub fn value(&self, id: StepId) -> Option<f64> {
        match self.steps[id.index()].op {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            Op::Basic(_) | Op::Intrinsic(_) => None,
        }
    }

    /// The step that holds an operation's result. A step is only appended if no earlier one will do.
    pub fn push(&mut self, op: Op<I>, args: Args) -> StepId {
        if let Op::Basic(basic) = op {
            if let Some(value) = self.evaluate_constants(basic, &args) {
                return self.constant(value);
            }
            if let Some(arg) = self.apply_identity(basic, &args) {
                return arg;
            }
        }
        let steps = &self.steps;
        let hash_of = |op: &Op<I>, args: &Args| FxBuildHasher.hash_one((op, args));
        let is_equal = |id: &StepId| steps[id.index()].op == op && steps[id.index()].args == args;
        let rehash = |id: &StepId| hash_of(&steps[id.index()].op, &steps[id.index()].args);
        let id = StepId(steps.len() as u32);
        match self.ids.entry(hash_of(&op, &args), is_equal, rehash) {
            Entry::Occupied(existing) => return *existing.get(),
            Entry::Vacant(vacancy) => vacancy.insert(id),
        };

        let mut axes = match &op {
            Op::Intrinsic(intrinsic) => intrinsic.axes(),
            Op::Constant(_) | Op::Basic(_) => Axes::NONE,
        };
        for arg in &args {
            axes = axes | self.steps[arg.index()].axes;
        }
        self.steps.push(Step { op, args, axes, node: self.node });
        id
    }

    /// An operation's result, if all of its arguments are constants.
    fn evaluate_constants(&self, op: Basic, args: &[StepId]) -> Option<f64> {
        let mut values = ArrayVec::<f64, MAX_ARGS>::new();
        for &arg in args {
            values.push(self.value(arg)?);
        }
        let result = op.apply(&values);
        // A device may keep a result that is too tiny for a constant. A folded bound would then miss the values.
        if result != 0.0 && I::round(result) == 0.0 {
            return None;
        }
        // An arm that a select will drop may divide by 0.
        Some(if result.is_nan() { 0.0 } else { result })
    }

    /// The argument that an operation is sure to equal, by an identity such as `a * 1 = a` or `a * 0 = 0`.
    ///
    /// These identities change no value, because no value on a tape is infinite or NaN.
    fn apply_identity(&self, op: Basic, args: &[StepId]) -> Option<StepId> {
        let is_zero = |id| self.value(id) == Some(0.0);
        let is_one = |id| self.value(id) == Some(1.0);
        match op {
            Basic::Add | Basic::Sub if is_zero(args[1]) => Some(args[0]),
            Basic::Add if is_zero(args[0]) => Some(args[1]),
            Basic::Mul | Basic::Div if is_one(args[1]) || is_zero(args[0]) => Some(args[0]),
            Basic::Mul if is_one(args[0]) || is_zero(args[1]) => Some(args[1]),
            Basic::Min | Basic::Max if args[0] == args[1] => Some(args[0]),
            Basic::Select if args[1] == args[2] => Some(args[1]),
            Basic::Select => self.value(args[0]).map(|condition| if condition != 0.0 { args[1] } else { args[2] }),
            Basic::Add | Basic::Sub | Basic::Mul | Basic::Div | Basic::Min | Basic::Max => None,
            Basic::Less | Basic::Neg | Basic::Abs | Basic::Floor | Basic::Sqrt => None,
        }
    }
}

/// The roots and all steps that they read, directly or not, in tape order.
///
/// The search only visits the arguments of steps for which `follow` is true.
pub fn reachable<I>(steps: &[Step<I>], roots: &[StepId], follow: impl Fn(&Step<I>) -> bool) -> Vec<StepId> {
    reachable_by_id(steps, roots, |id| follow(&steps[id.index()]))
}

/// The same, for a `follow` that takes a step's id.
pub fn reachable_by_id<I>(steps: &[Step<I>], roots: &[StepId], follow: impl Fn(StepId) -> bool) -> Vec<StepId> {
    let mut seen: FxHashSet<StepId> = roots.iter().copied().collect();
    // This is both the result and the queue of a breadth-first search.
    let mut found: Vec<StepId> = seen.iter().copied().collect();
    let mut next = 0;
    while let Some(&id) = found.get(next) {
        if follow(id) {
            for &arg in &steps[id.index()].args {
                if seen.insert(arg) {
                    found.push(arg);
                }
            }
        }
        next += 1;
    }
    found.sort_unstable();
    found
}
