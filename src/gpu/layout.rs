//! The host's side of the structs that it shares with the shaders.
//!
//! Each has the name and the fields of its twin in `shaders/`, where the fields are described. Uniforms are laid out by
//! encase, and the rest are plain data. `src/tests/layouts.rs` checks them all against naga's layout of the twins.

use crate::constants::MAX_U16_VERTICES;
use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use encase::internal::WriteInto;
use glam::{UVec3, UVec4};

/// The size of a *word*: a shader's u32 or f32.
pub const WORD_BYTES: usize = 4;
/// The size of a `Block` in `shaders/chunks/batch.wgsl`. The host only allocates them.
pub const BLOCK_BYTES: usize = 16;
/// The size of a `Crossings` there. The host only allocates them.
pub const CROSSINGS_BYTES: usize = 48;
/// The size of a `Descent` in `shaders/jobs/search.wgsl`. The host only allocates and zeroes them.
pub const DESCENT_BYTES: usize = 8;

/// A value's bytes as a shader lays them out, padding included.
pub fn shader_bytes(value: &(impl ShaderType + WriteInto)) -> Vec<u8> {
    let mut bytes = encase::StorageBuffer::new(Vec::new());
    bytes.write(value).expect("a vector grows as needed");
    bytes.into_inner()
}

/// Constants that a shader compiler cannot see, and so cannot fold away. See `shaders/arithmetic/floats.wgsl`.
#[derive(ShaderType)]
pub struct Guard {
    pub zero: u32,
    pub largest: f32,
}

/// The [`Guard`] that every shader gets.
pub const GUARD: Guard = Guard { zero: 0, largest: f32::MAX };

/// The sizes of one piece of a job on points or pixels. See `shaders/jobs/pixels.wgsl`.
#[derive(Default, ShaderType)]
pub struct PixelJob {
    pub count: u32,
    pub width: u32,
    pub first_height: u32,
    pub height_count: u32,
    pub max_moves: u32,
}

/// The sizes of a batch of chunks, and where the parts of its buffers start. See `shaders/chunks/batch.wgsl`.
#[derive(ShaderType)]
pub struct Batch {
    pub value_starts: UVec4,
    pub bounds_starts: UVec4,
    pub row_counts: UVec3,
    pub chunk_count: u32,
    pub chunk_column_count: u32,
    pub field_count: u32,
    pub page_capacity: u32,
    pub is_blocky: u32,
    pub first_chunk_column: u32,
    pub first_coordinate: u32,
}

/// What the shaders are told about one chunk. See `shaders/chunks/batch.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ChunkRecord {
    pub y_row: u32,
    pub chunk_column: u32,
    pub owned_edges: u32,
    pub coarser_neighbours: u32,
}

/// The rows that chunks above one another share. See `shaders/chunks/batch.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct ChunkColumnRecord {
    pub x_row: u32,
    pub z_row: u32,
}

/// Where one chunk's edits are. See `shaders/chunks/edits.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct EditHeader {
    pub first_stroke: u32,
    pub end_stroke: u32,
    pub page_table: u32,
}

/// One range of words to copy between two buffers. See `shaders/jobs/copies.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RangeCopy {
    pub source_start: u32,
    pub destination_start: u32,
    pub length: u32,
}

/// The rules for a batch's surface values. See `shaders/chunks/surface.wgsl`.
#[derive(ShaderType)]
pub struct SurfaceJob {
    pub palette: [UVec4; 64],
    pub min_unedited_material: u32,
    pub chunk_count: u32,
}

/// The part of `Control` in `shaders/chunks/control.wgsl` that comes before its two arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Control {
    pub needs: Needs,
    pub crossings_count: u32,
    pub first_open_page: u32,
    pub end_open_page: u32,
}

impl Control {
    /// The number of bytes from the start of the buffer to the end of some chunks' draws.
    pub const fn bytes_with_draws(chunks: usize) -> usize {
        size_of::<Self>() + chunks * size_of::<Draw>()
    }
}

/// The workgroup counts of the indirect dispatches, each padded to four words. See `shaders/chunks/batch.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchSizes {
    pub per_sample_or_vertex: [u32; 4],
    pub per_page_or_crossings: [u32; 4],
    pub per_stored_sample: [u32; 4],
}

/// How much a batch has to store. See `shaders/chunks/control.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Needs {
    pub pages: u32,
    pub vertices: u32,
    pub index_words: u32,
}

/// Where one chunk's mesh lies in a batch's buffers. See `shaders/chunks/control.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Draw {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
    pub vertex_count: u32,
}

impl Draw {
    /// The width of the indices of a mesh of surface nets. `first_index` counts in indices of that width.
    pub fn index_format(&self) -> wgpu::IndexFormat {
        if self.vertex_count as usize <= MAX_U16_VERTICES {
            wgpu::IndexFormat::Uint16
        } else {
            wgpu::IndexFormat::Uint32
        }
    }
}
