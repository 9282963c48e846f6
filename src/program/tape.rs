//! A flat list of scalar steps, each reading only earlier ones. Equal steps are stored once.

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A step's place on its tape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StepId(pub u32);

impl StepId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Args = ArrayVec<StepId, 8>;

/// The coordinates that a value depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Axes(u8);

impl Axes {
    pub const NONE: Self = Self(0);
    pub const X: Self = Self(1);
    pub const Y: Self = Self(2);
    pub const Z: Self = Self(4);
    pub const XZ: Self = Self(5);

    pub fn of(axis: usize) -> Self {
        Self(1 << axis)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOr for Axes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The arithmetic that every tape has. Results saturate at the largest f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    Add,
    Sub,
    Mul,
    /// The divisor is never 0.
    Div,
    Min,
    Max,
    /// 1 or 0.
    Less,
    Neg,
    Abs,
    Floor,
    /// The argument is never negative.
    Sqrt,
    /// The second argument if the first is 1, the third if it is 0.
    Select,
}

impl Basic {
    pub fn apply(self, args: &[f64]) -> f64 {
        let result = match self {
            Self::Add => args[0] + args[1],
            Self::Sub => args[0] - args[1],
            Self::Mul => args[0] * args[1],
            Self::Div => args[0] / args[1],
            Self::Min => args[0].min(args[1]),
            Self::Max => args[0].max(args[1]),
            Self::Less => f64::from(args[0] < args[1]),
            Self::Neg => -args[0],
            Self::Abs => args[0].abs(),
            Self::Floor => args[0].floor(),
            Self::Sqrt => args[0].sqrt(),
            Self::Select => args[if args[0] != 0.0 { 1 } else { 2 }],
        };
        result.clamp(f32::MIN.into(), f32::MAX.into())
    }
}

/// The operations that one kind of tape has beyond [`Basic`].
pub trait Intrinsic: Clone + Eq + Hash {
    /// The axes that the operation brings in by itself.
    fn axes(&self) -> Axes;
    /// A number as this kind of tape holds it.
    fn round(value: f64) -> f64;
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op<S> {
    /// The bits of an f64.
    Constant(u64),
    Basic(Basic),
    Intrinsic(S),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step<S> {
    pub op: Op<S>,
    pub args: Args,
    pub axes: Axes,
    /// The user's node that first asked for this step.
    pub node: u32,
}

#[derive(Clone, Debug)]
pub struct Tape<S> {
    pub steps: Vec<Step<S>>,
    /// The node that new steps are traced to.
    pub node: u32,
    known: FxHashMap<(Op<S>, Args), StepId>,
}

impl<S> Default for Tape<S> {
    fn default() -> Self {
        Self { steps: Vec::new(), node: 0, known: FxHashMap::default() }
    }
}

impl<S: Intrinsic> Tape<S> {
    pub fn constant(&mut self, value: f64) -> StepId {
        self.push(Op::Constant((S::round(value) + 0.0).to_bits()), Args::new())
    }

    pub fn value(&self, id: StepId) -> Option<f64> {
        match self.steps[id.index()].op {
            Op::Constant(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn push(&mut self, op: Op<S>, args: Args) -> StepId {
        if let Op::Basic(basic) = op
            && let Some(folded) = self.fold(basic, &args)
        {
            return folded;
        }
        let steps = &mut self.steps;
        *self.known.entry((op, args)).or_insert_with_key(|(op, args)| {
            let own = if let Op::Intrinsic(intrinsic) = op { intrinsic.axes() } else { Axes::NONE };
            let axes = args.iter().fold(own, |axes, arg| axes | steps[arg.index()].axes);
            steps.push(Step { op: op.clone(), args: args.clone(), axes, node: self.node });
            StepId(steps.len() as u32 - 1)
        })
    }

    /// Only rules that change no value, given that none is infinite or NaN.
    fn fold(&mut self, op: Basic, args: &[StepId]) -> Option<StepId> {
        let known: ArrayVec<Option<f64>, 3> = args.iter().map(|&arg| self.value(arg)).collect();
        if let Some(values) = known.iter().copied().collect::<Option<ArrayVec<f64, 3>>>() {
            // An arm that a select will drop may divide by 0.
            let value = op.apply(&values);
            return Some(self.constant(if value.is_nan() { 0.0 } else { value }));
        }
        match (op, &known[..]) {
            (Basic::Add | Basic::Sub, [_, Some(0.0)]) | (Basic::Mul | Basic::Div, [_, Some(1.0)]) => Some(args[0]),
            (Basic::Add, [Some(0.0), _]) | (Basic::Mul, [Some(1.0), _] | [_, Some(0.0)]) => Some(args[1]),
            (Basic::Mul | Basic::Div, [Some(0.0), _]) => Some(args[0]),
            (Basic::Select, [Some(condition), ..]) => Some(args[if *condition != 0.0 { 1 } else { 2 }]),
            (Basic::Select, _) if args[1] == args[2] => Some(args[1]),
            (Basic::Min | Basic::Max, _) if args[0] == args[1] => Some(args[0]),
            _ => None,
        }
    }
}

/// The steps that `roots` read, directly or not, in tape order. `follow` says whether to look at a step's arguments.
pub fn reachable<S>(steps: &[Step<S>], roots: &[StepId], follow: impl Fn(&Step<S>) -> bool) -> Vec<StepId> {
    let mut seen: rustc_hash::FxHashSet<StepId> = roots.iter().copied().collect();
    let mut found: Vec<StepId> = seen.iter().copied().collect();
    let mut next = 0;
    while let Some(id) = found.get(next) {
        let step = &steps[id.index()];
        if follow(step) {
            found.extend(step.args.iter().filter(|&&arg| seen.insert(arg)));
        }
        next += 1;
    }
    found.sort_unstable();
    found
}
