//! Joins a level-of-detail planner to a stream, so that no frame shows a hole or a crack.
//!
//! A *change* is one step of the planner: some chunks to add, and some to remove. Changes are double-buffered. New
//! meshes are held back until the whole change has arrived, and then replace the old ones within one update.

use super::Stream;
use super::objects::ObjectStream;
use crate::error::{Error, Result, require};
use crate::grid::ChunkKey;
use crate::lod::LodPlanner;
use crate::scatter::{Object, ObjectPatch};
use crate::sync::lock;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::panic::AssertUnwindSafe;

/// The meshes to draw around a moving viewer.
///
/// Once a frame, call [`Scene::update`] and then draw [`Scene::meshes`]. `M` is the stream's type of mesh.
///
/// The scene works on one of the planner's changes at a time, and swaps all of its meshes together. So for a moment it
/// holds both the old meshes and the new, and the stream's budget should allow for that. A change that replaces
/// nothing, such as the first, is shown as it arrives.
///
/// If the stream is a world's, the chunks that new edits touch are remeshed as part of the next change.
#[derive(Debug)]
pub struct Scene<M> {
    planner: LodPlanner,
    stream: Stream<M>,
    shown: FxHashMap<ChunkKey, M>,
    /// The new meshes of the current change that are not shown yet.
    arrived: Vec<(ChunkKey, M)>,
    /// The chunks that the current change removes or remeshes. They stay in `shown` until the swap.
    leaving: Vec<ChunkKey>,
    /// Whether the last poll found the device's pool full, in which case the current change may never finish.
    was_pool_full: bool,
    viewer: DVec3,
    /// The scattered objects, once any layer is shown. They are placed on another thread, whose panic becomes an error.
    objects: AssertUnwindSafe<Option<ObjectStream>>,
}

impl<M> Scene<M> {
    /// Creates an empty scene. Its first update requests the first chunks.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the planner has already planned chunks, or the stream has chunks pending. Also if their
    /// regions differ in voxel size, chunk size or mesher.
    pub fn new(planner: LodPlanner, stream: Stream<M>) -> Result<Self> {
        require!(
            planner.chunks().next().is_none() && stream.pending() == 0,
            "a scene needs an unused planner and stream"
        );
        require!(planner.layout == stream.layout, "a scene's planner and stream must be made for the same region");
        Ok(Self {
            planner,
            stream,
            shown: FxHashMap::default(),
            arrived: Vec::new(),
            leaving: Vec::new(),
            was_pool_full: false,
            viewer: DVec3::ZERO,
            objects: AssertUnwindSafe(None),
        })
    }

    /// Moves the viewer to a position in metres, and takes in the meshes that are ready. It does not wait for any.
    ///
    /// # Errors
    ///
    /// Any error of [`LodPlanner::update`], [`Stream::catch_up`] or [`Stream::poll`]. The scene's meshes can still be
    /// drawn afterwards.
    ///
    /// On [`Error::PoolFull`] the scene drops its old meshes early, and shows holes until the new ones come. Go on
    /// calling this method.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<()> {
        let viewer = viewer.into();
        self.viewer = viewer;
        self.stream.set_viewer(viewer);
        let was_pool_full = std::mem::take(&mut self.was_pool_full);
        if was_pool_full || self.stream.pending() == 0 {
            self.start_next_change(viewer)?;
        }

        let result = self.receive_meshes();
        self.was_pool_full = matches!(result, Err(Error::PoolFull));
        // If the pool cannot hold both the old meshes and the new, a brief hole beats a change that never ends.
        if self.was_pool_full || self.stream.pending() == 0 || self.leaving.is_empty() {
            self.swap_meshes();
        }
        if let Some(objects) = &mut *self.objects {
            objects.update(viewer, lock(&self.stream.edits).clone())?;
        }
        result
    }

    /// Keeps a scatter layer's objects out to a distance from the viewer, in metres. A distance of 0 drops them.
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

    /// A layer's objects that are within its distance of the viewer, in no set order.
    pub fn objects(&self, layer: &str) -> impl Iterator<Item = &Object> {
        let distance = self.objects.as_ref().and_then(|objects| objects.distance(layer)).unwrap_or(0.0);
        let patches = self.object_patches().filter(move |patch| patch.layer == layer);
        patches.flat_map(|patch| &patch.objects).filter(move |object| object.position.distance(self.viewer) <= distance)
    }

    /// The patches that hold the objects of all layers, for instanced drawing. They also hold some that are farther.
    pub fn object_patches(&self) -> impl Iterator<Item = &ObjectPatch> {
        self.objects.iter().flat_map(ObjectStream::patches)
    }

    /// Whether later updates will bring more objects, even if the viewer stays still.
    pub fn is_placing_objects(&self) -> bool {
        self.objects.as_ref().is_some_and(ObjectStream::is_busy)
    }

    /// The number of chunks that the current change still waits for. Once it is 0, the next update starts a new change.
    pub fn pending(&self) -> usize {
        self.stream.pending()
    }

    /// The meshes to draw in this frame, in no set order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = &M> {
        self.shown.values()
    }

    fn start_next_change(&mut self, viewer: DVec3) -> Result<()> {
        let change = self.planner.update(viewer)?;
        self.stream.cancel(change.remove.iter().copied());
        self.leaving = change.remove;
        // The planner has moved on, so its new chunks must be requested even if the edits cannot be read.
        let edited = self.stream.catch_up(self.planner.chunks());
        self.stream.request(change.add)?;
        self.leaving.extend(edited?);
        Ok(())
    }

    fn receive_meshes(&mut self) -> Result<()> {
        for (key, mesh) in self.stream.poll()? {
            if let Some(mesh) = mesh {
                self.arrived.push((key, mesh));
            }
        }
        Ok(())
    }

    fn swap_meshes(&mut self) {
        for key in self.leaving.drain(..) {
            self.shown.remove(&key);
        }
        self.shown.extend(self.arrived.drain(..));
    }
}
