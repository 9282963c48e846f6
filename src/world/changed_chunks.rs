//! Finds the chunks whose meshes some edits have really changed.
//!
//! An edit can touch a chunk and yet leave its mesh as it was, as when it digs in open air. So each touched chunk is
//! meshed at both revisions, and the two meshes are compared by their *digests*, which are hashes of their bytes.

use super::World;
use crate::edit::ChunkFootprint;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::generator::Generator;
use crate::grid::{ChunkKey, ChunkLayout, Region};
use crate::mesh::Chunk;
use crate::sync::lock;
use lru::LruCache;
use rustc_hash::FxHashMap;
use std::num::NonZero;
use std::sync::Mutex;

const MAX_CACHED_DIGESTS: NonZero<usize> = NonZero::new(4096).unwrap();

#[derive(Clone, Copy, PartialEq)]
enum Digest {
    /// The chunk has no triangles.
    Empty,
    Mesh(blake3::Hash),
}

impl Digest {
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
pub struct DigestCache {
    entries: Mutex<LruCache<ChunkKey, CachedDigest>>,
}

/// A digest, and the layout and the revision for which its chunk was meshed.
struct CachedDigest {
    layout: ChunkLayout,
    revision: u64,
    digest: Digest,
}

impl Default for DigestCache {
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
    /// # Errors
    ///
    /// [`Error::Input`] if `since` is past the world's revision, or if the region is invalid or lacks the world's voxel
    /// size. Also any error that [`World::chunks`] can yield.
    pub fn changed_chunks(&self, since: u64, region: Region) -> Result<Vec<(ChunkKey, Option<Chunk>)>> {
        self.check_revision(since)?;
        let layout = region.layout()?;
        let touched = self.touched_chunks(since, region, layout)?;

        // Look up the old digests that are cached.
        let mut old_digests = FxHashMap::default();
        let mut uncached = Vec::new();
        for &key in &touched {
            if let Some(digest) = self.cached_digest(key, layout, since)? {
                old_digests.insert(key, digest);
            } else {
                uncached.push(key);
            }
        }

        // Mesh the other old chunks, and all the new ones.
        let before = self.unedited.with_edits(&self.edits().at_revision(since));
        let after = &self.edited;
        let (remade_digests, new_chunks) = after.in_thread_pool(|| {
            rayon::join(|| mesh_digests(&before, region, &uncached), || mesh_chunks(after, region, &touched))
        });
        old_digests.extend(remade_digests?);
        let mut new_chunks = new_chunks?;

        // Compare them, and cache the new digests for the next call.
        let mut cache = lock(&self.digests.entries);
        let mut changed = Vec::new();
        for key in touched {
            let old_digest = old_digests.get(&key).copied().unwrap_or(Digest::Empty);
            let new_digest = new_chunks.get(&key).map_or(Digest::Empty, Digest::of);
            cache.put(key, CachedDigest { layout, revision: self.revision(), digest: new_digest });
            if new_digest != old_digest {
                changed.push((key, new_chunks.remove(&key)));
            }
        }
        Ok(changed)
    }

    /// The chunks of a region that an edit may have affected since a revision, sorted.
    fn touched_chunks(&self, since: u64, region: Region, layout: ChunkLayout) -> Result<Vec<ChunkKey>> {
        let [first, end] = region.chunk_corners(0);
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, first), layout);
        let around_region = footprint.aabb(first).union(footprint.aabb(end - 1));
        let touched = self.edits().touched_since(since, footprint, around_region)?;
        let in_region = touched.into_iter().filter(|index| (index.cmpge(first) & index.cmplt(end)).all());
        let mut keys: Vec<ChunkKey> = in_region.map(|index| ChunkKey::new(0, index)).collect();
        keys.sort_unstable_by_key(ChunkKey::sort_key);
        Ok(keys)
    }

    /// The digest of a chunk's mesh at a revision, if the cache can tell.
    ///
    /// A digest from an earlier revision serves as well, provided that no stroke touched the chunk in between.
    fn cached_digest(&self, key: ChunkKey, layout: ChunkLayout, revision: u64) -> Result<Option<Digest>> {
        let mut cache = lock(&self.digests.entries);
        let Some(cached) = cache.get(&key) else { return Ok(None) };
        if cached.layout != layout || cached.revision > revision {
            return Ok(None);
        }
        let aabb = ChunkFootprint::of(&key, layout).aabb(key.index);
        let strokes_between = self.edits().at_revision(revision).strokes_since(cached.revision, aabb)?;
        Ok(strokes_between.is_empty().then_some(cached.digest))
    }
}

/// Meshes some chunks, and keeps only their digests. Chunks without triangles are left out.
fn mesh_digests(generator: &Generator, region: Region, keys: &[ChunkKey]) -> Result<Vec<(ChunkKey, Digest)>> {
    let mut digests = Vec::new();
    for chunk in generator.chunks_for(region, keys) {
        let chunk = chunk?;
        digests.push((chunk.key, Digest::of(&chunk)));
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
