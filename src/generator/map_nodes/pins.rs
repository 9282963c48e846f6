//! Evaluates a map node's *pins*, the steps that it takes as input, at each sample of the extent.

use crate::cpu::{self, PlanInstance};
use crate::error::{Error, Result};
use crate::generator::bands::fill_in_bands;
use crate::grid::MapGrid;
use crate::plan::Plan;
use crate::program::{Axes, Inputs, Program, StepId};
use crate::raster::{Pin, Progress, Raster};
use crate::reference::Evaluator;
use crate::simd::{Target, sanitized};
use glam::DVec3;
use std::sync::Arc;

/// The rows that each thread samples between two reports of progress.
const ROWS_PER_THREAD: usize = 256;

pub struct PinSampler<'a> {
    pub program: &'a Arc<Program>,
    /// They must hold the maps that the pins read.
    pub inputs: &'a Inputs,
    pub grid: MapGrid,
    pub target: Target,
}

impl PinSampler<'_> {
    /// A step's value at each sample, or its one value if it is the same everywhere.
    pub fn pin(&self, step: StepId, progress: Progress) -> Result<Pin> {
        if self.program.step(step).axes != Axes::NONE {
            return Ok(Pin::Varying(self.raster(step, progress)?));
        }
        let value = Evaluator::new(self.program, self.inputs, &[step]).evaluate(DVec3::ZERO).value(step);
        Ok(Pin::Uniform(sanitized(value)))
    }

    /// A step's value at each sample.
    pub fn raster(&self, step: StepId, progress: Progress) -> Result<Raster> {
        let Ok(mut values) = bytemuck::try_zeroed_vec::<f32>(self.grid.pixels()) else {
            return Err(Error::Input("the extent's samples do not fit in memory; make its `cell` larger".into()));
        };
        let plan = Arc::new(Plan::values(self.program, &[step]));
        let instance = PlanInstance::new(&plan, self.inputs, self.target);

        let [columns, rows] = self.grid.size;
        let rows_per_part = ROWS_PER_THREAD * rayon::current_num_threads();
        for (part, values) in values.chunks_mut(rows_per_part * columns).enumerate() {
            let first_row = part * rows_per_part;
            progress(first_row as f64 / rows as f64)?;
            let window = self.grid.rows(first_row..first_row + values.len() / columns);
            fill_in_bands(&window, values, |band, values| cpu::map(&instance, band, values));
        }
        Ok(Raster { size: self.grid.size, values })
    }
}
