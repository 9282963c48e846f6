//! Writes each step of a program as steps of a plan.

use super::interval::Interval;
use super::number::{Narrow, Number, Wide};
use super::precision::{self, Precision};
use super::{Input, Kernel, OctaveRange, Plan, Schedule, elementary, lookups, noise};
use crate::noise::Fractal;
use crate::program::{Axes, Function, NOISE_SETTINGS, Op, Program, StepId, Tape, reachable};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// What a plan's coordinates stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Point,
    Box,
    BoxOverColumns,
}

/// A program's step in both precisions. What nothing reads is dropped later.
#[derive(Clone, Copy)]
struct Value<'a> {
    narrow: Interval<Narrow<'a>>,
    wide: Interval<Wide<'a>>,
}

pub fn plan(program: &Arc<Program>, roots: &[StepId], domain: Domain) -> Plan {
    let tape = RefCell::default();
    let mut expander = Expander { program, tape: &tape, domain, noises: Noises::default() };
    let order = reachable(&program.steps, roots, |step| step.axes != Axes::NONE);
    let precisions = precision::choose(program, &order);
    let mut values = FxHashMap::<StepId, Value>::default();
    for id in order {
        let step = program.step(id);
        tape.borrow_mut().node = step.node;
        let value = match step.axes {
            Axes::NONE => expander.uniform(id),
            _ => expander.varying(
                id,
                &step.args.iter().map(|arg| values[arg]).collect::<Vec<_>>(),
                precisions[id.index()],
            ),
        };
        values.insert(id, value);
    }
    let ends = if domain == Domain::Point { 1 } else { 2 };
    let outputs = roots.iter().flat_map(|root| values[root].narrow.ends().into_iter().take(ends)).map(|end| end.id);
    let schedule = Schedule::new(&tape.borrow().steps, outputs.collect(), ends);
    Plan { program: program.clone(), schedule, noises: expander.noises.steps, octaves: expander.noises.octaves }
}

struct Expander<'a> {
    program: &'a Program,
    tape: &'a RefCell<Tape<Kernel>>,
    domain: Domain,
    noises: Noises,
}

impl<'a> Expander<'a> {
    fn input(&self, input: Input) -> Narrow<'a> {
        Narrow::new(self.tape, Op::Intrinsic(Kernel::Input(input)), &[])
    }

    fn uniform(&self, step: StepId) -> Value<'a> {
        let [high, low] = match self.program.step(step).op {
            Op::Constant(bits) => {
                crate::simd::to_double_float(f64::from_bits(bits)).map(|part| Narrow::constant(self.tape, part.into()))
            }
            _ => [0, 1].map(|part| self.input(Input::Uniform { step, part })),
        };
        Value { narrow: Interval::point(high), wide: Interval::point(Wide { high, low }) }
    }

    fn coordinate(&self, axis: usize) -> Value<'a> {
        let [min, max] = [0, usize::from(self.domain != Domain::Point)].map(|end| {
            let [high, low] = [0, 1].map(|part| self.input(Input::Coordinate { axis, end, part }));
            Wide { high, low }
        });
        Value { narrow: Interval { min: min.high, max: max.high }, wide: Interval { min, max } }
    }

    fn varying(&mut self, id: StepId, args: &[Value<'a>], precision: Precision) -> Value<'a> {
        let step = self.program.step(id);
        let (narrows, wides): (Vec<_>, Vec<_>) = args.iter().map(|arg| (arg.narrow, arg.wide)).unzip();
        let wide = match step.op {
            Op::Intrinsic(Function::Coordinate(axis)) => return self.coordinate(axis),
            Op::Basic(op) if precision != Precision::Narrow => Some(Interval::basic(op, &wides)),
            _ => None,
        };
        let narrow = match (&step.op, wide) {
            _ if self.domain == Domain::BoxOverColumns && step.axes == Axes::XZ => {
                let [min, max] = [0, 1].map(|end| self.input(Input::ColumnRange { step: id, end }));
                Interval { min, max }
            }
            (_, Some(wide)) if precision == Precision::Wide => wide.map(Wide::rounded),
            (Op::Basic(op), _) => Interval::basic(*op, &narrows),
            (Op::Intrinsic(function), _) => self.function(id, function, &narrows, &wides),
            (Op::Constant(_), _) => unreachable!("a constant is uniform"),
        };
        Value { narrow, wide: wide.unwrap_or_else(|| narrow.map(Wide::of)) }
    }

    fn function(
        &mut self,
        id: StepId,
        function: &Function,
        narrows: &[Interval<Narrow<'a>>],
        wides: &[Interval<Wide<'a>>],
    ) -> Interval<Narrow<'a>> {
        match function {
            Function::Coordinate(_) | Function::Param(_) | Function::SeedOffset(_) => unreachable!("these are inputs"),
            Function::Exp => elementary::exp(narrows[0]),
            Function::Log => elementary::log(narrows[0]),
            Function::Sin => elementary::sin(wides[0], 0.0),
            Function::Cos => elementary::sin(wides[0], 0.25),
            Function::Atan2 => elementary::atan2(narrows[0], narrows[1]),
            Function::Fractal(fractal) => noise::fractal(
                *fractal,
                self.noises.octaves(self.program, id, Some(*fractal)),
                &wides[NOISE_SETTINGS..],
            ),
            Function::Cellular(measure) => {
                let (octave, jitter) = (self.noises.octaves(self.program, id, None), narrows.len() - 1);
                noise::cellular(*measure, octave, &wides[NOISE_SETTINGS..jitter], narrows[jitter])
            }
            Function::Mandelbrot(iterations) => match narrows {
                [x, y] if x.is_point() && y.is_point() => {
                    Interval::point(Narrow::intrinsic(Kernel::Mandelbrot(*iterations), &[x.min, y.min]))
                }
                _ => Interval { min: narrows[0].constant(1.0), max: narrows[0].constant((*iterations).into()) },
            },
            Function::Curve(curve) => lookups::curve(curve, narrows[0]),
            Function::Texture(sampler) => lookups::texture(sampler, wides),
            Function::LineDistance(segments) => lookups::lines(segments, wides)[0],
            Function::LineOffset(segments, axis) => lookups::lines(segments, wides)[1 + axis],
        }
    }
}

/// Gives noises with the same settings the same octaves.
#[derive(Default)]
struct Noises {
    steps: Vec<StepId>,
    known: FxHashMap<(Vec<StepId>, Option<Fractal>), OctaveRange>,
    octaves: usize,
}

impl Noises {
    fn octaves(&mut self, program: &Program, step: StepId, fractal: Option<Fractal>) -> OctaveRange {
        *self.known.entry((program.step(step).args[..NOISE_SETTINGS].to_vec(), fractal)).or_insert_with(|| {
            let count = fractal.filter(|fractal| fractal.only.is_none()).map_or(1, |fractal| fractal.octaves.into());
            self.steps.push(step);
            self.octaves += count;
            let period = program.step(program.step(step).args[NOISE_SETTINGS - 1]);
            OctaveRange { first: self.octaves - count, count, repeats: period.op != Op::Constant(0) }
        })
    }
}
