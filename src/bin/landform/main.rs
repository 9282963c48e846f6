//! The command line: a thin layer over the library.
//!
//! Each command has a module of its name, with a `Command` that holds its flags and has a `run` method. The doc
//! comments on those, and on everything else that derives one of clap's traits, are the text of `--help`.
//!
//! The other modules serve the commands:
//!
//! - [`common`] has the flags that every command takes, and opens graphs and worlds as they say;
//! - [`choice`] decides whether a job is worth a GPU, and [`chatter`] keeps the drivers quiet while one is opened;
//! - [`box_flags`] has the flags that describe a box of samples;
//! - [`values`] parses the value of a flag, and [`points`] a file of points;
//! - [`saved_export`] turns one of a graph's exports into a command, and [`output_clash`] keeps their files apart;
//! - [`report`] prints a command's results, as text or as JSON;
//! - [`console`] has the standard streams, the progress bar and the exit codes;
//! - `window` is what the editor and the viewer share;
//! - [`heap`] tunes the allocator.

mod adapters;
mod bench;
mod box_flags;
mod build;
mod chatter;
mod check;
mod choice;
mod chunks;
mod common;
mod compare;
mod completions;
mod console;
mod doctor;
#[cfg(feature = "viewer")]
mod edit;
mod heap;
mod heightmap;
mod new;
mod nodes;
mod output_clash;
mod points;
mod preview;
mod report;
mod sample;
mod saved_export;
mod scatter;
mod values;
#[cfg(feature = "viewer")]
mod view;
mod wgsl;
#[cfg(feature = "viewer")]
mod window;
mod world;

use clap::Parser;
use common::Common;
use console::{Failure, Outcome};
use std::process::ExitCode;

/// Turns a node graph into meshes and heightmaps, on the GPU or the CPU
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten, next_help_heading = "Common options")]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    New(new::Command),
    #[cfg(feature = "viewer")]
    Edit(edit::Command),
    Preview(preview::Command),
    #[cfg(feature = "viewer")]
    View(view::Command),
    Chunks(chunks::Command),
    Heightmap(heightmap::Command),
    Scatter(scatter::Command),
    Build(build::Command),
    World(world::Command),
    Compare(compare::Command),
    Sample(sample::Command),
    Check(check::Command),
    Wgsl(wgsl::Command),
    Nodes(nodes::Command),
    Adapters(adapters::Command),
    Bench(bench::Command),
    Doctor(doctor::Command),
    Completions(completions::Command),
}

impl Command {
    /// Whether the main thread will be busy with a window's events.
    fn runs_event_loop(&self) -> bool {
        match self {
            #[cfg(feature = "viewer")]
            Self::Edit(_) | Self::View(_) => true,
            #[cfg(feature = "viewer")]
            Self::Bench(command) => command.editor,
            _ => false,
        }
    }
}

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    let outcome = run(command, &common);
    console::finish(outcome)
}

fn run(command: Command, common: &Common) -> Outcome {
    heap::keep_freed_memory();
    #[cfg(unix)]
    survive_file_size_limit()?;
    clean_up_on_interrupt()?;
    common.start_thread_pool(command.runs_event_loop())?;
    match command {
        Command::New(command) => command.run(common),
        #[cfg(feature = "viewer")]
        Command::Edit(command) => command.run(common),
        Command::Preview(command) => command.run(common),
        #[cfg(feature = "viewer")]
        Command::View(command) => command.run(common),
        Command::Chunks(command) => command.run(common),
        Command::Heightmap(command) => command.run(common),
        Command::Scatter(command) => command.run(common),
        Command::Build(command) => command.run(common),
        Command::World(command) => command.run(common),
        Command::Compare(command) => command.run(common),
        Command::Sample(command) => command.run(common),
        Command::Check(command) => command.run(common),
        Command::Wgsl(command) => command.run(common),
        Command::Nodes(command) => command.run(common),
        Command::Adapters(command) => command.run(common),
        Command::Bench(command) => command.run(common),
        Command::Doctor(command) => command.run(common),
        Command::Completions(command) => command.run(),
    }
}

/// A write past `ulimit -f` kills the process, unless its signal is blocked. It then fails as one to a full disk does.
/// Threads inherit this, so call it before any starts.
#[cfg(unix)]
fn survive_file_size_limit() -> Outcome {
    use nix::sys::signal::{SigSet, Signal};

    SigSet::from(Signal::SIGXFSZ).thread_block().map_err(|error| Failure::Runtime(error.to_string()))
}

/// Makes Ctrl-C and termination signals remove any half-written files before the process exits.
fn clean_up_on_interrupt() -> Outcome {
    let handler = || {
        landform::abandon_outputs();
        std::process::exit(console::EXIT_INTERRUPTED.into())
    };
    ctrlc::set_handler(handler).map_err(|error| Failure::Runtime(error.to_string()))
}
