//! The fast path for Perlin and simplex noise, for batches whose entries lie in scanlines.
//!
//! A *scanline* is a row of entries that differ only on the noise's second axis. [`crate::noise::strand`] sees the
//! lattice as *layers* across that axis, and a sample blends the layer on each side of it. So the work can be hoisted:
//!
//! ```text
//! layers    |               |               |
//! entries     o   o   o   o   o   o   o   o   o   o     once for the scanline: its position across the layers
//! spans       `-----------'   `-----------'   `---'     once for a span: the hashing of its layers
//! ```
//!
//! A *span* is the entries of a scanline that lie between the same two layers in each of the noise's *strands*. All
//! that is left for each entry is a blend, with weights from the [`AxisNoiseCache`]. The results have the same bits as
//! those of `noise.rs`.

use super::axis_noise_cache::{AxisNoiseCache, AxisTable, LayerHashes, OctaveTable, Radii, STRAND_AXIS, Weights};
use super::frame::Frame;
use super::gather::BATCH_SIZE;
use super::inputs::{X, Z};
use super::noise::{self, ARGS_PER_AXIS, AxisArgs};
use crate::noise::fractal::{base_period, is_unbounded, with_octave};
use crate::noise::lattice::GradientMixer;
use crate::noise::strand::{Across, Layer};
use crate::noise::{Basis, Fold, Octave};
use crate::plan::Stage;
use crate::simd::*;

/// Whether a noise step's second axis follows the batch's scanlines, while its other axes are constant along them.
pub fn applies_to(basis: Basis, frame: &Frame) -> bool {
    let Some(scanline_axis) = frame.batch.scanline_axis else { return false };
    if frame.batch.count() == 0 {
        return false;
    }
    let is_constant_along_scanline = |stage| match stage {
        Stage::Uniform | Stage::X => true,
        Stage::Z | Stage::Column => scanline_axis == Stage::Y,
        Stage::Y | Stage::Sample => false,
    };
    (0..ARGS_PER_AXIS * basis.dimensions()).all(|arg| {
        let stage = frame.arg(arg).stage;
        if arg / ARGS_PER_AXIS == STRAND_AXIS { stage == scanline_axis } else { is_constant_along_scanline(stage) }
    })
}

/// Sums the octaves of a noise step for each entry of a batch. [`applies_to`] must hold.
pub fn fractal(target: Target, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame, cache: &mut AxisNoiseCache) {
    let cells = frame.arg_storage(ARGS_PER_AXIS * STRAND_AXIS);
    let fractions = frame.arg_storage(ARGS_PER_AXIS * STRAND_AXIS + 1);
    let (table, radii) = cache.table(frame.step, cells.stage, |table| {
        with_lanes!(target, l => table.fill(l, basis, octaves, frame.arena, cells, fractions));
    });

    // The kernel is compiled twice for each basis: for a plain sum, whose inner loop has no branches, and for the rest.
    let has_radius = noise::has_radius(&frame);
    macro_rules! sum_with_basis {
        ($basis:expr) => {{
            const STRANDS: usize = $basis.strands();
            if fold == Fold::None && !has_radius {
                with_lanes!(target, l => {
                    sum_octaves::<_, STRANDS>(l, $basis, Fold::None, false, octaves, table, radii, frame)
                })
            } else {
                with_lanes!(target, l => {
                    sum_octaves::<_, STRANDS>(l, $basis, fold, has_radius, octaves, table, radii, frame)
                })
            }
        }};
    }
    match basis {
        Basis::Perlin2 => sum_with_basis!(Basis::Perlin2),
        Basis::Perlin3 => sum_with_basis!(Basis::Perlin3),
        Basis::Simplex2 => sum_with_basis!(Basis::Simplex2),
        Basis::Simplex3 => sum_with_basis!(Basis::Simplex3),
    }
}

