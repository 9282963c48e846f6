//! Suballocates meshes from three fixed buffers: one of vertices, one of indices, and one of indirect draws.
//!
//! Each buffer has a free list, which counts in that buffer's *units*: vertices, words of indices, or draws.
//! Surface values, if there are any, lie in a fourth buffer, at the same indices as their vertices.

use super::device::guarded;
use super::layout::WORD_BYTES;
use crate::error::Result;
use crate::mesh::{SurfaceValues, Vertex};
use crate::sync::lock;
use range_alloc::RangeAllocator;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs;

/// One value for each of the three buffers.
#[derive(Debug)]
pub struct PerBuffer<T> {
    pub vertices: T,
    pub indices: T,
    pub draws: T,
}

/// The size of each buffer's unit.
pub const UNIT_BYTES: PerBuffer<u64> = PerBuffer {
    vertices: size_of::<Vertex>() as u64,
    indices: WORD_BYTES as u64,
    draws: size_of::<DrawIndexedIndirectArgs>() as u64,
};

/// Each buffer's fraction of the budget. A vertex comes with about two triangles, whose indices usually have 16 bits.
const BUDGET_FRACTIONS: PerBuffer<f64> = PerBuffer { vertices: 0.69, indices: 0.30, draws: 0.01 };
/// The same if vertices have surface values, which take the rest.
const BUDGET_FRACTIONS_WITH_SURFACE: PerBuffer<f64> = PerBuffer { vertices: 0.49, indices: 0.22, draws: 0.01 };
pub const SURFACE_UNIT_BYTES: u64 = size_of::<SurfaceValues>() as u64;

#[derive(Debug)]
pub struct MeshAllocator {
    buffers: PerBuffer<wgpu::Buffer>,
    surface: Option<wgpu::Buffer>,
    free_lists: Mutex<PerBuffer<RangeAllocator<u64>>>,
}

impl MeshAllocator {
    /// Creates the buffers. Together they take about `budget_bytes`, or less if the device limits their size.
    pub fn new(device: &wgpu::Device, budget_bytes: usize, has_surface: bool) -> Result<Self> {
        let max_buffer_bytes = device.limits().max_buffer_size.min(u32::MAX.into());
        let capacity = |fraction: f64, unit_bytes: u64| {
            let bytes = ((budget_bytes as f64 * fraction) as u64).min(max_buffer_bytes);
            (bytes / unit_bytes).max(1)
        };
        let fractions = if has_surface { BUDGET_FRACTIONS_WITH_SURFACE } else { BUDGET_FRACTIONS };
        let vertices = capacity(fractions.vertices, UNIT_BYTES.vertices);
        let index_words = capacity(fractions.indices, UNIT_BYTES.indices);
        let draws = capacity(fractions.draws, UNIT_BYTES.draws);

        let buffers = guarded(device, || {
            Ok(PerBuffer {
                vertices: create_buffer(device, vertices * UNIT_BYTES.vertices, BufferUsages::VERTEX),
                indices: create_buffer(device, index_words * UNIT_BYTES.indices, BufferUsages::INDEX),
                draws: create_buffer(device, draws * UNIT_BYTES.draws, BufferUsages::INDIRECT),
            })
        })?;
        let create_surface = || create_buffer(device, vertices * SURFACE_UNIT_BYTES, BufferUsages::VERTEX);
        let surface = guarded(device, || Ok(has_surface.then(create_surface)))?;
        let free_lists = PerBuffer {
            vertices: RangeAllocator::new(0..vertices),
            indices: RangeAllocator::new(0..index_words),
            draws: RangeAllocator::new(0..draws),
        };
        Ok(Self { buffers, surface, free_lists: Mutex::new(free_lists) })
    }

    /// The whole buffers, which all allocations share.
    pub fn buffers(&self) -> &PerBuffer<wgpu::Buffer> {
        &self.buffers
    }

    pub fn surface_buffer(&self) -> Option<&wgpu::Buffer> {
        self.surface.as_ref()
    }

    /// Reserves space for one mesh and its draw. If any buffer lacks it, nothing is reserved.
    pub fn allocate(self: &Arc<Self>, vertex_count: u64, index_words: u64) -> Option<MeshAllocation> {
        let mut free = lock(&self.free_lists);
        let vertices = free.vertices.allocate_range(vertex_count).ok()?;
        let Ok(indices) = free.indices.allocate_range(index_words) else {
            free.vertices.free_range(vertices);
            return None;
        };
        let Ok(draws) = free.draws.allocate_range(1) else {
            free.vertices.free_range(vertices);
            free.indices.free_range(indices);
            return None;
        };
        Some(MeshAllocation { allocator: self.clone(), units: PerBuffer { vertices, indices, draws } })
    }
}

fn create_buffer(device: &wgpu::Device, size: u64, mut usage: BufferUsages) -> wgpu::Buffer {
    // A shader puts the GPU's meshes there. A device without storage buffers only ever gets the CPU's.
    usage.set(BufferUsages::STORAGE, device.limits().max_storage_buffers_per_shader_stage > 0);
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("landform meshes"),
        size,
        usage: usage | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    })
}

/// One mesh's space in the three buffers.
#[derive(Debug)]
pub struct MeshAllocation {
    allocator: Arc<MeshAllocator>,
    units: PerBuffer<Range<u64>>,
}

impl MeshAllocation {
    /// The whole buffers, which all allocations share.
    pub fn buffers(&self) -> &PerBuffer<wgpu::Buffer> {
        &self.allocator.buffers
    }

    /// The whole buffer of surface values, and where this mesh's start in it, in bytes.
    pub fn surface(&self) -> Option<(&wgpu::Buffer, u64)> {
        Some((self.allocator.surface.as_ref()?, self.units.vertices.start * SURFACE_UNIT_BYTES))
    }

    /// Where the space starts in each buffer, in bytes.
    pub fn offsets(&self) -> PerBuffer<u64> {
        PerBuffer {
            vertices: self.units.vertices.start * UNIT_BYTES.vertices,
            indices: self.units.indices.start * UNIT_BYTES.indices,
            draws: self.units.draws.start * UNIT_BYTES.draws,
        }
    }

    /// Returns the space to the allocator. Its owner calls this once, as it is dropped.
    pub fn free(&mut self) {
        let mut free = lock(&self.allocator.free_lists);
        free.vertices.free_range(self.units.vertices.clone());
        free.indices.free_range(self.units.indices.clone());
        free.draws.free_range(self.units.draws.clone());
    }
}
