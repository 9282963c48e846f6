//! Hot reloading of a graph's file and its assets.

use crate::common::Common;
use crate::window::stamps::Stamps;
use landform::Graph;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How soon a graph that failed to load is tried again, even if no watched file has changed. The cause may lie in an
/// asset that the last good graph did not read, and which is therefore not watched.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

pub struct GraphWatcher<'a> {
    /// The graph as it was last loaded, without the values of the sliders.
    pub saved: Graph,
    /// The flags that apply to each load, such as `--set`.
    common: &'a Common,
    path: PathBuf,
    stamps: Stamps,
    failed_load: Option<FailedLoad>,
}

struct FailedLoad {
    message: String,
    time: Instant,
}

impl<'a> GraphWatcher<'a> {
    /// Starts to watch the files of a graph that was loaded from `path`.
    pub fn new(common: &'a Common, path: &Path, graph: &Graph) -> Self {
        let mut stamps = Stamps::default();
        stamps.watch(graph.asset_files().chain([path]));
        Self { saved: graph.clone(), common, path: path.into(), stamps, failed_load: None }
    }

    /// The error of the last load, if it failed.
    pub fn error(&self) -> Option<&str> {
        self.failed_load.as_ref().map(|failed| failed.message.as_str())
    }

    pub fn is_reload_due(&mut self) -> bool {
        let is_retry_due = self.failed_load.as_ref().is_some_and(|failed| failed.time.elapsed() > RETRY_INTERVAL);
        self.stamps.have_changed() || is_retry_due
    }

    /// Loads the graph again, and gives it with the sliders' values from `shown`. If that fails, there is an error.
    pub fn reload(&mut self, shown: &Graph) -> Option<Graph> {
        match self.common.load_graph(&self.path) {
            Ok(graph) => {
                self.failed_load = None;
                self.stamps.watch(graph.asset_files().chain([self.path.as_path()]));
                let earlier = std::mem::replace(&mut self.saved, graph);
                Some(with_sliders(&self.saved, &earlier, shown))
            }
            Err(error) => {
                self.failed_load = Some(FailedLoad { message: error.to_string(), time: Instant::now() });
                None
            }
        }
    }
}

/// A slider keeps its value, unless the file has changed that very value or the new graph refuses it.
fn with_sliders(loaded: &Graph, earlier: &Graph, shown: &Graph) -> Graph {
    let mut graph = loaded.clone();
    if loaded.seed() == earlier.seed() {
        _ = graph.set_seed(shown.seed());
    }
    let moved = earlier.params().zip(shown.params()).filter(|(saved, current)| saved != current);
    for (saved, (name, components)) in moved {
        if loaded.params().any(|param| param == saved) {
            _ = graph.set_param(name, components);
        }
    }
    graph
}
