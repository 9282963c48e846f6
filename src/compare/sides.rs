//! Names the three back ends of a comparison, its *sides*, and the three pairs of them.

use crate::generator::Backend;
use std::ops::Index;

/// A back end that takes part. Unlike a [`Backend`], it cannot be automatic.
#[derive(Clone, Copy)]
pub enum Side {
    Gpu,
    Cpu,
    Reference,
}

impl Side {
    pub fn backend(self) -> Backend {
        match self {
            Self::Gpu => Backend::Gpu,
            Self::Cpu => Backend::Cpu,
            Self::Reference => Backend::Reference,
        }
    }
}

/// Two sides that are compared with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pair {
    GpuAndCpu,
    GpuAndReference,
    CpuAndReference,
}

impl Pair {
    /// The pairs in the order of the report, and of the picture's columns.
    pub const ALL: [Self; 3] = [Self::GpuAndCpu, Self::GpuAndReference, Self::CpuAndReference];

    pub fn sides(self) -> [Side; 2] {
        match self {
            Self::GpuAndCpu => [Side::Gpu, Side::Cpu],
            Self::GpuAndReference => [Side::Gpu, Side::Reference],
            Self::CpuAndReference => [Side::Cpu, Side::Reference],
        }
    }

    /// Whether the two must give the same bits. Exact mode promises that of the GPU and the CPU, which both use f32.
    pub fn must_be_identical(self, is_exact_mode: bool) -> bool {
        is_exact_mode && self == Self::GpuAndCpu
    }
}

/// A value for each side.
pub struct PerSide<T> {
    pub gpu: T,
    pub cpu: T,
    pub reference: T,
}

impl<T> PerSide<T> {
    /// Makes each side's value in turn, and stops at the first error.
    pub fn try_from_fn<E>(make: impl Fn(Side) -> Result<T, E>) -> Result<Self, E> {
        Ok(Self { gpu: make(Side::Gpu)?, cpu: make(Side::Cpu)?, reference: make(Side::Reference)? })
    }

    pub fn of_pair(&self, pair: Pair) -> [&T; 2] {
        pair.sides().map(|side| &self[side])
    }
}

impl<T> Index<Side> for PerSide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Gpu => &self.gpu,
            Side::Cpu => &self.cpu,
            Side::Reference => &self.reference,
        }
    }
}
