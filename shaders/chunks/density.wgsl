// Evaluates the graph for a batch of chunks, and skips the blocks that interval arithmetic proves to hold no surface.
//
// The graph comes as two plans: one gives *values* at samples, and one gives *bounds* over blocks. A plan is split into
// *stages* by the axes that its steps read, so what reads only x runs once for each x, and what reads only x and z once
// for each column. A stage leaves its results for later ones in *slots* of `memory`.
//
//     rows       the x, y and z stages of both plans
//     columns    the column stage of the values
//     tiles      the column stage of the bounds, for each *column tile* of 4x4 columns
//     bound      the sample stage of the bounds, which gives each block a sign or a page
//     evaluate   the sample stage of the values, which fills the pages
//
// `shaders/graph/placeholder.wgsl` shows the functions that the transpiled graph supplies.

// A number for each stage that has slots: the x, y and z stages in x, y and z, and the column stage in w.
alias PerStage = vec4u;

fn samples_per_side() -> u32 {
    return BLOCKS_PER_SIDE * BLOCK_SIDE;
}

// The rows on x and z of a chunk column, and the chunk column itself. It has no y row.
fn rows_of_chunk_column(chunk_column: u32) -> PerStage {
    let record = chunk_column_record(chunk_column);
    return PerStage(record.x_row, 0u, record.z_row, chunk_column);
}

// A chunk's rows on x, y and z, and its chunk column.
fn rows_of_chunk(chunk: u32) -> PerStage {
    let record = chunk_record(chunk);
    var chunk_rows = rows_of_chunk_column(record.chunk_column);
    chunk_rows.y = record.y_row;
    return chunk_rows;
}

// Which set of each stage's slots a position in a chunk uses. `side` is the number of positions along the chunk.
fn slot_sets(chunk_rows: PerStage, position: vec3u, side: u32) -> PerStage {
    let on_axes = chunk_rows.xyz * side + position;
    let column = (chunk_rows.w * side + position.z) * side + position.x;
    return PerStage(on_axes, column);
}

// The addresses in `memory` of the value plan's slots for a sample.
fn value_addresses(chunk_rows: PerStage, sample: vec3u) -> PerStage {
    return batch.value_starts + slot_sets(chunk_rows, sample, samples_per_side()) * VALUE_SLOTS;
}

// The addresses in `memory` of the bounds plan's slots for the block at a position.
fn bounds_addresses(chunk_rows: PerStage, position: vec3u) -> PerStage {
    return batch.bounds_starts + slot_sets(chunk_rows, position, BLOCKS_PER_SIDE) * BOUNDS_SLOTS;
}

// An invocation for each coordinate of each row. The dispatch's y is the axis.
@compute @workgroup_size(WORKGROUP_SIZE)
fn rows(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    let axis = id.y;
    if index >= batch.row_counts[axis] * samples_per_side() {
        return;
    }
    let rows_before = vec3(0u, batch.row_counts.x, batch.row_counts.x + batch.row_counts.y)[axis];
    let record = batch.first_coordinate + rows_before * samples_per_side() + index;
    let coordinate = bitcast<vec2f>(records[record]);

    // An axis's stage finds its coordinate in its first two slots.
    let value_slots = batch.value_starts + index * VALUE_SLOTS;
    store_pair(value_slots[axis], coordinate);
    switch axis {
        case 0u: { value_x(value_slots); }
        case 1u: { value_y(value_slots); }
        default: { value_z(value_slots); }
    }

    // The first sample of each block also runs the bounds, on the interval from there to the block's last sample.
    if index % BLOCK_SIDE == 0u {
        let last_coordinate = bitcast<vec2f>(records[record + BLOCK_SIDE - 1u]);
        let bounds_slots = batch.bounds_starts + index / BLOCK_SIDE * BOUNDS_SLOTS;
        store_pair(bounds_slots[axis], coordinate);
        store_pair(bounds_slots[axis] + 2u, last_coordinate);
        switch axis {
            case 0u: { bounds_x(bounds_slots); }
            case 1u: { bounds_y(bounds_slots); }
            default: { bounds_z(bounds_slots); }
        }
    }
}

