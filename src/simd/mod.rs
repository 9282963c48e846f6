//! Vector arithmetic for the CPU kernels. Its twins are in `shaders/arithmetic/`.
//!
//! Kernels are generic over [`Lanes`], and everything that they call is `#[inline(always)]`: a function that is not
//! inlined loses the instruction set.

pub mod floats;

use crate::constants::{INVERSE_SQRT_GUESS, RECIPROCAL_GUESS, SIGN_BIT, TINY};
use bytemuck::{Pod, Zeroable};
use fearless_simd::Simd;
pub use fearless_simd::prelude::*;

/// Samples in a [`Packet`]: a tile of 4 by 4 columns, and the widest vector of any instruction set.
pub const PACKET_LANES: usize = 16;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Packet(pub [f32; PACKET_LANES]);

impl Packet {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; PACKET_LANES])
    }
}

// A whole packet, whatever the instruction set. Narrower ones then interleave its parts, which hides their latency.
pub type Floats<L> = fearless_simd::f32x16<<L as Lanes>::Simd>;
pub type Words<L> = fearless_simd::u32x16<<L as Lanes>::Simd>;
pub type Mask<L> = fearless_simd::mask32x16<<L as Lanes>::Simd>;
type Integers<L> = fearless_simd::i32x16<<L as Lanes>::Simd>;

/// An instruction set, with default or exact arithmetic.
#[derive(Clone, Copy)]
pub struct Arithmetic<S, const EXACT: bool>(pub S);

impl<S: Simd, const EXACT: bool> Lanes for Arithmetic<S, EXACT> {
    type Simd = S;
    const EXACT: bool = EXACT;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }
}

/// The instruction set and the mode that kernels run with.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub instruction_set: fearless_simd::Level,
    pub exact: bool,
}

/// Runs an expression with `$lanes` bound to the [`Lanes`] of a [`Target`].
macro_rules! with_lanes {
    ($target:expr, $lanes:ident => $body:expr) => {{
        let $crate::simd::Target { instruction_set, exact } = $target;
        if exact {
            fearless_simd::dispatch!(instruction_set, simd => { let $lanes = $crate::simd::Arithmetic::<_, true>(simd); $body })
        } else {
            fearless_simd::dispatch!(instruction_set, simd => { let $lanes = $crate::simd::Arithmetic::<_, false>(simd); $body })
        }
    }};
}
pub(crate) use with_lanes;

pub trait Lanes: Copy {
    type Simd: Simd;
    const EXACT: bool;

    fn simd(self) -> Self::Simd;

    #[inline(always)]
    fn splat(self, value: f32) -> Floats<Self> {
        Floats::<Self>::splat(self.simd(), value)
    }

    #[inline(always)]
    fn word(self, value: u32) -> Words<Self> {
        Words::<Self>::splat(self.simd(), value)
    }

    #[inline(always)]
    fn load(self, packet: &Packet) -> Floats<Self> {
        Floats::<Self>::from_slice(self.simd(), &packet.0)
    }

    #[inline(always)]
    fn packet(self, value: Floats<Self>) -> Packet {
        Packet(value.into())
    }

    /// `a * b + c`, fused where that is faster and allowed.
    #[inline(always)]
    fn mad(
        self,
        a: Floats<Self>,
        b: impl SimdInto<Floats<Self>, Self::Simd>,
        c: impl SimdInto<Floats<Self>, Self::Simd>,
    ) -> Floats<Self> {
        if Self::EXACT { a * b.simd_into(self.simd()) + c.simd_into(self.simd()) } else { a.mul_add(b, c) }
    }

    /// Saturates an overflow. Exact mode also turns tiny values and -0 into 0.
    #[inline(always)]
    fn sanitize(self, value: Floats<Self>) -> Floats<Self> {
        let finite = value.min(f32::MAX).max(f32::MIN);
        if Self::EXACT { value.abs().simd_lt(TINY).select(self.splat(0.0), finite) } else { finite }
    }

    /// `1 / value`, for values from 2^-60 to 2^60.
    #[inline(always)]
    fn reciprocal(self, value: Floats<Self>) -> Floats<Self> {
        if !Self::EXACT {
            return self.splat(1.0) / value;
        }
        let mut guess = self.of_bits(self.word(RECIPROCAL_GUESS) - value.to_bits());
        for _ in 0..3 {
            guess *= self.splat(2.0) - value * guess;
        }
        guess
    }

    /// `1 / sqrt(value)`, for values from 2^-100 to 2^100.
    #[inline(always)]
    fn inverse_sqrt(self, value: Floats<Self>) -> Floats<Self> {
        if !Self::EXACT {
            return self.splat(1.0) / value.sqrt();
        }
        let mut guess = self.of_bits(self.word(INVERSE_SQRT_GUESS) - (value.to_bits() >> 1));
        for _ in 0..3 {
            guess *= self.splat(1.5) - value * 0.5 * guess * guess;
        }
        guess
    }

    #[inline(always)]
    fn of_bits(self, bits: Words<Self>) -> Floats<Self> {
        bits.bitcast()
    }

    /// A whole float within the range of an i32, as that integer's bits.
    #[inline(always)]
    fn integer(self, whole: Floats<Self>) -> Words<Self> {
        whole.to_int::<Integers<Self>>().bitcast()
    }

    /// The bits of an i32 as a float.
    #[inline(always)]
    fn float(self, word: Words<Self>) -> Floats<Self> {
        self.signed(word).to_float()
    }

    #[inline(always)]
    fn signed(self, word: Words<Self>) -> Integers<Self> {
        word.bitcast()
    }

    /// `value`, negated where the top bit of `sign` is set.
    #[inline(always)]
    fn flip(self, value: Floats<Self>, sign: Words<Self>) -> Floats<Self> {
        self.of_bits(value.to_bits() ^ (sign & SIGN_BIT))
    }
}

/// From the lowest.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = std::num::NonZero::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(bit as usize)
    })
}

/// A value as exact mode would leave it. Everything that the host hands to a fast back end passes through here.
pub fn sanitized(value: f64) -> f32 {
    let narrow = (value as f32).clamp(f32::MIN, f32::MAX);
    if narrow.abs() < TINY { 0.0 } else { narrow }
}

/// An f64 as a high and a low f32, whose sum keeps 48 of its bits.
pub fn to_double_float(value: f64) -> [f32; 2] {
    let high = sanitized(value);
    [high, if high.abs() == f32::MAX { 0.0 } else { sanitized(value - f64::from(high)) }]
}
