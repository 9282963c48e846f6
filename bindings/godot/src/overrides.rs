//! The properties that depend on the graph: `seed`, `params/NAME`, `scatter/NAME/distance` and `scatter/NAME/mesh`.
//!
//! Each shows the graph's own value until it is set to another, which is then an *override*. A scene stores only the
//! overrides, so all the others follow the graph's file when that changes.

use godot::classes::Mesh;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use landform::{Error, Graph, Result};
use std::collections::BTreeMap;

const SEED: &str = "seed";
const PARAM_PREFIX: &str = "params/";
const SCATTER_PREFIX: &str = "scatter/";
/// How far a layer's objects are shown by default, in its spacings.
const DEFAULT_DISTANCE_IN_SPACINGS: f64 = 80.0;

/// How one scatter layer is shown.
#[derive(Clone, PartialEq)]
pub struct LayerSettings {
    pub name: String,
    pub distance: f64,
    /// It takes the place of the layer's model.
    pub mesh: Option<Gd<Mesh>>,
}

/// The values that have been set, by their properties' names. A scene may set them before the graph is there.
#[derive(Default)]
pub struct Overrides(BTreeMap<String, Variant>);

impl Overrides {
    pub fn is_property(name: &str) -> bool {
        name == SEED || name.starts_with(PARAM_PREFIX) || name.starts_with(SCATTER_PREFIX)
    }

    pub fn get(&self, name: &str, graph: Option<&Graph>) -> Option<Variant> {
        self.0.get(name).cloned().or_else(|| default_value(name, graph?))
    }

    /// Null, or the graph's own value, ends an override. It returns whether there is such a property.
    pub fn set(&mut self, name: &str, value: Variant, graph: Option<&Graph>) -> bool {
        let default = graph.and_then(|graph| default_value(name, graph));
        if !Self::is_property(name) || (graph.is_some() && default.is_none()) {
            return false;
        }
        if value.is_nil() || default.as_ref() == Some(&value) {
            self.0.remove(name);
        } else {
            self.0.insert(name.into(), value);
        }
        true
    }

    /// Ends the overrides that shape the ground.
    pub fn clear_seed_and_params(&mut self) {
        self.0.retain(|name, _| name.starts_with(SCATTER_PREFIX));
    }

    pub fn property_list(&self, graph: Option<&Graph>) -> Vec<PropertyInfo> {
        let Some(graph) = graph else {
            // While the graph is broken, saving the scene must not lose them.
            let stored = |(name, value): (&String, &Variant)| property(name, value, PropertyUsageFlags::STORAGE);
            return self.0.iter().map(stored).collect();
        };
        let describe = |(name, default): (String, Variant)| {
            let is_stored = self.0.contains_key(&name);
            property(&name, &default, if is_stored { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR })
        };
        let end_of_last_group = PropertyInfo::new_group("", "");
        std::iter::once(end_of_last_group).chain(defaults(graph).into_iter().map(describe)).collect()
    }

    /// A graph with the seed and the params that are overridden. Those that it does not have are ignored.
    pub fn apply_to(&self, original: &Graph) -> Result<Graph> {
        let mut params = Vec::new();
        for (name, _) in original.params() {
            if let Some(value) = self.0.get(&param_property(name)) {
                let components = to_components(value).ok_or_else(|| wrong_type(name, "a number or a vector", value))?;
                params.push((name, components));
            }
        }
        let mut graph = original.clone();
        graph.set_params(params.iter().map(|(name, components)| (*name, components.as_slice())))?;
        if let Some(seed) = self.0.get(SEED) {
            graph.set_seed(seed.try_to().map_err(|_| wrong_type(SEED, "an int", seed))?)?;
        }
        Ok(graph)
    }

    pub fn layers(&self, graph: &Graph) -> Vec<LayerSettings> {
        let settings_of = |layer: &str| {
            let distance = self.0.get(&distance_property(layer)).and_then(|value| value.try_to_relaxed().ok());
            // A NaN would never equal the last frame's settings.
            let distance = distance.filter(|metres: &f64| !metres.is_nan());
            LayerSettings {
                name: layer.into(),
                distance: distance.unwrap_or_else(|| default_distance(graph, layer)),
                mesh: self.0.get(&mesh_property(layer)).and_then(|value| value.try_to().ok()),
            }
        };
        graph.scatter_layers().map(settings_of).collect()
    }
}

pub fn default_value(name: &str, graph: &Graph) -> Option<Variant> {
    defaults(graph).into_iter().find(|(known, _)| known == name).map(|(_, value)| value)
}

/// The name and the graph's own value of each property.
fn defaults(graph: &Graph) -> Vec<(String, Variant)> {
    let mut properties = vec![(SEED.into(), graph.seed().to_variant())];
    for (name, components) in graph.params() {
        properties.push((param_property(name), to_variant(components)));
    }
    for layer in graph.scatter_layers() {
        properties.push((distance_property(layer), default_distance(graph, layer).to_variant()));
        properties.push((mesh_property(layer), Variant::nil()));
    }
    properties
}

fn param_property(param: &str) -> String {
    format!("{PARAM_PREFIX}{param}")
}

fn distance_property(layer: &str) -> String {
    format!("{SCATTER_PREFIX}{layer}/distance")
}

fn mesh_property(layer: &str) -> String {
    format!("{SCATTER_PREFIX}{layer}/mesh")
}

fn default_distance(graph: &Graph, layer: &str) -> f64 {
    DEFAULT_DISTANCE_IN_SPACINGS * graph.scatter_spacing(layer).unwrap_or(0.0)
}

/// Describes a property that has the type of `value`. Only a mesh can be null.
fn property(name: &str, value: &Variant, usage: PropertyUsageFlags) -> PropertyInfo {
    let info = match value.get_type() {
        VariantType::NIL | VariantType::OBJECT => PropertyInfo::new_export::<Option<Gd<Mesh>>>(name),
        variant_type => PropertyInfo { variant_type, ..PropertyInfo::new_export::<f64>(name) },
    };
    PropertyInfo { usage, ..info }
}

fn to_variant(components: &[f64]) -> Variant {
    let single: Vec<f32> = components.iter().map(|&component| component as f32).collect();
    match single[..] {
        [x, y] => Vector2::new(x, y).to_variant(),
        [x, y, z] => Vector3::new(x, y, z).to_variant(),
        [x, y, z, w] => Vector4::new(x, y, z, w).to_variant(),
        _ => components[0].to_variant(),
    }
}

fn to_components(value: &Variant) -> Option<Vec<f64>> {
    let widen = |components: &[f32]| components.iter().copied().map(f64::from).collect();
    Some(match value.get_type() {
        VariantType::VECTOR2 => widen(&value.to::<Vector2>().to_array()),
        VariantType::VECTOR3 => widen(&value.to::<Vector3>().to_array()),
        VariantType::VECTOR4 => widen(&value.to::<Vector4>().to_array()),
        _ => vec![value.try_to_relaxed().ok()?],
    })
}

fn wrong_type(name: &str, expected: &str, value: &Variant) -> Error {
    Error::Input(format!("`{name}` must be {expected}, but is {value}"))
}
