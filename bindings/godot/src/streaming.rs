//! Keeps Godot's nodes in step with a landform scene, in a limited time for each frame.
//!
//! One update of the scene may bring more work than a frame has time for. So its changes become a queue of small
//! *tasks*, and the scene is not updated again until they are done. New nodes start out hidden or on no layer, and the
//! last task swaps them all with the old ones at once. So no frame has a hole, to see or to fall through.

use crate::collider::Collider;
use crate::meshes::{self, Substance};
use crate::objects;
use godot::classes::{Material, Mesh, MeshInstance3D, MultiMeshInstance3D};
use godot::prelude::*;
use landform::glam::DVec3;
use landform::{Chunk, MeshId, PatchId, Result, Scene, SceneChanges, Viewer};
use std::collections::{HashMap, VecDeque};
use std::time::Instant;

enum Task {
    AddMesh(MeshId),
    BuildCollider(MeshId),
    AddPatch(PatchId),
    Swap,
    Free(Gd<Node>),
}

/// How a scene's contents look, and what they collide with.
pub struct Appearance {
    pub substance: Substance,
    pub material: Gd<Material>,
    /// The model of each scatter layer that is shown.
    pub models: HashMap<String, Gd<Mesh>>,
    pub collision_layer: u32,
}

#[derive(Default)]
struct Progress {
    /// Whether the scene has started a change since its viewers or its edits last changed much.
    has_looked: bool,
    /// Whether it has then had nothing to wait for, and has brought nothing since.
    is_settled: bool,
    /// The number of updates that found no change under way. The first comes before any change, so a second means that
    /// a whole change is in place.
    pauses: u64,
}

pub struct Streaming {
    scene: Scene<Chunk>,
    appearance: Appearance,
    /// The parent of all its nodes.
    parent: Gd<Node3D>,
    tasks: VecDeque<Task>,
    progress: Progress,
    meshes: HashMap<MeshId, Gd<MeshInstance3D>>,
    colliders: HashMap<MeshId, Collider>,
    patches: HashMap<PatchId, Gd<MultiMeshInstance3D>>,
    /// The colliders that have been turned off in this frame. Their bodies are on their way to being freed.
    retired: Vec<Collider>,
}

impl Streaming {
    pub fn new(scene: Scene<Chunk>, appearance: Appearance, parent: Gd<Node3D>) -> Self {
        Self {
            scene,
            appearance,
            parent,
            tasks: VecDeque::new(),
            progress: Progress::default(),
            meshes: HashMap::new(),
            colliders: HashMap::new(),
            patches: HashMap::new(),
            retired: Vec::new(),
        }
    }

    /// Ends the scene's threads. Its nodes stay until their parent is freed.
    pub fn close(self) {
        self.scene.close();
    }

    /// Works until the deadline, or until there is nothing more to do. It always does at least one task, if any waits.
    pub fn advance(&mut self, viewers: &[Viewer], deadline: Instant) -> Result<()> {
        self.retired.clear();
        loop {
            if self.tasks.is_empty() {
                self.update_scene(viewers)?;
            }
            let Some(task) = self.tasks.pop_front() else { return Ok(()) };
            self.run(task);
            if Instant::now() >= deadline {
                return Ok(());
            }
        }
    }

    /// Whether all that the viewers need is in place.
    pub fn is_settled(&self) -> bool {
        self.progress.is_settled
    }

    /// Says that there has been an edit or a jump, which the scene takes some frames to notice.
    pub fn unsettle(&mut self) {
        self.progress.has_looked = false;
        self.progress.is_settled = false;
    }

    /// Whether it has had all the meshes for some place, and so has no holes. While viewers move fast, it may
    /// never be settled.
    pub fn is_whole(&self) -> bool {
        self.progress.pauses > 1
    }

    /// Whether [`Scene::is_ready`] holds, and the colliders there have also been built and turned on.
    pub fn is_ready(&self, point: DVec3, reach: f64) -> bool {
        let near = || self.colliders.values().filter(|collider| collider.is_near(point, reach));
        // After an edit, the chunk's old collider serves until the new one is whole.
        let is_covered = |new: &Collider| self.colliders.values().any(|old| old.is_on && old.index == new.index);
        self.scene.is_ready(point, reach) && near().all(|collider| collider.is_on || is_covered(collider))
    }

