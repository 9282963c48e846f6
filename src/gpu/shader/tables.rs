//! A shader's buffer `tables`: those of the graph's assets, and then those of its map nodes, one after another.
//!
//! A map's table changes with the params and the seed. Jobs may still be reading the old one, so a change makes a new
//! buffer. The tables that have not changed are copied into it on the device.

use super::check_limit;
use crate::assets::{Shared, Table};
use crate::error::Result;
use crate::gpu::buffers::STORAGE;
use crate::gpu::device::Gpu;
use crate::gpu::layout::WORD_BYTES;

pub struct TableBuffer {
    pub buffer: wgpu::Buffer,
    /// What the buffer holds, in order.
    pub tables: Vec<Shared<Table>>,
}

impl TableBuffer {
    /// A buffer that holds some tables. Only those that `previous` lacks are uploaded.
    pub fn new(gpu: &Gpu, tables: Vec<Shared<Table>>, previous: Option<&Self>) -> Result<Self> {
        let bytes_of = |table: &Shared<Table>| (WORD_BYTES * table.values.len()) as u64;
        let total_bytes = tables.iter().map(bytes_of).sum();
        check_limit("bytes of assets and maps", total_bytes, gpu.adapter.largest_binding.min(u32::MAX.into()))?;

        gpu.guarded(|| {
            let buffer = gpu.buffer(total_bytes, STORAGE);
            let mut copies = None;
            let mut offset = 0;
            for table in &tables {
                if let Some(previous) = previous
                    && let Some(start) = previous.start_of(table)
                {
                    let encoder = copies.get_or_insert_with(|| gpu.encoder());
                    let source_offset = (WORD_BYTES * start) as u64;
                    encoder.copy_buffer_to_buffer(&previous.buffer, source_offset, &buffer, offset, bytes_of(table));
                    gpu.meter.stats().copies += 1;
                } else {
                    gpu.write(&buffer, offset, bytemuck::cast_slice(&table.values));
                }
                offset += bytes_of(table);
            }
            if let Some(encoder) = copies {
                gpu.submit(encoder)?;
            }
            Ok(Self { buffer, tables })
        })
    }

    /// The index in the buffer of a table's first value, if it is there.
    pub fn start_of(&self, table: &Shared<Table>) -> Option<usize> {
        let position = self.tables.iter().position(|held| held == table)?;
        Some(self.tables[..position].iter().map(|earlier| earlier.values.len()).sum())
    }
}
