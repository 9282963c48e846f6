//! What small programs compile to.

use super::*;
use crate::program::testing::ProgramBuilder;
use crate::program::{Basic, Expr, Function, Op};

/// The operations that a stage runs, in order.
fn operations(plan: &Plan, stage: Stage) -> Vec<Op<Kernel>> {
    plan.schedule.instructions[stage].iter().map(|&id| plan.schedule.step(id).op.clone()).collect()
}

/// The locations of the values that a stage computes, in order.
fn locations(plan: &Plan, stage: Stage) -> Vec<Location> {
    plan.schedule.instructions[stage].iter().map(|id| plan.schedule.locations[id.index()]).collect()
}

fn calls(plan: &Plan, kernel: Kernel) -> bool {
    plan.schedule.kernels(&Stage::VARYING).any(|called| *called == kernel)
}

#[test]
fn steps_are_sorted_into_stages_by_their_axes() {
    let builder = ProgramBuilder::default();
    let [x, y, z] = builder.position();
    let density = y - x.abs() * z;

    let plan = Plan::values(&builder.build(), &[density.id]);

    assert_eq!(operations(&plan, Stage::X), [Op::Basic(Basic::Abs)]);
    assert_eq!(operations(&plan, Stage::Y), []);
    assert_eq!(operations(&plan, Stage::Z), []);
    assert_eq!(operations(&plan, Stage::Column), [Op::Basic(Basic::Mul)]);
    assert_eq!(operations(&plan, Stage::Sample), [Op::Basic(Basic::Sub)]);
}

#[test]
fn only_a_value_that_outlives_its_stage_gets_a_slot() {
    let builder = ProgramBuilder::default();
    let [x, y, _] = builder.position();
    let ridge = -(x.abs().sqrt() * 3.0);
    let density = y + ridge;

    let plan = Plan::values(&builder.build(), &[density.id]);

    let abs = Location::Register(0);
    let sqrt = Location::Register(1);
    // Nothing reads the `abs` any more, so its register is free again.
    let product = Location::Register(0);
    // Slots 0 and 1 hold the high and low part of x.
    let negation = Location::Slot(Stage::X, 2);
    assert_eq!(locations(&plan, Stage::X), [abs, sqrt, product, negation]);
    assert_eq!(plan.schedule.slot_counts[Stage::X], 3);
    assert_eq!(plan.schedule.register_count, 2);
}

#[test]
fn subtracting_a_far_position_takes_double_floats() {
    let builder = ProgramBuilder::default();
    let [x, _, _] = builder.position();
    let from_near = x - 10.0;
    let from_far = x - 10_000_000.0;
    let program = builder.build();

    let near_plan = Plan::values(&program, &[from_near.id]);
    let far_plan = Plan::values(&program, &[from_far.id]);

    assert_eq!(operations(&near_plan, Stage::X), [Op::Basic(Basic::Sub)]);
    assert!(calls(&far_plan, Kernel::TwoSumError));
}

#[test]
fn a_position_is_scaled_in_double_float_only_on_its_way_into_noise() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let scaled = x * 0.01;
    let noise = builder.noise(0.0, scaled, z);
    let program = builder.build();

    let scaled_plan = Plan::values(&program, &[scaled.id]);
    let noise_plan = Plan::values(&program, &[noise.id]);

    assert!(!calls(&scaled_plan, Kernel::ProductLow));
    assert!(calls(&noise_plan, Kernel::ProductLow));
}

#[test]
fn the_bounds_of_a_negation_swap_the_ends_of_the_box() {
    let builder = ProgramBuilder::default();
    let [_, y, _] = builder.position();
    let depth = -y;

    let schedule = Plan::bounds(&builder.build(), depth.id).schedule;

    let [min, max] = schedule.outputs[..] else { panic!("a plan of bounds has two outputs") };
    let argument_of = |id| schedule.step(schedule.step(id).args[0]).op.clone();
    let y_at = |end| Op::Intrinsic(Kernel::Input(Input::Coordinate { axis: 1, end, part: Part::High }));
    assert_eq!(argument_of(min), y_at(End::Max));
    assert_eq!(argument_of(max), y_at(End::Min));
}

#[test]
fn a_block_s_bounds_take_the_measured_range_of_the_height() {
    let builder = ProgramBuilder::default();
    let [x, y, z] = builder.position();
    let height = builder.noise(0.0, x, z) * 40.0;
    let density = y - height;

    let plans = DensityPlans::new(&builder.build(), &[density.id]);

    assert_eq!(plans.block_bounds.column_ranges(), [height.id]);
    assert_eq!(operations(&plans.block_bounds, Stage::Column), []);
    // The plan of values computes the height as a second output, so that it can be measured.
    assert_eq!(plans.root_count, 1);
    assert_eq!(plans.values.schedule.outputs.len(), 2);
}

#[test]
fn uniform_steps_are_evaluated_when_a_plan_is_bound() {
    let builder = ProgramBuilder::default();
    let [_, y, _] = builder.position();
    let density = y * (builder.param() + 1.0);
    let plan = Plan::values(&builder.build(), &[density.id]);

    let bindings = plan.bind(&Inputs::new(0, vec![4.0]));

    assert_eq!(bindings.uniforms, [5.0]);
}

#[test]
fn noises_with_equal_settings_share_their_octaves() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let same_seed = builder.noise(1.0, x, z) + builder.noise(1.0, z, x);
    let two_seeds = builder.noise(1.0, x, z) + builder.noise(2.0, x, z);
    let program = builder.build();
    let inputs = Inputs::new(0, vec![0.0]);

    let same_seed_bindings = Plan::values(&program, &[same_seed.id]).bind(&inputs);
    let two_seeds_bindings = Plan::values(&program, &[two_seeds.id]).bind(&inputs);

    assert_eq!(same_seed_bindings.octaves.len(), 3);
    assert_eq!(two_seeds_bindings.octaves.len(), 6);
}

#[test]
fn only_what_an_unlikely_arm_alone_needs_has_a_gate() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let cold = builder.noise(1.0, x, z);
    let shared = builder.noise(2.0, x, z);
    let is_far = Expr::intrinsic(Function::Unlikely, &[(x * z).greater(99.0)]);
    let height = is_far.select(cold + shared, x) * shared;
    let schedule = Plan::values(&builder.build(), &[height.id]).schedule;

    let mut gated_noises = Vec::new();
    for &id in &schedule.instructions[Stage::Column] {
        let gate = schedule.gate(id);
        assert!(gate.is_none_or(|gate| gate < id), "a gate must run before its steps");
        if matches!(schedule.steps[id.index()].op, Op::Intrinsic(Kernel::Fractal(..))) {
            gated_noises.push(gate.is_some());
        }
    }
    assert_eq!(gated_noises, [true, false]);
}
