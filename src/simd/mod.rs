//! Vector arithmetic for the CPU's kernels. `shaders/arithmetic/` holds its *twins*: the same operations in WGSL.
//!
//! A kernel works on a *packet* of 16 lanes at a time. It is generic over [`Lanes`], which fixes the instruction set
//! and one of two modes:
//!
//! - by default, arithmetic may be fused, and uses the hardware's division and square root;
//! - *exact mode* uses only operations that every device rounds alike, and so gives the same bits everywhere.
//!
//! [`with_lanes!`] chooses both at run time. Everything that a kernel calls must be `#[inline(always)]`, since a
//! function that is not inlined is compiled without the instruction set.

pub mod floats;
mod lanes;
mod scalar;

pub use fearless_simd::prelude::*;
pub use lanes::{Arithmetic, Floats, Lanes, Mask, Words};
pub use scalar::{sanitized, set_bits, to_double_float};

use bytemuck::{Pod, Zeroable};

/// The lanes in a [`Packet`]. They hold a tile of 4 by 4 columns, and fill the widest vector of any instruction set.
pub const PACKET_LANES: usize = 16;
/// The index of each lane.
pub const LANE_INDICES: [u32; PACKET_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// A packet of floats in memory, aligned to a cache line. [`Floats`] is the same packet in registers.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Packet(pub [f32; PACKET_LANES]);

impl Packet {
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self([value; PACKET_LANES])
    }
}

/// The instruction set and the mode that kernels run with.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub instruction_set: fearless_simd::Level,
    pub exact: bool,
}

/// Evaluates `$body` with `$lanes` bound to the [`Lanes`] of a [`Target`].
///
/// The body is compiled for each instruction set in exact mode, and again in the default mode for those that can fuse
/// a product with a sum. The others would gain little from that mode, and their code is the largest to compile.
macro_rules! with_lanes {
    ($target:expr, $lanes:ident => $body:expr) => {{
        let $crate::simd::Target { instruction_set, exact } = $target;
        match instruction_set {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512(simd) if !exact => $crate::simd::with_lanes!(@default simd, $lanes => $body),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2(simd) if !exact => $crate::simd::with_lanes!(@default simd, $lanes => $body),
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon(simd) if !exact => $crate::simd::with_lanes!(@default simd, $lanes => $body),
            _ => fearless_simd::dispatch!(instruction_set, simd => {
                let $lanes = $crate::simd::Arithmetic::<_, true>(simd);
                $body
            }),
        }
    }};
    (@default $simd:ident, $lanes:ident => $body:expr) => {{
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || {
                let $lanes = $crate::simd::Arithmetic::<_, false>($simd);
                $body
            },
        )
    }};
}
pub(crate) use with_lanes;

/// A `for` loop over a constant range within `0..3`, such as the axes or a noise's strands, written out in full.
///
/// With vectors shorter than a packet, the compiler finds such a loop too long to unroll. All that the index selects
/// would then stay in memory, and be looked up at run time.
macro_rules! unrolled {
    (for $index:ident in $range:expr => $body:block) => {{
        const { assert!($range.end <= 3) };
        $crate::simd::unrolled!(@each [0, 1, 2], $index, $range, $body);
    }};
    (@each [$($value:literal),*], $index:ident, $range:expr, $body:block) => {$(
        let $index: usize = $value;
        if $range.contains(&$index) $body
    )*};
}
pub(crate) use unrolled;
