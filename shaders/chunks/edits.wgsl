// Replays a world's edits over the graph's samples. The twin is `src/edit/page.rs`, and both are always exact.
//
// A *stroke* is one edit's shape and effect. With d as its signed distance, adding gives `min(density, d)` and removing
// gives `max(density, -d)`, so any sequence of strokes equals one clamp of the graph's density. Those clamps are the
// *overlay*. The host *bakes* a chunk's older strokes into pages of clamps, and the newest are replayed here on top.
//
// WebGPU promises a shader only eight storage buffers, so the edits take over two bindings that this module has no
// other use for. `strokes` replaces `records`, and `memory` holds what `src/gpu/edits.rs` packs:
//
//     | an EditHeader for each chunk | a chunk's page table | its baked pages | the next chunk's page table | ...
//
// A page table has the address in `memory` of each block's baked page.

// One stroke in one chunk's coordinates: `LocalStroke` on the host. Lengths are in voxels of the finest level.
//
// The offset from the stroke's centre to a sample is `sample * step + start - rest - fraction`. All but the last
// difference is exact, so a sample gets the same bits in every chunk and at every level.
struct Stroke {
    // The offset to the chunk's first sample from the corner of this level's cell that holds the centre.
    start: vec3f,
    // The distance between two samples.
    step: f32,
    // The offset from that corner to the corner of the finest cell that holds the centre.
    rest: vec3f,
    // The size of the finest voxel, in metres.
    voxel: f32,
    // The centre's offset within that finest cell.
    fraction: vec3f,
    // How far the shape extends around its box. A sphere is a box of no size.
    radius: f32,
    // Half the size of the box.
    half_size: vec3f,
    // The width of the blend between the shape and the plane that cuts it.
    smoothness: f32,
    // The normal of that plane, which passes through the centre.
    normal: vec3f,
    // A term of the distance from the plane. Without a cut, it moves the plane out of the way.
    clearance: f32,
    // The first block on each axis that the stroke may change.
    first_block: vec3u,
    // One of the `EFFECT_` constants, or 0, and maybe `EFFECT_PAINT_BIT`.
    effect: u32,
    // One past the last block on each axis that the stroke may change.
    end_block: vec3u,
    // `0.25 / smoothness`, or 0 for a sharp cut.
    softness: f32,
    // The density that `EFFECT_SET` gives.
    density: f32,
    // The material that painting gives.
    material: f32,
    // How far from its shape the stroke changes densities: at the chunk's own level in x, and at the next in y.
    reaches: vec2f,
    // The directions of the box's own axes, as columns.
    axes: mat3x3f,
    // The normal of the plane that `EFFECT_FLATTEN` leaves.
    flat_normal: vec3f,
    // 1 if `axes` are not the world's own, and otherwise 0.
    is_rotated: u32,
}

@group(1) @binding(1) var<storage> strokes: array<Stroke>;

// Where one chunk's edits are.
struct EditHeader {
    // The index of its first stroke.
    first_stroke: u32,
    // One past the index of its last stroke.
    end_stroke: u32,
    // The address in `memory` of its page table, or `NOT_BAKED`.
    page_table: u32,
}

const EDIT_HEADER_WORDS = 3u;
// In place of the address of a page table or a baked page, when there is none.
const NOT_BAKED = 0u;

// The words at which the parts of a baked page start. Each part has a float for each sample.
const BAKED_MIN = 0u;
const BAKED_MAX = BLOCK_SAMPLES;
const BAKED_COARSER_MIN = 2u * BLOCK_SAMPLES;
const BAKED_COARSER_MAX = 3u * BLOCK_SAMPLES;
const BAKED_MATERIAL = 4u * BLOCK_SAMPLES;

// The min of a density in x, and its max in y. A stroke does the same to both.
alias Clamp = vec2f;

// What all edits together do to one sample.
struct SampleOverlay {
    // The clamp of the chunk's own density.
    own: Clamp,
    // The clamp of the density as a coarser neighbour sees it.
    coarser: Clamp,
    // The painted material. It is negative where the graph's material stands.
    material: f32,
}

