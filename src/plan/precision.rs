//! Decides which steps of a program are computed in double-float.
//!
//! Far from the origin, an f32 position is too coarse to tell voxels apart. That only shows where the position's large
//! part is later thrown away: in noise, a lookup, a sine or a floor, or by subtracting something as large. So this is a
//! data-flow analysis in two passes:
//!
//! 1. Forwards, it infers how each value grows with the position, and finds the arithmetic that may cancel.
//! 2. Backwards, it asks for a low part from the values that lead to such arithmetic, or to such an intrinsic.
//!
//! The matches here list every operation, so that a new one does not compile until its precision is decided.

use crate::program::{Axes, Basic, Function, Inputs, Op, Program, StepId};
use crate::reference::Evaluator;
use glam::DVec3;

/// The largest magnitude that counts as small. An f32 of this many metres is good to a few hundredths of a millimetre.
const MAX_SMALL_MAGNITUDE: f64 = 512.0;

/// How a step is computed. It only matters for basic arithmetic, since an intrinsic's result is always one f32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// In one f32.
    Single,
    /// Twice: in double-float for the readers that take one, and in one f32 so that the others cost no more.
    Both,
    /// In double-float, which is rounded for the readers that take one f32.
    Double,
}

/// The precision of each step in `order`, indexed by its number in the program. `order` must be in tape order.
pub fn choose(program: &Program, order: &[StepId]) -> Vec<Precision> {
    // A plan serves all params, so their defaults stand in for them.
    let uniforms: Vec<StepId> = order.iter().copied().filter(|&id| program.step(id).axes == Axes::NONE).collect();
    let default_inputs = Inputs::new(0, program.default_params.clone());
    let mut evaluator = Evaluator::new(program, &default_inputs, &uniforms);
    let defaults = evaluator.evaluate(DVec3::ZERO);

    let step_count = order.last().map_or(0, |last| last.index() + 1);
    let mut facts = vec![Facts::default(); step_count];
    let mut precisions = vec![Precision::Single; step_count];

    // Forwards: find the arithmetic that may cancel.
    for &id in order {
        let step = program.step(id);
        facts[id.index()] = match &step.op {
            Op::Constant(_) => Facts::of_constant(defaults.value(id)),
            Op::Basic(_) | Op::Intrinsic(_) if step.axes == Axes::NONE => Facts::of_uniform(defaults.value(id)),
            Op::Intrinsic(function) => Facts::of_function(function),
            Op::Basic(op) => {
                let args: Vec<Facts> = step.args.iter().map(|arg| facts[arg.index()]).collect();
                if loses_large_part(*op, &args) {
                    precisions[id.index()] = Precision::Double;
                }
                Facts::of_basic(*op, &args)
            }
        };
    }

    // Backwards: a step that reads double-floats needs the low parts of its arguments.
    for &id in order.iter().rev() {
        let step = program.step(id);
        let reads_double_floats = match &step.op {
            Op::Constant(_) => false,
            Op::Basic(_) => precisions[id.index()] != Precision::Single,
            Op::Intrinsic(function) => takes_double_floats(function),
        };
        if !reads_double_floats {
            continue;
        }
        for arg in &step.args {
            if precisions[arg.index()] == Precision::Single && facts[arg.index()].has_low_part() {
                precisions[arg.index()] = Precision::Both;
            }
        }
    }
    precisions
}

/// Whether an intrinsic takes a position, or an angle, whose fine detail matters however large it is.
fn takes_double_floats(function: &Function) -> bool {
    match function {
        Function::Sin
        | Function::Cos
        | Function::Fractal(_)
        | Function::Cellular(_)
        | Function::Phasor(..)
        | Function::Texture(_)
        | Function::Map(_)
        | Function::LineDistance(_)
        | Function::LineOffset(..)
        | Function::PolygonDistance(_)
        | Function::RoadBlend(..)
        | Function::TubeDistance(_) => true,
        Function::Coordinate(_)
        | Function::Param(_)
        | Function::SeedOffset(_)
        | Function::Unlikely
        | Function::Exp
        | Function::Log
        | Function::Atan2
        | Function::Mandelbrot(_)
        | Function::Curve(_) => false,
    }
}

/// Whether an operation's result may depend on bits of its arguments that one f32 does not hold.
fn loses_large_part(op: Basic, args: &[Facts]) -> bool {
    match op {
        Basic::Add | Basic::Sub | Basic::Less => args[0].can_cancel(args[1]) || args[1].can_cancel(args[0]),
        Basic::Floor => args[0].has_low_part(),
        Basic::Mul | Basic::Div | Basic::Min | Basic::Max | Basic::Neg | Basic::Abs | Basic::Sqrt | Basic::Select => {
            false
        }
    }
}

