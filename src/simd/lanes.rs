//! The vector types that kernels compute with, and [`Lanes`], the token that makes and converts them.
//!
//! Each type is a whole packet of 16 lanes, whatever the instruction set. One with shorter vectors works on a packet
//! in several independent parts, which hides their latency.

use super::Packet;
use crate::constants::{INVERSE_SQRT_GUESS, RECIPROCAL_GUESS, SIGN_BIT, TINY};
use fearless_simd::Simd;
use fearless_simd::prelude::*;

/// A packet of f32.
pub type Floats<L> = fearless_simd::f32x16<<L as Lanes>::Simd>;
/// A packet of u32, whose arithmetic wraps. It also carries the bits of i32 and f32.
pub type Words<L> = fearless_simd::u32x16<<L as Lanes>::Simd>;
/// A packet of booleans, as comparisons give.
pub type Mask<L> = fearless_simd::mask32x16<<L as Lanes>::Simd>;
/// A packet of i32.
type Integers<L> = fearless_simd::i32x16<<L as Lanes>::Simd>;

/// Each step of Newton-Raphson doubles the correct bits, and the first guess has about four.
const NEWTON_STEPS: usize = 3;

/// The one implementation of [`Lanes`]: an instruction set's token, and whether the mode is exact.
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

/// An instruction set and a mode of arithmetic. Kernels take one as their first argument, `l`.
pub trait Lanes: Copy {
    /// The token that proves that the CPU has the instruction set.
    type Simd: Simd;
    /// Whether results must have the same bits on every device.
    const EXACT: bool;

    fn simd(self) -> Self::Simd;

    /// One float in every lane.
    #[inline(always)]
    fn splat(self, value: f32) -> Floats<Self> {
        Floats::<Self>::splat(self.simd(), value)
    }

    /// One word in every lane.
    #[inline(always)]
    fn splat_word(self, value: u32) -> Words<Self> {
        Words::<Self>::splat(self.simd(), value)
    }

    #[inline(always)]
    fn load(self, packet: &Packet) -> Floats<Self> {
        Floats::<Self>::from_slice(self.simd(), &packet.0)
    }

    /// A value in the form that is stored in memory.
    #[inline(always)]
    fn packet(self, value: Floats<Self>) -> Packet {
        Packet(value.into())
    }

    /// Whether [`Lanes::mad`] is sure to round only once.
    #[inline(always)]
    fn fuses(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        let has_fma = self.simd().level().as_avx2().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        let has_fma = false;
        has_fma && !Self::EXACT
    }

    /// `a * b + c`. It is fused where that is faster, but never in exact mode.
    #[inline(always)]
    fn mad(
        self,
        a: Floats<Self>,
        b: impl SimdInto<Floats<Self>, Self::Simd>,
        c: impl SimdInto<Floats<Self>, Self::Simd>,
    ) -> Floats<Self> {
        if Self::EXACT { a * b.simd_into(self.simd()) + c.simd_into(self.simd()) } else { a.mul_add(b, c) }
    }

    /// Clamps an overflow to the largest finite float.
    ///
    /// Exact mode also turns -0 and magnitudes under [`TINY`] into 0, since some devices flush denormals.
    #[inline(always)]
    fn sanitize(self, value: Floats<Self>) -> Floats<Self> {
        let finite = value.min(f32::MAX).max(f32::MIN);
        if !Self::EXACT {
            return finite;
        }
        let is_tiny = value.abs().simd_lt(TINY);
        is_tiny.select(self.splat(0.0), finite)
    }

    /// `1 / value`, for values from 2^-60 to 2^60.
    ///
    /// Exact mode takes a first guess from the float's bits, and refines it by Newton-Raphson.
    #[inline(always)]
    fn reciprocal(self, value: Floats<Self>) -> Floats<Self> {
        if !Self::EXACT {
            return self.splat(1.0) / value;
        }
        let mut guess = self.float_from_bits(self.splat_word(RECIPROCAL_GUESS) - value.to_bits());
        for _ in 0..NEWTON_STEPS {
            guess *= self.splat(2.0) - value * guess;
        }
        guess
    }

    /// `1 / sqrt(value)`, for values from 2^-100 to 2^100.
    ///
    /// Exact mode uses the "fast inverse square root": a guess from the float's bits, refined by Newton-Raphson.
    #[inline(always)]
    fn inverse_sqrt(self, value: Floats<Self>) -> Floats<Self> {
        if !Self::EXACT {
            return self.splat(1.0) / value.sqrt();
        }
        let half_value = value * 0.5;
        let mut guess = self.float_from_bits(self.splat_word(INVERSE_SQRT_GUESS) - (value.to_bits() >> 1));
        for _ in 0..NEWTON_STEPS {
            guess *= self.splat(1.5) - half_value * guess * guess;
        }
        guess
    }

    /// The floats that have these bits, as [`f32::from_bits`] gives.
    #[inline(always)]
    fn float_from_bits(self, bits: Words<Self>) -> Floats<Self> {
        bits.bitcast()
    }

    /// Converts whole floats, which must fit an i32, to that integer's bits.
    #[inline(always)]
    fn to_int(self, whole: Floats<Self>) -> Words<Self> {
        whole.to_int::<Integers<Self>>().bitcast()
    }

    /// Converts words, read as i32, to the floats of the same value.
    #[inline(always)]
    fn to_float(self, word: Words<Self>) -> Floats<Self> {
        self.signed(word).to_float()
    }

    /// Reads words as i32, for signed comparisons and shifts.
    #[inline(always)]
    fn signed(self, word: Words<Self>) -> Integers<Self> {
        word.bitcast()
    }

    /// `value`, negated where the top bit of `sign` is set.
    #[inline(always)]
    fn flip_sign(self, value: Floats<Self>, sign: Words<Self>) -> Floats<Self> {
        self.float_from_bits(value.to_bits() ^ (sign & SIGN_BIT))
    }
}
