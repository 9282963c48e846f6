//! Joins a level-of-detail planner to a stream, so that no frame shows a hole or a crack.
//!
//! A *change* is one step of the planners: some chunks to add, and some to remove. [`plan`] works it out on the
//! stream's thread. Each mesh then has one or both of two [roles](role), to be drawn and to be collided with.
//!
//! ```text
//!       viewers move,                    plan                    the last chunk
//!       or the world is edited           comes back              arrives
//! idle ────────────────────────▶ planning ─────────▶ receiving ─────────────────▶ idle
//! ```

mod plan;
mod role;

pub use plan::{Plan, PlanJob};

use super::Stream;
use super::objects::{ObjectStream, PatchId};
use crate::edit::Edits;
use crate::error::{Error, Result, require};
use crate::grid::indices_between;
use crate::lod::{ColliderPlanner, LodPlanner, Viewer};
use crate::scatter::{Object, ObjectPatch};
use crate::sync::lock;
use glam::{DVec3, IVec3};
use plan::Scope;
use role::Role;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::panic::AssertUnwindSafe;

/// The meshes to draw and to collide with, around moving viewers.
///
/// Once a frame, call [`Scene::update`] and then draw [`Scene::meshes`]. An engine that keeps its own copies follows
/// [`Scene::changes`] instead. `M` is the stream's type of mesh.
///
/// The scene works on one of the planner's changes at a time, and swaps all of its meshes together. So for a moment it
/// holds both the old meshes and the new, and the stream's budget should allow for that. A change that replaces
/// nothing, such as the first, is shown as it arrives. Colliders follow their viewers even in mid-change.
///
/// If the stream is a world's, the chunks that new edits touch are remeshed as part of the next change.
#[derive(Debug)]
pub struct Scene<M> {
    stream: Stream<M>,
    /// It is `None` while the stream's thread has it.
    plan_job: Option<Box<PlanJob>>,
    /// The region's chunks of the finest level: the lowest index, and one past the highest.
    region: [IVec3; 2],
    viewers: Vec<Viewer>,

    meshes: FxHashMap<MeshId, HeldMesh<M>>,
    next_id: MeshId,
    drawn: Role,
    colliders: Role,
    changes: SceneChanges,
    /// Whether the last poll found the device's pool full, in which case the current change may never finish.
    was_pool_full: bool,
    /// The scattered objects, once any layer is shown. They are placed on another thread, whose panic becomes an error.
    objects: AssertUnwindSafe<Option<ObjectStream>>,
}

/// Names one mesh of a [`Scene`]. A mesh never changes, and its scene never gives its id to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshId(u64);

impl From<MeshId> for u64 {
    fn from(id: MeshId) -> Self {
        id.0
    }
}

impl From<u64> for MeshId {
    fn from(number: u64) -> Self {
        Self(number)
    }
}

/// What one update of a [`Scene`] did. Apply the lists in this order, and all within one frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneChanges {
    /// The new meshes, which [`Scene::mesh`] gives. Upload them, but do not use them yet.
    ///
    /// There are at most [`Budget::meshes_per_poll`](crate::Budget::meshes_per_poll) of them.
    pub added: Vec<MeshId>,
    /// The meshes to start drawing.
    pub shown: Vec<MeshId>,
    /// The meshes to stop drawing.
    pub hidden: Vec<MeshId>,
    /// The meshes to start colliding with.
    pub colliders_on: Vec<MeshId>,
    /// The meshes to stop colliding with.
    pub colliders_off: Vec<MeshId>,
    /// The meshes that are gone for good. Free your copies.
    pub removed: Vec<MeshId>,
    /// The new patches of objects, which [`Scene::patch`] gives.
    pub patches_added: Vec<PatchId>,
    /// The patches that are gone for good. One that an edit has changed comes again under a new id.
    pub patches_removed: Vec<PatchId>,
}

#[derive(Debug)]
struct HeldMesh<M> {
    mesh: M,
    /// The number of roles that it has, or is waiting to get.
    roles: usize,
}

