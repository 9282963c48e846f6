//! Reads a user's GLB as a model, with the `gltf` crate.
//!
//! An instance is transformed before its node is, so a model cannot keep its own nodes. Their transforms are applied
//! to its vertices instead. Materials and textures are kept as they are, and skins and animations are left out.

use super::{Model, ModelImage, ModelPart};
use crate::assets::files::damaged;
use glam::{Mat3, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Glb, Primitive, Semantic};
use serde_json::Value;
use std::io::Read;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// The most vertices and indices together, with a mesh counted once for each node that uses it.
const MAX_ELEMENTS: usize = 1 << 24;
/// The most sets of texture coordinates in a mesh. They may all share their bytes, so the file's size is no bound.
const MAX_TEXTURE_SETS: u32 = 8;
/// The magic, the version and the file's length, as a u32 each.
const HEADER_BYTES: usize = 12;

impl Model {
    /// Reads the default scene of a GLB. The error is a plain sentence.
    pub fn from_glb(file: impl Read) -> Result<Self, String> {
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err("it is past the limit of 256 MiB for a model".into());
        }
        if !bytes.starts_with(b"glTF") {
            return Err("it is not a GLB; export the model as glTF Binary".into());
        }
        let stated_length = bytes.get(HEADER_BYTES - size_of::<u32>()..HEADER_BYTES);
        if stated_length != Some(&(bytes.len() as u32).to_le_bytes()) {
            return Err(damaged("its length is not the one in its header"));
        }

        let glb = Glb::from_slice(&bytes).map_err(damaged)?;
        let json: Value = serde_json::from_slice(&glb.json).map_err(damaged)?;
        let document = validate(&glb.json)?;
        let buffer = glb.bin.as_deref().unwrap_or_default();
        let list = |key: &str| json[key].as_array().cloned().unwrap_or_default();
        Ok(Self {
            parts: read_scene(&document, buffer)?,
            materials: list("materials"),
            textures: list("textures"),
            samplers: list("samplers"),
            images: read_images(list("images"), &document, buffer)?,
            extensions: document.extensions_used().map(String::from).collect(),
        })
    }
}

fn validate(json: &[u8]) -> Result<Document, String> {
    let mut root = gltf::json::Root::from_slice(json).map_err(damaged)?;
    // Extensions of materials and textures are passed on unread. Any other may change what the geometry means.
    let is_passed_on = |name: &str| name.starts_with("KHR_materials_") || name == "KHR_texture_transform";
    if let Some(name) = root.extensions_required.iter().find(|name| !is_passed_on(name)) {
        return Err(format!("it needs the extension {}; export it without compression", name.escape_debug()));
    }
    root.extensions_required.clear();
    if root.buffers.iter().any(|buffer| buffer.uri.is_some()) {
        return Err("it keeps data in another file; export it as one GLB".into());
    }
    // The crate's own check reads the positions' accessor before it has checked that index.
    let mut attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|part| part.attributes.values());
    if attributes.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(damaged("an attribute has no accessor"));
    }
    Document::from_json(root).map_err(damaged)
}

fn read_scene(document: &Document, buffer: &[u8]) -> Result<Vec<ModelPart>, String> {
    let scene = document.default_scene().or(document.scenes().next()).ok_or("it has no scene")?;
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let mut is_visited = vec![false; document.nodes().len()];
    let mut elements_left = MAX_ELEMENTS;
    let mut parts = Vec::new();

    while let Some((node, parent_transform)) = pending.pop() {
        if std::mem::replace(&mut is_visited[node.index()], true) {
            return Err(damaged("its nodes do not form a tree"));
        }
        let transform = parent_transform * Mat4::from_cols_array_2d(&node.transform().matrix());
        pending.extend(node.children().map(|child| (child, transform)));

        let primitives = node.mesh().into_iter().flat_map(|mesh| mesh.primitives());
        for primitive in primitives.filter(|primitive| primitive.mode() == Mode::Triangles) {
            check_accessors(&primitive, buffer.len(), &mut elements_left)?;
            let mut part = read_part(&primitive, buffer).ok_or_else(|| damaged("a mesh's data do not fit together"))?;
            part.transform(transform)?;
            parts.push(part);
        }
    }
    if parts.is_empty() {
        return Err("its scene has no triangles".into());
    }
    Ok(parts)
}

