//! The CPU back end's evaluator: a SIMD interpreter of plans, and the jobs that are built on it.
//!
//! - A *plan* is a graph as a list of f32 *steps*. A *plan of values* evaluates the graph at points. A *plan of bounds*
//!   uses interval arithmetic to give a min and a max over boxes.
//! - An *instance* is a plan with its params and seed.
//! - A *stage* is the steps that depend on the same axes: uniform, x, y, z, column (x and z) or sample (all three).
//!   A step that reads only x runs once for each x, and not once for each sample.
//! - A *packet* is 16 SIMD lanes. A *batch* is up to 64 packets' worth of work, which each step does in one go.
//! - A *scanline* is a line of samples that differ along one axis only. Noise shares most of its work along one.
//!
//! [`Interpreter`] is the core. [`map()`] and [`top_surface`] make heightmaps with it. [`ChunkCuller`] finds the chunks
//! that may hold a surface, and [`ChunkBuilder`] evaluates and meshes them. [`evaluate_surface`] colours their
//! vertices, and [`LineSearch`] finds places for scattered objects. All of this runs on the caller's thread.

mod arena;
mod axis_noise_cache;
mod chunks;
mod cull_blocks;
mod cull_chunks;
mod frame;
mod gather;
mod grade;
mod inputs;
mod instance;
mod interpreter;
mod kernels;
mod lines;
mod map;
mod nearest;
mod noise;
mod patches;
mod ray_evaluator;
mod row_cache;
mod scanline_noise;
mod search;
mod subdivide;
mod surface;
mod tile_noise;
mod tube;
mod volume;
mod winding;

pub use chunks::{ChunkBuilder, ChunkStack, Optimizations};
pub use cull_chunks::ChunkCuller;
pub use instance::{DensityInstances, PlanInstance};
pub use interpreter::Interpreter;
pub use lines::{Crossing, LineGrid, LineSearch, TooManySamples};
pub use map::map;
pub use ray_evaluator::RayEvaluator;
pub use search::top_surface;
#[cfg(feature = "gpu")]
pub use surface::ChunkPlacement;
pub use surface::evaluate_surface;
pub use volume::columns_of_volume;
