//! The CPU's fields, and the pool that their memory returns to.
//!
//! Every pass writes new fields. Fresh memory costs a page fault for every thousand samples, which is more than most
//! passes cost themselves.

use crate::raster::grid::{Raster, Size, TASK_SAMPLES};
use crate::sync::lock;
use rayon::prelude::*;
use std::sync::{Arc, Mutex};

#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Vec<Vec<f32>>>>);

impl Pool {
    /// A field whose samples may hold anything.
    pub fn take(&self, size: Size) -> CpuField {
        let samples = size[0] * size[1];
        let mut spare = lock(&self.0);
        // The last to return is the most likely to be in a cache.
        let values = match spare.iter().rposition(|values| values.len() == samples) {
            Some(position) => spare.remove(position),
            None => vec![0.0; samples],
        };
        self.adopt(Raster { size, values })
    }

    pub fn adopt(&self, Raster { size, values }: Raster) -> CpuField {
        CpuField { size, values, pool: self.clone() }
    }

    /// Frees the memory that no field is using.
    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

pub struct CpuField {
    pub(super) size: Size,
    /// The samples, row by row.
    pub(super) values: Vec<f32>,
    pool: Pool,
}

impl CpuField {
    /// The samples' bits, for a field that holds integers.
    pub(super) fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.values)
    }

    pub(super) fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.values)
    }

    /// Replaces each sample's bits with a function of them.
    pub(super) fn update_words(&mut self, new_word: impl Fn(u32) -> u32 + Sync) {
        self.words_mut().par_chunks_mut(TASK_SAMPLES).for_each(|words| {
            for word in words {
                *word = new_word(*word);
            }
        });
    }

    pub(super) fn into_raster(mut self) -> Raster {
        Raster { size: self.size, values: std::mem::take(&mut self.values) }
    }
}

impl Drop for CpuField {
    fn drop(&mut self) {
        lock(&self.pool.0).push(std::mem::take(&mut self.values));
    }
}