/// Refuses the accessors that the crate's readers would panic on, and counts the rest against the limit.
fn check_accessors(primitive: &Primitive, buffer_bytes: usize, elements_left: &mut usize) -> Result<(), String> {
    use DataType::{F32, U8, U16, U32};
    use Dimensions::{Scalar, Vec2, Vec3, Vec4};

    let is_sound = |accessor: &Accessor, types: &[DataType], dimensions: &[Dimensions]| {
        let fits = accessor.view().is_some_and(|view| {
            let has_room = view.stride().is_none_or(|stride| stride >= accessor.size());
            has_room && view.offset().max(view.length()).max(accessor.offset()) <= buffer_bytes
        });
        let has_type = types.contains(&accessor.data_type()) && dimensions.contains(&accessor.dimensions());
        fits && has_type && accessor.sparse().is_none() && (1..=buffer_bytes).contains(&accessor.count())
    };
    let attribute_is_sound = |(semantic, accessor)| match semantic {
        Semantic::Positions | Semantic::Normals => is_sound(&accessor, &[F32], &[Vec3]),
        Semantic::Colors(_) => is_sound(&accessor, &[F32, U8, U16], &[Vec3, Vec4]),
        Semantic::TexCoords(_) => is_sound(&accessor, &[F32, U8, U16], &[Vec2]),
        _ => true,
    };
    let indices_are_sound = primitive.indices().is_none_or(|indices| is_sound(&indices, &[U8, U16, U32], &[Scalar]));
    if !indices_are_sound || !primitive.attributes().all(attribute_is_sound) {
        return Err(damaged("an accessor is sparse, empty, or of the wrong type"));
    }

    if primitive.get(&Semantic::TexCoords(MAX_TEXTURE_SETS)).is_some() {
        return Err(format!("a mesh is past the limit of {MAX_TEXTURE_SETS} sets of texture coordinates"));
    }
    for accessor in primitive.get(&Semantic::Positions).into_iter().chain(primitive.indices()) {
        let left = elements_left.checked_sub(accessor.count());
        *elements_left = left.ok_or("it is past the limit of 2^24 vertices and indices for a model")?;
    }
    Ok(())
}

fn read_part(primitive: &Primitive, buffer: &[u8]) -> Option<ModelPart> {
    let reader = primitive.reader(|_| Some(buffer));
    let positions: Vec<[f32; 3]> = reader.read_positions()?.collect();
    let vertex_count = positions.len();
    let texture_sets = (0..).map_while(|set| reader.read_tex_coords(set));
    let part = ModelPart {
        positions,
        normals: reader.read_normals().into_iter().flatten().collect(),
        colors: reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32()).collect(),
        texture_coordinates: texture_sets.map(|set| set.into_f32().collect()).collect(),
        indices: match primitive.indices() {
            Some(_) => reader.read_indices()?.into_u32().collect(),
            None => (0..vertex_count as u32).collect(),
        },
        material: primitive.material().index(),
    };

    let mut lengths = part.texture_coordinates.iter().map(Vec::len).chain([part.normals.len(), part.colors.len()]);
    let is_consistent = lengths.all(|length| length == 0 || length == vertex_count)
        && part.indices.len().is_multiple_of(3)
        && part.indices.iter().all(|&index| (index as usize) < vertex_count);
    is_consistent.then_some(part)
}

