//! Runs plans on a device, through wgpu.

mod adapter;
mod batch;
mod buffers;
mod chunks;
mod device;
mod edits;
mod job;
pub mod layout;
mod peaks;
mod pixels;
mod pool;
mod probes;
mod shader;
mod stages;

pub use adapter::{Adapter, AdapterChoice, adapters};
pub use batch::{BatchBuffers, BatchOutput};
pub use chunks::{BatchStream, DeviceMeshSink};
pub use device::Gpu;
pub use job::ChunkJob;
pub use pixels::PixelBuffers;
pub use pool::{DeviceChunk, MeshPool};
pub use wgpu::{CommandEncoder as Encoder, Device, Queue};

pub use shader::{GraphShader, ShaderInstance};
