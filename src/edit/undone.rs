//! The edits of a log that have been undone, and so do not count.
//!
//! A *step* is a range of edits that are undone and redone together.

use std::ops::Range;
use std::sync::Arc;

/// The undone steps, in the log's order. It is cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Undone {
    steps: Arc<Vec<Range<u64>>>,
}

impl Undone {
    pub fn steps(&self) -> &[Range<u64>] {
        &self.steps
    }

    /// The undone step that holds the edit with a number, if there is one.
    pub fn step_holding(&self, number: u64) -> Option<&Range<u64>> {
        self.steps.get(self.position_of(number)).filter(|step| step.contains(&number))
    }

    pub fn contains(&self, number: u64) -> bool {
        self.step_holding(number).is_some()
    }

    pub fn insert(&mut self, step: Range<u64>) {
        let position = self.position_of(step.start);
        Arc::make_mut(&mut self.steps).insert(position, step);
    }

    pub fn remove(&mut self, step: &Range<u64>) {
        let position = self.position_of(step.start);
        if self.steps.get(position) == Some(step) {
            Arc::make_mut(&mut self.steps).remove(position);
        }
    }

    /// The number below which both have the same edits undone. It is `u64::MAX` if they are equal.
    pub fn agrees_until(&self, other: &Self) -> u64 {
        if Arc::ptr_eq(&self.steps, &other.steps) {
            return u64::MAX;
        }
        let common = self.steps.iter().zip(other.steps()).take_while(|(a, b)| a == b).count();
        let next_start = |undone: &Self| undone.steps.get(common).map_or(u64::MAX, |step| step.start);
        next_start(self).min(next_start(other))
    }

    /// The position of the first step that ends after the edit with a number.
    fn position_of(&self, number: u64) -> usize {
        self.steps.partition_point(|step| step.end <= number)
    }
}
