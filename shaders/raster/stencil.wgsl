// The entry point of every stencil, and the functions that stencils share. The twin is `src/raster/stencil.rs`.
//
// Each file in `stencils/` defines `apply`, and is the twin of the Rust struct of the same name, which explains it.
// `build.rs` joins it with this file, and with `receivers.wgsl` if its name ends in `_receivers`, or else `erosion.wgsl`.

const SQRT_2 = 1.4142135f;
const FRAC_1_SQRT_2 = 0.70710677f;
const ONE_BITS = 0x3f800000u;

@compute @workgroup_size(RASTER_TILE[0], RASTER_TILE[1])
fn stencil(@builtin(global_invocation_id) id: vec3u) {
    let site = vec2i(id.xy);
    if is_inside(site) {
        apply(site, at(site));
    }
}

fn is_on_edge(site: vec2i) -> bool {
    return !is_inside(site - 1) || !is_inside(site + 1);
}

// The distance from a sample to its receiver, in cells.
fn distance_to(sample: u32, receiver: u32) -> f32 {
    let indices_apart = min(receiver - sample, sample - receiver);
    return select(SQRT_2, 1.0, indices_apart == 1u || indices_apart == size.x);
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    return add(a, mul(sub(b, a), t));
}

fn square(value: f32) -> f32 {
    return mul(value, value);
}

// 1 / sqrt(value) to 0.2%, for values from 2^-100 to 2^100.
fn rough_inverse_sqrt(value: f32) -> f32 {
    let guess = bitcast<f32>(INVERSE_SQRT_GUESS - (bitcast<u32>(value) >> 1u));
    return mul(guess, sub(1.5, mul(mul(mul(value, 0.5), guess), guess)));
}

// A positive value to the power of sixty_fourths / 64, to 8%. A float's bits are nearly its logarithm.
fn rough_power(value: f32, sixty_fourths: i32) -> f32 {
    let logarithm = (bitcast<u32>(value) >> 6u) - (ONE_BITS >> 6u);
    return bitcast<f32>(logarithm * bitcast<u32>(sixty_fourths) + ONE_BITS);
}

// The base-2 logarithm of a positive value, to 0.09.
fn rough_log2(value: f32) -> f32 {
    return sub(mul(f32(bitcast<u32>(value) >> 8u), 1.0 / 32768.0), 127.0);
}

// A number from 0 up to 1 that is a hash of a sample's place and of a seed.
fn random(site: vec2i, seed: u32) -> f32 {
    var hash = (u32(site.x) + (u32(site.y) << 16u)) ^ seed;
    hash = (hash ^ (hash >> 16u)) * 0x7feb352du;
    hash = (hash ^ (hash >> 15u)) * 0x846ca68bu;
    return mul(f32(hash >> 16u), 1.0 / 65536.0);
}

// Value noise from -1 to 1, on a lattice whose points are 2^shift samples apart.
fn value_noise(site: vec2i, shift: u32, seed: u32) -> f32 {
    let corner = site >> vec2(shift);
    let within = vec2f(site - (corner << vec2(shift)));
    let per_sample = power_of_two(-f32(shift));
    let along_x = mul(within.x, per_sample);
    let near = lerp(random(corner, seed), random(corner + vec2(1, 0), seed), along_x);
    let far = lerp(random(corner + vec2(0, 1), seed), random(corner + vec2(1, 1), seed), along_x);
    return sub(mul(lerp(near, far, mul(within.y, per_sample)), 2.0), 1.0);
}
