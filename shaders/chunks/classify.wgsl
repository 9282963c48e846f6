// Finds the crossed edges that a chunk owns, and the cells around them. The twin is `src/mesher/classify.rs`.
//
// An edge is *crossed* if one end is in the ground and the other in the air. One invocation takes a whole block, with
// bitwise operations: it shifts the masks of signs until each corner of a cell lies on the bit of that cell's lowest
// corner, and then the xor of two masks gives 64 edges at once.
//
// Some blocks that bounds ruled out still hold a corner of a surface cell. They are the *fringe*, and get a page here.

// Opens the pages that were allocated since the last call, and sizes the dispatches that work on pages.
@compute @workgroup_size(1)
fn open_pages() {
    let first = control.end_open_page;
    let end = min(atomicLoad(&control.needs.pages), batch.page_capacity);
    control.first_open_page = first;
    control.end_open_page = end;
    dispatch_sizes.per_sample_or_vertex = workgroups_for((end - first) * BLOCK_SAMPLES);
    dispatch_sizes.per_page_or_crossings = workgroups_for(end - first);
    dispatch_sizes.per_stored_sample = workgroups_for(end * BLOCK_SAMPLES);
}

// Packs the signs of a page's densities into its block's mask. It only runs while the open pages start at 0.
@compute @workgroup_size(WORKGROUP_SIZE)
fn signs(invocation: Invocation) {
    let page = index_of(invocation);
    if page >= control.end_open_page {
        return;
    }
    // Both words of the mask are filled at once.
    var ground = Mask();
    for (var bit = 0u; bit < 32u; bit++) {
        let address = density_address(page, bit);
        let is_ground = vec2(pool[address], pool[address + 32u]) < vec2(0.0);
        ground |= Mask(is_ground) << vec2(bit);
    }
    blocks[control.block_of_page[page]].ground = ground;
}

// The samples of a block that come last on each axis.
const LAST_X = Mask(0x88888888u);
const LAST_Y = Mask(0u, 0xffff0000u);
const LAST_Z = Mask(0xf000f000u);

// These three move onto each bit the sign of the next sample on an axis. `next` is the next block on that axis, which
// supplies the last bits. Neighbours are 1 bit apart on x, 4 on z and 16 on y.
fn shift_x(own: Mask, next: Mask) -> Mask {
    return ((own >> vec2(1u)) & ~LAST_X) | ((next << vec2(3u)) & LAST_X);
}

fn shift_y(own: Mask, next: Mask) -> Mask {
    return (own >> vec2(16u)) | (vec2(own.y, next.x) << vec2(16u));
}

fn shift_z(own: Mask, next: Mask) -> Mask {
    return ((own >> vec2(4u)) & ~LAST_Z) | ((next << vec2(12u)) & LAST_Z);
}

// The signs at the four lower corners of each cell of a block.
struct LowerCorners {
    // The lowest corner.
    o: Mask,
    // The corner one sample along x from it.
    x: Mask,
    // The corner one sample along z from it.
    z: Mask,
    // The corner one sample along both.
    xz: Mask,
}

// `to_next` is what must be added to the block's index to reach the next block on each axis.
fn lower_corners(block: u32, to_next: vec3u) -> LowerCorners {
    let own = blocks[block].ground;
    let next_x = blocks[block + to_next.x].ground;
    let next_z = blocks[block + to_next.z].ground;
    let next_xz = blocks[block + to_next.x + to_next.z].ground;
    let x = shift_x(own, next_x);
    let z = shift_z(own, next_z);
    let xz = shift_z(x, shift_x(next_z, next_xz));
    return LowerCorners(own, x, z, xz);
}

// On each axis a block is the first (0), an inner one or the last (2). A table of owned edges has a mask for each edge
// of a cell, for each of these 27 kinds of block. `src/mesher/owned.rs` makes it, and sets the order of the edges.
const BLOCK_KINDS_PER_AXIS = 3u;
const INNER_BLOCK = 1u;
const EDGES_PER_CELL = 12u;

// Marks a block whose page some invocation is about to allocate. Every real page is less.
const CLAIMED_PAGE = NO_PAGE - 1u;

// Gives a block a page, unless it has one. Several invocations may ask at once.
fn require_page(block: u32) {
    if atomicLoad(&blocks[block].page) != NO_PAGE {
        return;
    }
    // Only the first to arrive sees `NO_PAGE`. A minimum keeps the later ones from overwriting its page.
    if atomicMin(&blocks[block].page, CLAIMED_PAGE) == NO_PAGE {
        atomicMin(&blocks[block].page, allocate_page(block));
    }
}

