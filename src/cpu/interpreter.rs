//! The interpreter. Each step runs over a whole batch of packets, so choosing the next step costs next to nothing.

use super::alongs::Alongs;
use super::frame::{BATCH, Frame, Sites, Slot};
use super::kernels;
use crate::noise::Octave;
use crate::plan::{DensityPlans, Location, Plan, Stage};
use crate::program::Inputs;
use crate::simd::{PACKET_LANES, Packet, Target, to_double_float};
use std::sync::Arc;

/// A plan with its params and seed.
#[derive(Clone)]
pub struct PlanInstance {
    pub plan: Arc<Plan>,
    pub target: Target,
    /// Every slot of [`Stage::Uniform`].
    pub uniforms: Arc<[f32]>,
    pub octaves: Arc<[Octave]>,
}

impl PlanInstance {
    pub fn new(plan: &Arc<Plan>, inputs: &Inputs, target: Target) -> Self {
        let bindings = plan.bind(inputs);
        let given =
            Self { plan: plan.clone(), target, uniforms: bindings.uniforms.into(), octaves: bindings.octaves.into() };
        let mut interpreter = Interpreter::new(&given, [0; 3], 0);
        interpreter.run_along(Stage::Uniform, 1);
        let uniforms =
            interpreter.arena[..plan.schedule.slot_counts[Stage::Uniform]].iter().map(|packet| packet.0[0]).collect();
        Self { uniforms, ..given }
    }
}

/// [`DensityPlans`] with their params and seed.
#[derive(Clone)]
pub struct DensityInstances {
    pub values: PlanInstance,
    pub block_bounds: PlanInstance,
    pub box_bounds: PlanInstance,
    pub root_count: usize,
}

impl DensityInstances {
    pub fn new(plans: &DensityPlans, inputs: &Inputs, target: Target) -> Self {
        let [values, block_bounds, box_bounds] =
            [&plans.values, &plans.block_bounds, &plans.box_bounds].map(|plan| PlanInstance::new(plan, inputs, target));
        Self { values, block_bounds, box_bounds, root_count: plans.root_count }
    }
}

/// A bound plan, and room for what its stages keep.
pub struct Interpreter {
    bound: PlanInstance,
    arena: Vec<Packet>,
    /// Packets in each slot of a stage.
    counts: [usize; 6],
    starts: [usize; 6],
    /// For each step of the plan, and for each of its outputs.
    slots: Vec<Slot>,
    outputs: Vec<Slot>,
    alongs: Alongs,
    pub sites: Sites,
}

impl Interpreter {
    /// Makes room for so many packets on each axis, and of columns.
    pub fn new(bound: &PlanInstance, [x, y, z]: [usize; 3], columns: usize) -> Self {
        let (schedule, counts) = (&bound.plan.schedule, [1, x, y, z, columns, BATCH]);
        let start = |stage: usize| (0..stage).map(|earlier| counts[earlier] * schedule.slot_counts[earlier]).sum();
        let (starts, registers): ([usize; 6], _) = (std::array::from_fn(start), start(counts.len()));
        let mut arena: Vec<Packet> = bound.uniforms.iter().map(|&value| Packet::splat(value)).collect();
        arena.resize(registers + schedule.register_count * BATCH, Packet::default());
        let slot = |place: &Location| match *place {
            Location::Slot(stage, slot) => Slot { start: starts[stage] + slot * counts[stage], stage },
            Location::Register(register) => Slot { start: registers + register * BATCH, stage: Stage::Sample },
        };
        let slots: Vec<Slot> = schedule.locations.iter().map(slot).collect();
        let outputs = schedule.outputs.iter().map(|output| slots[output.index()]).collect();
        Self {
            bound: bound.clone(),
            arena,
            counts,
            starts,
            slots,
            outputs,
            alongs: Alongs::new(counts),
            sites: Sites::default(),
        }
    }

    /// For samples that share nothing: see [`Interpreter::eval_scattered`].
    pub fn for_scattered(bound: &PlanInstance) -> Self {
        Self::new(bound, [BATCH; 3], BATCH)
    }

    pub fn target(&self) -> Target {
        self.bound.target
    }

    #[inline]
    pub fn input(&mut self, stage: Stage, slot: usize, packet: usize) -> &mut Packet {
        &mut self.arena[self.starts[stage] + slot * self.counts[stage] + packet]
    }

