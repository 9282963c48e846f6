//! Three buffers that hold many chunks' meshes, ready to draw.

use super::batch::BatchOutput;
use super::device::guarded;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesh::{Chunk, Vertex};
use crate::sync::lock;
use glam::DVec3;
use range_alloc::RangeAllocator;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{BufferUsages, IndexFormat};

/// The bytes in a unit of the vertex, the index and the draw buffer.
const UNITS: [u64; 3] = [size_of::<Vertex>() as u64, 4, size_of::<DrawIndexedIndirectArgs>() as u64];
/// Each one's share of the pool. A vertex comes with about two triangles.
const SHARES: [f64; 3] = [0.69, 0.30, 0.01];

pub struct MeshPool {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: ChunkLayout,
    store: Arc<Store>,
}

#[derive(Debug)]
struct Store {
    buffers: [wgpu::Buffer; 3],
    free: Mutex<[RangeAllocator<u64>; 3]>,
}

/// A chunk's mesh on the device. Dropping it frees its room in the pool, so submit the frames that draw it first.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceChunk {
    /// Which chunk it is.
    pub key: ChunkKey,
    /// Where it starts, in metres.
    pub origin: DVec3,
    /// The metres in one unit of a vertex's position.
    pub voxel: f64,
    /// The number of triangles.
    pub triangles: u32,
    /// The width of its indices.
    pub index_format: IndexFormat,
    store: Arc<Store>,
    /// Its units in each buffer.
    ranges: [Range<u64>; 3],
}

impl DeviceChunk {
    /// A [`Vertex`], with its position, normal and material at locations 0, 1 and 2.
    pub const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: UNITS[0],
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
    };

    /// The pool's vertices. All its chunks share the buffer, so bind it whole.
    pub fn vertex_buffer(&self) -> &wgpu::Buffer {
        &self.store.buffers[0]
    }

    /// The pool's indices, likewise.
    pub fn index_buffer(&self) -> &wgpu::Buffer {
        &self.store.buffers[1]
    }

    /// The buffer and the offset of this chunk's arguments for `draw_indexed_indirect`.
    pub fn indirect(&self) -> (&wgpu::Buffer, u64) {
        (&self.store.buffers[2], self.offset(2))
    }

    /// Binds the vertices to slot 0 and the indices, and draws.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertex_buffer().slice(..));
        pass.set_index_buffer(self.index_buffer().slice(..), self.index_format);
        pass.draw_indexed_indirect(self.indirect().0, self.indirect().1);
    }

    fn offset(&self, buffer: usize) -> u64 {
        self.ranges[buffer].start * UNITS[buffer]
    }

    fn bytes(&self, buffer: usize) -> u64 {
        self.ranges[buffer].end * UNITS[buffer] - self.offset(buffer)
    }
}

impl Drop for DeviceChunk {
    fn drop(&mut self) {
        lock(&self.store.free).iter_mut().zip(&self.ranges).for_each(|(free, range)| free.free_range(range.clone()));
    }
}

/// Each chunk that has triangles, and its place if there was room.
type Placed = Vec<(ChunkKey, Option<DeviceChunk>)>;

impl MeshPool {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, layout: ChunkLayout, bytes: usize) -> Result<Self> {
        let largest = device.limits().max_buffer_size.min(u32::MAX.into());
        let units = [0, 1, 2].map(|nth| (((bytes as f64 * SHARES[nth]) as u64).min(largest) / UNITS[nth]).max(1));
        let buffer = |nth: usize| {
            let usage = [BufferUsages::VERTEX, BufferUsages::INDEX, BufferUsages::INDIRECT][nth]
                | BufferUsages::COPY_DST
                | BufferUsages::COPY_SRC;
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("landform meshes"),
                size: units[nth] * UNITS[nth],
                usage,
                mapped_at_creation: false,
            })
        };
        let buffers = guarded(&device, || Ok([0, 1, 2].map(buffer)))?;
        let store = Store { buffers, free: Mutex::new(units.map(|units| RangeAllocator::new(0..units))) };
        Ok(Self { device, queue, layout, store: Arc::new(store) })
    }

    /// Finds room for a mesh, and writes its draw. An index has `width` bytes.
    fn place(&self, key: ChunkKey, vertices: u64, indices: u64, width: u64) -> Option<DeviceChunk> {
        let (mut free, units) = (lock(&self.store.free), [vertices, indices * width / UNITS[1], 1]);
        let ranges = [0, 1, 2].map(|nth| free[nth].allocate_range(units[nth]).ok());
        let [Some(first), Some(second), Some(third)] = ranges else {
            free.iter_mut()
                .zip(ranges)
                .for_each(|(free, range)| range.into_iter().for_each(|range| free.free_range(range)));
            return None;
        };
        drop(free);
        let draw = DrawIndexedIndirectArgs {
            index_count: indices as u32,
            instance_count: 1,
            first_index: (second.start * UNITS[1] / width) as u32,
            base_vertex: first.start as i32,
            first_instance: 0,
        };
        self.queue.write_buffer(&self.store.buffers[2], third.start * UNITS[2], draw.as_bytes());
        let (layout, index_format) =
            (self.layout.at_level(key.level), if width == 2 { IndexFormat::Uint16 } else { IndexFormat::Uint32 });
        let (origin, triangles) = (layout.position(key.index, glam::IVec3::ZERO), indices as u32 / 3);
        Some(DeviceChunk {
            key,
            origin,
            voxel: layout.voxel,
            triangles,
            index_format,
            store: self.store.clone(),
            ranges: [first, second, third],
        })
    }

    /// Takes a batch's meshes, from buffer to buffer.
    pub fn copy_from(&self, made: &BatchOutput, encoder: &mut wgpu::CommandEncoder) -> Placed {
        let meshes = made.chunks.iter().zip(&made.draws).filter(|(_, draw)| draw.indices > 0);
        let placed = meshes.map(|(&key, draw)| {
            let width = if draw.has_short_indices() { 2 } else { 4 };
            let chunk = self.place(key, draw.vertices.into(), draw.indices.into(), width).inspect(|chunk| {
                for (nth, from) in [u64::from(draw.first_vertex) * UNITS[0], u64::from(draw.first_index) * width]
                    .into_iter()
                    .enumerate()
                {
                    encoder.copy_buffer_to_buffer(
                        &made.meshes[nth],
                        from,
                        &self.store.buffers[nth],
                        chunk.offset(nth),
                        chunk.bytes(nth),
                    );
                }
            });
            (key, chunk)
        });
        placed.collect()
    }

    /// They arrive with the queue's next submission.
    pub fn upload(&self, chunks: &[Chunk]) -> Result<Placed> {
        let upload = |from: &Chunk| {
            let (vertices, indices) = (&from.mesh.vertices, &from.mesh.indices);
            let chunk = self.place(
                from.key,
                vertices.len() as u64,
                3 * from.mesh.triangle_count() as u64,
                indices.width() as u64,
            );
            let chunk = chunk.inspect(|chunk| {
                self.queue.write_buffer(chunk.vertex_buffer(), chunk.offset(0), bytemuck::cast_slice(vertices));
                self.queue.write_buffer(chunk.index_buffer(), chunk.offset(1), indices.as_bytes());
            });
            (from.key, chunk)
        };
        guarded(&self.device, || Ok(chunks.iter().map(upload).collect()))
    }
}
