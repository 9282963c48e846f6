//! Finds the moving bodies of the scene tree, so that each has colliders around it.
//!
//! A rigid body may appear, or be teleported, where there are none yet. It is then *held* still until they are there.

use crate::streaming::Streaming;
use crate::vectors::to_landform;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsBody3D, PhysicsServer3D, RigidBody3D, SceneTree, StaticBody3D};
use godot::prelude::*;
use landform::Viewer;
use landform::glam::DVec3;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

/// A scene takes 256 viewers, and one is the camera.
const MAX_BODY_VIEWERS: usize = 255;
/// A body farther than this from the terrain's origin, in voxels, has been lost by the physics.
const MAX_DISTANCE_IN_VOXELS: f64 = 1e9;

/// A body, and its position in the terrain's own space.
pub struct Body {
    node: Gd<PhysicsBody3D>,
    pub position: DVec3,
}

pub struct Bodies {
    /// The tree's signal writes to this, since it also fires while the terrain is adding nodes, and is borrowed.
    known: Rc<RefCell<BTreeSet<InstanceId>>>,
    held: HashSet<InstanceId>,
    tree: Gd<SceneTree>,
    on_node_added: Callable,
}

impl Bodies {
    /// Finds those that are in the tree, and watches for more.
    pub fn watch(mut tree: Gd<SceneTree>) -> Self {
        let known = Rc::new(RefCell::new(BTreeSet::new()));
        let remember = {
            let known = known.clone();
            move |node: Gd<Node>| {
                if let Ok(body) = node.try_cast::<PhysicsBody3D>()
                    && body.clone().try_cast::<StaticBody3D>().is_err()
                {
                    known.borrow_mut().insert(body.instance_id());
                }
            }
        };
        if let Some(root) = tree.get_root() {
            root.find_children_ex("*").type_("PhysicsBody3D").owned(false).done().iter_shared().for_each(&remember);
        }
        let on_node_added = Callable::from_fn("on_node_added", move |arguments| remember(arguments[0].to()));
        tree.connect("node_added", &on_node_added);
        Self { known, held: HashSet::new(), tree, on_node_added }
    }

    /// Stops watching, and lets go of those that are held.
    pub fn release_all(mut self) {
        self.tree.disconnect("node_added", &self.on_node_added);
        self.held.into_iter().for_each(release);
    }

    /// The bodies that can collide with a terrain, which is on `layer` and has voxels of this size.
    pub fn locate(&mut self, terrain: &Gd<Node3D>, layer: u32, voxel: f64) -> Vec<Body> {
        let to_terrain = terrain.get_global_transform().affine_inverse();
        let world = terrain.get_world_3d();
        let mut bodies = Vec::new();
        self.known.borrow_mut().retain(|&id| {
            let Ok(node) = Gd::<PhysicsBody3D>::try_from_instance_id(id) else { return false };
            if node.is_inside_tree() && node.get_collision_mask() & layer != 0 && node.get_world_3d() == world {
                let position = to_landform(to_terrain * node.get_global_position());
                if position.length() < MAX_DISTANCE_IN_VOXELS * voxel {
                    bodies.push(Body { node, position });
                }
            }
            true
        });
        bodies
    }

    /// Holds each rigid body that is not ready, and lets all others go.
    pub fn hold_until_ready(&mut self, bodies: &[Body], is_ready: impl Fn(DVec3) -> bool) {
        let mut to_release = std::mem::take(&mut self.held);
        for (mut body, position) in rigid(bodies) {
            if !body.is_freeze_enabled() && !is_ready(position) {
                hold(&mut body);
                self.held.insert(body.instance_id());
                to_release.remove(&body.instance_id());
            }
        }
        to_release.into_iter().for_each(release);
    }
}

/// Viewers that give each body at least half of `reach`. If there are too many, the bodies nearest the camera win.
pub fn viewers_for(bodies: &[Body], camera: DVec3, reach: f64) -> Vec<Viewer> {
    let mut positions: Vec<DVec3> = bodies.iter().map(|body| body.position).collect();
    let mut cells = HashSet::new();
    positions.retain(|position| cells.insert((position / (reach / 2.0)).floor().as_i64vec3()));
    if positions.len() > MAX_BODY_VIEWERS {
        positions.sort_by(|a, b| a.distance(camera).total_cmp(&b.distance(camera)));
        positions.truncate(MAX_BODY_VIEWERS);
    }
    positions.into_iter().map(|position| Viewer::new(position).draw_reach(0.0).collider_reach(reach)).collect()
}

/// Wakes the rigid bodies near colliders that were just removed. Asleep, they would hang in the air.
pub fn wake_where_ground_has_gone(bodies: &[Body], ground: &Streaming, reach: f64) {
    for (mut body, position) in rigid(bodies) {
        if ground.has_lost_ground_near(position, reach) {
            body.set_sleeping(false);
        }
    }
}

fn rigid(bodies: &[Body]) -> impl Iterator<Item = (Gd<RigidBody3D>, DVec3)> {
    let alive = bodies.iter().filter(|body| body.node.is_instance_valid());
    alive.filter_map(|body| Some((body.node.clone().try_cast().ok()?, body.position)))
}

/// Makes a body static on the physics server alone. Its node keeps `freeze` and its velocities, for the game to use.
fn hold(body: &mut Gd<RigidBody3D>) {
    let mut server = PhysicsServer3D::singleton();
    let rid = body.get_rid();
    if server.body_get_mode(rid) == BodyMode::STATIC {
        return;
    }
    // Only the server knows of this frame's impulses.
    body.set_linear_velocity(server.body_get_state(rid, BodyState::LINEAR_VELOCITY).to());
    body.set_angular_velocity(server.body_get_state(rid, BodyState::ANGULAR_VELOCITY).to());
    server.body_set_mode(rid, BodyMode::STATIC);
}

fn release(id: InstanceId) {
    let Ok(mut body) = Gd::<RigidBody3D>::try_from_instance_id(id) else { return };
    if body.is_freeze_enabled() {
        return;
    }
    let mode = if body.is_lock_rotation_enabled() { BodyMode::RIGID_LINEAR } else { BodyMode::RIGID };
    PhysicsServer3D::singleton().body_set_mode(body.get_rid(), mode);
    let linear = body.get_linear_velocity();
    let angular = body.get_angular_velocity();
    body.set_linear_velocity(linear);
    body.set_angular_velocity(angular);
}
