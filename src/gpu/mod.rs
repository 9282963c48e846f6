//! Runs plans on a device, through wgpu.
//!
//! A [`Gpu`] is an open device. A transpiled graph is compiled for it into a [`GraphShader`], and a [`ShaderInstance`]
//! adds the params and the seed. An instance serves two kinds of job:
//!
//! - Points, maps and top surfaces take one invocation for each result. [`PixelBuffers`] runs them.
//! - Chunks are meshed in *batches*, each of which is one submission. A [`ChunkJob`] holds what all its batches share,
//!   and a [`BatchStream`] keeps the device busy with them. The meshes go to host memory or into a [`MeshPool`],
//!   from which a [`DrawList`] draws them.
//!
//! [`raster`] runs the passes of erosion and of the other operations on whole maps, which need no graph.
//!
//! [`layout`] and [`bindings`] hold the structs and bind groups that the host shares with `shaders/`.

mod adapter;
mod allocator;
mod batch;
pub mod bindings;
mod buffers;
mod chunks;
mod copies;
mod device;
mod device_chunk;
mod dispatches;
mod draw_list;
mod edits;
mod job;
pub mod layout;
mod module;
mod peaks;
mod pixels;
mod pool;
mod probes;
mod raster;
mod records;
mod search;
mod shader;
mod surface;

pub use adapter::{Adapter, AdapterChoice, adapters};
pub use batch::{BatchBuffers, BatchOutput};
pub use chunks::{BatchStream, DeviceMeshSink};
pub use device::Gpu;
pub use device_chunk::DeviceChunk;
pub use draw_list::DrawList;
pub use job::ChunkJob;
pub use pixels::PixelBuffers;
pub use pool::MeshPool;
pub use shader::{GraphShader, ShaderInstance};
pub use surface::SurfaceShader;
pub use wgpu::{CommandEncoder as Encoder, Device, Queue};
