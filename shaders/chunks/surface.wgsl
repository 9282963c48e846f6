// Evaluates a graph's `[surface]` at each vertex that `emit` has written. The twin is `src/cpu/surface.rs`.
//
// The graph's plan gives whole bytes, so all that is left is to find the vertex's position, and to pack the results.

// The twin of `SurfaceRules` in `src/mesh/surface.rs`, and the size of the batch.
struct SurfaceJob {
    // Each material's colour as a word, four to an element. The top byte is 0 unless the graph chose the colour.
    palette: array<vec4u, 64>,
    // A material from the mesher that is below this was set by an edit.
    min_unedited_material: u32,
    // The number of chunks.
    chunk_count: u32,
}

// Where a chunk's vertices lie in the world. Each vec2f is a double-float.
struct ChunkPlacement {
    // The chunk's origin on each axis, in its voxels.
    origin: array<vec2f, 3>,
    // The metres in one of its voxels.
    voxel: vec2f,
}

struct SurfaceValues {
    // Red, green, blue and alpha, from the lowest byte up.
    color: u32,
    // A byte for each layer.
    layers: array<u32, 2>,
    water_depth: f32,
}

@group(1) @binding(0) var<uniform> job: SurfaceJob;
@group(1) @binding(1) var<storage> placements: array<ChunkPlacement>;
@group(1) @binding(2) var<storage, read_write> control: Control;
// The vertices, as words. Their materials are replaced.
@group(1) @binding(3) var<storage, read_write> vertices: array<u32>;
// The values of each vertex.
@group(1) @binding(4) var<storage, read_write> surface: array<SurfaceValues>;

const ALPHA_BITS = 0xff000000u;

// The last chunk whose vertices start at or before this one, by binary search. Any that are empty come before it.
fn chunk_of_vertex(vertex: u32) -> u32 {
    var chunk = 0u;
    for (var stride = MAX_BATCH_CHUNKS / 2u; stride > 0u; stride /= 2u) {
        let later = chunk + stride;
        if later < job.chunk_count && control.draws[later].first_vertex <= vertex {
            chunk = later;
        }
    }
    return chunk;
}

// A vertex's coordinate in the world. Every chunk that has the vertex gets the same bits.
fn in_metres(vertex: u32, chunk: u32, axis: u32) -> vec2f {
    let in_chunk = bitcast<f32>(vertices[vertex * VERTEX_WORDS + VERTEX_POSITION + axis]);
    let origin = placements[chunk].origin[axis];
    let voxel = placements[chunk].voxel;
    let rest = fp_barrier(add(origin.y, in_chunk));
    let high = fp_barrier(add(origin.x, rest));
    let low = two_sum_error(origin.x, rest);
    return vec2(fp_barrier(sanitize(mul(high, voxel.x))), product_low(high, low, voxel.x, voxel.y));
}

// Packs whole numbers from 0 to 255 into a word, from its lowest byte up.
fn pack_bytes(first: f32, second: f32, third: f32, fourth: f32) -> u32 {
    return u32(first) | (u32(second) << 8u) | (u32(third) << 16u) | (u32(fourth) << 24u);
}

// An invocation for each vertex.
@compute @workgroup_size(WORKGROUP_SIZE)
fn evaluate_surface(invocation: Invocation) {
    let vertex = index_of(invocation);
    if vertex >= control.needs.vertices {
        return;
    }
    let chunk = chunk_of_vertex(vertex);
    enter_column(in_metres(vertex, chunk, 0u), in_metres(vertex, chunk, 2u));
    let roots = values_at(in_metres(vertex, chunk, 1u));

    // An edit's material stands. It also gives the colour, if the graph has chosen one for it.
    let material_word = vertex * VERTEX_WORDS + VERTEX_MATERIAL;
    let is_edited = vertices[material_word] < job.min_unedited_material;
    var material = vertices[material_word] % UNEDITED_MARK;
    if roots[MATERIAL_ROOT] >= 0.0 && !is_edited {
        material = u32(roots[MATERIAL_ROOT]);
    }
    var color = job.palette[material / 4u][material % 4u];
    let is_chosen = (color & ALPHA_BITS) != 0u;
    if roots[COLOR_ROOT] >= 0.0 && !(is_edited && is_chosen) {
        color = pack_bytes(roots[COLOR_ROOT], roots[COLOR_ROOT + 1u], roots[COLOR_ROOT + 2u], 0.0);
    }

    const LAYER = FIRST_LAYER_ROOT;
    let first_layers = pack_bytes(roots[LAYER], roots[LAYER + 1u], roots[LAYER + 2u], roots[LAYER + 3u]);
    let last_layers = pack_bytes(roots[LAYER + 4u], roots[LAYER + 5u], roots[LAYER + 6u], roots[LAYER + 7u]);
    vertices[material_word] = material;
    surface[vertex] = SurfaceValues(color | ALPHA_BITS, array(first_layers, last_layers), roots[WATER_DEPTH_ROOT]);
}
