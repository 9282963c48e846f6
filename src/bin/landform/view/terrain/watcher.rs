//! Hot reloading of a graph's file and its assets.
//!
//! It polls each file's modification time and length. That notices a save whether the editor writes into the file or
//! renames a new one over it.

use crate::common::Common;
use landform::Graph;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

/// How soon a graph that failed to load is tried again, even if no watched file has changed. The cause may lie in an
/// asset that the last good graph did not read, and which is therefore not watched.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

pub struct GraphWatcher<'a> {
    /// The flags that apply to each load, such as `--set`.
    common: &'a Common,
    path: PathBuf,
    /// The stamps of the graph's file and then of its assets, at the last load. A missing file has none.
    stamps: Vec<Option<FileStamp>>,
    failed_load: Option<FailedLoad>,
}

/// The result of [`GraphWatcher::poll`].
pub enum Reload {
    NotDue,
    Loaded(Graph),
    /// The graph did not load, and [`GraphWatcher::error`] says why.
    Failed,
}

struct FailedLoad {
    message: String,
    time: Instant,
}

/// The metadata by which a change to a file is noticed.
#[derive(PartialEq)]
struct FileStamp {
    modified: SystemTime,
    length: u64,
}

impl<'a> GraphWatcher<'a> {
    /// Starts to watch the files of a graph that was loaded from `path`.
    pub fn new(common: &'a Common, path: &Path, graph: &Graph) -> Self {
        Self { common, path: path.into(), stamps: read_stamps(path, graph), failed_load: None }
    }

    /// The error of the last load, if it failed.
    pub fn error(&self) -> Option<&str> {
        self.failed_load.as_ref().map(|failed| failed.message.as_str())
    }

    /// Loads the graph if a file has changed or a retry is due. The assets to look at are those of `last_good`.
    pub fn poll(&mut self, last_good: &Graph) -> Reload {
        let stamps = read_stamps(&self.path, last_good);
        let is_retry_due = self.failed_load.as_ref().is_some_and(|failed| failed.time.elapsed() > RETRY_INTERVAL);
        if stamps == self.stamps && !is_retry_due {
            return Reload::NotDue;
        }
        self.stamps = stamps;
        match self.common.load_graph(&self.path) {
            Ok(graph) => {
                self.failed_load = None;
                Reload::Loaded(graph)
            }
            Err(error) => {
                self.failed_load = Some(FailedLoad { message: error.to_string(), time: Instant::now() });
                Reload::Failed
            }
        }
    }
}

fn read_stamps(graph_path: &Path, graph: &Graph) -> Vec<Option<FileStamp>> {
    std::iter::once(graph_path).chain(graph.asset_files()).map(FileStamp::read).collect()
}

impl FileStamp {
    fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}
