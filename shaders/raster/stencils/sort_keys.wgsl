// Turns each float into an integer of the same order.

@group(0) @binding(3) var<storage> values: array<u32>;
@group(0) @binding(4) var<storage, read_write> keys: array<u32>;

fn apply(site: vec2i, sample: u32) {
    keys[sample] = sort_key(values[sample]);
}
