//! Tells the application how far the computing of a map node has come, and lets it cancel that.

use crate::error::{Error, Result};
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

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

impl ProgressCallback {
    /// Calls the application, and fails with [`Error::Cancelled`] if it asks to stop.
    pub fn report(&self, node: &str, fraction: f64) -> Result<()> {
        match (self.0)(MapProgress { node, fraction }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}

impl fmt::Debug for ProgressCallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
