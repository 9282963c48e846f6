//! Undo and redo. `history.rs` defines the *steps* that they work on.

use super::World;
use crate::edit::{Change, Edit};
use crate::error::{Result, require};
use std::ops::Range;

/// Whether the caller is grouping edits into one step.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Grouping {
    #[default]
    Off,
    /// The next edit starts the step.
    Starting,
    /// The next edit joins it.
    Joining,
}

impl World {
    /// Takes back the last step, and returns whether there was one.
    ///
    /// A *step* is one edit of any kind, or all those between [`World::begin_step`] and [`World::end_step`]. The undo
    /// is an edit itself, so it is flushed and replicated like any other, and the revision rises. A world has one
    /// history, whoever made its edits.
    ///
    /// ```
    /// use landform::{Brush, Graph, Options, World, glam::IVec3};
    ///
    /// let mut world = World::in_memory(&Graph::parse("nodes.height = 10")?, 1.0, Options::default())?;
    /// world.apply(Brush::sphere([0.0; 3], 4.0).removing())?;
    /// assert!(world.undo()?);
    /// assert!(world.voxel(IVec3::ZERO)?.is_solid());
    /// # Ok::<(), landform::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`].
    pub fn undo(&mut self) -> Result<bool> {
        self.reverse(|world| Ok(world.last_step()?.map(|step| Change::Undo { step })))
    }

    /// Brings back the step that was undone last, and returns whether there was one. Any new edit ends that chance.
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`].
    pub fn redo(&mut self) -> Result<bool> {
        self.reverse(|world| Ok(world.history.next_redo(world.revision()).map(|step| Change::Redo { step })))
    }

    /// Whether [`World::undo`] has a step to take back.
    pub fn can_undo(&self) -> bool {
        self.history.last_live_edit(self.revision()).is_some()
    }

    /// Whether [`World::redo`] has a step to bring back.
    pub fn can_redo(&self) -> bool {
        self.history.next_redo(self.revision()).is_some()
    }

    /// Makes the edits from here to [`World::end_step`] one step for undo, such as all those of one drag of a brush.
    ///
    /// Each still shows at once. An undo, a redo or another call of this method also ends the step.
    pub fn begin_step(&mut self) {
        self.grouping = Grouping::Starting;
    }

    /// Makes each later edit a step of its own again.
    pub fn end_step(&mut self) {
        self.grouping = Grouping::Off;
    }

    /// The edit as the log is to hold it.
    pub(super) fn grouped(&self, edit: Edit) -> Edit {
        let should_join = self.grouping == Grouping::Joining && !edit.is_joined() && edit.reversed_step().is_none();
        if should_join { Edit(Change::Joined(Box::new(edit.0))) } else { edit }
    }

    /// Refuses an undo or a redo from another world, if it is not of the step that is due here.
    pub(super) fn check_reversal(&self, edit: &Edit) -> Result<()> {
        let due = match edit.change() {
            Change::Undo { .. } => self.last_step()?,
            Change::Redo { .. } => self.history.next_redo(self.revision()),
            _ => return Ok(()),
        };
        require!(due == edit.reversed_step(), "this undo or redo was made in a world with another history");
        Ok(())
    }

    /// Applies the reversal that `choose` gives, once the edits of other writers are in.
    fn reverse(&mut self, choose: impl FnOnce(&Self) -> Result<Option<Change>>) -> Result<bool> {
        self.end_step();
        self.while_writing(|world| {
            let Some(change) = choose(world)? else { return Ok(false) };
            world.append(Edit(change), None)?;
            Ok(true)
        })
    }

    /// The last step that counts.
    fn last_step(&self) -> Result<Option<Range<u64>>> {
        let Some(last) = self.history.last_live_edit(self.revision()) else { return Ok(None) };
        let mut first = last;
        while first > 0 && !self.history.is_reversal(first - 1) && self.log.edit(first)?.is_joined() {
            first -= 1;
        }
        Ok(Some(first..last + 1))
    }
}
