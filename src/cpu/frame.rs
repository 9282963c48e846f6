//! One step's view of a batch: where its arguments lie, and where its results go.

use crate::plan::Stage;
use crate::simd::*;

/// Packets in a batch. A dozen registers of this size still fit a core's first cache.
pub const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub start: usize,
    pub stage: Stage,
    pub indices: &'a [u32; BATCH],
}

impl Operand<'_> {
    #[inline(always)]
    pub fn at(self, site: usize) -> usize {
        self.start + self.indices[site % BATCH] as usize
    }
}

pub struct Frame<'a> {
    pub arena: &'a mut [Packet],
    pub args: &'a [Operand<'a>],
    pub to: Operand<'a>,
    pub count: usize,
    /// See `Sites::is_strip`.
    pub is_strip: bool,
}

impl Frame<'_> {
    #[inline(always)]
    pub fn apply<L: Lanes, const N: usize>(self, l: L, kernel: impl Fn([Floats<L>; N]) -> Floats<L>) {
        let operands: [Operand; N] = std::array::from_fn(|arg| self.args[arg]);
        for site in 0..self.count {
            for part in 0..L::PARTS {
                let mut args = [l.splat(0.0); N];
                for (arg, operand) in args.iter_mut().zip(&operands) {
                    *arg = l.load(&self.arena[operand.at(site)], part);
                }
                l.store(kernel(args), &mut self.arena[self.to.at(site)], part);
            }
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
