//! Connects basins by Kruskal's algorithm. [`Passes::connect_basins`](crate::raster::Passes) defines the result.
//!
//! Basin 0 is all that drains to any outlet, and the others are numbered in the order of their pits.

use super::field::{CpuField, Pool};
use super::forest::Forest;
use crate::constants::{SADDLE_HASH_FACTOR, SADDLE_HASH_INVERSE};
use crate::raster::grid::sort_key;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The neighbours that are compared with each sample at once, to pass quickly over the inside of a basin.
const RUN_SAMPLES: usize = 32;
/// If basins are smaller than this many samples on average, their saddles take much memory.
const SMALL_BASIN_SAMPLES: usize = 64;

/// Two neighbouring samples in different basins. Its upper half is the sort key of the higher sample's height, and its
/// lower half is the hash that breaks ties, from which the samples can be found again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Saddle(u64);

/// A saddle of the spanning tree.
#[derive(Clone, Copy)]
struct Link {
    samples: [u32; 2],
    basins: [u32; 2],
}

pub fn connect(pool: &Pool, ground: &CpuField, forest: Forest) -> Forest {
    let mut labels = pool.take(ground.size);
    let basin_count = label_basins(&forest, labels.words_mut());
    if basin_count == 1 {
        return forest;
    }
    if basin_count * SMALL_BASIN_SAMPLES > ground.values.len() {
        pool.clear();
    }
    let saddles = lowest_saddles(ground, labels.words(), forest.band_samples);
    let tree = spanning_tree(saddles, &labels, basin_count);
    drop(labels);

    let mut receivers = forest.into_receivers();
    for [inside, outside] in orient(tree, basin_count) {
        reverse_path(receivers.words_mut(), inside, outside);
    }
    Forest::new(pool, receivers)
}

/// Sets each sample's label to the number of its basin, and gives the number of basins.
fn label_basins(forest: &Forest, labels: &mut [u32]) -> usize {
    let bands =
        forest.receivers.words().par_chunks(forest.band_samples).zip(labels.par_chunks_mut(forest.band_samples));
    let pits_in_band = |(band, (receivers, labels)): (usize, (&[u32], &mut [u32]))| {
        labels.fill(0);
        let start = (band * forest.band_samples) as u32;
        (start..).zip(receivers).filter(|&(sample, &receiver)| receiver == sample).map(|(pit, _)| pit).collect()
    };
    let pits_by_band: Vec<Vec<u32>> = bands.enumerate().map(pits_in_band).collect();

    let mut basin_count = 1;
    for pit in pits_by_band.into_iter().flatten() {
        labels[pit as usize] = basin_count;
        basin_count += 1;
    }
    forest.pull_upstream(labels, |_, receivers_label, _| receivers_label);
    basin_count as usize
}

/// The lowest saddle between each two basins in each band, from the lowest to the highest.
fn lowest_saddles(ground: &CpuField, labels: &[u32], band_samples: usize) -> Vec<Saddle> {
    let steps = Saddle::steps(ground.size[0]);
    let saddles_in_band = |start: usize| {
        let mut lowest = FxHashMap::<[u32; 2], Saddle>::default();
        for run_start in (start..labels.len().min(start + band_samples)).step_by(RUN_SAMPLES) {
            let run = &labels[run_start..labels.len().min(run_start + RUN_SAMPLES).min(start + band_samples)];
            for (direction, step) in (0..).zip(steps) {
                let others = labels.get(run_start + step..).unwrap_or_default();
                for offset in crate::simd::set_bits(differences(run, others)) {
                    let first = run_start + offset;
                    let saddle = Saddle::new(ground, first, first + step, direction);
                    let [a, b] = [labels[first], labels[first + step]];
                    let known = lowest.entry([a.min(b), a.max(b)]).or_insert(saddle);
                    *known = saddle.min(*known);
                }
            }
        }
        lowest.into_values()
    };
    let starts = (0..labels.len()).into_par_iter().step_by(band_samples);
    let mut saddles: Vec<Saddle> = starts.flat_map_iter(saddles_in_band).collect();
    saddles.par_sort_unstable();
    saddles
}

