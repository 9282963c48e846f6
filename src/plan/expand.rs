//! Expands each step of a program into steps of a plan.
//!
//! Every step is written in both precisions, as an interval of single floats and as one of double-floats. Each reader
//! takes the one that it needs, and scheduling drops whatever nothing reads.

use super::double_bounds::DoubleBounds;
use super::double_float::DoubleFloat;
use super::interval::Interval;
use super::kernel::{End, Input, Kernel, Part};
use super::number::{Number, SingleFloat};
use super::octaves::{NoiseKind, OctaveTable};
use super::precision::{self, Precision};
use super::schedule::Schedule;
use super::{Plan, elementary, lookups, noise};
use crate::program::{Axes, Basic, Function, NOISE_SETTINGS, Op, Program, StepId, Tape, reachable};
use crate::simd::to_double_float;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::sync::Arc;

/// What a plan is evaluated over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    Point,
    Box,
    /// A box, with the measured range of each step that depends on both x and z, and not on y.
    BoxOverColumns,
}

impl Domain {
    /// The ends that each coordinate and each root has.
    fn ends(self) -> &'static [End] {
        match self {
            Self::Point => &[End::Min],
            Self::Box | Self::BoxOverColumns => &[End::Min, End::Max],
        }
    }
}

/// The value of one of the program's steps, in both precisions.
#[derive(Clone, Copy)]
struct Value<'a> {
    single: Interval<SingleFloat<'a>>,
    double: DoubleBounds<'a>,
}

impl<'a> Value<'a> {
    /// A value whose low part is zero.
    fn from_single(single: Interval<SingleFloat<'a>>) -> Self {
        Self { single, double: DoubleBounds::new(single.map(DoubleFloat::from_single)) }
    }

    /// A value whose high part is already the nearest f32, as that of an input or a constant is.
    fn from_normalized(double: Interval<DoubleFloat<'a>>) -> Self {
        Self { single: double.map(|end| end.high), double: DoubleBounds::new(double) }
    }
}

/// The arguments of one of the program's steps, in both precisions.
struct Args<'a> {
    singles: Vec<Interval<SingleFloat<'a>>>,
    doubles: Vec<DoubleBounds<'a>>,
}

/// Compiles some roots of a program.
pub fn plan(program: &Arc<Program>, roots: &[StepId], domain: Domain) -> Plan {
    // A uniform step becomes an input or a constant, so its arguments are not needed.
    let order = reachable(&program.steps, roots, |step| step.axes != Axes::NONE);
    let precisions = precision::choose(program, &order);

    let tape = RefCell::default();
    let mut expander =
        Expander { program, tape: &tape, domain, values: FxHashMap::default(), octaves: OctaveTable::default() };
    for id in order {
        expander.expand(id, precisions[id.index()]);
    }

    let mut outputs = Vec::new();
    for root in roots {
        let value = expander.values[root].single;
        for end in domain.ends() {
            outputs.push(match end {
                End::Min => value.min.id,
                End::Max => value.max.id,
            });
        }
    }
    let schedule = Schedule::new(&tape.borrow().steps, &outputs, domain.ends());
    let map_tables = schedule.map_tables();
    Plan { program: program.clone(), schedule, map_tables, octaves: expander.octaves }
}

struct Expander<'a> {
    program: &'a Program,
    /// The plan's tape.
    tape: &'a RefCell<Tape<Kernel>>,
    domain: Domain,
    /// The values of the program's steps that have been expanded so far.
    values: FxHashMap<StepId, Value<'a>>,
    octaves: OctaveTable,
}

impl<'a> Expander<'a> {
    /// Expands one of the program's steps, whose arguments must have been expanded.
    fn expand(&mut self, id: StepId, precision: Precision) {
        let step = self.program.step(id);
        self.tape.borrow_mut().node = step.node;
        let value = match &step.op {
            Op::Constant(bits) => self.constant(f64::from_bits(*bits)),
            Op::Basic(_) | Op::Intrinsic(_) if step.axes == Axes::NONE => self.uniform(id),
            Op::Basic(op) => self.basic(id, *op, precision),
            Op::Intrinsic(Function::Coordinate(axis)) => self.coordinate(*axis),
            Op::Intrinsic(_) if self.has_column_range(id) => Value::from_single(self.column_range(id)),
            Op::Intrinsic(function) => Value::from_single(self.function(id, function)),
        };
        self.values.insert(id, value);
    }

