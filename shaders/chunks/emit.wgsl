// Writes vertices and quads: block by block, and within one by axis and then by bit. The twin is `src/mesher/emit.rs`.

// Leaves each vertex's block and bit where the vertex will go, so that `emit` runs without idle invocations.
@compute @workgroup_size(GROUP)
fn list_cells(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_in_chunk();
    if chunk >= batch.chunks {
        return;
    }
    var cells = blocks[block].cells;
    for (var nth = 0u; any(cells != Mask()); nth++) {
        let bit = select(32u + firstTrailingBit(cells.y), firstTrailingBit(cells.x), cells.x != 0u);
        cells &= ~mask_of(bit);
        vertices[(control.draws[chunk].first_vertex + blocks[block].before.x + nth) * VERTEX_WORDS] = block * PAGE + bit;
    }
}

fn mask_of(bit: u32) -> Mask {
    return select(Mask(1u << bit, 0u), Mask(0u, 1u << (bit - 32u)), bit >= 32u);
}

fn has_bit(mask: Mask, bit: u32) -> bool {
    return any((mask & mask_of(bit)) != Mask());
}

fn count_below(mask: Mask, bit: u32) -> u32 {
    let own = mask_of(bit);
    return count_bits(mask & Mask(own.x - 1u, max(own.y, 1u) - 1u));
}

// The block and the bit of a sample in a chunk.
fn locate(chunk: u32, sample: vec3u) -> vec2u {
    let block = chunk * blocks_in_chunk() + index_in_cube(sample / BLOCK, SIDE);
    return vec2(block, index_in_cube(sample % BLOCK, BLOCK));
}

fn density_address(chunk: u32, sample: vec3u) -> u32 {
    let at = locate(chunk, sample);
    return pool_address(atomicLoad(&blocks[at.x].page), 0u, at.y);
}

// Of a cell's four corners at one height.
fn face_addresses(chunk: u32, cell: vec3u) -> vec4u {
    return vec4(
        density_address(chunk, cell),
        density_address(chunk, cell + vec3(1u, 0u, 0u)),
        density_address(chunk, cell + vec3(0u, 0u, 1u)),
        density_address(chunk, cell + vec3(1u, 0u, 1u)),
    );
}

fn densities(addresses: vec4u) -> vec4f {
    return vec4(pool[addresses.x], pool[addresses.y], pool[addresses.z], pool[addresses.w]);
}

fn deeper(a: u32, b: u32) -> u32 {
    return select(a, b, pool[b] < pool[a]);
}

fn deepest(addresses: vec4u) -> u32 {
    return deeper(deeper(addresses.x, addresses.y), deeper(addresses.z, addresses.w));
}

fn vertex_of(chunk: u32, cell: vec3u) -> u32 {
    let at = locate(chunk, cell);
    return blocks[at.x].before.x + count_below(blocks[at.x].cells, at.y);
}

// `around` holds the vertices around the edge, counter-clockwise seen from its upper end.
fn emit_quad(draw: Draw, edges: Mask, quads_before: u32, bit: u32, around: vec4u, starts_in_ground: bool) {
    if !has_bit(edges, bit) {
        return;
    }
    let quad = select(around.xwzy, around, starts_in_ground);
    let first = draw.first_index + 6u * (quads_before + count_below(edges, bit));
    if indices_in_word(draw) == 2u {
        store_indices(first / 2u, quad.xzz | (quad.yxw << vec3(16u)));
    } else {
        store_indices(first, quad.xyz);
        store_indices(first + 3u, quad.xzw);
    }
}

fn store_indices(first: u32, words: vec3u) {
    indices[first] = words.x;
    indices[first + 1u] = words.y;
    indices[first + 2u] = words.z;
}

fn store_vector(first: u32, vector: vec3f) {
    vertices[first] = bitcast<u32>(vector.x);
    vertices[first + 1u] = bitcast<u32>(vector.y);
    vertices[first + 2u] = bitcast<u32>(vector.z);
}

// An invocation for each vertex. It also writes the quads of the edges that start at its cell's lowest corner.
@compute @workgroup_size(GROUP)
fn emit(invocation: Invocation) {
    let index = index_of(invocation);
    if index >= control.vertices {
        return;
    }
    let first = index * VERTEX_WORDS;
    let block = vertices[first] / PAGE;
    let bit = vertices[first] % PAGE;
    let chunk = block / blocks_in_chunk();
    let cell = place_in_cube(block, SIDE) * BLOCK + place_in_cube(bit, BLOCK);

    let low = face_addresses(chunk, cell);
    let high = face_addresses(chunk, cell + vec3(0u, 1u, 0u));
    let found = vertex_in_cell(densities(low), densities(high));
    store_vector(first, add3(vec3f(vec3i(cell) - i32(MARGIN)), found.offset));
    store_vector(first + 3u, found.normal);
    var material = 0u;
    if batch.fields > 1u {
        material = u32(pool[deeper(deepest(low), deepest(high)) + PAGE]);
    }
    vertices[first + 6u] = material;

    let draw = control.draws[chunk];
    let own = index - draw.first_vertex;
    let x = vertex_of(chunk, cell - vec3(1u, 0u, 0u));
    let y = vertex_of(chunk, cell - vec3(0u, 1u, 0u));
    let z = vertex_of(chunk, cell - vec3(0u, 0u, 1u));
    let edges = blocks[block].edges;
    let is_ground = has_bit(blocks[block].ground, bit);
    var before = blocks[block].before.y;
    emit_quad(draw, edges[0], before, bit, vec4(own, y, vertex_of(chunk, cell - vec3(0u, 1u, 1u)), z), is_ground);
    before += count_bits(edges[0]);
    emit_quad(draw, edges[1], before, bit, vec4(own, z, vertex_of(chunk, cell - vec3(1u, 0u, 1u)), x), is_ground);
    before += count_bits(edges[1]);
    emit_quad(draw, edges[2], before, bit, vec4(own, x, vertex_of(chunk, cell - vec3(1u, 1u, 0u)), y), is_ground);
}
