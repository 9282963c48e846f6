//! Decides whether `--backend auto` looks for a GPU at all.
//!
//! A short job is done on the CPU before a GPU has started and compiled its shaders. The two differ in the last bit, so
//! the decision rests on an estimate from fixed costs alone, and one command always writes the same bytes.

use crate::common::Common;
use landform::{Backend, Generator};
use std::time::Duration;

/// No adapter is opened for a job whose estimate is at most this.
const MAX_SHORT_JOB: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Choice {
    /// The user named a back end or an adapter.
    Named(Backend),
    /// The job has this estimate, and goes to the CPU.
    Short(Duration),
    /// The job has this estimate, and goes to a hardware GPU if there is one.
    Long(Duration),
}

impl Choice {
    pub fn new<E>(common: &Common, estimate: impl FnOnce() -> Result<Duration, E>) -> Self {
        if common.backend != Backend::Auto || common.adapter.is_some() {
            return Self::Named(common.backend);
        }
        // A job that cannot be estimated has a mistake, which it reports itself.
        let estimate = estimate().unwrap_or_default();
        if estimate <= MAX_SHORT_JOB { Self::Short(estimate) } else { Self::Long(estimate) }
    }

    /// The back end to ask the library for.
    pub fn backend(self) -> Backend {
        match self {
            Self::Named(backend) => backend,
            Self::Short(_) => Backend::Cpu,
            Self::Long(_) => Backend::Auto,
        }
    }

    /// Why a generator that has done the job ran on the back end that it did.
    pub fn reason(self, generator: &Generator) -> String {
        let (estimate, outcome) = match self {
            Self::Named(Backend::Auto) => return "--adapter named an adapter".into(),
            Self::Named(backend) => return format!("--backend {backend} was given"),
            Self::Short(estimate) => (estimate, "which is too short to gain from a GPU"),
            Self::Long(estimate) if generator.backend() == Backend::Gpu => (estimate, "so it went to a hardware GPU"),
            Self::Long(estimate) => (estimate, "but no hardware GPU could take it"),
        };
        format!("the job was estimated at {:.2} s on the CPU, {outcome}", estimate.as_secs_f64())
    }
}
