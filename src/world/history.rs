//! What a world must know of its log without reading it: which edits are undone, and where its rules were set.
//!
//! - A *step* is one edit, or a *group*: several, closed by an edit that names the first.
//!   Undo and redo work on whole steps.
//! - A *reversal* is an undo or a redo. It is an edit too, and belongs to no step.
//! - A *rule* is an edit that sets a material's block type, or whether it can be dug.
//!
//! History is linear, as in a text editor. An undo takes back the last step that counts, and a redo brings back the one
//! that was undone last. After any other edit, the undone steps can no longer be redone.

use crate::edit::{Change, Edit, Undone};
use crate::mesher::MaterialSet;
use std::collections::BTreeMap;
use std::ops::Range;

/// All its lists are in the log's order.
#[derive(Default)]
pub struct History {
    undone: Undone,
    reversals: Vec<Reversal>,
    /// The steps that could be redone just after the last reversal. The next to redo is last.
    redoable: Vec<Range<u64>>,
    block_types: Vec<Rule<()>>,
    diggables: Vec<Rule<bool>>,
}

struct Reversal {
    number: u64,
    step: Range<u64>,
    is_undo: bool,
}

impl Reversal {
    fn of(number: u64, edit: &Edit) -> Option<Self> {
        Some(Self { number, step: edit.reversed_step()?, is_undo: matches!(edit.change(), Change::Undo { .. }) })
    }

    fn apply_to(&self, undone: &mut Undone) {
        if self.is_undo {
            undone.insert(self.step.clone());
        } else {
            undone.remove(&self.step);
        }
    }
}

struct Rule<T> {
    number: u64,
    material: u8,
    value: T,
}

impl History {
    /// Takes note of an edit. Those that are neither rules nor reversals may be left out.
    pub fn push(&mut self, number: u64, edit: &Edit) {
        match *edit.change() {
            Change::BlockType { material, .. } => self.push_block_type(number, material),
            Change::Diggable { material, diggable } => self.diggables.push(Rule { number, material, value: diggable }),
            _ => {}
        }
        let Some(reversal) = Reversal::of(number, edit) else { return };
        if self.next_redo(number).is_none() {
            self.redoable.clear();
        }
        if reversal.is_undo {
            self.redoable.push(reversal.step.clone());
        } else {
            self.redoable.pop();
        }
        reversal.apply_to(&mut self.undone);
        self.reversals.push(reversal);
    }

    pub fn push_block_type(&mut self, number: u64, material: u8) {
        self.block_types.push(Rule { number, material, value: () });
    }

    pub fn undone(&self) -> &Undone {
        &self.undone
    }

    /// What was undone at an earlier revision.
    pub fn undone_at(&self, revision: u64) -> Undone {
        let mut undone = self.undone.clone();
        for later in self.reversals.iter().rev().take_while(|reversal| reversal.number >= revision) {
            Reversal { step: later.step.clone(), is_undo: !later.is_undo, ..*later }.apply_to(&mut undone);
        }
        undone
    }

    /// What will be undone after one more edit.
    pub fn undone_after(&self, number: u64, edit: &Edit) -> Undone {
        let mut undone = self.undone.clone();
        if let Some(reversal) = Reversal::of(number, edit) {
            reversal.apply_to(&mut undone);
        }
        undone
    }

    /// The number of the first edit that a new group may hold, since a step has no reversal in it.
    pub fn first_groupable(&self) -> u64 {
        self.reversals.last().map_or(0, |reversal| reversal.number + 1)
    }

    fn is_reversal(&self, number: u64) -> bool {
        self.reversals.binary_search_by_key(&number, |reversal| reversal.number).is_ok()
    }

    /// The step that a redo would bring back, when the log is at this revision.
    pub fn next_redo(&self, revision: u64) -> Option<Range<u64>> {
        let ends_with_reversal = self.reversals.last().is_some_and(|last| last.number + 1 == revision);
        self.redoable.last().filter(|_| ends_with_reversal).cloned()
    }

    /// The number of the last edit that counts and is no reversal, when the log is at this revision.
    pub fn last_live_edit(&self, revision: u64) -> Option<u64> {
        let mut end = self.next_redo(revision).map_or(revision, |step| step.start);
        loop {
            let last = end.checked_sub(1)?;
            end = match self.undone.step_holding(last) {
                Some(step) => step.start,
                None if self.is_reversal(last) => last,
                None => return Some(last),
            };
        }
    }

    /// Whether any of the edits with these numbers is a rule.
    pub fn has_rules_in(&self, numbers: Range<u64>) -> bool {
        has_any_in(&self.block_types, &numbers) || has_any_in(&self.diggables, &numbers)
    }

    /// Whether any edit has ever said if a material can be dug.
    pub fn has_diggable_rules(&self) -> bool {
        !self.diggables.is_empty()
    }

    /// For each material that has a block type, the number of the edit that set it.
    pub fn block_type_numbers(&self, undone: &Undone) -> BTreeMap<u8, u64> {
        let live = self.block_types.iter().filter(|rule| !undone.contains(rule.number));
        live.map(|rule| (rule.material, rule.number)).collect()
    }

    /// The materials that cannot be dug.
    pub fn undiggable(&self, undone: &Undone) -> MaterialSet {
        let mut undiggable = [false; _];
        for rule in self.diggables.iter().filter(|rule| !undone.contains(rule.number)) {
            undiggable[usize::from(rule.material)] = !rule.value;
        }
        undiggable
    }
}

fn has_any_in<T>(rules: &[Rule<T>], numbers: &Range<u64>) -> bool {
    let first = rules.partition_point(|rule| rule.number < numbers.start);
    rules.get(first).is_some_and(|rule| rule.number < numbers.end)
}
