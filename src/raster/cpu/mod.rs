//! The CPU's passes. Each cuts its field into *bands* of rows, and shares them between rayon's threads.
//!
//! No result depends on where the bands meet, so none depends on the number of threads.

mod basins;
mod field;
mod filter;
mod forest;
mod stencil;

use super::grid::{Raster, TASK_SAMPLES};
use super::passes::{Axis, Passes};
use super::stencil::Stencil;
use super::taps::Taps;
use crate::error::Result;
use fearless_simd::Level;
use field::{CpuField, Pool};
use forest::Forest;
use rayon::prelude::*;

pub struct CpuPasses {
    instruction_set: Level,
    pool: Pool,
}

impl CpuPasses {
    pub fn new(instruction_set: Level) -> Self {
        Self { instruction_set, pool: Pool::default() }
    }
}

impl Passes for CpuPasses {
    type Field = CpuField;
    type Routes = Forest;

    fn upload(&self, raster: Raster) -> CpuField {
        self.pool.adopt(raster)
    }

    fn download<const N: usize>(&self, fields: [CpuField; N]) -> Result<[Raster; N]> {
        self.pool.clear();
        Ok(fields.map(CpuField::into_raster))
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn free_spare_memory(&self) {
        self.pool.clear();
    }

    fn stencil<S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        stencil: S,
        inputs: [&CpuField; INPUTS],
    ) -> [CpuField; OUTPUTS] {
        let mut outputs = std::array::from_fn(|_| self.pool.take(inputs[0].size));
        stencil::run(self.instruction_set, &stencil, inputs, &mut outputs);
        outputs
    }

    fn filter(&self, field: &CpuField, axis: Axis, taps: &Taps) -> CpuField {
        let mut filtered = self.pool.take(taps.output_size(field.size, axis));
        match axis {
            Axis::X => filter::along_x(self.instruction_set, field, taps, &mut filtered),
            Axis::Z => filter::along_z(self.instruction_set, field, taps, &mut filtered),
        }
        filtered
    }

    fn connect_basins(&self, ground: &CpuField, receivers: CpuField) -> Forest {
        basins::connect(&self.pool, ground, Forest::new(&self.pool, receivers))
    }

    fn receivers(forest: &Forest) -> &CpuField {
        &forest.receivers
    }

    fn into_receivers(forest: Forest) -> CpuField {
        forest.receivers
    }

    fn accumulate(&self, forest: &Forest, weights: Option<&CpuField>, unit: f32) -> CpuField {
        let Some(weights) = weights else {
            // A count fits the field itself, which saves memory and time.
            let mut counts = self.pool.take(forest.receivers.size);
            counts.words_mut().par_chunks_mut(TASK_SAMPLES).for_each(|counts| counts.fill(1));
            forest.push_downstream(counts.words_mut(), |total, count, _| total + count);
            counts.update_words(|count| (count as i32 as f32 * unit).to_bits());
            return counts;
        };
        // These sums need two words. Two of the pool's fields hold them, so they add nothing to the peak of memory.
        let [mut lows, mut highs] = [(); 2].map(|()| self.pool.take(weights.size));
        (lows.words_mut(), highs.words_mut(), &weights.values).into_par_iter().for_each(|(low, high, &weight)| {
            *low = weight as u32;
            *high = 0;
        });
        forest.add_downstream(lows.words_mut(), highs.words_mut());
        (lows.words_mut(), highs.words()).into_par_iter().for_each(|(low, &high)| {
            let sum = i64::from(high) << 32 | i64::from(*low);
            *low = (sum as f32 * unit).to_bits();
        });
        lows
    }

    fn fill(&self, forest: &Forest, mut heights: CpuField, tilts: Option<&CpuField>) -> CpuField {
        match tilts.map(CpuField::words) {
            Some(tilts) => forest.pull_upstream(heights.words_mut(), |height, receivers_height, sample| {
                height.max(receivers_height.saturating_add(tilts[sample]))
            }),
            None => {
                forest.pull_upstream(heights.words_mut(), |height, receivers_height, _| height.max(receivers_height))
            }
        }
        heights
    }

    fn cut(&self, forest: &Forest, mut heights: CpuField, tilts: &CpuField) -> CpuField {
        let tilts = tilts.words();
        forest.push_downstream(heights.words_mut(), |height, donors_height, donor| {
            height.min(donors_height.saturating_sub(tilts[donor]))
        });
        heights
    }
}
