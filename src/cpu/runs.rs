//! Noise over runs of sites that differ only along the noise's strands, and so share its layers.

use super::alongs::{Alongs, Gap, Table};
use super::frame::{BATCH, Frame};
use super::noise::split;
use crate::noise::fractal::{base_period, is_unbounded, with_octave};
use crate::noise::strand::Across;
use crate::noise::{Basis, Fold, Octave};
use crate::plan::Stage;
use crate::simd::*;

/// Whether the batch runs along the noise's second axis, and along no other.
pub fn suit(basis: Basis, frame: &Frame) -> bool {
    let Some(along) = frame.sites.runs_along.filter(|_| frame.sites.count() > 0) else { return false };
    let is_across = |stage| {
        stage == Stage::Uniform || stage == Stage::X || (along == Stage::Y && matches!(stage, Stage::Z | Stage::Column))
    };
    (0..2 * basis.dimensions())
        .all(|arg| if arg / 2 == 1 { frame.arg(arg).stage == along } else { is_across(frame.arg(arg).stage) })
}

pub fn fractal(target: Target, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame, alongs: &mut Alongs) {
    let slots = [2, 3].map(|arg| frame.slots[frame.args[arg].index()]);
    let table = alongs.table(frame.step, slots[0].stage, |table| {
        with_lanes!(target, l => table.fill(l, basis, octaves, frame.arena, slots));
    });
    macro_rules! specialised {
        ($basis:expr) => {
            match (folding, frame.args.len() % 2 == 1) {
                (Fold::None, false) => with_lanes!(target, l => sum(l, $basis, Fold::None, false, octaves, table, frame)),
                (_, has_radius) => with_lanes!(target, l => sum(l, $basis, folding, has_radius, octaves, table, frame)),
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

#[inline(always)]
fn sum<L: Lanes>(l: L, basis: Basis, folding: Fold, has_radius: bool, octaves: &[Octave], table: &Table, frame: Frame) {
    let (period, count, last) = (base_period(octaves), frame.sites.count(), 2 * basis.dimensions() - 2);
    let (along, radius) = (frame.arg(2), frame.arg(frame.args.len() - 1));
    let across = [frame.arg(0), frame.arg(1), frame.arg(last), frame.arg(last + 1)];
    let changes = across[0].breaks(l, 0) | if last == 2 { 0 } else { across[2].breaks(l, 0) };
    let (Frame { arena, to, .. }, last_site) = (frame, 1u64 << (count - 1));
    let run_ends = changes & (last_site - 1) | last_site;
    // Between these, a run's weights lie side by side, and so do its sums.
    let jumps = (along.breaks(l, 1) | to.breaks(l, 1)) & (last_site - 1) | run_ends;
    let (mut radii, mut noises) = ([Packet::default(); BATCH], [Packet::default(); BATCH]);
    let mut least_radius = l.splat(if has_radius { f32::MAX } else { 0.0 });
    for (site, kept) in radii.iter_mut().enumerate().take(if has_radius { count } else { 0 }) {
        *kept = arena[radius.at(site)];
        least_radius = least_radius.min(l.load(kept));
    }
    let mut site = 0;
    for end in set_bits(jumps).map(|last| last + 1) {
        arena[to.at(site)..][..end - site].fill(Packet::default());
        site = end;
    }

    for (nth, octave) in octaves.iter().enumerate() {
        // A copy stays in registers, where the stores below cannot be thought to change it.
        let octave = &{ *octave };
        for strand in 0..if is_unbounded::<L>(least_radius, octave) { 0 } else { basis.strands() } {
            let ((gaps, weights), mut site) = (table.strand(nth * basis.strands() + strand), 0);
            for end in set_bits(run_ends).map(|last| last + 1) {
                let x = split::<L>(l.load(&arena[across[0].at(site)]), l.load(&arena[across[1].at(site)]), period);
                let z = split::<L>(l.load(&arena[across[2].at(site)]), l.load(&arena[across[3].at(site)]), period);
                let across =
                    Across::new(l, basis, strand, x.in_octave(l, octave, 0), z.in_octave(l, octave, 2), octave);
                let (mut far, mut far_hash) = ([l.splat(0.0); 2], None);
                while site < end {
                    let packet = along.index(site);
                    let Gap { hashes, packets } = gaps[packet];
                    let near =
                        if far_hash == Some(hashes[0]) { far } else { across.layer(l, basis, l.word(hashes[0])) };
                    (far, far_hash) = (across.layer(l, basis, l.word(hashes[1])), Some(hashes[1]));
                    let sites = packets.min((jumps >> site).trailing_zeros() + 1) as usize;
                    let sums = arena[to.at(site)..][..sites].iter_mut().zip(&mut noises[site..][..sites]);
                    for ((sum, earlier), &[[a, b], [c, d]]) in sums.zip(&weights[packet..][..sites]) {
                        let noise = if strand == 0 { l.splat(0.0) } else { l.load(earlier) };
                        let weights = [[l.splat(a), l.splat(b)], [l.splat(c), l.splat(d)]];
                        let noise = across.between(l, basis, [near, far], weights, noise);
                        if strand + 1 < basis.strands() {
                            *earlier = l.packet(noise);
                        } else {
                            let radius = if has_radius { Some(l.load(&radii[site % BATCH])) } else { None };
                            *sum = l.packet(with_octave(l, l.load(sum), noise, folding, radius, octave));
                        }
                        site += 1;
                    }
                }
            }
        }
    }
    // A sum lies within ±1, so only exact mode has anything to settle.
    for site in 0..if L::EXACT { count } else { 0 } {
        arena[to.at(site)] = l.packet(l.sanitize(l.load(&arena[to.at(site)])));
    }
}
