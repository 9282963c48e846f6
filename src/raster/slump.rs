//! Lets loose rock slide until no slope is much steeper than its angle of repose.
//!
//! One pass moves rock by only one cell, so a heap that is n cells wide would take n² passes to settle. This is a
//! multigrid cycle instead. It first settles a copy at half the resolution, recursively, and applies the change that
//! it finds there. A few passes then settle the detail. Ground that is gentle enough is gentle in the copy too, and so
//! stays as it is.

use super::Progress;
use super::grid::{Raster, Scale, Size};
use super::passes::Passes;
use super::stencils::{Combine, Constant, Slump};
use super::taps::{Spacing, Taps};
use crate::error::Result;

/// The passes on the finest level. Each coarser one has a quarter of the samples, and twice the passes.
const FINEST_PASSES: usize = 24;
const MAX_PASSES: usize = 192;
/// A level whose longer side has no more samples than this is the coarsest.
const COARSEST_SIDE: usize = 8;

pub fn slump(passes: &impl Passes, mut height: Raster, cell: f64, angle: f64, progress: Progress) -> Result<Raster> {
    let scale = Scale::normalize(&mut height);
    let size = height.size;
    let level = Level { size, max_rise: cell * libm::tan(angle.to_radians()), passes: FINEST_PASSES };
    let settled = level.settle(passes, &passes.upload(height.clone()), scale, progress, 1.0)?;
    let [mut settled] = passes.download([settled])?;
    keep_volume(&height, &mut settled);
    settled.update(|value| scale.undo(value));
    Ok(settled)
}

struct Level {
    size: Size,
    /// The most that stable ground rises from one sample to the next, in metres.
    max_rise: f64,
    passes: usize,
}

impl Level {
    /// `fraction_done` is the job's progress once this level has settled.
    fn settle<P: Passes>(
        &self,
        passes: &P,
        ground: &P::Field,
        scale: Scale,
        progress: Progress,
        fraction_done: f64,
    ) -> Result<P::Field> {
        let mut corrected = None;
        if self.size[0].max(self.size[1]) > COARSEST_SIDE {
            let coarser = self.coarser();
            let shrink = [0, 1].map(|axis| Taps::area(Spacing::stretched(self.size[axis], coarser.size[axis])));
            let enlarge = [0, 1].map(|axis| Taps::linear(Spacing::stretched(coarser.size[axis], self.size[axis])));
            let before = passes.filter_both(ground, &shrink);
            let after = coarser.settle(passes, &before, scale, progress, fraction_done / 2.0)?;
            let [change] = passes.stencil(Combine::DIFFERENCE, [&after, &before]);
            let [sum] = passes.stencil(Combine::SUM, [ground, &passes.filter_both(&change, &enlarge)]);
            corrected = Some(sum);
        }

        let [all_loose] = passes.stencil(Constant { value: 1.0 }, [ground]);
        let slump = Slump { max_rise: scale.length(self.max_rise), creep: 0.0 };
        let [mut settled] = passes.stencil(slump, [corrected.as_ref().unwrap_or(ground), &all_loose]);
        for pass in 1..self.passes {
            [settled] = passes.stencil(slump, [&settled, &all_loose]);
            progress(fraction_done * (0.5 + 0.5 * pass as f64 / self.passes as f64))?;
        }
        passes.submit();
        Ok(settled)
    }

    fn coarser(&self) -> Self {
        let passes = (2 * self.passes).min(MAX_PASSES);
        Self { size: self.size.map(|samples| samples.div_ceil(2)), max_rise: 2.0 * self.max_rise, passes }
    }
}

/// Scales what was gained so that it equals what was lost. Resampling between levels keeps the volume only roughly.
fn keep_volume(before: &Raster, after: &mut Raster) {
    let mut gained = 0.0;
    let mut lost = 0.0;
    for (&before, &after) in before.values.iter().zip(&after.values) {
        let change = f64::from(after - before);
        gained += change.max(0.0);
        lost += (-change).max(0.0);
    }
    for (&before, after) in before.values.iter().zip(&mut after.values) {
        if *after > before {
            *after = before + (*after - before) * (lost / gained) as f32;
        }
    }
}