    /// Sets one end of a packet's coordinates on an axis. A plan of values has only end 0.
    #[inline]
    pub fn set_coordinates(&mut self, axis: usize, end: usize, packet: usize, lanes: [[f32; 2]; PACKET_LANES]) {
        for part in 0..2 {
            *self.input(Stage::AXES[axis], 2 * end + part, packet) = Packet(lanes.map(|parts| parts[part]));
        }
    }

    /// Sets the coordinates of lanes that are counted across packets.
    #[inline]
    pub fn set_lane(&mut self, axis: usize, end: usize, lane: usize, coordinate: f64) {
        for (part, value) in to_double_float(coordinate).into_iter().enumerate() {
            self.input(Stage::AXES[axis], 2 * end + part, lane / PACKET_LANES).0[lane % PACKET_LANES] = value;
        }
    }

    /// Sets a lane's least and greatest corner, for a plan of bounds.
    pub fn set_box(&mut self, lane: usize, corners: [glam::DVec3; 2]) {
        (0..6).for_each(|nth| self.set_lane(nth / 2, nth % 2, lane, corners[nth % 2][nth / 2]));
    }

    /// One of the plan's outputs, at a site of the last batch.
    #[inline]
    pub fn output(&self, index: usize, site: usize) -> &Packet {
        &self.arena[self.sites.operand(self.outputs[index]).at(site)]
    }

    /// The same at each site in turn.
    #[inline(always)]
    pub fn outputs(&self, index: usize) -> impl Iterator<Item = &Packet> {
        let (operand, arena) = (self.sites.operand(self.outputs[index]), &self.arena[..]);
        (0..self.sites.count()).map(move |site| &arena[operand.at(site)])
    }

    #[inline]
    pub fn output_lane(&self, index: usize, lane: usize) -> f32 {
        self.output(index, lane / PACKET_LANES).0[lane % PACKET_LANES]
    }

    /// Runs a stage at [`Interpreter::sites`].
    pub fn run(&mut self, stage: Stage) {
        let Self { bound: PlanInstance { plan, target, octaves, .. }, arena, slots, sites, alongs, .. } = self;
        alongs.outdate(stage);
        for id in &plan.schedule.instructions[stage] {
            let step = &plan.schedule.steps[id.index()];
            let frame =
                Frame { arena, sites, slots, step: *id, args: &step.args, to: sites.operand(slots[id.index()]) };
            kernels::run(*target, &step.op, octaves, frame, alongs);
        }
    }

    /// Runs a stage for its first packets, each with the same packet of any earlier stage.
    pub fn run_along(&mut self, stage: Stage, packets: usize) {
        for first in (0..packets).step_by(BATCH) {
            self.sites.set_alike(first..packets.min(first + BATCH));
            self.run(stage);
        }
    }

    /// Runs every stage for the first lanes, each of which is a point or a box of its own.
    pub fn eval_scattered(&mut self, lanes: usize) {
        self.sites.set_alike(0..lanes.div_ceil(PACKET_LANES));
        Stage::VARYING.into_iter().for_each(|stage| self.run(stage));
    }

    /// Fills `values` with all the plan's outputs at each point in turn.
    pub fn eval_points(&mut self, points: &[glam::DVec3], values: &mut [f32]) {
        let outputs = self.bound.plan.schedule.outputs.len();
        for (points, values) in points.chunks(Self::LANES).zip(values.chunks_mut(Self::LANES * outputs)) {
            for (lane, point) in points.iter().enumerate() {
                (0..3).for_each(|axis| self.set_lane(axis, 0, lane, point[axis]));
            }
            self.eval_scattered(points.len());
            for (lane, values) in values.chunks_mut(outputs).enumerate() {
                values.iter_mut().enumerate().for_each(|(index, value)| *value = self.output_lane(index, lane));
            }
        }
    }

    /// The least and the greatest value in each box, for a plan of bounds.
    pub fn eval_intervals(&mut self, mut boxes: impl Iterator<Item = [glam::DVec3; 2]>) -> Vec<[f32; 2]> {
        let mut ranges = Vec::new();
        loop {
            let lanes = (0..Self::LANES).zip(&mut boxes).map(|(lane, corners)| self.set_box(lane, corners)).count();
            if lanes == 0 {
                return ranges;
            }
            self.eval_scattered(lanes);
            ranges.extend((0..lanes).map(|lane| [0, 1].map(|end| self.output_lane(end, lane))));
        }
    }

    /// Lanes in a full batch.
    pub const LANES: usize = BATCH * PACKET_LANES;
}
