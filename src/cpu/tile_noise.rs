//! The fast path for 2D Perlin and simplex noise over a chunk's *column tiles*, which are packets of 4 by 4 columns.
//!
//! The batch lists the tiles in *files*: lines of tiles along z, which share their packet of x. As in
//! `scanline_noise.rs`, what depends on one axis is computed once for each of its packets. The lanes of a tile have
//! several z, so they may lie between different layers. But a lattice cell is usually far larger than a tile, and so
//! the layers are only hashed again when some lane has moved on. The results have the same bits as those of `noise.rs`.

use super::axis_noise_cache::STRAND_AXIS;
use super::frame::Frame;
use super::inputs::X;
use super::noise::{AxisArgs, sanitize_sums};
use crate::noise::fractal::{base_period, with_octave};
use crate::noise::lattice::GradientMixer;
use crate::noise::strand::{Across, Along};
use crate::noise::{Basis, Fold, Octave};
use crate::plan::Stage;
use crate::simd::*;

/// The most tiles in a file: those along the side of the largest chunk, with its margin and its extra block.
const MAX_FILE_TILES: usize = 18;

/// Whether the batch is whole files, and a noise step's first axis follows x and its second follows z.
pub fn applies_to(basis: Basis, frame: &Frame) -> bool {
    let has_files = frame.batch.file_tiles.is_some_and(|tiles| tiles <= MAX_FILE_TILES);
    let stages = (0..frame.args.len()).map(|arg| frame.arg(arg).stage);
    has_files && basis.dimensions() == 2 && stages.eq([Stage::X, Stage::X, Stage::Z, Stage::Z])
}

/// Sums the octaves of a noise step for each entry of a batch. [`applies_to`] must hold.
pub fn fractal(target: Target, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    if basis == Basis::Perlin2 {
        const STRANDS: usize = Basis::Perlin2.strands();
        with_lanes!(target, l => sum_octaves::<_, STRANDS>(l, Basis::Perlin2, fold, octaves, frame));
    } else {
        const STRANDS: usize = Basis::Simplex2.strands();
        with_lanes!(target, l => sum_octaves::<_, STRANDS>(l, Basis::Simplex2, fold, octaves, frame));
    }
}

/// The kernel. It adds one octave at a time to the whole batch, so the step's result holds the running sums.
#[inline(always)]
fn sum_octaves<L: Lanes, const STRANDS: usize>(l: L, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    let mixer = GradientMixer::new();
    let period = base_period(octaves);
    let count = frame.batch.count();
    let file_tiles = frame.batch.file_tiles.unwrap_or(1);
    let x_args = AxisArgs::of(&frame, X);
    let z_args = AxisArgs::of(&frame, STRAND_AXIS);
    let Frame { arena, result, .. } = frame;
    for entry in 0..count {
        arena[result.at(entry)] = Packet::default();
    }

    let zero = l.splat(0.0);
    let mut alongs = [[Along { hashes: [l.splat_word(0); 2], weights: [[zero; 2]; 2] }; STRANDS]; MAX_FILE_TILES];
    for octave in octaves {
        // The stores below cannot alias a copy, so the compiler keeps its fields in registers.
        let octave = *octave;

        // Once for each packet of z. Every file has the same ones as the first. A tile gets a bit in a strand's
        // `new_layers` if some lane lies between other layers than in the tile before.
        let mut new_layers = [1u32; STRANDS];
        for tile in 0..file_tiles {
            let z = z_args.load(l, arena, tile, period).in_octave(l, &octave, STRAND_AXIS);
            for strand in 0..STRANDS {
                alongs[tile][strand] = Along::new(l, basis, strand, z, &octave);
                let previous = &alongs[tile.saturating_sub(1)][strand];
                let has_moved_on = !alongs[tile][strand].hashes[0].simd_eq(previous.hashes[0]).all_true();
                new_layers[strand] |= u32::from(has_moved_on) << tile;
            }
        }

        for first in (0..count).step_by(file_tiles) {
            // Once for each file.
            let x = x_args.load(l, arena, first, period).in_octave(l, &octave, X);
            // `array::from_fn` may not be inlined, and would then lose the instruction set.
            let mut acrosses = [Across::new(l, basis, 0, x, x, &octave); STRANDS];
            for (strand, across) in acrosses.iter_mut().enumerate().skip(1) {
                *across = Across::new(l, basis, strand, x, x, &octave);
            }
            let mut layers = [[[zero; 2]; 2]; STRANDS];
            for (tile, alongs) in alongs[..file_tiles].iter().enumerate() {
                let mut noise = zero;
                unrolled!(for strand in 0..STRANDS => {
                    let across = &acrosses[strand];
                    let along = &alongs[strand];
                    if (new_layers[strand] >> tile) & 1 == 1 {
                        layers[strand] = across.layers(l, basis, along, mixer);
                    }
                    noise = across.between(l, basis, layers[strand], along.weights, noise);
                });
                let sum = &mut arena[result.at(first + tile)];
                *sum = l.packet(with_octave(l, l.load(sum), noise, fold, None, &octave));
            }
        }
    }
    sanitize_sums(l, arena, result, count);
}
