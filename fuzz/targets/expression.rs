#![no_main]

libfuzzer_sys::fuzz_target!(|expression: &str| {
    let assets = landform::Graph::builder()
        .extent("-8", "8", Some("1"))
        .curve("profile", &[[0.0, 0.0], [1.0, 1.0], [2.0, 4.0]])
        .image("dem", &[0.0, 10.0, 20.0, 40.0], 2, [0.0, 0.0], 16.0)
        .lines("roads", &[&[[0.0, 0.0], [0.0, 100.0]]], 2.0)
        .asset("lakes", "{ type = 'polygons', points = [[[0, 0], [8, 0], [8, 20]]] }")
        .asset("strata", "{ type = 'ramp', stops = [[0, '#000000'], [1, '#ffffff']] }")
        .asset("tunnel", "{ type = 'path', points = [[0, 0, 0, 2], [0, 0, 20, 6]] }");
    landform_fuzz::exercise(assets.node("value", expression).build());
});
