// Replays a world's edits over the graph's samples. The twin is `src/edit/overlay.rs`, and both are always exact.
//
// Here `memory` starts with three words for each chunk: its first stroke, the end of its strokes, and where its table
// of folded pages starts. That table has an address for each block. An address of 0 stands for none.

struct Stroke {
    start: vec3f,
    step: f32,
    rest: vec3f,
    voxel: f32,
    fraction: vec3f,
    radius: f32,
    half_size: vec3f,
    smoothness: f32,
    normal: vec3f,
    clearance: f32,
    first_block: vec3u,
    effect: u32,
    end_block: vec3u,
    softness: f32,
    density: f32,
    material: f32,
    reaches: vec2f,
}

// In place of `records`, since a stage can have only eight buffers.
@group(1) @binding(1) var<storage> strokes: array<Stroke>;

// What all edits do to one sample.
struct Edited {
    // The least and the greatest density: for the chunk's own samples in xy, and for a coarser neighbour's in zw.
    clamps: vec4f,
    // Negative where the graph's stands.
    material: f32,
}

fn distance_to(stroke: Stroke, sample: vec3u) -> f32 {
    let way = sub3(sub3(add3(scale3(vec3f(sample), stroke.step), stroke.start), stroke.rest), stroke.fraction);
    let outside = sub3(abs(way), stroke.half_size);
    let within = min(max(max(outside.x, outside.y), outside.z), 0.0);
    let uncut = sub(add(square_root(squared3(max(outside, vec3(0.0)))), within), stroke.radius);
    let plane = mad(way.x, stroke.normal.x, mad(way.y, stroke.normal.y, mad(way.z, stroke.normal.z, stroke.clearance)));
    let gap = max(sub(stroke.smoothness, abs(sub(uncut, plane))), 0.0);
    return mad(mul(gap, gap), stroke.softness, max(uncut, plane));
}

fn folded_page(block: u32) -> u32 {
    let table = memory[3u * (block / blocks_in_chunk()) + 2u];
    return select(0u, memory[table + block % blocks_in_chunk()], table != 0u);
}

fn covers(stroke: u32, place: vec3u) -> bool {
    return all(place >= strokes[stroke].first_block) && all(place < strokes[stroke].end_block);
}

fn replay(block: u32, bit: u32) -> Edited {
    var edited = Edited(vec2(-guard.largest, guard.largest).xyxy, -1.0);
    if folded_page(block) != 0u {
        let at = folded_page(block) + bit;
        let words = vec4(memory[at], memory[at + PAGE], memory[at + 2u * PAGE], memory[at + 3u * PAGE]);
        edited = Edited(bitcast<vec4f>(words), bitcast<f32>(memory[at + 4u * PAGE]));
    }
    let chunk = block / blocks_in_chunk();
    let place = place_in_cube(block, SIDE);
    for (var nth = memory[3u * chunk]; nth < memory[3u * chunk + 1u]; nth++) {
        if !covers(nth, place) {
            continue;
        }
        let stroke = strokes[nth];
        let away = distance_to(stroke, place * BLOCK_SIDE + place_in_cube(bit, BLOCK_SIDE));
        let metres = sanitize(mul(away, stroke.voxel));
        let is_near = vec4(away) < stroke.reaches.xxyy;
        let old = edited.clamps;
        switch stroke.effect & ~EFFECT_PAINT_BIT {
            case EFFECT_ADD: { edited.clamps = select(old, min(old, vec4(metres)), is_near); }
            case EFFECT_REMOVE: { edited.clamps = select(old, max(old, vec4(sub(0.0, metres))), is_near); }
            case EFFECT_SET: { edited.clamps = select(old, vec4(stroke.density), away < 0.0); }
            default: {}
        }
        edited.material = select(edited.material, stroke.material, (stroke.effect & EFFECT_PAINT_BIT) != 0u && away < 0.0);
    }
    return edited;
}

// An edit's signs do not depend on the graph's values, so this serves blocks that have none too.
@compute @workgroup_size(WORKGROUP_SIZE)
fn edit_signs(invocation: Invocation) {
    let block = index_of(invocation);
    let chunk = block / blocks_in_chunk();
    if chunk >= batch.chunks {
        return;
    }
    var is_touched = folded_page(block) != 0u;
    for (var nth = memory[3u * chunk]; nth < memory[3u * chunk + 1u]; nth++) {
        is_touched |= covers(nth, place_in_cube(block, SIDE));
    }
    var ground = blocks[block].ground;
    for (var bit = 0u; bit < PAGE && is_touched; bit++) {
        let is_negative = replay(block, bit).clamps.xy < vec2(0.0);
        ground = select(ground & ~mask_of(bit), ground, is_negative.x) | select(Mask(), mask_of(bit), is_negative.y);
    }
    blocks[block].ground = ground;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn edit_values(invocation: Invocation) {
    let page = index_of(invocation) / PAGE;
    if page >= control.open.y {
        return;
    }
    let bit = invocation.id.x % PAGE;
    let edited = replay(control.block_of_page[page], bit);
    let address = pool_address(page, 0u, bit);
    let densities = min(max(vec2(pool[address]), edited.clamps.xz), edited.clamps.yw);
    pool[address] = densities.x;
    pool[address + PAGE] = select(edited.material, pool[address + PAGE], edited.material < 0.0);
    if batch.fields > 2u {
        pool[address + 2u * PAGE] = densities.y;
    }
}
