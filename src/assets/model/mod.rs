//! The model of a scatter layer's objects: one of a few built-in shapes, or the user's GLB.
//!
//! A model is in metres with +y up, and stands on its origin.

mod built_in;
mod glb;

use serde_json::Value;

#[derive(Default)]
pub struct Model {
    pub parts: Vec<ModelPart>,
    /// The JSON of a GLB's materials, and of what those refer to by index.
    pub materials: Vec<Value>,
    pub textures: Vec<Value>,
    pub samplers: Vec<Value>,
    pub images: Vec<ModelImage>,
    /// The glTF extensions that those may use.
    pub extensions: Vec<String>,
}

/// Triangles that share a material. Each list of attributes is as long as `positions`, or else is empty.
#[derive(Default)]
pub struct ModelPart {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Red, green, blue and alpha, in linear light.
    pub colors: Vec<[f32; 4]>,
    /// Each set of texture coordinates.
    pub texture_coordinates: Vec<Vec<[f32; 2]>>,
    pub indices: Vec<u32>,
    /// An index into [`Model::materials`].
    pub material: Option<usize>,
}

pub struct ModelImage {
    /// The image's JSON, without its `bufferView`.
    pub json: Value,
    /// The contents of that view. They are empty if the JSON holds the image itself, as a `data:` URI.
    pub bytes: Vec<u8>,
}
