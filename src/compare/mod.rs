//! Evaluates a box on the GPU, the CPU and the reference, and says where and why they differ.
//!
//! This is differential testing. Each of the three pairs of back ends, which [`sides`] names, is compared in two ways:
//!
//! - [`values`] compares a node at every sample, and [`steps`] excuses the samples that sit on a discontinuity;
//! - [`meshes`] compares the chunks, if the node is the density.
//!
//! A pair whose largest error is too large is then traced back to the first node at which it diverges.

mod meshes;
mod picture;
mod report;
mod sides;
mod steps;
mod values;

pub use meshes::MeshDifference;
pub use report::{BackendPair, ComparisonReport, Divergence};

use crate::error::{Result, require};
use crate::export::{InputFiles, Output};
use crate::generator::{Generator, Options};
use crate::graph::Graph;
use crate::grid::{Region, SampleBox};
use glam::DVec3;
use sides::{Pair, PerSide};
use std::path::PathBuf;
use values::ValueErrors;

const DEFAULT_TOLERANCE: f64 = 1e-4;
/// The most values in one comparison. The reference's are all held in memory, since their spread sets the tolerance.
const MAX_VALUES: f64 = (1u32 << 28) as f64;

/// A job that compares the back ends.
///
/// ```no_run
/// # use landform::*;
/// let graph = Graph::load("island.toml")?;
/// let report = Comparison::new(Region::new([-32.0; 3], [32.0; 3])).run(&graph, Options::default())?;
/// assert!(report.ok, "{report}");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Comparison {
    region: Region,
    node: String,
    tolerance: f64,
    image: Option<PathBuf>,
}

impl Comparison {
    /// Compares the density at each sample of a region, and the meshes of its chunks.
    pub fn new(region: Region) -> Self {
        Self { region, node: "density".into(), tolerance: DEFAULT_TOLERANCE, image: None }
    }

    /// Compares another node in place of the density. Meshes are then left out.
    pub fn node(self, name: impl Into<String>) -> Self {
        Self { node: name.into(), ..self }
    }

    /// Sets the largest error that passes, as a fraction of the spread of the reference's values, or of 1 if that is
    /// more. It is 1e-4 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Also writes a PNG of where the errors lie.
    pub fn image(self, path: impl Into<PathBuf>) -> Self {
        Self { image: Some(path.into()), ..self }
    }

    /// Runs the job. The options' back end is not read. In exact mode, the GPU and the CPU must match to the bit.
    pub fn run(&self, graph: &Graph, options: Options) -> Result<ComparisonReport> {
        let samples = self.region.samples()?;
        self.check(graph, &samples)?;
        let generators = PerSide::try_from_fn(|side| Generator::new(graph, options.clone().backend(side.backend())))?;
        let PerSide { gpu, cpu, reference } = &generators;

        let ValueErrors { spread, allowed_error, mut pairs, picture } =
            reference.in_thread_pool(|| values::compare(&generators, &self.node, &samples, self.tolerance))?;

        if self.node == "density" {
            let chunks = PerSide::try_from_fn(|side| generators[side].chunks(self.region).collect::<Result<Vec<_>>>())?;
            for (pair, findings) in Pair::ALL.into_iter().zip(&mut pairs) {
                let [a, b] = chunks.of_pair(pair);
                findings.meshes = Some(MeshDifference::new(a, b));
            }
        }

        // Judge each pair, and trace those whose values fail.
        for (pair, findings) in Pair::ALL.into_iter().zip(&mut pairs) {
            let must_be_identical = pair.must_be_identical(options.exact);
            let max_passing_error = if must_be_identical { 0.0 } else { allowed_error };
            if findings.max_error > max_passing_error {
                let tolerance = if must_be_identical { 0.0 } else { self.tolerance };
                let position = DVec3::from(findings.max_error_at);
                findings.parting = self.first_divergence(generators.of_pair(pair), position, tolerance)?;
            }
            let meshes_differ = findings.meshes.as_ref().is_some_and(|meshes| meshes.differing_chunks > 0);
            findings.ok = findings.parting.is_none() && !(must_be_identical && meshes_differ);
        }

        if let Some(path) = &self.image {
            Output::write_png(path, &picture.draw())?;
        }
        Ok(ComparisonReport {
            ok: pairs.iter().all(|findings| findings.ok),
            node: self.node.clone(),
            adapter: gpu.adapter().map(|adapter| adapter.name.clone()).unwrap_or_default(),
            spread,
            allowed_error,
            pairs: pairs.into(),
            compile_time: gpu.stats().compile + cpu.stats().compile + reference.stats().compile,
        })
    }

