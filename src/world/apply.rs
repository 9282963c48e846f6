//! Applies an edit: checks it, works out its stroke, appends it to the log, and publishes the new snapshot.
//!
//! All that can fail comes before the append, so that after an error the world is as it was.

use super::World;
use super::rules::Rules;
use super::sculpt::Earthworks;
use super::voxel_cache::VoxelCache;
use crate::edit::Edit;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::grid::Aabb;

/// The most edits in a world. The file's R-trees hold an edit's number as a signed 32-bit integer.
const MAX_EDITS: u64 = 1 << 30;

impl World {
    /// Applies an edit, which may come from a [`Brush`](crate::Brush) or from another world.
    ///
    /// The first edit after opening or flushing locks the file. It also takes in the edits that other writers have
    /// flushed meanwhile, so the revision may rise by more than one.
    ///
    /// # Errors
    ///
    /// After an error the world is as it was.
    ///
    /// - [`Error::Input`] if the edit is invalid or past a limit, or if the world already has 2^30 edits.
    /// - [`Error::Locked`] if another writer holds the file's lock for 10 seconds.
    /// - [`Error::Write`] if the file cannot be locked, or another writer has replaced its graph, or has added edits
    ///   where this world's unflushed ones belong.
    pub fn apply(&mut self, edit: Edit) -> Result<()> {
        self.check_and_append(edit, None)
    }

    /// Does what [`World::apply`] does, and reports how much ground the edit added and removed.
    ///
    /// It reads every voxel under the brush. An edit with neither a brush nor a voxel reports nothing.
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`].
    pub fn apply_and_measure(&mut self, edit: Edit) -> Result<Earthworks> {
        let mut earthworks = Earthworks::default();
        self.check_and_append(edit, Some(&mut earthworks))?;
        Ok(earthworks)
    }

    fn check_and_append(&mut self, edit: Edit, earthworks: Option<&mut Earthworks>) -> Result<()> {
        // A bad edit is refused without waiting for the lock.
        edit.to_stroke(self.voxel_size())?;
        self.while_writing(|world| world.append(edit, earthworks))
    }

    /// Does some work with the file's write lock held, and with the edits of other writers taken in.
    pub(super) fn while_writing<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = self.log.begin_writing().and_then(|()| self.catch_up()).and_then(|()| work(self));
        self.log.end_writing();
        result
    }

    /// Publishes the edits that the log has taken in from other writers.
    fn catch_up(&mut self) -> Result<()> {
        let revision = self.log.revision();
        if revision == self.revision() {
            return Ok(());
        }
        let mut changed = Vec::new();
        for edit in self.log.edits(self.revision()..revision) {
            changed.extend(self.boxes_changed_by(&edit?)?);
        }
        let history = self.log.flushed_history()?;
        self.rules = Rules::read(&self.log, &history, history.undone())?;
        self.history = history;
        self.voxel_cache = VoxelCache::default();
        // A step must not take in another writer's edits.
        self.open_step = self.open_step.map(|_| revision);
        self.publish(revision, changed);
        Ok(())
    }

    /// Appends an edit just as it is, and counts its earthworks if asked. The write lock must be held.
    pub(super) fn append(&mut self, edit: Edit, earthworks: Option<&mut Earthworks>) -> Result<()> {
        let number = self.revision();
        require!(number < MAX_EDITS, "the world is at the limit of 2^30 edits");
        self.check_history(&edit)?;

        // Work out what it changes.
        let stroke = self.resolve(&edit, || self.confirmed_edits())?;
        if let (Some(stroke), Some(earthworks)) = (&stroke, earthworks) {
            *earthworks = self.measure(stroke, &self.confirmed_edits())?;
        }
        let changed = self.boxes_changed_by(&edit)?;
        let reverses_rules = edit.reversed_step().is_some_and(|step| self.history.has_rules_in(step));
        if reverses_rules {
            self.rules = Rules::read(&self.log, &self.history, &self.history.undone_after(number, &edit))?;
        }

        // Update what is derived from the edits.
        let layout = self.layout();
        if self.rules.apply(&edit) || reverses_rules {
            // The cache knows which voxels are tickable, and that may have changed anywhere.
            self.voxel_cache = VoxelCache::default();
            self.predictions.mark_all_stale();
        }
        match &stroke {
            Some(stroke) if stroke.patch.is_none() && self.predictions.is_empty() => {
                self.voxel_cache.apply(stroke, layout);
            }
            _ => self.voxel_cache.forget(&changed, layout),
        }
        self.predictions.confirm(&edit, number);
        self.history.push(number, &edit);

        self.log.push(edit, stroke.as_ref());
        self.publish(number + 1, changed);
        Ok(())
    }

    /// The bounding box of an edit's stroke, or of each stroke that it undoes or redoes.
    fn boxes_changed_by(&self, edit: &Edit) -> Result<Vec<Aabb>> {
        match edit.reversed_step() {
            Some(step) => self.log.stroke_boxes(step).collect(),
            None => Ok(edit.to_stroke(self.voxel_size())?.iter().map(|stroke| stroke.aabb()).collect()),
        }
    }

    /// Moves the world and its streams on to a revision, with its predictions on top.
    ///
    /// `changed` has the bounding box of each stroke that has come or gone.
    pub(super) fn publish(&mut self, revision: u64, mut changed: Vec<Aabb>) {
        let mut next = self.edits().at_revision(revision, self.history.undone().clone());
        if !self.predictions.is_empty() {
            next = self.replay_predictions(&next, &mut changed);
        }
        self.edited.edits = Some(self.edits().publish(next, &changed));
    }
}
