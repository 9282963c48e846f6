//! Undo and redo. `history.rs` defines the *steps* that they work on.

use super::World;
use crate::edit::{Change, Edit};
use crate::error::{Result, require};
use std::ops::Range;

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
    /// Each still shows at once. An undo, a redo, another call of this method and dropping the world also end the step.
    ///
    /// # Errors
    ///
    /// Those of [`World::end_step`], if a step was still open.
    pub fn begin_step(&mut self) -> Result<()> {
        self.end_step()?;
        self.open_step = Some(self.revision());
        Ok(())
    }

    /// Ends the step that [`World::begin_step`] began. If that has several edits, this counts as one more.
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`]. The step then stays open.
    pub fn end_step(&mut self) -> Result<()> {
        let group_of = |world: &Self| {
            let first = world.open_step?.max(world.history.first_groupable());
            (world.revision() > first + 1).then_some(Edit(Change::Group { first }))
        };
        if group_of(self).is_some() {
            // Another writer's edits may come in first, and then restart the step.
            self.while_writing(|world| group_of(world).map_or(Ok(()), |group| world.append(group, None)))?;
        }
        self.open_step = None;
        Ok(())
    }

    /// Refuses an undo, a redo or a group from another world, if it does not fit this one's history.
    pub(super) fn check_history(&self, edit: &Edit) -> Result<()> {
        let fits = match edit.change() {
            Change::Undo { step } => self.last_step()?.as_ref() == Some(step),
            Change::Redo { step } => self.history.next_redo(self.revision()).as_ref() == Some(step),
            Change::Group { first } => (self.history.first_groupable()..self.revision()).contains(first),
            _ => true,
        };
        require!(fits, "this undo, redo or group was made in a world with another history");
        Ok(())
    }

    /// Applies the reversal that `choose` gives, once the edits of other writers are in.
    fn reverse(&mut self, choose: impl FnOnce(&Self) -> Result<Option<Change>>) -> Result<bool> {
        self.end_step()?;
        self.while_writing(|world| {
            let Some(change) = choose(world)? else { return Ok(false) };
            world.append(Edit(change), None)?;
            Ok(true)
        })
    }

    /// The last step that counts.
    fn last_step(&self) -> Result<Option<Range<u64>>> {
        let Some(last) = self.history.last_live_edit(self.revision()) else { return Ok(None) };
        let first = if let Change::Group { first } = *self.log.edit(last)?.change() { first } else { last };
        Ok(Some(first..last + 1))
    }
}
