//! The flag by which one thread stops the jobs of others.

use crate::error::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flag that stops jobs while it is set. The default one never is.
#[derive(Clone, Debug, Default)]
pub struct CancelFlag(pub Option<Arc<AtomicBool>>);

impl CancelFlag {
    pub fn is_set(&self) -> bool {
        self.0.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Fails if the flag is set. A long job asks before each batch.
    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
