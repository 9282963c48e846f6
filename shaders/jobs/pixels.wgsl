// Evaluates a graph with one invocation for each point, or for each pixel of a map. `src/gpu/pixels.rs` is the host's
// side.
//
// An invocation runs every stage of the graph's plan itself, so the *slots* through which the stages pass values on are
// private to it. Every coordinate is a *double-float*: a high part in x, and a low part in y.

// The sizes of one piece of a job.
struct PixelJob {
    // The number of points or pixels.
    count: u32,
    // The number of pixels in a row of the map.
    width: u32,
    // The index in `coordinates` of the first height that a search visits.
    first_height: u32,
    // The number of those heights.
    height_count: u32,
    // The most moves that a search makes in one dispatch.
    max_moves: u32,
}

@group(1) @binding(0) var<uniform> job: PixelJob;
// For points, the x, y and z of each. For a map, each column's x, then each row's z, and then a search's heights.
@group(1) @binding(1) var<storage> coordinates: array<vec2f>;
// For points, every root of each. For a map, a value for each pixel.
@group(1) @binding(2) var<storage, read_write> results: array<f32>;

// The numbers of slots of both plans together: those of the x, y and z stages, and in w those of the column stage.
const ALL_SLOTS = VALUE_SLOTS + BOUNDS_SLOTS;
// The addresses in `memory` of each stage's slots. A stage's slots for bounds follow its slots for values.
const VALUE_ADDRESSES = vec4(0u, ALL_SLOTS.x, ALL_SLOTS.x + ALL_SLOTS.y, ALL_SLOTS.x + ALL_SLOTS.y + ALL_SLOTS.z);
const BOUNDS_ADDRESSES = VALUE_ADDRESSES + VALUE_SLOTS;

// Its addresses are constants, so a compiler can keep it in registers.
var<private> memory: array<u32, VALUE_ADDRESSES.w + ALL_SLOTS.w>;

fn pixel_x(pixel: u32) -> vec2f {
    return coordinates[pixel % job.width];
}

fn pixel_z(pixel: u32) -> vec2f {
    return coordinates[job.width + pixel / job.width];
}

// Runs the stages that do not read y.
fn enter_column(x: vec2f, z: vec2f) {
    store_pair(VALUE_ADDRESSES.x, x);
    store_pair(VALUE_ADDRESSES.z, z);
    value_x(VALUE_ADDRESSES);
    value_z(VALUE_ADDRESSES);
    value_column(VALUE_ADDRESSES);
}

// The value of each root at a height in the column that was entered.
fn values_at(y: vec2f) -> array<f32, ROOTS> {
    store_pair(VALUE_ADDRESSES.y, y);
    value_y(VALUE_ADDRESSES);
    return value_sample(VALUE_ADDRESSES);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn points(@builtin(global_invocation_id) id: vec3u) {
    let point = id.x;
    if point >= job.count {
        return;
    }
    let x = coordinates[3u * point];
    let y = coordinates[3u * point + 1u];
    let z = coordinates[3u * point + 2u];
    enter_column(x, z);
    var values = values_at(y);
    for (var root = 0u; root < ROOTS; root++) {
        results[point * ROOTS + root] = values[root];
    }
}

// Evaluates one root at y = 0.
@compute @workgroup_size(WORKGROUP_SIZE)
fn map(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.x;
    if pixel >= job.count {
        return;
    }
    enter_column(pixel_x(pixel), pixel_z(pixel));
    results[pixel] = values_at(vec2(0.0))[0];
}
