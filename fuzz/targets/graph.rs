#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The root keeps a made-up path from reading the machine's files.
    landform_fuzz::exercise(landform::Loader::new().asset_root("targets").parse("graph", text));
});
