#![no_main]

const SIDECARS: [&str; 4] = ["dem.wld", "dem.prj", "dem.r32.aux.xml", "dem.r32.json"];

// The text holds those files in order, with a `|` after each. One that is empty is left out.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let pixels = [0; 2 * 2 * size_of::<f32>()];
    let mut files = vec![("dem.r32", pixels.as_slice())];
    for (name, contents) in SIDECARS.into_iter().zip(text.split('|')) {
        if !contents.is_empty() {
            files.push((name, contents.as_bytes()));
        }
    }
    landform_fuzz::exercise_elevation(&files);
});