/// The kernel. It adds one octave at a time to the whole batch, so the step's result holds the running sums.
#[inline(always)]
#[expect(clippy::too_many_arguments, reason = "the first three are constants, which specialise the kernel")]
fn sum_octaves<L: Lanes, const STRANDS: usize>(
    l: L,
    basis: Basis,
    fold: Fold,
    has_radius: bool,
    octaves: &[Octave],
    table: &AxisTable,
    radii: &mut Radii,
    frame: Frame,
) {
    let mixer = GradientMixer::new();
    let period = base_period(octaves);
    let count = frame.batch.count();
    let along = frame.arg(ARGS_PER_AXIS * STRAND_AXIS);
    let radius_arg = frame.arg(frame.args.len() - 1);
    let x_args = AxisArgs::of(&frame, X);
    // 2D noise has no third axis, and ignores what is loaded for it.
    let z_args = AxisArgs::of(&frame, basis.dimensions() - 1);
    let Frame { arena, result, .. } = frame;

    // Cut the batch up. Each mask has a bit for the last entry of each piece.
    let last_entry = 1u64 << (count - 1);
    let earlier_entries = last_entry - 1;
    let mut moves_across = x_args.cell.stride_breaks(l, 0);
    if basis.dimensions() == 3 {
        moves_across |= z_args.cell.stride_breaks(l, 0);
    }
    let scanline_ends = (moves_across & earlier_entries) | last_entry;
    // A scanline may skip packets. Between these ends, its weights lie side by side in memory, and so do its sums.
    let skips = along.stride_breaks(l, 1) | result.stride_breaks(l, 1);
    let contiguous_ends = (skips & earlier_entries) | scanline_ends;

    // Gather the radii. The smallest tells which octaves add nothing to any entry.
    let mut min_radius = l.splat(0.0);
    if has_radius {
        min_radius = l.splat(f32::MAX);
        for (entry, radius) in radii.iter_mut().enumerate().take(count) {
            *radius = arena[radius_arg.at(entry)];
            min_radius = min_radius.min(l.load(radius));
        }
    }

    // Zero the sums.
    let mut start = 0;
    for last in set_bits(contiguous_ends) {
        let end = last + 1;
        arena[result.at(start)..][..end - start].fill(Packet::default());
        start = end;
    }

    for (octave_index, octave) in octaves.iter().enumerate() {
        // The stores below cannot alias a copy, so the compiler keeps its fields in registers.
        let octave = *octave;
        if is_unbounded::<L>(min_radius, &octave) {
            continue;
        }
        let OctaveTable { hashes, weights, packets_left } = table.octave::<STRANDS>(octave_index);
        let mut entry = 0;
        for last in set_bits(scanline_ends) {
            // Once for each scanline: its position across the layers. That is a long chain of dependent operations, so
            // the strands go side by side, and the processor overlaps their chains.
            let scanline_end = last + 1;
            let x = x_args.load(l, arena, entry, period);
            let z = z_args.load(l, arena, entry, period);
            let x = x.in_octave(l, &octave, X);
            let z = z.in_octave(l, &octave, Z);
            let first_hashes = hashes[along.index(entry)];
            let first_across = Across::new(l, basis, 0, x, z, &octave);
            // `array::from_fn` may not be inlined, and would then lose the instruction set.
            let mut cursors = [Cursor::new(l, basis, first_across, first_hashes[0], mixer); STRANDS];
            unrolled!(for strand in 1..STRANDS => {
                let across = Across::new(l, basis, strand, x, z, &octave);
                cursors[strand] = Cursor::new(l, basis, across, first_hashes[strand], mixer);
            });

            while entry < scanline_end {
                // Once for each span: its layers.
                let packet = along.index(entry);
                unrolled!(for strand in 0..STRANDS => {
                    cursors[strand].move_between(l, basis, hashes[packet][strand], mixer);
                });

                let contiguous_left = (contiguous_ends >> entry).trailing_zeros() + 1;
                let span_length = packets_left[packet].min(contiguous_left) as usize;
                let sums = &mut arena[result.at(entry)..][..span_length];
                let weights = &weights[packet..][..span_length];

                // Once for each entry: the blend.
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    let mut noise = l.splat(0.0);
                    for (cursor, weights) in cursors.iter().zip(weights) {
                        noise = cursor.across.between(l, basis, cursor.layers, splat_weights(l, weights), noise);
                    }
                    let radius = if has_radius { Some(l.load(&radii[entry % BATCH_SIZE])) } else { None };
                    *sum = l.packet(with_octave(l, l.load(sum), noise, fold, radius, &octave));
                    entry += 1;
                }
            }
        }
    }
    noise::sanitize_sums(l, arena, result, count);
}

/// How far a scanline has come through the layers of one strand.
#[derive(Clone, Copy)]
struct Cursor<L: Lanes> {
    across: Across<L>,
    /// The hashes of the near and the far layer, and what each of them gives.
    hashes: LayerHashes,
    layers: [Layer<L>; 2],
}

impl<L: Lanes> Cursor<L> {
    #[inline(always)]
    fn new(l: L, basis: Basis, across: Across<L>, hashes: LayerHashes, mixer: GradientMixer) -> Self {
        let near = across.layer(l, basis, l.splat_word(hashes[0]), mixer);
        let far = across.layer(l, basis, l.splat_word(hashes[1]), mixer);
        Self { across, hashes, layers: [near, far] }
    }

    /// Hashes only the layers that are new. The near one is usually the last far one.
    #[inline(always)]
    fn move_between(&mut self, l: L, basis: Basis, hashes: LayerHashes, mixer: GradientMixer) {
        if hashes == self.hashes {
            return;
        }
        let is_next_layer = hashes[0] == self.hashes[1];
        let near =
            if is_next_layer { self.layers[1] } else { self.across.layer(l, basis, l.splat_word(hashes[0]), mixer) };
        let far = self.across.layer(l, basis, l.splat_word(hashes[1]), mixer);
        self.hashes = hashes;
        self.layers = [near, far];
    }
}

#[inline(always)]
fn splat_weights<L: Lanes>(l: L, &[near, far]: &Weights) -> [[Floats<L>; 2]; 2] {
    [[l.splat(near[0]), l.splat(near[1])], [l.splat(far[0]), l.splat(far[1])]]
}
