//! Runs a box on the GPU, the CPU and the reference, and says where and why they differ.

mod meshes;
mod picture;
mod report;
mod steps;

pub use meshes::MeshDifference;
pub use report::{BackendPair, ComparisonReport, Divergence};

use crate::error::{Result, require};
use crate::export::{InputFiles, Output};
use crate::generator::{Backend, Generator, Options};
use crate::graph::Graph;
use crate::grid::{Region, SampleBox};
use crate::reference::Evaluator;
use glam::DVec3;
use picture::Picture;
use rayon::prelude::*;
use std::path::PathBuf;

const BACKENDS: [Backend; 3] = [Backend::Gpu, Backend::Cpu, Backend::Reference];
const PAIRS: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];
/// The reference's values are all held, since their spread sets the tolerance.
const MAX_SAMPLES: f64 = (1u32 << 28) as f64;
const POINTS_AT_A_TIME: usize = 1 << 18;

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
        Self { region, node: "density".into(), tolerance: 1e-4, image: None }
    }

    /// Compares another node, and no meshes.
    pub fn node(self, name: impl Into<String>) -> Self {
        Self { node: name.into(), ..self }
    }

    /// Sets the largest error that passes, as a share of the spread of the reference's values, or of 1 if that is
    /// more. It is 1e-4 unless told.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Also writes a PNG of where the errors lie.
    pub fn image(self, path: impl Into<PathBuf>) -> Self {
        Self { image: Some(path.into()), ..self }
    }

    /// Runs the job. The options' back end is not read. In exact mode, the GPU and the CPU must match to the bit.
    pub fn run(&self, graph: &Graph, options: Options) -> Result<ComparisonReport> {
        let samples = self.check(graph)?;
        let [gpu, cpu, reference] = BACKENDS.map(|backend| Generator::new(graph, options.clone().backend(backend)));
        let sides = [gpu?, cpu?, reference?];
        let mut picture = Picture::new(samples.size.as_ivec3());
        let mut report = sides[2].in_thread_pool(|| self.measure(&sides, &samples, &mut picture))?;
        if self.node == "density" {
            let [gpu, cpu, reference] =
                sides.each_ref().map(|side| side.chunks(self.region).collect::<Result<Vec<_>>>());
            let chunks = [gpu?, cpu?, reference?];
            report
                .pairs
                .iter_mut()
                .zip(PAIRS)
                .for_each(|(pair, [a, b])| pair.meshes = Some(MeshDifference::new(&chunks[a], &chunks[b])));
        }
        for (pair, [a, b]) in report.pairs.iter_mut().zip(PAIRS) {
            let must_match = options.exact && b == 1;
            let meshes_differ = pair.meshes.as_ref().is_some_and(|meshes| meshes.differing_chunks > 0);
            if pair.max_error > if must_match { 0.0 } else { report.allowed_error } {
                let tolerance = if must_match { 0.0 } else { self.tolerance };
                pair.parting = self.first_parting([&sides[a], &sides[b]], pair.max_error_at.into(), tolerance)?;
            }
            pair.ok = pair.parting.is_none() && !(must_match && meshes_differ);
        }
        report.ok = report.pairs.iter().all(|pair| pair.ok);
        report.compile_time = sides.iter().map(|side| side.stats().compile).sum();
        self.image.as_ref().map(|path| Output::png(path, &picture.draw())).transpose()?;
        Ok(report)
    }

    fn check(&self, graph: &Graph) -> Result<SampleBox> {
        let samples = self.region.samples()?;
        require!(samples.count() > 0, "the box holds no sample; make it larger, or the voxel smaller");
        let values = samples.count() as f64 * graph.node(&self.node)?.len() as f64;
        require!(values <= MAX_SAMPLES, "the box is past the limit of 2^28 samples in one comparison");
        require!(
            self.tolerance >= 0.0 && self.tolerance.is_finite(),
            "the tolerance must be a number, and not negative"
        );
        self.image.iter().try_for_each(|path| InputFiles::of(graph).check_png(path))?;
        Ok(samples)
    }

    fn measure(&self, sides: &[Generator; 3], samples: &SampleBox, picture: &mut Picture) -> Result<ComparisonReport> {
        let graph = sides[2].graph();
        let (roots, sample) =
            (graph.node(&self.node)?, |side: usize, points: &[DVec3]| sides[side].sample(&[&self.node], points));
        let shares = || samples.point_batches(POINTS_AT_A_TIME);
        let truth = shares().map(|(_, points)| sample(2, &points)).collect::<Result<Vec<_>>>()?;
        let [least, greatest] =
            truth.iter().flatten().fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)]);
        let allowed_error = self.tolerance * (greatest - least).max(1.0);

        let mut pairs = PAIRS.map(|[a, b]| BackendPair::new(BACKENDS[a], BACKENDS[b]));
        for ((first, points), truth) in shares().zip(truth) {
            let values = [sample(0, &points)?, sample(1, &points)?, truth];
            let error = |index: usize, [a, b]: [usize; 2]| (values[a][index] - values[b][index]).abs();
            let evaluator = Evaluator::new(graph.program(), graph.inputs(), &roots);
            let jumps = (0..values[2].len()).into_par_iter().map_with(evaluator, |evaluator, index| {
                let is_suspect = PAIRS.into_iter().any(|pair| error(index, pair) > allowed_error);
                if is_suspect {
                    steps::jump(graph, evaluator, roots[index % roots.len()], points[index / roots.len()])
                } else {
                    0.0
                }
            });
            for (index, jump) in jumps.collect::<Vec<f64>>().into_iter().enumerate() {
                for (nth, (pair, sides_of_pair @ [a, b])) in pairs.iter_mut().zip(PAIRS).enumerate() {
                    let (error, may_step) = (error(index, sides_of_pair), !(sides[0].is_exact() && b == 1));
                    let is_on_step = may_step && error > allowed_error && error <= jump + allowed_error;
                    pair.add([values[a][index], values[b][index]], points[index / roots.len()], is_on_step);
                    picture.add(nth, samples.offset(first + index / roots.len()), error / allowed_error, is_on_step);
                }
            }
        }
        let adapter = sides[0].adapter().map(|adapter| adapter.name.clone()).unwrap_or_default();
        let (node, compile_time) = (self.node.clone(), Default::default());
        Ok(ComparisonReport {
            ok: false,
            node,
            adapter,
            spread: greatest - least,
            allowed_error,
            pairs: pairs.into(),
            compile_time,
        })
    }

    /// The first node, in the order that they read each other, whose values at a point differ.
    fn first_parting(&self, sides: [&Generator; 2], position: DVec3, tolerance: f64) -> Result<Option<Divergence>> {
        let graph = sides[0].graph();
        let names = [graph.nodes_behind(&self.node), vec![&self.node]].concat();
        let [a, b] = sides.map(|side| side.sample(&names, &[position]));
        let (mut values, mut last) = (a?.into_iter().zip(b?), None);
        for name in names {
            let (a, b): (Vec<f64>, Vec<f64>) = values.by_ref().take(graph.node(name)?.len()).unzip();
            let parts = a.iter().zip(&b).any(|(a, b)| (a - b).abs() > tolerance * b.abs().max(1.0));
            last = Some(Divergence { node: name.into(), position: position.into(), a, b });
            if parts {
                break;
            }
        }
        Ok(last)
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

    fn compare(fault: Option<[&'static str; 2]>) -> ComparisonReport {
        let options = Options { fault, ..Options::default() };
        Comparison::new(Region::new([0.0; 3], [16.0; 3]).chunk_cells(16))
            .run(&Graph::parse(GRAPH).unwrap(), options)
            .unwrap()
    }

    #[test]
    fn a_wrong_operation_on_the_gpu_is_traced_to_its_node() {
        assert!(compare(None).ok);
        for (fault, node) in [([" = min(v", " = max(v"], "ledge"), (["sub(0.5, mad(", "sub(0.6, mad("], "waves")] {
            let report = compare(Some(fault));
            let named: Vec<_> =
                report.pairs.iter().map(|pair| pair.parting.as_ref().map(|parting| &*parting.node)).collect();
            assert_eq!((report.ok, named), (false, vec![Some(node), Some(node), None]));
        }
    }

    #[test]
    fn a_fault_is_not_excused_by_a_step_beside_it() {
        // Every x is a whole number, so every sample sits on the floor's step.
        let graph = Graph::parse("nodes.density = 'floor(x) + 99 * abs(perlin(p, size = 5))'").unwrap();
        let options = Options { fault: Some([" = abs(v", " = -abs(v"]), ..Options::default() };
        assert!(!Comparison::new(Region::new([0.0; 3], [8.0; 3]).chunk_cells(16)).run(&graph, options).unwrap().ok);
    }
}
