// Blends the heights of graded roads at a point. `src/assets/roads/profile.rs` explains how, and defines the terms.
//
// The twin is `src/cpu/grade.rs`. It does the same float operations in the same order.

// The table has a row for each node, and then one for each piece.
struct NodeRow {
    mean_height: f32,
    share_rate: f32,
    weight: f32,
}

struct PieceRow {
    start_height: f32,
    rise: f32,
    weight: f32,
}

const BLEND_ROW_FLOATS = 3u;

struct WeightedMean {
    sum: f32,
    total_weight: f32,
}

// A point, and what decides the weights of the roads around it.
struct BlendQuery {
    point: QueryPoint,
    squared_nearest: f32,
    falloff: f32,
}

fn node_row(rows_start: u32, node: u32) -> NodeRow {
    let address = rows_start + BLEND_ROW_FLOATS * node;
    return NodeRow(tables[address], tables[address + 1u], tables[address + 2u]);
}

fn piece_row(rows_start: u32, piece: u32) -> PieceRow {
    let address = rows_start + BLEND_ROW_FLOATS * piece;
    return PieceRow(tables[address], tables[address + 1u], tables[address + 2u]);
}

fn with_term(mean: WeightedMean, height: f32, weight: f32) -> WeightedMean {
    return WeightedMean(add(mean.sum, sanitize(mul(weight, height))), add(mean.total_weight, weight));
}

// A weight that falls smoothly from 1 at the nearest piece's distance to 0 at the band's end.
fn nearness_at(squared_distance: f32, query: BlendQuery) -> f32 {
    let remaining = clamp(sub(1.0, mul(sub(squared_distance, query.squared_nearest), query.falloff)), 0.0, 1.0);
    return mul(remaining, remaining);
}

// How far a node has taken over from its children, from 0 to 1.
fn share_of(node: NodeRow, squared_distance: f32) -> f32 {
    return clamp(sub(mul(squared_distance, node.share_rate), 1.0), 0.0, 1.0);
}

// Where the two tables with a row for each piece start.
struct PieceTables {
    segments_start: u32,
    rows_start: u32,
}

fn with_piece(mean: WeightedMean, pieces: PieceTables, index: u32, share: f32, query: BlendQuery) -> WeightedMean {
    let projection = project_onto_segment(pieces.segments_start + SEGMENT_FLOATS * index, query.point);
    let row = piece_row(pieces.rows_start, index);
    let fraction = clamp(projection.fraction, -MAX_ROAD_EXTRAPOLATION, 1.0 + MAX_ROAD_EXTRAPOLATION);
    let nearness = nearness_at(projection.squared_distance, query);
    let height = add(sanitize(mul(fraction, row.rise)), row.start_height);
    return with_term(mean, height, mul(mul(nearness, share), row.weight));
}

// `coordinates` holds the high and low parts of x, and then those of z.
fn road_blend(
    nodes_start: u32,
    segments_start: u32,
    leaf_count: u32,
    rows_start: u32,
    coordinates: vec4f,
    squared_nearest: f32,
    falloff: f32,
) -> f32 {
    let query = BlendQuery(QueryPoint(coordinates.xy, coordinates.zw), squared_nearest, falloff);
    let pieces = PieceTables(segments_start, rows_start + BLEND_ROW_FLOATS * 2u * leaf_count);
    var mean = WeightedMean(0.0, 0.0);
    var node = 1u;
    loop {
        let squared_distance = bvh_lower_bound(nodes_start, node, query.point);
        let nearness = nearness_at(squared_distance, query);
        // The root's parent is the unused node 0, whose share is always 0.
        let parent = node / 2u;
        let parent_share = share_of(node_row(rows_start, parent), bvh_lower_bound(nodes_start, parent, query.point));
        let row = node_row(rows_start, node);
        let share = share_of(row, squared_distance);
        let own_share = max(sub(share, parent_share), 0.0);
        mean = with_term(mean, row.mean_height, mul(mul(nearness, own_share), row.weight));

        let is_opened = nearness > 0.0 && share < 1.0;
        if is_opened && node < leaf_count {
            node *= 2u;
            continue;
        }
        if is_opened {
            // This is no loop, since some drivers limit an invocation's total iterations.
            const_assert BVH_LEAF_SIZE == 4u;
            let first_row = (node - leaf_count) * BVH_LEAF_SIZE;
            let pieces_share = sub(1.0, share);
            mean = with_piece(mean, pieces, first_row, pieces_share, query);
            mean = with_piece(mean, pieces, first_row + 1u, pieces_share, query);
            mean = with_piece(mean, pieces, first_row + 2u, pieces_share, query);
            mean = with_piece(mean, pieces, first_row + 3u, pieces_share, query);
        }
        node = node_after(node);
        if node == 1u {
            break;
        }
    }
    return divide(sanitize(mean.sum), max(mean.total_weight, TINY));
}

// A `BoundsRow` is a node's share rate, and then its two extremes.
const BOUNDS_ROW_FLOATS = 3u;

// The greatest of one of the extremes among the roads that can have a weight in a box. x and z are its centre.
fn road_extreme(
    nodes_start: u32,
    leaf_count: u32,
    rows_start: u32,
    side: u32,
    x: f32,
    z: f32,
    squared_reach: f32,
    squared_radius: f32,
) -> f32 {
    let center = QueryPoint(vec2(x, 0.0), vec2(z, 0.0));
    var extreme = -guard.largest;
    var node = 1u;
    loop {
        let address = rows_start + BOUNDS_ROW_FLOATS * node;
        let squared_distance = bvh_lower_bound(nodes_start, node, center);
        if squared_distance <= squared_reach {
            // A node that may have a share somewhere in the box counts whole.
            let may_have_share = mul(add(squared_distance, squared_radius), tables[address]) >= ROAD_SHARE_THRESHOLD;
            if node < leaf_count && !may_have_share {
                node *= 2u;
                continue;
            }
            extreme = max(extreme, tables[address + 1u + side]);
        }
        node = node_after(node);
        if node == 1u {
            break;
        }
    }
    return extreme;
}
