//! Keeps a terrain's world in step with its file and its properties.
//!
//! A property's new value takes effect when the terrain is next used, so that setting ten of them costs one new view.
//! Only `file` acts at once, since the graph's params must then be there to read.

use super::LandformTerrain;
use crate::files;
use crate::source::{Source, WorldSettings};
use godot::prelude::*;
use landform::{Error, Graph, Result, World};

impl LandformTerrain {
    /// The world, with all properties applied.
    pub(super) fn world(&mut self) -> Result<&mut World> {
        self.apply_properties();
        let no_terrain = || Error::Input("there is no terrain; set `file` to a graph or a world".into());
        self.source.as_mut().map(|source| &mut source.world).ok_or_else(no_terrain)
    }

    pub(super) fn path(&self) -> String {
        files::resolve_uid(&self.file)
    }

    pub(super) fn original_graph(&self) -> Option<&Graph> {
        self.source.as_ref().map(|source| &source.original)
    }

    fn world_settings(&self) -> WorldSettings {
        WorldSettings { voxel: self.voxel_size, backend: self.backend, threads: self.threads, exact: self.exact }
    }

    pub(super) fn read_file(&mut self) {
        let path = self.path();
        let settings = self.world_settings();
        self.last_read = Some((settings, files::modified_time(&path)));
        let opened = (!path.is_empty()).then(|| Source::open(&path, settings)).transpose();
        if let Some(source) = self.note_outcome(|problems| &mut problems.file, opened) {
            self.stop_view();
            self.source = source;
            self.has_new_overrides = true;
            self.base_mut().notify_property_list_changed();
        }
        self.base_mut().update_configuration_warnings();
    }

    pub(super) fn apply_properties(&mut self) {
        let has_new_settings = self.last_read.is_some_and(|(settings, _)| settings != self.world_settings());
        if has_new_settings && !self.source.as_ref().is_some_and(Source::is_edited) {
            self.read_file();
        }
        if std::mem::take(&mut self.has_new_overrides) {
            let result = self.apply_overrides();
            self.note_outcome(|problems| &mut problems.overrides, result);
        }
    }

    fn apply_overrides(&mut self) -> Result<()> {
        let Some(source) = &self.source else { return Ok(()) };
        let graph = self.overrides.apply_to(&source.original)?;
        if graph.seed() != source.graph().seed() || !graph.params().eq(source.graph().params()) {
            self.stop_view();
            self.source.as_mut().map_or(Ok(()), |source| source.world.regraph(&graph))?;
        }
        Ok(())
    }
}
