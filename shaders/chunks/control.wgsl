// What a batch's dispatches tell each other: how much they have stored, and where each mesh lies.
// `batch.wgsl` defines the terms, and `src/gpu/layout.rs` is the host's side.

// Where one chunk's mesh lies in `vertices` and `indices`. The first five members are an indexed indirect draw.
struct Draw {
    // The number of indices or, for the blocky mesher, of faces.
    index_count: u32,
    // Always 1.
    instance_count: u32,
    // The start of the chunk's indices, counted in indices of the chunk's own width.
    first_index: u32,
    // The start of the chunk's vertices. Its indices count from there.
    first_vertex: u32,
    // Always 0.
    first_instance: u32,
    // The number of vertices, which decides the width of the indices.
    vertex_count: u32,
}

// How much a batch has asked to store. If that exceeds a buffer's capacity, the host runs the batch again.
struct Needs {
    // The number of pages in `pool`.
    pages: atomic<u32>,
    // The number of vertices in `vertices`.
    vertices: u32,
    // The number of words in `indices`.
    index_words: u32,
}

// What the dispatches tell each other and the host. The host zeroes the members before `draws` for each batch.
struct Control {
    // The totals so far.
    needs: Needs,
    // The number of elements in `crossings`. Each belongs to a block that has a page, so they fit if the pages do.
    crossings_count: atomic<u32>,
    // The first *open* page. The open pages are those that `evaluate` fills next.
    first_open_page: u32,
    // One past the last open page.
    end_open_page: u32,
    // Each chunk's mesh.
    draws: array<Draw, MAX_BATCH_CHUNKS>,
    // The block that each page belongs to.
    block_of_page: array<u32>,
}

// The words at which a vertex's members start, and the number of words in all.
const VERTEX_POSITION = 0u;
const VERTEX_NORMAL = 3u;
const VERTEX_MATERIAL = 6u;
const VERTEX_WORDS = 7u;

// The input of an entry point whose invocations form one long line.
struct Invocation {
    // A line that is too long for one axis wraps onto y, after `MAX_WORKGROUPS_PER_ROW` workgroups.
    @builtin(global_invocation_id) id: vec3u,
}

fn index_of(invocation: Invocation) -> u32 {
    return invocation.id.x + invocation.id.y * WORKGROUP_SIZE * MAX_WORKGROUPS_PER_ROW;
}

// The workgroup counts of a dispatch with at least this many invocations, wrapped as `index_of` expects.
fn workgroups_for(invocations: u32) -> vec4u {
    let workgroups = (invocations + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let width = min(workgroups, MAX_WORKGROUPS_PER_ROW);
    let height = (workgroups + MAX_WORKGROUPS_PER_ROW - 1u) / MAX_WORKGROUPS_PER_ROW;
    return vec4(width, height, 1u, 0u);
}
