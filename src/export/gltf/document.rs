//! A GLB that is being written: its JSON arrays, and its one binary buffer.
//!
//! ```text
//! │ "glTF" version length │ length "JSON" the scene │ length "BIN\0" vertices, indices, vertices, indices, … │
//! ```
//!
//! The JSON describes everything, yet comes first, so the binary buffer is spooled until the end. glTF calls those two
//! parts chunks; here they are *sections*.

use crate::export::output::TooLarge;
use crate::export::spool::Spool;
use crate::mesh::Indices;
use glam::Vec3;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

// glTF's codes for the targets of buffer views, which are OpenGL's.
pub const ARRAY_BUFFER: u32 = 34_962;
const ELEMENT_ARRAY_BUFFER: u32 = 34_963;

const GLB_VERSION: u32 = 2;
const FILE_HEADER_BYTES: usize = 12;
const SECTION_HEADER_BYTES: usize = 8;
/// Sections and buffer views start at a multiple of this many bytes.
const ALIGNMENT: usize = 4;
/// The most bytes of contents. A file's length is a u32, and 64 KiB are left for the headers and the fixed JSON.
const MAX_BYTES: u64 = u32::MAX as u64 - (64 << 10);

/// The type of an accessor's components. The values are glTF's codes.
#[derive(Clone, Copy, PartialEq)]
pub enum Component {
    Byte = 5121,
    Short = 5123,
    Integer = 5125,
    Float = 5126,
}

/// The items of a JSON array. They are stored as text, which takes a tenth of the memory of a [`Value`].
#[derive(Default)]
pub struct JsonArray {
    /// The items with commas between them, and no brackets.
    text: String,
    count: usize,
}

impl JsonArray {
    /// Appends an item, and returns its index.
    pub fn push(&mut self, item: Value) -> usize {
        let index = self.count;
        if index > 0 {
            self.text.push(',');
        }
        self.text += &item.to_string();
        self.count += 1;
        index
    }

    /// The index that the next item will get.
    pub fn next_index(&self) -> usize {
        self.count
    }
}

pub struct Document {
    binary: Spool,
    binary_bytes: u64,
    /// The indices of the nodes that have no parent.
    roots: JsonArray,
    accessors: JsonArray,
    buffer_views: JsonArray,
    pub nodes: JsonArray,
    pub meshes: JsonArray,
    pub materials: JsonArray,
    pub textures: JsonArray,
    pub samplers: JsonArray,
    pub images: JsonArray,
    pub extensions_used: BTreeSet<String>,
}

impl Document {
    /// An empty document, whose buffer overflows into `folder`.
    pub fn new(folder: &Path) -> Self {
        Self {
            binary: Spool::new(folder),
            binary_bytes: 0,
            roots: JsonArray::default(),
            accessors: JsonArray::default(),
            buffer_views: JsonArray::default(),
            nodes: JsonArray::default(),
            meshes: JsonArray::default(),
            materials: JsonArray::default(),
            textures: JsonArray::default(),
            samplers: JsonArray::default(),
            images: JsonArray::default(),
            extensions_used: BTreeSet::new(),
        }
    }

    /// Adds a node that stands in the scene itself.
    pub fn add_root(&mut self, node: Value) {
        let index = self.nodes.push(node);
        self.roots.push(index.into());
    }

    /// Adds a rough, white material that is no metal, as glTF's default is. It returns the index.
    pub fn add_plain_material(&mut self, name: &str) -> usize {
        self.materials.push(json!({ "name": name, "pbrMetallicRoughness": { "metallicFactor": 0 } }))
    }

    /// Appends bytes to the buffer, completes `view` with their position, and returns the view's index.
    pub fn add_buffer_view(&mut self, bytes: &[u8], mut view: Value) -> io::Result<usize> {
        view["buffer"] = 0.into();
        view["byteOffset"] = self.binary_bytes.into();
        view["byteLength"] = bytes.len().into();
        let padded_length = bytes.len().next_multiple_of(ALIGNMENT);
        self.binary_bytes += padded_length as u64;
        self.binary.append(bytes)?;
        self.binary.append(&[0; ALIGNMENT][..padded_length - bytes.len()])?;
        Ok(self.buffer_views.push(view))
    }

    /// The JSON of an accessor to `count` vectors of `size` components, from a byte offset in a view on.
    ///
    /// Integers stand for fractions from 0 to 1.
    pub fn accessor(view: usize, offset: usize, component: Component, size: usize, count: usize) -> Value {
        let mut accessor = json!({
            "bufferView": view,
            "byteOffset": offset,
            "componentType": component as u32,
            "count": count,
            "type": (["SCALAR", "VEC2", "VEC3", "VEC4"][size - 1]),
        });
        if component != Component::Float {
            accessor["normalized"] = true.into();
        }
        accessor
    }

