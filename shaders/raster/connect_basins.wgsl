// Connects basins by Borůvka's algorithm, much as in FastFlow (Jain and others, 2024). The CPU finds the same tree by
// Kruskal's, in `src/raster/cpu/basins.rs`.
//
// A *label* names a basin: it is the index of its pit, or `OUTLET` for all that already drains. In each round, every
// basin finds its lowest saddle and joins the basin beyond it. That at least halves the number of basins.

@group(0) @binding(3) var<storage> ground: array<u32>;
@group(0) @binding(4) var<storage, read_write> receivers: array<u32>;
@group(0) @binding(5) var<storage, read_write> labels: array<u32>;
// A disjoint-set forest. A pit is its own parent.
@group(0) @binding(6) var<storage, read_write> parents: array<atomic<u32>>;
// For each pit, the sort key of its lowest saddle's height, and the least hash among the saddles of that height.
@group(0) @binding(7) var<storage, read_write> lowest_heights: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> lowest_hashes: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> status: Status;

// Some drivers silently end an invocation's loops after 65,535 iterations. A longer walk fails the job instead.
const MAX_WALK = 60000u;
const NO_SADDLE = 0xffffffffu;

// The indices from a saddle's first sample to its second, in each of the four directions.
fn saddle_steps() -> vec4u {
    return vec4(1u, size.x - 1u, size.x, size.x + 1u);
}

fn saddle_height(a: u32, b: u32) -> u32 {
    return max(sort_key(ground[a]), sort_key(ground[b]));
}

fn saddle_hash(first: u32, direction: u32) -> u32 {
    let hash = (first * 4u + direction) * SADDLE_HASH_FACTOR;
    return (hash ^ (hash >> 16u)) * SADDLE_HASH_FACTOR;
}

// The two samples of the saddle that has a hash.
fn saddle_with_hash(hash: u32) -> vec2u {
    let halfway = hash * SADDLE_HASH_INVERSE;
    let number = (halfway ^ (halfway >> 16u)) * SADDLE_HASH_INVERSE;
    let first = number / 4u;
    return vec2(first, first + saddle_steps()[number % 4u]);
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn start(@builtin(global_invocation_id) id: vec3u) {
    if !is_inside(vec2i(id.xy)) {
        return;
    }
    let sample = at(vec2i(id.xy));
    labels[sample] = sample;
    atomicStore(&parents[sample], receivers[sample]);
    // `relabel` follows within this same round, which nothing has asked for yet.
    if sample == 0u {
        atomicStore(&status.wanted_round, settings.round);
    }
}

// Gives each sample the label of the root of its set.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn relabel(@builtin(global_invocation_id) id: vec3u) {
    if !has_work(id) {
        return;
    }
    let sample = at(vec2i(id.xy));
    var label = labels[sample];
    for (var walked = 0u; label != OUTLET; walked++) {
        let parent = atomicLoad(&parents[label]);
        if parent == label {
            break;
        }
        if walked == MAX_WALK {
            atomicStore(&status.has_failed, 1u);
            break;
        }
        // Halve the path. Other invocations do so too, but whichever write wins names an ancestor.
        var grandparent = OUTLET;
        if parent != OUTLET {
            grandparent = atomicLoad(&parents[parent]);
        }
        if grandparent != parent {
            atomicStore(&parents[label], grandparent);
        }
        label = grandparent;
    }
    labels[sample] = label;

    if label == sample {
        atomicStore(&lowest_heights[sample], NO_SADDLE);
        atomicStore(&lowest_hashes[sample], NO_SADDLE);
        ask_for_next_round();
    }
}

// The lowest saddle that a sample is part of: the sort key of its height, and its hash.
fn lowest_saddle_at(sample: u32) -> vec2u {
    var lowest = vec2(NO_SADDLE);
    // Edges are outlets, so a sample that does not drain has all its neighbours.
    for (var neighbour = 0u; neighbour < 8u; neighbour++) {
        let direction = neighbour / 2u;
        let other = select(sample + saddle_steps()[direction], sample - saddle_steps()[direction], neighbour % 2u == 1u);
        if labels[other] != labels[sample] {
            let saddle = vec2(saddle_height(sample, other), saddle_hash(min(sample, other), direction));
            if saddle.x < lowest.x || (saddle.x == lowest.x && saddle.y < lowest.y) {
                lowest = saddle;
            }
        }
    }
    return lowest;
}

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn find_lowest_heights(@builtin(global_invocation_id) id: vec3u) {
    let sample = at(vec2i(id.xy));
    if !has_work(id) || labels[sample] == OUTLET {
        return;
    }
    let saddle = lowest_saddle_at(sample);
    if saddle.x != NO_SADDLE {
        atomicMin(&lowest_heights[labels[sample]], saddle.x);
    }
}

// WGSL has no atomics of 64 bits, so ties take a dispatch of their own.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn break_ties(@builtin(global_invocation_id) id: vec3u) {
    let sample = at(vec2i(id.xy));
    if !has_work(id) || labels[sample] == OUTLET {
        return;
    }
    let saddle = lowest_saddle_at(sample);
    if saddle.x == atomicLoad(&lowest_heights[labels[sample]]) {
        atomicMin(&lowest_hashes[labels[sample]], saddle.y);
    }
}

// Each pit's invocation joins its basin to the one beyond its lowest saddle.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn join(@builtin(global_invocation_id) id: vec3u) {
    let pit = at(vec2i(id.xy));
    if !has_work(id) || labels[pit] != pit {
        return;
    }
    let hash = atomicLoad(&lowest_hashes[pit]);
    let saddle = saddle_with_hash(hash);
    let inside_and_outside = select(saddle.yx, saddle, labels[saddle.x] == pit);
    let other = labels[inside_and_outside.y];
    // If two basins chose the same saddle, only the later one joins the earlier.
    if other != OUTLET && pit < other && atomicLoad(&lowest_hashes[other]) == hash {
        return;
    }
    atomicStore(&parents[pit], other);

    // Turn round the path from the saddle down to the pit. No other invocation touches this basin's receivers.
    var sample = inside_and_outside.x;
    var new_receiver = inside_and_outside.y;
    for (var walked = 0u; walked < MAX_WALK; walked++) {
        let old_receiver = receivers[sample];
        receivers[sample] = new_receiver;
        if sample == pit {
            return;
        }
        new_receiver = sample;
        sample = old_receiver;
    }
    atomicStore(&status.has_failed, 1u);
}

// It follows the last round. If that asked for another, there are basins left.
@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn check(@builtin(global_invocation_id) id: vec3u) {
    if has_work(id) {
        atomicStore(&status.has_failed, 1u);
    }
}
