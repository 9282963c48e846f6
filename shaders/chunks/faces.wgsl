// For blocky meshes: writes each crossed edge as one word, which `src/mesher/blocky.rs` defines and merges.

@compute @workgroup_size(WORKGROUP_SIZE)
fn list_faces(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_in_chunk();
    if chunk >= batch.chunks || all(blocks[block].cells == Mask()) {
        return;
    }
    var word = control.draws[chunk].first_index + blocks[block].before.y;
    for (var axis = guard.zero; axis < 3u; axis++) {
        for (var edges = blocks[block].edges[axis]; any(edges != Mask()); edges &= ~mask_of(lowest_bit(edges))) {
            let start = place_in_cube(block, SIDE) * BLOCK_SIDE + place_in_cube(lowest_bit(edges), BLOCK_SIDE);
            let starts_in_ground = has_bit(blocks[block].ground, lowest_bit(edges));
            var material = 0u;
            if batch.fields > 1u {
                let solid = select(start + vec3u(vec3(axis) == vec3(0u, 1u, 2u)), start, starts_in_ground);
                material = u32(pool[density_address(chunk, solid) + PAGE]);
            }
            indices[word] = dot(start, vec3(1u, 1u << 7u, 1u << 14u)) | (axis << 21u) | (u32(starts_in_ground) << 23u) | (material << 24u);
            word++;
        }
    }
}
