// Measures the adapter, for `src/gpu/probes.rs` and `src/gpu/peaks.rs`.
//
// The loops read their lengths from buffers, so that no compiler can shorten them.

@group(1) @binding(0) var<storage, read_write> results: array<vec4u>;
@group(1) @binding(1) var<storage> sources: array<vec4u>;

// Loops as often as the first word of `results` says, and replaces it with the number of iterations that really ran.
// Mesa 22 ends an invocation's loops after 65,535 iterations, and reports no error.
@compute @workgroup_size(1)
fn count_iterations() {
    var iterations = 0u;
    // The xor with an unseen zero keeps the compiler from working out the count without running the loop.
    for (var remaining = results[0].x; remaining != 0u; remaining = (remaining - 1u) ^ guard.zero) {
        iterations++;
    }
    results[0].x = iterations;
}

// Reads 16 bytes and writes 16, and does nothing else.
@compute @workgroup_size(WORKGROUP_SIZE)
fn copy(@builtin(global_invocation_id) id: vec3u) {
    results[id.x] = sources[id.x];
}

// Four fused multiply-adds on each of four components.
fn four_fmas(start: vec4f, factor: vec4f) -> vec4f {
    let first = fma(start, factor, factor);
    let second = fma(first, factor, factor);
    let third = fma(second, factor, factor);
    return fma(third, factor, factor);
}

// Does 32 fused multiply-adds in each iteration, in two chains that do not wait for each other.
@compute @workgroup_size(WORKGROUP_SIZE)
fn multiply_add(@builtin(global_invocation_id) id: vec3u) {
    let iterations = sources[0].x;
    let factor = vec4(bitcast<f32>(sources[0].y));
    var a = vec4f(id.xxxx + vec4(0u, 1u, 2u, 3u));
    var b = a * factor;
    for (var remaining = iterations; remaining > 0u; remaining--) {
        a = four_fmas(a, factor);
        b = four_fmas(b, factor);
    }
    results[id.x] = bitcast<vec4u>(a + b);
}
