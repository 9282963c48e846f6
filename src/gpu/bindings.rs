//! The shaders' bind groups, with each buffer under the shader's name for it.
//!
//! Every shader module has two groups. Group 0 holds a graph's data, and group 1 the buffers of the job. The order of a
//! struct's fields is the order of the `@binding`s, which `src/tests/layouts.rs` checks against the shaders.

use crate::wgsl::Library;
use wgpu::BufferBindingType;

pub const GRAPH_GROUP: u32 = 0;
pub const JOB_GROUP: u32 = 1;

pub const UNIFORM: BufferBindingType = BufferBindingType::Uniform;
pub const READ_ONLY: BufferBindingType = BufferBindingType::Storage { read_only: true };
pub const READ_WRITE: BufferBindingType = BufferBindingType::Storage { read_only: false };

/// Declares a struct of buffers, and derives its binding order and its layout from the same list of fields.
macro_rules! bind_group {
    ($(#[$doc:meta])* $group:ident { $($(#[$field_doc:meta])* $field:ident: $kind:expr,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $group<'a> {
            $($(#[$field_doc])* pub $field: &'a wgpu::Buffer,)+
        }

        impl<'a> $group<'a> {
            /// How the shaders use each binding.
            pub const KINDS: &'static [BufferBindingType] = &[$($kind),+];
            /// What the shaders call each binding.
            #[cfg(test)]
            pub const NAMES: &'static [&'static str] = &[$(stringify!($field)),+];

            pub fn in_binding_order(&self) -> [&'a wgpu::Buffer; $group::KINDS.len()] {
                [$(self.$field),+]
            }
        }
    };
}

bind_group! {
    /// Group 0 of every shader.
    GraphBindings {
        /// A [`Guard`](super::layout::Guard).
        guard: UNIFORM,
        /// The values that depend only on the params and the seed.
        uniforms: UNIFORM,
        /// The octaves of the graph's noises.
        octaves: UNIFORM,
        /// The graph's assets, one after another.
        tables: READ_ONLY,
    }
}

bind_group! {
    /// Group 1 of the shaders in `shaders/chunks/`, but for `surface.wgsl`. `batch.wgsl` describes each buffer.
    BatchBindings {
        batch: UNIFORM,
        records: READ_ONLY,
        /// For the dispatches that need them, `crossings` or `dispatch_sizes` takes its place.
        memory: READ_WRITE,
        blocks: READ_WRITE,
        pool: READ_WRITE,
        control: READ_WRITE,
        vertices: READ_WRITE,
        indices: READ_WRITE,
    }
}

bind_group! {
    /// Group 1 of `shaders/chunks/surface.wgsl`, which describes each buffer.
    SurfaceBindings {
        job: UNIFORM,
        placements: READ_ONLY,
        control: READ_WRITE,
        vertices: READ_WRITE,
        surface: READ_WRITE,
    }
}

bind_group! {
    /// Group 1 of `shaders/jobs/pixels.wgsl` and `shaders/jobs/search.wgsl`, which describe each buffer.
    PixelBindings {
        job: UNIFORM,
        coordinates: READ_ONLY,
        results: READ_WRITE,
        descents: READ_WRITE,
    }
}

bind_group! {
    /// Group 1 of `shaders/jobs/probes.wgsl`.
    ProbeBindings {
        results: READ_WRITE,
        sources: READ_ONLY,
    }
}

/// How `shaders/jobs/copies.wgsl` uses group 1. It gets parts of buffers, so it has no struct.
const COPY_BINDING_KINDS: &[BufferBindingType] = &[READ_ONLY, READ_ONLY, READ_WRITE];

/// How a library's shaders use each binding of group 1.
pub fn job_binding_kinds(library: Library) -> &'static [BufferBindingType] {
    match library {
        Library::Pixels | Library::Search => PixelBindings::KINDS,
        Library::Density | Library::Mesher | Library::Edits => BatchBindings::KINDS,
        Library::Surface => SurfaceBindings::KINDS,
        Library::Copies => COPY_BINDING_KINDS,
        Library::Probes => ProbeBindings::KINDS,
    }
}