    /// Whether a collider within `reach` of a point was taken away in the last [`advance`](Self::advance).
    pub fn has_lost_ground_near(&self, point: DVec3, reach: f64) -> bool {
        self.retired.iter().any(|collider| collider.is_near(point, reach))
    }

    fn update_scene(&mut self, viewers: &[Viewer]) -> Result<()> {
        // A scene that is in the middle of a change does not look at its viewers or its edits until the next.
        if self.scene.pending() == 0 {
            self.progress.pauses += 1;
            self.progress.has_looked = true;
        }
        let result = self.scene.update_viewers(viewers);
        if *self.scene.changes() != SceneChanges::default() {
            self.queue_changes();
        }

        // A plan counts as one chunk. Most are for a small move, and find nothing to do.
        if !self.tasks.is_empty() || self.scene.pending() > 1 {
            self.progress.is_settled = false;
        } else if self.progress.has_looked && self.scene.pending() == 0 && !self.scene.is_placing_objects() {
            self.progress.is_settled = true;
        }
        result
    }

    fn queue_changes(&mut self) {
        let changes = self.scene.changes();

        for &id in &changes.colliders_on {
            let Some(chunk) = self.scene.mesh(id) else { continue };
            let collider = Collider::new(chunk);
            self.parent.add_child(&collider.body);
            self.colliders.insert(id, collider);
            self.tasks.push_back(Task::BuildCollider(id));
        }
        self.tasks.extend(changes.added.iter().copied().map(Task::AddMesh));
        self.tasks.extend(changes.patches_added.iter().copied().map(Task::AddPatch));
        self.tasks.push_back(Task::Swap);
    }

    fn run(&mut self, task: Task) {
        match task {
            Task::AddMesh(id) => self.add_mesh(id),
            Task::BuildCollider(id) => self.build_collider(id),
            Task::AddPatch(id) => self.add_patch(id),
            Task::Swap => self.swap(),
            Task::Free(node) => node.free(),
        }
    }

    fn add_mesh(&mut self, id: MeshId) {
        let Some(chunk) = self.scene.mesh(id) else { return };
        let Appearance { substance, material, .. } = &self.appearance;
        let instance = meshes::instantiate(chunk, substance, material);

        self.parent.add_child(&instance);
        self.meshes.insert(id, instance);
    }

    fn build_collider(&mut self, id: MeshId) {
        let Some(collider) = self.colliders.get_mut(&id) else { return };
        collider.build_piece();
        if !collider.is_whole() {
            self.tasks.push_front(Task::BuildCollider(id));
        }
    }

    fn add_patch(&mut self, id: PatchId) {
        let Some(patch) = self.scene.patch(id) else { return };
        let instance = objects::instantiate(patch, &self.appearance.models[&patch.layer]);
        self.parent.add_child(&instance);
        self.patches.insert(id, instance);
    }

    /// Applies all of the last update that must happen within one frame.
    fn swap(&mut self) {
        let changes = self.scene.changes();
        for (ids, is_visible) in [(&changes.shown, true), (&changes.hidden, false)] {
            for id in ids {
                if let Some(instance) = self.meshes.get_mut(id) {
                    instance.set_visible(is_visible);
                }
            }
        }
        for id in &changes.colliders_on {
            if let Some(collider) = self.colliders.get_mut(id) {
                collider.turn_on(self.appearance.collision_layer);
            }
        }

        for mut collider in changes.colliders_off.iter().filter_map(|id| self.colliders.remove(id)) {
            collider.body.set_collision_layer(0);
            self.tasks.push_back(Task::Free(collider.body.clone().upcast()));
            self.retired.push(collider);
        }
        for instance in changes.removed.iter().filter_map(|id| self.meshes.remove(id)) {
            self.tasks.push_back(Task::Free(instance.upcast()));
        }
        for mut instance in changes.patches_removed.iter().filter_map(|id| self.patches.remove(id)) {
            instance.hide();
            self.tasks.push_back(Task::Free(instance.upcast()));
        }
    }
}
