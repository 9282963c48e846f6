//! Phasor noise: stripes of a chosen direction and spacing, which wander and fork.
//!
//! Each cell holds one jittered *feature point*, and a plane wave that has a random phase there. The noise is a
//! weighted mean of the waves of the 3 by 3 cells around the sample. The *wave vector* points across the stripes, and
//! its length is their number per cell. A wave is measured from its own feature point, so the wave vector may vary from
//! sample to sample without the stripes bunching up far from the origin.
//!
//! The mean of the cosines and the mean of the sines form a complex number, the *phasor*. Its angle says where the
//! sample lies within a stripe. Its magnitude falls to 0 where the waves cancel, which is where a stripe forks.
//!
//! The twin is `shaders/graph/phasor.wgsl`.

use super::lattice::{axis_hash, centered_draw, mix_bits};
use super::{CellPosition, Octave, Wave};
use crate::constants::{MIXERS, PHASOR_FALLOFF, PHASOR_JITTER, QUARTER_SINE};
use crate::simd::*;

/// One component of the phasor, from -1 to 1. The wave vector must be at most a few stripes per cell.
#[inline(always)]
pub fn phasor<L: Lanes>(
    l: L,
    position: [CellPosition<L>; 2],
    wave_vector: [Floats<L>; 2],
    octave: &Octave,
    wave: Wave,
) -> Floats<L> {
    let x = position[0].in_octave(l, octave, 0);
    let y = position[1].in_octave(l, octave, 1);

    let mut sum = l.splat(0.0);
    let mut total_weight = l.splat(0.0);
    for row in -1..2 {
        let y_hash = axis_hash::<L>(y.cell + row as u32, octave, 1);
        let y_from_middle = y.fraction - (row as f32 + 0.5);
        for column in -1..2 {
            let x_hash = axis_hash::<L>(x.cell + column as u32, octave, 0);
            let x_from_middle = x.fraction - (column as f32 + 0.5);

            // Ten bits of the hash go to each axis of the feature point, and ten to the phase.
            let hash = mix_bits::<L>(mix_bits::<L>(x_hash ^ y_hash, MIXERS[0]), MIXERS[1]);
            let dx = l.mad(centered_draw(l, hash >> 22), -PHASOR_JITTER, x_from_middle);
            let dy = l.mad(centered_draw(l, hash >> 12), -PHASOR_JITTER, y_from_middle);
            let phase_at_point = centered_draw(l, hash >> 2) - wave.lag();
            let phase = l.mad(dx, wave_vector[0], l.mad(dy, wave_vector[1], phase_at_point));

            let squared_distance = l.mad(dx, dx, dy * dy);
            let nearness = l.mad(squared_distance, -PHASOR_FALLOFF, 1.0).max(0.0);
            let weight = nearness * nearness;
            sum = l.mad(weight, cosine_of_turns(l, phase), sum);
            total_weight += weight;
        }
    }
    // The sample's own cell always has some weight.
    (sum * l.reciprocal(total_weight)).max(-1.0).min(1.0)
}

/// Nearly the cosine of an angle in turns: a triangle wave, rounded off by a polynomial.
#[inline(always)]
fn cosine_of_turns<L: Lanes>(l: L, turns: Floats<L>) -> Floats<L> {
    let from_crest = turns - (turns + 0.5).floor();
    let triangle = l.mad(from_crest.abs(), -4.0, 1.0);
    let squared = triangle * triangle;
    let [linear, cubic, quintic] = QUARTER_SINE;
    triangle * l.mad(squared, l.mad(squared, quintic, cubic), linear)
}