    /// Adds an accessor, and returns its index as JSON.
    pub fn add_accessor(&mut self, accessor: Value) -> Value {
        self.accessors.push(accessor).into()
    }

    /// Adds an accessor to positions, with the bounds that glTF requires of those.
    pub fn add_position_accessor(&mut self, view: usize, positions: impl ExactSizeIterator<Item = [f32; 3]>) -> Value {
        let mut accessor = Self::accessor(view, 0, Component::Float, 3, positions.len());
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for position in positions {
            min = min.min(position.into());
            max = max.max(position.into());
        }
        accessor["min"] = json!(min.to_array());
        accessor["max"] = json!(max.to_array());
        self.add_accessor(accessor)
    }

    /// Adds vectors of floats in a view of their own, and returns their accessor's index. `view` starts that view.
    pub fn add_vectors<const SIZE: usize>(&mut self, vectors: &[[f32; SIZE]], view: Value) -> io::Result<Value> {
        let view = self.add_buffer_view(bytemuck::cast_slice(vectors.as_flattened()), view)?;
        Ok(self.add_accessor(Self::accessor(view, 0, Component::Float, SIZE, vectors.len())))
    }

    /// Adds a triangle list, and returns the index of its accessor.
    pub fn add_indices(&mut self, indices: &Indices) -> io::Result<Value> {
        let view = self.add_buffer_view(indices.as_bytes(), json!({ "target": ELEMENT_ARRAY_BUFFER }))?;
        let component = if indices.width() == 2 { Component::Short } else { Component::Integer };
        Ok(self.add_accessor(json!({
            "bufferView": view,
            "componentType": component as u32,
            "count": indices.count(),
            "type": "SCALAR",
        })))
    }

    /// The arrays at the top level of the JSON, with their keys.
    fn arrays(&self) -> [(&str, &JsonArray); 8] {
        [
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("accessors", &self.accessors),
            ("bufferViews", &self.buffer_views),
            ("materials", &self.materials),
            ("textures", &self.textures),
            ("samplers", &self.samplers),
            ("images", &self.images),
        ]
    }

    /// Fails with [`TooLarge`] if the contents so far no longer fit a GLB.
    pub fn check_size(&self) -> io::Result<()> {
        let array_bytes: usize = self.arrays().iter().map(|(_, array)| array.text.len()).sum();
        let extension_bytes: usize = self.extensions_used.iter().map(String::len).sum();
        if self.binary_bytes + (array_bytes + extension_bytes + self.roots.text.len()) as u64 > MAX_BYTES {
            return Err(io::Error::other(TooLarge { limit: "4 GiB for a GLB" }));
        }
        Ok(())
    }

    /// The text of the JSON section. glTF allows no empty array, and no empty buffer.
    fn json(&self) -> String {
        let mut json = String::from(r#"{"asset":{"version":"2.0","generator":"landform"},"scene":0,"#);
        if self.nodes.count == 0 {
            return json + r#""scenes":[{}]}"#;
        }
        json += &format!(r#""scenes":[{{"nodes":[{}]}}],"#, self.roots.text);
        for (key, array) in self.arrays() {
            if array.count > 0 {
                json += &format!(r#""{key}":[{}],"#, array.text);
            }
        }
        if !self.extensions_used.is_empty() {
            json += &format!(r#""extensionsUsed":{},"#, json!(self.extensions_used));
        }
        json + &format!(r#""buffers":[{{"byteLength":{}}}]}}"#, self.binary_bytes)
    }

    pub fn write_to(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.check_size()?;
        let mut json = self.json().into_bytes();
        json.resize(json.len().next_multiple_of(ALIGNMENT), b' ');
        let has_binary = self.binary_bytes > 0;
        let mut file_bytes = (FILE_HEADER_BYTES + SECTION_HEADER_BYTES + json.len()) as u32;
        if has_binary {
            file_bytes += SECTION_HEADER_BYTES as u32 + self.binary_bytes as u32;
        }

        file.write_all(b"glTF")?;
        file.write_all(&GLB_VERSION.to_le_bytes())?;
        file.write_all(&file_bytes.to_le_bytes())?;

        file.write_all(&(json.len() as u32).to_le_bytes())?;
        file.write_all(b"JSON")?;
        file.write_all(&json)?;

        if has_binary {
            file.write_all(&(self.binary_bytes as u32).to_le_bytes())?;
            file.write_all(b"BIN\0")?;
            self.binary.copy_to(file)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_would_pass_4_gib_is_refused() {
        let mut document = Document { binary_bytes: MAX_BYTES - 1000, ..Document::new(Path::new(".")) };

        document.add_buffer_view(&[0; 600], json!({})).unwrap();
        assert!(document.check_size().is_ok());
        document.add_buffer_view(&[0; 600], json!({})).unwrap();
        assert!(document.check_size().unwrap_err().downcast::<TooLarge>().is_ok());
    }
}
