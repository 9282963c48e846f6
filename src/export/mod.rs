//! Writes meshes, heightmaps, objects and starter graphs to files.
//!
//! Each file is streamed, and appears whole or not at all. [`meshes`], [`heightmaps`] and [`objects`] are the kinds of
//! export, and they share the rest:
//!
//! - [`pattern`] makes many file names from one, such as `tile_{x}_{y}.png`;
//! - [`shard`] divides a job among machines;
//! - [`inputs`] stops a job from writing over what it reads;
//! - [`gltf`] writes a GLB, and [`spool`] holds back what must follow a header;
//! - [`output`] writes a file atomically.

mod gltf;
mod heightmaps;
mod inputs;
mod meshes;
mod objects;
mod output;
mod pattern;
mod shard;
mod spool;
mod starter;
mod template;

pub use heightmaps::{HeightmapExport, HeightmapReport, MapKind, Preset};
#[cfg(any(feature = "gpu", feature = "preview"))]
pub(crate) use inputs::InputFiles;
pub use meshes::{MeshExport, MeshReport};
pub use objects::{ScatterExport, ScatterReport};
#[cfg(any(feature = "gpu", feature = "preview", feature = "world"))]
pub(crate) use output::Output;
pub use output::abandon_outputs;
#[cfg(feature = "world")]
pub(crate) use output::already_exists;
pub use template::Template;

/// A callback that is told the fraction of an export that is done, from 0 to 1.
type Progress<'a> = &'a (dyn Fn(f64) + Sync);
