// Evaluates a graph with one invocation for each point, or for each pixel of a map. `src/gpu/pixels.rs` is the host's
// side.
//
// `point.wgsl` evaluates the graph. Every coordinate is a *double-float*: a high part in x, and a low part in y.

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
// For points, every root of each. For a map, every pixel of the first root, then every pixel of the next.
@group(1) @binding(2) var<storage, read_write> results: array<f32>;

fn pixel_x(pixel: u32) -> vec2f {
    return coordinates[pixel % job.width];
}

fn pixel_z(pixel: u32) -> vec2f {
    return coordinates[job.width + pixel / job.width];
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

// Evaluates the roots at y = 0.
@compute @workgroup_size(WORKGROUP_SIZE)
fn map(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.x;
    if pixel >= job.count {
        return;
    }
    enter_column(pixel_x(pixel), pixel_z(pixel));
    var values = values_at(vec2(0.0));
    for (var root = 0u; root < ROOTS; root++) {
        results[root * job.count + pixel] = values[root];
    }
}
