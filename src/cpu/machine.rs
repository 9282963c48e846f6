//! The interpreter. Each step runs over a whole batch of packets, so choosing the next step costs next to nothing.

use super::frame::{BATCH, Frame, Operand};
use super::kernels;
use crate::noise::Octave;
use crate::plan::{Place, Plan, Stage, SurfacePlans};
use crate::program::Inputs;
use crate::simd::{PACKET, Packet, Target, wide};
use std::ops::Range;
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

/// A batch: for each of its packets, which of each stage's packets go with it.
pub struct Sites {
    indices: [[u32; BATCH]; 6],
    count: usize,
    /// All share their x packet, and each has one z in all its lanes.
    pub is_strip: bool,
}

impl Default for Sites {
    fn default() -> Self {
        let mut indices = [[0; BATCH]; 6];
        indices[Stage::Sample] = std::array::from_fn(|site| site as u32);
        Self { indices, count: 0, is_strip: false }
    }
}

impl Sites {
    #[inline]
    pub fn push(&mut self, [x, y, z]: [usize; 3], column: usize) {
        for (stage, index) in [(Stage::X, x), (Stage::Y, y), (Stage::Z, z), (Stage::Column, column)] {
            self.indices[stage][self.count] = index as u32;
        }
        self.count += 1;
    }

    /// Replaces the batch with packets that have the same index in every stage.
    fn set_alike(&mut self, packets: Range<usize>) {
        self.count = 0;
        packets.for_each(|packet| self.push([packet; 3], packet));
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }
}

/// A bound plan, and room for what its stages keep.
pub struct Machine {
    bound: Bound,
    arena: Vec<Packet>,
    /// Packets in each slot of a stage.
    counts: [usize; 6],
    starts: [usize; 6],
    registers: usize,
    pub sites: Sites,
}

impl Machine {
    /// Makes room for so many packets on each axis, and of columns.
    pub fn new(bound: &Bound, [x, y, z]: [usize; 3], columns: usize) -> Self {
        let (schedule, counts) = (&bound.plan.schedule, [1, x, y, z, columns, BATCH]);
        let start = |stage: usize| (0..stage).map(|earlier| counts[earlier] * schedule.slots[earlier]).sum();
        let (starts, registers) = (std::array::from_fn(start), start(counts.len()));
        let mut arena: Vec<Packet> = bound.uniforms.iter().map(|&value| Packet::splat(value)).collect();
        arena.resize(registers + schedule.registers * BATCH, Packet::default());
        Self { bound: bound.clone(), arena, counts, starts, registers, sites: Sites::default() }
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

    /// One of the plan's outputs, at a site of the last batch.
    #[inline]
    pub fn output(&self, index: usize, site: usize) -> &Packet {
        &self.arena[self.operand(&self.sites, self.bound.plan.schedule.output(index)).at(site)]
    }

    #[inline]
    pub fn output_lane(&self, index: usize, lane: usize) -> f32 {
        self.output(index, lane / PACKET).0[lane % PACKET]
    }

    #[inline]
    fn operand<'a>(&self, sites: &'a Sites, place: Place) -> Operand<'a> {
        let (start, stage) = match place {
            Place::Kept(stage, slot) => (self.starts[stage] + slot * self.counts[stage], stage),
            Place::Scratch(register) => (self.registers + register * BATCH, Stage::Sample),
        };
        Operand { start, stage, indices: &sites.indices[stage] }
    }

    /// Runs a stage at [`Machine::sites`].
    pub fn run(&mut self, stage: Stage) {
        let mut arena = std::mem::take(&mut self.arena);
        let (schedule, sites) = (&self.bound.plan.schedule, &self.sites);
        for id in &schedule.runs[stage] {
            let step = &schedule.steps[id.index()];
            let [args, to] = [&step.args[..], &[*id]].map(|ids| {
                ids.iter()
                    .map(|id| self.operand(sites, schedule.places[id.index()]))
                    .collect::<arrayvec::ArrayVec<_, 8>>()
            });
            let frame =
                Frame { arena: &mut arena, args: &args, to: to[0], count: sites.count, is_strip: sites.is_strip };
            kernels::run(self.bound.target, &step.op, &self.bound.octaves, frame);
        }
        self.arena = arena;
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

    /// Lanes in a full batch.
    pub const LANES: usize = BATCH * PACKET;
}
