//! Tells the application how far the computing of a map node has come, and lets it cancel that.

use crate::error::{Error, Result};
use std::cell::Cell;
use std::fmt;
use std::ops::ControlFlow;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// The most that is reported before a map is finished.
const ALMOST_DONE: f64 = 0.99;

/// How far one map node has come. [`Options::map_progress`](crate::Options::map_progress) receives it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapProgress<'a> {
    /// The name of the graph's node in which the map node is called.
    pub node: &'a str,
    /// The share of its work that is done. It starts at 0, never falls, and ends at 1.
    pub fraction: f64,
}

type Callback = dyn Fn(MapProgress) -> ControlFlow<()> + Send + Sync;

#[derive(Clone)]
pub struct ProgressCallback(pub Arc<Callback>);

// `Options` has these traits. A callback that panics leaves nothing of landform's half changed.
impl UnwindSafe for ProgressCallback {}
impl RefUnwindSafe for ProgressCallback {}

impl fmt::Debug for ProgressCallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// Says whether the job that asked for a map still wants it.
pub type IsWanted<'a> = &'a (dyn Fn() -> bool + Sync);

/// Reports on one map. Its methods fail with [`Error::Cancelled`] if the application or the job asks to stop.
pub struct Reporter<'a> {
    node: &'a str,
    callback: Option<&'a ProgressCallback>,
    is_wanted: IsWanted<'a>,
    /// The greatest fraction so far. The work itself goes back if it starts again on the CPU.
    fraction: Cell<f64>,
}

impl<'a> Reporter<'a> {
    pub fn new(node: &'a str, callback: Option<&'a ProgressCallback>, is_wanted: IsWanted<'a>) -> Self {
        Self { node, callback, is_wanted, fraction: Cell::new(0.0) }
    }

    pub fn report(&self, fraction: f64) -> Result<()> {
        self.fraction.set(fraction.clamp(self.fraction.get(), ALMOST_DONE));
        if !(self.is_wanted)() {
            return Err(Error::Cancelled);
        }
        self.call_back(self.fraction.get())
    }

    pub fn finish(&self) -> Result<()> {
        self.call_back(1.0)
    }

    fn call_back(&self, fraction: f64) -> Result<()> {
        let Some(ProgressCallback(callback)) = self.callback else { return Ok(()) };
        match callback(MapProgress { node: self.node, fraction }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
