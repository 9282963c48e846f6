// What every pass over a whole map shares. One invocation works on one sample.
//
// Each other file in this folder is a module of its own, together with this one and with exact mode's arithmetic. Its
// bindings are `settings`, if it has any, and from 3 on its inputs and then its outputs. `src/raster/passes.rs` defines
// the passes and the terms of routing.

// The columns and rows of the output.
@group(0) @binding(1) var<uniform> size: vec2u;

// The steps to a sample's eight neighbours. The four along the axes come first.
const NEIGHBOURS = array(
    vec2(1i, 0), vec2(-1i, 0), vec2(0i, 1), vec2(0i, -1), vec2(1i, 1), vec2(-1i, 1), vec2(1i, -1), vec2(-1i, -1),
);

fn is_inside(site: vec2i) -> bool {
    // A negative column or row wraps round to a large one.
    return all(vec2u(site) < size);
}

// The index of a sample. Beyond an edge, it is that of the edge's sample.
fn at(site: vec2i) -> u32 {
    let clamped = vec2u(clamp(site, vec2(0), vec2i(size) - 1));
    return clamped.y * size.x + clamped.x;
}

// Turns -0 and magnitudes under `NEGLIGIBLE` into 0.
fn flush(value: f32) -> f32 {
    // Comparing the bits keeps a driver from deciding that -0 may stay, as it equals 0.
    let bits = bitcast<u32>(value);
    return bitcast<f32>(select(bits, 0u, (bits & ~SIGN_BIT) < bitcast<u32>(NEGLIGIBLE)));
}

// From a float's bits, an integer that has the order of the floats.
fn sort_key(bits: u32) -> u32 {
    return select(bits | SIGN_BIT, ~bits, bits >= SIGN_BIT);
}
