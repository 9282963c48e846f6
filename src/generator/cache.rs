//! Keeps what was costly to make, in bounded room.

use crate::error::Result;
use crate::graph::Graph;
use crate::program::{Id, Inputs, Program};
use crate::stats::locked;
use std::sync::{Arc, Mutex};

/// Enough for a map with many layers.
const CAPACITY: usize = 32;

/// Values for some roots of a graph. `C` lasts as long as the graph's program, and `B` as its params and seed too.
pub struct Cache<C, B> {
    /// The most recently used is last.
    entries: Mutex<Vec<Entry<C, B>>>,
}

struct Entry<C, B> {
    program: Arc<Program>,
    roots: Vec<Id>,
    compiled: Arc<C>,
    inputs: Inputs,
    bound: Arc<B>,
}

impl<C, B> Default for Cache<C, B> {
    fn default() -> Self {
        Self { entries: Mutex::default() }
    }
}

impl<C, B> Cache<C, B> {
    pub fn get(
        &self,
        graph: &Graph,
        roots: &[Id],
        compile: impl FnOnce() -> Result<C>,
        bind: impl FnOnce(&Arc<C>) -> Result<B>,
    ) -> Result<(Arc<C>, Arc<B>)> {
        let mut entries = locked(&self.entries);
        let is_same = |program| Arc::ptr_eq(program, graph.program()) || program == graph.program();
        let place = entries.iter().position(|entry| entry.roots == roots && is_same(&entry.program));
        let (compiled, bound) = match place.map(|place| entries.remove(place)) {
            Some(entry) => (entry.compiled, (entry.inputs == *graph.inputs()).then_some(entry.bound)),
            None => (Arc::new(compile()?), None),
        };
        let bound = bound.map_or_else(|| bind(&compiled).map(Arc::new), Ok)?;
        if entries.len() == CAPACITY {
            entries.remove(0);
        }
        let (program, inputs) = (graph.program().clone(), graph.inputs().clone());
        entries.push(Entry {
            program,
            roots: roots.to_vec(),
            compiled: compiled.clone(),
            inputs,
            bound: bound.clone(),
        });
        Ok((compiled, bound))
    }
}

/// Things that one job uses at a time, and that are worth keeping for the next.
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    /// Drops any that do not fit on the way.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut spares = locked(&self.0);
        std::iter::from_fn(|| spares.pop()).find(fits)
    }

    pub fn give_back(&self, spare: T) {
        locked(&self.0).push(spare);
    }
}
