// The top surface of a density. The twin is `src/cpu/search.rs`.

// Each pixel's level, and how often its stride has been doubled. It starts as zeros, and lasts from dispatch to dispatch.
@group(1) @binding(3) var<storage, read_write> descents: array<vec2u>;

// In place of the doublings: the level is the first in the ground.
const LANDED = 0xffffffffu;

fn level_at(level: u32) -> vec2f {
    return coordinates[job.levels + min(level, job.level_count - 1u)];
}

fn enter_column_bounds(x: vec2f, z: vec2f) {
    store_wide(BOUNDS.x, x);
    store_wide(BOUNDS.x + 2u, x);
    store_wide(BOUNDS.z, z);
    store_wide(BOUNDS.z + 2u, z);
    var column_ranges = value_column_ranges(VALUES);
    for (var slot = 0u; slot < 2u * COLUMN_RANGES; slot++) {
        store(BOUNDS.w + slot, column_ranges[slot / 2u]);
    }
    bounds_x(BOUNDS);
    bounds_z(BOUNDS);
    bounds_column(BOUNDS);
}

fn is_air(level: u32, stride: u32) -> bool {
    store_wide(BOUNDS.y, level_at(level + stride - 1u));
    store_wide(BOUNDS.y + 2u, level_at(level));
    bounds_y(BOUNDS);
    return bounds_sample(BOUNDS)[0] >= 0.0;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count || descents[id.x].y == LANDED {
        return;
    }
    let x = coordinates[id.x % job.width];
    let z = coordinates[job.width + id.x / job.width];
    enter_column(x, z);
    enter_column_bounds(x, z);
    var level = descents[id.x].x;
    var doublings = descents[id.x].y;
    for (var turn = 0u; turn < job.turns && level < job.level_count && doublings != LANDED; turn++) {
        let stride = MIN_SEARCH_STRIDE << doublings;
        if is_air(level, stride) {
            level += stride;
            doublings++;
        } else if doublings > 0u {
            doublings--;
        } else {
            for (let end = min(level + stride, job.level_count); level < end; level++) {
                if values_at(level_at(level))[0] < 0.0 {
                    doublings = LANDED;
                    break;
                }
            }
        }
    }
    descents[id.x] = vec2(min(level, job.level_count), doublings);
}

// The high and low part of the height at a share of the way up.
fn height_between(below: vec2f, above: vec2f, share: f32) -> vec2f {
    let gap = sanitize(add(sanitize(sub(above.x, below.x)), sanitize(sub(above.y, below.y))));
    let rise = sanitize(add(below.y, sanitize(mul(share, gap))));
    return vec2(sanitize(add(below.x, rise)), two_sum_error(below.x, rise));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    enter_column(coordinates[id.x % job.width], coordinates[job.width + id.x / job.width]);
    let below = level_at(descents[id.x].x);
    let above = level_at(max(descents[id.x].x, 1u) - 1u);
    var share = 0.0;
    var reach = 0.0;
    var depth = 0.0;
    var clearance = 0.0;
    // The two ends come first, and then each middle.
    for (var probe = 0u; probe < BISECTIONS + 2u; probe++) {
        reach = select(mul(reach, 0.5), f32(probe), probe < 2u);
        let density = values_at(height_between(below, above, add(share, reach)))[0];
        if probe == 0u || (probe > 1u && density < 0.0) {
            depth = abs(density);
            share = add(share, reach);
        } else {
            clearance = abs(density);
        }
    }
    let crossing = min(divide(depth, max(sanitize(add(depth, clearance)), TINY)), 1.0);
    results[id.x] = height_between(below, above, sanitize(add(share, sanitize(mul(crossing, reach))))).x;
}
