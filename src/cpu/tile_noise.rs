//! The fast path for 2D Perlin and simplex noise over a chunk's *column tiles*, which are packets of 4 by 4 columns.
//!
//! The batch lists the tiles in *files*: lines of tiles along z, which share their packet of x. As in
//! `scanline_noise.rs`, what depends on one axis is computed once for each of its packets. The lanes of a tile have
//! several z, so they may lie between different layers. But a lattice cell is usually far larger than a tile, and so
//! the layers are only hashed again when some lane has moved on. The results have the same bits as those of `noise.rs`.

use super::axis_noise_cache::{AxisNoiseCache, STRAND_AXIS};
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
pub fn fractal(target: Target, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame, cache: &mut AxisNoiseCache) {
    let [_, partials] = &mut *cache.scratch;
    if basis == Basis::Perlin2 {
        with_lanes!(target, l => sum_octaves(l, Basis::Perlin2, fold, octaves, partials, frame));
    } else {
        with_lanes!(target, l => sum_octaves(l, Basis::Simplex2, fold, octaves, partials, frame));
    }
}

/// The kernel. It adds one octave at a time to the whole batch, so the step's result holds the running sums.
///
/// An octave of simplex noise is a sum of several strands. `partials` holds the sum of the strands so far.
#[inline(always)]
fn sum_octaves<L: Lanes>(l: L, basis: Basis, fold: Fold, octaves: &[Octave], partials: &mut [Packet], frame: Frame) {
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
    let mut alongs = [Along { hashes: [l.splat_word(0); 2], weights: [[zero; 2]; 2] }; MAX_FILE_TILES];
    for octave in octaves {
        for strand in 0..basis.strands() {
            // Once for each packet of z. Every file has the same ones as the first. A tile gets a bit in `new_layers` if
            // some lane lies between other layers than in the tile before.
            let mut new_layers = 1u32;
            for tile in 0..file_tiles {
                let z = z_args.load(l, arena, tile, period).in_octave(l, octave, STRAND_AXIS);
                alongs[tile] = Along::new(l, basis, strand, z, octave);
                let has_moved_on = !alongs[tile].hashes[0].simd_eq(alongs[tile.saturating_sub(1)].hashes[0]).all_true();
                new_layers |= u32::from(has_moved_on) << tile;
            }

            for first in (0..count).step_by(file_tiles) {
                // Once for each file.
                let x = x_args.load(l, arena, first, period).in_octave(l, octave, X);
                let across = Across::new(l, basis, strand, x, x, octave);
                let mut layers = [[zero; 2]; 2];
                for (tile, along) in alongs[..file_tiles].iter().enumerate() {
                    if (new_layers >> tile) & 1 == 1 {
                        layers = across.layers(l, basis, along, mixer);
                    }
                    let entry = first + tile;
                    let earlier = if strand == 0 { zero } else { l.load(&partials[entry]) };
                    let noise = across.between(l, basis, layers, along.weights, earlier);
                    if strand + 1 < basis.strands() {
                        partials[entry] = l.packet(noise);
                    } else {
                        let sum = &mut arena[result.at(entry)];
                        *sum = l.packet(with_octave(l, l.load(sum), noise, fold, None, octave));
                    }
                }
            }
        }
    }
    sanitize_sums(l, arena, result, count);
}
