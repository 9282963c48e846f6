// Writes the mesh of surface nets: a vertex for each surface cell, and a quad for each owned edge that is crossed.
// The twins are `src/mesher/emit.rs` and `src/mesher/vertices.rs`.
//
// Both have the same order: block by block, then a block's vertices by bit, and its quads by axis and then by bit.

// An invocation for each element of `crossings`. It leaves that index and each cell's bit in the first word of the
// cell's vertex. This is stream compaction: `emit` can then run on surface cells alone, with no idle invocations.
@compute @workgroup_size(WORKGROUP_SIZE)
fn list_cells(invocation: Invocation) {
    let index = index_of(invocation);
    if index >= atomicLoad(&control.crossings_count) {
        return;
    }
    let chunk = crossings[index].block / blocks_per_chunk();
    var cells = crossings[index].cells;
    for (var vertex = control.draws[chunk].first_vertex + crossings[index].first_vertex; !is_empty(cells); vertex++) {
        let bit = lowest_bit(cells);
        cells &= ~mask_of(bit);
        vertices[vertex * VERTEX_WORDS] = index * BLOCK_SAMPLES + bit;
    }
}

// Where a sample is stored.
struct SampleLocation {
    // The index of its block in the batch.
    block: u32,
    // Its bit in that block.
    bit: u32,
}

fn locate(chunk: u32, sample: vec3u) -> SampleLocation {
    let block = chunk * blocks_per_chunk() + index_in_cube(sample / BLOCK_SIDE, BLOCKS_PER_SIDE);
    let bit = index_in_cube(sample % BLOCK_SIDE, BLOCK_SIDE);
    return SampleLocation(block, bit);
}

// The index in `pool` of a sample's density. Its block must have a page.
fn sample_address(chunk: u32, sample: vec3u) -> u32 {
    let located = locate(chunk, sample);
    return density_address(atomicLoad(&blocks[located.block].page), located.bit);
}

// The cell that a vertex is computed from.
struct SourceCell {
    // The sample at its lowest corner.
    corner: vec3u,
    // Its size in this chunk's cells: 1, or 2 for a cell of a coarser neighbour.
    side: u32,
}

// The indices in `pool` of a cell's eight corners. Within each four, x varies fastest.
struct CornerAddresses {
    // The corners at the lower y.
    bottom: vec4u,
    // The corners at the upper y.
    top: vec4u,
}

// The addresses of the corners of a horizontal square.
fn square_addresses(chunk: u32, corner: vec3u, side: u32) -> vec4u {
    return vec4(
        sample_address(chunk, corner),
        sample_address(chunk, corner + vec3(side, 0u, 0u)),
        sample_address(chunk, corner + vec3(0u, 0u, side)),
        sample_address(chunk, corner + vec3(side, 0u, side)),
    );
}

fn corner_addresses(chunk: u32, source: SourceCell) -> CornerAddresses {
    let bottom = square_addresses(chunk, source.corner, source.side);
    let top = square_addresses(chunk, source.corner + vec3(0u, source.side, 0u), source.side);
    return CornerAddresses(bottom, top);
}

fn gather(addresses: vec4u) -> vec4f {
    return vec4(pool[addresses.x], pool[addresses.y], pool[addresses.z], pool[addresses.w]);
}

// Whether a cell has corners both in the ground and in the air.
fn has_crossing(chunk: u32, source: SourceCell) -> bool {
    let corners = corner_addresses(chunk, source);
    let bottom_in_ground = gather(corners.bottom) < vec4(0.0);
    let top_in_ground = gather(corners.top) < vec4(0.0);
    return any(bottom_in_ground | top_in_ground) && !all(bottom_in_ground & top_in_ground);
}

fn is_in_coarser_neighbour(chunk: u32, cell: vec3u) -> bool {
    // On each axis this is 0 before the chunk, 1 within it, and 2 after it.
    let neighbour = vec3u(cell >= vec3(MARGIN)) + vec3u(cell >= vec3(MARGIN + LAST_BLOCK * BLOCK_SIDE));
    return may_have_seams() && ((coarser_neighbours(chunk) >> index_in_cube(neighbour, 3u)) & 1u) != 0u;
}

// A cell is its own source, unless it lies in a coarser neighbour. Then it takes the vertex of that chunk's large cell,
// so that the two meshes meet. If the large cell has no crossing, the first of its octants that has one stands for it.
fn source_of(chunk: u32, cell: vec3u) -> SourceCell {
    if !is_in_coarser_neighbour(chunk, cell) {
        return SourceCell(cell, 1u);
    }
    let large_corner = cell & ~vec3(1u);
    var source = SourceCell(large_corner, 2u);
    // The last octant needs no test, since one of the eight is `cell`, which has a crossing.
    for (var octant = 0u; octant < 8u; octant++) {
        if has_crossing(chunk, source) {
            break;
        }
        source = SourceCell(large_corner + position_in_cube(octant, 2u), 1u);
    }
    return source;
}

