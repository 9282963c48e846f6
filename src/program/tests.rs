//! What pushing a step to a tape does.

use super::testing::ProgramBuilder;
use super::*;

#[test]
fn equal_steps_are_stored_once() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let first = (x + z).abs();
    let step_count = builder.build().steps.len();

    let second = (x + z).abs();

    assert_eq!(second.id, first.id);
    assert_eq!(builder.build().steps.len(), step_count);
}

#[test]
fn arithmetic_on_constants_is_folded() {
    let builder = ProgramBuilder::default();

    let result = (builder.constant(2.0) * 3.0 + 10.0).sqrt();

    assert_eq!(result.value(), Some(4.0));
}

#[test]
fn a_param_is_not_folded() {
    let builder = ProgramBuilder::default();

    let doubled = builder.param() * 2.0;

    assert_eq!(doubled.value(), None);
}

#[test]
fn identities_give_back_an_argument() {
    let builder = ProgramBuilder::default();
    let [x, y, _] = builder.position();
    let zero = builder.constant(0.0);
    let one = builder.constant(1.0);

    assert_eq!((x + zero).id, x.id);
    assert_eq!((one * x).id, x.id);
    assert_eq!((x * zero).id, zero.id);
    assert_eq!(x.min(x).id, x.id);
    assert_eq!(one.select(x, y).id, x.id);
    assert_eq!(zero.select(x, y).id, y.id);
}

#[test]
fn a_step_depends_on_the_axes_of_its_arguments() {
    let builder = ProgramBuilder::default();
    let [x, y, z] = builder.position();

    let height = x * z * builder.param();
    let density = y - height;

    assert_eq!(builder.param().axes(), Axes::NONE);
    assert_eq!(height.axes(), Axes::XZ);
    assert_eq!(density.axes(), Axes::XZ | Axes::Y);
}

#[test]
fn only_what_a_root_reads_is_reachable() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let sum = z + x;

    let live = reachable(&builder.build().steps, &[sum.id], |_| true);

    assert_eq!(live, [x.id, z.id, sum.id]);
}
