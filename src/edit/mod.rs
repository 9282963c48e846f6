//! Edits to the ground that a graph generates, and how a chunk replays them.
//!
//! - An *edit* is one change to a world. A world's edits form a log, and are numbered from 0.
//! - A *revision* is a count of edits: revision n is the world after edits 0 to n - 1. The log only grows, so a
//!   revision always names the same state.
//! - A *stroke* is the shape and the effect of an edit that changes the ground.
//! - To *bake* strokes is to fold them into a clamp for each sample. Those clamps are an *overlay*.
//!
//! ```text
//! Edit ─────────▶ Stroke ─────────▶ LocalStroke ─────────▶ Overlay
//! as it is        in the finest     in one chunk's         baked, with a page
//! stored          voxels, f64       coordinates, f32       for each block
//! ```
//!
//! A back end is handed [`Edits`], and asks it for each chunk's [`Replay`](replay::Replay).

#[cfg(feature = "world")]
mod change;
mod footprint;
mod local_stroke;
mod overlay;
mod replay;
mod snapshot;
mod source;
mod stroke;
mod walls;

#[cfg(feature = "world")]
pub use change::{BlockType, Brush, Change, Edit, Metadata, require_in_range};
pub use footprint::ChunkFootprint;
#[cfg(any(feature = "gpu", feature = "world"))]
pub use local_stroke::LocalStroke;
pub use overlay::Overlay;
pub use snapshot::Edits;
#[cfg(feature = "world")]
pub use source::{NumberedStroke, StrokeSource};
pub use stroke::{GroundSample, Stroke};
