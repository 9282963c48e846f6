// Applies a filter's taps along one axis. The twin is `src/raster/cpu/filter.rs`, and `src/raster/taps.rs` has the terms.

struct Settings {
    // 0 for x, and 1 for z.
    axis: u32,
    tap_count: u32,
    input_columns: u32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> input: array<f32>;
@group(0) @binding(4) var<storage> firsts: array<u32>;
@group(0) @binding(5) var<storage> weights: array<f32>;
@group(0) @binding(6) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn apply_taps(@builtin(global_invocation_id) id: vec3u) {
    if !is_inside(vec2i(id.xy)) {
        return;
    }
    let is_along_x = settings.axis == 0u;
    let place = select(id.y, id.x, is_along_x);
    let first = select(vec2(id.x, firsts[place]), vec2(firsts[place], id.y), is_along_x);
    let start = first.y * settings.input_columns + first.x;
    let stride = select(settings.input_columns, 1u, is_along_x);

    var sum = 0.0;
    for (var tap = 0u; tap < settings.tap_count; tap++) {
        sum = add(sum, mul(input[start + tap * stride], weights[place * settings.tap_count + tap]));
    }
    output[at(vec2i(id.xy))] = flush(sum);
}