fn edit_header(chunk: u32) -> EditHeader {
    let address = EDIT_HEADER_WORDS * chunk;
    return EditHeader(memory[address], memory[address + 1u], memory[address + 2u]);
}

// The address in `memory` of a block's baked page, or `NOT_BAKED`.
fn baked_page(block: u32) -> u32 {
    let page_table = edit_header(block / blocks_per_chunk()).page_table;
    if page_table == NOT_BAKED {
        return NOT_BAKED;
    }
    return memory[page_table + block % blocks_per_chunk()];
}

// What the baked strokes do to a sample.
fn baked_overlay(block: u32, bit: u32) -> SampleOverlay {
    let page = baked_page(block);
    if page == NOT_BAKED {
        let unclamped = Clamp(-guard.largest, guard.largest);
        return SampleOverlay(unclamped, unclamped, -1.0);
    }
    let address = page + bit;
    let own = vec2(memory[address + BAKED_MIN], memory[address + BAKED_MAX]);
    let coarser = vec2(memory[address + BAKED_COARSER_MIN], memory[address + BAKED_COARSER_MAX]);
    let material = memory[address + BAKED_MATERIAL];
    return SampleOverlay(bitcast<vec2f>(own), bitcast<vec2f>(coarser), bitcast<f32>(material));
}

// Whether the stroke with an index may change the block at a position.
fn covers(index: u32, position: vec3u) -> bool {
    return all(position >= strokes[index].first_block) && all(position < strokes[index].end_block);
}

// The offset from a stroke's centre to a sample.
fn offset_to(stroke: Stroke, sample: vec3u) -> vec3f {
    let from_cell = add3(scale3(vec3f(sample), stroke.step), stroke.start);
    return sub3(sub3(from_cell, stroke.rest), stroke.fraction);
}

// How far an offset reaches along a direction.
fn along(direction: vec3f, offset: vec3f) -> f32 {
    return mad(offset.x, direction.x, mad(offset.y, direction.y, mul(offset.z, direction.z)));
}

// The signed distance to a stroke's shape, at an offset from its centre. The shape is a rounded box, cut by a plane.
fn distance_to(stroke: Stroke, offset: vec3f) -> f32 {
    var along_axes = offset;
    if stroke.is_rotated != 0u {
        along_axes = vec3(along(stroke.axes[0], offset), along(stroke.axes[1], offset), along(stroke.axes[2], offset));
    }
    let past_faces = sub3(abs(along_axes), stroke.half_size);
    let outside = square_root(squared3(max(past_faces, vec3(0.0))));
    let inside = min(max(max(past_faces.x, past_faces.y), past_faces.z), 0.0);
    let to_box = sub(add(outside, inside), stroke.radius);

    var to_plane = mad(offset.z, stroke.normal.z, stroke.clearance);
    to_plane = mad(offset.y, stroke.normal.y, to_plane);
    to_plane = mad(offset.x, stroke.normal.x, to_plane);

    // The intersection of the two is their quadratic smooth maximum.
    let overlap = max(sub(stroke.smoothness, abs(sub(to_box, to_plane))), 0.0);
    return mad(mul(overlap, overlap), stroke.softness, max(to_box, to_plane));
}

