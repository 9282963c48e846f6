//! Runs the steps of a plan over a batch, by handing each to the *kernel* for its operation.
//!
//! Each `with_lanes!` here is compiled once for every instruction set and arithmetic mode. Basic arithmetic shares one,
//! and each intrinsic has its own.

use super::arena::Arena;
use super::axis_noise_cache::AxisNoiseCache;
use super::frame::{Frame, apply, apply_short};
use super::gather::{GatherIndices, Storage};
use super::grade::{road_blend, road_extreme};
use super::nearest::nearest_segment;
use super::tube::tube_distance;
use super::winding::winding_number;
use super::{noise, scanline_noise, tile_noise};
use crate::assets::{BlendRows, Table};
use crate::noise::{CellPosition, Octave, fractal::spread};
use crate::plan::{BoundTables, Kernel, OctaveRange, Schedule, Stage, TableId};
use crate::program::{Basic, Op};
use crate::simd::floats::{divide, exponent, mantissa, power_of_two, product_low, square_root, two_sum_error};
use crate::simd::*;

/// Runs each step of a stage over the whole batch, and leaves the results in the arena.
///
/// A step is skipped if its gate is 0 throughout the batch.
pub fn run_stage(
    schedule: &Schedule,
    stage: Stage,
    target: Target,
    octaves: &[Octave],
    tables: &BoundTables,
    batch: &GatherIndices,
    arena: &mut Arena,
) {
    let Arena { packets, storage, noise_cache, .. } = arena;
    noise_cache.invalidate(stage);
    // Steps with the same gate tend to follow each other, so the latest test is kept.
    let mut tested_gate = None;
    let mut is_open = false;
    for &id in &schedule.instructions[stage] {
        if let Some(gate) = schedule.gate(id) {
            if tested_gate != Some(gate) {
                tested_gate = Some(gate);
                is_open = is_open_anywhere(packets, batch, storage[gate.index()]);
            }
            if !is_open {
                continue;
            }
        }
        let step = &schedule.steps[id.index()];
        let result = batch.operand(storage[id.index()]);
        let frame = Frame { arena: packets, batch, storage, step: id, args: &step.args, result };
        match &step.op {
            Op::Basic(op) => with_lanes!(target, l => run_basic(l, *op, frame)),
            // A constant is uniform, so it has only one packet.
            Op::Constant(bits) => frame.arena[result.at(0)] = Packet::splat(f64::from_bits(*bits) as f32),
            Op::Intrinsic(kernel) => run_intrinsic(target, kernel, octaves, tables, frame, noise_cache),
        }
    }
}

/// Whether a gate is 1 in any lane of the batch.
fn is_open_anywhere(packets: &[Packet], batch: &GatherIndices, gate: Storage) -> bool {
    let gate = batch.operand(gate);
    (0..batch.count()).any(|entry| {
        let Packet(lanes) = &packets[gate.at(entry)];
        lanes.iter().fold(0, |bits, lane| bits | lane.to_bits()) != 0
    })
}

#[inline(always)]
fn run_basic<L: Lanes>(l: L, op: Basic, frame: Frame) {
    match op {
        Basic::Add => apply_short!(frame, l, |[a, b]| l.sanitize(a + b)),
        Basic::Sub => apply_short!(frame, l, |[a, b]| l.sanitize(a - b)),
        Basic::Mul => apply_short!(frame, l, |[a, b]| l.sanitize(a * b)),
        Basic::Div => apply!(frame, l, |[a, b]| divide(l, a, b)),
        Basic::Min => apply_short!(frame, l, |[a, b]| a.min(b)),
        Basic::Max => apply_short!(frame, l, |[a, b]| a.max(b)),
        Basic::Less => apply_short!(frame, l, |[a, b]| a.simd_lt(b).select(l.splat(1.0), l.splat(0.0))),
        // Unlike a negation, a subtraction does not turn 0 into -0.
        Basic::Neg => apply_short!(frame, l, |[a]| l.splat(0.0) - a),
        Basic::Abs => apply_short!(frame, l, |[a]| a.abs()),
        Basic::Floor => apply!(frame, l, |[a]| a.floor()),
        Basic::Sqrt => apply!(frame, l, |[a]| square_root(l, a)),
        Basic::Select => apply_short!(frame, l, |[condition, a, b]| condition.simd_eq(0.0).select(b, a)),
    }
}

