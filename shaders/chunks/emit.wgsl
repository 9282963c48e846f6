// Writes vertices and quads: block by block, and within one by axis and then by bit. The twin is `src/mesher/emit.rs`.

// Leaves each vertex's block and bit where the vertex will go, so that `emit` runs without idle invocations.
@compute @workgroup_size(WORKGROUP_SIZE)
fn list_cells(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_in_chunk();
    if chunk >= batch.chunks {
        return;
    }
    var cells = blocks[block].cells;
    for (var nth = 0u; any(cells != Mask()); nth++) {
        let bit = lowest_bit(cells);
        cells &= ~mask_of(bit);
        vertices[(control.draws[chunk].first_vertex + blocks[block].before.x + nth) * VERTEX_WORDS] = block * PAGE + bit;
    }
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
    let block = chunk * blocks_in_chunk() + index_in_cube(sample / BLOCK_SIDE, SIDE);
    return vec2(block, index_in_cube(sample % BLOCK_SIDE, BLOCK_SIDE));
}

fn density_address(chunk: u32, sample: vec3u) -> u32 {
    let at = locate(chunk, sample);
    return pool_address(atomicLoad(&blocks[at.x].page), 0u, at.y);
}

// A cube of samples that a vertex comes from: its lowest corner, and in w its side.
alias Source = vec4u;

// Of a source's four corners at its bottom or its top.
fn face_addresses(chunk: u32, source: Source, up: u32) -> vec4u {
    let first = source.xyz + vec3(0u, up * source.w, 0u);
    return vec4(
        density_address(chunk, first),
        density_address(chunk, first + vec3(source.w, 0u, 0u)),
        density_address(chunk, first + vec3(0u, 0u, source.w)),
        density_address(chunk, first + vec3(source.w, 0u, source.w)),
    );
}

// A cell in a coarser neighbour takes that chunk's vertex. If the large cell has no crossing of its own, the first of
// its eighths that has one stands for it.
fn source_of(chunk: u32, cell: vec3u) -> Source {
    let way = vec3u(cell >= vec3(MARGIN)) + vec3u(cell >= vec3(MARGIN + LAST * BLOCK_SIDE));
    if SIDE == LAST + 1u || ((coarser_neighbours(chunk) >> index_in_cube(way, 3u)) & 1u) == 0u {
        return Source(cell, 1u);
    }
    var source = Source(cell & ~vec3(1u), 2u);
    for (var eighth = 0u; eighth < 8u; eighth++) {
        let low = densities(face_addresses(chunk, source, 0u)) < vec4(0.0);
        let high = densities(face_addresses(chunk, source, 1u)) < vec4(0.0);
        if any(low | high) && !all(low & high) {
            break;
        }
        source = Source((cell & ~vec3(1u)) + place_in_cube(eighth, 2u), 1u);
    }
    return source;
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

// `first` counts indices, which are 16 bits wide where they fit.
fn store_quad(draw: Draw, first: u32, quad: vec4u) {
    let is_short = indices_in_word(draw) == 2u;
    store_indices(first >> u32(is_short), select(quad.xyz, quad.xzz | (quad.yxw << vec3(16u)), is_short));
    if !is_short {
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
@compute @workgroup_size(WORKGROUP_SIZE)
fn emit(invocation: Invocation) {
    let index = index_of(invocation);
    if index >= control.vertices {
        return;
    }
    let first = index * VERTEX_WORDS;
    let block = vertices[first] / PAGE;
    let bit = vertices[first] % PAGE;
    let chunk = block / blocks_in_chunk();
    let cell = place_in_cube(block, SIDE) * BLOCK_SIDE + place_in_cube(bit, BLOCK_SIDE);

    let source = source_of(chunk, cell);
    let field = select(0u, 2u * PAGE, source.w == 2u && batch.fields > 2u);
    let low = face_addresses(chunk, source, 0u) + field;
    let high = face_addresses(chunk, source, 1u) + field;
    let found = vertex_in_cell(densities(low), densities(high));
    store_vector(first, add3(vec3f(vec3i(source.xyz) - i32(MARGIN)), scale3(found.offset, f32(source.w))));
    store_vector(first + 3u, found.normal);
    var material = 0u;
    if batch.fields > 1u {
        material = u32(pool[deeper(deepest(low), deepest(high)) - field + PAGE]);
    }
    vertices[first + 6u] = material;

    let draw = control.draws[chunk];
    let is_ground = has_bit(blocks[block].ground, bit);
    var before = blocks[block].before.y;
    var along = vec3(1u, 0u, 0u);
    for (var axis = guard.zero; axis < 3u; axis++) {
        let edges = blocks[block].edges[axis];
        if has_bit(edges, bit) {
            // The quad faces away from the end that is in the ground.
            let turn = select(along.yzx, along.zxy, is_ground);
            let opposite = cell - along.yzx - along.zxy;
            let others = vec3(vertex_of(chunk, cell - turn), vertex_of(chunk, opposite), vertex_of(chunk, opposite + turn));
            store_quad(draw, draw.first_index + 6u * (before + count_below(edges, bit)), vec4(index - draw.first_vertex, others));
        }
        before += count_bits(edges);
        along = along.zxy;
    }
}
