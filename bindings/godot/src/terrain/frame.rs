//! What a terrain does in each frame: it starts a new view if it needs one, and moves that on to where its viewers are.

use super::{LandformTerrain, is_in_editor};
use crate::bodies::{self, Bodies};
use crate::files;
use crate::view::{View, ViewSettings};
use godot::classes::EditorInterface;
use godot::classes::node::InternalMode;
use godot::prelude::*;
use landform::glam::DVec3;
use landform::{Error, Viewer};
use std::time::{Duration, Instant};

/// The editor has no frame rate to keep, so it shows a change sooner.
const EDITOR_FRAME_BUDGET: Duration = Duration::from_millis(8);
const MAX_FRAME_BUDGET: Duration = Duration::from_secs(1);
/// The library's limit for colliders.
const MAX_COLLISION_DISTANCE_IN_VOXELS: f64 = 512.0;
/// How much of the collision distance must be in place around a body before it may move.
const READY_SHARE: f64 = 0.25;

impl LandformTerrain {
    pub(super) fn run_frame(&mut self) {
        let deadline = Instant::now() + self.time_for_frame();
        if is_in_editor() && self.last_read.is_some_and(|(_, time)| time != files::modified_time(&self.path())) {
            self.read_file();
        }
        self.apply_properties();
        self.restart_view_if_outdated();
        self.advance_view(deadline);
    }

    /// Ends the view's work. What it shows stays until the next view is whole.
    pub(super) fn stop_view(&mut self) {
        self.view_settings = None;
        let Some(view) = self.view.take() else { return };
        let mut closed = view.close();
        match self.old_view {
            Some(_) => closed.root.queue_free(),
            None => self.old_view = Some(closed),
        }
    }

    fn restart_view_if_outdated(&mut self) {
        let Some(source) = &self.source else { return self.free_old_view() };
        let settings = ViewSettings {
            distance: self.view_distance.max(0.0),
            // A NaN never equals itself, so it would restart the view in every frame.
            bounds: if self.bounds.is_finite() { self.bounds } else { Aabb::default() },
            material: self.material.clone(),
            shows_water: self.water_visible,
            water_material: self.water_material.clone(),
            layers: self.overrides.layers(source.graph()),
            collision_layer: self.collision_layer,
        };
        if self.view_settings.as_ref() == Some(&settings) {
            return;
        }

        let terrain = source.world.snapshot();
        self.stop_view();
        let started = View::start(&terrain, &settings);
        self.view_settings = Some(settings);
        if let Some(mut view) = self.note_outcome(|problems| &mut problems.view, started) {
            view.root.set_visible(self.old_view.is_none());
            self.base_mut().add_child_ex(&view.root).internal(InternalMode::BACK).done();
            self.view = Some(view);
        }
    }

    fn free_old_view(&mut self) {
        if let Some(mut old_view) = self.old_view.take() {
            old_view.root.queue_free();
        }
    }

    fn advance_view(&mut self, deadline: Instant) {
        let (Some(source), Some(mut view)) = (&self.source, self.view.take()) else { return };
        let voxel = source.world.voxel_size();
        for warning in source.world.unedited().take_warnings() {
            godot_warn!("{warning}");
        }

        // Say where terrain is wanted.
        let camera = self.viewer_position();
        let reach = self.collider_reach();
        let node = self.to_gd().upcast::<Node3D>();
        let mut bodies = self.bodies.take().unwrap_or_else(|| Bodies::watch(node.get_tree()));
        let located = if reach > 0.0 { bodies.locate(&node, self.collision_layer, voxel) } else { Vec::new() };
        let mut viewers = vec![Viewer::new(camera).draw_reach(self.view_distance.max(0.0))];
        viewers.extend(bodies::viewers_for(&located, camera, reach));

        // Do the work. Adding a node emits signals, whose handlers may call this one.
        let was_settled = view.is_settled();
        let reentrant = self.base_mut();
        let result = view.advance(camera, &viewers, deadline);
        bodies::wake_where_ground_has_gone(&located, &view.ground, reach);
        drop(reentrant);

        if view.is_whole() && self.old_view.is_some() {
            view.root.show();
            self.free_old_view();
        }
        if view.is_settled() && !was_settled {
            self.emit_later("settled", &[]);
        }
        let positions = located.iter().map(|body| body.position);
        view.ready_places = positions.filter(|&point| view.ground.is_ready(point, 2.0 * READY_SHARE * reach)).collect();
        self.view = Some(view);
        bodies.hold_until_ready(&located, |point| !self.collision_hold_bodies || self.is_ready(point));
        self.bodies = Some(bodies);

        // A scene that has failed says why only once, and then only that it has stopped.
        if !matches!(result, Err(Error::Stopped(_))) || self.problems.view.is_none() {
            self.note_outcome(|problems| &mut problems.view, result);
        }
    }

    pub(super) fn is_ready(&self, point: DVec3) -> bool {
        let reach = READY_SHARE * self.collider_reach();
        self.view.as_ref().is_some_and(|view| view.ground.is_ready(point, reach))
            || self.old_view.as_ref().is_some_and(|view| view.is_ready(point, reach))
    }

    fn time_for_frame(&self) -> Duration {
        let budget = Duration::try_from_secs_f64(self.frame_budget / 1000.0).unwrap_or_default();
        if is_in_editor() { EDITOR_FRAME_BUDGET } else { budget.min(MAX_FRAME_BUDGET) }
    }

    fn collider_reach(&self) -> f64 {
        let Some(source) = self.source.as_ref().filter(|_| !is_in_editor()) else { return 0.0 };
        self.collision_distance.max(0.0).min(MAX_COLLISION_DISTANCE_IN_VOXELS * source.world.voxel_size())
    }

    /// Where detail is finest, in the terrain's own space. Without any camera, that is its origin.
    fn viewer_position(&self) -> DVec3 {
        let base = self.base();
        let chosen = if self.viewer.is_empty() || is_in_editor() { None } else { base.try_get_node_as(&self.viewer) };
        let viewport = if is_in_editor() {
            EditorInterface::singleton().get_editor_viewport_3d().map(Gd::upcast)
        } else {
            base.get_viewport()
        };
        let viewer: Option<Gd<Node3D>> = chosen.or_else(|| Some(viewport?.get_camera_3d()?.upcast()));
        viewer.map_or(DVec3::ZERO, |viewer| self.to_terrain(viewer.get_global_position()))
    }
}
