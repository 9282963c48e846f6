// The winding number of some polygons at a point, by casting a ray towards +x. See `src/assets/polygons.rs`.
//
// The twin is `src/cpu/winding.rs`.

// An `Edge` is four double-floats: the x and z of its start, and those of its end.
const EDGE_FLOATS = 8u;

// 1 if the edge in a row crosses the ray towards +z, -1 if it does towards -z, and otherwise 0.
fn edge_crossing(edges_start: u32, row: u32, point: QueryPoint) -> i32 {
    // These go from the edge's ends to the point.
    let address = edges_start + EDGE_FLOATS * row;
    let start_x = rounded_difference(point.x, table_pair(address));
    let start_z = rounded_difference(point.z, table_pair(address + 2u));
    let end_x = rounded_difference(point.x, table_pair(address + 4u));
    let end_z = rounded_difference(point.z, table_pair(address + 6u));
    let side = sub(fp_barrier(mul(start_x, end_z)), fp_barrier(mul(start_z, end_x)));

    let rises = start_z >= 0.0 && end_z < 0.0 && side > 0.0;
    let falls = start_z < 0.0 && end_z >= 0.0 && side < 0.0;
    return i32(rises) - i32(falls);
}

// `coordinates` holds the high and low parts of x, and then those of z.
fn winding_number(nodes_start: u32, edges_start: u32, leaf_count: u32, coordinates: vec4f) -> f32 {
    let point = QueryPoint(coordinates.xy, coordinates.zw);
    var winding = 0;
    var node = 1u;
    loop {
        let low = table_pair(nodes_start + BVH_NODE_FLOATS * node + BVH_NODE_MIN);
        let high = table_pair(nodes_start + BVH_NODE_FLOATS * node + BVH_NODE_MAX);
        let meets_ray = point.x[0] <= high.x && point.z[0] >= low.y && point.z[0] <= high.y;
        if meets_ray && node < leaf_count {
            node *= 2u;
            continue;
        }
        if meets_ray {
            // This is no loop, since some drivers limit an invocation's total iterations.
            const_assert BVH_LEAF_SIZE == 4u;
            let first_row = (node - leaf_count) * BVH_LEAF_SIZE;
            winding += edge_crossing(edges_start, first_row, point);
            winding += edge_crossing(edges_start, first_row + 1u, point);
            winding += edge_crossing(edges_start, first_row + 2u, point);
            winding += edge_crossing(edges_start, first_row + 3u, point);
        }
        node = node_after(node);
        if node == 1u {
            break;
        }
    }
    return f32(winding);
}