impl ModelPart {
    fn transform(&mut self, transform: Mat4) -> Result<(), String> {
        for position in &mut self.positions {
            *position = transform.transform_point3(Vec3::from(*position)).into();
        }
        if !self.positions.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return Err(damaged("a vertex is not finite"));
        }
        let normal_transform = Mat3::from_mat4(transform).inverse().transpose();
        for normal in &mut self.normals {
            *normal = (normal_transform * Vec3::from(*normal)).normalize_or(Vec3::Y).into();
        }
        // A mirror image turns the triangles inside out.
        if transform.determinant() < 0.0 {
            for triangle in self.indices.chunks_mut(3) {
                triangle.swap(1, 2);
            }
        }
        Ok(())
    }
}

fn read_images(mut images: Vec<Value>, document: &Document, buffer: &[u8]) -> Result<Vec<ModelImage>, String> {
    let mut contents = Vec::new();
    for json in &mut images {
        contents.push(take_buffer_view(json, document, buffer)?);
    }
    // Many images may name the same bytes, and each gets its own copy.
    let total_bytes: u64 = contents.iter().map(|bytes| bytes.len() as u64).sum();
    if total_bytes > MAX_FILE_BYTES {
        return Err("its images are past the limit of 256 MiB for a model".into());
    }
    Ok(images.into_iter().zip(contents).map(|(json, bytes)| ModelImage { json, bytes: bytes.to_vec() }).collect())
}

/// Removes the `bufferView` from an image's JSON, and gives its bytes. An image in a `data:` URI has none.
fn take_buffer_view<'a>(json: &mut Value, document: &Document, buffer: &'a [u8]) -> Result<&'a [u8], String> {
    if json["uri"].as_str().is_some_and(|uri| uri.starts_with("data:")) {
        return Ok(&[]);
    }
    let index = json.as_object_mut().and_then(|image| image.remove("bufferView")?.as_u64());
    let view = index.and_then(|index| document.views().nth(index as usize));
    let view = view.ok_or("a texture is in another file; export the model with its images embedded")?;
    let bytes = buffer.get(view.offset()..).and_then(|rest| rest.get(..view.length()));
    bytes.ok_or_else(|| damaged("an image lies past its end"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const BUFFER_BYTES: usize = 1 << 20;

    /// A GLB of one triangle, whose images and sets of texture coordinates all read the same bytes.
    fn triangle(images: usize, texture_sets: u32) -> Vec<u8> {
        let mut attributes = json!({ "POSITION": 0 });
        for set in 0..texture_sets {
            attributes[format!("TEXCOORD_{set}")] = 1.into();
        }
        let zero = [0.0; 3];
        let image = json!({ "bufferView": 0, "mimeType": "image/png" });
        let json = json!({
            "asset": { "version": "2.0" },
            "buffers": [{ "byteLength": BUFFER_BYTES }],
            "bufferViews": [{ "buffer": 0, "byteLength": BUFFER_BYTES }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": zero, "max": zero },
                { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" },
            ],
            "images": vec![image; images],
            "meshes": [{ "primitives": [{ "attributes": attributes }] }],
            "nodes": [{ "mesh": 0 }],
            "scenes": [{ "nodes": [0] }],
        });
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = Glb { header, json: json.to_string().into_bytes().into(), bin: Some(vec![0; BUFFER_BYTES].into()) };
        glb.to_vec().unwrap()
    }

    #[test]
    fn bytes_that_are_shared_count_for_each_use() {
        let model = Model::from_glb(triangle(2, 8).as_slice()).unwrap();
        assert_eq!(model.images[1].bytes.len(), BUFFER_BYTES);
        assert_eq!(model.parts[0].texture_coordinates.len(), 8);

        for (images, texture_sets, phrase) in [(257, 0, "limit of 256 MiB"), (1, 9, "limit of 8 sets")] {
            let error = Model::from_glb(triangle(images, texture_sets).as_slice()).err().unwrap();
            assert!(error.contains(phrase), "`{phrase}` is not in: {error}");
        }
    }
}
