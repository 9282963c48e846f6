//! A vectorised interpreter of plans.
//!
//! Each step runs over a whole *batch* of SIMD packets before the next step starts, so choosing the next step costs
//! next to nothing. An *entry* is one packet's worth of work in a batch.
//!
//! Unrelated points or boxes go through [`Interpreter::eval_points`] or [`Interpreter::eval_intervals`]. Samples on a
//! grid can share the results of the earlier *stages*, and for that the caller drives each stage itself:
//!
//! 1. It sets the coordinates on each axis, and runs the x, y and z stages with [`Interpreter::run_for_packets`].
//! 2. It fills [`Interpreter::batch`] with the packets of those stages that each entry combines.
//! 3. It calls [`Interpreter::run`] for the column stage, or later for the sample stage, and reads the outputs.

use super::arena::Arena;
use super::gather::{BATCH_SIZE, GatherIndices, Storage};
use super::inputs::{DoubleFloat, End, HIGH, LOW, X, Y, Z, coordinate_slot};
use super::instance::PlanInstance;
use super::kernels::run_stage;
use crate::grid::{ChunkKey, Occupancy, Row};
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, Packet, Target, to_double_float, with_lanes};
use glam::DVec3;

/// Evaluates one instance, and owns the memory for its results.
pub struct Interpreter {
    instance: PlanInstance,
    arena: Arena,
    /// Where in the arena each of the plan's outputs lies.
    outputs: Vec<Storage>,
    /// The entries that [`Interpreter::run`] works on, and for which outputs are read.
    pub(super) batch: GatherIndices,
}

impl Interpreter {
    /// The lanes in a full batch.
    pub const BATCH_LANES: usize = BATCH_SIZE * PACKET_LANES;

    /// An interpreter that can store so many packets of coordinates on each axis, and so many packets of columns.
    pub fn new(instance: &PlanInstance, axis_packets: [usize; 3], column_packets: usize) -> Self {
        let schedule = &instance.plan.schedule;
        let arena = Arena::new(schedule, &instance.uniforms, axis_packets, column_packets);
        let outputs = schedule.outputs.iter().map(|output| arena.storage[output.index()]).collect();
        Self { instance: instance.clone(), arena, outputs, batch: GatherIndices::default() }
    }

    /// An interpreter that can store a full batch in every stage, as [`Interpreter::eval_scattered`] needs.
    pub fn for_scattered(instance: &PlanInstance) -> Self {
        Self::new(instance, [BATCH_SIZE; 3], BATCH_SIZE)
    }

    pub fn target(&self) -> Target {
        self.instance.target
    }

    /// One packet of one of a stage's input slots.
    #[inline]
    pub fn input(&mut self, stage: Stage, slot: usize, packet: usize) -> &mut Packet {
        self.arena.slot_packet(stage, slot, packet)
    }

    /// One lane of one of a stage's input slots. Lanes are counted across packets.
    #[inline]
    pub fn input_lane(&mut self, stage: Stage, slot: usize, lane: usize) -> &mut f32 {
        &mut self.input(stage, slot, lane / PACKET_LANES).0[lane % PACKET_LANES]
    }

    /// Sets one end of a packet's coordinates on an axis.
    #[inline(always)]
    pub fn set_coordinates(&mut self, axis: usize, end: End, packet: usize, lanes: [DoubleFloat; PACKET_LANES]) {
        for part in [HIGH, LOW] {
            let Packet(inputs) = self.input(Stage::AXES[axis], coordinate_slot(end, part), packet);
            for (input, coordinate) in inputs.iter_mut().zip(&lanes) {
                *input = coordinate[part];
            }
        }
    }

    /// Sets one end of a packet's coordinates on an axis, from a function that gives each lane's in metres.
    #[inline(always)]
    pub fn set_metres(&mut self, axis: usize, end: End, packet: usize, metres_in_lane: impl Fn(usize) -> f64) {
        // These loops are vectorised, which `array::map` is not.
        let mut metres = [0.0; PACKET_LANES];
        for (lane, metres) in metres.iter_mut().enumerate() {
            *metres = metres_in_lane(lane);
        }
        let mut highs = Packet::default();
        let mut lows = Packet::default();
        for (lane, &metres) in metres.iter().enumerate() {
            [highs.0[lane], lows.0[lane]] = to_double_float(metres);
        }
        *self.input(Stage::AXES[axis], coordinate_slot(end, HIGH), packet) = highs;
        *self.input(Stage::AXES[axis], coordinate_slot(end, LOW), packet) = lows;
    }

    /// Runs a stage for the entries of [`Interpreter::batch`].
    pub fn run(&mut self, stage: Stage) {
        let PlanInstance { plan, target, octaves, tables, .. } = &self.instance;
        run_stage(&plan.schedule, stage, *target, octaves, tables, &self.batch, &mut self.arena);
    }

