// Where a cell's vertex lies, and which way it faces. It repeats `src/mesher/vertex.rs` operation for operation.
//
// As in naive surface nets, the vertex is the mean of the *crossings*: the points on the cell's edges where the
// linearly interpolated density is zero. The normal is the gradient of the trilinear density at that vertex.
//
// A cell's corners come as two vec4f, the bottom and the top. Seen from above, the components of each lie like this:
//
//     z ---- w      ^ z
//     |      |      |
//     x ---- y      +--> x

// A vertex within its cell.
struct CellVertex {
    // The position, from 0 to 1 on each axis.
    offset: vec3f,
    // The unit normal, which points out of the ground.
    normal: vec3f,
}

// A cell's four edges along one axis.
struct Edges {
    // The density at the lower end of each.
    lower: vec4f,
    // The density at the upper end of each.
    upper: vec4f,
}

// The largest exponent whose negative still gives a normal f32.
const MAX_CORNER_EXPONENT = 126.0;

fn max_component(a: vec4f) -> f32 {
    return max(max(a.x, a.y), max(a.z, a.w));
}

// Scales densities, and keeps each at least `MIN_CORNER_MAGNITUDE` from zero on its own side.
fn rescale(corners: vec4f, scale: f32) -> vec4f {
    let scaled = vec4(scale3(abs(corners.xyz), scale), mul(abs(corners.w), scale));
    let magnitudes = max(scaled, vec4(MIN_CORNER_MAGNITUDE));
    return select(magnitudes, -magnitudes, corners < vec4(0.0));
}

// 1 for each edge that is crossed, and 0 for the others.
fn crossed(edges: Edges) -> vec4u {
    return vec4u((edges.lower < vec4(0.0)) != (edges.upper < vec4(0.0)));
}

// Adds to a sum how far along an edge its crossing lies, if it has one.
fn add_crossing(sum: f32, lower: f32, upper: f32) -> f32 {
    let inverse_span = reciprocal(add(abs(lower), abs(upper)));
    let with_crossing = mad(abs(lower), inverse_span, sum);
    return select(sum, with_crossing, (lower < 0.0) != (upper < 0.0));
}

// How far along their edges the crossings lie, added up.
fn sum_of_crossings(edges: Edges) -> f32 {
    var sum = 0.0;
    sum = add_crossing(sum, edges.lower.x, edges.upper.x);
    sum = add_crossing(sum, edges.lower.y, edges.upper.y);
    sum = add_crossing(sum, edges.lower.z, edges.upper.z);
    sum = add_crossing(sum, edges.lower.w, edges.upper.w);
    return sum;
}

// The mean of the crossings on a cell's twelve edges.
fn mean_crossing(on_x: Edges, on_y: Edges, on_z: Edges) -> vec3f {
    // Along its edge, a crossing's coordinate is a fraction. Across it, the coordinate is 1 on the cell's far side.
    let x = crossed(on_x);
    let y = crossed(on_y);
    let z = crossed(on_z);
    let on_far_sides = vec3(y.y + y.w + z.y + z.w, x.z + x.w + z.z + z.w, x.y + x.w + y.z + y.w);
    let along_edges = vec3(sum_of_crossings(on_x), sum_of_crossings(on_y), sum_of_crossings(on_z));
    let sums = add3(along_edges, vec3f(on_far_sides));
    let count = dot(x + y + z, vec4(1u));

    // The mean is rounded to whole `OFFSET_STEPS`, so that two chunks which share the vertex agree to the bit.
    let sums_to_steps = mul(reciprocal(f32(count)), OFFSET_STEPS);
    let steps = whole3(add3(scale3(sums, sums_to_steps), vec3(0.5)));
    return scale3(steps, 1.0 / OFFSET_STEPS);
}

// Linear interpolation that is exact at both ends. The built-in `mix` differs between drivers.
fn blend(a: f32, b: f32, t: f32) -> f32 {
    return mad(a, sub(1.0, t), mul(b, t));
}

// The density's derivative along the edges' axis. `across` is the position on the two other axes.
fn derivative(edges: Edges, across: vec2f) -> f32 {
    let rises = vec4(sub3(edges.upper.xyz, edges.lower.xyz), sub(edges.upper.w, edges.lower.w));
    let near = blend(rises.x, rises.y, across.x);
    let far = blend(rises.z, rises.w, across.x);
    return blend(near, far, across.y);
}

// The direction out of the ground along the first of these edges that is crossed, or `otherwise` if none is.
fn along_first_crossed(edges: Edges, axis: vec3f, otherwise: vec3f) -> vec3f {
    let bits = dot(crossed(edges), vec4(1u, 2u, 4u, 8u));
    // The mask keeps the index in range when no bit is set.
    let first = firstTrailingBit(bits) & 3u;
    let ends_in_ground = edges.upper[first] < 0.0;
    let outwards = select(axis, -axis, ends_in_ground);
    return select(otherwise, outwards, bits != 0u);
}

// The vertex of a cell, from the densities at its corners. Some edge must be crossed.
fn vertex_in_cell(bottom_densities: vec4f, top_densities: vec4f) -> CellVertex {
    // A power of two brings the largest corner near 1, so that nothing below overflows or underflows.
    let largest = max_component(max(abs(bottom_densities), abs(top_densities)));
    let scale = power_of_two(-min(exponent(largest), MAX_CORNER_EXPONENT));
    let bottom = rescale(bottom_densities, scale);
    let top = rescale(top_densities, scale);
    let on_x = Edges(vec4(bottom.xz, top.xz), vec4(bottom.yw, top.yw));
    let on_y = Edges(bottom, top);
    let on_z = Edges(vec4(bottom.xy, top.xy), vec4(bottom.zw, top.zw));

    let offset = mean_crossing(on_x, on_y, on_z);

    let gradient = vec3(derivative(on_x, offset.zy), derivative(on_y, offset.xz), derivative(on_z, offset.xy));
    let length_squared = squared3(gradient);
    var normal = scale3(gradient, inverse_sqrt(max(length_squared, MIN_GRADIENT_SQUARED)));
    if length_squared < MIN_GRADIENT_SQUARED {
        // At a saddle the normal follows a crossed edge. Later lines win, so x is preferred to y, and y to z.
        normal = along_first_crossed(on_z, vec3(0.0, 0.0, 1.0), normal);
        normal = along_first_crossed(on_y, vec3(0.0, 1.0, 0.0), normal);
        normal = along_first_crossed(on_x, vec3(1.0, 0.0, 0.0), normal);
    }
    return CellVertex(offset, vec3(sanitize(normal.x), sanitize(normal.y), sanitize(normal.z)));
}
