//! Binary glTF, with a node for each chunk.
//!
//! Vertices keep their chunk's own coordinates, which are small enough for f32. The node's translation and scale put
//! them in the world.
//!
//! ```text
//! │ "glTF" version length │ length "JSON" the scene │ length "BIN\0" vertices, indices, vertices, indices, … │
//! ```
//!
//! The JSON describes every chunk, yet comes first, so the binary buffer is spooled until the end. glTF calls those two
//! parts chunks as well; here they are *sections*.

use super::encoder::{Encoder, Spool, TooLarge, chunk_name};
use crate::mesh::{Chunk, Mesh};
use glam::Vec3;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

// glTF's codes for component types and for the targets of buffer views, which are OpenGL's.
const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34_962;
const ELEMENT_ARRAY_BUFFER: u32 = 34_963;

// Where each attribute starts in an interleaved vertex, in floats. Without materials, a vertex ends after its normal.
const POSITION_OFFSET: usize = 0;
const NORMAL_OFFSET: usize = 3;
const MATERIAL_OFFSET: usize = 6;

const GLB_VERSION: u32 = 2;
const FILE_HEADER_BYTES: usize = 12;
const SECTION_HEADER_BYTES: usize = 8;
/// A section's length is a multiple of this many bytes.
const SECTION_ALIGNMENT: usize = 4;
/// The most bytes that the chunks may take. A file's length is a u32, and 1 KiB is left for the headers and fixed JSON.
const MAX_BYTES: u64 = u32::MAX as u64 - 1024;

pub struct Glb {
    binary: Spool,
    binary_bytes: u64,
    has_materials: bool,
    /// The indices of the scene's nodes, which is all of them.
    scene_nodes: JsonArray,
    nodes: JsonArray,
    meshes: JsonArray,
    accessors: JsonArray,
    buffer_views: JsonArray,
}

/// The items of a JSON array. They are stored as text, which takes a tenth of the memory of a [`Value`].
#[derive(Default)]
struct JsonArray {
    /// The items with commas between them, and no brackets.
    text: String,
    count: usize,
}

impl JsonArray {
    /// Appends an item, and returns its index.
    fn push(&mut self, item: Value) -> usize {
        let index = self.count;
        if index > 0 {
            self.text.push(',');
        }
        self.text += &item.to_string();
        self.count += 1;
        index
    }
}

impl Glb {
    pub fn new(folder: &Path, has_materials: bool) -> Self {
        Self {
            binary: Spool::new(folder),
            binary_bytes: 0,
            has_materials,
            scene_nodes: JsonArray::default(),
            nodes: JsonArray::default(),
            meshes: JsonArray::default(),
            accessors: JsonArray::default(),
            buffer_views: JsonArray::default(),
        }
    }

    /// Appends bytes to the buffer, completes `view` with their position, and returns the view's index.
    fn add_buffer_view(&mut self, bytes: &[u8], mut view: Value) -> io::Result<usize> {
        view["buffer"] = 0.into();
        view["byteOffset"] = self.binary_bytes.into();
        view["byteLength"] = bytes.len().into();
        self.binary_bytes += bytes.len() as u64;
        self.binary.append(bytes)?;
        Ok(self.buffer_views.push(view))
    }

    /// Adds a mesh's vertices, and returns its primitive's `attributes`.
    fn add_vertices(&mut self, mesh: &Mesh) -> io::Result<Value> {
        let floats_per_vertex = MATERIAL_OFFSET + usize::from(self.has_materials);
        let mut floats: Vec<f32> = Vec::with_capacity(floats_per_vertex * mesh.vertices.len());
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for vertex in &mesh.vertices {
            floats.extend([vertex.position, vertex.normal].as_flattened());
            if self.has_materials {
                floats.push(vertex.material as f32);
            }
            min = min.min(vertex.position.into());
            max = max.max(vertex.position.into());
        }
        let view = json!({ "target": ARRAY_BUFFER, "byteStride": size_of::<f32>() * floats_per_vertex });
        let view_index = self.add_buffer_view(bytemuck::cast_slice(&floats), view)?;

        let accessor = |offset: usize, element_type: &str| {
            json!({
                "bufferView": view_index,
                "byteOffset": size_of::<f32>() * offset,
                "componentType": FLOAT,
                "count": mesh.vertices.len(),
                "type": element_type,
            })
        };
        // glTF requires the bounds of positions.
        let mut positions = accessor(POSITION_OFFSET, "VEC3");
        positions["min"] = json!(min.to_array());
        positions["max"] = json!(max.to_array());

        let mut attributes = json!({});
        attributes["POSITION"] = self.accessors.push(positions).into();
        attributes["NORMAL"] = self.accessors.push(accessor(NORMAL_OFFSET, "VEC3")).into();
        if self.has_materials {
            attributes["_MATERIAL"] = self.accessors.push(accessor(MATERIAL_OFFSET, "SCALAR")).into();
        }
        Ok(attributes)
    }

