//! Keeps the scattered objects around some viewers, on a thread of its own.
//!
//! Each layer's space is cut into *cubes*, as wide as its patches. The thread fills the cubes that come within the
//! layer's distance, nearest first, and forgets those that leave it. A cube that a new edit touches is filled again.

use super::SceneChanges;
use super::thread::WorkerThread;
use crate::constants::EDIT_REACH;
use crate::edit::Edits;
use crate::error::{Error, Result, require};
use crate::generator::Generator;
use crate::grid::{Aabb, MAX_COORDINATE, indices_between};
use crate::scatter::{ObjectPatch, patch_side};
use crate::sync::lock;
use glam::{DVec3, I64Vec3, IVec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex};

/// The farthest that a layer's objects are shown, in its patches. That is 1,024 spacings.
const MAX_DISTANCE_IN_PATCHES: f64 = 16.0;
/// The viewer's position is passed on once it has moved this many patches of the finest layer.
const MOVE_IN_PATCHES: f64 = 1.0 / 16.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CubeKey {
    layer: usize,
    index: I64Vec3,
}

/// Names one patch of a [`Scene`](crate::Scene)'s objects. A patch never changes, and its scene never gives its id to
/// another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PatchId(u64);

impl From<PatchId> for u64 {
    fn from(id: PatchId) -> Self {
        id.0
    }
}

impl From<u64> for PatchId {
    fn from(number: u64) -> Self {
        Self(number)
    }
}

/// What the scene wants to show.
#[derive(Clone)]
struct Request {
    /// Counts the requests, so that the scene can tell which one has been finished.
    number: u64,
    viewers: Vec<DVec3>,
    /// The distance for each layer that is shown, in metres.
    distances: FxHashMap<usize, f64>,
    edits: Option<Edits>,
}

enum Reply {
    /// A cube's objects, or `None` if it has none or is no longer wanted.
    Cube(CubeKey, Option<ObjectPatch>),
    Finished {
        number: u64,
    },
    Failed(Error),
}

/// The scene's side of the thread. Dropping it ends the thread.
pub struct ObjectStream {
    thread: WorkerThread,
    generator: Generator,
    latest: Request,
    /// Whether `latest` has changed since it was sent.
    is_stale: bool,
    /// The number of the last request that the thread has finished.
    finished: u64,
    shown: FxHashMap<PatchId, ObjectPatch>,
    ids: FxHashMap<CubeKey, PatchId>,
    next_id: PatchId,
    /// Cuts short the maps that the thread is computing.
    is_ending: Arc<AtomicBool>,
    requests: Sender<Request>,
    // A receiver cannot be shared between threads, and a scene can.
    replies: Mutex<Receiver<Reply>>,
}

impl ObjectStream {
    pub fn start(generator: &Generator) -> Result<Self> {
        let (requests, request_receiver) = mpsc::channel();
        let (reply_sender, replies) = mpsc::channel();
        let is_ending = Arc::new(AtomicBool::new(false));
        let worker = Worker {
            generator: generator.clone(),
            is_ending: is_ending.clone(),
            filled: FxHashSet::default(),
            outdated: FxHashSet::default(),
            replies: reply_sender,
        };
        Ok(Self {
            thread: WorkerThread::spawn("landform objects", move || worker.run(&request_receiver))?,
            generator: generator.clone(),
            latest: Request { number: 0, viewers: Vec::new(), distances: FxHashMap::default(), edits: None },
            is_stale: false,
            finished: 0,
            shown: FxHashMap::default(),
            ids: FxHashMap::default(),
            next_id: PatchId(0),
            is_ending,
            requests,
            replies: replies.into(),
        })
    }

    pub fn set_distance(&mut self, layer: &str, metres: f64) -> Result<()> {
        let index = self.generator.find_scatter_layers(&[layer])?[0];
        let limit = MAX_DISTANCE_IN_PATCHES * patch_side(&self.generator.graph().scatter()[index]);
        require!(
            (0.0..=limit).contains(&metres),
            "the distance for `{layer}` must be from 0 to the limit of {limit} m"
        );
        self.latest.distances.insert(index, metres);
        self.is_stale = true;
        Ok(())
    }

