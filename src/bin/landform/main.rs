//! The command line: a thin layer over the library, with a file for each command.

mod adapters;
mod bench;
mod check;
mod chunks;
mod common;
mod compare;
mod completions;
mod console;
mod heightmap;
mod new;
mod nodes;
mod points;
mod preview;
mod sample;
mod values;
#[cfg(feature = "viewer")]
mod view;
mod wgsl;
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
    Preview(preview::Command),
    #[cfg(feature = "viewer")]
    View(view::Command),
    Chunks(chunks::Command),
    Heightmap(heightmap::Command),
    World(world::Command),
    Compare(compare::Command),
    Sample(sample::Command),
    Check(check::Command),
    Wgsl(wgsl::Command),
    Nodes(nodes::Command),
    Adapters(adapters::Command),
    Bench(bench::Command),
    Completions(completions::Command),
}

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    console::exit_code(run(command, &common))
}

fn run(command: Command, common: &Common) -> Outcome {
    const INTERRUPTED: i32 = 130;
    let stop = || {
        landform::abandon_outputs();
        std::process::exit(INTERRUPTED)
    };
    ctrlc::set_handler(stop).map_err(|error| Failure::Running(error.to_string()))?;
    common.start_threads()?;
    match command {
        Command::New(command) => command.run(common),
        Command::Preview(command) => command.run(common),
        #[cfg(feature = "viewer")]
        Command::View(command) => command.run(common),
        Command::Chunks(command) => command.run(common),
        Command::Heightmap(command) => command.run(common),
        Command::World(command) => command.run(common),
        Command::Compare(command) => command.run(common),
        Command::Sample(command) => command.run(common),
        Command::Check(command) => command.run(common),
        Command::Wgsl(command) => command.run(common),
        Command::Nodes(command) => command.run(common),
        Command::Adapters(command) => command.run(common),
        Command::Bench(command) => command.run(common),
        Command::Completions(command) => command.run(),
    }
}
