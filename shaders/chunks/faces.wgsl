// Lists the faces of a blocky mesh. A face between a solid voxel and air is a crossed edge, and takes one word of
// `indices`. The host reads the words as the `Face`s of `src/mesher/blocky.rs`, and merges them.
//
//     bit   30       22   21   20  19  18                0
//           | material | solid | axis | x + 68 (y + 68 z) |
//
// x, y and z are the edge's lower end, and `solid` says whether that is the end in the ground.

const FACE_AXIS_SHIFT = 19u;
const FACE_SOLID_SHIFT = 21u;
const FACE_MATERIAL_SHIFT = 22u;

// The word for the edge that leads from a sample along an axis.
fn pack_face(block: u32, bit: u32, axis: u32) -> u32 {
    let start = sample_position(block, bit);
    let starts_in_ground = has_bit(blocks[block].ground, bit);
    var material = 0u;
    if has_field(MATERIAL_FIELD) {
        let end = start + vec3u(vec3(axis) == vec3(0u, 1u, 2u));
        let solid_end = select(end, start, starts_in_ground);
        let address = sample_address(block / blocks_per_chunk(), solid_end);
        material = u32(pool[address + field_offset(MATERIAL_FIELD)]);
    }
    var face = dot(start, vec3(1u, FACE_POSITIONS_PER_SIDE, FACE_POSITIONS_PER_SIDE * FACE_POSITIONS_PER_SIDE));
    face |= axis << FACE_AXIS_SHIFT;
    face |= u32(starts_in_ground) << FACE_SOLID_SHIFT;
    face |= material << FACE_MATERIAL_SHIFT;
    return face;
}

// An invocation for each element of `crossings`.
@compute @workgroup_size(WORKGROUP_SIZE)
fn list_faces(invocation: Invocation) {
    let index = index_of(invocation);
    if index >= atomicLoad(&control.crossings_count) {
        return;
    }
    let block = crossings[index].block;
    var word = control.draws[block / blocks_per_chunk()].first_index + crossings[index].first_quad;
    // The compiler cannot see this zero, so it does not unroll the loop and compile its body three times.
    for (var axis = guard.zero; axis < 3u; axis++) {
        var edges = crossings[index].edges[axis];
        while !is_empty(edges) {
            let bit = lowest_bit(edges);
            edges &= ~mask_of(bit);
            indices[word] = pack_face(block, bit, axis);
            word++;
        }
    }
}
