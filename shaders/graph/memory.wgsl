// The storage that a graph's stages read and write. `placeholder.wgsl` explains stages and their slots.
//
// Each job declares `memory` itself, as an array of u32 in a buffer or private to an invocation. It holds bits, since
// some slots are cell indices, and a device may change a float whose bits happen to be a NaN.

// The bits of the values that depend only on the params and the seed. They come in fours, since the elements of a
// uniform array are 16 bytes apart.
@group(0) @binding(1) var<uniform> uniforms: array<vec4u, UNIFORM_COUNT>;

fn load(address: u32) -> f32 {
    return bitcast<f32>(memory[address]);
}

fn store(address: u32, value: f32) {
    memory[address] = bitcast<u32>(value);
}

// Stores a double-float in two slots: its high part, and then its low part.
fn store_pair(address: u32, value: vec2f) {
    store(address, value.x);
    store(address + 1u, value.y);
}
