//! Lets loose rock slide until no slope is much steeper than its angle of repose.
//!
//! One pass moves rock by only one cell, so a heap that is n cells wide would take n² passes to settle. This uses
//! multigrid V-cycles instead. On each level, a cycle does three things:
//!
//! 1. A few passes break up the cliffs, which a coarser level could not hold.
//! 2. A copy at half the resolution is settled, recursively, and the change that it finds is applied.
//! 3. A few more passes settle the detail.
//!
//! Ground that is gentle enough is gentle in the copy too, and so stays as it is.

use super::Progress;
use super::grid::{Raster, Scale, Size};
use super::passes::Passes;
use super::stencils::{Combine, Constant, Slump};
use super::taps::{Spacing, Taps};
use crate::error::Result;

const CYCLES: usize = 3;
/// The passes in each of steps 1 and 3 on the finest level. Each coarser one has twice as many.
const FINEST_PASSES: usize = 8;
const MAX_PASSES: usize = 192;
/// A level whose longer side has no more samples than this is the coarsest.
const COARSEST_SIDE: usize = 8;

pub fn slump(passes: &impl Passes, mut height: Raster, cell: f64, angle: f64, progress: Progress) -> Result<Raster> {
    let scale = Scale::normalize(&mut height);
    let finest = Level { size: height.size, max_rise: cell * libm::tan(angle.to_radians()), passes: FINEST_PASSES };
    let levels: Vec<Level> = std::iter::successors(Some(finest), Level::coarser).collect();
    let work_per_relaxation: usize = levels.iter().map(|level| level.passes * level.samples()).sum();
    let mut solver = Solver { passes, scale, progress, work_done: 0, total_work: CYCLES * 2 * work_per_relaxation };

    let mut ground = passes.upload(height.clone());
    for _ in 0..CYCLES {
        ground = solver.cycle(&levels, &ground)?;
        passes.wait()?;
    }
    let [mut settled] = passes.download([ground])?;
    mend_resampling(&height, &mut settled);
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
    fn samples(&self) -> usize {
        self.size[0] * self.size[1]
    }

    fn coarser(&self) -> Option<Self> {
        if self.size[0].max(self.size[1]) <= COARSEST_SIDE {
            return None;
        }
        let size = self.size.map(|samples| samples.div_ceil(2));
        Some(Self { size, max_rise: 2.0 * self.max_rise, passes: (2 * self.passes).min(MAX_PASSES) })
    }

    /// The filters that resample a field from this level to another.
    fn taps_to(&self, other: &Self) -> [Taps; 2] {
        [0, 1].map(|axis| Taps::catmull_rom(Spacing::stretched(self.size[axis], other.size[axis])))
    }
}

struct Solver<'a, P> {
    passes: &'a P,
    scale: Scale,
    progress: Progress<'a>,
    /// Work is counted in samples times passes.
    work_done: usize,
    total_work: usize,
}

impl<P: Passes> Solver<'_, P> {
    /// One V-cycle. The ground is on the first of the levels.
    fn cycle(&mut self, levels: &[Level], ground: &P::Field) -> Result<P::Field> {
        let passes = self.passes;
        let level = &levels[0];
        let mut ground = self.relax(level, ground)?;
        if let Some(coarser) = levels.get(1) {
            let before = passes.filter_both(&ground, &level.taps_to(coarser));
            let after = self.cycle(&levels[1..], &before)?;
            let [change] = passes.stencil(Combine::DIFFERENCE, [&after, &before]);
            [ground] = passes.stencil(Combine::SUM, [&ground, &passes.filter_both(&change, &coarser.taps_to(level))]);
        }
        self.relax(level, &ground)
    }

    /// Runs a level's passes.
    fn relax(&mut self, level: &Level, ground: &P::Field) -> Result<P::Field> {
        let passes = self.passes;
        let slump = Slump { max_rise: self.scale.length(level.max_rise), creep: 0.0 };
        let [all_loose] = passes.stencil(Constant { value: 1.0 }, [ground]);
        let [mut settled] = passes.stencil(slump, [ground, &all_loose]);
        for pass in 1..level.passes {
            (self.progress)((self.work_done + pass * level.samples()) as f64 / self.total_work as f64)?;
            [settled] = passes.stencil(slump, [&settled, &all_loose]);
        }
        self.work_done += level.passes * level.samples();
        Ok(settled)
    }
}

/// Cubic resampling overshoots a little, and keeps the volume only roughly. This brings the heights back into their
/// former range, and shrinks either the gains or the losses until the two are equal.
fn mend_resampling(before: &Raster, after: &mut Raster) {
    let [lowest, highest] = before.range();
    after.update(|height| height.clamp(lowest, highest));

    let mut gained = 0.0;
    let mut lost = 0.0;
    for (&before, &after) in before.values.iter().zip(&after.values) {
        let change = f64::from(after - before);
        gained += change.max(0.0);
        lost += (-change).max(0.0);
    }
    let moved = gained.min(lost);
    for (&before, after) in before.values.iter().zip(&mut after.values) {
        if *after != before {
            let share = moved / if *after > before { gained } else { lost };
            *after = before + (*after - before) * share as f32;
        }
    }
}
