//! Puts the project's graphs, their assets and its worlds into an exported game.
//!
//! Godot by itself exports only what it knows as resources, and it would swap a graph's images for textures.

use crate::files;
use godot::classes::{DirAccess, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;
use std::collections::BTreeMap;

/// Godot starts it with the editor, with nothing for the user to turn on.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct LandformEditorPlugin {
    exporter: Option<Gd<LandformExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for LandformEditorPlugin {
    fn enter_tree(&mut self) {
        let exporter = LandformExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
struct LandformExportPlugin {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for LandformExportPlugin {
    fn get_name(&self) -> GString {
        "landform".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let mut contents = BTreeMap::new();
        gather("res://", &mut contents);
        for (path, bytes) in contents {
            self.base_mut().add_file(&path, &bytes.into(), false);
        }
    }

    // Godot never calls these three, since this plugin does not ask to customize anything.
    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// Adds the bytes of each file that a terrain in a folder, or below it, may need.
fn gather(folder: &str, contents: &mut BTreeMap<String, Vec<u8>>) {
    if FileAccess::file_exists(&files::join(folder, ".gdignore")) {
        return;
    }
    let is_visible = |name: &String| !name.starts_with('.');
    let paths_of = |names: PackedStringArray| -> Vec<String> {
        names
            .as_slice()
            .iter()
            .map(GString::to_string)
            .filter(is_visible)
            .map(|name| files::join(folder, &name))
            .collect()
    };
    for path in paths_of(DirAccess::get_files_at(folder)) {
        if let Err(error) = gather_file(&path, contents) {
            godot_error!("{error}");
        }
    }
    for path in paths_of(DirAccess::get_directories_at(folder)) {
        gather(&path, contents);
    }
}

fn gather_file(path: &str, contents: &mut BTreeMap<String, Vec<u8>>) -> landform::Result<()> {
    if files::extension(path) == "world" {
        contents.insert(path.into(), files::read(path)?);
    }
    // A project has TOML and JSON files of other kinds too, and those do not load.
    let graph = files::is_graph(path).then(|| files::load_graph(path).ok()).flatten();
    let Some(graph) = graph.filter(|graph| graph.nodes().next().is_some()) else { return Ok(()) };

    contents.insert(path.into(), files::read(path)?);
    for (written, bytes) in graph.asset_bytes()? {
        let asset = files::join(&files::folder_of(path), &written);
        if asset.starts_with("res://") && !asset.contains("../") {
            contents.insert(asset, bytes);
        } else {
            godot_error!("{path} reads {written}, which is outside the project, so the exported game will lack it");
        }
    }
    Ok(())
}
