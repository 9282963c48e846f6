//! `landform view`: the [window](crate::window) without the graph, in which to fly through terrain or sculpt a world.
//!
//! | module | its job |
//! |---|---|
//! | [`viewer`] | owns the parts below, and calls them in order |
//! | [`panel`] | lays out the controls with egui |
//! | [`watcher`] | reloads the graph when its files change, and keeps the sliders' values |
//! | [`sculpting`] | turns clicks into a world's edits with the [`brush`], and outlines that |
//! | [`start`] | finds the surface, and a point from which to see it |

mod brush;
mod panel;
mod sculpting;
mod start;
mod viewer;
mod watcher;

use crate::common::{Common, is_world};
use crate::console::Outcome;
use crate::window::{self, WindowFlags};
use landform::{Backend, Options};
use std::path::PathBuf;
use viewer::Viewer;

/// Opens a window: fly through the terrain while its file is edited, or sculpt a world
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform view island.toml\n  landform view island.world --eye 0,400,900")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    #[command(flatten)]
    flags: WindowFlags,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        self.flags.check()?;
        // Try the file first, so that an error in it is reported before any window opens.
        if is_world(&self.source) {
            common.open_world(&self.source, Options::default().backend(Backend::Cpu))?;
        } else {
            common.load_graph(&self.source)?;
        }
        let title = format!("{} - landform", self.source.display());
        window::run(&title, self.flags, common, &|_, options| Ok(Box::new(Viewer::open(&self, common, options)?)))
    }
}
