//! A least-recently-used cache of compiled graphs.
//!
//! An entry has two parts, so that a new param or seed costs no compilation:
//!
//! - the *compiled* part, such as a plan or a shader, depends only on the program and the roots that were asked for;
//! - the *instance* adds the values of the params and the seed, and is cheap to make again.

use crate::error::Result;
use crate::graph::Graph;
use crate::program::{Inputs, Program, StepId};
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// Enough for an export of a map with many layers, each of which is a root of its own.
const MAX_ENTRIES: usize = 32;

pub struct CompileCache<Compiled, Instance> {
    /// The most recently used is last.
    entries: Mutex<Vec<Entry<Compiled, Instance>>>,
}

struct Entry<Compiled, Instance> {
    program: Arc<Program>,
    roots: Vec<StepId>,
    compiled: Arc<Compiled>,
    /// The params and the seed that `instance` was made for.
    inputs: Inputs,
    instance: Arc<Instance>,
}

impl<Compiled, Instance> Default for CompileCache<Compiled, Instance> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<Compiled, Instance> CompileCache<Compiled, Instance> {
    /// Both parts for some roots of a graph. Each closure is called only if its part is missing or stale.
    pub fn get(
        &self,
        graph: &Graph,
        roots: &[StepId],
        compile: impl FnOnce() -> Result<Compiled>,
        instantiate: impl FnOnce(&Arc<Compiled>) -> Result<Instance>,
    ) -> Result<(Arc<Compiled>, Arc<Instance>)> {
        // The lock is held throughout, so that threads which want the same entry compile it once.
        let mut entries = lock(&self.entries);
        let is_same_program = |program| Arc::ptr_eq(program, graph.program()) || program == graph.program();
        let position = entries.iter().position(|entry| entry.roots == roots && is_same_program(&entry.program));
        let cached = position.map(|position| entries.remove(position));

        let compiled = match &cached {
            Some(entry) => entry.compiled.clone(),
            None => Arc::new(compile()?),
        };
        let instance = match cached {
            Some(entry) if entry.inputs == *graph.inputs() => entry.instance,
            _ => Arc::new(instantiate(&compiled)?),
        };

        if entries.len() == MAX_ENTRIES {
            entries.remove(0);
        }
        entries.push(Entry {
            program: graph.program().clone(),
            roots: roots.to_vec(),
            compiled: compiled.clone(),
            inputs: graph.inputs().clone(),
            instance: instance.clone(),
        });
        Ok((compiled, instance))
    }
}
