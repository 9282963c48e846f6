//! The handle through which an application draws a mesh that stays on its device.

use super::allocator::{MeshAllocation, UNIT_BYTES};
use crate::grid::ChunkKey;
use crate::mesh::{SurfaceValues, Vertex};
use glam::DVec3;
use wgpu::util::DrawIndexedIndirectArgs;

/// A chunk's mesh on the device. Dropping it frees its space in the pool, so submit the frames that draw it first.
#[derive(Debug)]
#[non_exhaustive]
pub struct DeviceChunk {
    /// Which chunk it is.
    pub key: ChunkKey,
    /// The position that its vertices are relative to, in metres.
    pub origin: DVec3,
    /// The metres in one unit of a vertex's position.
    pub voxel: f64,
    /// The number of triangles.
    pub triangles: u32,
    /// The width of its indices.
    pub index_format: wgpu::IndexFormat,
    pub(super) allocation: MeshAllocation,
}

impl DeviceChunk {
    /// The layout of a [`Vertex`], with its position, normal and material at locations 0, 1 and 2.
    pub const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
    };

    /// The layout of [`SurfaceValues`]: the colour in sRGB at location 3, four layers each at 4 and 5, and the water's
    /// depth at 6.
    pub const SURFACE_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<SurfaceValues>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![3 => Unorm8x4, 4 => Unorm8x4, 5 => Unorm8x4, 6 => Float32],
    };

    /// The pool's surface values, if the graph [has any](crate::Graph::has_surface_values). They have the indices of
    /// their vertices, so bind the buffer whole, to a slot of your choice, before you [`draw`](Self::draw).
    pub fn surface_buffer(&self) -> Option<&wgpu::Buffer> {
        self.allocation.surface().map(|(buffer, _)| buffer)
    }

    /// The pool's vertices. All its chunks share the buffer, so bind it whole.
    pub fn vertex_buffer(&self) -> &wgpu::Buffer {
        &self.allocation.buffers().vertices
    }

    /// The pool's indices. All its chunks share the buffer, so bind it whole, with this chunk's `index_format`.
    pub fn index_buffer(&self) -> &wgpu::Buffer {
        &self.allocation.buffers().indices
    }

    /// The buffer and the offset of this chunk's arguments for `draw_indexed_indirect`.
    pub fn indirect(&self) -> (&wgpu::Buffer, u64) {
        (&self.allocation.buffers().draws, self.allocation.offsets().draws)
    }

    /// Binds the vertices to slot 0, binds the indices, and draws. A [`DrawList`](crate::DrawList) draws many at once.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.vertex_buffer().slice(..));
        pass.set_index_buffer(self.index_buffer().slice(..), self.index_format);
        let (draws, offset) = self.indirect();
        pass.draw_indexed_indirect(draws, offset);
    }

    /// What draws the mesh as instance 0, with the pool's buffers bound whole.
    pub(super) fn draw_arguments(&self) -> DrawIndexedIndirectArgs {
        let offsets = self.allocation.offsets();
        DrawIndexedIndirectArgs {
            index_count: 3 * self.triangles,
            instance_count: 1,
            first_index: (offsets.indices / bytes_per_index(self.index_format)) as u32,
            base_vertex: (offsets.vertices / UNIT_BYTES.vertices) as i32,
            first_instance: 0,
        }
    }
}

pub(super) fn bytes_per_index(format: wgpu::IndexFormat) -> u64 {
    match format {
        wgpu::IndexFormat::Uint16 => 2,
        wgpu::IndexFormat::Uint32 => 4,
    }
}

impl Drop for DeviceChunk {
    fn drop(&mut self) {
        self.allocation.free();
    }
}
