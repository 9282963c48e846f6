// Finds the crossed edges that a chunk owns, and the cells around them. The twin is `src/mesher/classify.rs`.

// Sizes the dispatches for the pages that were added since the last time, and one for all pages.
@compute @workgroup_size(1)
fn open_pages() {
    control.open = vec2(control.open.y, min(atomicLoad(&control.pages), page_room()));
    let pages = control.open.y - control.open.x;
    control.groups = array(groups_for(pages * PAGE), groups_for(pages), groups_for(control.open.y * PAGE));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn signs(invocation: Invocation) {
    let page = index_of(invocation);
    if page >= control.open.y {
        return;
    }
    var ground = Mask();
    for (var bit = 0u; bit < 32u; bit++) {
        let address = pool_address(page, 0u, bit);
        ground |= Mask(vec2(pool[address], pool[address + 32u]) < vec2(0.0)) << vec2(bit);
    }
    blocks[control.block_of_page[page]].ground = ground;
}

// The bits at the end of each axis.
const LAST_X = Mask(0x88888888u);
const LAST_Y = Mask(0u, 0xffff0000u);
const LAST_Z = Mask(0xf000f000u);

// Each sample's neighbour on an axis, from its own block or the next.
fn along_x(own: Mask, next: Mask) -> Mask {
    return ((own >> vec2(1u)) & ~LAST_X) | ((next << vec2(3u)) & LAST_X);
}

fn along_y(own: Mask, next: Mask) -> Mask {
    return (own >> vec2(16u)) | (vec2(own.y, next.x) << vec2(16u));
}

fn along_z(own: Mask, next: Mask) -> Mask {
    return ((own >> vec2(4u)) & ~LAST_Z) | ((next << vec2(12u)) & LAST_Z);
}

// Gives a page to a block that bounds ruled out, if it holds a corner of these cells.
fn reach_into(block: u32, cells: Mask) {
    if any(cells != Mask()) && atomicLoad(&blocks[block].page) == NO_PAGE {
        // Whoever swaps first allocates. The others put back nothing, since a page is below every mark.
        if atomicMin(&blocks[block].page, NO_PAGE - 1u) == NO_PAGE {
            atomicMin(&blocks[block].page, new_page(block));
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn classify(invocation: Invocation) {
    let block = index_of(invocation);
    if block >= batch.chunks * blocks_in_chunk() {
        return;
    }
    // A block at the end stands in for the one after it. No owned edge reaches there.
    let place = place_in_cube(block, SIDE);
    let to = select(vec3(0u), vec3(1u, SIDE * SIDE, SIDE), place + 1u < vec3(SIDE));
    let low = block + vec4(0u, to.x, to.z, to.x + to.z);
    let high = low + to.y;

    // A cell's corners, named by the steps to them.
    let o = blocks[low.x].ground;
    let x = along_x(o, blocks[low.y].ground);
    let z = along_z(o, blocks[low.z].ground);
    let xz = along_z(x, along_x(blocks[low.z].ground, blocks[low.w].ground));
    let above = blocks[high.x].ground;
    let above_x = along_x(above, blocks[high.y].ground);
    let y = along_y(o, above);
    let xy = along_y(x, above_x);
    let yz = along_y(z, along_z(above, blocks[high.z].ground));
    let xyz = along_y(xz, along_z(above_x, along_x(blocks[high.z].ground, blocks[high.w].ground)));

    blocks[block].cells = Mask();
    if all(((o ^ x) | (o ^ y) | (o ^ z) | (o ^ xy) | (o ^ xz) | (o ^ yz) | (o ^ xyz)) == Mask()) || any(place > vec3(LAST)) {
        return;
    }

    // `src/mesher/owned.rs` makes the table, and sets the order of the edges.
    let chunk = block / blocks_in_chunk();
    let kind = vec3u(place > vec3(0u)) + vec3u(place == vec3(LAST));
    let owned = records[2u * chunk + 1u].x + 12u * index_in_cube(kind, 3u);
    let edges = array((o ^ x) & records[owned], (o ^ y) & records[owned + 1u], (o ^ z) & records[owned + 2u]);
    let cells = edges[0] | edges[1] | edges[2]
        | ((x ^ xy) & records[owned + 3u]) | ((x ^ xz) & records[owned + 4u])
        | ((z ^ xz) & records[owned + 5u]) | ((z ^ yz) & records[owned + 6u])
        | ((y ^ yz) & records[owned + 7u]) | ((y ^ xy) & records[owned + 8u])
        | ((xz ^ xyz) & records[owned + 9u]) | ((xy ^ xyz) & records[owned + 10u]) | ((yz ^ xyz) & records[owned + 11u]);
    blocks[block].cells = cells;
    blocks[block].edges = edges;

    // A coarser neighbour's cell is two samples deep.
    let is_deep = coarser_neighbours(chunk) != 0u && any(kind != vec3(1u));
    let to_x = select(LAST_X, LAST_X | (LAST_X >> vec2(1u)), is_deep);
    let to_y = select(LAST_Y, LAST_Y | (LAST_Y >> vec2(16u)), is_deep);
    let to_z = select(LAST_Z, LAST_Z | (LAST_Z >> vec2(4u)), is_deep);
    for (var corner = 0u; corner < 8u && any(cells != Mask()); corner++) {
        let way = place_in_cube(corner, 2u);
        let reaching = select(cells, cells & to_x, way.x == 1u) & select(cells, to_y, way.y == 1u) & select(cells, to_z, way.z == 1u);
        reach_into(block + dot(way, to), reaching);
    }
}