// Gives a page to each block that holds a corner of these cells: their own block, and up to seven that follow it.
// A cell that stands for part of a coarser neighbour's cell reads samples up to two further on, not one.
fn require_fringe(block: u32, to_next: vec3u, cells: Mask, may_be_coarser: bool) {
    // The cells that reach into the next block on each axis.
    let reach_x = select(LAST_X, LAST_X | (LAST_X >> vec2(1u)), may_be_coarser);
    let reach_y = select(LAST_Y, LAST_Y | (LAST_Y >> vec2(16u)), may_be_coarser);
    let reach_z = select(LAST_Z, LAST_Z | (LAST_Z >> vec2(4u)), may_be_coarser);
    for (var corner = 0u; corner < 8u; corner++) {
        let offset = position_in_cube(corner, 2u);
        var reaching = cells;
        reaching &= select(cells, reach_x, offset.x == 1u);
        reaching &= select(cells, reach_y, offset.y == 1u);
        reaching &= select(cells, reach_z, offset.z == 1u);
        if !is_empty(reaching) {
            require_page(block + dot(offset, to_next));
        }
    }
}

// An invocation for each block. It gives the block its `Crossings`, if it has any.
@compute @workgroup_size(WORKGROUP_SIZE)
fn classify(invocation: Invocation) {
    let block = index_of(invocation);
    if block >= batch.chunk_count * blocks_per_chunk() {
        return;
    }
    // A block at the chunk's end stands in for the one after it. No owned edge reaches there.
    let position = position_in_cube(block, BLOCKS_PER_SIDE);
    let has_next = position + 1u < vec3(BLOCKS_PER_SIDE);
    let to_next = select(vec3(0u), vec3(1u, BLOCKS_PER_SIDE * BLOCKS_PER_SIDE, BLOCKS_PER_SIDE), has_next);

    // The signs at a cell's eight corners, each named by the axes that lead to it from the lowest.
    //
    //        yz ----- xyz
    //       / |      / |
    //      y ------ xy |        y  z
    //      |  z ----|- xz       | /
    //      | /      | /         o -- x
    //      o ------ x
    let own = lower_corners(block, to_next);
    let above = lower_corners(block + to_next.y, to_next);
    let o = own.o;
    let x = own.x;
    let z = own.z;
    let xz = own.xz;
    let y = shift_y(o, above.o);
    let xy = shift_y(x, above.x);
    let yz = shift_y(z, above.z);
    let xyz = shift_y(xz, above.xz);

    blocks[block].crossings = NO_CROSSINGS;
    let mixed_cells = (o ^ x) | (o ^ y) | (o ^ z) | (o ^ xy) | (o ^ xz) | (o ^ yz) | (o ^ xyz);
    if is_empty(mixed_cells) || any(position > vec3(LAST_BLOCK)) {
        return;
    }

    // The owned and crossed edges that start at the lowest corner get a quad.
    let chunk = block / blocks_per_chunk();
    let kind = vec3u(position > vec3(0u)) + vec3u(position == vec3(LAST_BLOCK));
    let owned = chunk_record(chunk).owned_edges + EDGES_PER_CELL * index_in_cube(kind, BLOCK_KINDS_PER_AXIS);
    let edges_x = (o ^ x) & records[owned];
    let edges_y = (o ^ y) & records[owned + 1u];
    let edges_z = (o ^ z) & records[owned + 2u];

    // A cell gets a vertex if any of its twelve edges is owned and crossed.
    var cells = edges_x | edges_y | edges_z;
    cells |= (x ^ xy) & records[owned + 3u];
    cells |= (x ^ xz) & records[owned + 4u];
    cells |= (z ^ xz) & records[owned + 5u];
    cells |= (z ^ yz) & records[owned + 6u];
    cells |= (y ^ yz) & records[owned + 7u];
    cells |= (y ^ xy) & records[owned + 8u];
    cells |= (xz ^ xyz) & records[owned + 9u];
    cells |= (xy ^ xyz) & records[owned + 10u];
    cells |= (yz ^ xyz) & records[owned + 11u];
    if is_empty(cells) {
        return;
    }

    let index = atomicAdd(&control.crossings_count, 1u);
    if index < batch.page_capacity {
        blocks[block].crossings = index;
        crossings[index] = Crossings(cells, array(edges_x, edges_y, edges_z), block, 0u, 0u);
    }
    let may_be_coarser = coarser_neighbours(chunk) != 0u && any(kind != vec3(INNER_BLOCK));
    require_fringe(block, to_next, cells, may_be_coarser);
}
