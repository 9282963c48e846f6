//! Keeps a world's *patches* in memory: the samples that an edit overwrote, where its result depended on the ground.

use crate::edit::Patch;
use lru::LruCache;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The size past which the flushed patches that were used least recently are evicted.
const MAX_CACHED_BYTES: usize = 64 << 20;

/// The keys are the numbers of edits.
pub struct PatchStore {
    /// All the edits that have patches, in memory or not.
    numbers: FxHashSet<u64>,
    pub unflushed: BTreeMap<u64, Arc<Patch>>,
    cached: LruCache<u64, Arc<Patch>>,
    cached_bytes: usize,
}

/// Where an edit's patch is.
pub enum Lookup {
    /// The edit has none.
    Unpatched,
    InMemory(Arc<Patch>),
    InFile,
}

impl PatchStore {
    /// A store whose patches are all in the file.
    pub fn new(numbers: FxHashSet<u64>) -> Self {
        Self { numbers, unflushed: BTreeMap::new(), cached: LruCache::unbounded(), cached_bytes: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty()
    }

    pub fn look_up(&mut self, number: u64) -> Lookup {
        if !self.numbers.contains(&number) {
            return Lookup::Unpatched;
        }
        let patch = self.unflushed.get(&number).or_else(|| self.cached.get(&number));
        patch.cloned().map_or(Lookup::InFile, Lookup::InMemory)
    }

    pub fn push(&mut self, number: u64, patch: Arc<Patch>) {
        self.numbers.insert(number);
        self.unflushed.insert(number, patch);
    }

    /// Lets the patches before a revision be evicted.
    pub fn mark_flushed(&mut self, revision: u64) {
        let still_unflushed = self.unflushed.split_off(&revision);
        for (number, patch) in std::mem::replace(&mut self.unflushed, still_unflushed) {
            self.cache(number, patch);
        }
    }

    /// Keeps a patch that the file has too.
    pub fn cache(&mut self, number: u64, patch: Arc<Patch>) {
        self.cached_bytes += patch.bytes();
        if let Some(replaced) = self.cached.put(number, patch) {
            self.cached_bytes -= replaced.bytes();
        }
        while self.cached_bytes > MAX_CACHED_BYTES
            && let Some((_, evicted)) = self.cached.pop_lru()
        {
            self.cached_bytes -= evicted.bytes();
        }
    }
}