    fn args(&self, id: StepId) -> Args<'a> {
        let values = self.program.step(id).args.iter().map(|arg| self.values[arg]);
        let (singles, doubles) = values.map(|value| (value.single, value.double)).unzip();
        Args { singles, doubles }
    }

    fn input(&self, input: Input) -> SingleFloat<'a> {
        SingleFloat::new(self.tape, Op::Intrinsic(Kernel::Input(input)), &[])
    }

    fn constant(&self, value: f64) -> Value<'a> {
        let [high, low] = to_double_float(value).map(|part| SingleFloat::constant(self.tape, part.into()));
        Value::from_normalized(Interval::point(DoubleFloat { high, low }))
    }

    fn uniform(&self, step: StepId) -> Value<'a> {
        let high = self.input(Input::Uniform { step, part: Part::High });
        let low = self.input(Input::Uniform { step, part: Part::Low });
        Value::from_normalized(Interval::point(DoubleFloat { high, low }))
    }

    fn coordinate(&self, axis: usize) -> Value<'a> {
        let read_end = |end| {
            let high = self.input(Input::Coordinate { axis, end, part: Part::High });
            let low = self.input(Input::Coordinate { axis, end, part: Part::Low });
            DoubleFloat { high, low }
        };
        let min = read_end(End::Min);
        let max = if self.domain == Domain::Point { min } else { read_end(End::Max) };
        Value::from_normalized(Interval { min, max })
    }

    /// Whether a step's range is measured by the back end, and so need not be bounded.
    fn has_column_range(&self, id: StepId) -> bool {
        self.domain == Domain::BoxOverColumns && self.program.step(id).axes == Axes::XZ
    }

    fn column_range(&self, step: StepId) -> Interval<SingleFloat<'a>> {
        let min = self.input(Input::ColumnRange { step, end: End::Min });
        let max = self.input(Input::ColumnRange { step, end: End::Max });
        Interval { min, max }
    }

    fn basic(&self, id: StepId, op: Basic, precision: Precision) -> Value<'a> {
        let Args { singles, doubles } = self.args(id);
        let double = match precision {
            Precision::Single => None,
            Precision::Both | Precision::Double => Some(DoubleBounds::basic(op, &doubles)),
        };
        let single = match double {
            // A column range is measured in single floats, so it cannot stand in for `double`.
            _ if self.has_column_range(id) => self.column_range(id),
            Some(double) if precision == Precision::Double => double.to_single(op),
            Some(_) | None => Interval::basic(op, &singles),
        };
        match double {
            Some(double) => Value { single, double },
            None => Value::from_single(single),
        }
    }

    /// Expands an intrinsic. One that reads `doubles` must say so in `precision::takes_double_floats`.
    fn function(&mut self, id: StepId, function: &Function) -> Interval<SingleFloat<'a>> {
        let Args { singles, doubles } = self.args(id);
        let doubles: Vec<_> = doubles.into_iter().map(DoubleBounds::to_double).collect();
        match function {
            Function::Coordinate(_) | Function::Param(_) | Function::SeedOffset(_) => unreachable!("these are inputs"),
            Function::Unlikely => unlikely(singles[0]),
            Function::Exp => elementary::exp(singles[0]),
            Function::Log => elementary::log(singles[0]),
            Function::Sin => elementary::sin(doubles[0]),
            Function::Cos => elementary::cos(doubles[0]),
            Function::Atan2 => elementary::atan2(singles[0], singles[1]),
            Function::Fractal(fractal) => {
                let octaves = self.octaves.reserve(self.program, id, NoiseKind::Fractal(*fractal));
                noise::fractal(*fractal, octaves, &doubles[NOISE_SETTINGS..])
            }
            Function::Cellular(measure) => {
                let octave = self.octaves.reserve(self.program, id, NoiseKind::Cellular);
                let jitter_index = singles.len() - 1;
                noise::cellular(*measure, octave, &doubles[NOISE_SETTINGS..jitter_index], singles[jitter_index])
            }
            Function::Phasor(wave, index) => {
                let octave = self.octaves.reserve(self.program, id, NoiseKind::Phasor(*index));
                let wave_vector_index = singles.len() - 2;
                noise::phasor(*wave, octave, &doubles[NOISE_SETTINGS..wave_vector_index], &singles[wave_vector_index..])
            }
            Function::Mandelbrot(iterations) => mandelbrot(singles[0], singles[1], *iterations),
            Function::Curve(curve) => lookups::curve(curve, singles[0]),
            Function::Texture(sampler) => lookups::texture(sampler, &doubles),
            Function::Map(sampler) => lookups::map(*sampler, &doubles[..2], [singles[2].min, singles[3].min]),
            Function::LineDistance(segments) => lookups::nearest_point(segments, &doubles).distance,
            Function::LineOffset(segments, axis) => lookups::nearest_point(segments, &doubles).offset[*axis],
            Function::PolygonDistance(polygons) => lookups::polygon_distance(polygons, &doubles),
            Function::RoadBlend(pieces, map) => lookups::road_blend(pieces, *map, &doubles[..2], &singles[2..]),
            Function::TubeDistance(tube) => lookups::tube_distance(tube, &doubles),
        }
    }
}

/// Passes the hint on. Over a box, the condition's max says whether the unlikely arm can be chosen at all.
fn unlikely(condition: Interval<SingleFloat>) -> Interval<SingleFloat> {
    let max = SingleFloat::intrinsic(Kernel::Unlikely, &[condition.max]);
    if condition.is_point() { Interval::point(max) } else { Interval { min: condition.min, max } }
}

fn mandelbrot<'a>(
    real: Interval<SingleFloat<'a>>,
    imaginary: Interval<SingleFloat<'a>>,
    iterations: u32,
) -> Interval<SingleFloat<'a>> {
    if real.is_point() && imaginary.is_point() {
        Interval::point(SingleFloat::intrinsic(Kernel::Mandelbrot(iterations), &[real.min, imaginary.min]))
    } else {
        // Within a box, any count may occur.
        Interval { min: real.constant(1.0), max: real.constant(iterations.into()) }
    }
}
