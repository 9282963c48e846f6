// What both arithmetic modes share. The twin is `src/simd/floats.rs`.

// Constants that the compiler cannot see, and so cannot fold away.
struct Guard {
    zero: u32,
    largest: f32,
}

@group(0) @binding(0) var<uniform> guard: Guard;

// The same number. No driver can fuse or reorder arithmetic across it.
fn pin(a: f32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ guard.zero); }

fn mad(a: f32, b: f32, c: f32) -> f32 { return add(mul(a, b), c); }
fn add3(a: vec3f, b: vec3f) -> vec3f { return vec3(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z)); }
fn sub3(a: vec3f, b: vec3f) -> vec3f { return vec3(sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z)); }
fn scale3(a: vec3f, b: f32) -> vec3f { return vec3(mul(a.x, b), mul(a.y, b), mul(a.z, b)); }
fn whole3(a: vec3f) -> vec3f { return vec3(whole(a.x), whole(a.y), whole(a.z)); }
fn squared3(a: vec3f) -> f32 { return mad(a.x, a.x, mad(a.y, a.y, mul(a.z, a.z))); }

// Negates where the top bit of `sign` is set.
fn flip(a: f32, sign: u32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ (sign & SIGN_BIT)); }

fn exponent(a: f32) -> f32 { return f32(i32((bitcast<u32>(a) & EXPONENT_BITS) >> 23u) - 127); }
fn mantissa(a: f32) -> f32 { return bitcast<f32>((bitcast<u32>(a) & ~EXPONENT_BITS) | (127u << 23u)); }
fn power_of_two(n: f32) -> f32 { return bitcast<f32>((i32(n) + 127) << 23u); }

// What rounding takes from a + b.
fn two_sum_error(a: f32, b: f32) -> f32 {
    let sum = fp_barrier(add(a, b));
    let from_b = fp_barrier(sub(sum, a));
    let low = fp_barrier(add(fp_barrier(sub(a, fp_barrier(sub(sum, from_b)))), fp_barrier(sub(b, from_b))));
    return select(0.0, low, max(abs(a), abs(b)) < HUGE);
}

// What rounding takes from a * b.
fn product_error(a: f32, b: f32) -> f32 {
    let a_high = bitcast<f32>(bitcast<u32>(a) & HIGH_HALF);
    let b_high = bitcast<f32>(bitcast<u32>(b) & HIGH_HALF);
    let a_low = fp_barrier(sub(a, a_high));
    let b_low = fp_barrier(sub(b, b_high));
    var error = fp_barrier(sub(fp_barrier(mul(a_high, b_high)), fp_barrier(mul(a, b))));
    error = fp_barrier(add(error, fp_barrier(mul(a_high, b_low))));
    error = fp_barrier(add(error, fp_barrier(mul(a_low, b_high))));
    return fp_barrier(add(error, fp_barrier(mul(a_low, b_low))));
}

fn product_low(a: f32, a_low: f32, b: f32, b_low: f32) -> f32 {
    let across = sanitize(add(sanitize(mul(a, b_low)), fp_barrier(mul(a_low, sanitize(add(b, b_low))))));
    return sanitize(add(select(0.0, product_error(a, b), abs(fp_barrier(mul(a, b))) < HUGE), across));
}
