// Finds the top surface of a density, for each pixel of a map. The twin is `src/cpu/search.rs`.
//
// The host lists *heights*, from the top down. `descend` finds the first of them that is in the ground, by a galloping
// search. In each *move* it bounds the density over a *stride* of several heights, and then does one of three things:
//
// - if that proves them all to be air, it passes them and doubles the stride;
// - if not, it halves the stride;
// - if the stride is already the shortest, it evaluates its heights one by one.
//
// `refine` then bisects between the height that was found and the one above it.

// How far one pixel's search has come. It starts as zeros, and lasts from one dispatch of `descend` to the next.
struct Descent {
    // The index of the next height to visit.
    next_height: u32,
    // How often the shortest stride has been doubled, or `LANDED`.
    doublings: u32,
}

@group(1) @binding(3) var<storage, read_write> descents: array<Descent>;

// In place of `doublings`, it says that `next_height` is the first height in the ground.
const LANDED = 0xffffffffu;

// The height with an index. Past the end it is the lowest.
fn search_height(index: u32) -> vec2f {
    return coordinates[job.first_height + min(index, job.height_count - 1u)];
}

// Runs the stages of the bounds that do not read y, on intervals that hold a single point. `enter_column` comes first.
fn enter_column_bounds(x: vec2f, z: vec2f) {
    // An interval takes four slots: the double-floats of its min and of its max.
    store_pair(BOUNDS_ADDRESSES.x, x);
    store_pair(BOUNDS_ADDRESSES.x + 2u, x);
    store_pair(BOUNDS_ADDRESSES.z, z);
    store_pair(BOUNDS_ADDRESSES.z + 2u, z);
    // In a single column, the min and the max of a column range are the same value.
    var measured = value_column_ranges(VALUE_ADDRESSES);
    for (var slot = 0u; slot < 2u * COLUMN_RANGES; slot++) {
        store(BOUNDS_ADDRESSES.w + slot, measured[slot / 2u]);
    }
    bounds_x(BOUNDS_ADDRESSES);
    bounds_z(BOUNDS_ADDRESSES);
    bounds_column(BOUNDS_ADDRESSES);
}

// Whether interval arithmetic proves that `stride` heights, from the one with an index down, are all in the air.
fn is_proven_air(first: u32, stride: u32) -> bool {
    store_pair(BOUNDS_ADDRESSES.y, search_height(first + stride - 1u));
    store_pair(BOUNDS_ADDRESSES.y + 2u, search_height(first));
    bounds_y(BOUNDS_ADDRESSES);
    let min_density = bounds_sample(BOUNDS_ADDRESSES)[0];
    return min_density >= 0.0;
}

fn density_at(y: vec2f) -> f32 {
    return values_at(y)[0];
}

// Makes up to `job.max_moves` moves. Mesa 22 silently ends an invocation's loops after 65,535 iterations in all, so on
// such a driver the host spreads a long search over several dispatches.
@compute @workgroup_size(WORKGROUP_SIZE)
fn descend(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.x;
    if pixel >= job.count || descents[pixel].doublings == LANDED {
        return;
    }
    let x = pixel_x(pixel);
    let z = pixel_z(pixel);
    enter_column(x, z);
    enter_column_bounds(x, z);

    var next_height = descents[pixel].next_height;
    var doublings = descents[pixel].doublings;
    for (var moves = 0u; moves < job.max_moves && next_height < job.height_count && doublings != LANDED; moves++) {
        let stride = MIN_SEARCH_STRIDE << doublings;
        if is_proven_air(next_height, stride) {
            next_height += stride;
            doublings++;
        } else if doublings > 0u {
            doublings--;
        } else {
            let end = min(next_height + stride, job.height_count);
            while next_height < end {
                if density_at(search_height(next_height)) < 0.0 {
                    doublings = LANDED;
                    break;
                }
                next_height++;
            }
        }
    }
    descents[pixel] = Descent(min(next_height, job.height_count), doublings);
}

// The height at a fraction of the way from `below` up to `above`. All three are double-floats.
fn height_between(below: vec2f, above: vec2f, fraction: f32) -> vec2f {
    let high_gap = sanitize(sub(above.x, below.x));
    let low_gap = sanitize(sub(above.y, below.y));
    let gap = sanitize(add(high_gap, low_gap));
    let rise = sanitize(add(below.y, sanitize(mul(fraction, gap))));
    return vec2(sanitize(add(below.x, rise)), two_sum_error(below.x, rise));
}

// Bisects between the first height in the ground and the one above, and ends with a linear interpolation.
@compute @workgroup_size(WORKGROUP_SIZE)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.x;
    if pixel >= job.count {
        return;
    }
    enter_column(pixel_x(pixel), pixel_z(pixel));
    // If the search landed on the top height, or never landed, these two are the same.
    let landing = descents[pixel].next_height;
    let below = search_height(landing);
    let above = search_height(max(landing, 1u) - 1u);

    // The bracket around the surface, as fractions of the way up: where it starts, and how wide it is.
    var start = 0.0;
    var width = 0.0;
    // The magnitudes of the density at the bracket's lower end, in the ground, and at its upper end, in the air.
    var depth = 0.0;
    var clearance = 0.0;
    // The first two probes are the two ends, and each later one is the bracket's middle. They share one loop because
    // drivers inline the whole graph at every call, and compile time grows faster than the code.
    for (var probe = 0u; probe < BISECTIONS + 2u; probe++) {
        let is_end = probe < 2u;
        width = select(mul(width, 0.5), f32(probe), is_end);
        let fraction = add(start, width);
        let density = density_at(height_between(below, above, fraction));
        let is_ground = probe == 0u || (!is_end && density < 0.0);
        if is_ground {
            depth = abs(density);
            start = fraction;
        } else {
            clearance = abs(density);
        }
    }

    let span = max(sanitize(add(depth, clearance)), TINY);
    let crossing = min(divide(depth, span), 1.0);
    let surface = sanitize(add(start, sanitize(mul(crossing, width))));
    results[pixel] = height_between(below, above, surface).x;
}
