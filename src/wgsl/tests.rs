//! What small plans are transpiled to.

use super::*;
use crate::program::testing::ProgramBuilder;
use std::sync::Arc;

#[test]
fn each_stage_becomes_a_function() {
    let builder = ProgramBuilder::default();
    let [x, y, _] = builder.position();
    let density = y - x.abs() * builder.param();
    let plan = Plan::values(&builder.build(), &[density.id]);

    let text = Transpiled::values(&plan).text;

    let x_stage = "\
fn value_x(addresses: vec4u) {
    let v0 = bitcast<f32>(memory[addresses.x + 0u]);
    let v3 = bitcast<f32>(uniforms[0].x);
    // terrain
    let v2 = abs(v0);
    let v4 = sanitize(mul(v2, v3));
    store(addresses.x + 2u, v4);
}";
    let sample_stage = "\
fn value_sample(addresses: vec4u) -> array<f32, 1> {
    let v1 = bitcast<f32>(memory[addresses.y + 0u]);
    let v4 = bitcast<f32>(memory[addresses.x + 2u]);
    // terrain
    let v5 = sanitize(sub(v1, v4));
    return array(v5);
}";
    assert!(text.contains(x_stage), "{text}");
    assert!(text.contains(sample_stage), "{text}");
}

#[test]
fn independent_noises_share_a_loop() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let height = builder.noise(1.0, x, z) + builder.noise(2.0, x, z) + builder.noise(3.0, x, z);
    let plan = Plan::values(&builder.build(), &[height.id]);

    let module = Transpiled::values(&plan);

    assert_eq!(module.call_sites, 1);
    assert!(module.text.contains("for (var iteration = guard.zero; iteration < 3u; iteration++)"), "{}", module.text);
}

#[test]
fn a_noise_that_reads_another_has_a_call_site_of_its_own() {
    let builder = ProgramBuilder::default();
    let [x, _, z] = builder.position();
    let warp = builder.noise(1.0, x, z);
    let height = builder.noise(2.0, x + warp, z);
    let plan = Plan::values(&builder.build(), &[height.id]);

    let module = Transpiled::values(&plan);

    assert_eq!(module.call_sites, 2);
    assert!(!module.text.contains("for ("), "{}", module.text);
}

#[test]
fn a_user_s_name_stays_inside_its_comment() {
    let builder = ProgramBuilder::default();
    let [x, _, _] = builder.position();
    let height = x.abs();
    let mut program = builder.build();
    // WGSL ends a line comment at each of these three.
    Arc::make_mut(&mut program).names = vec!["one\ntwo\rthree\u{2028}four".into()];
    let plan = Plan::values(&program, &[height.id]);

    let text = Transpiled::values(&plan).text;

    assert!(text.contains(r"    // one\ntwo\rthree\u{2028}four"), "{text}");
}
