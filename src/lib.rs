//! A GPU terrain generator. A [`Graph`] of nodes describes a world, and a [`Generator`] turns it into meshes and
//! heightmaps: on the GPU through wgpu, or on the CPU with SIMD.
//!
//! ```
//! use landform::{Generator, Graph, Options, Region};
//!
//! let graph = Graph::parse(r#"
//!     [nodes]
//!     hills = "40 * fbm(p.xz, size = 200)"
//!     density = "y - hills + 8 * simplex(p, size = 30)"
//! "#)?;
//! let terrain = Generator::new(&graph, Options::default())?;
//! for chunk in terrain.chunks(Region::new([-64.0; 3], [64.0; 3])) {
//!     let chunk = chunk?;
//!     println!("{} has {} triangles", chunk.key.index, chunk.mesh.triangle_count());
//! }
//! # Ok::<(), landform::Error>(())
//! ```
//!
//! A graph is TOML. In its formulas `p` is the position, `y` is its height, and a noise's `size` is its wavelength in
//! metres. The node named `density` is what gets meshed: it is negative in the ground. The region is a box, from its
//! least to its greatest corner.
//!
//! | to | use |
//! |---|---|
//! | describe terrain | [`Graph`], [`GraphBuilder`], [`Template`] |
//! | get meshes, maps and values | [`Generator`], [`Region`], [`MapGrid`] |
//! | get colours and layers, and place objects | [`SurfaceValues`], [`Generator::scatter`], [`Object`] |
//! | cast rays, and find the ground | [`Generator::raycast_many`], [`Generator::ground_below`] |
//! | follow moving viewers | [`Scene`], [`Viewer`], [`Stream`], [`LodPlanner`] |
//! | sculpt, undo and replicate | `World`, with the `world` feature |
//! | write files | [`MeshExport`], [`HeightmapExport`], [`ScatterExport`], and `Preview` with the `preview` feature |
//!
//! The versions of `glam` and `wgpu` are part of the API, and both are re-exported. The `cli` feature implements
//! clap's traits for some types, and those implementations are not part of the API. Nor are the few methods that this
//! documentation hides, which serve the `landform` command.
//!
//! Units are metres, +y is up, and north is -z.

// `docs/architecture.md` says what each module does, and follows one chunk through them.
mod assets;
#[cfg(feature = "gpu")]
mod benchmark;
mod cancel;
mod color;
#[cfg(feature = "gpu")]
mod compare;
mod constants;
mod cpu;
mod edit;
mod error;
mod export;
mod generator;
#[cfg(feature = "gpu")]
mod gpu;
mod graph;
mod grid;
mod lod;
mod mesh;
mod mesher;
mod noise;
mod plan;
#[cfg(feature = "preview")]
mod preview;
mod program;
mod raster;
mod reference;
mod scatter;
mod simd;
mod stats;
mod stream;
mod sync;
#[cfg(feature = "gpu")]
mod wgsl;
#[cfg(feature = "world")]
mod world;

pub use assets::FileSource;
#[cfg(feature = "gpu")]
pub use benchmark::{BenchReport, Benchmark};
#[cfg(feature = "gpu")]
pub use compare::{BackendPair, Comparison, ComparisonReport, Divergence, MeshDifference};
#[cfg(feature = "world")]
pub use edit::{BlockType, Brush, Edit, EditKind, Metadata};
pub use error::{Diagnostic, Error, Result};
pub use export::{
    HeightmapExport, HeightmapReport, MapKind, MeshExport, MeshReport, Preset, ScatterExport, ScatterReport, Template,
    abandon_outputs,
};
pub use generator::{
    Backend, Chunks, Generator, Hit, Map, MapFilter, MapPlacement, MapProgress, ObjectPatches, Options, Ray, Volume,
};
pub use glam;
#[cfg(feature = "gpu")]
pub use gpu::{Adapter, DeviceChunk, DrawList, adapters};
pub use graph::catalog::{NodeType, Parameter, ParameterKind};
pub use graph::{Graph, GraphBuilder, Loader, NodeSummary, ParamValue, SavedExport};
pub use grid::{ChunkKey, Extent, MapGrid, MesherKind, Region};
pub use lod::{LodChange, LodPlanner, Viewer};
pub use mesh::{Chunk, Indices, Mesh, SurfaceValues, Vertex};
#[cfg(feature = "preview")]
pub use preview::{Picture, Plane, Preview, View};
pub use scatter::{Object, ObjectPatch};
pub use stats::Stats;
pub use stream::{Budget, MeshId, PatchId, Scene, SceneChanges, Stream};
#[cfg(feature = "gpu")]
pub use wgpu;
#[cfg(feature = "world")]
pub use world::{Digest, Earthworks, EditBatch, Flush, PredictionId, RandomTicks, Voxel, World};

#[cfg(all(test, feature = "gpu"))]
mod tests;

/// Has rustdoc compile the manual's Rust examples. They use all the library's features, which `cli` turns on.
#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/worlds.md")]
#[doc = include_str!("../docs/multiplayer.md")]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/engines.md")]
struct Manual;
