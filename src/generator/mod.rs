//! The [`Generator`], through which every job starts. It picks a back end, and keeps what it compiled for the graph.
//!
//! A *back end* is one way to evaluate a graph: the GPU, the CPU with SIMD, or the plain f64 reference.
//!
//! | files | their job |
//! |---|---|
//! | `chunks`, `maps`, `queries`, `raycast`, `region`, `scatter`, `sweep` | the public jobs |
//! | `defaults`, `map_filter` | the grid of a job that names none; running one map node on the caller's own map |
//! | `march`, `gradient`, `water` | finding a ray's hit; central differences; meshing the water |
//! | `edited`, `edited_volume` | laying a world's edits over samples, maps and volumes |
//! | `services`, `surface` | what the crate's other modules may ask of a generator |
//! | `backend`, and the three `*_backend` files | the trait that jobs are built on, and its implementations |
//! | `map_nodes`, `raster_jobs` | computing and keeping the results of nodes that see a whole map |
//! | `options`, `backends`, `self_test` | choosing a back end; starting it, or falling back to the CPU; testing a GPU |
//! | `cache`, `object_pool`, `bands` | reusing compiled graphs and memory; sharing a map between threads |

mod backend;
mod backends;
mod bands;
mod cache;
mod chunks;
mod cpu_backend;
mod defaults;
mod edited;
#[cfg(feature = "world")]
mod edited_volume;
#[cfg(feature = "gpu")]
mod gpu_backend;
mod gradient;
mod map_filter;
mod map_nodes;
mod maps;
mod march;
mod object_pool;
mod options;
mod queries;
mod raster_jobs;
mod raycast;
mod reference_backend;
mod region;
mod scatter;
#[cfg(feature = "gpu")]
mod self_test;
mod services;
mod surface;
mod sweep;
mod water;

pub(crate) use backend::BackendImpl;
pub use chunks::Chunks;
pub use defaults::MapPlacement;
pub use map_filter::MapFilter;
pub use map_nodes::MapProgress;
pub use maps::Map;
pub use options::{Backend, Options};
pub use queries::Volume;
pub use raycast::{Hit, Ray};
pub use scatter::ObjectPatches;
pub(crate) use water::trim_to_shores;

use crate::cancel::CancelFlag;
use crate::edit::Edits;
use crate::error::{Result, require};
use crate::graph::{Graph, ParamValue};
use crate::stats::Stats;
use backends::Backends;
use std::sync::Arc;

/// Makes terrain from a graph. It can be shared between threads.
///
/// A clone has its own params and seed, and shares the device, the compiled shaders, the maps and the [`Stats`].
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
    backends: Arc<Backends>,
    /// A world's edits, which its jobs then include.
    pub(crate) edits: Option<Edits>,
    /// Stops this clone's meshing on the CPU in mid-batch. A stream sets it when it is dropped.
    abandon_flag: CancelFlag,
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
        let backends = Arc::new(Backends::start(options)?);
        Ok(Self { graph: graph.clone(), backends, edits: None, abandon_flag: CancelFlag::default() })
    }

    /// A clone whose jobs include a world's edits.
    #[cfg(feature = "world")]
    pub(crate) fn with_edits(&self, edits: &Edits) -> Self {
        Self { graph: self.graph.with_distinct_outputs(), edits: Some(edits.clone()), ..self.clone() }
    }

    /// A clone that evaluates its graph on the CPU, and so can show a changed one without waiting for a shader.
    ///
    /// It shares this generator's maps, which a GPU may still compute.
    pub fn on_cpu(&self) -> Self {
        Self { backends: Arc::new(self.backends.without_gpu()), ..self.clone() }
    }

    /// The graph, with its current params and seed.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Changes to another graph, and keeps the device. A world's snapshot loses its edits.
    pub fn set_graph(&mut self, graph: &Graph) {
        self.graph = graph.clone();
        self.edits = None;
    }

    /// Changes a param. That needs no new shader, unless it sets a number of octaves or iterations.
    pub fn set_param(&mut self, name: &str, value: impl Into<ParamValue>) -> Result<()> {
        require!(self.edits.is_none(), "a world keeps its params; change them with `regraph`");
        self.graph.set_param(name, value)
    }

    /// Changes the seed. That needs no new shader.
    pub fn set_seed(&mut self, seed: i64) -> Result<()> {
        require!(self.edits.is_none() || seed == self.graph.seed(), "a world keeps its seed; change it with `regraph`");
        self.graph.set_seed(seed)
    }

    /// The back end that is really in use. It is never [`Backend::Auto`].
    pub fn backend(&self) -> Backend {
        self.backends.backend()
    }

    /// The adapter, while the back end is the GPU.
    #[cfg(feature = "gpu")]
    pub fn adapter(&self) -> Option<&crate::Adapter> {
        self.active_gpu().map(|backend| &backend.gpu.adapter)
    }

    /// Names the arithmetic in use: generators with the same text here make the same bits.
    ///
    /// The text goes into the fingerprints that `--resume` checks, so it must not change.
    pub(crate) fn arithmetic(&self) -> String {
        if self.backend() == Backend::Reference {
            return "reference".into();
        }
        if self.is_exact() {
            return "exact".into();
        }
        #[cfg(feature = "gpu")]
        if let Some(adapter) = self.adapter() {
            return format!("{}, {}, {}", adapter.name, adapter.api, adapter.driver);
        }
        let instruction_set = std::mem::discriminant(&self.backends.options.instruction_set);
        format!("{} {instruction_set:?}", std::env::consts::ARCH)
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        self.meter().stats().clone()
    }

    /// Why the automatic back end left the GPU, or why a map node did, if either has. Each warning is given once.
    pub fn take_warnings(&self) -> Vec<String> {
        self.backends.take_warnings()
    }

    /// The complete WGSL module that evaluates the graph for chunks. Any back end can give it.
    #[cfg(feature = "gpu")]
    pub fn wgsl(&self) -> Result<String> {
        use crate::wgsl::{Library, Transpiled, in_comment};

        let roots = self.mesh_roots()?;
        // The text needs no instance, and so no maps.
        let plans = self.meter().compiling(|| crate::plan::DensityPlans::new(self.graph.program(), &roots));
        let nodes: String = self.graph.nodes().map(|name| format!("//   {}\n", in_comment(name))).collect();
        let graph = Transpiled::density(&plans).text;
        let library = Library::Density.text(self.is_exact());
        Ok(format!("// Transpiled by landform from a graph with these nodes:\n{nodes}\n{graph}{library}"))
    }
}
