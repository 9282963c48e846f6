// Reads the tables of a graph's assets, and finds the nearest line segment in a bounding volume hierarchy (BVH).
//
// A table is rows of f32, and holds an image, a curve's knots, segments, or a BVH's nodes. `src/assets/segments.rs`
// builds the BVH as an implicit binary tree: node 1 is the root, node n has the children 2n and 2n + 1, and the second
// half of the nodes are the leaves.
//
// The twin of the search is `src/cpu/nearest.rs`. It visits nodes in another order but finds the same segment, since
// neither prunes a node that could hold the nearest, and a tie goes to the first row.

// All the graph's tables, one after the other.
@group(0) @binding(3) var<storage> tables: array<f32>;

// The size of `Segment` and the offsets of its fields, in floats. A test holds these to the Rust struct.
const SEGMENT_FLOATS = 8u;
const SEGMENT_START_X = 0u;
const SEGMENT_START_Z = 2u;
const SEGMENT_ALONG = 4u;
const SEGMENT_INVERSE = 6u;

// The size of `BvhNode` and the offsets of its fields, in floats. The same test holds these.
const BVH_NODE_FLOATS = 4u;
const BVH_NODE_MIN = 0u;
const BVH_NODE_MAX = 2u;

// A point in the horizontal plane. Each coordinate is a double-float: its high part, and then its low part.
struct QueryPoint {
    x: vec2f,
    z: vec2f,
}

// A segment that may be the nearest to a point.
struct SegmentCandidate {
    squared_distance: f32,
    // Its row in the table of segments.
    row: f32,
}

// One value of the table that begins at `start` and has `width` floats in a row.
fn fetch(start: u32, width: u32, column: f32, row: f32) -> f32 {
    return sanitize(tables[start + u32(row) * width + u32(column)]);
}

fn table_pair(address: u32) -> vec2f {
    return vec2(tables[address], tables[address + 1u]);
}

// A dot product that no driver can fuse, so that a segment's distance is the same wherever this is inlined.
fn unfused_dot(a: vec2f, b: vec2f) -> f32 {
    let x_term = fp_barrier(mul(a.x, b.x));
    let y_term = fp_barrier(mul(a.y, b.y));
    return fp_barrier(add(x_term, y_term));
}

// The difference of two double-floats, rounded to one float. The barriers make the high parts cancel first.
fn rounded_difference(a: vec2f, b: vec2f) -> f32 {
    let high = fp_barrier(sub(a.x, b.x));
    let low = fp_barrier(sub(a.y, b.y));
    return fp_barrier(add(high, low));
}

// The squared distance from a point to a node's box, shrunk so that rounding never prunes the nearest segment.
fn bvh_lower_bound(nodes_start: u32, node: u32, point: QueryPoint) -> f32 {
    let address = nodes_start + BVH_NODE_FLOATS * node;
    let low = table_pair(address + BVH_NODE_MIN);
    let high = table_pair(address + BVH_NODE_MAX);
    // The box's margin and the shrinking make up for leaving out the point's low parts.
    let rounded = vec2(point.x[0], point.z[0]);
    let nearest_in_box = clamp(rounded, low, high);
    let dx = sub(rounded.x, nearest_in_box.x);
    let dz = sub(rounded.y, nearest_in_box.y);
    return mul(mad(dx, dx, mul(dz, dz)), BVH_PRUNE_FACTOR);
}

// A point, as seen from a segment.
struct SegmentProjection {
    // The fraction of the segment's length at which the point lies. Beyond the ends, it is under 0 or over 1.
    fraction: f32,
    squared_distance: f32,
}

// Projects a point onto the segment at an address in `tables`.
fn project_onto_segment(address: u32, point: QueryPoint) -> SegmentProjection {
    let start_x = table_pair(address + SEGMENT_START_X);
    let start_z = table_pair(address + SEGMENT_START_Z);
    let along = table_pair(address + SEGMENT_ALONG);
    let inverse = table_pair(address + SEGMENT_INVERSE);

    let offset = vec2(rounded_difference(point.x, start_x), rounded_difference(point.z, start_z));
    let fraction = unfused_dot(offset, inverse);
    let t = clamp(fraction, 0.0, 1.0);
    let dx = fp_barrier(sub(fp_barrier(mul(t, along.x)), offset.x));
    let dz = fp_barrier(sub(fp_barrier(mul(t, along.y)), offset.y));
    return SegmentProjection(fraction, unfused_dot(vec2(dx, dz), vec2(dx, dz)));
}

// The node that a depth-first walk takes when it is done with a node and all under it. At the end, that is the root.
fn node_after(node: u32) -> u32 {
    return (node + 1u) >> firstTrailingBit(node + 1u);
}

// The nearer of `best` and the segment in a row. A tie goes to the first row.
fn nearer_segment(best: SegmentCandidate, segments_start: u32, row: u32, point: QueryPoint) -> SegmentCandidate {
    let squared_distance = project_onto_segment(segments_start + SEGMENT_FLOATS * row, point).squared_distance;
    let is_nearer = squared_distance < best.squared_distance;
    let wins_tie = squared_distance == best.squared_distance && f32(row) < best.row;
    let wins = is_nearer || wins_tie;
    return SegmentCandidate(select(best.squared_distance, squared_distance, wins), select(best.row, f32(row), wins));
}

// The row of the segment nearest to a point. `coordinates` holds the high and low parts of x, and then those of z.
//
// The search is depth first, nearer child first. A node's number gives its ancestors, so the stack is one bit for each
// depth, with the current node's lowest: whether the sibling at that depth is still to be visited.
fn nearest_segment(nodes_start: u32, segments_start: u32, leaf_count: u32, coordinates: vec4f) -> f32 {
    let point = QueryPoint(coordinates.xy, coordinates.zw);
    var best = SegmentCandidate(guard.largest, 0.0);
    var node = 1u;
    var pending_siblings = 0u;
    loop {
        let may_hold_nearest = bvh_lower_bound(nodes_start, node, point) <= best.squared_distance;
        if may_hold_nearest && node < leaf_count {
            // Descend into the nearer child.
            let first_child = 2u * node;
            let second_bound = bvh_lower_bound(nodes_start, first_child + 1u, point);
            let first_bound = bvh_lower_bound(nodes_start, first_child, point);
            node = first_child + u32(second_bound < first_bound);
            pending_siblings = (pending_siblings << 1u) | 1u;
            continue;
        }
        if may_hold_nearest {
            // Test the leaf's segments. This is no loop, since some drivers limit an invocation's total iterations.
            const_assert BVH_LEAF_SIZE == 4u;
            let first_row = (node - leaf_count) * BVH_LEAF_SIZE;
            best = nearer_segment(best, segments_start, first_row, point);
            best = nearer_segment(best, segments_start, first_row + 1u, point);
            best = nearer_segment(best, segments_start, first_row + 2u, point);
            best = nearer_segment(best, segments_start, first_row + 3u, point);
        }
        if pending_siblings == 0u {
            break;
        }
        // Climb to the deepest pending sibling, and clear its bit.
        let climb = firstTrailingBit(pending_siblings);
        node = (node >> climb) ^ 1u;
        pending_siblings = (pending_siblings >> climb) ^ 1u;
    }
    return best.row;
}
