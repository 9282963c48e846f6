//! Noise over a batch.

use super::frame::{BATCH, Frame, apply};
use crate::noise::fractal::{self, base_period, fold};
use crate::noise::perlin::{Sides, between_rows};
use crate::noise::{Basis, Fold, Measure, Octave, Split, cellular};
use crate::plan::Stage;
use crate::simd::*;

#[inline(always)]
fn split<L: Lanes>(cell: Floats<L>, fraction: Floats<L>, period: u32) -> Split<L> {
    Split { cell: cell.to_bits(), fraction }.repeated(period)
}

pub fn fractal(target: Target, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    let is_grid = frame.is_strip && frame.args.iter().map(|arg| arg.stage).eq([Stage::X, Stage::X, Stage::Z, Stage::Z]);
    match basis {
        Basis::Perlin2 if is_grid => with_lanes!(target, l => perlin_strip(l, folding, octaves, frame)),
        Basis::Perlin2 => with_lanes!(target, l => flat(l, Basis::Perlin2, folding, octaves, frame)),
        Basis::Simplex2 => with_lanes!(target, l => flat(l, Basis::Simplex2, folding, octaves, frame)),
        Basis::Perlin3 => with_lanes!(target, l => solid(l, Basis::Perlin3, folding, octaves, frame)),
        Basis::Simplex3 => with_lanes!(target, l => solid(l, Basis::Simplex3, folding, octaves, frame)),
    }
}

#[inline(always)]
fn flat<L: Lanes>(l: L, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if frame.args.len() == 4 {
        return apply!(frame, l, |[i, x, k, z]| {
            fractal::fractal(l, basis, folding, [split(i, x, period), split(k, z, period)], None, octaves)
        });
    }
    apply!(frame, l, |[i, x, k, z, radius]| {
        fractal::fractal(l, basis, folding, [split(i, x, period), split(k, z, period)], Some(radius), octaves)
    });
}

#[inline(always)]
fn solid<L: Lanes>(l: L, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if frame.args.len() == 6 {
        return apply!(frame, l, |[i, x, j, y, k, z]| {
            let at = [split(i, x, period), split(j, y, period), split(k, z, period)];
            fractal::fractal(l, basis, folding, at, None, octaves)
        });
    }
    apply!(frame, l, |[i, x, j, y, k, z, radius]| {
        let at = [split(i, x, period), split(j, y, period), split(k, z, period)];
        fractal::fractal(l, basis, folding, at, Some(radius), octaves)
    });
}

pub fn cellular(target: Target, measure: Measure, octave: &Octave, frame: Frame) {
    if frame.args.len() == 5 {
        return with_lanes!(target, l => apply!(frame, l, |[i, x, k, z, jitter]| {
            cellular::cellular(l, [split(i, x, 0), split(k, z, 0)], jitter, octave, measure)
        }));
    }
    with_lanes!(target, l => apply!(frame, l, |[i, x, j, y, k, z, jitter]| {
        cellular::cellular(l, [split(i, x, 0), split(j, y, 0), split(k, z, 0)], jitter, octave, measure)
    }));
}

/// A value for each row of a strip.
type Rows = [Packet; BATCH / PACKET];

#[inline(always)]
fn row(rows: &Rows, site: usize) -> f32 {
    rows[site % BATCH / PACKET].0[site % PACKET]
}

/// Perlin noise down a strip of a map, where rows in one lattice cell share their gradients.
#[inline(always)]
fn perlin_strip<L: Lanes>(l: L, folding: Fold, octaves: &[Octave], frame: Frame) {
    let (period, count) = (base_period(octaves), frame.count.min(BATCH));
    let [x_cell, x_fraction] = [0, 1].map(|arg| frame.arena[frame.args[arg].at(0)]);
    let mut z = [Rows::default(); 2];
    for (rows, arg) in z.iter_mut().zip(&frame.args[2..]) {
        (0..count).for_each(|site| rows[site / PACKET].0[site % PACKET] = frame.arena[arg.at(site)].0[0]);
    }
    let mut sums = [Packet::default(); BATCH];
    for octave in octaves {
        let (mut hashes, mut weights) = ([Rows::default(); 2], [Rows::default(); 4]);
        for vector in 0..count.div_ceil(L::WIDTH) {
            let (packet, part) = (vector / L::PARTS, vector % L::PARTS);
            let at = split::<L>(l.load(&z[0][packet], part), l.load(&z[1][packet], part), period);
            let sides = Sides::new(l, at.in_octave(l, octave, 1), octave, 1);
            for (rows, hash) in hashes.iter_mut().zip(sides.hashes) {
                l.store(l.of_bits(hash), &mut rows[packet], part);
            }
            for (rows, weight) in weights.iter_mut().zip(sides.weights) {
                l.store(weight, &mut rows[packet], part);
            }
        }
        for part in 0..L::PARTS {
            let at = split::<L>(l.load(&x_cell, part), l.load(&x_fraction, part), period);
            let x = Sides::new(l, at.in_octave(l, octave, 0), octave, 0);
            let mut far_hash = row(&hashes[0], 0).to_bits();
            let (mut far, mut site) = (x.on_row(l, l.word(far_hash)), 0);
            while site < count {
                let near_hash = row(&hashes[0], site).to_bits();
                let near = if near_hash == far_hash { far } else { x.on_row(l, l.word(near_hash)) };
                far_hash = row(&hashes[1], site).to_bits();
                far = x.on_row(l, l.word(far_hash));
                while site < count && row(&hashes[0], site).to_bits() == near_hash {
                    let [a, b, c, d] = &weights;
                    let across =
                        [l.splat(row(a, site)), l.splat(row(b, site)), l.splat(row(c, site)), l.splat(row(d, site))];
                    let value = fold(l, between_rows(l, near, far, across), folding);
                    l.store(l.mad(value, octave.amplitude, l.load(&sums[site], part)), &mut sums[site], part);
                    site += 1;
                }
            }
        }
    }
    for (site, sum) in sums[..count].iter().enumerate() {
        for part in 0..L::PARTS {
            l.store(l.settle(l.load(sum, part)), &mut frame.arena[frame.to.at(site)], part);
        }
    }
}
