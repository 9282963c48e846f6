//! Scalar helpers around the kernels: rounding f64 inputs for them, and walking the bit masks that they give.

use crate::constants::TINY;
use std::num::NonZero;

/// Rounds to f32 as exact mode's [`sanitize`](super::Lanes::sanitize) would: finite, and neither tiny nor -0.
///
/// The host prepares numbers for the CPU and GPU back ends with this, so that both start from the same bits.
#[inline]
pub fn sanitized(value: f64) -> f32 {
    let finite = (value as f32).clamp(f32::MIN, f32::MAX);
    if finite.abs() < TINY { 0.0 } else { finite }
}

/// Splits an f64 into a double-float: a high and a low f32, whose unevaluated sum keeps 48 of its bits.
#[inline]
pub fn to_double_float(value: f64) -> [f32; 2] {
    let high = sanitized(value);
    let is_saturated = high.abs() == f32::MAX;
    let low = if is_saturated { 0.0 } else { sanitized(value - f64::from(high)) };
    [high, low]
}

/// The indices of a mask's set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = NonZero::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(lowest as usize)
    })
}
