#![no_main]

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let assets = landform::Graph::builder()
        .curve("profile", &[[0.0, 0.0], [1.0, 1.0], [2.0, 4.0]])
        .image("dem", &[0.0, 10.0, 20.0, 40.0], 2, [0.0, 0.0], 16.0)
        .lines("roads", &[&[[0.0, 0.0], [0.0, 100.0]]], 2.0);
    landform_fuzz::exercise(assets.node("value", expression).build());
});
