// Gives every vertex and quad its place by prefix sums, so that the order is the same on every run.

var<workgroup> partial_sums: array<vec2u, WORKGROUP_SIZE>;

// The sum of what the invocations before this one give.
fn sum_before(invocation: u32, own: vec2u) -> vec2u {
    var sum = own;
    for (var back = 1u; back < WORKGROUP_SIZE; back *= 2u) {
        partial_sums[invocation] = sum;
        workgroupBarrier();
        if invocation >= back {
            sum += partial_sums[invocation - back];
        }
        workgroupBarrier();
    }
    return sum - own;
}

// One invocation's run of some items.
fn share_of(invocation: u32, items: u32) -> vec2u {
    return min(vec2(invocation, invocation + 1u) * ((items + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE), vec2(items));
}

fn vertices_and_quads(block: u32) -> vec2u {
    let cells = count_bits(blocks[block].cells);
    if cells == 0u {
        return vec2(0u);
    }
    let edges = blocks[block].edges;
    return vec2(cells, count_bits(edges[0]) + count_bits(edges[1]) + count_bits(edges[2]));
}

// A workgroup for each chunk.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_blocks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let share = group.x * blocks_in_chunk() + share_of(invocation, blocks_in_chunk());
    var own = vec2(0u);
    for (var block = share.x; block < share.y; block++) {
        own += vertices_and_quads(block);
    }
    var before = sum_before(invocation, own);
    for (var block = share.x; block < share.y && own.x > 0u; block++) {
        blocks[block].before = before;
        before += vertices_and_quads(block);
    }
    if invocation == WORKGROUP_SIZE - 1u {
        // A blocky chunk has no vertices yet, and a word for each face.
        let counts = select(vec2(6u * before.y, before.x), vec2(before.y, 0u), batch.is_blocky != 0u);
        control.draws[group.x] = Draw(counts.x, 1u, 0u, 0u, 0u, counts.y);
    }
}

fn indices_in_word(draw: Draw) -> u32 {
    return select(1u, 2u, draw.vertices > 0u && draw.vertices <= MAX_U16_VERTICES);
}

fn vertices_and_words(draw: Draw) -> vec2u {
    return vec2(draw.vertices, draw.indices / indices_in_word(draw));
}

// One workgroup.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_chunks(@builtin(local_invocation_index) invocation: u32) {
    let share = share_of(invocation, batch.chunks);
    var own = vec2(0u);
    for (var chunk = share.x; chunk < share.y; chunk++) {
        own += vertices_and_words(control.draws[chunk]);
    }
    var before = sum_before(invocation, own);
    for (var chunk = share.x; chunk < share.y; chunk++) {
        let draw = control.draws[chunk];
        control.draws[chunk].first_vertex = before.x;
        control.draws[chunk].first_index = before.y * indices_in_word(draw);
        before += vertices_and_words(draw);
    }
    if invocation == WORKGROUP_SIZE - 1u {
        control.vertices = before.x;
        control.index_words = before.y;
        let fits = atomicLoad(&control.pages) <= page_room()
            && before.x <= arrayLength(&vertices) / VERTEX_WORDS
            && before.y <= arrayLength(&indices);
        let emitted = select(vec2(0u), vec2(before.x, batch.chunks * blocks_in_chunk()), fits);
        control.groups = array(groups_for(emitted.x), groups_for(emitted.y), vec4(0u));
    }
}
