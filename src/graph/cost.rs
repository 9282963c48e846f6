//! What a [`Graph`] costs to evaluate, and where it costs more than its author may think.
//!
//! `program/cost.rs` has the fixed figures that all of this rests on. Nothing is timed.

use super::Graph;
use super::source::Problem;
use crate::error::{Diagnostic, Result};
use crate::program::{Axes, Function, MapKind, Op, StepId};
use crate::raster::MIN_SAMPLES_FOR_GPU;
use std::time::Duration;

/// An estimate is for a CPU with this many cores.
pub const ESTIMATE_CORES: f64 = 2.0;

/// A call that takes finite differences, such as `slope`, which copies its argument to several positions.
#[derive(Clone)]
pub struct Differencing {
    /// The name of the node type.
    pub callee: &'static str,
    /// Where the call stands in the graph's text.
    pub offset: usize,
    /// The index of the user's node that it is part of.
    pub node: u32,
    pub argument: StepId,
    /// One of the argument's copies.
    pub copy: StepId,
}

impl Graph {
    /// The name of each output, and about how long one CPU core takes for a sample of it. A grid takes less, since its
    /// samples share work. Map nodes such as `erode` count only for being read.
    ///
    /// The figures come from a fixed table, so they are the same on every machine.
    pub fn output_costs(&self) -> Vec<(String, Duration)> {
        let mut outputs: Vec<(String, Vec<StepId>)> = Vec::new();
        let has_node = |name: &&str| self.nodes().any(|node| node == *name);
        let named = ["height", "density", "material"].into_iter().filter(has_node).chain(self.visualized());
        outputs.extend(named.filter_map(|name| Some((name.into(), self.node(name).ok()?))));
        if self.has_surface_values() {
            outputs.push(("[surface]".into(), self.surface().vertex_roots.clone()));
        }
        for layer in self.scatter() {
            outputs.extend(layer.chance.map(|chance| (format!("[scatter.{}]", layer.name), vec![chance])));
        }
        let time_of = |roots: &[StepId]| Duration::from_nanos(self.program().cost(roots).per_point.ceil() as u64);
        outputs.into_iter().map(|(name, roots)| (name, time_of(&roots))).collect()
    }

    /// A warning for each `slope`, `gradient` or the like whose argument has one too, so that their costs multiply.
    pub fn cost_warnings(&self) -> Vec<Diagnostic> {
        let program = self.program();
        let calls = &self.lowered.differencings;

        // Find the steps that are more than plain arithmetic, and those that read a copy of such a step.
        let mut is_copy = vec![false; program.steps.len()];
        for call in calls {
            is_copy[call.copy.index()] = true;
        }
        let mut is_costly = Vec::with_capacity(program.steps.len());
        let mut reads_costly_copy = Vec::with_capacity(program.steps.len());
        for (step, is_copy) in program.steps.iter().zip(is_copy) {
            let any_arg = |flags: &[bool]| program.likely_args(step).any(|arg| flags[arg.index()]);
            let costly = (is_costly_alone(&step.op) && step.axes != Axes::NONE) || any_arg(&is_costly);
            is_costly.push(costly);
            reads_costly_copy.push((is_copy && costly) || any_arg(&reads_costly_copy));
        }

        let mut problems = Vec::new();
        for call in calls.iter().filter(|call| reads_costly_copy[call.argument.index()]) {
            let message = format!(
                "`{}` evaluates its argument several times, and that takes differences of its own, so the costs \
                 multiply; with an [extent], `bake` the argument to compute it once",
                call.callee
            );
            problems.push(Problem::new(call.offset, message).within(&program.names[call.node as usize]));
        }
        self.source.diagnostics(problems)
    }

    /// About how long two CPU cores take to [`sample`](crate::Generator::sample) some nodes at a number of points.
    ///
    /// Like the exports' estimates, it counts only the work that a GPU could take over, and comes from a fixed table.
    #[doc(hidden)]
    pub fn estimate_sampling(&self, nodes: &[&str], points: usize) -> Result<Duration> {
        let roots = nodes.iter().map(|name| self.node(name)).collect::<Result<Vec<_>>>()?.concat();
        Ok(self.estimate(&roots, points as f64 * self.program().cost(&roots).per_point, 1.0))
    }

    /// A job's time, from the nanoseconds that one core takes for all its samples. It adds the maps that `roots` read.
    pub(crate) fn estimate(&self, roots: &[StepId], sampling_cost: f64, seeds: f64) -> Duration {
        let nanoseconds = (sampling_cost + seeds * self.cost_of_maps(roots)) / ESTIMATE_CORES;
        Duration::from_nanos(nanoseconds as u64)
    }

    /// The nanoseconds that one core takes for the passes of the map nodes under some roots, if a GPU would run those.
    fn cost_of_maps(&self, roots: &[StepId]) -> f64 {
        let samples = self.extent().map_or(0, |extent| extent.grid().pixels());
        if samples < MIN_SAMPLES_FOR_GPU {
            return 0.0;
        }
        // A map's pins only read earlier maps.
        let program = self.program();
        let mut needed = program.maps_read_by(roots);
        let mut per_sample = 0.0;
        while let Some(index) = needed.pop() {
            let map = &program.maps[index];
            per_sample += cost_of_passes(&map.kind);
            needed.extend(program.maps_read_by(&map.pins.all()));
            needed.sort_unstable();
            needed.dedup();
        }
        samples as f64 * per_sample
    }
}

/// Whether an operation costs far more than a few sums and products.
fn is_costly_alone(op: &Op<Function>) -> bool {
    use Function::{Atan2, Coordinate, Cos, Curve, Exp, Log, Map, Sin, Texture, Unlikely};
    match op {
        Op::Constant(_) | Op::Basic(_) => false,
        // Baking would not make a read of an image or of a map any cheaper.
        Op::Intrinsic(function) => !matches!(
            function,
            Coordinate(_) | Unlikely | Exp | Log | Sin | Cos | Atan2 | Curve(_) | Texture(_) | Map(_)
        ),
    }
}

/// The nanoseconds that one core takes for each sample of a map node. It is 0 for those that always run on the CPU.
pub fn cost_of_passes(kind: &MapKind) -> f64 {
    match kind {
        MapKind::Erode(_) => 500.0,
        MapKind::Slump { .. } => 200.0,
        MapKind::Flow | MapKind::Lakes { .. } | MapKind::Rivers { .. } => 70.0,
        MapKind::Blur { .. } => 20.0,
        MapKind::Bake
        | MapKind::Autolevel
        | MapKind::DistanceToMask
        | MapKind::Occlusion { .. }
        | MapKind::Grade { .. } => 0.0,
    }
}
