//! landform's C API. cbindgen turns its types, functions and doc comments into `include/landform.h`.
//!
//! A pointer to one value is an `Option` of a reference or a box here, which has the same ABI and makes null a case to
//! handle. Only arrays and strings need `unsafe`, which is in `pointers`. Every function's body runs inside
//! `status::guard`.
//!
//! Programs are compiled against the layouts of these structs, so no field may be added, removed or moved.

mod brush;
mod generator;
mod graph;
mod options;
mod pointers;
mod scene;
mod scene_contents;
mod status;
mod world;

use std::ffi::c_char;

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn landform_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
