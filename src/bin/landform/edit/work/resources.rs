//! What all of an editor's background work shares, and how it reports its progress.

use crate::common::Common;
use crate::window::WindowFlags;
use landform::{Generator, Graph, MapProgress, Options};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// How often the window is drawn while it shows some progress.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Resources {
    /// It has no graph of its own. Its clones share the device, the shaders and the erosion.
    pub(super) generator: Generator,
    pub(super) common: Common,
    pub flags: WindowFlags,
    /// Wakes the window when there is something new to show.
    pub(super) context: egui::Context,
    pub(super) map_progress: Progress,
}

impl Resources {
    pub fn new(
        context: &egui::Context,
        options: Options,
        common: &Common,
        flags: WindowFlags,
    ) -> landform::Result<Self> {
        let map_progress = Progress::default();
        let generator = Generator::new(&Graph::parse("")?, map_progress.follow_maps(options))?;
        Ok(Self { generator, common: common.clone(), flags, context: context.clone(), map_progress })
    }
}

/// What is being done, and the share of it that is.
#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<(String, f64)>>>);

impl Progress {
    pub fn get(&self) -> Option<(String, f64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn set(&self, task: &str, fraction: f64) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = (fraction < 1.0).then(|| (task.into(), fraction));
    }

    /// Options whose map nodes report here.
    pub(super) fn follow_maps(&self, options: Options) -> Options {
        let progress = self.clone();
        options.map_progress(move |MapProgress { node, fraction, .. }| {
            progress.set(&format!("Computing {node}"), fraction);
            ControlFlow::Continue(())
        })
    }
}