    /// Tells the thread of any change, and takes in the cubes that are ready.
    pub fn update(&mut self, viewers: Vec<DVec3>, edits: Option<Edits>, changes: &mut SceneChanges) -> Result<()> {
        let layers = self.generator.graph().scatter();
        let steps = viewers.iter().zip(&self.latest.viewers).map(|(now, before)| now.distance(*before));
        let moved = if viewers.len() == self.latest.viewers.len() { steps.fold(0.0, f64::max) } else { f64::INFINITY };
        let has_moved = self.latest.distances.keys().any(|&layer| moved > MOVE_IN_PATCHES * patch_side(&layers[layer]));
        let version_of = |edits: &Option<Edits>| edits.as_ref().map(Edits::version);
        if std::mem::take(&mut self.is_stale) || has_moved || version_of(&edits) != version_of(&self.latest.edits) {
            self.latest.number += 1;
            self.latest.viewers = viewers;
            self.latest.edits = edits;
            // If the thread has ended, its replies say why.
            _ = self.requests.send(self.latest.clone());
        }

        loop {
            let reply = lock(&self.replies).try_recv();
            match reply {
                Ok(Reply::Cube(key, patch)) => self.replace_patch(key, patch, changes),
                Ok(Reply::Finished { number }) => self.finished = number,
                Ok(Reply::Failed(error)) => return Err(error),
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err(Error::Stopped("placing objects has failed".into())),
            }
        }
    }

    fn replace_patch(&mut self, key: CubeKey, patch: Option<ObjectPatch>, changes: &mut SceneChanges) {
        if let Some(old_id) = self.ids.remove(&key) {
            self.shown.remove(&old_id);
            // The application never hears of a patch that comes and goes within one update.
            match changes.patches_added.binary_search(&old_id) {
                Ok(index) => _ = changes.patches_added.remove(index),
                Err(_) => changes.patches_removed.push(old_id),
            }
        }
        if let Some(patch) = patch {
            let id = self.next_id;
            self.next_id.0 += 1;
            self.ids.insert(key, id);
            self.shown.insert(id, patch);
            changes.patches_added.push(id);
        }
    }

    /// Ends the thread, and waits for it.
    pub fn close(&mut self) {
        self.tell_thread_to_end();
        self.thread.join();
    }

    fn tell_thread_to_end(&mut self) {
        self.is_ending.store(true, Ordering::Relaxed);
        // Replacing the sender ends the requests.
        (self.requests, _) = mpsc::channel();
    }

    pub fn patch(&self, id: PatchId) -> Option<&ObjectPatch> {
        self.shown.get(&id)
    }

    pub fn is_busy(&self) -> bool {
        self.is_stale || self.finished < self.latest.number
    }

    pub fn patches(&self) -> impl Iterator<Item = &ObjectPatch> {
        self.shown.values()
    }

    /// The distance to which a layer is shown, if it is.
    pub fn distance(&self, layer: &str) -> Option<f64> {
        let index = self.generator.graph().scatter_layers().position(|name| name == layer)?;
        self.latest.distances.get(&index).copied()
    }
}

impl Drop for ObjectStream {
    fn drop(&mut self) {
        self.tell_thread_to_end();
        if self.finished == self.latest.number {
            self.thread.join();
        }
    }
}

impl std::fmt::Debug for ObjectStream {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ObjectStream").field("patches", &self.shown.len()).finish_non_exhaustive()
    }
}

struct Worker {
    /// It has the edits of the latest request.
    generator: Generator,
    filled: FxHashSet<CubeKey>,
    /// Those of them that an edit has touched since.
    outdated: FxHashSet<CubeKey>,
    is_ending: Arc<AtomicBool>,
    replies: Sender<Reply>,
}

impl Worker {
    fn run(mut self, requests: &Receiver<Request>) {
        if let Err(error) = self.serve(requests) {
            self.reply(Reply::Failed(error));
        }
    }

    fn reply(&self, reply: Reply) {
        // Nobody listens once the scene is gone, and the requests then end too.
        _ = self.replies.send(reply);
    }

