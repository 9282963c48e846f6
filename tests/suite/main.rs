//! Tests of the library's public face and of the command line. Those on the GPU fail if there is no adapter.

mod assets;
mod cli;
mod closed;
mod common;
mod conformance;
mod editing;
mod heightmaps;
mod limits;
mod loading;
mod manual;
mod meshes;
mod nodes;
mod pictures;
mod pinned;
mod progress;
#[cfg(target_os = "linux")]
mod refusals;
mod snapshots;
mod streaming;
mod ticks;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod viewer;
mod world_files;

use landform::{Chunk, glam::DVec3};
