//! Runs plans on the CPU, a packet of samples at a time.

mod alongs;
mod chunks;
mod cull;
mod frame;
mod kernels;
mod machine;
mod map;
mod nearest;
mod noise;
mod runs;
mod search;

pub use chunks::{ChunkMaker, Shortcuts};
pub use cull::{Culler, Stack};
pub use machine::{Bound, Machine, Surface};
pub use map::map;
pub use search::top_surface;
