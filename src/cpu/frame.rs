//! One step's view of a batch: where its arguments lie, and where its results go.

use super::gather::{DenseOperand, GatherIndices, Operand, Storage};
use crate::program::StepId;
use crate::simd::*;
use std::cell::Cell;

/// Everything that a kernel needs to run one step over a batch.
pub struct Frame<'a> {
    /// The packets of every slot and register.
    pub arena: &'a mut [Packet],
    pub batch: &'a GatherIndices,
    /// Where in the arena each step of the plan has its results.
    pub storage: &'a [Storage],
    pub step: StepId,
    pub args: &'a [StepId],
    pub result: Operand<'a>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn arg_storage(&self, index: usize) -> Storage {
        self.storage[self.args[index].index()]
    }

    #[inline(always)]
    pub fn arg(&self, index: usize) -> Operand<'a> {
        self.batch.operand(self.arg_storage(index))
    }

    #[inline(always)]
    fn first_args<const N: usize>(&self) -> [Operand<'a>; N] {
        // Arrays here are filled by plain loops, since a closure that is not inlined would lose the instruction set.
        let mut operands = [self.result; N];
        for (index, operand) in operands.iter_mut().enumerate() {
            *operand = self.arg(index);
        }
        operands
    }

    /// [`Frame::apply`] for a kernel so short that finding its packets would take longer. It is compiled a second time,
    /// for operands that are all dense.
    #[inline(always)]
    pub fn apply_short<L: Lanes, const N: usize>(self, l: L, kernel: impl Fn([Floats<L>; N]) -> Floats<L>) {
        let Some((result, operands)) = dense_operands::<N>(self.result, self.first_args(), self.arena) else {
            return self.apply(l, kernel);
        };
        for entry in 0..self.batch.count() {
            let mut args = [l.splat(0.0); N];
            for (arg, operand) in args.iter_mut().zip(&operands) {
                *arg = l.load(&operand.packet(entry).get());
            }
            result.packet(entry).set(l.packet(kernel(args)));
        }
    }

    /// For each entry of the batch, loads the step's `N` arguments and stores what `kernel` makes of them.
    #[inline(always)]
    pub fn apply<L: Lanes, const N: usize>(self, l: L, kernel: impl Fn([Floats<L>; N]) -> Floats<L>) {
        let operands: [Operand; N] = self.first_args();
        for entry in 0..self.batch.count() {
            let mut args = [l.splat(0.0); N];
            for (arg, operand) in args.iter_mut().zip(&operands) {
                *arg = l.load(&self.arena[operand.at(entry)]);
            }
            self.arena[self.result.at(entry)] = l.packet(kernel(args));
        }
    }
}

/// The dense forms of a step's result and arguments, if all have one.
#[inline(always)]
fn dense_operands<'a, const N: usize>(
    result: Operand,
    args: [Operand; N],
    arena: &'a mut [Packet],
) -> Option<(DenseOperand<'a>, [DenseOperand<'a>; N])> {
    let arena = Cell::from_mut(arena).as_slice_of_cells();
    let result = result.dense(arena)?;
    let mut dense_args = [result; N];
    for (dense, arg) in dense_args.iter_mut().zip(args) {
        *dense = arg.dense(arena)?;
    }
    Some((result, dense_args))
}

/// [`Frame::apply`] with a closure that is sure to be inlined, and so keeps the instruction set.
macro_rules! apply {
    ($frame:expr, $lanes:expr, |$args:pat_param| $result:expr) => {
        $frame.apply(
            $lanes,
            #[inline(always)]
            |$args| $result,
        )
    };
}
pub(super) use apply;

/// The same for [`Frame::apply_short`].
macro_rules! apply_short {
    ($frame:expr, $lanes:expr, |$args:pat_param| $result:expr) => {
        $frame.apply_short(
            $lanes,
            #[inline(always)]
            |$args| $result,
        )
    };
}
pub(super) use apply_short;
