//! Writes binary glTF, for terrain and for scattered objects.
//!
//! `document` has the file's structure, and `objects` adds models and their instances to it.

mod document;
mod objects;

pub use document::{ARRAY_BUFFER, Component, Document};
pub use objects::{Instancing, ObjectWriter};
