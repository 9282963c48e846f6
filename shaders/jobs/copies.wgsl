// Copies many ranges of words from one buffer to another, in a single dispatch. `src/gpu/copies.rs` is the host's side.

struct RangeCopy {
    // The index of the first word in `source`.
    source_start: u32,
    // The index of the first word in `destination`.
    destination_start: u32,
    // The number of words.
    length: u32,
}

@group(1) @binding(0) var<storage> copies: array<RangeCopy>;
@group(1) @binding(1) var<storage> source: array<u32>;
@group(1) @binding(2) var<storage, read_write> destination: array<u32>;

// A workgroup for each copy. Neighbouring invocations take neighbouring words, so that their accesses coalesce.
@compute @workgroup_size(WORKGROUP_SIZE)
fn copy_ranges(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let copy = copies[workgroup.x];
    for (var word = invocation; word < copy.length; word += WORKGROUP_SIZE) {
        destination[copy.destination_start + word] = source[copy.source_start + word];
    }
}
