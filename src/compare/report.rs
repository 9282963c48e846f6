//! What a comparison found. It displays as a report for people.

use super::MeshDifference;
use crate::generator::Backend;
use glam::DVec3;
use std::fmt;

/// What a [`Comparison`](super::Comparison) found.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct ComparisonReport {
    /// Whether every pair passed.
    pub ok: bool,
    /// The node that was compared.
    pub node: String,
    /// The GPU's name.
    pub adapter: String,
    /// The reference's greatest value less its least.
    pub spread: f64,
    /// The tolerance times the spread, or times 1 if that is more.
    pub allowed_error: f64,
    /// gpu and cpu, gpu and reference, and cpu and reference.
    pub pairs: Vec<BackendPair>,
    /// Time spent on planning the graph and building shaders.
    #[serde(skip)]
    pub compile_time: std::time::Duration,
}

/// How two back ends differ.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct BackendPair {
    /// The first.
    pub a: Backend,
    /// The second.
    pub b: Backend,
    /// Whether they agree.
    pub ok: bool,
    /// Values compared. Each component of a vector counts.
    pub samples: u64,
    /// Those that differ only because they sit on a step, to within rounding. The errors leave them out.
    pub samples_on_steps: u64,
    /// Those that are negative on one back end alone.
    pub sign_flips: u64,
    /// The largest difference.
    pub max_error: f64,
    /// Where it is.
    pub max_error_at: [f64; 3],
    /// The mean difference.
    pub mean_error: f64,
    /// If the density was compared.
    pub meshes: Option<MeshDifference>,
    /// If the largest difference is too large.
    pub parting: Option<Divergence>,
}

/// The first node at which two back ends part.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Divergence {
    /// Its name.
    pub node: String,
    /// Where the error is largest.
    pub position: [f64; 3],
    /// Its components there, on the pair's first back end.
    pub a: Vec<f64>,
    /// And on the second.
    pub b: Vec<f64>,
}

impl BackendPair {
    pub(super) fn new(a: Backend, b: Backend) -> Self {
        let (samples, samples_on_steps, sign_flips, max_error, max_error_at, mean_error, meshes, parting) =
            Default::default();
        Self {
            a,
            b,
            ok: false,
            samples,
            samples_on_steps,
            sign_flips,
            max_error,
            max_error_at,
            mean_error,
            meshes,
            parting,
        }
    }

    pub(super) fn add(&mut self, [a, b]: [f64; 2], point: DVec3, is_on_step: bool) {
        self.samples += 1;
        self.samples_on_steps += u64::from(is_on_step);
        self.sign_flips += u64::from((a < 0.0) != (b < 0.0));
        if !is_on_step {
            let error = (a - b).abs();
            self.mean_error += (error - self.mean_error) / (self.samples - self.samples_on_steps) as f64;
            if error > self.max_error {
                (self.max_error, self.max_error_at) = (error, point.into());
            }
        }
    }
}

impl fmt::Display for ComparisonReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { node, adapter, spread, allowed_error, .. } = self;
        writeln!(
            f,
            "`{node}` on {adapter}\nIts values spread over {spread:.4}, so errors up to {allowed_error:.1e} pass.\n"
        )?;
        self.pairs.iter().try_for_each(|pair| writeln!(f, "{pair}"))?;
        write!(f, "{}", if self.ok { "The back ends agree." } else { "The back ends differ." })
    }
}

impl fmt::Display for BackendPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { a, b, samples, samples_on_steps, sign_flips, max_error, mean_error, .. } = self;
        writeln!(f, "{a} and {b}: {}", if self.ok { "ok" } else { "DIFFERENT" })?;
        writeln!(f, "  samples  {samples}, of which {sign_flips} differ in sign and {samples_on_steps} sit on a step")?;
        match max_error {
            0.0 => writeln!(f, "  error    none")?,
            _ => writeln!(
                f,
                "  error    mean {mean_error:.1e}, largest {max_error:.1e} at {}",
                DVec3::from(self.max_error_at)
            )?,
        }
        match self.meshes {
            Some(MeshDifference { triangles: [count, _], differing_chunks: 0, .. }) => {
                writeln!(f, "  meshes   the same {count} triangles")?
            }
            Some(MeshDifference { triangles: [first, second], unmatched_vertices, max_vertex_distance, .. }) => {
                writeln!(
                    f,
                    "  meshes   {first} and {second} triangles; {unmatched_vertices} vertices have no match, \
                 and the rest are within {max_vertex_distance:.1e} voxels"
                )?
            }
            None => {}
        }
        let Some(parting) = &self.parting else { return Ok(()) };
        let (node, position) = (&parting.node, DVec3::from(parting.position));
        writeln!(
            f,
            "  They first part at `{node}`: at {position}, {a} gives {:?} and {b} gives {:?}",
            parting.a, parting.b
        )
    }
}
