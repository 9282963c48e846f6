// What jobs share that give each point or pixel one invocation. Its stages' values stay in registers.

struct Job {
    count: u32,
    width: u32,
    // Where the search's levels start in `coordinates`, after the columns' x and the rows' z.
    levels: u32,
    level_count: u32,
    // The most turns that a search takes in one dispatch.
    turns: u32,
}

@group(1) @binding(0) var<uniform> job: Job;
@group(1) @binding(1) var<storage> coordinates: array<vec2f>;
@group(1) @binding(2) var<storage, read_write> results: array<f32>;

const ALL_SLOTS = VALUE_SLOTS + BOUNDS_SLOTS;
const VALUES = vec4(0u, ALL_SLOTS.x, ALL_SLOTS.x + ALL_SLOTS.y, ALL_SLOTS.x + ALL_SLOTS.y + ALL_SLOTS.z);
const BOUNDS = VALUES + VALUE_SLOTS;

var<private> memory: array<u32, VALUES.w + ALL_SLOTS.w>;

fn enter_column(x: vec2f, z: vec2f) {
    store_wide(VALUES.x, x);
    store_wide(VALUES.z, z);
    value_x(VALUES);
    value_z(VALUES);
    value_column(VALUES);
}

fn values_at(y: vec2f) -> array<f32, ROOTS> {
    store_wide(VALUES.y, y);
    value_y(VALUES);
    return value_sample(VALUES);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn points(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        enter_column(coordinates[3u * id.x], coordinates[3u * id.x + 2u]);
        var values = values_at(coordinates[3u * id.x + 1u]);
        for (var root = 0u; root < ROOTS; root++) {
            results[id.x * ROOTS + root] = values[root];
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn map(@builtin(global_invocation_id) id: vec3u) {
    if id.x < job.count {
        enter_column(coordinates[id.x % job.width], coordinates[job.width + id.x / job.width]);
        results[id.x] = values_at(vec2(0.0))[0];
    }
}
