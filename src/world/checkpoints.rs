//! Chooses the chunks whose baked strokes are worth storing, and bakes them. A stored one is a *checkpoint*.
//!
//! A chunk with thousands of strokes takes long to replay, and its checkpoint takes about half a megabyte. So only such
//! chunks get one. The log is cut into *windows* of [`WINDOW_EDITS`] edits, and whenever a flush completes a window,
//! the chunks that it touches are considered.
//!
//! A checkpoint's *tail* lists the chunk's later strokes. `file/checkpoints.rs` stores both.

use super::file::{CheckpointKey, CheckpointRows, StoredCheckpoint, Tail};
use super::log::EditLog;
use crate::edit::{Checkpoint, ChunkFootprint, Edits, StrokeQuery, StrokeSource};
use crate::error::Result;
use crate::grid::Aabb;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

const WINDOW_EDITS: u64 = 1024;
/// A checkpoint leaves out this many of the newest edits, so that undoing those does not outdate it.
const UNDOABLE_EDITS: u64 = 128;
/// The levels of detail that get checkpoints.
const LEVELS: Range<u8> = 0..6;
/// A chunk without a checkpoint is looked at if this many of the new strokes meet it.
const MIN_NEW_STROKES: usize = 16;
/// A chunk gets a new checkpoint if at least this many strokes are in none.
const MIN_UNBAKED_STROKES: usize = 256;
/// A chunk's first checkpoint must also replace this many strokes for each page, which keeps the file's size in
/// proportion to the log's. The finest level is the first to be meshed, so its checkpoints come sooner.
const MIN_STROKES_PER_FINEST_PAGE: usize = 2;
const MIN_STROKES_PER_COARSER_PAGE: usize = 16;
/// A stroke that is wider than this many chunks is not counted for them, since they are many.
const MAX_STROKE_SIDE_IN_CHUNKS: f64 = 4.0;

/// Which threads do the baking.
#[derive(Clone, Copy)]
pub enum Threads {
    Current,
    Pool,
}

/// The new strokes that meet one chunk.
struct Tally {
    count: usize,
    aabb: Aabb,
}

/// The numbers of the edits in the windows that a flush of these edits completes.
pub fn completed_windows(flushed: Range<u64>) -> Range<u64> {
    flushed.start / WINDOW_EDITS * WINDOW_EDITS..flushed.end / WINDOW_EDITS * WINDOW_EDITS
}

/// Bakes the checkpoints that the edits with these numbers call for, and extends the tails of all the others.
pub fn bake(log: &EditLog, edits: &Edits, numbers: Range<u64>, threads: Threads) -> Result<CheckpointRows> {
    if numbers.is_empty() {
        return Ok(CheckpointRows::default());
    }
    let end = numbers.end;
    let to_bake = edits.at_revision(end.saturating_sub(UNDOABLE_EDITS), edits.undone().clone());
    let extended = |mut tail: Tail| -> Result<Tail> {
        let aabb = ChunkFootprint::of_checkpoint(tail.key.level, to_bake.voxel).aabb(tail.key.index);
        tail.numbers.extend(log.strokes(aabb, tail.revisions.end..end)?.iter().map(|stroke| stroke.number));
        tail.revisions.end = end;
        Ok(tail)
    };

    // Find the chunks that are due, among those that have checkpoints and those that have new strokes.
    let mut tails = Vec::new();
    let mut due = FxHashSet::default();
    for tail in log.checkpoint_tails() {
        // The level comes from the file, and could overflow a shift.
        if !LEVELS.contains(&tail.key.level) || tail.revisions.end >= end {
            continue;
        }
        let missing = MIN_UNBAKED_STROKES.saturating_sub(tail.numbers.len());
        if has_strokes(log, &to_bake, tail.key, tail.revisions.end, missing)? {
            due.insert(tail.key);
        } else {
            tails.push(extended(tail)?);
        }
    }
    let log_to_new_ratio = end.div_ceil(end - numbers.start) as usize;
    for (key, tally) in tallies(log, numbers, to_bake.voxel)? {
        let needed = strokes_for_first_checkpoint(key, tally.aabb, to_bake.voxel);
        // Counting all of a chunk's strokes reads the file, so estimate first. Suppose that the whole log meets the
        // chunk as often as the new edits do, and pass it over if that gives under half of what it needs.
        let estimated_count = tally.count * log_to_new_ratio;
        let is_busy = tally.count >= MIN_NEW_STROKES && 2 * estimated_count >= needed;
        if is_busy
            && !log.has_checkpoint(key, to_bake.revision(), to_bake.undone())
            && has_strokes(log, &to_bake, key, 0, needed)?
        {
            due.insert(key);
        }
    }

    // Bake them, and start their tails afresh.
    let bake_one = |&key: &CheckpointKey| {
        Ok(StoredCheckpoint::new(key, &to_bake.bake_checkpoint(key.level, key.index)?, to_bake.undone()))
    };
    let checkpoints = match threads {
        Threads::Current => due.iter().map(bake_one).collect::<Result<_>>()?,
        Threads::Pool => due.par_iter().map(bake_one).collect::<Result<_>>()?,
    };
    tails.retain(|tail| !due.contains(&tail.key));
    for key in due {
        tails.push(extended(Tail { key, revisions: to_bake.revision()..to_bake.revision(), numbers: Vec::new() })?);
    }
    Ok(CheckpointRows { checkpoints, tails })
}

fn tallies(log: &EditLog, numbers: Range<u64>, voxel: f64) -> Result<FxHashMap<CheckpointKey, Tally>> {
    let mut tallies = FxHashMap::default();
    for aabb in log.stroke_boxes(numbers) {
        let aabb = aabb?;
        for level in LEVELS {
            if aabb.size().max_element() > MAX_STROKE_SIDE_IN_CHUNKS * f64::from(Checkpoint::CELLS << level) {
                continue;
            }
            for index in ChunkFootprint::of_checkpoint(level, voxel).chunks_meeting(aabb) {
                let tally = tallies.entry(CheckpointKey { level, index }).or_insert(Tally { count: 0, aabb });
                tally.count += 1;
                tally.aabb = tally.aabb.union(aabb);
            }
        }
    }
    Ok(tallies)
}

/// How many strokes make a first checkpoint worth its size, for a chunk whose strokes lie in a box.
fn strokes_for_first_checkpoint(key: CheckpointKey, aabb: Aabb, voxel: f64) -> usize {
    let [first, end] = ChunkFootprint::of_checkpoint(key.level, voxel).blocks_near(key.index, aabb);
    let per_page = if key.level == 0 { MIN_STROKES_PER_FINEST_PAGE } else { MIN_STROKES_PER_COARSER_PAGE };
    MIN_UNBAKED_STROKES.max(per_page * (end - first).element_product() as usize)
}

/// Whether at least `count` strokes meet a chunk, from a revision up to a snapshot's.
fn has_strokes(log: &EditLog, edits: &Edits, key: CheckpointKey, since: u64, count: usize) -> Result<bool> {
    let aabb = ChunkFootprint::of_checkpoint(key.level, edits.voxel).aabb(key.index);
    let query = StrokeQuery { aabb, numbers: since..edits.revision(), max_side: f64::INFINITY, limit: count };
    Ok(log.count_strokes(&query)? == count)
}