// Of two addresses in `pool`, the one with the lower density. The first wins a tie.
fn deeper(a: u32, b: u32) -> u32 {
    return select(a, b, pool[b] < pool[a]);
}

fn deepest(addresses: vec4u) -> u32 {
    return deeper(deeper(addresses.x, addresses.y), deeper(addresses.z, addresses.w));
}

fn store_vertex_vector(first_word: u32, vector: vec3f) {
    vertices[first_word] = bitcast<u32>(vector.x);
    vertices[first_word + 1u] = bitcast<u32>(vector.y);
    vertices[first_word + 2u] = bitcast<u32>(vector.z);
}

// Computes a cell's vertex, and stores it from a word of `vertices` on.
fn emit_vertex(chunk: u32, cell: vec3u, first_word: u32) {
    let source = source_of(chunk, cell);
    let corners = corner_addresses(chunk, source);
    let reads_coarser_density = source.side == 2u && has_field(COARSER_DENSITY_FIELD);
    let density_offset = select(0u, field_offset(COARSER_DENSITY_FIELD), reads_coarser_density);
    let bottom = corners.bottom + density_offset;
    let top = corners.top + density_offset;

    let vertex = vertex_in_cell(gather(bottom), gather(top));
    let corner = vec3f(vec3i(source.corner) - i32(MARGIN));
    let position = add3(corner, scale3(vertex.offset, f32(source.side)));
    store_vertex_vector(first_word + VERTEX_POSITION, position);
    store_vertex_vector(first_word + VERTEX_NORMAL, vertex.normal);

    // A vertex has the material of the corner with the most negative density.
    var material = 0u;
    if has_field(MATERIAL_FIELD) {
        let deepest_corner = deeper(deepest(bottom), deepest(top)) - density_offset;
        material = u32(pool[deepest_corner + field_offset(MATERIAL_FIELD)]);
    }
    vertices[first_word + VERTEX_MATERIAL] = material;
}

// The index of a cell's vertex within its chunk.
fn vertex_of(chunk: u32, cell: vec3u) -> u32 {
    let located = locate(chunk, cell);
    let index = blocks[located.block].crossings;
    return crossings[index].first_vertex + count_bits_below(crossings[index].cells, located.bit);
}

fn store_index_words(first_word: u32, words: vec3u) {
    indices[first_word] = words.x;
    indices[first_word + 1u] = words.y;
    indices[first_word + 2u] = words.z;
}

// Stores one of a chunk's quads, as the triangles xyz and xzw of its four vertices.
fn store_quad(draw: Draw, quad: u32, corners: vec4u) {
    let first_index = draw.first_index + INDICES_PER_QUAD * quad;
    let is_u16 = indices_per_word(draw) == 2u;
    // As 16-bit indices, all six fit in three words: xy, zx and zw.
    let packed_pairs = corners.xzz | (corners.yxw << vec3(16u));
    store_index_words(first_index >> u32(is_u16), select(corners.xyz, packed_pairs, is_u16));
    if !is_u16 {
        store_index_words(first_index + 3u, corners.xzw);
    }
}

// Stores the quads of the edges that start at a cell's lowest corner. `index` is its block's in `crossings`, and
// `vertex` is the cell's own index in the batch.
fn emit_quads(chunk: u32, index: u32, bit: u32, vertex: u32) {
    let block = crossings[index].block;
    let draw = control.draws[chunk];
    let cell = sample_position(block, bit);
    let starts_in_ground = has_bit(blocks[block].ground, bit);
    var first_quad = crossings[index].first_quad;
    var direction = vec3(1u, 0u, 0u);
    // The compiler cannot see this zero, so it does not unroll the loop and compile its body three times.
    for (var axis = guard.zero; axis < 3u; axis++) {
        let edges = crossings[index].edges[axis];
        if has_bit(edges, bit) {
            // The quad joins the four cells around the edge. It winds so as to face away from the end in the ground.
            let u = direction.zxy;
            let v = direction.yzx;
            let first_side = select(v, u, starts_in_ground);
            let opposite = cell - v - u;
            let corners = vec4(
                vertex - draw.first_vertex,
                vertex_of(chunk, cell - first_side),
                vertex_of(chunk, opposite),
                vertex_of(chunk, opposite + first_side),
            );
            store_quad(draw, first_quad + count_bits_below(edges, bit), corners);
        }
        first_quad += count_bits(edges);
        direction = direction.zxy;
    }
}

// An invocation for each vertex.
@compute @workgroup_size(WORKGROUP_SIZE)
fn emit(invocation: Invocation) {
    let vertex = index_of(invocation);
    if vertex >= control.needs.vertices {
        return;
    }
    let first_word = vertex * VERTEX_WORDS;
    let listed_cell = vertices[first_word];
    let index = listed_cell / BLOCK_SAMPLES;
    let bit = listed_cell % BLOCK_SAMPLES;
    let block = crossings[index].block;
    let chunk = block / blocks_per_chunk();
    emit_vertex(chunk, sample_position(block, bit), first_word);
    emit_quads(chunk, index, bit, vertex);
}
