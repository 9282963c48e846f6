//! landform
mod assets;
mod error;
mod graph;
mod grid;
mod mesh;
mod noise;
mod program;
mod reference;
mod simd;

pub use error::{Diagnostic, Error, Result};
pub use graph::catalog::NodeType;
pub use graph::{Graph, GraphBuilder, Loader};
