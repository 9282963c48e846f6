//! Noise over runs of sites that differ only along the noise's strands, and so share its layers.

use super::frame::{BATCH, Frame, Operand};
use super::noise::split;
use crate::noise::fractal::{base_period, is_unbounded, with_octave};
use crate::noise::strand::{Across, Along};
use crate::noise::{Basis, Fold, Octave};
use crate::plan::Stage;
use crate::simd::*;

/// Whether the batch runs along the noise's second axis, and along no other.
pub fn suit(basis: Basis, frame: &Frame) -> bool {
    let Some(along) = frame.sites.runs_along else { return false };
    let is_across = |stage| {
        stage == Stage::Uniform || stage == Stage::X || (along == Stage::Y && matches!(stage, Stage::Z | Stage::Column))
    };
    (0..2 * basis.dimensions())
        .all(|arg| if arg / 2 == 1 { frame.arg(arg).stage == along } else { is_across(frame.arg(arg).stage) })
}

pub fn fractal(target: Target, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    macro_rules! specialised {
        ($basis:expr) => {
            match (folding, frame.args.len() % 2 == 1) {
                (Fold::None, false) => with_lanes!(target, l => sum(l, $basis, Fold::None, false, octaves, frame)),
                (_, has_radius) => with_lanes!(target, l => sum(l, $basis, folding, has_radius, octaves, frame)),
            }
        };
    }
    match basis {
        Basis::Perlin2 => specialised!(Basis::Perlin2),
        Basis::Perlin3 => specialised!(Basis::Perlin3),
        Basis::Simplex2 => specialised!(Basis::Simplex2),
        Basis::Simplex3 => specialised!(Basis::Simplex3),
    }
}

/// One number for each site.
#[derive(Clone, Copy, Default)]
struct BySite([Packet; BATCH / PACKET]);

impl BySite {
    #[inline(always)]
    fn of(arena: &[Packet], operand: Operand, count: usize) -> Self {
        let mut numbers = Self::default();
        let flat: &mut [f32; BATCH] = bytemuck::cast_mut(&mut numbers.0);
        flat.iter_mut().enumerate().take(count).for_each(|(site, number)| *number = arena[operand.at(site)].0[0]);
        numbers
    }

    #[inline(always)]
    fn at(&self, site: usize) -> f32 {
        bytemuck::cast_ref::<_, [f32; BATCH]>(&self.0)[site % BATCH]
    }
}

/// Each site's [`Along`].
#[derive(Default)]
struct Alongs {
    hashes: [BySite; 2],
    weights: [[BySite; 2]; 2],
}

impl Alongs {
    #[inline(always)]
    fn set<L: Lanes>(&mut self, l: L, packet: usize, along: Along<L>) {
        for side in 0..2 {
            self.hashes[side].0[packet] = l.packet(l.of_bits(along.hashes[side]));
            self.weights[side][0].0[packet] = l.packet(along.weights[side][0]);
            self.weights[side][1].0[packet] = l.packet(along.weights[side][1]);
        }
    }

    #[inline(always)]
    fn hash(&self, side: usize, site: usize) -> u32 {
        self.hashes[side].at(site).to_bits()
    }

    #[inline(always)]
    fn weights<L: Lanes>(&self, l: L, side: usize, site: usize) -> [Floats<L>; 2] {
        [l.splat(self.weights[side][0].at(site)), l.splat(self.weights[side][1].at(site))]
    }
}

#[inline(always)]
fn sum<L: Lanes>(l: L, basis: Basis, folding: Fold, has_radius: bool, octaves: &[Octave], frame: Frame) {
    let (period, count, last) = (base_period(octaves), frame.sites.count(), 2 * basis.dimensions() - 2);
    let (arena, radii) = (&*frame.arena, frame.arg(frame.args.len() - 1));
    let [cells, fractions] = [BySite::of(arena, frame.arg(2), count), BySite::of(arena, frame.arg(3), count)];
    let across = [frame.arg(0), frame.arg(1), frame.arg(last), frame.arg(last + 1)];
    let changes = across[0].changes(l) | if last == 2 { 0 } else { across[2].changes(l) };
    let last_site = 1u64 << (count.max(1) - 1);
    let run_ends = changes & (last_site - 1) | last_site;
    let mut least_radius = l.splat(if has_radius { f32::MAX } else { 0.0 });
    for site in 0..if has_radius { count } else { 0 } {
        least_radius = least_radius.min(l.load(&arena[radii.at(site)]));
    }

    let (mut sums, mut noises, mut alongs) =
        ([Packet::default(); BATCH], [Packet::default(); BATCH], Alongs::default());
    for octave in octaves {
        for strand in 0..if is_unbounded::<L>(least_radius, octave) { 0 } else { basis.strands() } {
            for packet in 0..count.div_ceil(PACKET) {
                let at = split::<L>(l.load(&cells.0[packet]), l.load(&fractions.0[packet]), period);
                alongs.set(l, packet, Along::new(l, basis, strand, at.in_octave(l, octave, 1), octave));
            }
            let mut site = 0;
            for end in set_bits(run_ends).map(|last| count.min(last + 1)) {
                let x = split::<L>(l.load(&arena[across[0].at(site)]), l.load(&arena[across[1].at(site)]), period);
                let z = split::<L>(l.load(&arena[across[2].at(site)]), l.load(&arena[across[3].at(site)]), period);
                let across =
                    Across::new(l, basis, strand, x.in_octave(l, octave, 0), z.in_octave(l, octave, 2), octave);
                let (mut far, mut far_hash) = ([l.splat(0.0); 2], None);
                while site < end {
                    let near_hash = alongs.hash(0, site);
                    let near =
                        if far_hash == Some(near_hash) { far } else { across.layer(l, basis, l.word(near_hash)) };
                    (far, far_hash) =
                        (across.layer(l, basis, l.word(alongs.hash(1, site))), Some(alongs.hash(1, site)));
                    while site < end && alongs.hash(0, site) == near_hash {
                        let earlier = if strand == 0 { l.splat(0.0) } else { l.load(&noises[site % BATCH]) };
                        let noise = across.add(l, basis, near, alongs.weights(l, 0, site), earlier);
                        let noise = across.add(l, basis, far, alongs.weights(l, 1, site), noise);
                        if strand + 1 < basis.strands() {
                            noises[site % BATCH] = l.packet(noise);
                        } else {
                            let radius = if has_radius { Some(l.load(&arena[radii.at(site)])) } else { None };
                            sums[site % BATCH] =
                                l.packet(with_octave(l, l.load(&sums[site % BATCH]), noise, folding, radius, octave));
                        }
                        site += 1;
                    }
                }
            }
        }
    }
    for (site, sum) in sums[..count].iter().enumerate() {
        frame.arena[frame.to.at(site)] = l.packet(l.settle(l.load(sum)));
    }
}