// A sample's overlay after one more stroke.
fn with_stroke(before: SampleOverlay, stroke: Stroke, sample: vec3u) -> SampleOverlay {
    let offset = offset_to(stroke, sample);
    let voxels = distance_to(stroke, offset);
    let metres = sanitize(mul(voxels, stroke.voxel));
    let is_inside = voxels < 0.0;
    let reaches_own = voxels < stroke.reaches.x;
    let reaches_coarser = voxels < stroke.reaches.y;

    var after = before;
    switch stroke.effect & ~EFFECT_PAINT_BIT {
        case EFFECT_ADD: {
            let limit = Clamp(metres);
            after.own = select(before.own, min(before.own, limit), reaches_own);
            after.coarser = select(before.coarser, min(before.coarser, limit), reaches_coarser);
        }
        case EFFECT_REMOVE: {
            let limit = Clamp(sub(0.0, metres));
            after.own = select(before.own, max(before.own, limit), reaches_own);
            after.coarser = select(before.coarser, max(before.coarser, limit), reaches_coarser);
        }
        case EFFECT_FLATTEN: {
            // It adds the part of its shape that lies below the plane, and removes the part above.
            let height = sanitize(mul(along(stroke.flat_normal, offset), stroke.voxel));
            let added = Clamp(max(metres, height));
            let removed = Clamp(min(sub(0.0, metres), height));
            after.own = select(before.own, max(min(before.own, added), removed), reaches_own);
            after.coarser = select(before.coarser, max(min(before.coarser, added), removed), reaches_coarser);
        }
        case EFFECT_SET: {
            after.own = select(before.own, Clamp(stroke.density), is_inside);
            after.coarser = select(before.coarser, Clamp(stroke.density), is_inside);
        }
        default: {}
    }
    let paints = (stroke.effect & EFFECT_PAINT_BIT) != 0u;
    after.material = select(before.material, stroke.material, paints && is_inside);
    return after;
}

// What all of a chunk's edits do to a sample: the baked ones, and then each newer stroke in order.
fn replay(block: u32, bit: u32) -> SampleOverlay {
    var overlay = baked_overlay(block, bit);
    let header = edit_header(block / blocks_per_chunk());
    let position = position_in_cube(block, BLOCKS_PER_SIDE);
    for (var index = header.first_stroke; index < header.end_stroke; index++) {
        if covers(index, position) {
            overlay = with_stroke(overlay, strokes[index], sample_position(block, bit));
        }
    }
    return overlay;
}

// Whether any edit may change a block.
fn is_edited(block: u32) -> bool {
    let header = edit_header(block / blocks_per_chunk());
    let position = position_in_cube(block, BLOCKS_PER_SIDE);
    var is_touched = baked_page(block) != NOT_BAKED;
    for (var index = header.first_stroke; index < header.end_stroke; index++) {
        is_touched |= covers(index, position);
    }
    return is_touched;
}

// An invocation for each block. A clamp forces signs without the graph's values, so this serves blocks without a page.
@compute @workgroup_size(WORKGROUP_SIZE)
fn edit_signs(invocation: Invocation) {
    let block = index_of(invocation);
    if block / blocks_per_chunk() >= batch.chunk_count || !is_edited(block) {
        return;
    }
    var ground = blocks[block].ground;
    for (var bit = 0u; bit < BLOCK_SAMPLES; bit++) {
        let own = replay(block, bit).own;
        let may_be_ground = own.x < 0.0;
        let must_be_ground = own.y < 0.0;
        ground = select(ground & ~mask_of(bit), ground, may_be_ground);
        ground |= select(Mask(), mask_of(bit), must_be_ground);
    }
    blocks[block].ground = ground;
}

fn clamped(density: f32, limits: Clamp) -> f32 {
    return min(max(density, limits.x), limits.y);
}

// An invocation for each sample of every page. It applies the overlay to the graph's values.
@compute @workgroup_size(WORKGROUP_SIZE)
fn edit_values(invocation: Invocation) {
    let page = index_of(invocation) / BLOCK_SAMPLES;
    if page >= control.end_open_page {
        return;
    }
    let bit = invocation.id.x % BLOCK_SAMPLES;
    let overlay = replay(control.block_of_page[page], bit);

    let address = density_address(page, bit);
    let density = pool[address];
    pool[address] = clamped(density, overlay.own);
    let material_address = address + field_offset(MATERIAL_FIELD);
    pool[material_address] = select(overlay.material, pool[material_address], overlay.material < 0.0);
    if has_field(COARSER_DENSITY_FIELD) {
        pool[address + field_offset(COARSER_DENSITY_FIELD)] = clamped(density, overlay.coarser);
    }
}
