//! The state of an erosion on one level, and the passes that advance it. `mod.rs` defines the terms.

use super::drainage::{ApplyFixedPoint, FixedPoint, Tilt};
use super::incision::{Incise, Relaxation, RiverLaw};
use super::level::{Level, LevelInputs, Purpose, Sources};
use super::sediment::{Channel, Settle, Spread};
use super::shape::{KeepShape, Refine, SeaSurface, Steepness};
use crate::error::Result;
use crate::raster::blur::Blur;
use crate::raster::passes::Passes;
use crate::raster::stencils::{Combine, Constant, Quotient, RandomReceivers, Slump, WholeWeights};
use crate::raster::taps::{Spacing, Taps};

/// The standard deviations of blurs, in cells.
const STEEPNESS_BLUR: f64 = 2.0;
const CATCHMENT_BLUR: f64 = 1.0;
const SHAPE_BLUR: f64 = 4.0;

/// The least slope that rivers are given, as a share of the slope that they work towards. It shrinks as the rivers
/// settle, so that only dams are cut.
const FIRST_TILT: f32 = 0.5;
const STEP_TILT: f32 = 0.2;
const FINAL_TILT: f32 = 0.1;
/// The share of each hollow's depth that is filled at the start. The rest is drained by cutting its rim.
const FILLED_SHARE: f32 = 0.3;

const SPREADS_PER_STEP: usize = 2;
const SLUMPS_PER_STEP: usize = 2;
const CREEP: f32 = 0.015;

pub struct Simulation<'a, P: Passes> {
    passes: &'a P,
    level: Level,
    inputs: LevelInputs<P::Field>,
    ground: P::Field,
    sediment: P::Field,
    /// The rise across one cell of the coarsest level.
    steepness: P::Field,
    /// The mean steepness of the land that drains through each place. It stands for the debris that rivers bring.
    catchment_steepness: P::Field,
    /// The ground as it was when the level began, on levels that keep the shape.
    goal: Option<P::Field>,
}

/// Where the water goes in one step.
struct Drainage<P: Passes> {
    routes: P::Routes,
    area: P::Field,
}

impl<'a, P: Passes> Simulation<'a, P> {
    /// Starts on the coarsest level, with ground that drains everywhere.
    pub fn start(passes: &'a P, level: Level, inputs: LevelInputs<P::Field>) -> Self {
        let [ground] = passes.stencil(SeaSurface { sea_level: level.sea_level }, [&inputs.height]);
        let [sediment] = passes.stencil(Constant { value: 0.0 }, [&ground]);
        let [slope] = passes.stencil(Steepness { max_rise: level.max_rise }, [&ground, &inputs.softness]);
        let steepness = Blur::new(level.size, STEEPNESS_BLUR).apply(passes, &slope);
        // This level has no sediment, so nothing depends on the catchments yet.
        let catchment_steepness = slope;
        let mut simulation =
            Self { passes, level, inputs, ground, sediment, steepness, catchment_steepness, goal: None };

        let drainage = simulation.drain(Purpose::Start);
        let tilts = simulation.tilts(&drainage, FIRST_TILT);
        simulation.fill(&drainage, &tilts, FILLED_SHARE);
        simulation.cut(&drainage, &tilts);
        simulation.remember_goal();
        simulation
    }

    /// Moves on to the next level.
    pub fn refine(mut self, level: Level, sources: &mut Sources) -> Result<Self> {
        let passes = self.passes;
        if self.level.index == 0 {
            self.measure_catchments();
        }
        passes.free_spare_memory();

        let spacing =
            |axis: usize| Spacing { inputs: self.level.size[axis], outputs: level.size[axis], start: 0.0, stride: 0.5 };
        let cubic = [0, 1].map(|axis| Taps::catmull_rom(spacing(axis)));
        let linear = [0, 1].map(|axis| Taps::linear(spacing(axis)));
        let inputs = sources.upload(passes, &level);
        let [ground, sediment] = passes.stencil(
            Refine::new(&level),
            [
                &passes.filter_both(&self.ground, &cubic),
                &passes.filter_both(&self.sediment, &cubic),
                &passes.filter_both(&self.inputs.height, &cubic),
                &inputs.height,
                &inputs.softness,
            ],
        );
        let steepness = passes.filter_both(&self.steepness, &linear);
        let catchment_steepness = passes.filter_both(&self.catchment_steepness, &linear);

        let mut finer = Self { passes, level, inputs, ground, sediment, steepness, catchment_steepness, goal: None };
        drop(self);
        passes.wait()?;
        passes.free_spare_memory();
        finer.remember_goal();
        Ok(finer)
    }

    pub fn step(&mut self, step: usize) {
        if step > 0 {
            self.keep_shape();
        }
        let drainage = self.drain(Purpose::Step(step));
        // Refining leaves dams in narrow valleys, and the coarsest level's rivers still change their courses.
        if step == 0 || self.level.index == 0 {
            self.cut(&drainage, &self.tilts(&drainage, STEP_TILT));
        }
        self.incise_and_deposit(drainage);
        self.spread_sediment();
        self.slump();
    }

    /// Gives the rivers their channels, and removes the last hollows. It gives the ground, the input and the sediment.
    pub fn finish(mut self) -> [P::Field; 3] {
        let drainage = self.drain(Purpose::Finish);
        let fields = [&self.ground, &drainage.area, &self.steepness, &self.sediment, &self.inputs.softness];
        [self.ground] = self.passes.stencil(Channel::new(&self.level), fields);
        let tilts = self.tilts(&drainage, FINAL_TILT);
        self.cut(&drainage, &tilts);
        // Hard rock and the coast resist the cut, so what they still dam is filled.
        self.fill(&drainage, &tilts, 1.0);
        [self.ground, self.inputs.height, self.sediment]
    }

