//! The last dispatch of a batch, which gives its vertices their surface values. See `shaders/chunks/surface.wgsl`.

use super::bindings::{BatchBindings, SurfaceBindings};
use super::buffers::{GrowableBuffer, STORAGE, UNIFORM};
use super::device::Gpu;
use super::layout::{SurfaceJob, shader_bytes};
use super::shader::ShaderInstance;
use crate::constants::MAX_BATCH_CHUNKS;
use crate::cpu::ChunkPlacement;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesh::{SurfaceRules, SurfaceValues, Vertex};
use crate::plan::{Plan, Stage};
use glam::UVec4;

/// A graph's `[surface]`, ready to be evaluated at vertices.
#[derive(Clone)]
pub struct SurfaceShader {
    pub(super) shader: ShaderInstance,
    rules: SurfaceRules,
    /// A rough count of the arithmetic operations for one vertex.
    pub(super) cost: usize,
}

impl SurfaceShader {
    /// `shader` must have been transpiled from `plan`. It fails if the driver might cut the plan's loops short.
    pub fn new(gpu: &Gpu, shader: ShaderInstance, plan: &Plan, rules: SurfaceRules) -> Result<Self> {
        let search_iterations = MAX_BATCH_CHUNKS.ilog2() as usize;
        gpu.check_iterations(plan.schedule.max_loop_iterations(&Stage::VARYING) + search_iterations)?;
        Ok(Self { shader, rules, cost: plan.schedule.cost(&Stage::VARYING) })
    }
}

/// The buffers that the dispatch adds to those of a batch.
#[derive(Default)]
pub struct SurfaceBuffers {
    job: GrowableBuffer,
    placements: GrowableBuffer,
    surface: GrowableBuffer,
}

/// The dispatch's bind group for one batch, and the buffer that it fills.
pub struct BoundSurface {
    pub group: wgpu::BindGroup,
    pub output: wgpu::Buffer,
}

impl SurfaceBuffers {
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        surface: &SurfaceShader,
        layout: ChunkLayout,
        chunks: &[ChunkKey],
        batch: &BatchBindings,
    ) -> Result<BoundSurface> {
        let words = surface.rules.palette.entries.map(u32::from_le_bytes);
        let job = SurfaceJob {
            palette: std::array::from_fn(|element| UVec4::from_slice(&words[4 * element..])),
            min_unedited_material: surface.rules.min_unedited_material,
            chunk_count: chunks.len() as u32,
        };
        let placement = |key: &ChunkKey| {
            ChunkPlacement::new(key.index.as_dvec3() * f64::from(layout.cells), layout.at_level(key.level).voxel)
        };
        let placements: Vec<ChunkPlacement> = chunks.iter().map(placement).collect();
        // With room for as many as the buffer of vertices, this one never overflows on its own.
        let vertex_capacity = batch.vertices.size() as usize / size_of::<Vertex>();

        let bindings = SurfaceBindings {
            job: self.job.upload(gpu, &shader_bytes(&job), UNIFORM)?,
            placements: self.placements.upload(gpu, bytemuck::cast_slice(&placements), STORAGE)?,
            control: batch.control,
            vertices: batch.vertices,
            surface: self.surface.reserve(gpu, vertex_capacity * size_of::<SurfaceValues>(), STORAGE)?,
        };
        let group = surface.shader.module().bind_job(&bindings.in_binding_order());
        Ok(BoundSurface { group, output: bindings.surface.clone() })
    }
}
