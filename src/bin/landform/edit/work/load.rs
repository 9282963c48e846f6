//! Turns the editor's text into generators, as quickly as it can and however broken the text is.
//!
//! - A graph with errors is loaded again without its broken cards and all that read them.
//! - Erosion that is not cached is first done on a coarse extent.
//! - A changed graph is drafted on the CPU. It goes to a GPU only once a drag has ended, so no drag compiles a shader.
//! - A drag that changes only params or the seed stays on the GPU, with the shader that is there.

use super::Workshop;
use super::version::{Paint, Version};
use super::worker::Task;
use crate::edit::document::{CardId, Outline, Site, Source, key_path};
use landform::{Backend, Diagnostic, Error, Generator, Graph, Loader};
use std::path::PathBuf;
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
    Checked { text: Arc<str>, errors: Vec<Diagnostic> },
    Loaded(Box<Loaded>),
}

pub struct Loaded {
    /// A version whose maps are all computed. It is coarse if there is a `full` one.
    pub quick: Version,
    /// The true version, if its maps are yet to be computed.
    pub full: Option<Version>,
    /// There is none if the last good terrain should stay.
    pub terrain: Option<TerrainGenerators>,
    /// The box around the terrain, the first time that there is any.
    pub site: Option<Site>,
}

pub struct TerrainGenerators {
    /// There is none if the terrain that is shown looks the same.
    pub draft: Option<Generator>,
    pub full: Generator,
}

pub struct TextLoader {
    /// On the GPU, if there is one.
    generator: Generator,
    loader: Loader,
    /// The last graph that loaded, whose assets the next can take over.
    last_graph: Option<Graph>,
    /// The last request whose terrain was sent to be shown.
    last_shown: Option<Request>,
    asset_changes: u64,
    /// The last graph that was sent to the GPU, and its text without the seed and the params.
    on_gpu: Option<(Graph, String)>,
}

impl TextLoader {
    pub fn new(workshop: &Workshop) -> Self {
        let generator = workshop.generator.clone();
        Self {
            generator,
            loader: workshop.common.loader(),
            last_graph: None,
            last_shown: None,
            asset_changes: 0,
            on_gpu: None,
        }
    }

    pub fn load(&mut self, request: &Request, task: &Task<LoadReply>) {
        if std::mem::replace(&mut self.asset_changes, request.asset_changes) != request.asset_changes {
            self.last_graph = None;
            self.on_gpu = None;
        }
        let whole = self.parse(request, &request.text);
        let errors = whole.as_ref().err().cloned().unwrap_or_default();
        task.reply(LoadReply::Checked { text: request.text.clone(), errors });

        let Ok(source) = Source::parse(request.text.to_string()) else { return };
        let Some((version, has_lost_output)) = self.healthy_part(request, source, whole) else { return };
        self.last_graph = Some(version.generator.graph().clone());

        let coarse = if version.generator.has_computed_maps() { None } else { version.coarse() };
        let full = coarse.is_some().then(|| version.clone());
        let quick = coarse.unwrap_or_else(|| version.clone());
        if quick.generator.compute_maps_while(|| task.is_wanted()).is_err() {
            return;
        }

        let has_terrain = version.generator.graph().nodes().any(|node| node == "height" || node == "density");
        let is_first = self.last_shown.is_none();
        let mut loaded = Loaded { quick, full, terrain: None, site: None };
        if has_terrain && (is_first || !has_lost_output) {
            loaded.site = is_first.then(|| site_of(&loaded.quick.generator)).flatten();
            loaded.terrain = Some(self.terrain_generators(request, &loaded));
        }
        if task.is_wanted() {
            if loaded.terrain.is_some() {
                self.last_shown = Some(request.clone());
            }
            task.reply(LoadReply::Loaded(Box::new(loaded)));
        }
    }

    fn parse(&self, request: &Request, text: &str) -> Result<Graph, Vec<Diagnostic>> {
        let loader = self.last_graph.iter().fold(self.loader.clone(), Loader::reuse_assets);
        loader.parse_as_file(&request.path, text).map_err(|error| match error {
            Error::Graph(errors) => errors,
            // A text past the limit on size is refused before it gets here.
            _ => Vec::new(),
        })
    }

    /// The version without whatever is broken, and whether that takes away from the terrain or its surface.
    fn healthy_part(
        &self,
        request: &Request,
        mut source: Source,
        mut parsed: Result<Graph, Vec<Diagnostic>>,
    ) -> Option<(Version, bool)> {
        let mut has_lost_output = false;
        for _ in 0..MAX_PRUNINGS {
            let Err(errors) = &parsed else { break };
            let outline = Outline::read(source).ok()?;
            let has_error = |name: String| errors.iter().any(|error| error.node.as_ref() == Some(&name));
            let broken = (0..outline.cards.len()).filter(|&index| has_error(outline.cards[index].id.diagnostic_name()));

            // Layers and exports name each other and the nodes, and the terrain needs neither.
            let mut paths = vec![key_path(&["scatter"]), key_path(&["exports"])];
            for (card, _) in
                outline.cards.iter().zip(outline.downstream_of(broken.collect())).filter(|&(_, is_lost)| is_lost)
            {
                has_lost_output |= matches!(card.id, CardId::Terrain | CardId::Surface | CardId::Extent);
                paths.push(card.id.path());
            }
            let functions = outline.source.keys(&key_path(&["functions"]));
            paths.extend(
                functions.iter().filter(|&name| has_error(name.clone())).map(|name| key_path(&["functions", name])),
            );
            source = outline.source.without(&paths).ok()?;
            parsed = self.parse(request, source.text());
        }
        let mut generator = self.generator.on_cpu();
        generator.set_graph(&parsed.ok()?);
        Some((Version { source, generator, path: request.path.clone(), loader: self.loader.clone() }, has_lost_output))
    }

    fn terrain_generators(&mut self, request: &Request, loaded: &Loaded) -> TerrainGenerators {
        let painted = |version: &Version| {
            request.paint.as_ref().and_then(|paint| version.painted(paint)).unwrap_or_else(|| version.clone())
        };
        let quick = painted(&loaded.quick);
        let full = loaded.full.as_ref().map_or_else(|| quick.clone(), painted);
        let is_shown = self.last_shown.as_ref().is_some_and(|shown| request.shows_the_same_as(shown));
        let mut generators =
            TerrainGenerators { draft: (!is_shown).then_some(quick.generator), full: full.generator.clone() };
        if self.generator.backend() != Backend::Gpu {
            return generators;
        }

        let shape = full.source.without(&[key_path(&["params"]), key_path(&["seed"])]);
        let shape = shape.map_or(String::new(), |source| source.text().into());
        if !request.is_dragging {
            generators.full = self.on_own_backend(full.generator.graph());
            self.on_gpu = Some((full.generator.graph().clone(), shape));
        } else if let Some(generator) = self.with_new_inputs(full.generator.graph(), &shape) {
            generators = TerrainGenerators { draft: Some(generator.clone()), full: generator };
        }
        generators
    }

    /// The graph that is on the GPU with another's params and seed, if nothing else differs and no map has to change.
    fn with_new_inputs(&self, wanted: &Graph, wanted_shape: &str) -> Option<Generator> {
        let (graph, _) = self.on_gpu.as_ref().filter(|(_, shape)| shape == wanted_shape)?;
        let mut graph = graph.clone();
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

pub fn site_of(generator: &Generator) -> Option<Site> {
    let [min, max] = generator.preview_region().ok()?.corners();
    Some(Site { min, max })
}
