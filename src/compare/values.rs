//! Compares a node's values on all three back ends, at every sample of a box.
//!
//! An *error* is the absolute difference between two back ends' values. Neither of them need be the reference.

use super::picture::ErrorPicture;
use super::report::BackendPair;
use super::sides::{Pair, PerSide};
use super::steps::max_jump;
use crate::error::Result;
use crate::generator::Generator;
use crate::grid::SampleBox;
use crate::program::{Inputs, Program, StepId};
use crate::reference::Evaluator;
use glam::DVec3;
use rayon::prelude::*;

/// The most points in one call to a back end.
const MAX_BATCH_POINTS: usize = 1 << 18;

/// How the back ends' values differ.
pub struct ValueErrors {
    /// The reference's greatest value less its least.
    pub spread: f64,
    pub allowed_error: f64,
    /// The statistics of each of [`Pair::ALL`], with no verdict yet.
    pub pairs: [BackendPair; 3],
    pub picture: ErrorPicture,
}

/// A node's values at some points. Each side has all the components at the first point, then all at the next.
struct Batch {
    points: Vec<DVec3>,
    values: PerSide<Vec<f64>>,
}

impl Batch {
    fn values_of(&self, pair: Pair, index: usize) -> [f64; 2] {
        pair.sides().map(|side| self.values[side][index])
    }

    fn error(&self, pair: Pair, index: usize) -> f64 {
        let [a, b] = self.values_of(pair, index);
        (a - b).abs()
    }

    /// For each value, how far discontinuities could have moved it. That is costly to find, so it is left at 0 where
    /// every pair passes anyway.
    fn max_jumps(&self, program: &Program, inputs: &Inputs, roots: &[StepId], allowed_error: f64) -> Vec<f64> {
        let max_jump_at = |evaluator: &mut Evaluator, index: usize| {
            if Pair::ALL.into_iter().any(|pair| self.error(pair, index) > allowed_error) {
                max_jump(program, inputs, evaluator, roots[index % roots.len()], self.points[index / roots.len()])
            } else {
                0.0
            }
        };
        let evaluator = Evaluator::new(program, inputs, roots);
        (0..self.values.reference.len()).into_par_iter().map_with(evaluator, max_jump_at).collect()
    }
}

/// Compares a node over a box. The allowed error is `tolerance` times the spread, or times 1 if that is more.
pub fn compare(
    generators: &PerSide<Generator>,
    node: &str,
    samples: &SampleBox,
    tolerance: f64,
) -> Result<ValueErrors> {
    let graph = generators.reference.graph();
    let roots = graph.node(node)?;
    let inputs = generators.reference.inputs_for(&roots)?;
    let is_exact_mode = generators.gpu.is_exact();

    // The reference goes first, over the whole box, since its spread sets the allowed error.
    let mut reference_batches = Vec::new();
    for (_, points) in samples.point_batches(MAX_BATCH_POINTS) {
        reference_batches.push(generators.reference.sample(&[node], &points)?);
    }
    let spread = spread_of(&reference_batches);
    let allowed_error = tolerance * spread.max(1.0);

    let mut pairs = Pair::ALL.map(BackendPair::new);
    let mut picture = ErrorPicture::new(samples.size.as_ivec3());
    for ((first_sample, points), reference) in samples.point_batches(MAX_BATCH_POINTS).zip(reference_batches) {
        let gpu = generators.gpu.sample(&[node], &points)?;
        let cpu = generators.cpu.sample(&[node], &points)?;
        let batch = Batch { points, values: PerSide { gpu, cpu, reference } };

        let max_jumps = batch.max_jumps(graph.program(), &inputs, &roots, allowed_error);
        for (index, max_jump) in max_jumps.into_iter().enumerate() {
            let point_index = index / roots.len();
            let point = batch.points[point_index];
            let offset = samples.offset(first_sample + point_index);
            for (pair, findings) in Pair::ALL.into_iter().zip(&mut pairs) {
                let error = batch.error(pair, index);
                let is_explained_by_jump = error > allowed_error && error <= max_jump + allowed_error;
                let is_excused = is_explained_by_jump && !pair.must_be_identical(is_exact_mode);
                findings.add_sample(batch.values_of(pair, index), point, is_excused);
                picture.add_sample(pair, offset, error / allowed_error, is_excused);
            }
        }
    }
    Ok(ValueErrors { spread, allowed_error, pairs, picture })
}

/// The greatest of all the values, less the least.
fn spread_of(batches: &[Vec<f64>]) -> f64 {
    let mut min = f64::MAX;
    let mut max = f64::MIN;
    for &value in batches.iter().flatten() {
        min = min.min(value);
        max = max.max(value);
    }
    max - min
}
