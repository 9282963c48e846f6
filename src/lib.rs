//! landform
mod assets;
mod constants;
mod cpu;
mod error;
mod mesher;
mod graph;
mod grid;
mod mesh;
mod noise;
mod plan;
mod program;
mod reference;
mod simd;

pub use error::{Diagnostic, Error, Result};
pub use graph::catalog::NodeType;
pub use graph::{Graph, GraphBuilder, Loader};
