//! Reads what the tests ask of a GLB file.

use landform::glam::DVec3;
use serde_json::Value;

/// The file's header, and then that of its first chunk, which is the JSON.
const JSON_START: usize = 20;
const CHUNK_HEADER_BYTES: usize = 8;
const UNSIGNED_SHORT: u64 = 5123;

pub struct Glb {
    pub json: Value,
    binary: Vec<u8>,
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

impl Glb {
    pub fn parse(bytes: &[u8]) -> Self {
        let json_length: u32 = bytemuck::pod_read_unaligned(&bytes[12..16]);
        let (json, rest) = bytes[JSON_START..].split_at(json_length as usize);
        Self { json: serde_json::from_slice(json).unwrap(), binary: rest[CHUNK_HEADER_BYTES..].to_vec() }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Value> {
        self.json["nodes"].as_array().unwrap().iter()
    }

    /// The first primitive of a node's mesh.
    pub fn primitive(&self, node: &Value) -> &Value {
        &self.json["meshes"][index(&node["mesh"])]["primitives"][0]
    }

    /// The elements of the accessor with this index.
    pub fn elements<T: bytemuck::Pod>(&self, accessor: &Value) -> Vec<T> {
        let accessor = &self.json["accessors"][index(accessor)];
        let view = &self.json["bufferViews"][index(&accessor["bufferView"])];
        let start = index(&view["byteOffset"]) + index(&accessor["byteOffset"]);
        let stride = index(&view["byteStride"]).max(size_of::<T>());
        let read = |element| bytemuck::pod_read_unaligned(&self.binary[start + element * stride..][..size_of::<T>()]);
        (0..index(&accessor["count"])).map(read).collect()
    }

    /// The corners of the triangles that have the material with this name, in metres.
    pub fn triangles(&self, material: &str) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        for node in self.nodes().filter(|node| node["mesh"].is_u64()) {
            let primitive = self.primitive(node);
            if self.json["materials"][index(&primitive["material"])]["name"] != material {
                continue;
            }
            let vector = |key: &str| serde_json::from_value(node[key].clone()).ok().map(DVec3::from_array);
            let (translation, scale) =
                (vector("translation").unwrap_or_default(), vector("scale").unwrap_or(DVec3::ONE));
            let positions = self.elements::<[f32; 3]>(&primitive["attributes"]["POSITION"]);
            let corner = |vertex: u32| translation + scale * DVec3::from(positions[vertex as usize].map(f64::from));
            triangles.extend(self.indices(primitive).as_chunks().0.iter().map(|indices| indices.map(corner)));
        }
        triangles
    }

    fn indices(&self, primitive: &Value) -> Vec<u32> {
        let accessor = &primitive["indices"];
        if self.json["accessors"][index(accessor)]["componentType"] == UNSIGNED_SHORT {
            self.elements::<u16>(accessor).into_iter().map(u32::from).collect()
        } else {
            self.elements(accessor)
        }
    }

    /// The number of objects that `EXT_mesh_gpu_instancing` places.
    pub fn instance_count(&self) -> usize {
        let accessors =
            self.nodes().map(|node| &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"]);
        accessors.filter(|accessor| accessor.is_u64()).map(|accessor| self.elements::<[f32; 3]>(accessor).len()).sum()
    }
}
