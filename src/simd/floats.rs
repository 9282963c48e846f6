//! Takes floats apart, finds the errors of their rounding, and divides and takes roots in exact mode.
//!
//! The rounding error of a sum or a product is itself a float, and *error-free transformations* compute it: Knuth's
//! two-sum and Dekker's product. They are the basis of *double-float* arithmetic, in which a number is the unevaluated
//! sum of a high and a low f32.
//!
//! The twins in `shaders/arithmetic/` do the same operations in the same order.

use crate::constants::{EXPONENT_BITS, HIGH_HALF, HUGE};
use crate::simd::*;

/// The bits of an f32 that lie below its exponent.
const MANTISSA_WIDTH: u32 = 23;
/// What an f32 adds to its exponent in order to store it.
const EXPONENT_BIAS: f32 = 127.0;

/// The whole number e for which `a` is `mantissa(a) * 2^e`. It is -127 for zero.
#[inline(always)]
pub fn exponent<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    let biased = (a.to_bits() & EXPONENT_BITS) >> MANTISSA_WIDTH;
    l.to_float(biased) - EXPONENT_BIAS
}

/// `a` with its exponent set to 0. The result has the sign of `a`, and a magnitude from 1 up to 2.
#[inline(always)]
pub fn mantissa<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    let without_exponent = a.to_bits() & !EXPONENT_BITS;
    l.float_from_bits(without_exponent | 1f32.to_bits())
}

/// `2^power`, for a whole power from -126 to 127. A power of -127 gives 0.
#[inline(always)]
pub fn power_of_two<L: Lanes>(l: L, power: Floats<L>) -> Floats<L> {
    let biased = l.to_int(power + EXPONENT_BIAS);
    l.float_from_bits(biased << MANTISSA_WIDTH)
}

/// Marks an intermediate result that must be used just as it was rounded.
///
/// Rust never fuses or reorders, so by default only the WGSL twin has work to do. Exact mode sanitizes the result,
/// which leaves no denormal that one device might flush and another keep.
#[inline(always)]
pub fn fp_barrier<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    if L::EXACT { l.sanitize(a) } else { a }
}

/// The rounding error of `a + b`, by Knuth's two-sum. It is 0 if a term reaches [`HUGE`], as the sum might overflow.
#[inline(always)]
pub fn two_sum_error<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    let sum = fp_barrier(l, a + b);
    let b_in_sum = fp_barrier(l, sum - a);
    let a_in_sum = fp_barrier(l, sum - b_in_sum);
    let a_error = fp_barrier(l, a - a_in_sum);
    let b_error = fp_barrier(l, b - b_in_sum);
    let error = fp_barrier(l, a_error + b_error);
    let is_in_range = a.abs().max(b.abs()).simd_lt(HUGE);
    is_in_range.select(error, l.splat(0.0))
}

/// The rounding error of `a * b`, by a fused multiply-add, or else by Dekker's product.
///
/// A mask splits each factor into two halves of 12 bits, so that the four partial products are exact.
#[inline(always)]
fn product_error<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    if l.fuses() {
        return l.mad(a, b, -(a * b));
    }
    let a_high = l.float_from_bits(a.to_bits() & HIGH_HALF);
    let b_high = l.float_from_bits(b.to_bits() & HIGH_HALF);
    let a_low = fp_barrier(l, a - a_high);
    let b_low = fp_barrier(l, b - b_high);

    let high_product = fp_barrier(l, a_high * b_high);
    let product = fp_barrier(l, a * b);
    let mut error = fp_barrier(l, high_product - product);
    error = fp_barrier(l, error + fp_barrier(l, a_high * b_low));
    error = fp_barrier(l, error + fp_barrier(l, a_low * b_high));
    fp_barrier(l, error + fp_barrier(l, a_low * b_low))
}

/// The low part of the product of two double-floats, whose high part is `a_high * b_high`.
#[inline(always)]
pub fn product_low<L: Lanes>(l: L, [a_high, a_low, b_high, b_low]: [Floats<L>; 4]) -> Floats<L> {
    // The terms that have a low part as a factor.
    let from_b_low = l.sanitize(a_high * b_low);
    let b = l.sanitize(b_high + b_low);
    let from_a_low = fp_barrier(l, a_low * b);
    let cross_terms = l.sanitize(from_b_low + from_a_low);

    // What rounding took from the high part, unless that is close to overflowing.
    let error = product_error(l, a_high, b_high);
    let magnitude = l.sanitize(a_high * b_high).abs();
    let is_in_range = magnitude.simd_lt(HUGE);
    let low = l.sanitize(is_in_range.select(error, l.splat(0.0)) + cross_terms);

    // If both parts overflowed, with opposite signs, they would cancel.
    let high_fits = magnitude.simd_lt(f32::MAX);
    high_fits.select(low, l.splat(0.0))
}

/// `a / b`, sanitized.
///
/// A GPU's division may be 2.5 ULP out, so exact mode multiplies by a Newton-Raphson reciprocal instead.
#[inline(always)]
pub fn divide<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> Floats<L> {
    if !L::EXACT {
        return l.sanitize(a / b);
    }
    // Divide the mantissas, where nothing can overflow, and correct the quotient by its residual.
    let numerator = mantissa(l, a);
    let denominator = mantissa(l, b);
    let inverse = l.flip_sign(l.reciprocal(denominator.abs()), denominator.to_bits());
    let guess = numerator * inverse;
    let residual = numerator - guess * denominator - product_error(l, guess, denominator);
    let quotient = guess + residual * inverse;

    // Put the exponent back in two halves, since the whole power of two might not fit a float.
    let power = exponent(l, a) - exponent(l, b);
    let half_power = (power * 0.5).floor();
    let half_scaled = l.sanitize(quotient * power_of_two(l, half_power));
    let scaled = l.sanitize(half_scaled * power_of_two(l, power - half_power));
    a.simd_eq(0.0).select(a, scaled)
}

/// The square root of `a`, or 0 if `a` is negative.
///
/// GPUs round their square roots differently, so exact mode multiplies by a Newton-Raphson inverse root instead.
#[inline(always)]
pub fn square_root<L: Lanes>(l: L, a: Floats<L>) -> Floats<L> {
    if !L::EXACT {
        return a.max(0.0).sqrt();
    }
    // Write `a` as `reduced * 4^half_power`, with `reduced` from 1 up to 4.
    let power = exponent(l, a);
    let half_power = (power * 0.5).floor();
    let reduced = mantissa(l, a.abs()) * power_of_two(l, power - half_power - half_power);

    // Take its root, and correct that by its residual.
    let inverse = l.inverse_sqrt(reduced);
    let guess = reduced * inverse;
    let residual = reduced - guess * guess - product_error(l, guess, guess);
    let root = guess + residual * (inverse * 0.5);
    a.simd_gt(0.0).select(root * power_of_two(l, half_power), l.splat(0.0))
}
