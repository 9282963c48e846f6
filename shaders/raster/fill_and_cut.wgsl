// Fills hollows or cuts dams, by pointer jumping.
//
// A sample's *hop* is the sample that lies some number of steps downstream, and its *drop* is the sum of the tilts on
// the way there. In a round, each sample is compared with `JUMP_RADIX - 1` hops, and its hop then grows by that factor.
// Heights only ever move towards their final values, so it does not matter whether one is read before or after a write.

@group(0) @binding(3) var<storage> hops: array<u32>;
@group(0) @binding(4) var<storage> drops: array<u32>;
@group(0) @binding(5) var<storage, read_write> next_hops: array<u32>;
@group(0) @binding(6) var<storage, read_write> next_drops: array<u32>;
@group(0) @binding(7) var<storage, read_write> heights: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> status: Status;

fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}

// `hops` holds the receivers, and `drops` the tilts.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn start(@builtin(global_invocation_id) id: vec3u) {
    if !is_inside(vec2i(id.xy)) {
        return;
    }
    let sample = at(vec2i(id.xy));
    next_hops[sample] = hops[sample];
    next_drops[sample] = select(0u, drops[sample], settings.has_optional_input == 1u);
    ask_for_next_round();
}

fn jump(sample: u32, is_fill: bool) {
    var height = atomicLoad(&heights[sample]);
    var hop = hops[sample];
    var drop = drops[sample];
    for (var hops_taken = 1u; hops_taken < JUMP_RADIX && hop != OUTLET; hops_taken++) {
        let hops_height = atomicLoad(&heights[hop]);
        let highest_allowed = height - min(drop, height);
        if is_fill {
            height = max(height, saturating_add(hops_height, drop));
        } else if hops_height > highest_allowed {
            atomicMin(&heights[hop], highest_allowed);
        }
        drop = saturating_add(drop, drops[hop]);
        hop = hops[hop];
    }
    if is_fill {
        atomicStore(&heights[sample], height);
    }
    next_hops[sample] = hop;
    next_drops[sample] = drop;
    if hop != OUTLET {
        ask_for_next_round();
    }
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn fill(@builtin(global_invocation_id) id: vec3u) {
    if has_work(id) {
        jump(at(vec2i(id.xy)), true);
    }
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn cut(@builtin(global_invocation_id) id: vec3u) {
    if has_work(id) {
        jump(at(vec2i(id.xy)), false);
    }
}
