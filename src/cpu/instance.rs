//! Instances: plans together with their params and seed.
//!
//! Making an instance runs the plan's uniform stage, whose steps depend on no coordinate. The GPU back end takes its
//! uniforms from here too.

use super::arena::Arena;
use super::gather::GatherIndices;
use super::kernels::run_stage;
use crate::noise::Octave;
use crate::plan::{BoundTables, DensityPlans, Plan, Stage};
use crate::program::Inputs;
use crate::simd::{Packet, Target};
use std::ops::Range;
use std::sync::Arc;

/// A plan with its params and seed. It is cheap to clone.
#[derive(Clone)]
pub struct PlanInstance {
    pub plan: Arc<Plan>,
    pub target: Target,
    /// The value of every slot of [`Stage::Uniform`].
    pub uniforms: Arc<[f32]>,
    /// The octaves of all the plan's noise steps. Each step names a range of them.
    pub octaves: Arc<[Octave]>,
    pub tables: Arc<BoundTables>,
}

impl PlanInstance {
    pub fn new(plan: &Arc<Plan>, inputs: &Inputs, target: Target) -> Self {
        let schedule = &plan.schedule;
        let bindings = plan.bind(inputs);

        // The bindings fill only the uniform stage's inputs. Running that stage for one packet fills its other slots.
        let mut arena = Arena::new(schedule, &bindings.uniforms, [0; 3], 0);
        let mut batch = GatherIndices::default();
        batch.set_independent(0..1);
        run_stage(schedule, Stage::Uniform, target, &bindings.octaves, &bindings.tables, &batch, &mut arena);
        let uniform_slots = &arena.packets[..schedule.slot_counts[Stage::Uniform]];
        let uniforms = uniform_slots.iter().map(|Packet(lanes)| lanes[0]).collect();

        Self { plan: plan.clone(), target, uniforms, octaves: bindings.octaves.into(), tables: bindings.tables.into() }
    }
}

/// An instance of each of the [`DensityPlans`].
#[derive(Clone)]
pub struct DensityInstances {
    /// Evaluates the roots, of which the density is the first, and then the steps that have column ranges.
    pub values: PlanInstance,
    /// Bounds the density over boxes whose column ranges have been measured.
    pub block_bounds: PlanInstance,
    /// Bounds the density over any box, less tightly.
    pub box_bounds: PlanInstance,
    pub root_count: usize,
}

impl DensityInstances {
    /// The output of `values` that is the density.
    pub(super) const DENSITY_OUTPUT: usize = 0;

    pub fn new(plans: &DensityPlans, inputs: &Inputs, target: Target) -> Self {
        Self {
            values: PlanInstance::new(&plans.values, inputs, target),
            block_bounds: PlanInstance::new(&plans.block_bounds, inputs, target),
            box_bounds: PlanInstance::new(&plans.box_bounds, inputs, target),
            root_count: plans.root_count,
        }
    }

    /// The outputs of `values` whose min and max over some columns are the column ranges of `block_bounds`, in order.
    pub(super) fn column_range_outputs(&self) -> Range<usize> {
        self.root_count..self.values.plan.schedule.outputs.len()
    }
}
