//! The interpreter's memory: one array of packets that holds the results of every step.
//!
//! A *slot* holds an input, an output, or a value that a later stage reads. A *register* is scratch storage within one
//! stage, so all stages share the registers.
//!
//! ```text
//!                   | uniform slots | x slots | y slots | z slots | column slots | sample slots | registers |
//! packets in each:  |       1       |      as many as the caller asks for        |        BATCH_SIZE        |
//! ```

use super::axis_noise_cache::AxisNoiseCache;
use super::gather::{BATCH_SIZE, Storage};
use super::row_cache::RowCache;
use crate::grid::Row;
use crate::plan::{Location, PerStage, Schedule, Stage};
use crate::simd::Packet;

pub struct Arena {
    pub packets: Vec<Packet>,
    /// Where each step of the plan has its results.
    pub storage: Vec<Storage>,
    /// Tables that noise steps derive from the packets of one axis.
    pub noise_cache: AxisNoiseCache,
    row_caches: PerStage<RowCache>,
    packets_per_slot: PerStage<usize>,
    /// The position of each stage's first slot in `packets`.
    stage_starts: PerStage<usize>,
}

impl Arena {
    /// Lays out a schedule's slots and registers, and fills the first uniform slots with `uniforms`.
    pub fn new(schedule: &Schedule, uniforms: &[f32], axis_packets: [usize; 3], column_packets: usize) -> Self {
        let [x_packets, y_packets, z_packets] = axis_packets;
        let packets_per_slot = [1, x_packets, y_packets, z_packets, column_packets, BATCH_SIZE];

        let mut stage_starts = PerStage::<usize>::default();
        let mut end = 0;
        for (stage, start) in stage_starts.iter_mut().enumerate() {
            *start = end;
            end += packets_per_slot[stage] * schedule.slot_counts[stage];
        }
        let registers_start = end;

        let mut packets: Vec<Packet> = uniforms.iter().map(|&value| Packet::splat(value)).collect();
        // With a register at the end, every slot is followed by enough packets to be a dense operand.
        packets.resize(registers_start + schedule.register_count.max(1) * BATCH_SIZE, Packet::default());

        let locate = |location: &Location| match *location {
            Location::Slot(stage, slot) => {
                Storage { start: stage_starts[stage] + slot * packets_per_slot[stage], stage }
            }
            // A register has a packet for each entry of the batch, as a slot of the sample stage does.
            Location::Register(register) => {
                Storage { start: registers_start + register * BATCH_SIZE, stage: Stage::Sample }
            }
        };
        let storage = schedule.locations.iter().map(locate).collect();
        let noise_cache = AxisNoiseCache::new(packets_per_slot);
        Self { packets, storage, noise_cache, row_caches: PerStage::default(), packets_per_slot, stage_starts }
    }

    /// Brings back the results of an axis's stage for a row, and returns whether they were remembered.
    pub fn recall(&mut self, stage: Stage, row: Row) -> bool {
        let slots = &mut self.packets[self.stage_starts[stage]..self.stage_starts[stage as usize + 1]];
        self.row_caches[stage].switch_to(row, slots, &mut self.noise_cache.by_stage[stage])
    }

    /// One packet of one of a stage's slots.
    #[inline]
    pub fn slot_packet(&mut self, stage: Stage, slot: usize, packet: usize) -> &mut Packet {
        &mut self.packets[self.stage_starts[stage] + slot * self.packets_per_slot[stage] + packet]
    }
}
