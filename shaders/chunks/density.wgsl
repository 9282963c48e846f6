// Evaluates the graph: once for each row, once for each column, and then only in blocks that bounds cannot rule out.

fn samples_along() -> u32 {
    return SIDE * BLOCK_SIDE;
}

// The x row, y row, z row and column of a chunk.
fn rows_of_chunk(chunk: u32) -> vec4u {
    let record = records[2u * chunk];
    return rows_of_column(record.y) + vec4(0u, record.x, 0u, 0u);
}

fn rows_of_column(column: u32) -> vec4u {
    let record = records[batch.first_column + column];
    return vec4(record.x, 0u, record.y, column);
}

// Among the sites of a grid with `side` places on each axis.
fn site_index(rows: vec4u, place: vec3u, side: u32) -> vec4u {
    return vec4(rows.xyz * side + place, (rows.w * side + place.z) * side + place.x);
}

fn value_site(rows: vec4u, sample: vec3u) -> vec4u {
    return batch.value_starts + site_index(rows, sample, samples_along()) * VALUE_SLOTS;
}

fn bounds_site(rows: vec4u, block: vec3u) -> vec4u {
    return batch.bounds_starts + site_index(rows, block, SIDE) * BOUNDS_SLOTS;
}

// The dispatch's y is the axis.
@compute @workgroup_size(WORKGROUP_SIZE)
fn rows(@builtin(global_invocation_id) id: vec3u) {
    let axis = id.y;
    if id.x >= batch.rows[axis] * samples_along() {
        return;
    }
    let rows_before = vec3(0u, batch.rows.x, batch.rows.x + batch.rows.y)[axis];
    let coordinate = batch.first_coordinate + rows_before * samples_along() + id.x;
    let site = batch.value_starts + id.x * VALUE_SLOTS;
    store_wide(site[axis], bitcast<vec2f>(records[coordinate]));
    switch axis {
        case 0u: { value_x(site); }
        case 1u: { value_y(site); }
        default: { value_z(site); }
    }
    if id.x % BLOCK_SIDE == 0u {
        let span = batch.bounds_starts + id.x / BLOCK_SIDE * BOUNDS_SLOTS;
        store_wide(span[axis], bitcast<vec2f>(records[coordinate]));
        store_wide(span[axis] + 2u, bitcast<vec2f>(records[coordinate + BLOCK_SIDE - 1u]));
        switch axis {
            case 0u: { bounds_x(span); }
            case 1u: { bounds_y(span); }
            default: { bounds_z(span); }
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn columns(invocation: Invocation) {
    let index = index_of(invocation);
    let column = index / (samples_along() * samples_along());
    if column < batch.columns {
        value_column(value_site(rows_of_column(column), place_in_cube(index, samples_along())));
    }
}

// Gives the bounds of each tile of columns the true extremes within it.
@compute @workgroup_size(WORKGROUP_SIZE)
fn tiles(invocation: Invocation) {
    let index = index_of(invocation);
    let column = index / (SIDE * SIDE);
    if column >= batch.columns {
        return;
    }
    let rows = rows_of_column(column);
    let tile = place_in_cube(index, SIDE);
    let span = bounds_site(rows, tile);
    var least = value_column_ranges(value_site(rows, tile * BLOCK_SIDE));
    var greatest = least;
    for (var bit = 1u; bit < BLOCK_SIDE * BLOCK_SIDE; bit++) {
        var column_ranges = value_column_ranges(value_site(rows, tile * BLOCK_SIDE + place_in_cube(bit, BLOCK_SIDE)));
        for (var given = 0u; given < COLUMN_RANGES; given++) {
            least[given] = min(least[given], column_ranges[given]);
            greatest[given] = max(greatest[given], column_ranges[given]);
        }
    }
    for (var given = 0u; given < COLUMN_RANGES; given++) {
        store_wide(span.w + 2u * given, vec2(least[given], greatest[given]));
    }
    bounds_column(span);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn bound(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_in_chunk();
    if chunk >= batch.chunks {
        return;
    }
    let place = place_in_cube(block, SIDE);
    let range = bounds_sample(bounds_site(rows_of_chunk(chunk), place));
    var page = NO_PAGE;
    if range[0] < 0.0 && range[1] >= 0.0 && all(place <= vec3(LAST)) {
        page = new_page(block);
    }
    blocks[block].ground = select(Mask(), ~Mask(), range[1] < 0.0);
    atomicStore(&blocks[block].page, page);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn evaluate(invocation: Invocation) {
    let page = control.open.x + index_of(invocation) / PAGE;
    if page >= control.open.y {
        return;
    }
    let block = control.block_of_page[page];
    let bit = invocation.id.x % PAGE;
    let sample = place_in_cube(block, SIDE) * BLOCK_SIDE + place_in_cube(bit, BLOCK_SIDE);
    let values = value_sample(value_site(rows_of_chunk(block / blocks_in_chunk()), sample));
    pool[pool_address(page, 0u, bit)] = values[0];
    if batch.fields > 1u {
        pool[pool_address(page, 1u, bit)] = select(0.0, values[ROOTS - 1u], ROOTS > 1u);
    }
}
