//! The host's view of what `shaders/chunks/batch.wgsl` declares.

use crate::constants::{BLOCK_SIDE, MAX_U16_VERTICES};
use bytemuck::{Pod, Zeroable};
use glam::{UVec3, UVec4};

pub const BLOCK_BYTES: usize = 56;
pub const PAGE: usize = BLOCK_SIDE.pow(3);

#[derive(encase::ShaderType)]
pub struct Batch {
    pub value_starts: UVec4,
    pub bounds_starts: UVec4,
    pub rows: UVec3,
    pub chunks: u32,
    pub columns: u32,
    pub fields: u32,
    pub is_blocky: u32,
    pub first_column: u32,
    pub first_coordinate: u32,
}

/// The workgroups of the indirect dispatches.
pub type Groups = [[u32; 4]; 3];

/// The start of `Control`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Control {
    pub groups: Groups,
    pub needs: Needs,
    padding: u32,
    open: [u32; 2],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Needs {
    pub pages: u32,
    pub vertices: u32,
    pub index_words: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Draw {
    pub indices: u32,
    instances: u32,
    pub first_index: u32,
    pub first_vertex: u32,
    first_instance: u32,
    pub vertices: u32,
}

impl Draw {
    pub fn has_short_indices(&self) -> bool {
        self.vertices as usize <= MAX_U16_VERTICES
    }
}
