//! Puts chunks' meshes into a pool of buffers on the application's device, ready to draw.
//!
//! A mesh that the GPU made is copied there by a shader, and never visits the host. Any other is uploaded.

use super::allocator::{MeshAllocator, SURFACE_UNIT_BYTES, UNIT_BYTES};
use super::batch::BatchOutput;
use super::buffers::GrowableBuffer;
use super::copies::{Source, Transfer, record_transfers};
use super::device::{Gpu, guarded};
use super::device_chunk::{DeviceChunk, bytes_per_index};
use super::layout::{RangeCopy, WORD_BYTES};
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesh::{Chunk, Indices};
use crate::stats::Meter;
use glam::IVec3;
use std::sync::Arc;
use wgpu::IndexFormat;
use wgpu::util::DrawIndexedIndirectArgs;

/// The key of each chunk that has triangles, with its mesh in the pool unless the pool was too full.
type PooledChunks = Vec<(ChunkKey, Option<DeviceChunk>)>;

/// A fixed budget of device memory for the meshes of chunks with one layout.
pub struct MeshPool {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: ChunkLayout,
    allocator: Arc<MeshAllocator>,
    /// The buffer that tells the shader what to copy.
    copy_lists: GrowableBuffer,
}

impl MeshPool {
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        layout: ChunkLayout,
        budget_bytes: usize,
        has_surface: bool,
    ) -> Result<Self> {
        let allocator = Arc::new(MeshAllocator::new(&device, budget_bytes, has_surface)?);
        Ok(Self { device, queue, layout, allocator, copy_lists: GrowableBuffer::default() })
    }

    /// Records the copy of a batch's meshes into the pool. They must be surface nets.
    pub fn copy_from(
        &mut self,
        gpu: &Gpu,
        batch: &BatchOutput,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<PooledChunks> {
        let mut pooled = Vec::with_capacity(batch.chunks.len());
        let mut draws: Vec<DrawIndexedIndirectArgs> = Vec::new();
        let mut draw_copies = Vec::new();
        let mut vertex_copies = Vec::new();
        let mut index_copies = Vec::new();
        let mut surface_copies = Vec::new();
        for (&key, source) in batch.chunks.iter().zip(&batch.draws).filter(|(_, source)| source.index_count > 0) {
            let chunk = self.allocate(key, source.vertex_count, source.index_count, source.index_format());
            if let Some(chunk) = &chunk {
                let offsets = chunk.allocation.offsets();
                let index_bytes = bytes_per_index(chunk.index_format);
                vertex_copies.push(copy(
                    source.first_vertex,
                    source.vertex_count,
                    UNIT_BYTES.vertices,
                    offsets.vertices,
                ));
                index_copies.push(copy(source.first_index, source.index_count, index_bytes, offsets.indices));
                if let Some((_, offset)) = chunk.allocation.surface() {
                    surface_copies.push(copy(source.first_vertex, source.vertex_count, SURFACE_UNIT_BYTES, offset));
                }
                draw_copies.push(copy(draws.len() as u32, 1, UNIT_BYTES.draws, offsets.draws));
                draws.push(chunk.draw_arguments());
            }
            pooled.push((key, chunk));
        }
        if draws.is_empty() {
            return Ok(pooled);
        }

        let buffers = self.allocator.buffers();
        let transfer = |source, destination, copies| Transfer { source, destination, copies };
        let mut transfers = vec![
            transfer(Source::Buffer(&batch.vertices.buffer), &buffers.vertices, vertex_copies),
            transfer(Source::Buffer(&batch.indices.buffer), &buffers.indices, index_copies),
            transfer(Source::Host(bytemuck::cast_slice(&draws)), &buffers.draws, draw_copies),
        ];
        if let (Some(source), Some(destination)) = (&batch.surface, self.allocator.surface_buffer()) {
            transfers.push(transfer(Source::Buffer(&source.buffer), destination, surface_copies));
        }
        record_transfers(gpu, &transfers, &mut self.copy_lists, encoder)?;
        Ok(pooled)
    }

    /// Writes meshes from host memory into the pool. They arrive with the queue's next submission.
    pub fn upload(&self, chunks: &[Chunk], meter: &Meter) -> Result<PooledChunks> {
        guarded(&self.device, || Ok(chunks.iter().map(|chunk| (chunk.key, self.upload_mesh(chunk, meter))).collect()))
    }

    fn upload_mesh(&self, source: &Chunk, meter: &Meter) -> Option<DeviceChunk> {
        let mesh = &source.mesh;
        let index_format = match mesh.indices {
            Indices::U16(_) => IndexFormat::Uint16,
            Indices::U32(_) => IndexFormat::Uint32,
        };
        let index_count = 3 * mesh.triangle_count() as u32;
        let chunk = self.allocate(source.key, mesh.vertices.len() as u32, index_count, index_format)?;

        let write = |buffer: &wgpu::Buffer, offset: u64, contents: &[u8]| {
            meter.stats().copies += 1;
            self.queue.write_buffer(buffer, offset, contents);
        };
        let buffers = chunk.allocation.buffers();
        let offsets = chunk.allocation.offsets();
        write(&buffers.vertices, offsets.vertices, bytemuck::cast_slice(&mesh.vertices));
        write(&buffers.indices, offsets.indices, mesh.indices.as_bytes());
        write(&buffers.draws, offsets.draws, chunk.draw_arguments().as_bytes());
        if let Some((buffer, offset)) = chunk.allocation.surface() {
            write(buffer, offset, bytemuck::cast_slice(&mesh.surface));
        }
        Some(chunk)
    }

    /// Finds space for a mesh and its draw, which the caller fills in.
    fn allocate(
        &self,
        key: ChunkKey,
        vertex_count: u32,
        index_count: u32,
        index_format: IndexFormat,
    ) -> Option<DeviceChunk> {
        // A mesh is made of quads, of six indices each. So even 16-bit indices fill whole words.
        let index_words = u64::from(index_count) * bytes_per_index(index_format) / UNIT_BYTES.indices;
        let allocation = self.allocator.allocate(vertex_count.into(), index_words)?;
        let layout = self.layout.at_level(key.level);
        let origin = layout.position(key.index, IVec3::ZERO);
        Some(DeviceChunk { key, origin, voxel: layout.voxel, triangles: index_count / 3, index_format, allocation })
    }
}

/// The copy of `count` elements, from the index `first` on, to a byte offset.
fn copy(first: u32, count: u32, element_bytes: u64, destination_offset: u64) -> RangeCopy {
    let in_words = |bytes: u64| (bytes / WORD_BYTES as u64) as u32;
    RangeCopy {
        source_start: in_words(u64::from(first) * element_bytes),
        destination_start: in_words(destination_offset),
        length: in_words(u64::from(count) * element_bytes),
    }
}
