//! Edits to the ground that a graph generates, and how chunks and points replay them.
//!
//! - An *edit* is one change to a world. A world's edits form a log, and are numbered from 0.
//! - A *revision* is a count of edits: revision n is the world after edits 0 to n - 1. The log only grows, so a
//!   revision always names the same state. Even an undo is an edit, after which some earlier ones are *undone*.
//! - A *stroke* is the shape and the effect of an edit that changes the ground.
//! - A *patch* is the part of a stroke's result that depends on the ground under it, as a value for each sample.
//! - To *bake* strokes is to fold them into a clamp for each sample. Those clamps are an *overlay*.
//!
//! ```text
//! Edit ─────────▶ Stroke ─────────▶ LocalStroke ─────────▶ Overlay
//! as it is        in the finest     in one chunk's         baked, with a page
//! stored          voxels, f64       coordinates, f32       for each block
//! ```
//!
//! A back end is handed [`Edits`], and asks it for each chunk's [`Replay`](replay::Replay). Rays and other queries at
//! points ask it for a [`StrokeFinder`].

// Meshing and queries are always compiled to accept edits. Without the `world` feature nothing makes any, so much of
// this module is then unused.
#![cfg_attr(not(feature = "world"), allow(dead_code))]

#[cfg(feature = "world")]
mod brush;
#[cfg(feature = "world")]
mod change;
mod footprint;
mod journal;
mod local_stroke;
mod octree;
mod overlay;
mod page;
mod patch;
mod replay;
mod snapshot;
mod source;
mod stroke;
mod undone;
#[cfg(feature = "world")]
mod values;

#[cfg(feature = "world")]
pub use brush::{Brush, require_in_range};
#[cfg(feature = "world")]
pub use change::{Change, Edit, EditKind};
pub use footprint::ChunkFootprint;
#[cfg(any(feature = "gpu", feature = "world"))]
pub use local_stroke::LocalStroke;
pub use octree::StrokeFinder;
pub use overlay::Overlay;
#[cfg(feature = "world")]
pub use page::Page;
#[cfg(feature = "world")]
pub use patch::{Patch, SampleState};
#[cfg(feature = "world")]
pub use replay::Replay;
pub use snapshot::Edits;
#[cfg(feature = "world")]
pub use source::{Checkpoint, NumberedStroke, StrokeQuery, StrokeSource};
#[cfg(feature = "world")]
pub use stroke::Effect;
pub use stroke::{GroundSample, Stroke};
#[cfg(feature = "world")]
pub use undone::Undone;
#[cfg(feature = "world")]
pub use values::{BlockType, Metadata};
