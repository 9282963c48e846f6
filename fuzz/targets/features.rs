#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = match bytes {
        [b'S', b'Q', ..] => "features.gpkg",
        [0, 0, ..] => "features.shp",
        _ => "features.geojson",
    };
    for kind in ["lines", "polygons"] {
        let graph = format!(
            "geo.origin = [7.42, 43.735]
            nodes.height = 'distance_to_{kind}(features)'
            assets.features = {{ type = '{kind}', path = '{name}' }}"
        );
        let grid = include_bytes!("../../tests/data/places/roads.prj");
        landform_fuzz::exercise_files(&graph, &[(name, bytes), ("features.prj", grid)]);
    }
});
