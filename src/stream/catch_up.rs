//! Moves a stream on to a world's latest edits, and finds the chunks that those have made *stale*.
//!
//! The world keeps the boxes of its latest changes in memory, so this never reads its file.

use super::queue::Queue;
use crate::edit::{ChunkFootprint, Edits};
use crate::grid::{Aabb, ChunkKey};
use crate::sync::lock;
use std::sync::Mutex;

/// Requests again those of the `held` and the pending chunks that are stale, and returns them, sorted and unrepeated.
pub fn catch_up<M>(
    queue: &Queue<M>,
    edits: &Mutex<Option<Edits>>,
    held: impl Iterator<Item = ChunkKey>,
) -> Vec<ChunkKey> {
    let Some(old) = lock(edits).clone().filter(Edits::is_outdated) else { return Vec::new() };
    // The changes are taken second, so that they cover all of `latest` even if the world is edited in between.
    let latest = old.latest();
    let changed = old.later_changes();

    let around_all = changed.iter().copied().reduce(Aabb::union);
    let is_stale = |key: &ChunkKey| {
        let footprint = ChunkFootprint::of(key, queue.layout).aabb(key.index);
        let meets = |aabb: &Aabb| aabb.intersects(footprint);
        around_all.as_ref().is_some_and(meets) && changed.iter().any(meets)
    };
    let mut stale: Vec<ChunkKey> = held.chain(queue.pending_keys()).filter(is_stale).collect();
    stale.sort_unstable_by_key(ChunkKey::sort_key);
    stale.dedup();

    // The worker must have the new edits before it can take the new requests. Cancelling discards any mesh that is
    // finished or under way with the old ones.
    *lock(edits) = Some(latest);
    queue.cancel(stale.iter().copied().collect());
    queue.request(stale.clone());
    stale
}
