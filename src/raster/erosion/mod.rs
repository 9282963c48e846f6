//! Erosion by rivers, with sediment and slumping. `docs/erosion.md` defines the method, and golden values pin it.
//!
//! Rivers follow the stream power law (Braun and Willett, 2013), which is solved from coarse to fine (Schott and
//! others, 2024). Each *level* has twice the resolution of the one before, and the last is the map's own. Nothing on a
//! level depends on the levels after it, so a finer map is the same run with one more level.
//!
//! | term | meaning |
//! |---|---|
//! | ground | the height of the surface, in the working units of [`Scale`] |
//! | sediment | the thickness of the loose layer at the top of the ground |
//! | softness | one less the hardness. It is 0 in the sea. Ground of softness 0 never changes |
//! | steepness | how steep the input is around a sample. It sets the slopes that rivers work towards |
//! | area | the samples that drain through a sample, each counted by its rain |
//!
//! `level` lays the levels out, and `simulation` runs the passes on one of them. The other files hold the stencils.

mod drainage;
mod incision;
mod level;
mod sediment;
mod shape;
mod simulation;

use super::grid::{Raster, Scale};
use super::passes::Passes;
use super::water::Rain;
use super::{Pin, Progress};
use crate::error::Result;
use level::{Level, Sources};
use rayon::prelude::*;
use simulation::Simulation;

/// From this strength on, the result is all the simulation's. Below it, the result fades to the input.
const FULL_EFFECT_STRENGTH: f64 = 0.5;

/// The settings of the `erode` node. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErosionSettings {
    /// From 0 to 4.
    pub strength: f64,
    /// Without one, it suits the map's size.
    pub valley_size: Option<f64>,
    /// In degrees.
    pub talus_angle: f64,
    /// From 0 to 4.
    pub sediment: f64,
    pub sea_level: Option<f64>,
    /// The graph's seed and the node's, mixed in any way that keeps different pairs apart.
    pub seed: u64,
}

pub struct Inputs {
    pub height: Raster,
    pub hardness: Pin,
    pub rain: Pin,
}

/// The height, the wear and the deposit.
pub fn erode(
    passes: &impl Passes,
    settings: &ErosionSettings,
    cell: f64,
    Inputs { mut height, hardness, rain }: Inputs,
    progress: Progress,
) -> Result<[Raster; 3]> {
    if settings.strength == 0.0 {
        let nothing = Raster::filled(height.size, 0.0);
        return Ok([height, nothing.clone(), nothing]);
    }
    let scale = Scale::normalize(&mut height);
    let rain = Rain::new(rain);
    let levels = Level::all(settings, height.size, cell, scale, &rain);
    let sea_level = levels[0].sea_level;
    let mut sources = Sources::new(height, hardness, rain.weights, sea_level);

    // Refining and finishing together count as one more step on each level.
    let total_work: usize = levels.iter().map(|level| (level.steps() + 1) * level.samples()).sum();
    let mut work_done = 0;
    let mut simulation = Simulation::start(passes, levels[0], sources.upload(passes, &levels[0]));
    for level in &levels {
        if level.index > 0 {
            simulation = simulation.refine(*level, &mut sources)?;
        }
        for step in 0..level.steps() {
            simulation.step(step);
            // A GPU runs behind the host. This keeps it near enough for progress and cancelling to mean something.
            if step == level.steps() / 2 {
                passes.wait()?;
            }
            work_done += level.samples();
            progress(work_done as f64 / total_work as f64)?;
        }
        work_done += level.samples();
    }
    let effect = (settings.strength / FULL_EFFECT_STRENGTH).min(1.0) as f32;
    Ok(outputs(passes.download(simulation.finish())?, effect, sea_level, scale))
}

/// Turns the ground, the input and the sediment into the height, the wear and the deposit, each in the same memory.
fn outputs(mut rasters: [Raster; 3], effect: f32, sea_level: f32, scale: Scale) -> [Raster; 3] {
    let [grounds, inputs, sediments] = &mut rasters;
    (&mut grounds.values, &mut inputs.values, &mut sediments.values).into_par_iter().for_each(
        |(ground, input, sediment)| {
            // The simulation sees the sea's surface, and not its floor.
            let effect = if *input > sea_level { effect } else { 0.0 };
            let height = if effect == 1.0 { *ground } else { *input + (*ground - *input) * effect };
            let deposit = *sediment * effect;
            let wear = (*input - height + deposit).max(0.0);
            *ground = scale.undo(height);
            *input = scale.undo(wear);
            *sediment = scale.undo(deposit);
        },
    );
    rasters
}
