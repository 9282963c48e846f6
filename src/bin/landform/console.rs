//! The standard streams and the exit codes. Results go to stdout. Progress, warnings and errors go to stderr.
//!
//! Nothing here uses `println!` or `eprintln!`, since they panic on a closed pipe.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

const EXIT_FAILURE: u8 = 1;
const EXIT_BAD_INPUT: u8 = 2;
/// The shells' convention for Ctrl-C: 128 plus the number of SIGINT.
pub const EXIT_INTERRUPTED: u8 = 130;

/// The result of a command, or of a part of one.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command did not simply succeed. It decides the exit code, and holds any message that is yet to be printed.
pub enum Failure {
    /// A flag or an input file is wrong.
    BadInput(String),
    /// The input is valid, but the machine could not do the job.
    Runtime(String),
    /// `compare` found a difference, which its results already describe.
    BackendsDiffer,
    /// The reader of stdout has stopped, as `head` does. The exit code is that of success.
    ClosedOutput,
}

impl From<landform::Error> for Failure {
    fn from(error: landform::Error) -> Self {
        let message = error.to_string();
        if error.is_bad_input() { Self::BadInput(message) } else { Self::Runtime(message) }
    }
}

/// Prints a command's error, if it has one, and returns its exit code.
pub fn finish(outcome: Outcome) -> ExitCode {
    if let Err(Failure::BadInput(message) | Failure::Runtime(message)) = &outcome {
        _ = writeln!(io::stderr(), "error: {message}");
    }
    match outcome {
        Ok(()) | Err(Failure::ClosedOutput) => ExitCode::SUCCESS,
        Err(Failure::Runtime(_) | Failure::BackendsDiffer) => ExitCode::from(EXIT_FAILURE),
        Err(Failure::BadInput(_)) => ExitCode::from(EXIT_BAD_INPUT),
    }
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
    // indicatif counts in whole numbers.
    const LENGTH: u64 = 1_000_000;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(LENGTH).with_style(style).with_finish(ProgressFinish::AndClear);
    move |fraction| bar.set_position((fraction * LENGTH as f64) as u64)
}
