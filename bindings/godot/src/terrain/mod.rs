//! The `LandformTerrain` node: its properties, its signals and its problems.
//!
//! `loading` keeps its world up to date, `frame` shows that world, and `methods` has what scripts can do to it.

mod frame;
mod loading;
mod methods;

use crate::bodies::Bodies;
use crate::files;
use crate::overrides::{self, Overrides};
use crate::source::{BackendChoice, Source, WorldSettings};
use crate::vectors::to_landform;
use crate::view::{OldView, View, ViewSettings};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D, Material};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use landform::glam::DVec3;
use landform::{Error, Result};
use std::time::SystemTime;

/// Terrain from a landform graph or world. It is made around the camera while the game or the editor runs.
///
/// The graph's seed, its params and its scatter layers are properties too, such as `params/peak`. Set one to `null` to
/// go back to the graph's own value. All positions are global, and all lengths are in the node's own units.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct LandformTerrain {
    /// A graph, which ends in `.toml` or `.json`, or a world. Setting it reads the file, and drops any unsaved edits.
    /// A world also brings its own seed and params. If the file cannot be used, the terrain stays as it was.
    #[export(file = "*.toml,*.json,*.world")]
    #[var(set)]
    file: GString,

    #[export_group(name = "View")]
    /// The node around which terrain is drawn. By default it is the current camera.
    #[export(node_path = ("Node3D"))]
    viewer: NodePath,
    /// How far terrain is drawn, along each axis. With 0 none is, which suits a server.
    #[export(range = (0.0, 16384.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = 2048.0)]
    view_distance: f64,
    /// The box within which meshes and colliders are made and rays hit, rounded out to whole chunks. Edits go beyond
    /// it. While it has no volume, the terrain has no end.
    #[export]
    bounds: Aabb,
    /// It takes the place of the default, which shows the graph's colours. A shader gets those in `COLOR`, as sRGB. It
    /// gets the first four layers in `UV` and `UV2` or, if there are none, the material in `UV.x`.
    #[export]
    material: Option<Gd<Material>>,

    #[export_group(name = "Water", prefix = "water_")]
    /// Whether the graph's water is drawn.
    #[export]
    #[init(val = true)]
    water_visible: bool,
    /// It takes the place of the default, which is a translucent blue.
    #[export]
    water_material: Option<Gd<Material>>,

    #[export_group(name = "Collision", prefix = "collision_")]
    /// The ground's physics layers. Each moving body whose mask has one of them gets colliders around it.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    /// How far colliders reach around each body, up to 512 voxels. With 0 there are none.
    #[export(range = (0.0, 128.0, 1.0, or_greater, suffix = "m"))]
    #[init(val = 16.0)]
    collision_distance: f64,
    /// Whether a `RigidBody3D` is held still until the ground around it has colliders. It keeps its velocity, but
    /// forces and impulses do not move it meanwhile.
    #[export]
    #[init(val = true)]
    collision_hold_bodies: bool,

    #[export_group(name = "Generation")]
    /// The distance between the finest samples. With 0 it is the cell of the graph's extent, or 1. A world has its own.
    /// Like the next three, it does not change once the terrain has been edited, until `file` is set again.
    #[export(range = (0.0, 16.0, 0.001, or_greater, suffix = "m"))]
    voxel_size: f64,
    /// What evaluates the graph: 0 is the CPU, 1 is a hardware GPU if there is one, and 2 is any GPU.
    #[export]
    backend: BackendChoice,
    /// The threads that make meshes. With 0 there is one for each core but one.
    #[export(range = (0.0, 64.0, 1.0, or_greater))]
    threads: u32,
    /// Whether every machine must make the very same terrain, as several players may need. It is slower.
    #[export]
    exact: bool,
    /// The time in each frame after which the node starts no more work. More brings terrain sooner.
    #[export(range = (0.1, 16.0, 0.1, or_greater, suffix = "ms"))]
    #[init(val = 1.0)]
    frame_budget: f64,

    overrides: Overrides,
    /// Whether the overrides have changed since the world last got them.
    has_new_overrides: bool,
    source: Option<Source>,
    /// What the file was last read with, and how old it then was.
    last_read: Option<(WorldSettings, Option<SystemTime>)>,

    view: Option<View>,
    /// What the last view was started with, even if it failed. It is `None` if the terrain needs a new one.
    view_settings: Option<ViewSettings>,
    old_view: Option<OldView>,
    bodies: Option<Bodies>,
    problems: Problems,
    base: Base<Node3D>,
}

/// What is wrong at present. Each lasts until its own step has worked.
#[derive(Default)]
struct Problems {
    file: Option<String>,
    overrides: Option<String>,
    view: Option<String>,
}

