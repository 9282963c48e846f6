//! Finds the chunks whose meshes some edits have really changed.
//!
//! An edit can touch a chunk and yet leave its mesh as it was, as when it digs in open air. So each touched chunk is
//! meshed at both revisions, and the two meshes are compared by their *digests*, which are hashes of their bytes.

use super::World;
use crate::edit::{ChunkFootprint, Edits, Stroke};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::generator::Generator;
use crate::grid::{Aabb, ChunkKey, ChunkLayout, Region};
use crate::mesh::Chunk;
use crate::sync::lock;
use glam::IVec3;
use lru::LruCache;
use rustc_hash::{FxHashMap, FxHashSet};
use std::num::NonZero;
use std::sync::Mutex;

const MAX_CACHED_DIGESTS: NonZero<usize> = NonZero::new(4096).unwrap();

#[derive(Clone, Copy, PartialEq)]
enum MeshDigest {
    /// The chunk has no triangles.
    Empty,
    Mesh(blake3::Hash),
}

impl MeshDigest {
    fn of(chunk: &Chunk) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(bytemuck::cast_slice(&chunk.mesh.vertices));
        hasher.update(chunk.mesh.indices.as_bytes());
        Self::Mesh(hasher.finalize())
    }
}

/// The digests of the meshes that were compared last.
///
/// Edits come in clusters, so a chunk's old mesh is usually the new mesh of an earlier call, and need not be remade.
pub struct MeshDigestCache {
    entries: Mutex<LruCache<ChunkKey, CachedDigest>>,
}

/// A digest, and the layout and the revision for which its chunk was meshed.
struct CachedDigest {
    layout: ChunkLayout,
    revision: u64,
    digest: MeshDigest,
}

impl Default for MeshDigestCache {
    fn default() -> Self {
        Self { entries: Mutex::new(LruCache::sparse(MAX_CACHED_DIGESTS)) }
    }
}

impl World {
    /// The chunks of a region whose meshes differ from what they were at the revision `since`.
    ///
    /// Each key comes with the chunk's new mesh, or with `None` if it no longer has any triangles. A chunk that an edit
    /// touched but did not change is left out. The chunks are of the finest level, and sorted by z, then x, then y.
    ///
    /// A [prediction](World::predict) does not change the revision. So each chunk that one has reached since then is
    /// given too, whether or not it differs.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `since` is past the world's revision, or if the region is invalid or lacks the world's voxel
    /// size. Also any error that [`World::chunks`] can yield.
    pub fn changed_chunks(&self, since: u64, region: Region) -> Result<Vec<(ChunkKey, Option<Chunk>)>> {
        self.check_revision(since)?;
        let layout = region.layout()?;
        let old_edits = self.edits_at(since);

        // Find the chunks that may have changed. Some are `unknown`: the caller's old mesh may have had predictions in
        // it, so there is nothing to compare with. That is so where one has come or gone, or lies over a new edit.
        let chunks = ChunksInRegion::new(region, layout);
        let mut unknown = chunks.reached_by(self.predictions.traces_since(since));
        let mut touched = chunks.reached_by(self.edits().differences_from(&old_edits, chunks.aabb)?);
        let predicted = chunks.reached_by(self.edits().extra_strokes().iter().map(Stroke::aabb));
        unknown.extend(touched.intersection(&predicted));
        touched.extend(&unknown);
        let mut touched: Vec<ChunkKey> = touched.into_iter().collect();
        touched.sort_unstable_by_key(ChunkKey::sort_key);

        // Look up the old digests that are cached.
        let mut old_digests = FxHashMap::default();
        let mut uncached = Vec::new();
        for &key in touched.iter().filter(|key| !unknown.contains(key)) {
            if let Some(digest) = self.cached_digest(key, layout, &old_edits)? {
                old_digests.insert(key, digest);
            } else {
                uncached.push(key);
            }
        }

        // Mesh the other old chunks, and all the new ones.
        let mut before = self.edited.clone();
        before.edits = Some(old_edits);
        let after = &self.edited;
        let (remade_digests, new_chunks) = after.in_thread_pool(|| {
            rayon::join(|| mesh_digests(&before, region, &uncached), || mesh_chunks(after, region, &touched))
        });
        old_digests.extend(remade_digests?);
        let mut new_chunks = new_chunks?;

        // Compare them, and cache the new digests for the next call.
        let mut cache = lock(&self.mesh_digests.entries);
        let mut changed = Vec::new();
        for key in touched {
            let old_digest = old_digests.get(&key).copied().unwrap_or(MeshDigest::Empty);
            let new_digest = new_chunks.get(&key).map_or(MeshDigest::Empty, MeshDigest::of);
            if !predicted.contains(&key) {
                cache.put(key, CachedDigest { layout, revision: self.revision(), digest: new_digest });
            }
            if new_digest != old_digest || unknown.contains(&key) {
                changed.push((key, new_chunks.remove(&key)));
            }
        }
        Ok(changed)
    }