    fn serve(&mut self, requests: &Receiver<Request>) -> Result<()> {
        // Placing the first objects would compute the maps too, but could not be cut short.
        let mut roots = self.generator.mesh_roots()?;
        roots.extend(self.generator.graph().scatter().iter().filter_map(|layer| layer.chance));
        self.generator.compute_maps_read_by(&roots, &|| !self.is_ending.load(Ordering::Relaxed))?;

        let mut next = requests.recv().ok();
        'requests: while let Some(request) = next {
            let request = requests.try_iter().last().unwrap_or(request);
            for key in self.missing_cubes(&request) {
                self.fill(key)?;
                match requests.try_recv() {
                    Err(TryRecvError::Empty) => {}
                    newer => {
                        next = newer.ok();
                        continue 'requests;
                    }
                }
            }
            self.reply(Reply::Finished { number: request.number });
            next = requests.recv().ok();
        }
        Ok(())
    }

    fn cube(&self, key: CubeKey) -> Aabb {
        let side = patch_side(&self.generator.graph().scatter()[key.layer]);
        Aabb { min: key.index.as_dvec3() * side, max: (key.index + 1).as_dvec3() * side }
    }

    /// Drops the cubes that a request no longer wants, and lists those that must be filled, nearest first.
    fn missing_cubes(&mut self, request: &Request) -> Vec<CubeKey> {
        let mut wanted = FxHashMap::default();
        for (&layer, &distance) in request.distances.iter().filter(|&(_, &distance)| distance > 0.0) {
            for &viewer in &request.viewers {
                for (key, distance) in self.cubes_near(layer, viewer, distance) {
                    let nearest = wanted.entry(key).or_insert(distance);
                    *nearest = distance.min(*nearest);
                }
            }
        }

        let changed = self.changed_boxes(request);
        for key in self.filled.clone() {
            if !wanted.contains_key(&key) {
                self.filled.remove(&key);
                self.outdated.remove(&key);
                self.reply(Reply::Cube(key, None));
            } else if self.outdated.contains(&key) || changed.iter().any(|aabb| aabb.intersects(self.cube(key))) {
                // Its old objects stay on show until the new ones come.
                self.outdated.insert(key);
            } else {
                wanted.remove(&key);
            }
        }
        self.generator.edits = request.edits.clone();

        let mut missing: Vec<(CubeKey, f64)> = wanted.into_iter().collect();
        missing.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        missing.into_iter().map(|(key, _)| key).collect()
    }

    /// The cubes of a layer that one viewer needs, each with its distance.
    fn cubes_near(&self, layer: usize, viewer: DVec3, distance: f64) -> impl Iterator<Item = (CubeKey, f64)> {
        // The viewer moves on a little before the thread hears of it.
        let side = patch_side(&self.generator.graph().scatter()[layer]);
        let reach = distance + MOVE_IN_PATCHES * side;
        let [first, last] = [-reach, reach].map(|offset| ((viewer + offset) / side).floor().as_i64vec3());
        indices_between([IVec3::ZERO, (last - first + 1).as_ivec3()]).filter_map(move |offset| {
            let key = CubeKey { layer, index: first + offset.as_i64vec3() };
            let cube = self.cube(key);
            let to_cube = viewer.clamp(cube.min, cube.max).distance(viewer);
            (to_cube <= reach).then_some((key, to_cube))
        })
    }

    /// Boxes in metres that hold all that a request's edits change, and that the filled cubes have not seen.
    fn changed_boxes(&self, request: &Request) -> Vec<Aabb> {
        let (Some(seen), Some(edits)) = (&self.generator.edits, &request.edits) else { return Vec::new() };
        if edits.version() == seen.version() {
            return Vec::new();
        }
        let in_metres = |Aabb { min, max }| Aabb { min: min * edits.voxel, max: max * edits.voxel };
        seen.later_changes().into_iter().map(|aabb| in_metres(aabb.expanded(EDIT_REACH.into()))).collect()
    }

    fn fill(&mut self, key: CubeKey) -> Result<()> {
        let world = Aabb::from_corners(DVec3::ZERO, DVec3::ZERO).expanded(MAX_COORDINATE);
        let name = &self.generator.graph().scatter()[key.layer].name;
        // A cube is as wide as a patch, so it has at most one.
        let patch = self.generator.scatter_within(self.cube(key).intersection(world), &[name]).next().transpose()?;
        self.filled.insert(key);
        self.outdated.remove(&key);
        self.reply(Reply::Cube(key, patch));
        Ok(())
    }
}
