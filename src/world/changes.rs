//! Which chunks' meshes an edit has really changed.

use super::World;
use crate::edit::ChunkFootprint;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout, Region};
use crate::mesh::Chunk;
use crate::sync::lock;
use lru::LruCache;
use rustc_hash::FxHashMap;
use std::num::NonZero;
use std::sync::Mutex;

const MAX_DIGESTS: NonZero<usize> = NonZero::new(4096).unwrap();

/// Of a mesh, if there is one.
type Digest = Option<blake3::Hash>;

/// The meshes that were last given, and at which revision. Edits come in clusters, so this saves meshing most chunks twice.
pub struct Digests(Mutex<LruCache<ChunkKey, (ChunkLayout, u64, Digest)>>);

impl Default for Digests {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(MAX_DIGESTS)))
    }
}

fn digest(chunk: Option<&Chunk>) -> Digest {
    let mesh = &chunk?.mesh;
    Some(blake3::Hasher::new().update(bytemuck::cast_slice(&mesh.vertices)).update(mesh.indices.as_bytes()).finalize())
}

impl World {
    /// Exactly those of a region's chunks whose meshes differ from what they were at a revision. Each comes with its new
    /// mesh, unless it now has no triangles.
    pub fn changed_chunks(&self, since: u64, region: Region) -> Result<Vec<(ChunkKey, Option<Chunk>)>> {
        self.check_revision(since)?;
        let (layout, [first, end]) = (region.layout()?, region.chunk_corners(0));
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, first), layout);
        let touched =
            self.edits().touched_since(since, footprint, footprint.aabb(first).union(footprint.aabb(end - 1)))?;
        let within = touched.into_iter().filter(|index| (index.cmpge(first) & index.cmplt(end)).all());
        let mut keys: Vec<ChunkKey> = within.map(|index| ChunkKey::new(0, index)).collect();
        keys.sort_unstable_by_key(ChunkKey::sort_key);

        let (mut before, mut unknown) = (FxHashMap::default(), Vec::new());
        for &key in &keys {
            match lock(&self.digests.0).get(&key).filter(|&&(on, revision, _)| on == layout && revision <= since) {
                Some(&(_, revision, digest))
                    if self.edits().at(since).strokes_since(revision, footprint.aabb(key.index))?.is_empty() =>
                {
                    before.insert(key, digest);
                }
                _ => unknown.push(key),
            }
        }
        let (earlier, edited) = (self.generator.with_edits(&self.edits().at(since)), &self.edited);
        let (old, new) = edited.in_thread_pool(|| {
            let old = |chunk: Result<Chunk>| chunk.map(|chunk| (chunk.key, digest(Some(&chunk))));
            let new = |chunk: Result<Chunk>| chunk.map(|chunk| (chunk.key, chunk));
            rayon::join(
                || earlier.chunks_for(region, &unknown).map(old).collect::<Result<Vec<_>>>(),
                || edited.chunks_for(region, &keys).map(new).collect::<Result<FxHashMap<_, _>>>(),
            )
        });
        before.extend(old?);
        let (mut new, mut digests) = (new?, lock(&self.digests.0));
        let changed = |key: ChunkKey| {
            let after = digest(new.get(&key));
            digests.put(key, (layout, self.revision(), after));
            (after != before.get(&key).copied().flatten()).then(|| (key, new.remove(&key)))
        };
        Ok(keys.into_iter().filter_map(changed).collect())
    }
}
