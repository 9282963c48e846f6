#![no_main]

/// The GLB that has this document, and a buffer of small numbers.
fn glb(document: &[u8]) -> Vec<u8> {
    let buffer: Vec<u8> = (0..64u32).flat_map(|index| (index % 3).to_le_bytes()).collect();
    let mut document = document.to_vec();
    document.resize(document.len().next_multiple_of(4), b' ');

    let chunk = |kind: &[u8], bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat();
    let chunks = [chunk(b"JSON", &document), chunk(b"BIN\0", &buffer)].concat();
    let file_bytes = 12 + chunks.len() as u32;
    [b"glTF\x02\0\0\0".as_slice(), &file_bytes.to_le_bytes(), &chunks].concat()
}

libfuzzer_sys::fuzz_target!(|document: &[u8]| {
    let graph = "nodes.height = 0\nscatter.trees = { spacing = 4, model = 'tree.glb' }";
    landform_fuzz::exercise_files(graph, &[("tree.glb", &glb(document))]);
});
