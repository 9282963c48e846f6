//! Stores *checkpoints*: the baked strokes of chunks that have many.
//!
//! Each has a *tail*, which lists the chunk's later strokes. Without it, finding those few would mean passing over all
//! the baked ones in the spatial index.
//!
//! Both are only a cache, and no part of the format. A file of any version may have their tables or not, and a release
//! that does not know them can still add edits. A row that is damaged or out of date is passed over. If the form of
//! the rows ever changes, the tables must get other names.

use super::WorldFile;
use crate::edit::{Checkpoint, Overlay, Undone};
use crate::grid::Occupancy;
use crate::world::fault::{Fault, checksum, decode_cbor, to_cbor};
use glam::IVec3;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use zlib_rs::crc32::crc32;

/// `undone` is the CRC-32 of the steps that were left out. `checksum` covers the other columns.
const CREATE_TABLES: &str = "CREATE TABLE IF NOT EXISTS checkpoints (
    level INTEGER, x INTEGER, y INTEGER, z INTEGER, revision INTEGER NOT NULL, undone INTEGER NOT NULL,
    checksum INTEGER NOT NULL, pages BLOB NOT NULL, PRIMARY KEY (level, x, y, z)
) STRICT;
CREATE TABLE IF NOT EXISTS checkpoint_tails (
    level INTEGER, x INTEGER, y INTEGER, z INTEGER, cbor BLOB NOT NULL, checksum INTEGER NOT NULL,
    PRIMARY KEY (level, x, y, z)
) STRICT";
/// The condition that a row is a chunk's, and serves the revision `?5`.
const SERVES: &str = "level = ?1 AND x = ?2 AND y = ?3 AND z = ?4 AND revision <= ?5";
/// The last byte of `pages` is an index into this.
const OCCUPANCIES: [Occupancy; 3] = [Occupancy::Air, Occupancy::Ground, Occupancy::Unknown];

/// Which chunk a checkpoint is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CheckpointKey {
    pub level: u8,
    pub index: IVec3,
}

/// The numbers of all the strokes that meet a chunk's footprint, from its checkpoint's revision up to a later one.
#[derive(Serialize, Deserialize)]
pub struct Tail {
    pub key: CheckpointKey,
    pub revisions: Range<u64>,
    pub numbers: Vec<u64>,
}

/// The rows that a flush writes.
#[derive(Default)]
pub struct CheckpointRows {
    pub checkpoints: Vec<StoredCheckpoint>,
    pub tails: Vec<Tail>,
}

/// A checkpoint as a row holds it.
pub struct StoredCheckpoint {
    key: CheckpointKey,
    revision: u64,
    undone: u32,
    checksum: u32,
    pages: Vec<u8>,
}

impl StoredCheckpoint {
    /// `undone` has the edits that were left out.
    pub fn new(key: CheckpointKey, checkpoint: &Checkpoint, undone: &Undone) -> Self {
        let mut pages = checkpoint.overlay.to_bytes();
        pages.extend(OCCUPANCIES.iter().position(|&listed| listed == checkpoint.occupancy).map(|index| index as u8));
        let revision = checkpoint.revision;
        let mut stored = Self { key, revision, undone: undone_checksum(undone, revision), checksum: 0, pages };
        stored.checksum = stored.expected_checksum();
        stored
    }

    /// It gives `None` if the row is damaged.
    pub fn decode(&self) -> Option<Checkpoint> {
        if self.checksum != self.expected_checksum() {
            return None;
        }
        let (&occupancy, pages) = self.pages.split_last()?;
        let occupancy = *OCCUPANCIES.get(usize::from(occupancy))?;
        let overlay = Overlay::from_bytes(pages, Checkpoint::CELLS)?;
        Some(Checkpoint { revision: self.revision, overlay, occupancy, ..Checkpoint::default() })
    }

    fn expected_checksum(&self) -> u32 {
        let CheckpointKey { level, index } = self.key;
        let header = [level.into(), index.x.into(), index.y.into(), index.z.into(), self.revision as i64];
        crc32(crc32(self.undone, header.map(i64::to_le_bytes).as_flattened()), &self.pages)
    }
}

