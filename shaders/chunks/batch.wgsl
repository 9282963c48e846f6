// A batch of chunks, as every dispatch from coordinates to triangles sees it. `src/gpu/layout.rs` is the host's side,
// and `src/gpu/dispatches.rs` lists the dispatches in order.
//
// A chunk is a cube of *blocks*, and a block is a cube of 4x4x4 samples. Both are numbered with x varying fastest, then
// z, then y. A block's samples are the 64 bits of a *mask*, so a sample within its block is called a *bit*.
//
// Only blocks near the surface get a *page*: storage in `pool` for their values. For the rest a sign is enough. A page
// holds 64 values of each *field*, such as the density or the material. Fewer still add to the mesh, and only those get
// an element of `crossings`.
//
// A *row* is the coordinates of a chunk's samples along one axis. Chunks with the same level and index on that axis
// share one. A *chunk column* is the chunks that share both their x row and their z row.

// The number of blocks along a chunk's side. As a constant, it lets the compiler turn divisions into products.
override BLOCKS_PER_SIDE: u32;
// The last block on an axis that has cells. Beside coarser chunks, one more follows it to hold their far corners.
override LAST_BLOCK: u32;

// The sizes of a batch, and where the parts of its buffers start.
struct Batch {
    // The addresses in `memory` at which the value plan's x, y, z and column slots start.
    value_starts: vec4u,
    // The addresses in `memory` at which the bounds plan's x, y, z and column slots start.
    bounds_starts: vec4u,
    // The number of rows on x, y and z.
    row_counts: vec3u,
    // The number of chunks.
    chunk_count: u32,
    // The number of chunk columns.
    chunk_column_count: u32,
    // The number of fields in a page, from 1 to 3.
    field_count: u32,
    // The number of pages that `pool` can hold. `crossings` can hold as many elements.
    page_capacity: u32,
    // 1 for the blocky mesher, and 0 for surface nets.
    is_blocky: u32,
    // The index in `records` of the first `ChunkColumnRecord`.
    first_chunk_column: u32,
    // The index in `records` of the first row's first coordinate.
    first_coordinate: u32,
}

// A bit for each sample of a block. WGSL has no u64, so x holds the lower 32 bits and y the upper.
alias Mask = vec2u;

// What is known about every block.
struct Block {
    // The samples that are in the ground.
    ground: Mask,
    // The block's page, or `NO_PAGE`.
    page: atomic<u32>,
    // Its index in `crossings`, or `NO_CROSSINGS`.
    crossings: u32,
}

// What one block adds to the mesh.
struct Crossings {
    // The cells that get a vertex, each named by its lowest corner. There is at least one.
    cells: Mask,
    // The edges on x, y and z that get a quad, each named by its lower end.
    edges: array<Mask, 3>,
    // The index of the block.
    block: u32,
    // The number of the chunk's vertices that come before this block's.
    first_vertex: u32,
    // The number of the chunk's quads that come before this block's.
    first_quad: u32,
}

// The workgroup counts of the indirect dispatches. `open_pages` sets them for evaluation, and `scan_chunks` for output.
struct DispatchSizes {
    // An invocation for each sample of the open pages or, after `scan_chunks`, for each vertex.
    per_sample_or_vertex: vec4u,
    // An invocation for each open page or, after `scan_chunks`, for each element of `crossings`.
    per_page_or_crossings: vec4u,
    // An invocation for each sample of every page.
    per_stored_sample: vec4u,
}

// What the host says about one chunk. It takes two elements of `records`.
struct ChunkRecord {
    // The chunk's row among those on y.
    y_row: u32,
    // The chunk column that it belongs to.
    chunk_column: u32,
    // The index in `records` of its table of owned edges.
    owned_edges: u32,
    // A bit for each of its neighbours that is coarser, as `Seams::bit` numbers them.
    coarser_neighbours: u32,
}

// What the host says about one chunk column. It takes one element of `records`.
struct ChunkColumnRecord {
    // Its row among those on x.
    x_row: u32,
    // Its row among those on z.
    z_row: u32,
}

@group(1) @binding(0) var<uniform> batch: Batch;
// Four tables share this buffer, since WebGPU promises a shader only eight storage buffers:
//
//     | ChunkRecords | tables of owned edges | ChunkColumnRecords | x rows | y rows | z rows |
//                                            ^ first_chunk_column ^ first_coordinate
//
// An element of a table of owned edges is a mask. An element of a row is a double-float.
@group(1) @binding(1) var<storage> records: array<vec2u>;
// No dispatch needs two of the next three buffers, so they share a binding. The first holds the slots through which
// the stages of the graph's plans pass values on.
@group(1) @binding(2) var<storage, read_write> memory: array<u32>;
// The blocks that add to the mesh, in no set order.
@group(1) @binding(2) var<storage, read_write> crossings: array<Crossings>;
// It can give a dispatch its size only while it is not bound.
@group(1) @binding(2) var<storage, read_write> dispatch_sizes: DispatchSizes;
// Every block of every chunk, chunk by chunk.
@group(1) @binding(3) var<storage, read_write> blocks: array<Block>;
// The pages.
@group(1) @binding(4) var<storage, read_write> pool: array<f32>;
@group(1) @binding(5) var<storage, read_write> control: Control;
// The vertices, as words: a struct with a vec3f would be padded, and the host's `Vertex` is not.
@group(1) @binding(6) var<storage, read_write> vertices: array<u32>;
// The indices, at one or two to a word. The blocky mesher writes its faces here instead.
@group(1) @binding(7) var<storage, read_write> indices: array<u32>;

