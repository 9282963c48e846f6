// Measures the adapter. The loops' lengths come from `results`, so that no compiler can shorten them.

@group(1) @binding(0) var<storage, read_write> results: array<vec4u>;
@group(1) @binding(1) var<storage> sources: array<vec4u>;

// Some drivers end a loop early, without a word.
@compute @workgroup_size(1)
fn count_turns() {
    var turns = 0u;
    for (var state = results[0].x; state != 0u; state = (state - 1u) ^ guard.zero) {
        turns++;
    }
    results[0].x = turns;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = sources[id.x];
}

// Each turn is 32 fused multiply-adds.
@compute @workgroup_size(WORKGROUP_SIZE)
fn multiply_add(@builtin(global_invocation_id) id: vec3u) {
    let factor = vec4(bitcast<f32>(sources[0].y));
    var a = vec4f(id.xxxx + vec4(0u, 1u, 2u, 3u));
    var b = a * factor;
    for (var turn = sources[0].x; turn > 0u; turn--) {
        a = fma(fma(fma(fma(a, factor, factor), factor, factor), factor, factor), factor, factor);
        b = fma(fma(fma(fma(b, factor, factor), factor, factor), factor, factor), factor, factor);
    }
    results[id.x] = bitcast<vec4u>(a + b);
}
