//! The min and the max of many values, found with SIMD.

use crate::simd::*;
use fearless_simd::{Level, dispatch, f32x16};

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes {
    pub min: f32,
    pub max: f32,
}

impl Extremes {
    /// The extremes of no values, which leave any others unchanged in a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: f32::MAX, max: f32::MIN };

    pub fn of(values: &[f32]) -> Self {
        let (packet_pairs, remainder) = values.as_chunks::<{ 2 * PACKET_LANES }>();
        let of_packets = dispatch!(Level::new(), simd => {
            let mut min = f32x16::splat(simd, f32::MAX);
            let mut max = f32x16::splat(simd, f32::MIN);
            // Taking packets in pairs halves the chain of comparisons that wait for each other.
            for pair in packet_pairs {
                let a = f32x16::from_slice(simd, &pair[..PACKET_LANES]);
                let b = f32x16::from_slice(simd, &pair[PACKET_LANES..]);
                min = min.min(a.min(b));
                max = max.max(a.max(b));
            }
            Extremes { min: min.reduce_min(), max: max.reduce_max() }
        });

        let mut of_remainder = Self::EMPTY;
        for &value in remainder {
            of_remainder = of_remainder.union(Self { min: value, max: value });
        }
        of_remainder.union(of_packets)
    }

    /// The extremes of both sets of values together.
    pub fn union(self, other: Self) -> Self {
        // Adding 0 turns -0 into 0, so the result does not depend on the order.
        Self { min: self.min.min(other.min) + 0.0, max: self.max.max(other.max) + 0.0 }
    }
}
