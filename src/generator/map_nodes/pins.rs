//! Evaluates a map node's *pins*, the steps that it takes as input, on a grid or at some points.

use crate::cpu::{self, Interpreter, PlanInstance};
use crate::error::Result;
use crate::generator::bands::fill_in_bands;
use crate::grid::MapGrid;
use crate::plan::Plan;
use crate::program::{Axes, Inputs, Program, StepId};
use crate::raster::{Pin, Progress, Raster};
use crate::reference::Evaluator;
use crate::simd::{Target, sanitized};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use std::sync::Arc;

/// The rows that each thread samples between two reports of progress.
const ROWS_PER_THREAD: usize = 256;

pub struct PinSampler<'a> {
    pub program: &'a Arc<Program>,
    /// They must hold the maps that the pins read.
    pub inputs: &'a Inputs,
    pub target: Target,
}

impl PinSampler<'_> {
    /// A step's value at each sample, or its one value if it is the same everywhere.
    pub fn pin(&self, step: StepId, grid: &MapGrid, progress: Progress) -> Result<Pin> {
        if self.program.step(step).axes != Axes::NONE {
            return Ok(Pin::Varying(self.raster(step, grid, progress)?));
        }
        let value = Evaluator::new(self.program, self.inputs, &[step]).evaluate(DVec3::ZERO).value(step);
        Ok(Pin::Uniform(sanitized(value)))
    }

    /// A step's value at each sample.
    pub fn raster(&self, step: StepId, grid: &MapGrid, progress: Progress) -> Result<Raster> {
        let mut values = vec![0.0; grid.pixels()];
        let instance = self.instance(step);

        let [columns, rows] = grid.size;
        let rows_per_part = ROWS_PER_THREAD * rayon::current_num_threads();
        for (part, values) in values.chunks_mut(rows_per_part * columns).enumerate() {
            let first_row = part * rows_per_part;
            progress(first_row as f64 / rows as f64)?;
            let window = grid.rows(first_row..first_row + values.len() / columns);
            fill_in_bands(&window, &mut [values], |band, layers| {
                cpu::map(&instance, band, layers);
                Ok(())
            })?;
        }
        Ok(Raster { size: grid.size, values })
    }

    /// A step's value at each x and z.
    pub fn at_points(&self, step: StepId, points: &[DVec2]) -> Vec<f32> {
        let instance = self.instance(step);
        let mut values = vec![0.0; points.len()];
        let batches = points.par_chunks(Interpreter::BATCH_LANES).zip(values.par_chunks_mut(Interpreter::BATCH_LANES));
        batches.for_each_init(
            || Interpreter::for_scattered(&instance),
            |interpreter, (points, values)| {
                let points: Vec<DVec3> = points.iter().map(|point| DVec3::new(point.x, 0.0, point.y)).collect();
                interpreter.eval_points(&points, values);
            },
        );
        values
    }

    fn instance(&self, step: StepId) -> PlanInstance {
        PlanInstance::new(&Arc::new(Plan::values(self.program, &[step])), self.inputs, self.target)
    }
}