    /// Runs a stage for its first `count` packets. Each reads the packet with the same index in any earlier stage.
    pub fn run_for_packets(&mut self, stage: Stage, count: usize) {
        for first in (0..count).step_by(BATCH_SIZE) {
            self.batch.set_independent(first..count.min(first + BATCH_SIZE));
            self.run(stage);
        }
    }

    /// Brings back an axis's inputs and results for a chunk, and returns whether they were remembered.
    ///
    /// If they were not, the caller must set the coordinates and run the stage. It must never change them otherwise.
    pub fn recall(&mut self, axis: usize, chunk: &ChunkKey) -> bool {
        self.arena.recall(Stage::AXES[axis], Row::of(chunk, axis))
    }

    /// One of the plan's outputs, for one entry of the batch.
    #[inline]
    pub fn output(&self, index: usize, entry: usize) -> &Packet {
        let operand = self.batch.operand(self.outputs[index]);
        &self.arena.packets[operand.at(entry)]
    }

    /// One of the plan's outputs, for each entry of the batch in order.
    #[inline(always)]
    pub fn output_packets(&self, index: usize) -> impl Iterator<Item = &Packet> {
        let operand = self.batch.operand(self.outputs[index]);
        let packets = &self.arena.packets[..];
        (0..self.batch.count()).map(move |entry| &packets[operand.at(entry)])
    }

    /// One of the plan's outputs, for one lane. Lanes are counted across the entries of the batch.
    #[inline]
    pub fn output_lane(&self, index: usize, lane: usize) -> f32 {
        self.output(index, lane / PACKET_LANES).0[lane % PACKET_LANES]
    }

    /// One end of the intervals that a plan of bounds gives, for one entry of the batch.
    #[inline]
    pub fn bound(&self, end: End, entry: usize) -> &[f32; PACKET_LANES] {
        &self.output(end as usize, entry).0
    }

    /// The min and the max that a plan of bounds gives for one lane.
    #[inline]
    fn interval(&self, lane: usize) -> [f32; 2] {
        End::BOTH.map(|end| self.output_lane(end as usize, lane))
    }

    /// What the bounds of a density prove about one lane's box.
    #[inline]
    pub fn occupancy(&self, lane: usize) -> Occupancy {
        let [min, max] = self.interval(lane);
        Occupancy::of_interval(min, max)
    }

    /// Runs every stage for the first lanes, each of which is a point or a box of its own.
    pub fn eval_scattered(&mut self, lane_count: usize) {
        self.batch.set_independent(0..lane_count.div_ceil(PACKET_LANES));
        for stage in Stage::VARYING {
            self.run(stage);
        }
    }

    /// Fills `values` with all the plan's outputs at the first point, then all those at the second, and so on.
    pub fn eval_points(&mut self, points: &[DVec3], values: &mut [f32]) {
        let output_count = self.outputs.len();
        for (points, values) in
            points.chunks(Self::BATCH_LANES).zip(values.chunks_mut(Self::BATCH_LANES * output_count))
        {
            self.set_points(End::POINT, points);
            self.eval_scattered(points.len());
            for index in 0..output_count {
                for (values, Packet(lanes)) in
                    values.chunks_mut(PACKET_LANES * output_count).zip(self.output_packets(index))
                {
                    for (values_at_point, &value) in values.chunks_exact_mut(output_count).zip(lanes) {
                        values_at_point[index] = value;
                    }
                }
            }
        }
    }

    /// Makes up to a batch of points one end of the first lanes' coordinates.
    fn set_points(&mut self, end: End, points: &[DVec3]) {
        // This uses no vectors of its own. It wants the compiler's, in the best instruction set.
        with_lanes!(self.target(), _lanes => self.set_points_inlined(end, points));
    }

    #[inline(always)]
    fn set_points_inlined(&mut self, end: End, points: &[DVec3]) {
        let (full_packets, rest) = points.as_chunks::<PACKET_LANES>();
        // A stale point could hold a gate open, so the last packet's first point fills any spare lanes.
        let last_packet = rest.first().map(|first| std::array::from_fn(|lane| *rest.get(lane).unwrap_or(first)));
        for (packet, points) in full_packets.iter().chain(&last_packet).enumerate() {
            for axis in [X, Y, Z] {
                self.set_metres(axis, end, packet, |lane| points[lane][axis]);
            }
        }
    }

    /// The min and the max over each box, for a plan of bounds. A box is its lowest and its highest corner.
    pub fn eval_intervals(&mut self, mut boxes: impl Iterator<Item = [DVec3; 2]>) -> Vec<[f32; 2]> {
        let mut intervals = Vec::new();
        loop {
            let (mins, maxes): (Vec<_>, Vec<_>) =
                boxes.by_ref().take(Self::BATCH_LANES).map(|[min, max]| (min, max)).unzip();
            let lane_count = mins.len();
            if lane_count == 0 {
                return intervals;
            }
            self.set_points(End::Min, &mins);
            self.set_points(End::Max, &maxes);
            self.eval_scattered(lane_count);
            intervals.extend((0..lane_count).map(|lane| self.interval(lane)));
        }
    }
}
