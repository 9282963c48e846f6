//! A least-recently-used cache of map nodes' outputs, which is limited by their size.

use super::recipe::{Digest, Recipes};
use crate::assets::{Image, Shared};
use crate::program::Program;
use std::sync::Arc;

/// The most bytes of samples that are kept, unless the latest graph alone needs more.
const MAX_BYTES: usize = 1 << 30;
/// The least that an entry counts for, since it also keeps a program and its assets.
const MIN_ENTRY_BYTES: usize = MAX_BYTES / 256;

/// A map node's outputs, in the order that `raster::Operation` gives.
pub type Outputs = Vec<Shared<Image>>;

#[derive(Default)]
pub struct MapCache {
    /// The most recently used is last.
    entries: Vec<Entry>,
}

struct Entry {
    digest: Digest,
    outputs: Outputs,
    /// The digest holds the addresses of this program's assets, so no other asset may come to lie there.
    _program: Arc<Program>,
}

impl Entry {
    fn bytes(&self) -> usize {
        let samples: usize = self.outputs.iter().map(|image| image.pixels.values.len()).sum();
        (samples * size_of::<f32>()).max(MIN_ENTRY_BYTES)
    }
}

impl MapCache {
    pub fn get(&mut self, digest: &Digest) -> Option<Outputs> {
        let position = self.entries.iter().position(|entry| entry.digest == *digest)?;
        self.entries[position..].rotate_left(1);
        Some(self.entries.last()?.outputs.clone())
    }

    /// Adds one of the maps of `recipes`. None of those is dropped to make room, since a job may need them all.
    pub fn insert(&mut self, digest: Digest, outputs: Outputs, recipes: &Recipes) {
        self.entries.push(Entry { digest, outputs, _program: recipes.graph.program().clone() });

        let mut bytes: usize = self.entries.iter().map(Entry::bytes).sum();
        self.entries.retain(|entry| {
            let is_kept = bytes <= MAX_BYTES || recipes.all.iter().any(|recipe| recipe.digest == entry.digest);
            if !is_kept {
                bytes -= entry.bytes();
            }
            is_kept
        });
    }
}
