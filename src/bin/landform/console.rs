//! The standard streams and the exit codes. Results go to stdout. Progress, warnings and errors go to stderr.
//!
//! Nothing here uses `println!` or `eprintln!`, since they panic on a closed pipe.

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use landform::{Diagnostic, Error, MapProgress};
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::{LazyLock, Mutex, PoisonError};

const EXIT_FAILURE: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;
/// The shells' convention for Ctrl-C: 128 plus the number of SIGINT.
pub const EXIT_INTERRUPTED: u8 = 130;

/// The steps of a progress bar. indicatif counts in whole numbers.
const BAR_LENGTH: u64 = 1_000_000;
/// Keeps a map node's bar and its job's from drawing over each other.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The result of a command, or of a part of one.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command did not simply succeed. It decides the exit code, and holds any message that is yet to be printed.
pub enum Failure {
    /// A graph is wrong, in these places.
    BadGraph(Vec<Diagnostic>),
    /// A flag or another input is wrong.
    BadInput(String),
    /// The input is valid, but the machine could not do the job.
    Runtime(String),
    /// `compare` or `doctor` found a difference, which its results already describe.
    BackendsDiffer,
    /// The reader of stdout has stopped, as `head` does. The exit code is that of success.
    ClosedOutput,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Graph(diagnostics) => Self::BadGraph(diagnostics),
            _ if error.is_bad_input() => Self::BadInput(error.to_string()),
            _ => Self::Runtime(error.to_string()),
        }
    }
}

impl Failure {
    /// What went wrong, without any place in a file.
    #[cfg(feature = "viewer")]
    pub fn into_message(self) -> String {
        match self {
            Self::BadInput(message) | Self::Runtime(message) => message,
            Self::BadGraph(errors) => errors.into_iter().map(|error| error.message).collect::<Vec<_>>().join("\n"),
            Self::BackendsDiffer | Self::ClosedOutput => String::new(),
        }
    }
}

/// Prints a command's error, if it has one, and returns its exit code.
pub fn finish(outcome: Outcome) -> ExitCode {
    let (message, code) = match outcome {
        Ok(()) | Err(Failure::ClosedOutput) => return ExitCode::SUCCESS,
        Err(Failure::BackendsDiffer) => return ExitCode::from(EXIT_FAILURE),
        Err(Failure::Runtime(message)) => (message, EXIT_FAILURE),
        Err(Failure::BadInput(message)) => (message, EXIT_BAD_INPUT),
        Err(Failure::BadGraph(diagnostics)) => (Error::Graph(diagnostics).to_string(), EXIT_BAD_INPUT),
    };
    _ = writeln!(io::stderr(), "error: {message}");
    ExitCode::from(code)
}

/// Prints results to stdout, and ends the line.
pub fn print(text: impl Display) -> Outcome {
    writeln!(io::stdout(), "{text}").map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedOutput,
        _ => Failure::Runtime(format!("cannot write the results: {error}")),
    })
}

pub fn warn(warning: impl Display) {
    _ = writeln!(io::stderr(), "warning: {warning}");
}

pub fn warn_all(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        warn(warning);
    }
}

/// Returns a callback that moves a progress bar to the fraction of the job that is done.
///
/// The bar shows only on a terminal, and is cleared when the callback is dropped.
pub fn progress_bar() -> impl Fn(f64) + Sync {
    let bar = new_bar(String::new());
    move |fraction| move_bar(&bar, fraction)
}

/// Returns a callback that shows a bar for each map node while it is computed. The bars show only on a terminal.
pub fn map_progress_bar() -> impl Fn(MapProgress) -> ControlFlow<()> + Send + Sync {
    let current = Mutex::new(None);
    move |MapProgress { node, fraction, .. }| {
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        if fraction < 1.0 {
            let bar = current.get_or_insert_with(|| new_bar(format!("{} ", node.escape_debug())));
            move_bar(bar, fraction);
        } else {
            *current = None;
        }
        // Ctrl-C ends the whole process, so there is never a need to cancel.
        ControlFlow::Continue(())
    }
}

/// A bar that is cleared when it is dropped.
fn new_bar(label: String) -> ProgressBar {
    let template = "{prefix}{wide_bar} {percent:>3}%, {eta} left";
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar = ProgressBar::hidden().with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear);
    bar.set_length(BAR_LENGTH);
    BARS.add(bar)
}

fn move_bar(bar: &ProgressBar, fraction: f64) {
    bar.set_position((fraction * BAR_LENGTH as f64) as u64);
}