    /// The log's edits at a revision, without predictions.
    fn edits_at(&self, revision: u64) -> Edits {
        self.edits().at_revision(revision, self.history.undone_at(revision))
    }

    /// The digest of a chunk's mesh in a snapshot, if the cache can tell.
    ///
    /// A digest from an earlier revision serves as well, provided that no stroke near the chunk came or went in
    /// between.
    fn cached_digest(&self, key: ChunkKey, layout: ChunkLayout, edits: &Edits) -> Result<Option<MeshDigest>> {
        let mut cache = lock(&self.mesh_digests.entries);
        let Some(cached) = cache.get(&key) else { return Ok(None) };
        if cached.layout != layout || cached.revision > edits.revision() {
            return Ok(None);
        }
        let aabb = ChunkFootprint::of(&key, layout).aabb(key.index);
        let differences = edits.differences_from(&self.edits_at(cached.revision), aabb)?;
        Ok(differences.is_empty().then_some(cached.digest))
    }
}

/// Finds the chunks of a region's finest level that strokes reach.
struct ChunksInRegion {
    footprint: ChunkFootprint,
    /// The box of voxels that holds all their footprints.
    aabb: Aabb,
    /// The lowest index, and one past the highest.
    corners: [IVec3; 2],
}

impl ChunksInRegion {
    fn new(region: Region, layout: ChunkLayout) -> Self {
        let [first, end] = region.chunk_corners(0);
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, first), layout);
        Self { footprint, aabb: footprint.aabb(first).union(footprint.aabb(end - 1)), corners: [first, end] }
    }

    /// Those that strokes with these bounding boxes reach.
    fn reached_by(&self, boxes: impl IntoIterator<Item = Aabb>) -> FxHashSet<ChunkKey> {
        let [first, end] = self.corners;
        let near = boxes.into_iter().filter(|aabb| aabb.intersects(self.aabb));
        let indices = near.flat_map(|aabb| self.footprint.chunks_meeting(aabb.intersection(self.aabb)));
        let in_region = indices.filter(|index| (index.cmpge(first) & index.cmplt(end)).all());
        in_region.map(|index| ChunkKey::new(0, index)).collect()
    }
}

/// Meshes some chunks, and keeps only their digests. Chunks without triangles are left out.
fn mesh_digests(generator: &Generator, region: Region, keys: &[ChunkKey]) -> Result<Vec<(ChunkKey, MeshDigest)>> {
    let mut digests = Vec::new();
    for chunk in generator.chunks_for(region, keys) {
        let chunk = chunk?;
        digests.push((chunk.key, MeshDigest::of(&chunk)));
    }
    Ok(digests)
}

/// Meshes some chunks. Those without triangles are left out.
fn mesh_chunks(generator: &Generator, region: Region, keys: &[ChunkKey]) -> Result<FxHashMap<ChunkKey, Chunk>> {
    let mut chunks = FxHashMap::default();
    for chunk in generator.chunks_for(region, keys) {
        let chunk = chunk?;
        chunks.insert(chunk.key, chunk);
    }
    Ok(chunks)
}