    fn check(&self, graph: &Graph, samples: &SampleBox) -> Result<()> {
        require!(samples.count() > 0, "the box holds no sample; make it larger, or the voxel smaller");
        let components = graph.node(&self.node)?.len();
        let value_count = samples.count() as f64 * components as f64;
        require!(value_count <= MAX_VALUES, "the box is past the limit of 2^28 samples in one comparison");
        require!(
            self.tolerance >= 0.0 && self.tolerance.is_finite(),
            "the tolerance must be a number, and not negative"
        );
        if let Some(path) = &self.image {
            InputFiles::of(graph).check_png(path)?;
        }
        Ok(())
    }

    /// The first node, in dependency order, on which two generators differ at a position by more than a relative
    /// tolerance. If none does, it is the compared node itself.
    fn first_divergence(
        &self,
        [generator_a, generator_b]: [&Generator; 2],
        position: DVec3,
        tolerance: f64,
    ) -> Result<Option<Divergence>> {
        let graph = generator_a.graph();
        // The compared node is added in case it is a `density` that the graph derives from `height`.
        let mut names = graph.node_and_dependencies(&self.node);
        names.push(&self.node);
        let mut values_a = generator_a.sample(&names, &[position])?.into_iter();
        let mut values_b = generator_b.sample(&names, &[position])?.into_iter();

        let mut divergence = None;
        for name in names {
            let components = graph.node(name)?.len();
            let a: Vec<f64> = values_a.by_ref().take(components).collect();
            let b: Vec<f64> = values_b.by_ref().take(components).collect();
            let differs = a.iter().zip(&b).any(|(a, b)| (a - b).abs() > tolerance * b.abs().max(1.0));
            divergence = Some(Divergence { node: name.into(), position: position.into(), a, b });
            if differs {
                break;
            }
        }
        Ok(divergence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GRAPH: &str = r#"
        [nodes]
        waves = "3 * simplex(p, size = 9)"
        ledge = "min(waves, 0.5)"
        density = "y - ledge + floor(x / 7)"
    "#;

    /// Compares a cube from the origin. A fault replaces its first text with its second in the GPU's shader.
    fn compare(graph: &str, side: f64, fault: Option<[&'static str; 2]>) -> ComparisonReport {
        let graph = Graph::parse(graph).unwrap();
        let region = Region::new([0.0; 3], [side; 3]).chunk_cells(16);
        let options = Options { fault, ..Options::default() };
        Comparison::new(region).run(&graph, options).unwrap()
    }

    #[test]
    fn a_wrong_operation_on_the_gpu_is_traced_to_its_node() {
        assert!(compare(GRAPH, 16.0, None).ok);

        let wrong_minimum = [" = min(v", " = max(v"];
        let wrong_simplex_radius = ["sub(0.5, mad(", "sub(0.6, mad("];
        for (fault, node) in [(wrong_minimum, "ledge"), (wrong_simplex_radius, "waves")] {
            let report = compare(GRAPH, 16.0, Some(fault));
            assert!(!report.ok, "the fault in `{node}` passed");
            let blamed: Vec<Option<&str>> =
                report.pairs.iter().map(|pair| pair.parting.as_ref().map(|divergence| &*divergence.node)).collect();
            // The last pair is the one without the GPU.
            assert_eq!(blamed, [Some(node), Some(node), None]);
        }
    }

    #[test]
    fn a_fault_is_not_excused_by_a_step_beside_it() {
        // Every x is a whole number, so every sample sits on the floor's discontinuity.
        let graph = "nodes.density = 'floor(x) + 99 * abs(perlin(p, size = 5))'";
        let wrong_sign = [" = abs(v", " = -abs(v"];
        assert!(!compare(graph, 8.0, Some(wrong_sign)).ok);
    }
}
