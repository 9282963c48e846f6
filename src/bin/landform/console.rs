//! Results go to stdout. Progress, warnings and errors go to stderr.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    BadInput(String),
    Running(String),
    /// The command has already said what it found.
    Difference,
    /// Whoever read the results has stopped.
    ClosedOutput,
}

impl From<landform::Error> for Failure {
    fn from(error: landform::Error) -> Self {
        if error.is_bad_input() { Self::BadInput(error.to_string()) } else { Self::Running(error.to_string()) }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedOutput,
            _ => Self::Running(format!("cannot write the results: {error}")),
        }
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    if let Err(Failure::BadInput(message) | Failure::Running(message)) = &outcome {
        _ = writeln!(io::stderr(), "error: {message}");
    }
    ExitCode::from(match outcome {
        Ok(()) | Err(Failure::ClosedOutput) => 0,
        Err(Failure::Running(_) | Failure::Difference) => 1,
        Err(Failure::BadInput(_)) => 2,
    })
}

pub fn print(text: impl Display) -> Outcome {
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    warnings.into_iter().for_each(|warning| _ = writeln!(io::stderr(), "warning: {warning}"));
}

/// A bar that shows on a terminal, until the function is dropped. The function takes the share that is done.
pub fn progress() -> impl Fn(f64) + Sync {
    const STEPS: f64 = 1e6;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    move |share| bar.set_position((share * STEPS) as u64)
}
