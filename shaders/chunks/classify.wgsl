// Finds the crossed edges that a chunk owns, and the cells around them. The twin is `src/mesher/classify.rs`.

// Sizes the dispatches for the pages that were added since the last time.
@compute @workgroup_size(1)
fn open_pages() {
    control.open = vec2(control.open.y, min(atomicLoad(&control.pages), page_room()));
    let pages = control.open.y - control.open.x;
    control.groups = array(groups_for(pages * PAGE), groups_for(pages));
}

@compute @workgroup_size(GROUP)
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

// The samples that the chunk holds, given those of them in the first block on an axis.
fn held(along: u32, in_first: Mask) -> Mask {
    return select(select(~Mask(), in_first, along == 0u), ~in_first, along + 1u == SIDE);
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

@compute @workgroup_size(GROUP)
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

    // On each axis: the samples that the chunk holds, and those whose neighbour it holds.
    const_assert MARGIN == 2u;
    let on_x = array(held(place.x, Mask(0xccccccccu)), held(place.x, Mask(0xeeeeeeeeu)));
    let on_y = array(held(place.y, Mask(0u, 0xffffffffu)), held(place.y, Mask(0xffff0000u, 0xffffffffu)));
    let on_z = array(held(place.z, Mask(0xff00ff00u)), held(place.z, Mask(0xfff0fff0u)));
    let owned = on_x[0] & on_y[0] & on_z[0];
    let edges = array((o ^ x) & owned, (o ^ y) & owned, (o ^ z) & owned);
    let cells = edges[0] | edges[1] | edges[2]
        | (((x ^ xy) | (x ^ xz)) & on_x[1] & on_y[0] & on_z[0])
        | (((y ^ xy) | (y ^ yz)) & on_x[0] & on_y[1] & on_z[0])
        | (((z ^ xz) | (z ^ yz)) & on_x[0] & on_y[0] & on_z[1])
        | ((xy ^ xyz) & on_x[1] & on_y[1] & on_z[0])
        | ((xz ^ xyz) & on_x[1] & on_y[0] & on_z[1])
        | ((yz ^ xyz) & on_x[0] & on_y[1] & on_z[1]);
    blocks[block].cells = cells;
    if all(cells == Mask()) {
        return;
    }
    blocks[block].edges = edges;
    reach_into(low.x, cells);
    reach_into(low.y, cells & LAST_X);
    reach_into(low.z, cells & LAST_Z);
    reach_into(low.w, cells & LAST_X & LAST_Z);
    reach_into(high.x, cells & LAST_Y);
    reach_into(high.y, cells & LAST_Y & LAST_X);
    reach_into(high.z, cells & LAST_Y & LAST_Z);
    reach_into(high.w, cells & LAST_Y & LAST_X & LAST_Z);
}