/// A checksum of which edits before a revision are undone. If that changes, a checkpoint is out of date.
fn undone_checksum(undone: &Undone, revision: u64) -> u32 {
    let earlier = undone.steps().iter().take_while(|step| step.start < revision);
    earlier.fold(0, |sum, step| crc32(sum, [step.start, step.end.min(revision)].map(u64::to_le_bytes).as_flattened()))
}

impl WorldFile {
    /// Whether a chunk has a checkpoint of at most `revision` that was baked with the same edits undone.
    pub fn has_checkpoint(&self, key: CheckpointKey, revision: u64, undone: &Undone) -> bool {
        let sql = format!("SELECT revision, undone FROM checkpoints WHERE {SERVES}");
        let header: Option<(u64, u32)> = self.query_checkpoint(&sql, key, revision, |row| row.try_into());
        header.is_some_and(|(revision, sum)| sum == undone_checksum(undone, revision))
    }

    /// The checkpoint that [`WorldFile::has_checkpoint`] looks for, still encoded.
    pub fn checkpoint(&self, key: CheckpointKey, revision: u64, undone: &Undone) -> Option<StoredCheckpoint> {
        let sql = format!("SELECT revision, undone, checksum, pages FROM checkpoints WHERE {SERVES}");
        let stored = self.query_checkpoint(&sql, key, revision, |row| {
            let (revision, undone, checksum, pages) = row.try_into()?;
            Ok(StoredCheckpoint { key, revision, undone, checksum, pages })
        })?;
        self.check_recipe().ok()?;
        (stored.undone == undone_checksum(undone, stored.revision)).then_some(stored)
    }

    fn query_checkpoint<T>(
        &self,
        sql: &str,
        CheckpointKey { level, index }: CheckpointKey,
        revision: u64,
        decode: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Option<T> {
        // This also fails if there is no table.
        let mut query = self.database.prepare_cached(sql).ok()?;
        query.query_row((level, index.x, index.y, index.z, revision), decode).ok()
    }

    /// A chunk's tail, if it has a sound one.
    pub fn tail(&self, key: CheckpointKey) -> Option<Tail> {
        let sql = "SELECT cbor, checksum FROM checkpoint_tails WHERE (level, x, y, z) = (?, ?, ?, ?)";
        let CheckpointKey { level, index } = key;
        let tail: Tail = self.database.query_row_and_then(sql, (level, index.x, index.y, index.z), decode_cbor).ok()?;
        (tail.key == key).then_some(tail)
    }

    /// All the sound tails.
    pub fn tails(&self) -> Vec<Tail> {
        let Ok(mut query) = self.database.prepare("SELECT cbor, checksum FROM checkpoint_tails") else {
            return Vec::new();
        };
        query.query_and_then((), decode_cbor).into_iter().flatten().flatten().collect()
    }

    pub(super) fn insert_checkpoints(&self, rows: &CheckpointRows) -> Result<(), Fault> {
        if rows.tails.is_empty() {
            return Ok(());
        }
        self.database.execute_batch(CREATE_TABLES)?;
        let mut insert = self.database.prepare("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?;
        for stored in &rows.checkpoints {
            let StoredCheckpoint { key: CheckpointKey { level, index }, revision, undone, checksum, pages } = stored;
            insert.execute((level, index.x, index.y, index.z, revision, undone, checksum, pages))?;
        }
        let mut insert = self.database.prepare("INSERT OR REPLACE INTO checkpoint_tails VALUES (?, ?, ?, ?, ?, ?)")?;
        for tail in &rows.tails {
            let CheckpointKey { level, index } = tail.key;
            let cbor = to_cbor(tail);
            insert.execute((level, index.x, index.y, index.z, &cbor, checksum(&cbor)))?;
        }
        Ok(())
    }

    pub(super) fn drop_checkpoints(&self) -> Result<(), Fault> {
        Ok(self.database.execute_batch("DROP TABLE IF EXISTS checkpoints; DROP TABLE IF EXISTS checkpoint_tails")?)
    }
}
