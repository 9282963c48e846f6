//! Runs plans on the CPU, a packet of samples at a time.

mod alongs;
mod chunks;
mod cull;
mod frame;
mod interpreter;
mod kernels;
mod map;
mod nearest;
mod noise;
mod runs;
mod search;

pub use chunks::{ChunkBuilder, Optimizations};
pub use cull::{ChunkStack, Culler};
pub use interpreter::{DensityInstances, Interpreter, PlanInstance};
pub use map::map;
pub use search::top_surface;
