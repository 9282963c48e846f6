// Images, curves and lines, one after the other. The twin of the tree walk is `src/cpu/nearest.rs`.

@group(0) @binding(3) var<storage> tables: array<f32>;

fn fetch(start: u32, width: u32, column: f32, row: f32) -> f32 {
    return sanitize(tables[start + u32(row) * width + u32(column)]);
}

fn four_at(start: u32) -> vec4f {
    return vec4(tables[start], tables[start + 1u], tables[start + 2u], tables[start + 3u]);
}

fn dot2(a: vec2f, b: vec2f) -> f32 {
    return fp_barrier(add(fp_barrier(mul(a.x, b.x)), fp_barrier(mul(a.y, b.y))));
}

// A little under the squared distance to a branch's box.
fn branch_gap(branches: u32, branch: u32, point: vec2f) -> f32 {
    let corners = four_at(branches + 4u * branch);
    let inside = clamp(point, corners.xy, corners.zw);
    let x = sub(point.x, inside.x);
    let z = sub(point.y, inside.y);
    return mul(mad(x, x, mul(z, z)), BVH_PRUNE_FACTOR);
}

fn wide_difference(a: vec2f, b: vec2f) -> f32 {
    return fp_barrier(add(fp_barrier(sub(a.x, b.x)), fp_barrier(sub(a.y, b.y))));
}

// `best` is a squared distance and its row.
fn nearer(best: vec2f, rows: u32, row: u32, point: vec4f) -> vec2f {
    let start = four_at(rows + 8u * row);
    let along = four_at(rows + 8u * row + 4u);
    let offset = vec2(wide_difference(point.xy, start.xy), wide_difference(point.zw, start.zw));
    let t = clamp(dot2(offset, along.zw), 0.0, 1.0);
    let way = vec2(fp_barrier(sub(fp_barrier(mul(t, along.x)), offset.x)), fp_barrier(sub(fp_barrier(mul(t, along.y)), offset.y)));
    let found = vec2(dot2(way, way), f32(row));
    return select(best, found, found.x < best.x || (found.x == best.x && found.y < best.y));
}

// `point` holds the high and low parts of x, and then of z.
fn nearest_segment(branches: u32, rows: u32, leaves: u32, point: vec4f) -> f32 {
    const_assert BVH_LEAF_SIZE == 4u;
    var best = vec2(guard.largest, 0.0);
    // The tree is a heap, so one bit for each level can stand for a stack: whether the sibling there is still to come.
    var branch = 1u;
    var pending = 0u;
    loop {
        let is_wanted = branch_gap(branches, branch, point.xz) <= best.x;
        if is_wanted && branch < leaves {
            let first = 2u * branch;
            branch = first + u32(branch_gap(branches, first + 1u, point.xz) < branch_gap(branches, first, point.xz));
            pending = 2u * pending + 1u;
            continue;
        }
        if is_wanted {
            let row = (branch - leaves) * BVH_LEAF_SIZE;
            best = nearer(nearer(best, rows, row, point), rows, row + 1u, point);
            best = nearer(nearer(best, rows, row + 2u, point), rows, row + 3u, point);
        }
        if pending == 0u {
            break;
        }
        let levels = firstTrailingBit(pending);
        branch = (branch >> levels) ^ 1u;
        pending = (pending >> levels) ^ 1u;
    }
    return best.y;
}
