//! Sends a world's edits to its replicas, and lets each check that it has the same log.
//!
//! The log is a hash chain: each *link* is the hash of the link before it and of one edit's CBOR. A *digest* is the
//! hash of a link and of the recipe. Peers of different releases compare digests, so none of this may change.

use super::World;
use super::fault::to_cbor;
use crate::edit::Edit;
use crate::error::{Error, Result, require};
use crate::graph::LinesForm;
use crate::sync::lock;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// The link is kept at each multiple of this many edits, and the others are worked out from there.
const LINK_INTERVAL: u64 = 256;

/// A hash of a world's graph, assets, seed, params and voxel size, and of its edits up to some revision.
///
/// It prints as 32 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Digest([u8; 16]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

/// Consecutive edits of a world, with the state that they follow. It can be serialised with serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EditBatch {
    /// The revision before the first edit.
    pub revision: u64,
    /// The sender's digest at that revision.
    pub follows: Digest,
    /// The edits, oldest first.
    pub edits: Vec<Edit>,
}

/// The links that have been worked out so far.
pub struct Chain {
    /// Those at the multiples of [`LINK_INTERVAL`].
    kept: Vec<Link>,
    /// The one that was asked for last, since the next is usually just after it.
    latest: Link,
}

#[derive(Clone, Copy)]
struct Link {
    revision: u64,
    hash: blake3::Hash,
}

impl Default for Chain {
    fn default() -> Self {
        let first = Link { revision: 0, hash: blake3::hash(b"landform edits") };
        Self { kept: vec![first], latest: first }
    }
}

impl World {
    /// The world's digest at a revision. Two worlds with the same digest have the same contents there.
    ///
    /// The first call after opening reads the log up to that revision. Later ones read only what is new.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `revision` is past the world's.
    pub fn digest(&self, revision: u64) -> Result<Digest> {
        self.check_revision(revision)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.link(revision)?.as_bytes());
        hasher.update(self.recipe_hash.get_or_init(|| self.hash_recipe()).as_bytes());
        let mut digest = [0; _];
        hasher.finalize_xof().fill(&mut digest);
        Ok(Digest(digest))
    }

    /// The edits from one revision to another, for a replica's [`World::apply_batch`].
    ///
    /// Send no more than [`World::durable_revision`], or after a crash a client may hold edits that the server has
    /// lost.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if either revision is past the world's.
    pub fn batch(&self, revisions: Range<u64>) -> Result<EditBatch> {
        self.check_revision(revisions.end)?;
        let follows = self.digest(revisions.start)?;
        let edits = self.log.edits(revisions.clone()).collect::<Result<_>>()?;
        Ok(EditBatch { revision: revisions.start, follows, edits })
    }

    /// Applies another world's edits, provided that both had the same contents before them.
    ///
    /// Edits that this world already has are passed over, so a batch may come twice. An edit that was predicted here
    /// confirms that prediction.
    ///
    /// # Errors
    ///
    /// - [`Error::Diverged`] if the worlds differ. Nothing is applied. Start a new replica from revision 0.
    /// - [`Error::Input`] if the batch starts past this world's revision. Ask again from there.
    /// - Any error of [`World::apply`]. The edits before the one that failed stay applied.
    pub fn apply_batch(&mut self, batch: &EditBatch) -> Result<()> {
        // The log is the sender's to group.
        self.open_step = None;
        self.while_writing(|world| {
            let start = batch.revision;
            let current = world.revision();
            require!(start <= current, "the batch starts at revision {start}, and the world is only at {current}");
            if world.digest(start)? != batch.follows {
                return Err(Error::Diverged { revision: start });
            }
            for (number, edit) in (start..).zip(&batch.edits) {
                if number >= current {
                    world.append(edit.clone(), None)?;
                } else if to_cbor(&world.log.edit(number)?) != to_cbor(edit) {
                    return Err(Error::Diverged { revision: number + 1 });
                }
            }
            Ok(())
        })
    }

    /// The edits that came after a revision, oldest first.
    ///
    /// Another world with the same graph, seed, params and voxel size that applies the same edits has the same
    /// contents. [`World::batch`] gives them in a form that checks this.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `revision` is past the world's. An item is an error if that edit cannot be read.
    pub fn edits_since(&self, revision: u64) -> Result<impl Iterator<Item = Result<Edit>>> {
        self.check_revision(revision)?;
        Ok(self.log.edits(revision..self.revision()))
    }

    fn hash_recipe(&self) -> blake3::Hash {
        let graph = self.unedited.graph();
        // A copy of the graph that was saved on another system may differ in its byte order mark and its line ends.
        let lines: Vec<&str> = graph.source().trim_start_matches('\u{feff}').trim_end().lines().collect();
        let mut hasher = blake3::Hasher::new();
        graph.digest(&lines.join("\n"), LinesForm::Points, &mut hasher);
        hasher.update(&self.voxel_size().to_le_bytes()).finalize()
    }

    /// The hash of the edits before a revision.
    pub(super) fn link(&self, revision: u64) -> Result<blake3::Hash> {
        let mut chain = lock(&self.chain);
        let mut link = chain.kept[((revision / LINK_INTERVAL) as usize).min(chain.kept.len() - 1)];
        if (link.revision..=revision).contains(&chain.latest.revision) {
            link = chain.latest;
        }
        for edit in self.log.edits(link.revision..revision) {
            let cbor = to_cbor(&edit?);
            let hash = blake3::Hasher::new().update(link.hash.as_bytes()).update(&cbor).finalize();
            link = Link { revision: link.revision + 1, hash };
            if link.revision == chain.kept.len() as u64 * LINK_INTERVAL {
                chain.kept.push(link);
            }
        }
        chain.latest = link;
        Ok(link.hash)
    }
}
