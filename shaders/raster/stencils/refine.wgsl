// Starts a level from the one before: warps it, and adds the input's new detail.

struct Settings {
    seed: u32,
    detail: f32,
    cover_per_sediment: f32,
    sea_level: f32,
}

@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var<storage> coarse_ground: array<f32>;
@group(0) @binding(4) var<storage> coarse_sediment: array<f32>;
@group(0) @binding(5) var<storage> coarse_input: array<f32>;
@group(0) @binding(6) var<storage> input: array<f32>;
@group(0) @binding(7) var<storage> softness: array<f32>;
@group(0) @binding(8) var<storage, read_write> ground: array<f32>;
@group(0) @binding(9) var<storage, read_write> sediment: array<f32>;

const MAX_WARP = 1.5f;
const BURIED_SHARE = 0.9f;

// The coarse ground and sediment at any column and row, by bilinear interpolation.
fn interpolate(position: vec2f) -> vec2f {
    let inside = clamp(position, vec2(0.0), vec2f(size - 1u));
    let corner = min(vec2(whole(inside.x), whole(inside.y)), vec2f(size - 2u));
    let along = vec2(sub(inside.x, corner.x), sub(inside.y, corner.y));
    let first = at(vec2i(corner));
    let near = lerp_in_row(first, along.x);
    let far = lerp_in_row(first + size.x, along.x);
    return vec2(lerp(near.x, far.x, along.y), lerp(near.y, far.y, along.y));
}

fn lerp_in_row(first: u32, t: f32) -> vec2f {
    let height = lerp(coarse_ground[first], coarse_ground[first + 1u], t);
    return vec2(height, lerp(coarse_sediment[first], coarse_sediment[first + 1u], t));
}

fn apply(site: vec2i, sample: u32) {
    let warp = mul(softness[sample], MAX_WARP);
    let column = add(f32(site.x), mul(value_noise(site, 2u, settings.seed), warp));
    let row = add(f32(site.y), mul(value_noise(site, 2u, ~settings.seed), warp));
    let warped = interpolate(vec2(column, row));
    let thickness = flush(max(warped.y, 0.0));

    let cover = min(mul(thickness, settings.cover_per_sediment), 1.0);
    let exposure = sub(1.0, mul(cover, BURIED_SHARE));
    let detailed = add(warped.x, mul(mul(sub(input[sample], coarse_input[sample]), settings.detail), exposure));

    let change = sub(1.0, square(sub(1.0, softness[sample])));
    let lowest = lowest_ground(input[sample], settings.sea_level);
    ground[sample] = flush(max(lerp(input[sample], detailed, change), lowest));
    sediment[sample] = flush(mul(thickness, change));
}
