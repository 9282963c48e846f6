//! Finds what each of a graph's map nodes is made from, with the current params and seed.
//!
//! A map is named by a *digest*, the root of a Merkle tree: each step of its pins is hashed from its operation and the
//! digests of its arguments. So the digest covers only the params that the map reads, and not where its steps stand in
//! the program. A map keeps it when other params change, and in another graph that has the same formula.

use crate::assets::{Roads, Shared};
use crate::graph::Graph;
use crate::grid::Extent;
use crate::program::{Function, MapKind, Op, StepId, reachable};
use crate::raster::{ErosionSettings, Operation};
use crate::reference::Evaluator;
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

pub type Digest = [u8; 32];

/// The recipes of a graph that has map nodes.
pub struct Recipes<'a> {
    pub graph: &'a Graph,
    /// One for each of the program's map nodes.
    pub all: Vec<Recipe>,
    /// The digests of the steps that the pins read.
    step_digests: FxHashMap<StepId, Digest>,
}

pub struct Recipe {
    pub work: Work,
    /// It is only good within this process, since it holds the addresses of assets.
    pub digest: Digest,
}

/// What a map node does, with the current values of its settings.
pub enum Work {
    Raster(Operation, Extent),
    Grade { roads: Shared<Roads>, smoothing: f64 },
}

impl<'a> Recipes<'a> {
    pub fn of(graph: &'a Graph) -> Self {
        let mut recipes = Self { graph, all: Vec::new(), step_digests: FxHashMap::default() };
        // A map's pins only read earlier maps, whose digests are then known.
        for map in &graph.program().maps {
            let work = work(graph, &map.kind);
            let mut digester = Digester::default();
            std::mem::discriminant(&work).hash(&mut digester);
            match &work {
                Work::Raster(operation, extent) => {
                    // Debug text has every digit of the settings.
                    format!("{operation:?}").hash(&mut digester);
                    digester.write_floats(&[extent.min.x, extent.min.y, extent.cell]);
                    extent.size.hash(&mut digester);
                }
                Work::Grade { roads, smoothing } => (roads, smoothing.to_bits()).hash(&mut digester),
            }
            recipes.digest_pins(map.pins.all()).hash(&mut digester);
            recipes.all.push(Recipe { work, digest: digester.digest() });
        }
        recipes
    }

    fn digest_pins(&mut self, pins: [StepId; 3]) -> [Digest; 3] {
        for id in reachable(&self.graph.program().steps, &pins, |_| true) {
            if !self.step_digests.contains_key(&id) {
                let digest = self.digest_step(id);
                self.step_digests.insert(id, digest);
            }
        }
        pins.map(|pin| self.step_digests[&pin])
    }

    /// The digest of a step whose arguments have theirs.
    fn digest_step(&self, id: StepId) -> Digest {
        let step = self.graph.program().step(id);
        let mut digester = Digester::default();
        std::mem::discriminant(&step.op).hash(&mut digester);
        match &step.op {
            Op::Constant(bits) => bits.hash(&mut digester),
            Op::Basic(basic) => basic.hash(&mut digester),
            Op::Intrinsic(function) => self.hash_function(function, &mut digester),
        }
        for arg in &step.args {
            self.step_digests[arg].hash(&mut digester);
        }
        digester.digest()
    }

    /// The match lists every case, so that a new operation does not compile until it says what else it reads.
    fn hash_function(&self, function: &Function, digester: &mut Digester) {
        let inputs = self.graph.inputs();
        std::mem::discriminant(function).hash(digester);
        match function {
            // The value in the file counts too, since it decides which steps are planned in double-float.
            Function::Param(index) => {
                digester.write_floats(&[inputs.params[*index], self.graph.program().default_params[*index]]);
            }
            Function::Map(sampler) => {
                (self.all[sampler.output.map].digest, sampler.output.index, sampler.filter).hash(digester);
            }
            Function::RoadBlend(_, map) => self.all[*map].digest.hash(digester),
            // A curve is small enough to hash by its contents, which last when its graph is loaded again.
            Function::Curve(curve) => {
                digester.write_floats(curve.points.as_flattened());
                digester.write_floats(curve.rises.as_flattened());
            }
            Function::SeedOffset(_) | Function::Fractal(_) | Function::Cellular(_) | Function::Phasor(..) => {
                (function, inputs.seed).hash(digester);
            }
            Function::Coordinate(_)
            | Function::Unlikely
            | Function::Exp
            | Function::Log
            | Function::Sin
            | Function::Cos
            | Function::Atan2
            | Function::Mandelbrot(_)
            | Function::Texture(_)
            | Function::LineDistance(_)
            | Function::LineOffset(..)
            | Function::PolygonDistance(_)
            | Function::TubeDistance(_) => function.hash(digester),
        }
    }
}

fn work(graph: &Graph, kind: &MapKind) -> Work {
    let value = |setting: StepId| {
        Evaluator::new(graph.program(), graph.inputs(), &[setting]).evaluate(DVec3::ZERO).value(setting)
    };
    let operation = match *kind {
        MapKind::Grade { ref roads, smoothing } => {
            return Work::Grade { roads: roads.clone(), smoothing: value(smoothing) };
        }
        MapKind::Erode(steps) => Operation::Erode(ErosionSettings {
            strength: value(steps.strength),
            valley_size: steps.valley_size.map(value),
            talus_angle: value(steps.talus_angle),
            sediment: value(steps.sediment),
            sea_level: steps.sea_level.map(value),
            seed: mix_seeds(graph.seed(), value(steps.seed)),
        }),
        MapKind::Slump { angle } => Operation::Slump { angle: value(angle) },
        MapKind::Flow => Operation::Flow,
        MapKind::Lakes { min_depth } => Operation::Lakes { min_depth: value(min_depth) },
        MapKind::Rivers { min_area, width } => Operation::Rivers { min_area: value(min_area), width: value(width) },
        MapKind::Blur { radius } => Operation::Blur { radius: value(radius) },
        MapKind::Bake => Operation::Bake,
        MapKind::Autolevel => Operation::Autolevel,
        MapKind::DistanceToMask => Operation::DistanceToMask,
        MapKind::Occlusion { radius } => Operation::Occlusion { radius: value(radius) },
    };
    Work::Raster(operation, graph.extent().expect("a graph with raster operations has an extent"))
}

/// One seed from the graph's and a node's. Eroded terrain depends on it, so it must never change.
fn mix_seeds(graph_seed: i64, node_seed: f64) -> u64 {
    // Adding 0 turns -0 into 0.
    let bytes = [graph_seed.to_le_bytes(), (node_seed + 0.0).to_le_bytes()];
    let hash = blake3::hash(bytes.as_flattened());
    u64::from_le_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
}

/// Lets [`Hash`] feed BLAKE3, whose digests are long enough never to collide.
#[derive(Default)]
struct Digester(blake3::Hasher);

impl Digester {
    fn write_floats(&mut self, floats: &[f64]) {
        bytemuck::cast_slice::<f64, u64>(floats).hash(self);
    }

    fn digest(&self) -> Digest {
        self.0.finalize().into()
    }
}

impl Hasher for Digester {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        let digest = self.digest();
        u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
    }
}