fn run_intrinsic(
    target: Target,
    kernel: &Kernel,
    octaves: &[Octave],
    tables: &BoundTables,
    frame: Frame,
    noise_cache: &mut AxisNoiseCache,
) {
    let octaves_in = |range: &OctaveRange| &octaves[range.first..][..range.count];
    // Picks the instruction set, and applies an expression to each entry of the batch.
    macro_rules! each {
        ($lanes:ident, |$args:pat_param| $result:expr) => {
            with_lanes!(target, $lanes => apply!(frame, $lanes, |$args| $result))
        };
    }
    match kernel {
        Kernel::Input(_) => unreachable!("inputs are not run"),
        Kernel::Unlikely => each!(l, |[condition]| condition),
        Kernel::TwoSumError => with_lanes!(target, l => apply_short!(frame, l, |[a, b]| two_sum_error(l, a, b))),
        Kernel::ProductLow => with_lanes!(target, l => apply_short!(frame, l, |parts| product_low(l, parts))),
        Kernel::Exponent => each!(l, |[a]| exponent(l, a)),
        Kernel::Mantissa => each!(l, |[a]| mantissa(l, a)),
        Kernel::PowerOfTwo => each!(l, |[a]| power_of_two(l, a)),
        Kernel::Cell => each!(l, |[high, low]| l.float_from_bits(CellPosition::from_double_float(l, high, low).cell)),
        Kernel::Fraction => each!(l, |[high, low]| CellPosition::from_double_float(l, high, low).fraction),
        Kernel::Fractal(basis, fold, range) if scanline_noise::applies_to(*basis, &frame) => {
            scanline_noise::fractal(target, *basis, *fold, octaves_in(range), frame, noise_cache)
        }
        Kernel::Fractal(basis, fold, range) if tile_noise::applies_to(*basis, &frame) => {
            tile_noise::fractal(target, *basis, *fold, octaves_in(range), frame)
        }
        Kernel::Fractal(basis, fold, range) => noise::fractal(target, *basis, *fold, octaves_in(range), frame),
        Kernel::Spread(range) => each!(l, |[radius]| spread(l, radius, octaves_in(range))),
        Kernel::Cellular(measure, range) => noise::cellular(target, *measure, &octaves_in(range)[0], frame),
        Kernel::Phasor(wave, range) => noise::phasor(target, *wave, &octaves_in(range)[0], frame),
        Kernel::Mandelbrot(iterations) => each!(l, |[x, y]| mandelbrot(l, x, y, *iterations)),
        Kernel::Fetch(id) => {
            let table = tables.get(id);
            each!(l, |[column, row]| fetch(l, table, column, row))
        }
        Kernel::NearestSegment(segments) => each!(l, |point| nearest_segment(l, segments, point)),
        Kernel::WindingNumber(polygons) => each!(l, |point| winding_number(l, polygons, point)),
        Kernel::RoadBlend(pieces, heights) => {
            let id = TableId::Map(*heights);
            let rows = BlendRows::of(tables.get(&id), pieces);
            each!(l, |args| road_blend(l, pieces, rows, args))
        }
        Kernel::RoadExtreme(pieces, bounds, side) => {
            let id = TableId::Map(*bounds);
            let rows = bytemuck::cast_slice(&tables.get(&id).values);
            each!(l, |args| road_extreme(l, pieces, rows, *side, args))
        }
        Kernel::TubeDistance(tube) => each!(l, |point| tube_distance(l, tube.sections(), point)),
    }
}

/// The escape time of a point: the iterations until it lies beyond a radius of 2, from 1 to at most `max_iterations`.
#[inline(always)]
fn mandelbrot<L: Lanes>(l: L, real: Floats<L>, imaginary: Floats<L>, max_iterations: u32) -> Floats<L> {
    const ESCAPE_RADIUS_SQUARED: f32 = 4.0;
    let mut x = real;
    let mut y = imaginary;
    let mut iterations = l.splat(1.0);
    for _ in 1..max_iterations {
        let x_squared = l.sanitize(x * x);
        let y_squared = l.sanitize(y * y);
        let is_inside = (x_squared + y_squared).simd_le(ESCAPE_RADIUS_SQUARED);
        if !is_inside.any_true() {
            break;
        }
        // A lane that has escaped stays where it is.
        y = is_inside.select(l.sanitize(l.sanitize((x + x) * y) + imaginary), y);
        x = is_inside.select(l.sanitize(l.sanitize(x_squared - y_squared) + real), x);
        iterations = is_inside.select(iterations + 1.0, iterations);
    }
    iterations
}

/// Gathers a table's values at whole columns and rows. A lane that lies past the table's end reads 0.
#[inline(always)]
fn fetch<L: Lanes>(l: L, table: &Table, column: Floats<L>, row: Floats<L>) -> Floats<L> {
    // Each word starts as an index, and is replaced with the bits of the value there.
    let mut words = l.to_int(row) * table.width as u32 + l.to_int(column);

    // Neighbouring points usually read the same piece of a curve, or the same pixel of a coarse image.
    let first = words.as_slice()[0];
    if words.simd_eq(first).all_true() {
        return l.sanitize(l.splat(table.values.get(first as usize).copied().unwrap_or(0.0)));
    }

    // A map whose pixels lie on the table's own reads a run of it, which is one load.
    let run = Words::<L>::from_slice(l.simd(), &LANE_INDICES) + first;
    if words.simd_eq(run).all_true()
        && let Some(values) = table.values.get(first as usize..first as usize + PACKET_LANES)
    {
        return l.sanitize(Floats::<L>::from_slice(l.simd(), values));
    }

    for word in words.as_mut_slice() {
        *word = table.values.get(*word as usize).map_or(0, |value| value.to_bits());
    }
    l.sanitize(l.float_from_bits(words))
}
