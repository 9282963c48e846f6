//! A quick, coarse set of meshes, which shows a change while the real ones are made.
//!
//! The chunks in view are meshed first, from near to far, and the draft is complete once those have come. The others
//! follow, in case the camera turns.
//!
//! A draft stays at the levels of detail that it started with.

use super::Observer;
use super::detail::Detail;
use landform::glam::{DVec3, IVec3};
use landform::{Budget, ChunkKey, DeviceChunk, Error, Generator, Result, Stream};
use std::collections::HashSet;
use std::time::Instant;

/// The memory for a draft's meshes, for each square of a chunk's face. A device clears it all before the first draw.
const POOL_BYTES_PER_SQUARE: usize = 128 << 10;

/// Beyond this share of the view distance, the fog hides most of the ground. So that can wait too.
const FOG_SHARE: f64 = 0.6;

pub struct Draft {
    pub detail: Detail,
    pub meshes: Vec<DeviceChunk>,
    pub started: Instant,
    /// The level and the index of each chunk that has come, with a mesh or without.
    received: HashSet<(u8, IVec3)>,
    /// It is dropped if the pool fills up. The nearest meshes have come by then, and those are good enough.
    stream: Option<Stream<DeviceChunk>>,
    /// The chunks that were out of view, until they are requested.
    out_of_view: Vec<ChunkKey>,
}

impl Draft {
    pub fn start(generator: &Generator, detail: Detail, observer: &Observer) -> Result<Self> {
        let frustum = observer.camera.axes(observer.aspect_ratio).frustum();
        let is_in_view = |key: &ChunkKey| {
            let side = detail.chunk_side(key.level);
            let corner = key.index.as_dvec3() * side - observer.camera.eye;
            let distance = DVec3::ZERO.clamp(corner, corner + side).length();
            frustum.may_contain_chunk(corner, side) && distance < FOG_SHARE * detail.view_distance
        };
        // Finer voxels at the focus would be one more level to wait for.
        let keys = detail.planner()?.update(observer.camera.eye)?.add;
        let (in_view, out_of_view): (Vec<_>, Vec<_>) = keys.into_iter().partition(is_in_view);

        let pool_bytes = POOL_BYTES_PER_SQUARE * detail.chunk_cells.pow(2) as usize;
        let budget = Budget::default().bytes(pool_bytes).chunks_per_poll(usize::MAX);
        let mut stream = generator.stream_on_device(detail.region(), budget)?;
        stream.set_viewer(observer.camera.eye);
        stream.request(in_view)?;
        Ok(Self {
            detail,
            meshes: Vec::new(),
            started: Instant::now(),
            received: HashSet::new(),
            stream: Some(stream),
            out_of_view,
        })
    }

    /// Takes in the meshes that are ready, and returns whether there were any.
    pub fn receive(&mut self) -> Result<bool> {
        let Some(stream) = &mut self.stream else { return Ok(false) };
        let count_before = self.meshes.len();
        match stream.poll() {
            Ok(chunks) => {
                for (key, mesh) in chunks {
                    self.received.insert((key.level, key.index));
                    self.meshes.extend(mesh);
                }
            }
            Err(Error::PoolFull) => self.stream = None,
            Err(error) => return Err(error),
        }
        Ok(self.meshes.len() > count_before)
    }

    /// Whether the chunk that holds a point has come.
    pub fn covers(&self, point: DVec3) -> bool {
        let levels = (0..).take_while(|&level| self.detail.chunk_side(level) <= self.detail.view_distance);
        let mut keys = levels.map(|level| (level, (point / self.detail.chunk_side(level)).floor().as_ivec3()));
        keys.any(|key| self.received.contains(&key))
    }

    pub fn request_the_rest(&mut self) -> Result<()> {
        let keys = std::mem::take(&mut self.out_of_view);
        self.stream.as_mut().map_or(Ok(()), |stream| stream.request(keys))
    }

    pub fn pending(&self) -> usize {
        self.stream.as_ref().map_or(0, Stream::pending)
    }
}