/// How a value grows with the position. A later case overrides an earlier one when two values are combined.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    /// It is taken not to grow, as a noise does not.
    #[default]
    None,
    /// It is the position, scaled, rotated or shifted.
    Linear,
    /// It comes from the position in any other way, as a distance does.
    Nonlinear,
}

/// What the forward pass infers about one step's value.
#[derive(Clone, Copy, Default)]
struct Facts {
    growth: Growth,
    /// It is a multiple of a growing value's floor. Subtracting it leaves a remainder, as in `a - floor(a / b) * b`.
    is_scaled_floor: bool,
    /// It is a quotient, whose floor must not fall short at an exact multiple.
    is_quotient: bool,
    /// It is `max(a, b)` with a small uniform b, which is the first half of a clamp.
    has_small_lower_bound: bool,
    /// It depends on no axis.
    is_uniform: bool,
    /// It is uniform but not a constant, so a param or the seed may make it large.
    is_adjustable: bool,
    /// It is uniform, and is not small at the default params.
    is_large: bool,
}

impl Facts {
    fn of_constant(value: f64) -> Self {
        Self { is_uniform: true, is_large: value.abs() > MAX_SMALL_MAGNITUDE, ..Self::default() }
    }

    fn of_uniform(default_value: f64) -> Self {
        Self { is_adjustable: true, ..Self::of_constant(default_value) }
    }

    /// The facts about an intrinsic that depends on some axis.
    fn of_function(function: &Function) -> Self {
        let growth = match function {
            Function::Coordinate(_) => Growth::Linear,
            Function::Param(_)
            | Function::SeedOffset(_)
            | Function::Unlikely
            | Function::Exp
            | Function::Log
            | Function::Sin
            | Function::Cos
            | Function::Atan2
            | Function::Fractal(_)
            | Function::Cellular(_)
            | Function::Phasor(..)
            | Function::Mandelbrot(_)
            | Function::Curve(_)
            | Function::Texture(_)
            | Function::Map(_)
            | Function::LineDistance(_)
            | Function::LineOffset(..)
            | Function::PolygonDistance(_)
            | Function::RoadBlend(..)
            | Function::TubeDistance(_) => Growth::None,
        };
        Self { growth, ..Self::default() }
    }

    /// The facts about basic arithmetic that depends on some axis.
    fn of_basic(op: Basic, args: &[Self]) -> Self {
        // A select's condition is no part of its value.
        let operands = if op == Basic::Select { &args[1..] } else { args };
        let inherited = operands.iter().map(|operand| operand.growth).max().unwrap_or_default();
        let grows = inherited != Growth::None;
        let nonlinear = if grows { Growth::Nonlinear } else { Growth::None };
        let is_scaled_floor = operands.iter().any(|operand| operand.is_scaled_floor);
        let is_quotient = operands.iter().any(|operand| operand.is_quotient);

        let with_growth = |growth| Self { growth, ..Self::default() };
        match op {
            // The result is a remainder.
            Basic::Sub if args[1].is_scaled_floor => with_growth(nonlinear),
            Basic::Add | Basic::Sub => with_growth(inherited),
            Basic::Mul => {
                let is_scaling = args[0].is_uniform || args[1].is_uniform;
                Self { is_scaled_floor, ..with_growth(if is_scaling { inherited } else { nonlinear }) }
            }
            Basic::Div => {
                let is_scaling = args[1].is_uniform;
                Self { is_quotient: true, ..with_growth(if is_scaling { inherited } else { nonlinear }) }
            }
            // The result is clamped between two small values.
            Basic::Min if args[0].has_small_lower_bound && args[1].is_small_uniform() => with_growth(Growth::None),
            Basic::Min | Basic::Abs | Basic::Sqrt => with_growth(nonlinear),
            Basic::Max => Self { has_small_lower_bound: args[1].is_small_uniform(), ..with_growth(nonlinear) },
            Basic::Less => with_growth(Growth::None),
            Basic::Neg | Basic::Select => Self { is_scaled_floor, is_quotient, ..with_growth(inherited) },
            Basic::Floor => Self { is_scaled_floor: grows, ..with_growth(inherited) },
        }
    }

    fn is_small_uniform(self) -> bool {
        self.is_uniform && !self.is_large
    }

    /// Whether this value grows with the position, and adding or subtracting `other` may leave little of it.
    fn can_cancel(self, other: Self) -> bool {
        match self.growth {
            Growth::None => false,
            Growth::Linear => {
                other.is_large || other.is_scaled_floor || other.is_adjustable || other.growth == Growth::Linear
            }
            Growth::Nonlinear => other.is_large || other.is_scaled_floor,
        }
    }

    /// Whether computing the value in double-float would give a low part that is worth having.
    fn has_low_part(self) -> bool {
        self.growth != Growth::None || self.is_quotient
    }
}