// An invocation for each column of each chunk column.
@compute @workgroup_size(WORKGROUP_SIZE)
fn columns(invocation: Invocation) {
    let index = index_of(invocation);
    let chunk_column = index / (samples_per_side() * samples_per_side());
    if chunk_column >= batch.chunk_column_count {
        return;
    }
    // The y of this position means nothing, and the column stage does not read it.
    let column = position_in_cube(index, samples_per_side());
    value_column(value_addresses(rows_of_chunk_column(chunk_column), column));
}

// An invocation for each column tile. It measures the *column ranges*: the min and max, within the tile, of steps that
// read only x and z. They are tighter than interval arithmetic could make them.
@compute @workgroup_size(WORKGROUP_SIZE)
fn tiles(invocation: Invocation) {
    let index = index_of(invocation);
    let chunk_column = index / (BLOCKS_PER_SIDE * BLOCKS_PER_SIDE);
    if chunk_column >= batch.chunk_column_count {
        return;
    }
    let chunk_rows = rows_of_chunk_column(chunk_column);
    // The y of this position means nothing, and the column stage does not read it.
    let tile = position_in_cube(index, BLOCKS_PER_SIDE);
    let first_column = tile * BLOCK_SIDE;

    var mins = value_column_ranges(value_addresses(chunk_rows, first_column));
    var maxes = mins;
    for (var bit = 1u; bit < BLOCK_SIDE * BLOCK_SIDE; bit++) {
        let column = first_column + position_in_cube(bit, BLOCK_SIDE);
        var measured = value_column_ranges(value_addresses(chunk_rows, column));
        for (var range = 0u; range < COLUMN_RANGES; range++) {
            mins[range] = min(mins[range], measured[range]);
            maxes[range] = max(maxes[range], measured[range]);
        }
    }

    // The column stage of the bounds finds the ranges in its first slots, two to a range.
    let bounds_slots = bounds_addresses(chunk_rows, tile);
    for (var range = 0u; range < COLUMN_RANGES; range++) {
        store_pair(bounds_slots.w + 2u * range, vec2(mins[range], maxes[range]));
    }
    bounds_column(bounds_slots);
}

// An invocation for each block. One that may hold the surface gets a page, and any other only a sign.
@compute @workgroup_size(WORKGROUP_SIZE)
fn bound(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_per_chunk();
    if chunk >= batch.chunk_count {
        return;
    }
    let position = position_in_cube(block, BLOCKS_PER_SIDE);
    let interval = bounds_sample(bounds_addresses(rows_of_chunk(chunk), position));
    let min_density = interval[0];
    let max_density = interval[1];

    // A block past `LAST_BLOCK` has no cells, so it only ever gets a page as part of the fringe.
    var page = NO_PAGE;
    if min_density < 0.0 && max_density >= 0.0 && all(position <= vec3(LAST_BLOCK)) {
        page = allocate_page(block);
    }
    blocks[block].ground = select(Mask(), ~Mask(), max_density < 0.0);
    atomicStore(&blocks[block].page, page);
}

// An invocation for each sample of the open pages.
@compute @workgroup_size(WORKGROUP_SIZE)
fn evaluate(invocation: Invocation) {
    let page = control.first_open_page + index_of(invocation) / BLOCK_SAMPLES;
    if page >= control.end_open_page {
        return;
    }
    let block = control.block_of_page[page];
    let bit = invocation.id.x % BLOCK_SAMPLES;
    let chunk_rows = rows_of_chunk(block / blocks_per_chunk());

    // The roots are the density and then, if the graph has one, the material.
    let roots = value_sample(value_addresses(chunk_rows, sample_position(block, bit)));
    let address = density_address(page, bit);
    pool[address] = roots[0];
    if has_field(MATERIAL_FIELD) {
        // Edits need the field even if the graph has no material. A constant index must be in range all the same.
        pool[address + field_offset(MATERIAL_FIELD)] = select(0.0, roots[ROOTS - 1u], ROOTS > 1u);
    }
}
