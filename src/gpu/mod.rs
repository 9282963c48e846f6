//! Runs plans on a device, through wgpu.

mod adapter;
mod batch;
mod buffers;
mod chunks;
mod device;
mod pixels;
mod probes;
mod shader;

pub use adapter::{Adapter, Choice, adapters};
pub use batch::{BatchRoom, ChunkJob};
pub use chunks::Meshing;
pub use device::Gpu;
pub use pixels::PixelRoom;

pub use shader::{BoundShader, GraphShader};
