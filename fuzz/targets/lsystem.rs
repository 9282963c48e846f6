#![no_main]

libfuzzer_sys::fuzz_target!(|system: ([&str; 3], u8, f32, f32)| {
    let ([axiom, for_f, for_x], iterations, angle, step) = system;
    landform_fuzz::exercise(landform::Graph::parse(&format!(
        "nodes.height = 'distance_to_lines(plant)'
        [assets.plant]
        type = 'lsystem'
        axiom = {axiom:?}
        rules = {{ F = {for_f:?}, X = {for_x:?} }}
        iterations = {iterations}
        angle = {angle:?}
        step = {step:?}"
    )));
});
