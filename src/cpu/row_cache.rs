//! Remembers the results of an axis's stage for the latest few *rows*.
//!
//! A row is the coordinates along one axis of all the chunks that have the same level and index on that axis. A job
//! comes back to each row many times, and copying its results is far cheaper than running the stage again.

use super::axis_noise_cache::AxisTables;
use crate::grid::Row;
use crate::simd::Packet;

/// The most rows that are remembered. Neighbouring rows never evict each other.
const MAX_ROWS: usize = 16;
/// A plan with many slots remembers fewer rows, so that they stay in the processor's cache.
const MAX_BYTES: usize = 256 << 10;

/// A direct-mapped cache for one axis.
#[derive(Default)]
pub struct RowCache {
    /// The row whose results the arena holds.
    current: Option<Row>,
    entries: Vec<Entry>,
}

#[derive(Default)]
struct Entry {
    row: Option<Row>,
    slots: Vec<Packet>,
    /// While the row is the current one, these are in the arena, and the ones here mean nothing.
    tables: AxisTables,
}

impl RowCache {
    /// Puts the arena's slots and tables away, and brings back a row's. Without them it returns false, and the caller
    /// must run the stage for that row.
    pub fn switch_to(&mut self, row: Row, slots: &mut [Packet], tables: &mut AxisTables) -> bool {
        let previous = self.current.replace(row);
        if previous == Some(row) {
            return true;
        }
        let capacity = (MAX_BYTES / size_of_val(slots)).min(MAX_ROWS);
        let Some(previous) = previous.filter(|_| capacity > 0) else { return false };
        self.entries.resize_with(capacity, Entry::default);
        let index_of = |row: Row| row.chunk_index.rem_euclid(capacity as i32) as usize;

        let entry = &mut self.entries[index_of(previous)];
        if entry.row.replace(previous) != Some(previous) {
            slots.clone_into(&mut entry.slots);
        }
        std::mem::swap(tables, &mut entry.tables);

        let entry = &mut self.entries[index_of(row)];
        if entry.row != Some(row) {
            return false;
        }
        slots.copy_from_slice(&entry.slots);
        std::mem::swap(tables, &mut entry.tables);
        true
    }
}
