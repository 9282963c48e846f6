//! Remembers where a world has changed lately, so that a stream can find its stale chunks without reading the log.
//!
//! A *version* counts a world's changes since it was opened. Unlike a revision, it also rises for a prediction.
//!
//! The journal has a fixed size. When it is full, its older boxes are merged in pairs. So a reader that keeps up gets
//! tight boxes, and one that has fallen far behind gets larger ones.

use crate::grid::Aabb;

const MAX_ENTRIES: usize = 1024;

#[derive(Default)]
pub struct Journal {
    /// The oldest is first.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The newest version whose change the box holds.
    version: u64,
    aabb: Aabb,
}

impl Journal {
    /// Records that a version has changed a box. Versions must not fall.
    pub fn push(&mut self, version: u64, aabb: Aabb) {
        if self.entries.len() == MAX_ENTRIES {
            let (pairs, _) = self.entries[..MAX_ENTRIES / 2].as_chunks();
            let merge = |[older, newer]: &[Entry; 2]| Entry { aabb: older.aabb.union(newer.aabb), ..*newer };
            let merged: Vec<Entry> = pairs.iter().map(merge).collect();
            self.entries.splice(..MAX_ENTRIES / 2, merged);
        }
        self.entries.push(Entry { version, aabb });
    }

    /// Boxes that hold all the changes after a version.
    pub fn boxes_since(&self, version: u64) -> Vec<Aabb> {
        let first_newer = self.entries.partition_point(|entry| entry.version <= version);
        self.entries[first_newer..].iter().map(|entry| entry.aabb).collect()
    }
}