    /// Adds a mesh's indices, and returns the index of their accessor.
    fn add_indices(&mut self, mesh: &Mesh) -> io::Result<usize> {
        // Triangles come in pairs, so even 16-bit indices end on a multiple of four bytes and need no padding.
        let view_index = self.add_buffer_view(mesh.indices.as_bytes(), json!({ "target": ELEMENT_ARRAY_BUFFER }))?;
        let component_type = if mesh.indices.width() == 2 { UNSIGNED_SHORT } else { UNSIGNED_INT };
        Ok(self.accessors.push(json!({
            "bufferView": view_index,
            "componentType": component_type,
            "count": 3 * mesh.triangle_count(),
            "type": "SCALAR",
        })))
    }

    /// The bytes that the chunks so far take in both sections.
    fn chunk_bytes(&self) -> u64 {
        let arrays = [&self.scene_nodes, &self.nodes, &self.meshes, &self.accessors, &self.buffer_views];
        self.binary_bytes + arrays.iter().map(|array| array.text.len() as u64).sum::<u64>()
    }

    /// The text of the JSON section.
    fn json(&self) -> String {
        let mut json = String::from(r#"{"asset":{"version":"2.0","generator":"landform"},"scene":0,"#);
        if self.nodes.count == 0 {
            // glTF allows no empty array, and no empty buffer.
            return json + r#""scenes":[{}]}"#;
        }
        // glTF's default material is a metal.
        let material = json!({ "name": "ground", "pbrMetallicRoughness": { "metallicFactor": 0 } });
        json += &format!(r#""scenes":[{{"nodes":[{}]}}],"#, self.scene_nodes.text);
        json += &format!(r#""nodes":[{}],"#, self.nodes.text);
        json += &format!(r#""meshes":[{}],"#, self.meshes.text);
        json += &format!(r#""accessors":[{}],"#, self.accessors.text);
        json += &format!(r#""bufferViews":[{}],"#, self.buffer_views.text);
        json += &format!(r#""materials":[{material}],"#);
        json += &format!(r#""buffers":[{{"byteLength":{}}}]"#, self.binary_bytes);
        json + "}"
    }
}

impl Encoder for Glb {
    fn add(&mut self, chunk: &Chunk, _file: &mut dyn Write) -> io::Result<()> {
        let attributes = self.add_vertices(&chunk.mesh)?;
        let indices = self.add_indices(&chunk.mesh)?;
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": 0 });
        let mesh_index = self.meshes.push(json!({ "primitives": [primitive] }));

        let scale = [chunk.voxel; 3];
        let node_index = self.nodes.push(json!({
            "name": chunk_name(&chunk.key),
            "mesh": mesh_index,
            "translation": chunk.origin.to_array(),
            "scale": scale,
        }));
        self.scene_nodes.push(node_index.into());

        if self.chunk_bytes() > MAX_BYTES {
            return Err(io::Error::other(TooLarge { limit: "4 GiB for a GLB" }));
        }
        Ok(())
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        let mut json = self.json().into_bytes();
        json.resize(json.len().next_multiple_of(SECTION_ALIGNMENT), b' ');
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
    use crate::grid::{ChunkKey, ChunkLayout};
    use crate::mesh::{Indices, Vertex};
    use glam::IVec3;

    #[test]
    fn a_file_that_would_pass_4_gib_is_refused() {
        let quad = Mesh { vertices: vec![Vertex::default(); 4], indices: Indices::U16(vec![0, 1, 2, 0, 2, 3]) };
        let layout = ChunkLayout { cells: 16, ..Default::default() };
        let chunk = Chunk::new(layout, ChunkKey::new(0, IVec3::ZERO), quad);
        // One more chunk fits, but not two.
        let mut glb = Glb { binary_bytes: MAX_BYTES - 1000, ..Glb::new(Path::new("."), false) };

        assert!(glb.add(&chunk, &mut io::sink()).is_ok());
        assert!(glb.add(&chunk, &mut io::sink()).unwrap_err().downcast::<TooLarge>().is_ok());
    }
}
