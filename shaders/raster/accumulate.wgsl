// Sums weights down the rivers, by pointer jumping.
//
// A sample's *hop* is the sample that lies some number of steps downstream, and its sum covers all that is fewer steps
// than that upstream. In a round, each sample sends its sum along `JUMP_RADIX - 1` hops, and its hop then grows by that
// factor. A sum has 64 bits, and is kept in two words: the low one, and then the high one.

@group(0) @binding(3) var<storage> weights: array<f32>;
@group(0) @binding(4) var<storage> hops: array<u32>;
@group(0) @binding(5) var<storage, read_write> next_hops: array<u32>;
@group(0) @binding(6) var<storage, read_write> low_sums: array<u32>;
@group(0) @binding(7) var<storage, read_write> high_sums: array<u32>;
// The sums as they will be after this round.
@group(0) @binding(8) var<storage, read_write> next_low_sums: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> next_high_sums: array<atomic<u32>>;
@group(0) @binding(10) var<storage, read_write> status: Status;

// `hops` holds the receivers.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn start(@builtin(global_invocation_id) id: vec3u) {
    if !is_inside(vec2i(id.xy)) {
        return;
    }
    let sample = at(vec2i(id.xy));
    next_hops[sample] = hops[sample];
    // Without weights the receivers are bound in their place, and those must not be converted as floats.
    let weight = select(1.0, weights[sample], settings.has_optional_input == 1u);
    atomicStore(&next_low_sums[sample], u32(weight));
    atomicStore(&next_high_sums[sample], 0u);
    ask_for_next_round();
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn remember_sums(@builtin(global_invocation_id) id: vec3u) {
    if has_work(id) {
        let sample = at(vec2i(id.xy));
        low_sums[sample] = atomicLoad(&next_low_sums[sample]);
        high_sums[sample] = atomicLoad(&next_high_sums[sample]);
    }
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn jump(@builtin(global_invocation_id) id: vec3u) {
    if !has_work(id) {
        return;
    }
    let sample = at(vec2i(id.xy));
    let low = low_sums[sample];
    let high = high_sums[sample];
    var hop = hops[sample];
    for (var hops_taken = 1u; hops_taken < JUMP_RADIX && hop != OUTLET; hops_taken++) {
        let low_before = atomicAdd(&next_low_sums[hop], low);
        let carry = u32(low_before + low < low);
        if high + carry > 0u {
            atomicAdd(&next_high_sums[hop], high + carry);
        }
        hop = hops[hop];
    }
    next_hops[sample] = hop;
    if hop != OUTLET {
        ask_for_next_round();
    }
}

// Leaves the result in `low_sums`, as floats.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn finish(@builtin(global_invocation_id) id: vec3u) {
    if !is_inside(vec2i(id.xy)) {
        return;
    }
    let sample = at(vec2i(id.xy));
    let low = atomicLoad(&next_low_sums[sample]);
    let high = atomicLoad(&next_high_sums[sample]);
    // A device may round a large integer either way. Two parts of 24 bits are exact, and their sum rounds to nearest.
    let sum = mad(f32((high << 8u) | (low >> 24u)), 16777216.0, f32(low & 0xffffffu));
    low_sums[sample] = bitcast<u32>(mul(sum, settings.unit));
}
