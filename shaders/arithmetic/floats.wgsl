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
fn flip(a: f32, sign: u32) -> f32 { return bitcast<f32>(bitcast<u32>(a) ^ (sign & SIGN)); }

fn exponent(a: f32) -> f32 { return f32(i32((bitcast<u32>(a) & EXPONENT_BITS) >> 23u) - 127); }
fn mantissa(a: f32) -> f32 { return bitcast<f32>((bitcast<u32>(a) & ~EXPONENT_BITS) | (127u << 23u)); }
fn power_of_two(n: f32) -> f32 { return bitcast<f32>((i32(n) + 127) << 23u); }

// What rounding takes from a + b.
fn sum_low(a: f32, b: f32) -> f32 {
    let sum = tame(add(a, b));
    let from_b = tame(sub(sum, a));
    let low = tame(add(tame(sub(a, tame(sub(sum, from_b)))), tame(sub(b, from_b))));
    return select(0.0, low, max(abs(a), abs(b)) < HUGE);
}

// What rounding takes from a * b.
fn product_error(a: f32, b: f32) -> f32 {
    let a_high = bitcast<f32>(bitcast<u32>(a) & HIGH_HALF);
    let b_high = bitcast<f32>(bitcast<u32>(b) & HIGH_HALF);
    let a_low = tame(sub(a, a_high));
    let b_low = tame(sub(b, b_high));
    var error = tame(sub(tame(mul(a_high, b_high)), tame(mul(a, b))));
    error = tame(add(error, tame(mul(a_high, b_low))));
    error = tame(add(error, tame(mul(a_low, b_high))));
    return tame(add(error, tame(mul(a_low, b_low))));
}

fn product_low(a: f32, a_low: f32, b: f32, b_low: f32) -> f32 {
    let across = settle(add(settle(mul(a, b_low)), tame(mul(a_low, settle(add(b, b_low))))));
    return settle(add(select(0.0, product_error(a, b), abs(tame(mul(a, b))) < HUGE), across));
}
