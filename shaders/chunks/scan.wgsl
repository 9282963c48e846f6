// Decides where each vertex and quad goes, by prefix sums. Unlike atomic counters, they give the same order every time.
//
// `scan_blocks` sums over the blocks of each chunk, and `scan_chunks` over the chunks of the batch. In both, each
// invocation of a workgroup totals a range of items, the workgroup scans those totals, and each invocation then walks
// its range again to hand out the offsets.

const INDICES_PER_QUAD = 6u;

var<workgroup> partial_sums: array<vec2u, WORKGROUP_SIZE>;

// The sum of `own` over the workgroup's earlier invocations: a Hillis-Steele scan, of two counts at once.
// Every invocation must call it, since it has barriers.
fn exclusive_scan(invocation: u32, own: vec2u) -> vec2u {
    var sum = own;
    for (var stride = 1u; stride < WORKGROUP_SIZE; stride *= 2u) {
        partial_sums[invocation] = sum;
        workgroupBarrier();
        if invocation >= stride {
            sum += partial_sums[invocation - stride];
        }
        workgroupBarrier();
    }
    return sum - own;
}

// Consecutive blocks or chunks.
struct ItemRange {
    // The index of the first.
    start: u32,
    // One past the index of the last.
    end: u32,
}

// One invocation's part of `count` items that start at `first`. It is empty if earlier invocations have them all.
fn items_of(invocation: u32, first: u32, count: u32) -> ItemRange {
    let per_invocation = (count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let start = min(invocation * per_invocation, count);
    let end = min((invocation + 1u) * per_invocation, count);
    return ItemRange(first + start, first + end);
}

// The numbers of a block's vertices and of its quads.
fn vertices_and_quads(block: u32) -> vec2u {
    let index = blocks[block].crossings;
    if index == NO_CROSSINGS {
        return vec2(0u);
    }
    let edges = crossings[index].edges;
    let quad_count = count_bits(edges[0]) + count_bits(edges[1]) + count_bits(edges[2]);
    return vec2(count_bits(crossings[index].cells), quad_count);
}

// A workgroup for each chunk. It sets the offsets of the chunk's blocks, and the counts of its draw.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_blocks(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let chunk = workgroup.x;
    let range = items_of(invocation, chunk * blocks_per_chunk(), blocks_per_chunk());
    var own = vec2(0u);
    for (var block = range.start; block < range.end; block++) {
        own += vertices_and_quads(block);
    }

    let before = exclusive_scan(invocation, own);
    var vertex_count = before.x;
    var quad_count = before.y;
    if any(own != vec2(0u)) {
        for (var block = range.start; block < range.end; block++) {
            let index = blocks[block].crossings;
            if index == NO_CROSSINGS {
                continue;
            }
            crossings[index].first_vertex = vertex_count;
            crossings[index].first_quad = quad_count;
            let counts = vertices_and_quads(block);
            vertex_count += counts.x;
            quad_count += counts.y;
        }
    }

    // The last invocation is left with the chunk's totals.
    if invocation == WORKGROUP_SIZE - 1u {
        // A blocky chunk has no vertices until the host merges its faces, and takes one word for each face.
        let is_blocky = batch.is_blocky != 0u;
        var draw = Draw();
        draw.index_count = select(INDICES_PER_QUAD * quad_count, quad_count, is_blocky);
        draw.instance_count = 1u;
        draw.vertex_count = select(vertex_count, 0u, is_blocky);
        control.draws[chunk] = draw;
    }
}

// 2 if a chunk's indices are 16 bits wide. It is 1 if they are 32 bits wide, or are a blocky chunk's faces.
fn indices_per_word(draw: Draw) -> u32 {
    return select(1u, 2u, draw.vertex_count > 0u && draw.vertex_count <= MAX_U16_VERTICES);
}

fn index_words_of(draw: Draw) -> u32 {
    return draw.index_count / indices_per_word(draw);
}

// One workgroup. It sets the offsets of each chunk's draw, and sizes the dispatches that write the meshes.
@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_chunks(@builtin(local_invocation_index) invocation: u32) {
    let range = items_of(invocation, 0u, batch.chunk_count);
    var own = vec2(0u);
    for (var chunk = range.start; chunk < range.end; chunk++) {
        let draw = control.draws[chunk];
        own += vec2(draw.vertex_count, index_words_of(draw));
    }

    let before = exclusive_scan(invocation, own);
    var vertex_count = before.x;
    var index_words = before.y;
    for (var chunk = range.start; chunk < range.end; chunk++) {
        let draw = control.draws[chunk];
        control.draws[chunk].first_vertex = vertex_count;
        control.draws[chunk].first_index = index_words * indices_per_word(draw);
        vertex_count += draw.vertex_count;
        index_words += index_words_of(draw);
    }

    // The last invocation is left with the batch's totals.
    if invocation == WORKGROUP_SIZE - 1u {
        control.needs.vertices = vertex_count;
        control.needs.index_words = index_words;

        // If a buffer is too small, nothing is written. The host grows it, and runs the batch again.
        // This must not branch: Mesa 22 crashes on a condition such as `storage_value <= batch.member`.
        let needed = vec3(atomicLoad(&control.needs.pages), vertex_count, index_words);
        let capacities = vec3(batch.page_capacity, arrayLength(&vertices) / VERTEX_WORDS, arrayLength(&indices));
        let fits = all(needed <= capacities);
        let crossings_count = atomicLoad(&control.crossings_count);
        dispatch_sizes.per_sample_or_vertex = workgroups_for(select(0u, vertex_count, fits));
        dispatch_sizes.per_page_or_crossings = workgroups_for(select(0u, crossings_count, fits));
        dispatch_sizes.per_stored_sample = vec4(0u);
    }
}
