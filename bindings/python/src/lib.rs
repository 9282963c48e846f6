//! `landform._native`: the Rust half of the Python package.
//!
//! The Python half, in `python/landform/`, has the names, the defaults and the docs that users see, and gives arrays
//! their shapes. This half takes flat, contiguous arrays, calls the library without the GIL, and hands its results to
//! NumPy. `_native.pyi` declares what it offers.

mod arguments;
mod arrays;
mod chunks;
mod errors;
mod exports;
mod generator;
mod graph;
mod map_filter;
mod preview;
mod workers;
mod world;

#[pyo3::pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::{
        chunks::ChunkBatches,
        errors::GraphError,
        generator::{Generator, compare},
        graph::Graph,
        map_filter::filter_map,
        preview::encode_png,
        world::{Brush, World},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
