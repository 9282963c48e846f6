//! `landform edit`: the [window](crate::window) with the graph beside the terrain, to be shaped with the mouse.
//!
//! | module | its job |
//! |---|---|
//! | [`document`] | the text, its edits, its history and its files; has no user interface and no threads |
//! | [`work`] | the terrain and the previews, which other threads keep in step with the text |
//! | [`session`] | one open graph: its document, its work, and what is selected |
//! | [`ui`] | lays all of that out with egui, and turns input into edits |
//! | [`benchmark`] | times the editor without a window |
//!
//! Each uses only those above it. The pins, defaults, ranges, units and help all come from the library's catalog, so a
//! new node needs no code here.

pub mod benchmark;
mod document;
mod session;
#[cfg(test)]
mod tests;
mod ui;
mod work;

use crate::common::{Common, is_world};
use crate::console::{Failure, Outcome};
use crate::window::{self, WindowFlags};
use document::file;
use std::path::PathBuf;
use ui::Editor;
use work::Resources;

/// Opens a window: shape a graph with the mouse, with its terrain beside it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform edit\n  landform edit island.toml")]
pub struct Command {
    /// A TOML or JSON graph. Without one, or if it does not exist yet, the editor offers the templates
    graph: Option<PathBuf>,
    #[command(flatten)]
    flags: WindowFlags,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        self.flags.check()?;
        if common.seed.is_some() || !common.set.is_empty() {
            return Err(Failure::BadInput("the editor shows the file's own values; leave out --seed and --set".into()));
        }
        // A graph with errors opens, but a file that is no graph at all is reported before any window does.
        if let Some(path) = &self.graph {
            if is_world(path) {
                let path = path.display();
                return Err(Failure::BadInput(format!("{path} is a world; sculpt it with `landform view {path}`")));
            }
            if path.exists() {
                file::read_graph(path).map_err(Failure::BadInput)?;
            }
        }
        window::run("landform", self.flags, common, &|context, options| {
            let resources = Resources::new(context, options, common, self.flags)?;
            Ok(Box::new(Editor::new(resources, ".".into(), self.graph.as_deref())))
        })
    }
}
