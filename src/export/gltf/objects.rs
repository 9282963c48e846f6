//! Adds scattered objects to a GLB: each layer's model once, and a node for each patch.

use super::document::{ARRAY_BUFFER, Document};
use crate::assets::{Model, ModelPart, Shared};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::mesh::Indices;
use crate::scatter::{Object, ObjectPatch};
use serde_json::{Value, json};
use std::io;
use std::path::Path;

const INSTANCING_EXTENSION: &str = "EXT_mesh_gpu_instancing";

/// How a patch's node holds its objects.
#[derive(Clone, Copy)]
pub enum Instancing {
    /// As arrays of transforms, with `EXT_mesh_gpu_instancing`.
    Extension,
    /// As a child node each, for importers that ignore that extension.
    Nodes,
}

#[derive(Clone)]
pub struct ObjectWriter {
    instancing: Instancing,
    layers: Vec<Layer>,
}

#[derive(Clone)]
struct Layer {
    name: String,
    model: Shared<Model>,
    /// The index of the model's mesh, once it is in the document.
    mesh: Option<usize>,
    /// The number of its patches in the document.
    patch_count: usize,
}

impl ObjectWriter {
    /// A writer for one document.
    pub fn new(graph: &Graph, instancing: Instancing) -> Self {
        let layers = graph.scatter().iter().map(|layer| Layer {
            name: layer.name.clone(),
            model: layer.model.clone(),
            mesh: None,
            patch_count: 0,
        });
        Self { instancing, layers: layers.collect() }
    }

    pub fn add(&mut self, document: &mut Document, patch: &ObjectPatch) -> io::Result<()> {
        let layer = self.layers.iter_mut().find(|layer| layer.name == patch.layer).expect("it is the graph's patch");
        let mesh = match layer.mesh {
            Some(mesh) => mesh,
            None => *layer.mesh.insert(add_model(document, &layer.name, &layer.model)?),
        };
        let name = format!("{}_{}", layer.name, layer.patch_count);
        layer.patch_count += 1;

        let mut node = json!({ "name": name, "translation": patch.origin.to_array() });
        let translation = |object: &Object| (object.position - patch.origin).as_vec3().to_array();
        let rotation = |object: &Object| object.rotation.to_array();
        let scale = |object: &Object| [object.scale; 3];
        let objects = || patch.objects.iter();
        match self.instancing {
            Instancing::Extension => {
                let attributes = json!({
                    "TRANSLATION": document.add_vectors(&objects().map(translation).collect::<Vec<_>>(), json!({}))?,
                    "ROTATION": document.add_vectors(&objects().map(rotation).collect::<Vec<_>>(), json!({}))?,
                    "SCALE": document.add_vectors(&objects().map(scale).collect::<Vec<_>>(), json!({}))?,
                });
                node["mesh"] = mesh.into();
                node["extensions"] = json!({ INSTANCING_EXTENSION: { "attributes": attributes } });
                document.extensions_used.insert(INSTANCING_EXTENSION.into());
            }
            Instancing::Nodes => {
                let add_child = |object: &Object| {
                    document.nodes.push(json!({
                        "name": format!("{}_{}", layer.name, object.id),
                        "mesh": mesh,
                        "translation": translation(object),
                        "rotation": rotation(object),
                        "scale": scale(object),
                    }))
                };
                node["children"] = objects().map(add_child).collect();
            }
        }
        document.add_root(node);
        document.check_size()
    }
}

impl Graph {
    /// A scatter layer's model as a GLB file with one mesh, for an engine to draw the layer's objects with.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the graph has no such layer.
    pub fn scatter_model(&self, layer: &str) -> Result<Vec<u8>> {
        let Some(layer) = self.scatter_layer(layer) else {
            return Err(Error::Input(format!("the graph has no scatter layer `{}`", layer.escape_debug())));
        };
        let folder = std::env::temp_dir();
        model_as_glb(&layer.name, &layer.model, &folder).map_err(|error| Error::Write(folder, error))
    }
}

/// A large model passes through a temporary file in `folder`.
fn model_as_glb(name: &str, model: &Model, folder: &Path) -> io::Result<Vec<u8>> {
    let mut document = Document::new(folder);
    let mesh = add_model(&mut document, name, model)?;
    document.add_root(json!({ "name": name, "mesh": mesh }));
    let mut glb = Vec::new();
    document.write_to(&mut glb)?;
    Ok(glb)
}

/// Adds a model with all that it refers to, and returns the index of its mesh.
fn add_model(document: &mut Document, name: &str, model: &Model) -> io::Result<usize> {
    let first_material = add_materials(document, model)?;
    let mut plain_material = None;
    let mut primitives = Vec::new();
    for part in &model.parts {
        let material = match part.material {
            Some(index) => first_material + index,
            None => *plain_material.get_or_insert_with(|| document.add_plain_material(name)),
        };
        let attributes = add_attributes(document, part)?;
        let indices = document.add_indices(&Indices::narrowest(&part.indices, part.positions.len()))?;
        primitives.push(json!({ "attributes": attributes, "indices": indices, "material": material }));
    }
    Ok(document.meshes.push(json!({ "name": name, "primitives": primitives })))
}

fn add_attributes(document: &mut Document, part: &ModelPart) -> io::Result<Value> {
    let view = || json!({ "target": ARRAY_BUFFER });
    let positions = document.add_buffer_view(bytemuck::cast_slice(&part.positions), view())?;
    let mut attributes =
        json!({ "POSITION": document.add_position_accessor(positions, part.positions.iter().copied()) });
    if !part.normals.is_empty() {
        attributes["NORMAL"] = document.add_vectors(&part.normals, view())?;
    }
    if !part.colors.is_empty() {
        attributes["COLOR_0"] = document.add_vectors(&part.colors, view())?;
    }
    for (set, coordinates) in part.texture_coordinates.iter().enumerate() {
        attributes[format!("TEXCOORD_{set}")] = document.add_vectors(coordinates, view())?;
    }
    Ok(attributes)
}

/// Copies a model's materials and textures, with their indices moved on. It returns the index of the first material.
fn add_materials(document: &mut Document, model: &Model) -> io::Result<usize> {
    let first_image = document.images.next_index();
    for image in &model.images {
        let mut json = image.json.clone();
        if !image.bytes.is_empty() {
            json["bufferView"] = document.add_buffer_view(&image.bytes, json!({}))?.into();
        }
        document.images.push(json);
    }
    let first_sampler = document.samplers.next_index();
    for sampler in &model.samplers {
        document.samplers.push(sampler.clone());
    }
    let first_texture = document.textures.next_index();
    for mut texture in model.textures.iter().cloned() {
        shift_indices(&mut texture, "source", first_image);
        shift_indices(&mut texture, "sampler", first_sampler);
        document.textures.push(texture);
    }
    let first_material = document.materials.next_index();
    for mut material in model.materials.iter().cloned() {
        // Within a material and its extensions, only a reference to a texture has an `index`.
        shift_indices(&mut material, "index", first_texture);
        document.materials.push(material);
    }
    document.extensions_used.extend(model.extensions.iter().cloned());
    Ok(first_material)
}

/// Adds to the number under each `key`, at any depth of an object.
fn shift_indices(json: &mut Value, key: &str, shift: usize) {
    for (own_key, value) in json.as_object_mut().into_iter().flatten() {
        match value.as_u64() {
            Some(index) if own_key == key => *value = index.saturating_add(shift as u64).into(),
            _ if own_key == "extras" => {}
            _ => shift_indices(value, key, shift),
        }
    }
}
