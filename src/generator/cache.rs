//! A least-recently-used cache of compiled graphs.
//!
//! An entry has two parts, so that a new param or seed costs no compilation:
//!
//! - the *compiled* part, such as a plan or a shader, depends only on the program and the roots that were asked for;
//! - the *instance* adds the values of the params and the seed, and the maps that they give. It is cheap to make again.

use crate::error::Result;
use crate::graph::Graph;
use crate::program::{Inputs, Program, StepId};
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// Enough for an export of a map with many layers, each of which is a root of its own.
const MAX_ENTRIES: usize = 32;
/// The most entries for other programs that have map nodes. Each keeps its maps in memory, however large they are.
const MAX_OTHER_ENTRIES_WITH_MAPS: usize = 4;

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

impl<Compiled, Instance> Entry<Compiled, Instance> {
    fn is_of(&self, graph: &Graph) -> bool {
        Arc::ptr_eq(&self.program, graph.program()) || self.program == *graph.program()
    }
}

impl<Compiled, Instance> Default for CompileCache<Compiled, Instance> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<Compiled, Instance> CompileCache<Compiled, Instance> {
    /// Both parts for some roots of a graph, if both are there and up to date.
    pub fn find(&self, graph: &Graph, roots: &[StepId]) -> Option<(Arc<Compiled>, Arc<Instance>)> {
        let mut entries = lock(&self.entries);
        let is_current = |entry: &Entry<_, _>| {
            entry.roots == roots && Arc::ptr_eq(&entry.program, graph.program()) && entry.inputs == *graph.inputs()
        };
        let position = entries.iter().rposition(is_current)?;
        entries[position..].rotate_left(1);
        entries.last().map(|entry| (entry.compiled.clone(), entry.instance.clone()))
    }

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
        let position = entries.iter().position(|entry| entry.roots == roots && entry.is_of(graph));
        let cached = position.map(|position| entries.remove(position));

        let compiled = match &cached {
            Some(entry) => entry.compiled.clone(),
            None => Arc::new(compile()?),
        };
        let instance = match cached {
            Some(entry) if entry.inputs == *graph.inputs() => entry.instance,
            _ => Arc::new(instantiate(&compiled)?),
        };

        if position.is_none() {
            drop_oldest_with_other_maps(&mut entries, graph);
        }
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

/// Of the entries that hold another program's maps, keeps only the newest [`MAX_OTHER_ENTRIES_WITH_MAPS`].
fn drop_oldest_with_other_maps<Compiled, Instance>(entries: &mut Vec<Entry<Compiled, Instance>>, graph: &Graph) {
    let mut count = 0;
    for index in (0..entries.len()).rev() {
        let entry = &entries[index];
        if entry.program.maps.is_empty() || entry.is_of(graph) {
            continue;
        }
        count += 1;
        if count > MAX_OTHER_ENTRIES_WITH_MAPS {
            entries.remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_few_earlier_graphs_keep_their_maps() {
        let cache = CompileCache::<(), ()>::default();
        let add_entries = |radius: u32, root_count: u32| {
            let text = format!("extent = {{ min = 0, max = 64 }}\nnodes.height = 'blur(x, radius = {radius})'");
            let graph = Graph::parse(&text).unwrap();
            for root in 0..root_count {
                cache.get(&graph, &[StepId(root)], || Ok(()), |_| Ok(())).unwrap();
            }
        };

        add_entries(1, 20);
        for radius in 2..30 {
            add_entries(radius, 1);
        }

        assert_eq!(lock(&cache.entries).len(), MAX_OTHER_ENTRIES_WITH_MAPS + 1);
    }
}
