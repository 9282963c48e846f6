//! A *view*: the ground, the water and the objects of one version of the terrain, all under one node.
//!
//! Edits and moving viewers change a view piece by piece. Anything else, such as a new param, needs a new view. That is
//! built out of sight, and takes the old one's place once it is whole.

use crate::bounds;
use crate::meshes::{Substance, default_ground_material, default_water_material};
use crate::objects::load_model;
use crate::overrides::LayerSettings;
use crate::streaming::{Appearance, Streaming};
use godot::classes::Material;
use godot::prelude::*;
use landform::glam::DVec3;
use landform::{Budget, Generator, LodPlanner, Result, Scene, Viewer};
use std::collections::HashMap;
use std::time::Instant;

/// About a frame's worth of uploads, so that a scene soon hears again where its viewers are.
const MESHES_PER_UPDATE: usize = 8;
/// The memory for meshes that are made, and wait for their turn to be uploaded. A new collider waits behind them.
const MAX_WAITING_BYTES: usize = 1 << 20;

/// A camera that goes this far in one frame has been teleported.
const MIN_JUMP_IN_VOXELS: f64 = 8.0;

/// What is fixed for a view's life.
#[derive(Clone, PartialEq)]
pub struct ViewSettings {
    pub distance: f64,
    /// If it has no volume, the terrain has no end.
    pub bounds: Aabb,
    pub material: Option<Gd<Material>>,
    pub shows_water: bool,
    pub water_material: Option<Gd<Material>>,
    pub layers: Vec<LayerSettings>,
    pub collision_layer: u32,
}

pub struct View {
    pub root: Gd<Node3D>,
    pub ground: Streaming,
    water: Option<Streaming>,
    /// The camera's position and the number of viewers, in the last frame.
    last_viewers: (DVec3, usize),
    /// The positions of the bodies that had ground ready for twice as far as they need, in the last frame. Once the
    /// view is closed, these tell where its colliders still serve.
    pub ready_places: Vec<DVec3>,
    voxel: f64,
}

/// What is left of a view that has been closed. It stays until the next one is whole.
pub struct OldView {
    pub root: Gd<Node3D>,
    ready_places: Vec<DVec3>,
}

impl OldView {
    /// Whether its colliders serve a body at a point.
    pub fn is_ready(&self, point: DVec3, reach: f64) -> bool {
        self.ready_places.iter().any(|place| place.distance(point) <= reach)
    }
}

impl View {
    /// Starts a view, whose root is not in the tree yet.
    pub fn start(terrain: &Generator, settings: &ViewSettings) -> Result<Self> {
        let graph = terrain.graph();
        let voxel = terrain.default_voxel();
        let region = bounds::region(settings.bounds, voxel);
        // A planner needs some reach, even on a server that draws nothing.
        let planner = LodPlanner::with_reach(region, settings.distance.max(voxel))?;
        let budget = Budget::default().meshes_per_poll(MESHES_PER_UPDATE).bytes(MAX_WAITING_BYTES);
        let is_drawn = settings.distance > 0.0;

        // Start the scenes. All that can fail comes before the first node, which would have to be freed.
        let mut ground_scene = Scene::new(planner.clone(), terrain.stream(region, budget)?)?;
        let mut models = HashMap::new();
        for layer in settings.layers.iter().filter(|layer| is_drawn && layer.distance > 0.0) {
            let model = layer.mesh.clone().map_or_else(|| load_model(graph, &layer.name), Ok)?;
            models.insert(layer.name.clone(), model);
            ground_scene.show_objects(&layer.name, layer.distance.min(settings.distance))?;
        }
        let mut water_scene = None;
        if is_drawn && settings.shows_water && graph.has_water() {
            water_scene = Some(Scene::new(planner, terrain.stream_water(region, budget)?)?);
        }

        let root = Node3D::new_alloc();
        let ground_appearance = Appearance {
            substance: Substance::Ground(graph.clone()),
            material: settings.material.clone().unwrap_or_else(default_ground_material),
            models,
            collision_layer: settings.collision_layer,
        };
        let water_appearance = Appearance {
            substance: Substance::Water,
            material: settings.water_material.clone().unwrap_or_else(default_water_material),
            models: HashMap::new(),
            collision_layer: 0,
        };
        Ok(Self {
            ground: Streaming::new(ground_scene, ground_appearance, root.clone()),
            water: water_scene.map(|scene| Streaming::new(scene, water_appearance, root.clone())),
            root,
            last_viewers: (DVec3::ZERO, 0),
            ready_places: Vec::new(),
            voxel,
        })
    }

    /// Works until about the deadline. The first viewer is the one at `camera`, and the others are bodies.
    pub fn advance(&mut self, camera: DVec3, viewers: &[Viewer], deadline: Instant) -> Result<()> {
        let (last_camera, last_count) = std::mem::replace(&mut self.last_viewers, (camera, viewers.len()));
        if last_count != viewers.len() || last_camera.distance(camera) > MIN_JUMP_IN_VOXELS * self.voxel {
            self.unsettle();
        }

        // The water goes first, since it has little to do, and the ground could use up all the time.
        if let Some(water) = &mut self.water {
            water.advance(&viewers[..1], deadline)?;
        }
        self.ground.advance(viewers, deadline)
    }

    pub fn unsettle(&mut self) {
        self.ground.unsettle();
        if let Some(water) = &mut self.water {
            water.unsettle();
        }
    }

    pub fn is_whole(&self) -> bool {
        self.ground.is_whole() && self.water.as_ref().is_none_or(Streaming::is_whole)
    }

    pub fn is_settled(&self) -> bool {
        self.ground.is_settled() && self.water.as_ref().is_none_or(Streaming::is_settled)
    }

    /// Ends the view's threads.
    pub fn close(self) -> OldView {
        self.ground.close();
        if let Some(water) = self.water {
            water.close();
        }
        OldView { root: self.root, ready_places: self.ready_places }
    }
}
