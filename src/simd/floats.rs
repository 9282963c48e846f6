//! The parts of a float, what rounding takes from it, and exact mode's division. The twin is `shaders/arithmetic/floats.wgsl`.

use super::*;
use crate::constants::{EXPONENT_BITS, HIGH_HALF, HUGE};

#[inline(always)]
pub fn exponent<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    l.float((a.to_bits() & EXPONENT_BITS) >> 23) - 127.0
}

#[inline(always)]
pub fn mantissa<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    l.of_bits(a.to_bits() & !EXPONENT_BITS | 1f32.to_bits())
}

#[inline(always)]
pub fn power_of_two<L: Lanes>(l: L, whole: Floats<L>) -> Floats<L> {
    l.of_bits(l.integer(whole + 127.0) << 23)
}

/// In exact mode, leaves no intermediate result that one device might flush and another not.
#[inline(always)]
pub fn fp_barrier<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    if L::EXACT { l.sanitize(a) } else { a }
}

/// Knuth's two-sum.
#[inline(always)]
pub fn two_sum_error<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    let sum = fp_barrier(l, a + b);
    let from_b = fp_barrier(l, sum - a);
    let low = fp_barrier(l, fp_barrier(l, a - fp_barrier(l, sum - from_b)) + fp_barrier(l, b - from_b));
    a.abs().max(b.abs()).simd_lt(HUGE).select(low, l.splat(0.0))
}

/// Dekker's product, with the factors cut by a mask.
#[inline(always)]
fn product_error<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    let (a_high, b_high) = (l.of_bits(a.to_bits() & HIGH_HALF), l.of_bits(b.to_bits() & HIGH_HALF));
    let (a_low, b_low) = (fp_barrier(l, a - a_high), fp_barrier(l, b - b_high));
    let error = fp_barrier(l, fp_barrier(l, a_high * b_high) - fp_barrier(l, a * b));
    let error = fp_barrier(l, fp_barrier(l, error + fp_barrier(l, a_high * b_low)) + fp_barrier(l, a_low * b_high));
    fp_barrier(l, error + fp_barrier(l, a_low * b_low))
}

#[inline(always)]
pub fn product_low<L: Lanes>(l: L, [a, a_low, b, b_low]: [Floats<L>; 4]) -> Floats<L> {
    let across = l.sanitize(l.sanitize(a * b_low) + fp_barrier(l, a_low * l.sanitize(b + b_low)));
    l.sanitize(fp_barrier(l, a * b).abs().simd_lt(HUGE).select(product_error(l, a, b), l.splat(0.0)) + across)
}

#[inline(always)]
pub fn divide<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    if !L::EXACT {
        return l.sanitize(a / b);
    }
    let (top, bottom) = (mantissa(l, a), mantissa(l, b));
    let inverse = l.flip(l.reciprocal(bottom.abs()), bottom.to_bits());
    let guess = top * inverse;
    let quotient = guess + (top - guess * bottom - product_error(l, guess, bottom)) * inverse;
    let shift = exponent(l, a) - exponent(l, b);
    let half = (shift * 0.5).floor();
    let scaled = l.sanitize(l.sanitize(quotient * power_of_two(l, half)) * power_of_two(l, shift - half));
    a.simd_eq(0.0).select(a, scaled)
}

#[inline(always)]
pub fn square_root<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    if !L::EXACT {
        return a.max(0.0).sqrt();
    }
    let half = (exponent(l, a) * 0.5).floor();
    let square = mantissa(l, a.abs()) * power_of_two(l, exponent(l, a) - half - half);
    let inverse = l.inverse_sqrt(square);
    let guess = square * inverse;
    let root = guess + (square - guess * guess - product_error(l, guess, guess)) * (inverse * 0.5);
    a.simd_gt(0.0).select(root * power_of_two(l, half), l.splat(0.0))
}