/// A bit for each place at which two lists differ.
#[inline(always)]
fn differences(a: &[u32], b: &[u32]) -> u64 {
    let mask_of = |a: &[u32], b: &[u32]| {
        (0..).zip(a.iter().zip(b)).fold(0, |mask, (bit, (a, b))| mask | u32::from(a != b) << bit)
    };
    match (a.first_chunk::<RUN_SAMPLES>(), b.first_chunk::<RUN_SAMPLES>()) {
        (Some(a), Some(b)) if a == b => 0,
        // Whole runs have a constant length, so this copy of the loop can be vectorised.
        (Some(a), Some(b)) => mask_of(a, b).into(),
        _ => mask_of(a, b).into(),
    }
}

impl Saddle {
    /// The indices from a saddle's first sample to its second, in each of the four directions.
    ///
    /// A step that wraps round a row joins two outlets, and so is no saddle.
    fn steps(columns: usize) -> [usize; 4] {
        [1, columns - 1, columns, columns + 1]
    }

    fn new(ground: &CpuField, first: usize, second: usize, direction: u32) -> Self {
        let height = sort_key(ground.values[first]).max(sort_key(ground.values[second]));
        // Each step can be undone, so no two saddles have one hash.
        let mut hash = (first as u32 * 4 + direction).wrapping_mul(SADDLE_HASH_FACTOR);
        hash = (hash ^ hash >> 16).wrapping_mul(SADDLE_HASH_FACTOR);
        Self(u64::from(height) << 32 | u64::from(hash))
    }

    fn samples(self, columns: usize) -> [u32; 2] {
        let halfway = (self.0 as u32).wrapping_mul(SADDLE_HASH_INVERSE);
        let number = (halfway ^ halfway >> 16).wrapping_mul(SADDLE_HASH_INVERSE);
        let first = number / 4;
        [first, first + Self::steps(columns)[number as usize % 4] as u32]
    }
}

/// Keeps each of the sorted saddles that joins two groups of basins which no lower one has joined.
fn spanning_tree(saddles: Vec<Saddle>, labels: &CpuField, basin_count: usize) -> Vec<Link> {
    let mut tree = Vec::with_capacity(basin_count - 1);
    // A disjoint-set forest, with path halving.
    let mut parents: Vec<u32> = (0..basin_count as u32).collect();
    for saddle in saddles {
        let samples = saddle.samples(labels.size[0]);
        let basins = samples.map(|sample| labels.words()[sample as usize]);
        let [a, b] = basins.map(|mut basin| {
            while parents[basin as usize] != basin {
                parents[basin as usize] = parents[parents[basin as usize] as usize];
                basin = parents[basin as usize];
            }
            basin
        });
        if a != b {
            parents[a.max(b) as usize] = a.min(b);
            tree.push(Link { samples, basins });
        }
    }
    tree
}

/// For each basin but 0, the saddle that leads towards basin 0, as its sample inside the basin and its sample outside.
///
/// A leaf of the tree has only one saddle, which must be its way out. Removing it may make another basin a leaf.
fn orient(tree: Vec<Link>, basin_count: usize) -> Vec<[u32; 2]> {
    let mut degrees = vec![0u32; basin_count];
    // The xor of the indices of a basin's saddles, which for a leaf is the index of its one saddle.
    let mut saddles_of = vec![0u32; basin_count];
    for (index, link) in (0..).zip(&tree) {
        for basin in link.basins {
            degrees[basin as usize] += 1;
            saddles_of[basin as usize] ^= index;
        }
    }
    let mut ways_out = Vec::with_capacity(tree.len());
    for mut basin in 1..basin_count {
        while basin != 0 && degrees[basin] == 1 {
            let index = saddles_of[basin];
            let Link { samples, basins } = tree[index as usize];
            let inside = usize::from(basins[1] as usize == basin);
            ways_out.push([samples[inside], samples[1 - inside]]);
            degrees[basin] = 0;
            basin = basins[1 - inside] as usize;
            degrees[basin] -= 1;
            saddles_of[basin] ^= index;
        }
    }
    ways_out
}

/// Turns round the path from `sample` down to its pit, so that the pit drains through `sample` to `new_receiver`.
fn reverse_path(receivers: &mut [u32], mut sample: u32, mut new_receiver: u32) {
    loop {
        let old_receiver = std::mem::replace(&mut receivers[sample as usize], new_receiver);
        if old_receiver == sample {
            return;
        }
        new_receiver = sample;
        sample = old_receiver;
    }
}
