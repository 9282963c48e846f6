// Where a cell's vertex lies, and which way it faces. It repeats `src/mesher/vertex.rs` operation for operation.

struct CellVertex {
    offset: vec3f,
    normal: vec3f,
}

// The densities at the lower and upper ends of a cell's four edges on one axis.
struct Edges {
    lower: vec4f,
    upper: vec4f,
}

fn largest_of(a: vec4f) -> f32 {
    return max(max(a.x, a.y), max(a.z, a.w));
}

fn rescaled(corners: vec4f, scale: f32) -> vec4f {
    let size = max(vec4(scale3(abs(corners.xyz), scale), mul(abs(corners.w), scale)), vec4(MIN_CORNER_MAGNITUDE));
    return select(size, -size, corners < vec4(0.0));
}

fn crossed(edges: Edges) -> vec4u {
    return vec4u((edges.lower < vec4(0.0)) != (edges.upper < vec4(0.0)));
}

fn with_crossing(sum: f32, lower: f32, upper: f32) -> f32 {
    return select(sum, mad(abs(lower), reciprocal(add(abs(lower), abs(upper))), sum), (lower < 0.0) != (upper < 0.0));
}

// How far along their edges the crossings lie, added up.
fn shares(edges: Edges) -> f32 {
    let half = with_crossing(with_crossing(0.0, edges.lower.x, edges.upper.x), edges.lower.y, edges.upper.y);
    return with_crossing(with_crossing(half, edges.lower.z, edges.upper.z), edges.lower.w, edges.upper.w);
}

fn blend(a: f32, b: f32, t: f32) -> f32 {
    return mad(a, sub(1.0, t), mul(b, t));
}

fn rise(edges: Edges, across: vec2f) -> f32 {
    let rises = vec4(sub3(edges.upper.xyz, edges.lower.xyz), sub(edges.upper.w, edges.lower.w));
    return blend(blend(rises.x, rises.y, across.x), blend(rises.z, rises.w, across.x), across.y);
}

// Along the first of these edges that is crossed, if one is.
fn along_first_crossed(edges: Edges, axis: vec3f, otherwise: vec3f) -> vec3f {
    let bits = dot(crossed(edges), vec4(1u, 2u, 4u, 8u));
    let ends_in_ground = edges.upper[firstTrailingBit(bits) & 3u] < 0.0;
    return select(otherwise, select(axis, -axis, ends_in_ground), bits != 0u);
}

// Takes the corners at the lower y, and those at the upper.
fn vertex_in_cell(low_densities: vec4f, high_densities: vec4f) -> CellVertex {
    let scale = power_of_two(-min(exponent(largest_of(max(abs(low_densities), abs(high_densities)))), 126.0));
    let low = rescaled(low_densities, scale);
    let high = rescaled(high_densities, scale);
    let on_x = Edges(vec4(low.xz, high.xz), vec4(low.yw, high.yw));
    let on_y = Edges(low, high);
    let on_z = Edges(vec4(low.xy, high.xy), vec4(low.zw, high.zw));

    // Along an edge the crossings' shares add up. Across it, each crossed edge on the far side adds 1.
    let x = crossed(on_x);
    let y = crossed(on_y);
    let z = crossed(on_z);
    let far_sides = vec3(y.y + y.w + z.y + z.w, x.z + x.w + z.z + z.w, x.y + x.w + y.z + y.w);
    let sums = add3(vec3(shares(on_x), shares(on_y), shares(on_z)), vec3f(far_sides));
    let steps = mul(reciprocal(f32(dot(x + y + z, vec4(1u)))), OFFSET_STEPS);
    let offset = scale3(whole3(add3(scale3(sums, steps), vec3(0.5))), 1.0 / OFFSET_STEPS);

    var normal = vec3(rise(on_x, offset.zy), rise(on_y, offset.xz), rise(on_z, offset.xy));
    let squared = squared3(normal);
    normal = scale3(normal, inverse_sqrt(max(squared, MIN_GRADIENT_SQUARED)));
    if squared < MIN_GRADIENT_SQUARED {
        normal = along_first_crossed(on_z, vec3(0.0, 0.0, 1.0), normal);
        normal = along_first_crossed(on_y, vec3(0.0, 1.0, 0.0), normal);
        normal = along_first_crossed(on_x, vec3(1.0, 0.0, 0.0), normal);
    }
    return CellVertex(offset, vec3(sanitize(normal.x), sanitize(normal.y), sanitize(normal.z)));
}
