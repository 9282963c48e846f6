//! The interpreter. Each step runs over a whole batch of packets, so choosing the next step costs next to nothing.

use super::alongs::Alongs;
use super::frame::{BATCH, Frame, Sites, Slot};
use super::kernels;
use crate::noise::Octave;
use crate::plan::{Place, Plan, Stage, SurfacePlans};
use crate::program::Inputs;
use crate::simd::{PACKET, Packet, Target, wide};
use std::sync::Arc;

/// A plan with its params and seed.
#[derive(Clone)]
pub struct Bound {
    pub plan: Arc<Plan>,
    pub target: Target,
    /// Every slot of [`Stage::Uniform`].
    pub uniforms: Arc<[f32]>,
    pub octaves: Arc<[Octave]>,
}

impl Bound {
    pub fn new(plan: &Arc<Plan>, inputs: &Inputs, target: Target) -> Self {
        let bindings = plan.bind(inputs);
        let given =
            Self { plan: plan.clone(), target, uniforms: bindings.uniforms.into(), octaves: bindings.octaves.into() };
        let mut machine = Machine::new(&given, [0; 3], 0);
        machine.run_along(Stage::Uniform, 1);
        let uniforms = machine.arena[..plan.schedule.slots[Stage::Uniform]].iter().map(|packet| packet.0[0]).collect();
        Self { uniforms, ..given }
    }
}

/// [`SurfacePlans`] with their params and seed.
#[derive(Clone)]
pub struct Surface {
    pub values: Bound,
    pub blocks: Bound,
    pub boxes: Bound,
    pub roots: usize,
}

impl Surface {
    pub fn new(plans: &SurfacePlans, inputs: &Inputs, target: Target) -> Self {
        let [values, blocks, boxes] =
            [&plans.values, &plans.blocks, &plans.boxes].map(|plan| Bound::new(plan, inputs, target));
        Self { values, blocks, boxes, roots: plans.roots }
    }
}

/// A bound plan, and room for what its stages keep.
pub struct Machine {
    bound: Bound,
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

impl Machine {
    /// Makes room for so many packets on each axis, and of columns.
    pub fn new(bound: &Bound, [x, y, z]: [usize; 3], columns: usize) -> Self {
        let (schedule, counts) = (&bound.plan.schedule, [1, x, y, z, columns, BATCH]);
        let start = |stage: usize| (0..stage).map(|earlier| counts[earlier] * schedule.slots[earlier]).sum();
        let (starts, registers): ([usize; 6], _) = (std::array::from_fn(start), start(counts.len()));
        let mut arena: Vec<Packet> = bound.uniforms.iter().map(|&value| Packet::splat(value)).collect();
        arena.resize(registers + schedule.registers * BATCH, Packet::default());
        let slot = |place: &Place| match *place {
            Place::Kept(stage, slot) => Slot { start: starts[stage] + slot * counts[stage], stage },
            Place::Scratch(register) => Slot { start: registers + register * BATCH, stage: Stage::Sample },
        };
        let slots: Vec<Slot> = schedule.places.iter().map(slot).collect();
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

    /// For samples that share nothing: see [`Machine::run_apart`].
    pub fn for_points(bound: &Bound) -> Self {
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
    pub fn set_coordinates(&mut self, axis: usize, end: usize, packet: usize, lanes: [[f32; 2]; PACKET]) {
        for part in 0..2 {
            *self.input(Stage::AXES[axis], 2 * end + part, packet) = Packet(lanes.map(|parts| parts[part]));
        }
    }

    /// Sets the coordinates of lanes that are counted across packets.
    #[inline]
    pub fn set_lane(&mut self, axis: usize, end: usize, lane: usize, coordinate: f64) {
        for (part, value) in wide(coordinate).into_iter().enumerate() {
            self.input(Stage::AXES[axis], 2 * end + part, lane / PACKET).0[lane % PACKET] = value;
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
        self.output(index, lane / PACKET).0[lane % PACKET]
    }

    /// Runs a stage at [`Machine::sites`].
    pub fn run(&mut self, stage: Stage) {
        let Self { bound: Bound { plan, target, octaves, .. }, arena, slots, sites, alongs, .. } = self;
        alongs.outdate(stage);
        for id in &plan.schedule.runs[stage] {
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
    pub fn run_apart(&mut self, lanes: usize) {
        self.sites.set_alike(0..lanes.div_ceil(PACKET));
        Stage::VARYING.into_iter().for_each(|stage| self.run(stage));
    }

    /// Fills `values` with all the plan's outputs at each point in turn.
    pub fn sample(&mut self, points: &[glam::DVec3], values: &mut [f32]) {
        let outputs = self.bound.plan.schedule.outputs.len();
        for (points, values) in points.chunks(Self::LANES).zip(values.chunks_mut(Self::LANES * outputs)) {
            for (lane, point) in points.iter().enumerate() {
                (0..3).for_each(|axis| self.set_lane(axis, 0, lane, point[axis]));
            }
            self.run_apart(points.len());
            for (lane, values) in values.chunks_mut(outputs).enumerate() {
                values.iter_mut().enumerate().for_each(|(index, value)| *value = self.output_lane(index, lane));
            }
        }
    }

    /// The least and the greatest value in each box, for a plan of bounds.
    pub fn bound(&mut self, mut boxes: impl Iterator<Item = [glam::DVec3; 2]>) -> Vec<[f32; 2]> {
        let mut ranges = Vec::new();
        loop {
            let lanes = (0..Self::LANES).zip(&mut boxes).map(|(lane, corners)| self.set_box(lane, corners)).count();
            if lanes == 0 {
                return ranges;
            }
            self.run_apart(lanes);
            ranges.extend((0..lanes).map(|lane| [0, 1].map(|end| self.output_lane(end, lane))));
        }
    }

    /// Lanes in a full batch.
    pub const LANES: usize = BATCH * PACKET;
}