#[godot_api]
impl LandformTerrain {
    /// All the terrain around the viewer and the bodies has come, after a start, a move or a change.
    #[signal]
    fn settled();

    /// The ground has been edited, or an edit has been undone or redone.
    #[signal]
    fn edited();

    /// The file or a property cannot be used.
    #[signal]
    fn failed(message: GString);

    #[func]
    fn set_file(&mut self, file: GString) {
        let had_terrain = self.source.is_some();
        self.file = file;
        self.read_file();
        // A save's edits belong on its own ground. A scene that is being loaded has no terrain yet, and keeps its values.
        if had_terrain && self.problems.file.is_none() && !files::is_graph(&self.path()) {
            self.overrides.clear_seed_and_params();
        }
    }

    /// What is wrong with the file or the properties, as the editor's warning shows it. It is empty if nothing is.
    #[func]
    fn get_error_message(&mut self) -> GString {
        self.apply_properties();
        GString::from(&self.problem_list().join("\n"))
    }

    /// Whether all the terrain around the viewer and the bodies is in place, as of the last frame.
    #[func]
    fn is_settled(&self) -> bool {
        self.view.as_ref().is_some_and(View::is_settled)
    }

    /// Whether the ground around a position has its colliders. Hold a `CharacterBody3D` still until it does.
    #[func]
    fn is_ground_ready(&self, position: Vector3) -> bool {
        self.is_ready(self.to_terrain(position))
    }
}

#[godot_api]
impl INode3D for LandformTerrain {
    // A script that extends the node would replace `process` and `exit_tree`, but never gets in the way of these.
    fn on_notification(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => self.base_mut().set_process_internal(true),
            Node3DNotification::INTERNAL_PROCESS => self.run_frame(),
            Node3DNotification::EXIT_TREE => {
                if let Some(bodies) = self.bodies.take() {
                    bodies.release_all();
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        if self.file.is_empty() {
            return ["Set File to a landform graph or world.".into()].into();
        }
        self.problem_list().iter().map(GString::from).collect()
    }

    fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
        self.overrides.property_list(self.original_graph())
    }

    fn on_get(&self, property: StringName) -> Option<Variant> {
        let name = Some(property.to_string()).filter(|name| Overrides::is_property(name))?;
        self.overrides.get(&name, self.original_graph())
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let graph = self.source.as_ref().map(|source| &source.original);
        let is_known = self.overrides.set(&property.to_string(), value, graph);
        self.has_new_overrides |= is_known;
        is_known
    }

    fn on_property_get_revert(&self, property: StringName) -> Option<Variant> {
        overrides::default_value(&property.to_string(), self.original_graph()?)
    }
}

impl Drop for LandformTerrain {
    fn drop(&mut self) {
        // Godot may unload this library next, so no thread may be left running in it. It frees the children itself.
        if let Some(view) = self.view.take() {
            view.close();
        }
    }
}

impl LandformTerrain {
    /// The transform from the terrain's own space to the global one. Outside the tree, that is its parent's.
    fn placement(&self) -> Transform3D {
        let base = self.base();
        if base.is_inside_tree() { base.get_global_transform() } else { base.get_transform() }
    }

    fn to_terrain(&self, global_position: Vector3) -> DVec3 {
        to_landform(self.placement().affine_inverse() * global_position)
    }

    fn note_edit(&mut self) {
        if let Some(view) = &mut self.view {
            view.unsettle();
        }
        self.emit_later("edited", &[]);
    }

    /// Emits a signal at the end of the frame, when its handlers can do anything to the node, even free it.
    fn emit_later(&mut self, signal: &str, arguments: &[Variant]) {
        let arguments = [&[signal.to_variant()], arguments].concat();
        self.base_mut().call_deferred("emit_signal", &arguments);
    }

    fn problem_list(&self) -> Vec<String> {
        let Problems { file, overrides, view } = &self.problems;
        [file, overrides, view].into_iter().flatten().cloned().collect()
    }

    /// Keeps a step's error as one of the node's problems, or clears that problem. A new one is reported.
    fn note_outcome<T>(&mut self, problem: fn(&mut Problems) -> &mut Option<String>, result: Result<T>) -> Option<T> {
        let message = result.as_ref().err().map(Error::to_string);
        if *problem(&mut self.problems) != message {
            if let Some(message) = &message {
                godot_error!("{message}");
                self.emit_later("failed", &[message.to_variant()]);
            }
            *problem(&mut self.problems) = message;
            self.base_mut().update_configuration_warnings();
        }
        result.ok()
    }
}

fn is_in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}
