//! Tests of the public API and of the command line. Those that use the GPU fail if there is no adapter.
//!
//! `common`, `scratch`, `camera`, `glb`, `places` and `closed` hold helpers. Every other module tests one topic.

mod assets;
mod auto;
mod build;
#[path = "../../examples/flight/camera.rs"]
mod camera;
mod cli;
mod closed;
mod common;
mod conformance;
mod costs;
mod editing;
mod elevation;
mod exr_files;
mod extent;
mod features;
mod glb;
mod grade;
mod guards;
mod heightmaps;
mod landforms;
mod limits;
mod loading;
mod manual;
mod map_grids;
mod map_nodes;
mod mesh_exports;
mod meshes;
mod mosaics;
mod multiplayer;
mod nodes;
mod pictures;
mod pinned;
mod places;
mod progress;
mod queries;
#[cfg(target_os = "linux")]
mod refusals;
mod scatter;
mod scenes;
mod scratch;
mod sculpting;
mod snapshots;
mod stored_forms;
mod streaming;
mod supplied;
mod surface;
mod ticks;
mod tools;
mod undo;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod viewer;
mod world_copies;
mod world_files;
mod world_upkeep;

// `closed` takes these from its parent, because the crate's own tests include that file too.
use landform::{Chunk, glam::DVec3};
