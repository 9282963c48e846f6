//! Keeps the scattered objects around a viewer, on a thread of its own.
//!
//! Each layer's space is cut into *cubes*, as wide as its patches. The thread fills the cubes that come within the
//! layer's distance, nearest first, and forgets those that leave it. A cube that a new edit touches is filled again.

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
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};

/// The farthest that a layer's objects are shown, in its patches. That is 1,024 spacings.
const MAX_DISTANCE_IN_PATCHES: f64 = 16.0;
/// The viewer's position is passed on once it has moved this many patches of the finest layer.
const MOVE_IN_PATCHES: f64 = 1.0 / 16.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CubeKey {
    layer: usize,
    index: I64Vec3,
}

/// What the scene wants to show.
#[derive(Clone)]
struct Request {
    /// Counts the requests, so that the scene can tell which one has been finished.
    number: u64,
    viewer: DVec3,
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
    finished: u64,
    shown: FxHashMap<CubeKey, ObjectPatch>,
    requests: Sender<Request>,
    // A receiver cannot be shared between threads, and a scene can.
    replies: Mutex<Receiver<Reply>>,
}

impl ObjectStream {
    pub fn start(generator: &Generator) -> Result<Self> {
        let (requests, request_receiver) = mpsc::channel();
        let (reply_sender, replies) = mpsc::channel();
        let worker = Worker {
            generator: generator.clone(),
            filled: FxHashSet::default(),
            outdated: FxHashSet::default(),
            replies: reply_sender,
        };
        Ok(Self {
            thread: WorkerThread::spawn("landform objects", move || worker.run(&request_receiver))?,
            generator: generator.clone(),
            latest: Request { number: 0, viewer: DVec3::ZERO, distances: FxHashMap::default(), edits: None },
            is_stale: false,
            finished: 0,
            shown: FxHashMap::default(),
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
    pub fn update(&mut self, viewer: DVec3, edits: Option<Edits>) -> Result<()> {
        let layers = self.generator.graph().scatter();
        let moved = viewer.distance(self.latest.viewer);
        let has_moved = self.latest.distances.keys().any(|&layer| moved > MOVE_IN_PATCHES * patch_side(&layers[layer]));
        let revision_of = |edits: &Option<Edits>| edits.as_ref().map(|edits| edits.revision);
        if std::mem::take(&mut self.is_stale) || has_moved || revision_of(&edits) != revision_of(&self.latest.edits) {
            self.latest.number += 1;
            self.latest.viewer = viewer;
            self.latest.edits = edits;
            // If the thread has ended, its replies say why.
            _ = self.requests.send(self.latest.clone());
        }

        let replies = lock(&self.replies);
        loop {
            match replies.try_recv() {
                Ok(Reply::Cube(key, Some(patch))) => _ = self.shown.insert(key, patch),
                Ok(Reply::Cube(key, None)) => _ = self.shown.remove(&key),
                Ok(Reply::Finished { number }) => self.finished = number,
                Ok(Reply::Failed(error)) => return Err(error),
                Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) => return Err(Error::Stopped("placing objects has failed".into())),
            }
        }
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
        if self.finished == self.latest.number {
            // Replacing the sender ends the requests.
            (self.requests, _) = mpsc::channel();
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
        let mut next = requests.recv().ok();
        'requests: while let Some(request) = next {
            let request = requests.try_iter().last().unwrap_or(request);
            for key in self.missing_cubes(&request)? {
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
    fn missing_cubes(&mut self, request: &Request) -> Result<Vec<CubeKey>> {
        let distance_to = |cube: Aabb| request.viewer.clamp(cube.min, cube.max).distance(request.viewer);
        let mut wanted = FxHashMap::default();
        for (&layer, &distance) in request.distances.iter().filter(|&(_, &distance)| distance > 0.0) {
            // The viewer moves on a little before the thread hears of it.
            let side = patch_side(&self.generator.graph().scatter()[layer]);
            let reach = distance + MOVE_IN_PATCHES * side;
            let [first, last] = [-reach, reach].map(|offset| ((request.viewer + offset) / side).floor().as_i64vec3());
            for offset in indices_between([IVec3::ZERO, (last - first + 1).as_ivec3()]) {
                let key = CubeKey { layer, index: first + offset.as_i64vec3() };
                let distance = distance_to(self.cube(key));
                if distance <= reach {
                    wanted.insert(key, distance);
                }
            }
        }

        for key in self.filled.clone() {
            if !wanted.contains_key(&key) {
                self.filled.remove(&key);
                self.outdated.remove(&key);
                self.reply(Reply::Cube(key, None));
            } else if !self.is_edited_by(request, key)? {
                wanted.remove(&key);
            } else {
                // Its old objects stay on show until the new ones come.
                self.outdated.insert(key);
            }
        }
        self.generator.edits = request.edits.clone();

        let mut missing: Vec<(CubeKey, f64)> = wanted.into_iter().collect();
        missing.sort_unstable_by(|(_, a), (_, b)| a.total_cmp(b));
        Ok(missing.into_iter().map(|(key, _)| key).collect())
    }

    /// Whether a cube is outdated already, or a request has an edit that its objects have not seen.
    fn is_edited_by(&self, request: &Request, key: CubeKey) -> Result<bool> {
        let (Some(seen), Some(edits)) = (&self.generator.edits, &request.edits) else { return Ok(false) };
        if self.outdated.contains(&key) {
            return Ok(true);
        }
        let Aabb { min, max } = self.cube(key);
        let in_voxels = Aabb { min: min / edits.voxel, max: max / edits.voxel }.expanded(EDIT_REACH.into());
        Ok(edits.revision > seen.revision && !edits.strokes_since(seen.revision, in_voxels)?.is_empty())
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
