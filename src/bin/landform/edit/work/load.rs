//! Turns the editor's text into generators, as quickly as it can and however broken the text is.
//!
//! - A graph with errors is loaded again without its broken cards and all that read them.
//! - Erosion that is not cached is first done on a coarse extent.
//! - A changed graph is drafted on the CPU. It goes to a GPU only once a drag has ended, so no drag compiles a shader.
//! - A drag that changes only params or the seed stays on the GPU, with the shader that is there.

use super::Resources;
use super::version::{Paint, Version};
use super::worker::Task;
use crate::edit::document::file::folder_of;
use crate::edit::document::{CardId, Outline, Source, TerrainBox, key_path};
use landform::{Backend, Diagnostic, Error, Generator, Graph, Loader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How often broken parts are removed. Removing one, such as the extent, can break others.
const MAX_PRUNINGS: usize = 4;

#[derive(Clone)]
pub struct Request {
    pub text: Arc<str>,
    pub path: PathBuf,
    pub paint: Option<Paint>,
    pub is_dragging: bool,
    /// It rises whenever the assets' files must be read again.
    pub asset_changes: u64,
}

impl Request {
    fn shows_the_same_as(&self, other: &Self) -> bool {
        self.text == other.text
            && self.path == other.path
            && self.paint == other.paint
            && self.asset_changes == other.asset_changes
    }

    /// Whether it needs any work that an earlier request did not.
    pub fn supersedes(&self, earlier: &Self, has_gpu: bool) -> bool {
        let ends_drag = earlier.is_dragging && !self.is_dragging;
        !self.shows_the_same_as(earlier) || (ends_drag && has_gpu)
    }
}

pub enum LoadReply {
    /// `asset_files` are those that the text names, even if they cannot be read.
    Checked {
        text: Arc<str>,
        errors: Vec<Diagnostic>,
        asset_files: Vec<PathBuf>,
    },
    Loaded(Box<Loaded>),
    /// The text is broken, and the last good terrain needs finishing or painting.
    LastGood(Box<TerrainGenerators>),
}

pub struct Loaded {
    /// A version whose maps are all computed. It is coarse if there is a `full` one.
    pub quick: Version,
    /// The true version, if its maps are yet to be computed.
    pub full: Option<Version>,
    pub terrain: TerrainChange,
    /// The box around the terrain, the first time that there is any.
    pub terrain_box: Option<TerrainBox>,
}

pub enum TerrainChange {
    KeepLastGood,
    /// The graph is valid, and has no terrain.
    Remove,
    Show(Box<TerrainGenerators>),
}

pub struct TerrainGenerators {
    pub draft: Generator,
    pub finished: Generator,
    pub appearance: Appearance,
}

/// Two terrains look the same if this is equal.
#[derive(PartialEq)]
pub struct Appearance {
    text: String,
    asset_changes: u64,
}

/// A text without whatever is broken in it.
struct HealthyPart {
    version: Version,
    /// Whether that takes away from the terrain, its surface or its extent.
    has_lost_output: bool,
}

/// The terrain that was last sent to be shown.
#[derive(Clone)]
struct Shown {
    request: Request,
    version: Version,
}

/// The graph that was last sent to the GPU.
struct OnGpu {
    graph: Graph,
    text_without_inputs: String,
}

pub struct TextLoader {
    /// On the GPU, if there is one.
    generator: Generator,
    loader: Loader,
    /// The last graph that loaded, whose assets the next can take over.
    last_graph: Option<Graph>,
    asset_changes: u64,
    shown: Option<Shown>,
    on_gpu: Option<OnGpu>,
}

impl TextLoader {
    pub fn new(resources: &Resources) -> Self {
        let generator = resources.generator.clone();
        Self {
            generator,
            loader: resources.common.loader(),
            last_graph: None,
            asset_changes: 0,
            shown: None,
            on_gpu: None,
        }
    }

    pub fn load(&mut self, request: &Request, task: &Task<LoadReply>) {
        if self.asset_changes != request.asset_changes {
            self.asset_changes = request.asset_changes;
            self.last_graph = None;
            self.on_gpu = None;
        }
        let whole = self.parse(request, &request.text);
        let source = Source::parse(request.text.to_string()).ok();
        let mut asset_files = source.as_ref().map_or(Vec::new(), |source| named_files(source, &request.path));
        if let Some(graph) = whole.as_ref().ok().or(self.last_graph.as_ref()) {
            asset_files.extend(graph.asset_files().map(PathBuf::from));
        }
        let errors = whole.as_ref().err().cloned().unwrap_or_default();
        task.reply(LoadReply::Checked { text: request.text.clone(), errors, asset_files });

        let healthy = source.and_then(|source| self.healthy_part(request, source, whole));
        let loaded = healthy.and_then(|healthy| self.prepare(request, healthy, task));
        let keeps_last_good =
            loaded.as_ref().is_none_or(|loaded| matches!(loaded.terrain, TerrainChange::KeepLastGood));
        if let Some(loaded) = loaded {
            task.reply(LoadReply::Loaded(Box::new(loaded)));
        }
        if keeps_last_good {
            self.update_last_good(request, task);
        }
    }

    /// Computes what a first picture needs. It gives nothing if it is cancelled.
    fn prepare(&mut self, request: &Request, healthy: HealthyPart, task: &Task<LoadReply>) -> Option<Loaded> {
        let HealthyPart { version, has_lost_output } = healthy;
        self.last_graph = Some(version.generator.graph().clone());
        let coarse = if version.generator.has_computed_maps() { None } else { version.coarse() };
        let full = coarse.is_some().then(|| version.clone());
        let quick = coarse.unwrap_or_else(|| version.clone());
        quick.generator.compute_maps_while(|| task.is_wanted()).ok()?;

        let has_terrain = version.generator.graph().nodes().any(|node| node == "height" || node == "density");
        let is_first = self.shown.is_none();
        let terrain_box = if is_first { terrain_box_of(&quick.generator) } else { None };
        if !task.is_wanted() {
            return None;
        }
        let terrain = if has_lost_output && !is_first {
            TerrainChange::KeepLastGood
        } else if has_terrain {
            TerrainChange::Show(Box::new(self.terrain_generators(request, &quick, full.as_ref())))
        } else {
            self.shown = None;
            TerrainChange::Remove
        };
        Some(Loaded { quick, full, terrain, terrain_box })
    }

    /// The last good terrain may still be a coarse draft, or be painted with another node than is wanted now.
    fn update_last_good(&mut self, request: &Request, task: &Task<LoadReply>) {
        let Some(Shown { request: earlier, version }) = self.shown.clone() else { return };
        let is_up_to_date = earlier.paint == request.paint && version.generator.has_computed_maps();
        if !is_up_to_date && version.generator.compute_maps_while(|| task.is_wanted()).is_ok() {
            let request = Request { paint: request.paint.clone(), is_dragging: request.is_dragging, ..earlier };
            task.reply(LoadReply::LastGood(Box::new(self.terrain_generators(&request, &version, None))));
        }
    }

    fn parse(&self, request: &Request, text: &str) -> Result<Graph, Vec<Diagnostic>> {
        let loader = self.last_graph.iter().fold(self.loader.clone(), Loader::reuse_assets);
        loader.parse_as_file(&request.path, text).map_err(|error| match error {
            Error::Graph(errors) => errors,
            // A file past the limit on size is refused when it is opened.
            _ => Vec::new(),
        })
    }

    fn healthy_part(
        &self,
        request: &Request,
        mut source: Source,
        mut parsed: Result<Graph, Vec<Diagnostic>>,
    ) -> Option<HealthyPart> {
        let mut has_lost_output = false;
        for _ in 0..MAX_PRUNINGS {
            let Err(errors) = &parsed else { break };
            let outline = Outline::read(source).ok()?;
            let has_error = |name: &String| errors.iter().any(|error| error.node.as_ref() == Some(name));
            let broken =
                (0..outline.cards.len()).filter(|&index| has_error(&outline.cards[index].id.diagnostic_name()));
            let is_lost = outline.downstream_of(broken.collect());

            // Layers and exports name each other and the nodes, and the terrain needs neither.
            let mut paths = vec![key_path(&["scatter"]), key_path(&["exports"])];
            for (card, _) in outline.cards.iter().zip(is_lost).filter(|&(_, is_lost)| is_lost) {
                has_lost_output |= matches!(card.id, CardId::Terrain | CardId::Surface | CardId::Extent);
                paths.push(card.id.path());
            }
            for function in outline.source.keys(&key_path(&["functions"])).into_iter().filter(has_error) {
                paths.push(key_path(&["functions", &function]));
            }
            source = outline.source.without(&paths).ok()?;
            parsed = self.parse(request, source.text());
        }
        let mut generator = self.generator.on_cpu();
        generator.set_graph(&parsed.ok()?);
        let version = Version { source, generator, path: request.path.clone(), loader: self.loader.clone() };
        Some(HealthyPart { version, has_lost_output })
    }

    /// Paints the two versions, chooses their back ends, and notes that they are shown.
    fn terrain_generators(&mut self, request: &Request, quick: &Version, full: Option<&Version>) -> TerrainGenerators {
        self.shown = Some(Shown { request: request.clone(), version: full.unwrap_or(quick).clone() });
        let painted = |version: &Version| {
            request.paint.as_ref().and_then(|paint| version.painted(paint)).unwrap_or_else(|| version.clone())
        };
        let quick = painted(quick);
        let full = full.map_or_else(|| quick.clone(), painted);
        let appearance = Appearance { text: full.visible_text(), asset_changes: request.asset_changes };
        let on_cpu = TerrainGenerators { draft: quick.generator, finished: full.generator.clone(), appearance };
        if self.generator.backend() != Backend::Gpu {
            return on_cpu;
        }

        let graph = full.generator.graph();
        let without_inputs = full.source.without(&[key_path(&["params"]), key_path(&["seed"])]).unwrap_or(full.source);
        if !request.is_dragging {
            self.on_gpu = Some(OnGpu { graph: graph.clone(), text_without_inputs: without_inputs.text().into() });
            TerrainGenerators { finished: self.on_own_backend(graph), ..on_cpu }
        } else if let Some(generator) = self.with_new_inputs(graph, without_inputs.text()) {
            TerrainGenerators { draft: generator.clone(), finished: generator, ..on_cpu }
        } else {
            on_cpu
        }
    }

    /// The graph that is on the GPU with another's params and seed, if nothing else differs and no map has to change.
    fn with_new_inputs(&self, wanted: &Graph, text_without_inputs: &str) -> Option<Generator> {
        let on_gpu = self.on_gpu.as_ref().filter(|on_gpu| on_gpu.text_without_inputs == text_without_inputs)?;
        let mut graph = on_gpu.graph.clone();
        graph.set_params(wanted.params()).ok()?;
        graph.set_seed(wanted.seed()).ok()?;
        Some(self.on_own_backend(&graph)).filter(Generator::has_computed_maps)
    }

    fn on_own_backend(&self, graph: &Graph) -> Generator {
        let mut generator = self.generator.clone();
        generator.set_graph(graph);
        generator
    }
}

fn named_files(source: &Source, graph: &Path) -> Vec<PathBuf> {
    let file_of = |asset: String| Some(folder_of(graph).join(source.string(&key_path(&["assets", &asset, "path"]))?));
    source.keys(&key_path(&["assets"])).into_iter().filter_map(file_of).collect()
}

pub fn terrain_box_of(generator: &Generator) -> Option<TerrainBox> {
    let [min, max] = generator.preview_region().ok()?.corners();
    Some(TerrainBox { min, max })
}
