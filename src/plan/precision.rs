//! Decides which steps are worked in two floats.
//!
//! Far from the origin an f32 position has no room for a voxel. That only matters where its large part is later
//! thrown away: in noise, a lookup, a sine or a floor, or by subtracting something as large.

use crate::program::{Axes, Basic, Function, Inputs, Op, Program, Step, StepId};
use crate::reference::Evaluator;

/// Within this, an f32 is good to a few hundredths of a millimetre.
const SMALL: f64 = 512.0;

/// How a value grows with the position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    #[default]
    None,
    /// A place: the position, scaled, turned or shifted.
    Linear,
    /// Anything else, such as a distance.
    Curved,
}

#[derive(Clone, Copy, Default)]
struct Traits {
    axes: Axes,
    growth: Growth,
    /// A scaled floor, which is subtracted to leave a remainder.
    is_stepped: bool,
    /// Its floor must not fall short at an exact multiple.
    is_quotient: bool,
    /// Of a uniform value: it changes with a param or the seed.
    can_change: bool,
    /// Of a uniform value, at the default params.
    is_large: bool,
    is_floored_by_small: bool,
}

impl Traits {
    fn is_small_uniform(self) -> bool {
        self.axes == Axes::NONE && !self.is_large
    }

    fn can_cancel(self, other: Self) -> bool {
        let are_places = self.growth == Growth::Linear && other.growth == Growth::Linear;
        let is_shift = other.is_large || (other.can_change && self.growth == Growth::Linear);
        self.growth != Growth::None && (is_shift || other.is_stepped || are_places)
    }

    fn of_basic(op: Basic, args: &[Self], axes: Axes) -> Self {
        let (a, b) = (args[0], args[args.len() - 1]);
        let values = &args[usize::from(op == Basic::Select)..];
        let any = |has: fn(&Self) -> bool| values.iter().any(has);
        let grown = values.iter().map(|arg| arg.growth).max().unwrap_or_default();
        let curved = if grown == Growth::None { grown } else { Growth::Curved };
        let is_scaling = b.axes == Axes::NONE || (op == Basic::Mul && a.axes == Axes::NONE);
        let growth = match op {
            Basic::Less => Growth::None,
            Basic::Min if a.is_floored_by_small && b.is_small_uniform() => Growth::None,
            Basic::Sub if b.is_stepped => curved,
            Basic::Add | Basic::Sub | Basic::Neg | Basic::Select | Basic::Floor => grown,
            Basic::Mul | Basic::Div if is_scaling => grown,
            _ => curved,
        };
        let passes_on = matches!(op, Basic::Neg | Basic::Select);
        Self {
            axes,
            growth,
            is_stepped: match op {
                Basic::Floor => grown != Growth::None,
                _ => (passes_on || op == Basic::Mul) && any(|arg| arg.is_stepped),
            },
            is_quotient: op == Basic::Div || (passes_on && any(|arg| arg.is_quotient)),
            is_floored_by_small: op == Basic::Max && b.is_small_uniform(),
            ..Self::default()
        }
    }

    fn has_low_part(self) -> bool {
        self.growth != Growth::None || self.is_quotient
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Precision {
    #[default]
    Narrow,
    /// Some readers take two floats. The others take the step worked in one, so they cost no more.
    Both,
    /// Worked in two floats, and rounded for readers that take one.
    Wide,
}

/// The precision of each step in `order`, by its index in the program.
pub fn choose(program: &Program, order: &[StepId]) -> Vec<Precision> {
    let uniforms: Vec<StepId> = order.iter().copied().filter(|&id| program.step(id).axes == Axes::NONE).collect();
    let defaults = Inputs { seed: 0, params: program.default_params.clone() };
    let mut evaluator = Evaluator::new(program, &defaults, &uniforms);
    let defaults = evaluator.evaluate(glam::DVec3::ZERO);

    let length = order.last().map_or(0, |last| last.index() + 1);
    let (mut traits, mut chosen) = (vec![Traits::default(); length], vec![Precision::Narrow; length]);
    for &id in order {
        let Step { op, args, axes, .. } = program.step(id);
        let args: Vec<Traits> = args.iter().map(|arg| traits[arg.index()]).collect();
        let plain = Traits { axes: *axes, ..Traits::default() };
        traits[id.index()] = match op {
            _ if *axes == Axes::NONE => {
                let can_change = !matches!(op, Op::Constant(_));
                Traits { can_change, is_large: defaults.value(id).abs() > SMALL, ..plain }
            }
            Op::Intrinsic(Function::Coordinate(_)) => Traits { growth: Growth::Linear, ..plain },
            Op::Basic(op) => {
                let loses_its_large_part = match op {
                    Basic::Add | Basic::Sub | Basic::Less => args[0].can_cancel(args[1]) || args[1].can_cancel(args[0]),
                    Basic::Floor => args[0].has_low_part(),
                    _ => false,
                };
                chosen[id.index()] = if loses_its_large_part { Precision::Wide } else { Precision::Narrow };
                Traits::of_basic(*op, &args, *axes)
            }
            _ => plain,
        };
    }
    for &id in order.iter().rev() {
        let step = program.step(id);
        if chosen[id.index()] != Precision::Narrow || reads_a_place(&step.op) {
            for arg in step.args.iter().map(|arg| arg.index()) {
                if chosen[arg] == Precision::Narrow && traits[arg].has_low_part() {
                    chosen[arg] = Precision::Both;
                }
            }
        }
    }
    chosen
}

fn reads_a_place(op: &Op<Function>) -> bool {
    use Function::*;
    matches!(op, Op::Intrinsic(Sin | Cos | Fractal(_) | Cellular(_) | Texture(_) | LineDistance(_) | LineOffset(..)))
}
