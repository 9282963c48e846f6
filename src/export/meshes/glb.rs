//! Binary glTF, with a node for each chunk. Vertices keep their small local coordinates.

use super::encoder::{Encoder, Spool, TooLarge, name};
use crate::mesh::Chunk;
use glam::Vec3;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34_962;
const INDEX_BUFFER: u32 = 34_963;
/// Of 4 GiB, less room for the headers and the JSON that belongs to no chunk.
const MAX_BYTES: u64 = u32::MAX as u64 - 1024;

pub fn start(folder: &Path, has_materials: bool) -> Box<dyn Encoder> {
    Box::new(Glb::new(folder, has_materials))
}

struct Glb {
    binary: Spool,
    binary_bytes: u64,
    has_materials: bool,
    roots: List,
    nodes: List,
    meshes: List,
    accessors: List,
    views: List,
}

/// A JSON array, kept as text because that is a tenth of the size.
#[derive(Default)]
struct List {
    text: String,
    count: usize,
}

impl List {
    /// Gives the item's index.
    fn push(&mut self, item: Value) -> usize {
        self.text.extend([if self.count == 0 { "" } else { "," }, &item.to_string()]);
        self.count += 1;
        self.count - 1
    }
}

impl Glb {
    fn new(folder: &Path, has_materials: bool) -> Self {
        let [roots, nodes, meshes, accessors, views] = Default::default();
        Self { binary: Spool::new(folder), binary_bytes: 0, has_materials, roots, nodes, meshes, accessors, views }
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> io::Result<usize> {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.binary_bytes.into(), bytes.len().into());
        self.binary_bytes += bytes.len() as u64;
        self.binary.0.write_all(bytes).map(|()| self.views.push(view))
    }

    fn json(&self) -> String {
        let asset = r#""asset":{"version":"2.0","generator":"landform"},"scene":0"#;
        if self.nodes.count == 0 {
            return format!(r#"{{{asset},"scenes":[{{}}]}}"#);
        }
        // glTF's default material is a metal.
        let material = json!({ "name": "ground", "pbrMetallicRoughness": { "metallicFactor": 0 } });
        let lists = [
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("accessors", &self.accessors),
            ("bufferViews", &self.views),
        ];
        let lists = lists.map(|(name, list)| format!(r#""{name}":[{}]"#, list.text)).join(",");
        let (roots, bytes) = (&self.roots.text, self.binary_bytes);
        format!(
            r#"{{{asset},"scenes":[{{"nodes":[{roots}]}}],{lists},"materials":[{material}],"buffers":[{{"byteLength":{bytes}}}]}}"#
        )
    }
}

impl Encoder for Glb {
    fn add(&mut self, chunk @ Chunk { origin, voxel, mesh, .. }: &Chunk, _: &mut dyn Write) -> io::Result<()> {
        let floats = 6 + usize::from(self.has_materials);
        let mut vertices = Vec::with_capacity(floats * mesh.vertices.len());
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        for vertex in &mesh.vertices {
            vertices.extend([vertex.position, vertex.normal].as_flattened());
            vertices.extend(self.has_materials.then_some(vertex.material as f32));
            (min, max) = (min.min(vertex.position.into()), max.max(vertex.position.into()));
        }
        let view =
            self.view(bytemuck::cast_slice(&vertices), json!({ "target": VERTEX_BUFFER, "byteStride": 4 * floats }))?;
        let attribute = |first: usize, kind: &str| json!({ "bufferView": view, "byteOffset": 4 * first, "componentType": FLOAT, "count": mesh.vertices.len(), "type": kind });
        let mut position = attribute(0, "VEC3");
        (position["min"], position["max"]) = (json!(min.to_array()), json!(max.to_array()));
        let mut attributes =
            json!({ "POSITION": self.accessors.push(position), "NORMAL": self.accessors.push(attribute(3, "VEC3")) });
        if self.has_materials {
            attributes["_MATERIAL"] = self.accessors.push(attribute(6, "SCALAR")).into();
        }
        // Triangles come in pairs, so even short indices end on a whole word.
        let view = self.view(mesh.indices.as_bytes(), json!({ "target": INDEX_BUFFER }))?;
        let (kind, count) =
            (if mesh.indices.width() == 2 { UNSIGNED_SHORT } else { UNSIGNED_INT }, 3 * mesh.triangle_count());
        let indices =
            self.accessors.push(json!({ "bufferView": view, "componentType": kind, "count": count, "type": "SCALAR" }));
        let mesh = self
            .meshes
            .push(json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }] }));
        let (name, scale) = (name(chunk), [voxel; 3]);
        self.roots.push(
            self.nodes
                .push(json!({ "name": name, "mesh": mesh, "translation": origin.to_array(), "scale": scale }))
                .into(),
        );

        let lists = [&self.roots, &self.nodes, &self.meshes, &self.accessors, &self.views];
        match self.binary_bytes + lists.iter().map(|list| list.text.len() as u64).sum::<u64>() {
            ..=MAX_BYTES => Ok(()),
            _ => Err(io::Error::other(TooLarge("4 GiB for a GLB"))),
        }
    }

    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()> {
        let mut json = self.json().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let binary_header = if self.binary_bytes > 0 {
            [(self.binary_bytes as u32).to_le_bytes(), *b"BIN\0"].concat()
        } else {
            Vec::new()
        };
        let total = (20 + json.len() + binary_header.len()) as u32 + self.binary_bytes as u32;
        let header = [*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), (json.len() as u32).to_le_bytes(), *b"JSON"];
        [header.as_flattened(), &json, &binary_header].into_iter().try_for_each(|part| file.write_all(part))?;
        self.binary.copy_to(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mesh::{Indices, Mesh, Vertex};

    #[test]
    fn a_file_that_would_pass_4_gib_is_refused() {
        let mesh = Mesh { vertices: vec![Vertex::default(); 4], indices: Indices::U16(vec![0, 1, 2, 0, 2, 3]) };
        let chunk = Chunk::new(
            crate::grid::ChunkLayout { cells: 16, ..Default::default() },
            crate::ChunkKey::new(0, glam::IVec3::ZERO),
            mesh,
        );
        let mut glb = Glb { binary_bytes: MAX_BYTES - 1000, ..Glb::new(Path::new("."), false) };
        assert!(glb.add(&chunk, &mut io::sink()).is_ok());
        assert!(glb.add(&chunk, &mut io::sink()).unwrap_err().downcast::<TooLarge>().is_ok());
    }
}