const BLOCK_SAMPLES = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE;
const NO_PAGE = 0xffffffffu;
const NO_CROSSINGS = 0xffffffffu;

// The fields of a page. A batch has the first `field_count` of them.
const DENSITY_FIELD = 0u;
const MATERIAL_FIELD = 1u;
// The density as a coarser neighbour sees it. It differs because an edit reaches twice as far at that level.
const COARSER_DENSITY_FIELD = 2u;

fn blocks_per_chunk() -> u32 {
    return BLOCKS_PER_SIDE * BLOCKS_PER_SIDE * BLOCKS_PER_SIDE;
}

// The x, y and z of an element of a cube. The index wraps, so a block's index in the batch gives its position in its
// own chunk.
fn position_in_cube(index: u32, side: u32) -> vec3u {
    let line = index / side;
    let x = index - line * side;
    let y = line / side % side;
    let z = line % side;
    return vec3(x, y, z);
}

fn index_in_cube(position: vec3u, side: u32) -> u32 {
    return position.x + side * (position.z + side * position.y);
}

// The position of a sample in its chunk, counted from the start of the margin.
fn sample_position(block: u32, bit: u32) -> vec3u {
    return position_in_cube(block, BLOCKS_PER_SIDE) * BLOCK_SIDE + position_in_cube(bit, BLOCK_SIDE);
}

fn chunk_record(chunk: u32) -> ChunkRecord {
    let first = records[2u * chunk];
    let second = records[2u * chunk + 1u];
    return ChunkRecord(first.x, first.y, second.x, second.y);
}

fn chunk_column_record(chunk_column: u32) -> ChunkColumnRecord {
    let words = records[batch.first_chunk_column + chunk_column];
    return ChunkColumnRecord(words.x, words.y);
}

// Whether the job's chunks may border on other levels. It is constant, so other jobs compile without the seams' code.
fn may_have_seams() -> bool {
    return BLOCKS_PER_SIDE > LAST_BLOCK + 1u;
}

fn coarser_neighbours(chunk: u32) -> u32 {
    return select(0u, chunk_record(chunk).coarser_neighbours, may_have_seams());
}

fn has_field(field: u32) -> bool {
    return batch.field_count > field;
}

// Takes the next page for a block. Pages past the capacity are only counted, so that the host learns how many it needs.
fn allocate_page(block: u32) -> u32 {
    let page = atomicAdd(&control.needs.pages, 1u);
    if page < batch.page_capacity {
        control.block_of_page[page] = block;
    }
    return page;
}

// The index in `pool` of a sample's density. Adding `field_offset` leads to its other fields.
fn density_address(page: u32, bit: u32) -> u32 {
    return page * batch.field_count * BLOCK_SAMPLES + bit;
}

fn field_offset(field: u32) -> u32 {
    return (field - DENSITY_FIELD) * BLOCK_SAMPLES;
}

// The mask with only this bit set.
fn mask_of(bit: u32) -> Mask {
    // `select` evaluates both of its values, and SPIR-V leaves a shift by 32 or more undefined.
    let in_word = 1u << (bit & 31u);
    return select(Mask(in_word, 0u), Mask(0u, in_word), bit >= 32u);
}

fn is_empty(mask: Mask) -> bool {
    return all(mask == Mask());
}

fn has_bit(mask: Mask, bit: u32) -> bool {
    return !is_empty(mask & mask_of(bit));
}

// The lowest set bit of a mask that is not empty.
fn lowest_bit(mask: Mask) -> u32 {
    return select(32u + firstTrailingBit(mask.y), firstTrailingBit(mask.x), mask.x != 0u);
}

fn count_bits(mask: Mask) -> u32 {
    return countOneBits(mask.x) + countOneBits(mask.y);
}

// The number of set bits that are lower than `bit`.
fn count_bits_below(mask: Mask, bit: u32) -> u32 {
    let single = mask_of(bit);
    // If the bit is in the upper word, the lower word wraps round to all ones.
    let below = Mask(single.x - 1u, max(single.y, 1u) - 1u);
    return count_bits(mask & below);
}