    fn drain(&self, purpose: Purpose) -> Drainage<P> {
        let choose = RandomReceivers { seed: self.level.seed(purpose), sea_level: self.level.sea_level };
        let [receivers] = self.passes.stencil(choose, [&self.ground]);
        let routes = self.passes.connect_basins(&self.ground, receivers);
        let area = self.passes.accumulate(&routes, self.inputs.rain_weights.as_ref(), self.level.rain_unit);
        Drainage { routes, area }
    }

    fn tilts(&self, drainage: &Drainage<P>, share: f32) -> P::Field {
        let level = &self.level;
        // A drier river needs a steeper tilt, and so would be cut deeper. To avoid that, tilts assume ample rain.
        let is_ample = self.inputs.rain_weights.is_none() && level.rain_unit >= 1.0;
        let ample_area = (!is_ample).then(|| self.passes.accumulate(&drainage.routes, None, level.ample_rain));
        let area = ample_area.as_ref().unwrap_or(&drainage.area);

        let tilt = Tilt { rise_per_steepness: share * level.relative_cell, relative_area: level.relative_area };
        let [tilts] = self.passes.stencil(tilt, [P::receivers(&drainage.routes), area, &self.steepness]);
        tilts
    }

    fn cut(&mut self, drainage: &Drainage<P>, tilts: &P::Field) {
        let [heights] = self.passes.stencil(FixedPoint::default(), [&self.ground]);
        self.move_towards(&self.passes.cut(&drainage.routes, heights, tilts), 1.0);
    }

    fn fill(&mut self, drainage: &Drainage<P>, tilts: &P::Field, share: f32) {
        let [heights] = self.passes.stencil(FixedPoint::default(), [&self.ground]);
        self.move_towards(&self.passes.fill(&drainage.routes, heights, Some(tilts)), share);
    }

    fn move_towards(&mut self, fixed_point_heights: &P::Field, share: f32) {
        let apply = ApplyFixedPoint { share, sea_level: self.level.sea_level };
        let fields = [&self.ground, fixed_point_heights, &self.inputs.height, &self.inputs.softness];
        [self.ground] = self.passes.stencil(apply, fields);
    }

    fn incise_and_deposit(&mut self, Drainage { routes, area }: Drainage<P>) {
        let passes = self.passes;
        let softness = &self.inputs.softness;
        let receivers = P::into_receivers(routes);
        let fields = [&area, &self.steepness, &self.catchment_steepness, &self.sediment, softness];
        let [graded_rise, supply] = passes.stencil(RiverLaw::new(&self.level), fields);
        let fields = [&self.ground, &receivers, &area, &graded_rise, softness];
        let [offset, pull] = passes.stencil(Relaxation::new(&self.level), fields);
        drop((area, graded_rise));

        let [mut incised] = passes.stencil(Incise::default(), [&self.ground, &receivers, &offset, &pull]);
        for _ in 1..self.level.sweeps() {
            [incised] = passes.stencil(Incise::default(), [&incised, &receivers, &offset, &pull]);
        }
        drop((offset, pull));
        let fields = [&incised, &self.ground, &self.sediment, &supply];
        [self.ground, self.sediment] = passes.stencil(Settle::default(), fields);
    }

    fn spread_sediment(&mut self) {
        if self.level.index == 0 || self.level.sediment == 0.0 {
            return;
        }
        for _ in 0..SPREADS_PER_STEP {
            let fields = [&self.ground, &self.sediment, &self.catchment_steepness, &self.inputs.softness];
            [self.ground, self.sediment] = self.passes.stencil(Spread::new(&self.level), fields);
        }
    }

    fn slump(&mut self) {
        let slump = Slump { max_rise: self.level.max_rise, creep: CREEP };
        for _ in 0..SLUMPS_PER_STEP {
            [self.ground] = self.passes.stencil(slump, [&self.ground, &self.inputs.softness]);
        }
    }

    fn remember_goal(&mut self) {
        if self.level.keeps_shape() {
            // The ground is at or above the sea's surface already, so this is a copy.
            let [goal] = self.passes.stencil(SeaSurface { sea_level: self.level.sea_level }, [&self.ground]);
            self.goal = Some(goal);
        }
    }

    /// Gives back a part of what whole hills have lost, as uplift would, and leaves their valleys.
    fn keep_shape(&mut self) {
        let Some(goal) = &self.goal else { return };
        let [loss] = self.passes.stencil(Combine::DIFFERENCE, [goal, &self.ground]);
        let broad_loss = Blur::new(self.level.size, SHAPE_BLUR).apply(self.passes, &loss);
        let fields = [&self.ground, &broad_loss, &self.inputs.softness];
        [self.ground] = self.passes.stencil(KeepShape::new(&self.level), fields);
    }

    /// Averages the steepness over each catchment. Blurring both sums lets a river speak for the land beside it.
    fn measure_catchments(&mut self) {
        let passes = self.passes;
        let Drainage { routes, .. } = self.drain(Purpose::Finish);
        let [weights] = passes.stencil(WholeWeights::default(), [&self.steepness]);
        let blur = Blur::new(self.level.size, CATCHMENT_BLUR);
        let total = blur.apply(passes, &passes.accumulate(&routes, Some(&weights), 1.0));
        let count = blur.apply(passes, &passes.accumulate(&routes, None, 1.0));
        [self.catchment_steepness] = passes.stencil(Quotient::default(), [&total, &count]);
    }
}
