//! Prints a command's results: as text, or under `--json` as one object.
//!
//! Every object has the command's own fields, and also `backend`, `adapter` and `seconds`.

use crate::choice::Choice;
use crate::common::Common;
use crate::console::{self, Outcome};
use landform::{Backend, Generator};
use serde::Serialize;
use serde_json::json;
use std::time::Duration;

/// What a job ran on, and where its time went. The default suits a command that generates nothing.
pub struct JobStats {
    pub backend: Backend,
    /// The name of the GPU, if the job ran on one.
    pub adapter: Option<String>,
    pub compile_time: Duration,
    pub write_time: Duration,
}

impl Default for JobStats {
    fn default() -> Self {
        Self { backend: Backend::Cpu, adapter: None, compile_time: Duration::ZERO, write_time: Duration::ZERO }
    }
}

impl JobStats {
    /// Collects the stats of a generator that has finished its job, and prints the warnings that it has gathered.
    pub fn collect(generator: &Generator, write_time: Duration) -> Self {
        console::warn_all(generator.take_warnings());
        let adapter = generator.adapter().map(|adapter| adapter.name.clone());
        Self { backend: generator.backend(), adapter, compile_time: generator.stats().compile, write_time }
    }

    /// A phrase such as "in 0.25 s on the cpu".
    pub fn timing(&self, elapsed: Duration) -> String {
        let device = self.adapter.clone().unwrap_or_else(|| format!("the {}", self.backend));
        format!("in {:.2} s on {device}", elapsed.as_secs_f64())
    }
}

/// The results of a job that writes files, for its own command to print, or for `build`.
pub struct JobReport {
    pub stats: JobStats,
    pub fields: serde_json::Value,
    /// What was written. The timing follows it.
    pub summary: String,
    /// What follows the timing, which may be more lines.
    pub details: String,
}

impl JobReport {
    pub fn new(stats: JobStats, fields: impl Serialize, summary: String) -> Self {
        Self { stats, fields: json!(fields), summary, details: String::new() }
    }

    /// Adds why the job ran on the generator's back end, which `--json` shows.
    pub fn with_reason(mut self, choice: Choice, generator: &Generator) -> Self {
        self.fields["backend_reason"] = json!(choice.reason(generator));
        self
    }

    pub fn print(self, common: &Common) -> Outcome {
        print(common, self.stats, self.fields, |timing| format!("{} {timing}{}", self.summary, self.details))
    }
}

/// Prints `fields` under `--json`, and otherwise what `text` returns.
///
/// `text` receives a phrase about the timing, such as "in 0.25 s on the cpu", which it may use.
pub fn print(common: &Common, stats: JobStats, fields: impl Serialize, text: impl FnOnce(&str) -> String) -> Outcome {
    if common.json {
        return print_json(common, stats, fields);
    }
    console::print(text(&stats.timing(common.started.elapsed())))
}

/// Prints `fields`, which must serialise as an object, with the stats added to it.
pub fn print_json(common: &Common, stats: JobStats, fields: impl Serialize) -> Outcome {
    // All the time that was not spent in compiling or writing counts as generating.
    let generate_time = common.started.elapsed().saturating_sub(stats.compile_time + stats.write_time);
    let mut object = json!(fields);
    object["backend"] = json!(stats.backend);
    object["adapter"] = json!(stats.adapter);
    object["seconds"] = json!({
        "compile": stats.compile_time.as_secs_f64(),
        "generate": generate_time.as_secs_f64(),
        "write": stats.write_time.as_secs_f64(),
    });
    console::print(object)
}
