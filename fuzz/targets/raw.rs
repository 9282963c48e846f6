#![no_main]

libfuzzer_sys::fuzz_target!(|image: (u8, Option<u8>, u8, bool, [f32; 2], &[u8])| {
    let (kind, width, layers, flips, range, bytes) = image;
    let path = ["dem.raw", "dem.r16", "dem.r32"][usize::from(kind) % 3];
    let width = width.map(|width| format!("width = {width}")).unwrap_or_default();
    let text = format!(
        "nodes.height = 'texture(dem)'
        [assets.dem]
        type = 'image'
        path = '{path}'
        layers = {layers}
        flip_z = {flips}
        range = {range:?}
        {width}"
    );
    landform_fuzz::exercise(landform::Loader::new().file(path, bytes).parse("graph", &text));
});
