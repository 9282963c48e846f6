//! The front door: picks a back end, and runs jobs on it.

mod cache;
mod chunks;
mod engine;
mod engines;
mod maps;
mod on_cpu;
#[cfg(feature = "gpu")]
mod on_gpu;
mod on_reference;
mod options;
mod queries;
mod raycast;
#[cfg(feature = "gpu")]
mod self_test;

pub use chunks::Chunks;
pub(crate) use engine::Engine;
pub use maps::Map;
pub use options::{Backend, Options};
pub use queries::Volume;
pub use raycast::Hit;

use crate::error::{Result, require};
use crate::graph::{Graph, ParamValue};
use crate::grid::is_near;
use crate::stats::{Stats, locked};
use engines::Engines;
use glam::DVec3;
use std::sync::Arc;

/// Makes terrain from a graph. It can be shared between threads.
///
/// A clone has its own params and seed, and shares the device, the compiled shaders and the [`Stats`].
///
/// ```
/// use landform::{Generator, Graph, MapGrid, Options};
///
/// let graph = Graph::parse("params.relief = 60\nnodes.height = 'relief * fbm(p.xz, size = 256)'")?;
/// let mut terrain = Generator::new(&graph, Options::default())?;
/// terrain.set_param("relief", 140.0)?;
/// let heights = terrain.heightmap(MapGrid::new(64, 64).spacing(4.0))?;
/// assert!(heights.values.iter().all(|height| height.abs() < 140.0));
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone)]
pub struct Generator {
    graph: Graph,
    pub(crate) engines: Arc<Engines>,
    /// A world's, which its meshes and rays see. Such a generator is never handed out.
    pub(crate) edits: Option<crate::edit::Edits>,
}

impl std::fmt::Debug for Generator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generator")
            .field("graph", &self.graph)
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}

impl Generator {
    /// Starts a back end. Each kind of job is compiled when it is first asked for.
    pub fn new(graph: &Graph, options: Options) -> Result<Self> {
        Ok(Self { graph: graph.clone(), engines: Arc::new(Engines::start(options)?), edits: None })
    }

    pub(crate) fn with_edits(&self, edits: &crate::edit::Edits) -> Self {
        Self { edits: Some(edits.clone()), ..self.clone() }
    }

    /// The graph, with its current params and seed.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Changes to another graph, and keeps the device.
    pub fn set_graph(&mut self, graph: &Graph) {
        self.graph = graph.clone();
    }

    /// Changes a param. That needs no new shader, unless it sets a number of octaves or iterations.
    pub fn set_param(&mut self, name: &str, value: impl Into<ParamValue>) -> Result<()> {
        self.graph.set_param(name, value)
    }

    /// Changes the seed. That needs no new shader.
    pub fn set_seed(&mut self, seed: i64) -> Result<()> {
        self.graph.set_seed(seed)
    }

    /// The back end that is really in use. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.engines.backend()
    }

    /// The adapter, while the back end is the GPU.
    #[cfg(feature = "gpu")]
    pub fn adapter(&self) -> Option<&crate::Adapter> {
        self.engines.gpu.as_ref().filter(|_| self.backend() == Backend::Gpu).map(|engine| &engine.gpu.adapter)
    }

    /// Generators that give the same text here make the same bits.
    pub(crate) fn arithmetic(&self) -> String {
        match self.backend() {
            Backend::Reference => "reference".into(),
            _ if self.engines.options.exact => "exact".into(),
            #[cfg(feature = "gpu")]
            Backend::Gpu => self
                .adapter()
                .map(|adapter| [&*adapter.name, &adapter.api, &adapter.driver].join(", "))
                .unwrap_or_default(),
            _ => format!("{} {:?}", std::env::consts::ARCH, std::mem::discriminant(&self.engines.options.level)),
        }
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.engines.meter.stats().clone()
    }

    /// Why the automatic back end left the GPU, if it did. Each warning is given once.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.engines.warnings))
    }

    /// For each point in turn, the components of each node. Only the reference gives more than an f32 holds.
    pub fn sample(&self, nodes: &[&str], points: &[DVec3]) -> Result<Vec<f64>> {
        let roots = nodes.iter().map(|node| self.graph.node(node)).collect::<Result<Vec<_>>>()?.concat();
        for point in points {
            require!(is_near(*point), "the point {point} is past the limit of 2^30 m from the origin");
        }
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        self.engines.attempt(|engine| engine.sample(&self.graph, &roots, points))
    }

    /// The complete WGSL module that evaluates the graph for chunks, on any back end.
    #[cfg(feature = "gpu")]
    pub fn wgsl(&self) -> Result<String> {
        use crate::wgsl::{Library, Transpiled, in_comment};
        let (plans, _) = self.engines.cpu.surface(&self.graph, &self.mesh_roots()?)?;
        let nodes: String = self.graph.nodes().map(|name| format!("//   {}\n", in_comment(name))).collect();
        let (graph, library) = (Transpiled::surface(&plans).text, Library::Density.text(self.engines.options.exact));
        Ok(format!("// Transpiled by landform from a graph with these nodes:\n{nodes}\n{graph}{library}"))
    }
}
