//! Splits the search for a top surface into dispatches that a driver will run in full.
//!
//! In `shaders/jobs/search.wgsl`, each pixel descends through a list of *heights*. One *move* bounds the density over a
//! stride of them, and may then evaluate the shortest stride height by height. Most drivers can make all of a pixel's
//! moves in one dispatch. One that caps loops, as `probes.rs` describes, needs several.

use super::device::Gpu;
use super::probes::MAX_SAFE_ITERATIONS;
use crate::constants::{BISECTIONS, MIN_SEARCH_STRIDE};
use crate::error::Result;
use crate::plan::{DensityPlans, Stage};

/// The stages that a dispatch runs once for each pixel.
const COLUMN_STAGES: [Stage; 3] = [Stage::X, Stage::Z, Stage::Column];
/// The stages that run again for each height, or for each stride.
const HEIGHT_STAGES: [Stage; 2] = [Stage::Y, Stage::Sample];
/// An allowance for the iterations of the search's own loops, for each time that they run a plan.
const OWN_ITERATIONS: usize = 2;
/// The number of heights that `refine` evaluates: both ends, and then each middle.
const REFINING_PROBES: usize = BISECTIONS as usize + 2;
/// The fewest heights that a search's cost is estimated for, since even the shortest search is refined.
const MIN_COSTED_HEIGHTS: usize = 16;

pub struct SearchDispatches {
    /// `descend`, as often as is needed, and then `refine`.
    pub entry_points: Vec<&'static str>,
    /// The most moves in one dispatch of `descend`.
    pub max_moves: usize,
    /// An estimate of the arithmetic operations for one pixel, if bounds prove nothing and each height is evaluated.
    pub cost_per_pixel: usize,
}

impl SearchDispatches {
    /// It fails if the driver would cut even a single move short.
    pub fn new(gpu: &Gpu, plans: &DensityPlans, height_count: usize) -> Result<Self> {
        let values = &plans.values.schedule;
        let bounds = &plans.block_bounds.schedule;

        // Count the loop iterations of each part of the search.
        let per_dispatch = values.max_loop_iterations(&COLUMN_STAGES)
            + bounds.max_loop_iterations(&COLUMN_STAGES)
            + 2 * values.outputs.len();
        let per_value = values.max_loop_iterations(&HEIGHT_STAGES) + OWN_ITERATIONS;
        let per_bound = bounds.max_loop_iterations(&HEIGHT_STAGES) + OWN_ITERATIONS;
        let per_move = per_bound + MIN_SEARCH_STRIDE * per_value;
        gpu.check_iterations(per_dispatch + per_move.max(REFINING_PROBES * per_value))?;

        // A move either passes a stride or halves it, and only passing one doubles it. So at least half of them pass.
        let total_moves = 2 * height_count.div_ceil(MIN_SEARCH_STRIDE);
        let fits_one_dispatch = gpu.check_iterations(per_dispatch + total_moves * per_move).is_ok();
        let max_moves = if fits_one_dispatch {
            total_moves
        } else {
            (MAX_SAFE_ITERATIONS.saturating_sub(per_dispatch) / per_move).clamp(1, total_moves)
        };
        let mut entry_points = vec!["descend"; total_moves.div_ceil(max_moves)];
        entry_points.push("refine");

        let column_cost = values.cost(&COLUMN_STAGES) + bounds.cost(&COLUMN_STAGES);
        let height_cost = values.cost(&HEIGHT_STAGES) + bounds.cost(&HEIGHT_STAGES) / MIN_SEARCH_STRIDE;
        let cost_per_pixel = column_cost * entry_points.len() + height_cost * height_count.max(MIN_COSTED_HEIGHTS);
        Ok(Self { entry_points, max_moves, cost_per_pixel })
    }
}
