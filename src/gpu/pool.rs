//! Puts chunks' meshes into a pool of buffers on the application's device, ready to draw.
//!
//! A mesh that the GPU made is copied from buffer to buffer, and never visits the host. Any other is uploaded.

use super::allocator::{MeshAllocator, SURFACE_UNIT_BYTES, UNIT_BYTES};
use super::batch::BatchOutput;
use super::device::guarded;
use super::device_chunk::DeviceChunk;
use super::layout::Draw;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesh::{Chunk, Indices};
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
        Ok(Self { device, queue, layout, allocator })
    }

    /// Records the copy of a batch's meshes into the pool. They must be surface nets.
    pub fn copy_from(&self, batch: &BatchOutput, encoder: &mut wgpu::CommandEncoder) -> PooledChunks {
        let mut pooled = Vec::new();
        for (&key, draw) in batch.chunks.iter().zip(&batch.draws) {
            if draw.index_count > 0 {
                pooled.push((key, self.copy_mesh(batch, key, draw, encoder)));
            }
        }
        pooled
    }

    /// Writes meshes from host memory into the pool. They arrive with the queue's next submission.
    pub fn upload(&self, chunks: &[Chunk]) -> Result<PooledChunks> {
        guarded(&self.device, || {
            let mut pooled = Vec::with_capacity(chunks.len());
            for chunk in chunks {
                pooled.push((chunk.key, self.upload_mesh(chunk)));
            }
            Ok(pooled)
        })
    }

    fn copy_mesh(
        &self,
        batch: &BatchOutput,
        key: ChunkKey,
        draw: &Draw,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Option<DeviceChunk> {
        let vertex_count = u64::from(draw.vertex_count);
        let index_count = u64::from(draw.index_count);
        let chunk = self.allocate(key, vertex_count, index_count, draw.index_format())?;
        let offsets = chunk.allocation.offsets();
        encoder.copy_buffer_to_buffer(
            &batch.vertices.buffer,
            u64::from(draw.first_vertex) * UNIT_BYTES.vertices,
            chunk.vertex_buffer(),
            offsets.vertices,
            vertex_count * UNIT_BYTES.vertices,
        );
        let index_bytes = bytes_per_index(draw.index_format());
        encoder.copy_buffer_to_buffer(
            &batch.indices.buffer,
            u64::from(draw.first_index) * index_bytes,
            chunk.index_buffer(),
            offsets.indices,
            index_count * index_bytes,
        );
        if let (Some(source), Some((buffer, offset))) = (&batch.surface, chunk.allocation.surface()) {
            let start = u64::from(draw.first_vertex) * SURFACE_UNIT_BYTES;
            encoder.copy_buffer_to_buffer(&source.buffer, start, buffer, offset, vertex_count * SURFACE_UNIT_BYTES);
        }
        Some(chunk)
    }

    fn upload_mesh(&self, source: &Chunk) -> Option<DeviceChunk> {
        let mesh = &source.mesh;
        let index_format = match mesh.indices {
            Indices::U16(_) => IndexFormat::Uint16,
            Indices::U32(_) => IndexFormat::Uint32,
        };
        let index_count = 3 * mesh.triangle_count() as u64;
        let chunk = self.allocate(source.key, mesh.vertices.len() as u64, index_count, index_format)?;
        let offsets = chunk.allocation.offsets();
        self.queue.write_buffer(chunk.vertex_buffer(), offsets.vertices, bytemuck::cast_slice(&mesh.vertices));
        self.queue.write_buffer(chunk.index_buffer(), offsets.indices, mesh.indices.as_bytes());
        if let Some((buffer, offset)) = chunk.allocation.surface() {
            self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(&mesh.surface));
        }
        Some(chunk)
    }

    /// Finds space for a mesh, and writes its draw. The caller fills in the vertices and the indices.
    fn allocate(
        &self,
        key: ChunkKey,
        vertex_count: u64,
        index_count: u64,
        index_format: IndexFormat,
    ) -> Option<DeviceChunk> {
        // A mesh is made of quads, of six indices each. So even 16-bit indices fill whole words.
        let index_bytes = bytes_per_index(index_format);
        let allocation = self.allocator.allocate(vertex_count, index_count * index_bytes / UNIT_BYTES.indices)?;

        let offsets = allocation.offsets();
        let draw = DrawIndexedIndirectArgs {
            index_count: index_count as u32,
            instance_count: 1,
            first_index: (offsets.indices / index_bytes) as u32,
            base_vertex: (offsets.vertices / UNIT_BYTES.vertices) as i32,
            first_instance: 0,
        };
        self.queue.write_buffer(&allocation.buffers().draws, offsets.draws, draw.as_bytes());

        let layout = self.layout.at_level(key.level);
        Some(DeviceChunk {
            key,
            origin: layout.position(key.index, IVec3::ZERO),
            voxel: layout.voxel,
            triangles: index_count as u32 / 3,
            index_format,
            allocation,
        })
    }
}

fn bytes_per_index(format: IndexFormat) -> u64 {
    match format {
        IndexFormat::Uint16 => 2,
        IndexFormat::Uint32 => 4,
    }
}
