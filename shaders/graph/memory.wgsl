// What a graph's stages read and keep.

// Whatever depends on params and the seed alone.
@group(0) @binding(1) var<uniform> uniforms: array<vec4u, UNIFORM_COUNT>;

fn load(address: u32) -> f32 { return bitcast<f32>(memory[address]); }
fn store(address: u32, value: f32) { memory[address] = bitcast<u32>(value); }

// A coordinate's high and low part.
fn store_wide(address: u32, value: vec2f) {
    store(address, value.x);
    store(address + 1u, value.y);
}
