//! One step's view of a batch: where its arguments lie, and where its results go.

use super::gather::{GatherIndices, Operand, Storage};
use crate::program::StepId;
use crate::simd::*;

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

    /// For each entry of the batch, loads the step's `N` arguments and stores what `kernel` makes of them.
    #[inline(always)]
    pub fn apply<L: Lanes, const N: usize>(self, l: L, kernel: impl Fn([Floats<L>; N]) -> Floats<L>) {
        // Both arrays are filled by plain loops, since a closure that is not inlined would lose the instruction set.
        let mut operands = [self.result; N];
        for (index, operand) in operands.iter_mut().enumerate() {
            *operand = self.arg(index);
        }
        for entry in 0..self.batch.count() {
            let mut args = [l.splat(0.0); N];
            for (arg, operand) in args.iter_mut().zip(&operands) {
                *arg = l.load(&self.arena[operand.at(entry)]);
            }
            self.arena[self.result.at(entry)] = l.packet(kernel(args));
        }
    }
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
