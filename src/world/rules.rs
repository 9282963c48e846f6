//! A world's *rules*: each material's block type, and whether it can be dug.

use super::World;
use super::history::History;
use super::log::EditLog;
use crate::edit::{BlockType, Change, Edit, Undone};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::mesher::MaterialSet;
use std::collections::BTreeMap;

pub struct Rules {
    pub block_types: BTreeMap<u8, BlockType>,
    pub undiggable: MaterialSet,
}

impl Rules {
    /// The rules that a log's edits set, leaving out the edits in `undone`.
    pub fn read(log: &EditLog, history: &History, undone: &Undone) -> Result<Self> {
        let mut rules = Self { block_types: BTreeMap::new(), undiggable: history.undiggable(undone) };
        for number in history.block_type_numbers(undone).into_values() {
            rules.apply(&log.edit(number)?);
        }
        Ok(rules)
    }

    /// Takes in an edit, and returns whether it is a rule.
    pub fn apply(&mut self, edit: &Edit) -> bool {
        match edit.change() {
            Change::BlockType { material, block_type } => _ = self.block_types.insert(*material, block_type.clone()),
            Change::Diggable { material, diggable } => self.undiggable[usize::from(*material)] = !diggable,
            _ => return false,
        }
        true
    }
}

impl World {
    /// The block type of a material, or `None` if none has been set.
    pub fn block_type(&self, material: u8) -> Option<&BlockType> {
        self.rules.block_types.get(&material)
    }

    /// Sets the block type of a material, in place of any that it had. This counts as an edit.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the name is over 16 MiB, and any error of [`World::apply`].
    pub fn set_block_type(&mut self, material: u8, block_type: BlockType) -> Result<()> {
        self.apply(Edit(Change::BlockType { material, block_type }))
    }

    /// Whether brushes can dig a material. By default they can.
    pub fn is_diggable(&self, material: u8) -> bool {
        !self.rules.undiggable[usize::from(material)]
    }

    /// Sets whether later brushes can dig a material. This counts as an edit.
    ///
    /// A solid voxel that cannot be dug stays through removing, smoothing and flattening, and adding does not change
    /// its material. Painting and [`World::set_voxel`] still do. While any material cannot be dug, those other brushes
    /// must read the ground under them, and so are limited to 256 voxels a side.
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`].
    pub fn set_diggable(&mut self, material: u8, diggable: bool) -> Result<()> {
        self.apply(Edit(Change::Diggable { material, diggable }))
    }
}
