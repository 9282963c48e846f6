//! The levels of an erosion: the grid of each, the numbers that the settings come to on it, and its inputs.
//!
//! A level's samples are every second one of the next level's, starting at the first. Where a side does not divide
//! evenly, the last sample lies a little beyond the map, and takes the inputs of the map's edge.

use super::ErosionSettings;
use crate::raster::Pin;
use crate::raster::grid::{Raster, Scale, Size};
use crate::raster::passes::Passes;
use crate::raster::water::Rain;

/// The default valley size goes this many times into the map's longer side.
const VALLEYS_PER_SIDE: f64 = 8.0;
/// A valley's size in the cells of the coarsest level, roughly.
const CELLS_PER_VALLEY: f64 = 8.0;
/// No ground in working units reaches this far from 0. A map without a sea has its sea level this far down.
pub const MAX_HEIGHT: f32 = 2_097_152.0;
/// Rain is kept within this range, so that areas neither overflow nor become denormal.
const RAIN_RANGE: [f64; 2] = [1e-9, 1e6];
/// Ground is fully covered by sediment that is this share of a cell thick.
const COVER_THICKNESS: f64 = 0.05;
/// The levels that keep the large shapes. Those after them are too fine to change any.
const SHAPING_LEVELS: usize = 3;

#[derive(Clone, Copy)]
pub struct Level {
    /// It is 0 for the coarsest.
    pub index: usize,
    /// The number of finer levels.
    halvings_left: usize,
    pub size: Size,
    /// The cell's length, as a share of the coarsest level's.
    pub relative_cell: f32,
    /// The cell's area, as a share of the square of an eighth of the valley size.
    pub relative_area: f32,
    /// What a weight of rain counts for in an area.
    pub rain_unit: f32,
    /// The heaviest rain on the map, but at least 1.
    pub ample_rain: f32,
    /// The rise across one cell at the talus angle.
    pub max_rise: f32,
    /// One over the thickness of sediment that covers the ground fully.
    pub cover_per_sediment: f32,
    pub sea_level: f32,
    pub strength: f32,
    pub sediment: f32,
    seed: u64,
}

impl Level {
    /// The levels for a map, from the coarsest to the map's own.
    pub fn all(settings: &ErosionSettings, size: Size, cell: f64, scale: Scale, rain: &Rain) -> Vec<Self> {
        let longer_side = (size[0].max(size[1]) - 1) as f64 * cell;
        let valley_size = settings.valley_size.unwrap_or(longer_side / VALLEYS_PER_SIDE).min(longer_side);
        let valley_cell = (valley_size / CELLS_PER_VALLEY).max(cell);
        let halvings = libm::log2(valley_cell / cell).round() as usize;
        let sea_level = settings.sea_level.map_or(f32::MIN, |sea_level| scale.apply(sea_level));

        let level = |index: usize| {
            let halvings_left = halvings - index;
            let level_cell = cell * (1 << halvings_left) as f64;
            Self {
                index,
                halvings_left,
                size: size.map(|samples| (samples - 1).div_ceil(1 << halvings_left) + 1),
                relative_cell: 1.0 / (1 << index) as f32,
                relative_area: (level_cell * level_cell / (valley_cell * valley_cell)) as f32,
                rain_unit: rain.unit.clamp(RAIN_RANGE[0], RAIN_RANGE[1]) as f32,
                ample_rain: rain.heaviest().clamp(1.0, RAIN_RANGE[1]) as f32,
                max_rise: scale.length(level_cell * libm::tan(settings.talus_angle.to_radians())),
                cover_per_sediment: 1.0 / scale.length(level_cell * COVER_THICKNESS),
                sea_level: sea_level.clamp(-MAX_HEIGHT, MAX_HEIGHT),
                strength: snap_to_zero(settings.strength),
                sediment: snap_to_zero(settings.sediment * settings.strength.min(1.0)),
                seed: settings.seed,
            }
        };
        (0..=halvings).map(level).collect()
    }

    pub fn samples(&self) -> usize {
        self.size[0] * self.size[1]
    }

    pub fn keeps_shape(&self) -> bool {
        self.index < SHAPING_LEVELS
    }

    /// The coarsest level finds the rivers. The others only have to add a scale of detail to them.
    pub fn steps(&self) -> usize {
        match self.index {
            0 => 32,
            _ if self.keeps_shape() => 6,
            _ => 3,
        }
    }

    /// The Jacobi sweeps in a step. Each carries a change one sample up the rivers.
    pub fn sweeps(&self) -> usize {
        if self.index == 0 { 16 } else { 4 }
    }

    /// The seed of one use of random numbers on this level, by the finaliser of SplitMix64.
    pub fn seed(&self, purpose: Purpose) -> u32 {
        let purpose = match purpose {
            Purpose::Start => 0,
            Purpose::Rock => 1,
            Purpose::Finish => 2,
            Purpose::Step(step) => 3 + step,
        };
        let stream = (self.index << 8 | purpose) as u64 + 1;
        let mut hash = self.seed.wrapping_add(stream.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        hash = (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        hash = (hash ^ hash >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (hash >> 32) as u32
    }
}

/// What random numbers are for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Start,
    /// How easily the rock wears, which stays the same through a level's steps.
    Rock,
    Step(usize),
    Finish,
}

/// A tiny factor would make denormals of its products.
fn snap_to_zero(factor: f64) -> f32 {
    if factor < 1e-3 { 0.0 } else { factor as f32 }
}

/// The inputs, at the map's own resolution.
pub struct Sources {
    height: Raster,
    softness: Raster,
    rain_weights: Option<Raster>,
}

/// The inputs, on one level.
pub struct LevelInputs<Field> {
    pub height: Field,
    pub softness: Field,
    pub rain_weights: Option<Field>,
}

impl Sources {
    pub fn new(height: Raster, hardness: Pin, rain_weights: Option<Raster>, sea_level: f32) -> Self {
        let softness = Raster::from_fn(height.size, |column, row| {
            let hardness = match &hardness {
                Pin::Uniform(hardness) => *hardness,
                Pin::Varying(hardness) => hardness.at(column, row),
            };
            let is_land = height.at(column, row) > sea_level;
            if is_land { snap_to_zero(1.0 - f64::from(hardness).max(0.0)) } else { 0.0 }
        });
        Self { height, softness, rain_weights }
    }

    /// The inputs at a level's samples. The last level takes the rasters themselves, to save memory.
    pub fn upload<P: Passes>(&mut self, passes: &P, level: &Level) -> LevelInputs<P::Field> {
        let shift = level.halvings_left;
        let upload = |raster: &mut Raster| {
            passes.upload(match shift {
                0 => Raster { size: raster.size, values: std::mem::take(&mut raster.values) },
                _ => Raster::from_fn(level.size, |column, row| raster.at(column << shift, row << shift)),
            })
        };
        LevelInputs {
            height: upload(&mut self.height),
            softness: upload(&mut self.softness),
            rain_weights: self.rain_weights.as_mut().map(upload),
        }
    }
}
