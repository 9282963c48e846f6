//! Keeps a world's *patches* in memory: the samples that an edit overwrote, where its result depended on the ground.

use crate::edit::Patch;
use lru::LruCache;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// The size past which the flushed patches that were used least recently are evicted.
const MAX_CACHED_BYTES: usize = 64 << 20;

/// The keys are the numbers of edits.
pub struct PatchStore {
    /// All the edits that have patches. One that has been evicted is still found here while anyone else holds it.
    all: FxHashMap<u64, Weak<Patch>>,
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
        let all = numbers.into_iter().map(|number| (number, Weak::new())).collect();
        Self { all, unflushed: BTreeMap::new(), cached: LruCache::unbounded(), cached_bytes: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn look_up(&mut self, number: u64) -> Lookup {
        let Some(patch) = self.all.get(&number) else { return Lookup::Unpatched };
        self.cached.promote(&number);
        patch.upgrade().map_or(Lookup::InFile, Lookup::InMemory)
    }

    pub fn push(&mut self, number: u64, patch: Arc<Patch>) {
        self.all.insert(number, Arc::downgrade(&patch));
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
        self.all.insert(number, Arc::downgrade(&patch));
        self.cached_bytes += patch.bytes();
        if let Some(replaced) = self.cached.put(number, patch) {
            self.cached_bytes -= replaced.bytes();
        }
        while self.cached_bytes > MAX_CACHED_BYTES
            && self.cached.len() > 1
            && let Some((_, evicted)) = self.cached.pop_lru()
        {
            self.cached_bytes -= evicted.bytes();
        }
    }
}
