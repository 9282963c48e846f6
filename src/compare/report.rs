//! What a comparison found. It displays as a report for people, and its field names are the keys of the JSON report.

use super::meshes::MeshDifference;
use super::sides::{Pair, Side};
use crate::generator::Backend;
use glam::DVec3;
use std::fmt;

/// What a [`Comparison`](super::Comparison) found.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ComparisonReport {
    /// Whether every pair passed.
    pub ok: bool,
    /// The name of the node that was compared.
    pub node: String,
    /// The name of the GPU.
    pub adapter: String,
    /// The reference's greatest value less its least.
    pub spread: f64,
    /// The largest error that passes: the tolerance times the spread, or times 1 if that is more.
    pub allowed_error: f64,
    /// The three pairs, in this order: gpu and cpu, gpu and reference, cpu and reference.
    pub pairs: Vec<BackendPair>,
    /// The time spent on planning the graph and building shaders.
    #[serde(skip)]
    pub compile_time: std::time::Duration,
}

/// How two back ends differ. An *error* is the absolute difference between their values.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BackendPair {
    /// The first back end.
    pub a: Backend,
    /// The second back end.
    pub b: Backend,
    /// Whether the two agree.
    pub ok: bool,
    /// The number of values compared. Each component of a vector counts.
    pub samples: u64,
    /// The number of values that differ only because they lie within rounding of a discontinuity, such as a `floor`.
    /// The largest and the mean error leave them out.
    pub samples_on_steps: u64,
    /// The number of values that are negative on only one of the back ends.
    pub sign_flips: u64,
    /// The largest error.
    pub max_error: f64,
    /// The position of the largest error, in metres.
    pub max_error_at: [f64; 3],
    /// The mean error.
    pub mean_error: f64,
    /// How the meshes differ, if the density was compared.
    pub meshes: Option<MeshDifference>,
    /// The node at which the two diverge, if the largest error does not pass.
    pub parting: Option<Divergence>,
}

/// The first node, in dependency order, at which two back ends diverge.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// The node's name.
    pub node: String,
    /// The position of the pair's largest error, in metres.
    pub position: [f64; 3],
    /// The node's components at that position, on the pair's first back end.
    pub a: Vec<f64>,
    /// The node's components at that position, on the pair's second back end.
    pub b: Vec<f64>,
}

impl BackendPair {
    pub(super) fn new(pair: Pair) -> Self {
        let [a, b] = pair.sides().map(Side::backend);
        Self {
            a,
            b,
            ok: false,
            samples: 0,
            samples_on_steps: 0,
            sign_flips: 0,
            max_error: 0.0,
            max_error_at: [0.0; 3],
            mean_error: 0.0,
            meshes: None,
            parting: None,
        }
    }

    /// Counts the two back ends' values at a point. They are *excused* if a discontinuity explains their difference.
    pub(super) fn add_sample(&mut self, [a, b]: [f64; 2], point: DVec3, is_excused: bool) {
        self.samples += 1;
        if (a < 0.0) != (b < 0.0) {
            self.sign_flips += 1;
        }
        if is_excused {
            self.samples_on_steps += 1;
            return;
        }

        let error = (a - b).abs();
        let samples_in_mean = self.samples - self.samples_on_steps;
        self.mean_error += (error - self.mean_error) / samples_in_mean as f64;
        if error > self.max_error {
            self.max_error = error;
            self.max_error_at = point.into();
        }
    }
}

impl fmt::Display for ComparisonReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, adapter, spread, allowed_error, .. } = self;
        writeln!(f, "`{node}` on {adapter}")?;
        writeln!(f, "Its values spread over {spread:.4}, so errors up to {allowed_error:.1e} pass.")?;
        writeln!(f)?;
        for pair in &self.pairs {
            writeln!(f, "{pair}")?;
        }
        f.write_str(if self.ok { "The back ends agree." } else { "The back ends differ." })
    }
}

impl fmt::Display for BackendPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { a, b, samples, samples_on_steps, sign_flips, max_error, mean_error, .. } = self;
        let verdict = if self.ok { "ok" } else { "DIFFERENT" };
        writeln!(f, "{a} and {b}: {verdict}")?;
        writeln!(f, "  samples  {samples}, of which {sign_flips} differ in sign and {samples_on_steps} sit on a step")?;

        if *max_error == 0.0 {
            writeln!(f, "  error    none")?;
        } else {
            let position = DVec3::from(self.max_error_at);
            writeln!(f, "  error    mean {mean_error:.1e}, largest {max_error:.1e} at {position}")?;
        }

        if let Some(meshes) = &self.meshes {
            let MeshDifference { triangles, differing_chunks, unmatched_vertices, max_vertex_distance } = *meshes;
            let [triangles_a, triangles_b] = triangles;
            if differing_chunks == 0 {
                writeln!(f, "  meshes   the same {triangles_a} triangles")?;
            } else {
                write!(f, "  meshes   {triangles_a} and {triangles_b} triangles; ")?;
                write!(f, "{unmatched_vertices} vertices have no match, ")?;
                writeln!(f, "and the rest are within {max_vertex_distance:.1e} voxels")?;
            }
        }

        if let Some(Divergence { node, position, a: values_a, b: values_b }) = &self.parting {
            let position = DVec3::from(*position);
            write!(f, "  They first part at `{node}`: ")?;
            writeln!(f, "at {position}, {a} gives {values_a:?} and {b} gives {values_b:?}")?;
        }
        Ok(())
    }
}
