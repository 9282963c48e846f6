//! A *stage* is the steps of a plan that depend on the same axes.
//!
//! Sorting steps into stages is loop-invariant code motion for a grid of samples. A stage reads only its own values and
//! those of the stages that lead to it:
//!
//! ```text
//!           ┌─▶ X ─┬─▶ Column ─┐
//! Uniform ──┼─▶ Z ─┘           ├─▶ Sample
//!           └─▶ Y ─────────────┘
//! ```

use crate::program::Axes;
use std::ops::{Index, IndexMut};

/// How often a step runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Once for each choice of params and seed.
    Uniform,
    /// Once for each x.
    X,
    /// Once for each y.
    Y,
    /// Once for each z.
    Z,
    /// Once for each pair of x and z.
    Column,
    /// Once for each sample. It has the steps that depend on y and on another axis.
    Sample,
}

impl Stage {
    /// The stages that depend on one axis, indexed by that axis.
    pub const AXES: [Self; 3] = [Self::X, Self::Y, Self::Z];
    /// The stages that depend on the position, in an order in which they can run.
    pub const VARYING: [Self; 5] = [Self::X, Self::Y, Self::Z, Self::Column, Self::Sample];

    /// The stage of a step that depends on these axes.
    pub fn of(axes: Axes) -> Self {
        match axes {
            Axes::NONE => Self::Uniform,
            Axes::X => Self::X,
            Axes::Y => Self::Y,
            Axes::Z => Self::Z,
            Axes::XZ => Self::Column,
            _ => Self::Sample,
        }
    }
}

/// One value for each stage. It can be indexed by a [`Stage`].
pub type PerStage<T> = [T; 6];

impl<T> Index<Stage> for PerStage<T> {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        &self[stage as usize]
    }
}

impl<T> IndexMut<Stage> for PerStage<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        &mut self[stage as usize]
    }
}
