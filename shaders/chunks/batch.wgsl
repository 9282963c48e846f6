// A batch of chunks, as every stage from density to triangles sees it.
//
// A chunk is a cube of blocks, and a block's 64 samples are the bits of a mask: x varies fastest, then z, then y.
// Only blocks near the surface get a page of values. For the rest a sign is enough.

// Blocks along a chunk's side. As a constant, it turns every division into a product.
override SIDE: u32;
// The last block on an axis that has cells. Beside coarser chunks, one more follows it to hold their far corners.
override LAST: u32;

struct Batch {
    // Where each stage's slots start in `memory`.
    value_starts: vec4u,
    bounds_starts: vec4u,
    // Rows of coordinates on x, y and z. Chunks with the same index on an axis share one.
    rows: vec3u,
    chunks: u32,
    columns: u32,
    // 1 for densities alone, 2 with materials, and 3 with the densities that edits leave at the next coarser level.
    fields: u32,
    is_blocky: u32,
    // Places in `records`.
    first_column: u32,
    first_coordinate: u32,
}

alias Mask = vec2u;

struct Block {
    ground: Mask,
    // The cells that get a vertex, by their lowest corner.
    cells: Mask,
    // The edges that get a quad, on x, y and z, by their lower end.
    edges: array<Mask, 3>,
    // The chunk's vertices and quads before this block's.
    before: vec2u,
    page: atomic<u32>,
}

// The first five are the arguments of an indexed indirect draw.
struct Draw {
    indices: u32,
    instances: u32,
    first_index: u32,
    first_vertex: u32,
    first_instance: u32,
    vertices: u32,
}

struct Control {
    // The workgroups of the next indirect dispatches.
    groups: array<vec4u, 3>,
    // What the batch needs. If that is more than there is room for, the host runs it again.
    pages: atomic<u32>,
    vertices: u32,
    index_words: u32,
    // The pages to evaluate next.
    open: vec2u,
    draws: array<Draw, MAX_BATCH_CHUNKS>,
    block_of_page: array<u32>,
}

@group(1) @binding(0) var<uniform> batch: Batch;
// For each chunk, its y row and column, and then its table of owned edges and a bit for each coarser neighbour.
// Then those tables, each column's x and z row, and the rows: high and low parts of coordinates.
@group(1) @binding(1) var<storage> records: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> memory: array<u32>;
@group(1) @binding(3) var<storage, read_write> blocks: array<Block>;
@group(1) @binding(4) var<storage, read_write> pool: array<f32>;
@group(1) @binding(5) var<storage, read_write> control: Control;
@group(1) @binding(6) var<storage, read_write> vertices: array<u32>;
@group(1) @binding(7) var<storage, read_write> indices: array<u32>;

const PAGE = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE;
const NO_PAGE = 0xffffffffu;
const VERTEX_WORDS = 7u;

struct Invocation {
    @builtin(global_invocation_id) id: vec3u,
}

// A dispatch too long for one axis goes on in rows of this many workgroups.
fn index_of(invocation: Invocation) -> u32 {
    return invocation.id.x + invocation.id.y * WORKGROUP_SIZE * MAX_WORKGROUPS_PER_ROW;
}

fn groups_for(invocations: u32) -> vec4u {
    let groups = (invocations + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    return vec4(min(groups, MAX_WORKGROUPS_PER_ROW), (groups + MAX_WORKGROUPS_PER_ROW - 1u) / MAX_WORKGROUPS_PER_ROW, 1u, 0u);
}

fn blocks_in_chunk() -> u32 {
    return SIDE * SIDE * SIDE;
}

fn place_in_cube(index: u32, side: u32) -> vec3u {
    let row = index / side;
    return vec3(index - row * side, row / side % side, row % side);
}

fn index_in_cube(place: vec3u, side: u32) -> u32 {
    return place.x + side * (place.z + side * place.y);
}

fn coarser_neighbours(chunk: u32) -> u32 {
    return select(0u, records[2u * chunk + 1u].y, SIDE > LAST + 1u);
}

fn page_room() -> u32 {
    return min(arrayLength(&pool) / (PAGE * batch.fields), arrayLength(&control.block_of_page));
}

fn new_page(block: u32) -> u32 {
    let page = atomicAdd(&control.pages, 1u);
    if page < page_room() {
        control.block_of_page[page] = block;
    }
    return page;
}

fn pool_address(page: u32, field: u32, bit: u32) -> u32 {
    return (page * batch.fields + field) * PAGE + bit;
}

fn mask_of(bit: u32) -> Mask {
    return select(Mask(1u << bit, 0u), Mask(0u, 1u << (bit - 32u)), bit >= 32u);
}

fn lowest_bit(mask: Mask) -> u32 {
    return select(32u + firstTrailingBit(mask.y), firstTrailingBit(mask.x), mask.x != 0u);
}

fn count_bits(mask: Mask) -> u32 {
    return countOneBits(mask.x) + countOneBits(mask.y);
}
