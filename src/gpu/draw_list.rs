//! Draws many chunks from the device's buffers with one multi-draw call.
//!
//! Each chunk is one *instance*, whose vertex data places it. Chunks that share their buffers and the width of their
//! indices form a *group*, and a group is one call.

use super::device_chunk::DeviceChunk;
use glam::DVec3;
use std::ops::Range;
use wgpu::util::{BufferInitDescriptor, DeviceExt, DrawIndexedIndirectArgs};
use wgpu::{BufferUsages, IndexFormat};

const VERTEX_SLOT: u32 = 0;
const INSTANCE_SLOT: u32 = 1;
const SURFACE_SLOT: u32 = 2;

/// The chunks to draw in one frame. Keep the chunks themselves until that frame has been submitted.
///
/// On a device with [`wgpu::Features::INDIRECT_FIRST_INSTANCE`], the chunks of one stream take a single multi-draw
/// call, or two if some have 32-bit indices. On any other they take a call each, with no change of state in between.
///
/// The render pipeline's vertex buffers must be [`DeviceChunk::VERTEX_LAYOUT`], then [`DrawList::INSTANCE_LAYOUT`], and
/// then [`DeviceChunk::SURFACE_LAYOUT`] if it reads surface values.
#[derive(Debug)]
pub struct DrawList {
    groups: Vec<Group>,
    /// The draws of each group in turn. A draw's instance is its own index.
    draws: Vec<DrawIndexedIndirectArgs>,
    instances: wgpu::Buffer,
    /// `draws` on the device, if it can read their instances from there.
    indirect: Option<wgpu::Buffer>,
}

#[derive(Debug)]
struct Group {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    surface: Option<wgpu::Buffer>,
    index_format: IndexFormat,
    draws: Range<usize>,
}

impl DrawList {
    /// The layout of a chunk's instance, at location 7. It holds the chunk's origin as seen from the eye in xyz, and
    /// its voxel size in w. So a vertex lies at `instance.xyz + position * instance.w` from the eye, in metres.
    pub const INSTANCE_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<[f32; 4]>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![7 => Float32x4],
    };

    /// Lists chunks, such as [`Scene::meshes`](crate::Scene::meshes), for an eye at a position in metres.
    ///
    /// The eye is subtracted in f64, so far worlds are steady. If it is also rounded to 1/256 of the finest voxel, then
    /// neighbouring chunks agree on the vertices that they share. The chunks of one call are drawn in the order given.
    pub fn new<'a>(device: &wgpu::Device, chunks: impl IntoIterator<Item = &'a DeviceChunk>, eye: DVec3) -> Self {
        let mut chunks: Vec<&DeviceChunk> = chunks.into_iter().collect();
        let group_key = |chunk: &&'a DeviceChunk| (chunk.vertex_buffer(), chunk.index_format == IndexFormat::Uint32);
        chunks.sort_by_key(group_key);

        let mut groups = Vec::new();
        let mut draws = Vec::with_capacity(chunks.len());
        for members in chunks.chunk_by(|a, b| group_key(a) == group_key(b)) {
            let first = members[0];
            groups.push(Group {
                vertices: first.vertex_buffer().clone(),
                indices: first.index_buffer().clone(),
                surface: first.surface_buffer().cloned(),
                index_format: first.index_format,
                draws: draws.len()..draws.len() + members.len(),
            });
            for chunk in members {
                draws.push(DrawIndexedIndirectArgs { first_instance: draws.len() as u32, ..chunk.draw_arguments() });
            }
        }

        let instance = |chunk: &&DeviceChunk| (chunk.origin - eye).extend(chunk.voxel).as_vec4().to_array();
        let instances: Vec<[f32; 4]> = chunks.iter().map(instance).collect();
        let create_buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some("landform draws"), contents, usage })
        };
        let instances = create_buffer(bytemuck::cast_slice(&instances), BufferUsages::VERTEX);
        let has_multi_draw = device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        let indirect = has_multi_draw.then(|| create_buffer(bytemuck::cast_slice(&draws), BufferUsages::INDIRECT));
        Self { groups, draws, instances, indirect }
    }

    /// The number of draw calls that [`draw`](Self::draw) makes.
    pub fn calls(&self) -> usize {
        if self.indirect.is_some() { self.groups.len() } else { self.draws.len() }
    }

    /// Binds the indices and the vertex buffers, and draws.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        for group in &self.groups {
            pass.set_vertex_buffer(VERTEX_SLOT, group.vertices.slice(..));
            pass.set_vertex_buffer(INSTANCE_SLOT, self.instances.slice(..));
            if let Some(surface) = &group.surface {
                pass.set_vertex_buffer(SURFACE_SLOT, surface.slice(..));
            }
            pass.set_index_buffer(group.indices.slice(..), group.index_format);

            if let Some(indirect) = &self.indirect {
                let offset = group.draws.start * size_of::<DrawIndexedIndirectArgs>();
                pass.multi_draw_indexed_indirect(indirect, offset as u64, group.draws.len() as u32);
                continue;
            }
            for draw in &self.draws[group.draws.clone()] {
                let indices = draw.first_index..draw.first_index + draw.index_count;
                pass.draw_indexed(indices, draw.base_vertex, draw.first_instance..draw.first_instance + 1);
            }
        }
    }
}