impl<M> Scene<M> {
    /// Creates an empty scene. Its first update requests the first chunks.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the planner has already planned chunks, or the stream has chunks pending. Also if their
    /// regions differ in voxel size, chunk size or mesher.
    pub fn new(planner: LodPlanner, stream: Stream<M>) -> Result<Self> {
        require!(planner.chunks().is_empty() && stream.pending() == 0, "a scene needs an unused planner and stream");
        require!(planner.layout == stream.layout, "a scene's planner and stream must be made for the same region");
        Ok(Self {
            stream,
            region: planner.finest_corners(),
            plan_job: Some(Box::new(PlanJob {
                drawn: planner,
                colliders: ColliderPlanner::default(),
                viewers: Vec::new(),
                scope: Scope::All,
            })),
            viewers: Vec::new(),
            meshes: FxHashMap::default(),
            next_id: MeshId(0),
            drawn: Role::default(),
            colliders: Role::default(),
            changes: SceneChanges::default(),
            was_pool_full: false,
            objects: AssertUnwindSafe(None),
        })
    }

    /// Moves the viewer to a position in metres, and takes in the meshes that are ready.
    ///
    /// It never waits for a mesh or reads a file, and the planning is done on the stream's thread.
    ///
    /// # Errors
    ///
    /// Any error of [`LodPlanner::update`] or [`Stream::poll`]. The scene's meshes can still be drawn afterwards, and
    /// its [`changes`](Self::changes) must still be applied.
    ///
    /// On [`Error::PoolFull`] the scene drops its old meshes early, and shows holes until the new ones come. Go on
    /// calling this method.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<()> {
        self.update_viewers(&[Viewer::new(viewer)])
    }

    /// Does what [`update`](Self::update) does, for any number of viewers, each with its own reach.
    ///
    /// # Errors
    ///
    /// Those of `update`, and of [`LodPlanner::update_viewers`].
    pub fn update_viewers(&mut self, viewers: &[Viewer]) -> Result<()> {
        self.changes = SceneChanges::default();
        Viewer::check_all(viewers, self.stream.layout)?;
        self.viewers = viewers.into();
        let positions: Vec<DVec3> = viewers.iter().map(|viewer| viewer.position).collect();
        self.stream.queue.set_viewers(positions.clone());

        if std::mem::take(&mut self.was_pool_full) || self.pending() == 0 {
            self.start_planning(Scope::All);
        } else if self.colliders.is_complete() {
            self.start_planning(Scope::Colliders);
        }
        if let Some(plan) = self.stream.queue.take_plan() {
            self.plan_job = Some(plan.job);
            if let Some(change) = plan.drawn {
                self.drawn.start(change);
            }
            self.colliders.start(plan.colliders);
        }

        // A chunk that comes during planning may be one that the plan removes. A closed queue has only its error.
        let mut result = Ok(());
        if self.plan_job.is_some() || self.stream.queue.is_closed() {
            result = self.receive_meshes();
            self.was_pool_full = matches!(result, Err(Error::PoolFull));
            // If the pool cannot hold both the old meshes and the new, a brief hole beats a change that never ends.
            self.swap_meshes(self.was_pool_full);
        }
        if let Some(objects) = &mut *self.objects {
            let edits = lock(&self.stream.edits).as_ref().map(Edits::latest);
            objects.update(positions, edits, &mut self.changes)?;
        }
        result
    }

    /// What the last update did to the meshes. The next update replaces it.
    pub fn changes(&self) -> &SceneChanges {
        &self.changes
    }

    /// A mesh that has been added, and not yet removed.
    pub fn mesh(&self, id: MeshId) -> Option<&M> {
        self.meshes.get(&id).map(|held| &held.mesh)
    }

    /// The meshes to draw in this frame, in no set order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = &M> {
        self.drawn.current.values().map(|id| &self.meshes[id].mesh)
    }

    /// The meshes to collide with in this frame, in no set order. They are all of the finest level.
    pub fn colliders(&self) -> impl ExactSizeIterator<Item = &M> {
        self.colliders.current.values().map(|id| &self.meshes[id].mesh)
    }

    /// Whether all the ground within `reach` metres of a point, along each axis, is in place.
    ///
    /// If any viewer asks for colliders, that means its colliders are on. Otherwise it is drawn at the finest level.
    /// After a teleport, hold the player still until this is true.
    pub fn is_ready(&self, point: impl Into<DVec3>, reach: f64) -> bool {
        let wants_colliders = self.viewers.iter().any(|viewer| viewer.collider_reach > 0.0);
        let role = if wants_colliders { &self.colliders } else { &self.drawn };
        let point = point.into();
        let chunk_at = |point: DVec3| (point / self.stream.layout.chunk_metres()).floor().as_ivec3();
        let [region_first, region_end] = self.region;
        let first = chunk_at(point - reach.abs()).max(region_first);
        let end = chunk_at(point + reach.abs()).min(region_end - 1) + 1;
        let is_outside_region = first.cmpge(end).any();
        is_outside_region || indices_between([first, end]).all(|index| role.finest.contains(&index))
    }

    /// The number of chunks that the current change still waits for, which is at least 1 while it is being planned.
    ///
    /// So it rises in the update after the one that starts a change. Once it is 0, the next update starts a new change.
    pub fn pending(&self) -> usize {
        self.stream.pending().max(self.plan_job.is_none().into())
    }

    /// Keeps a scatter layer's objects out to a distance from the viewers, in metres. A distance of 0 drops them.
    ///
    /// They are placed on another thread, and arrive in later updates. In a world they follow its edits.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the graph has no such layer, or the distance is over 1,024 times its spacing.
    pub fn show_objects(&mut self, layer: &str, distance: f64) -> Result<()> {
        let objects = match &mut *self.objects {
            Some(objects) => objects,
            None => self.objects.insert(ObjectStream::start(&self.stream.generator)?),
        };
        objects.set_distance(layer, distance)
    }

    /// A layer's objects that are within its distance of any viewer, in no set order.
    pub fn objects(&self, layer: &str) -> impl Iterator<Item = &Object> {
        let distance = self.objects.as_ref().and_then(|objects| objects.distance(layer)).unwrap_or(0.0);
        let is_near = move |object: &&Object| {
            self.viewers.iter().any(|viewer| object.position.distance(viewer.position) <= distance)
        };
        let patches = self.object_patches().filter(move |patch| patch.layer == layer);
        patches.flat_map(|patch| &patch.objects).filter(is_near)
    }

    /// The patches that hold the objects of all layers, for instanced drawing. They also hold some that are farther.
    pub fn object_patches(&self) -> impl Iterator<Item = &ObjectPatch> {
        self.objects.iter().flat_map(ObjectStream::patches)
    }

    /// A patch that has been added, and not yet removed.
    pub fn patch(&self, id: PatchId) -> Option<&ObjectPatch> {
        self.objects.as_ref()?.patch(id)
    }

    /// Drops the scene, and waits for its threads to end. Call it before you exit, or unload the code that they run.
    pub fn close(mut self) {
        self.stream.close();
        if let Some(objects) = &mut *self.objects {
            objects.close();
        }
    }

    /// Whether later updates will bring more objects, even if the viewers stay still.
    pub fn is_placing_objects(&self) -> bool {
        self.objects.as_ref().is_some_and(ObjectStream::is_busy)
    }

    /// Asks the stream's thread to plan the next change, unless nothing in its scope has changed since the last plan.
    fn start_planning(&mut self, scope: Scope) {
        let is_due = |job: &mut Box<PlanJob>| match scope {
            Scope::All => job.scope != Scope::All || job.viewers != self.viewers || self.stream.is_behind_world(),
            Scope::Colliders => job.colliders.is_outdated(&self.viewers, &job.drawn),
        };
        if let Some(mut job) = self.plan_job.take_if(is_due) {
            job.viewers.clone_from(&self.viewers);
            job.scope = scope;
            self.stream.queue.start_plan(job);
        }
    }

    fn receive_meshes(&mut self) -> Result<()> {
        for (key, mesh) in self.stream.poll()? {
            let id = mesh.is_some().then_some(self.next_id);
            let roles = usize::from(self.drawn.receive(key, id)) + usize::from(self.colliders.receive(key, id));
            // After a full pool, a chunk may still come that neither role wants any more.
            if let Some(mesh) = mesh.filter(|_| roles > 0) {
                self.meshes.insert(self.next_id, HeldMesh { mesh, roles });
                self.changes.added.push(self.next_id);
                self.next_id.0 += 1;
            }
        }
        Ok(())
    }

    fn swap_meshes(&mut self, is_forced: bool) {
        let drawn = self.drawn.swap(is_forced);
        let colliders = self.colliders.swap(is_forced);

        let mut unused = Vec::new();
        for &id in drawn.lost.iter().chain(&colliders.lost) {
            if let Entry::Occupied(mut held) = self.meshes.entry(id) {
                held.get_mut().roles -= 1;
                if held.get().roles == 0 {
                    unused.push(held.remove().mesh);
                    self.changes.removed.push(id);
                }
            }
        }
        self.stream.queue.discard(unused);

        self.changes.shown = drawn.gained;
        self.changes.hidden = drawn.lost;
        self.changes.colliders_on = colliders.gained;
        self.changes.colliders_off = colliders.lost;
    }
}
