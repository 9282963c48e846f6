//! The reference back end, which defines the world. The fast back ends are tested against it.
//!
//! It evaluates a program as it stands, one point at a time and in f64, and is written to be plain and not fast. Plans
//! also use it for their uniform steps, which are those that depend on no axis.

mod assets;
mod evaluator;
mod mesher;
mod noise;
mod search;
mod surface;
mod vertex;

pub use evaluator::{Evaluator, apply, arguments};
pub use mesher::mesh;
pub use search::top_surface;
pub use surface::evaluate_surface;
