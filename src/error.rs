//! The one error type of the crate, and the diagnostics that it carries for graphs.

use std::fmt;
use std::path::PathBuf;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Everything that can go wrong.
///
/// Each message is complete by itself. [`Error::Read`] and [`Error::Write`] also give the I/O error as their `source`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A graph or one of its assets is wrong. There is at least one diagnostic.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))]
    Graph(Vec<Diagnostic>),
    /// An argument is wrong, or past a limit.
    #[error("{0}")]
    Input(String),
    /// An input file cannot be read.
    #[error("cannot read {}: {}", .0.display(), .1)]
    Read(PathBuf, #[source] std::io::Error),
    /// An output file cannot be written.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, #[source] std::io::Error),
    /// Another process has a world file locked, and did not let go in time.
    #[error("{} is locked by another writer; gave up after 10 s", .0.display())]
    Locked(PathBuf),
    /// The GPU was asked for, and no adapter fits.
    #[error("{0}")]
    NoAdapter(String),
    /// The job is valid, but this adapter cannot compute it correctly. The CPU can.
    #[error("the adapter cannot run this job: {0}")]
    Unsupported(String),
    /// The device was lost or ran out of memory.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// Some meshes did not fit a stream's pool on the device.
    #[error("the pool of meshes is full; drop some chunks, or raise the budget")]
    PoolFull,
    /// A stream has stopped after an earlier error, and makes no more chunks.
    #[error("the stream has stopped: {0}")]
    Stopped(String),
    /// The application asked to stop, through [`Options::cancel_flag`](crate::Options::cancel_flag) or
    /// [`Options::map_progress`](crate::Options::map_progress). A later job starts afresh.
    #[error("the job was cancelled")]
    Cancelled,
    /// A batch of edits comes from a world that does not have this one's graph, seed, params or earlier edits.
    #[error("the world has diverged from the sender's by revision {revision}; start a new replica from revision 0")]
    #[non_exhaustive]
    Diverged {
        /// A revision at which the two differ. They may have done so earlier too.
        revision: u64,
    },
}

impl Error {
    /// Whether the fault lies in what the caller gave, not in the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Graph(_) | Self::Input(_) | Self::Read(..))
    }

    /// Whether the CPU could do the job that gave this error.
    pub(crate) fn is_gpu_failure(&self) -> bool {
        matches!(self, Self::Unsupported(_) | Self::Device(_))
    }
}

/// Returns an [`Error::Input`] with the given message unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {{
        let holds: bool = $holds;
        if !holds {
            return Err($crate::error::Error::Input(format!($($message)+)));
        }
    }};
}
pub(crate) use require;

/// An error or a warning, at a position in a graph file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The graph's path, or the name that it was given.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The node, param, asset or function in which the problem lies.
    pub node: Option<String>,
    /// What is wrong, and what to do.
    pub message: String,
    /// The source line, and under it a line with a caret that points at the column.
    #[serde(skip)]
    pub(crate) excerpt: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: ", self.file, self.line, self.column)?;
        if let Some(node) = &self.node {
            write!(f, "in `{}`: ", node.escape_debug())?;
        }
        write!(f, "{}\n{}", self.message, self.excerpt)
    }
}

/// Longer names are not compared, since the comparison takes quadratic time.
const MAX_COMPARED_LENGTH: usize = 64;
/// The least similarity, from 0 to 1, at which a known name is offered as the one that was meant.
const MIN_SIMILARITY: f64 = 0.5;
/// The most names that a message lists.
const MAX_LISTED_NAMES: usize = 16;

/// The end of a message about an unknown name. It offers a similar known name, or lists them if they are few.
pub(crate) fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    if let Some(name) = most_similar(unknown, &known) {
        format!("; did you mean `{}`?", name.escape_debug())
    } else if (1..=MAX_LISTED_NAMES).contains(&known.len()) {
        format!("; the choices are {}", known.join(", "))
    } else {
        String::new()
    }
}

/// The known name with the least edit distance, ignoring case. In a tie it is the first in alphabetical order.
pub(crate) fn most_similar<'a>(unknown: &str, known: &[&'a str]) -> Option<&'a str> {
    let unknown = unknown.to_lowercase();
    let comparable = known.iter().filter(|name| name.len().max(unknown.len()) <= MAX_COMPARED_LENGTH);
    let scored = comparable.map(|&name| (strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase()), name));
    let (similarity, name) = scored.min_by(|(a_score, a), (b_score, b)| b_score.total_cmp(a_score).then(a.cmp(b)))?;
    (similarity >= MIN_SIMILARITY).then_some(name)
}
