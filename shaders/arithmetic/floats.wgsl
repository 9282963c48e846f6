// What both modes of arithmetic share: the parts of a float, and the errors of its rounding. The twin is
// `src/simd/floats.rs`.
//
// WGSL lets a driver fuse, reorder and flush float operations. So shaders that must match the CPU never write `+`, `-`,
// `*` or `floor` on floats. They call `add`, `sub`, `mul` and `whole`, and each module ends with either `fast.wgsl` or
// `exact.wgsl`, which define those.
//
// The rounding error of a sum or a product is itself a float, and Knuth's two-sum and Dekker's product compute it. They
// are the basis of double-float arithmetic, in which a number is the unevaluated sum of a high and a low f32.

// Constants that come from a buffer, so that a compiler cannot see them and fold them away.
struct Guard {
    // Always 0.
    zero: u32,
    // The largest finite f32.
    largest: f32,
}

@group(0) @binding(0) var<uniform> guard: Guard;

// The bits of an f32 that lie below its exponent.
const MANTISSA_WIDTH = 23u;
// What an f32 adds to its exponent in order to store it.
const EXPONENT_BIAS = 127i;

// Returns `a` unchanged, but by way of an integer operation that no driver can fuse or reorder arithmetic across.
// An xor with a literal zero would be folded away.
fn pin(a: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(a) ^ guard.zero);
}

// a * b + c. A driver may fuse it by default, but not in exact mode.
fn mad(a: f32, b: f32, c: f32) -> f32 {
    return add(mul(a, b), c);
}

fn add3(a: vec3f, b: vec3f) -> vec3f {
    return vec3(add(a.x, b.x), add(a.y, b.y), add(a.z, b.z));
}

fn sub3(a: vec3f, b: vec3f) -> vec3f {
    return vec3(sub(a.x, b.x), sub(a.y, b.y), sub(a.z, b.z));
}

fn scale3(a: vec3f, factor: f32) -> vec3f {
    return vec3(mul(a.x, factor), mul(a.y, factor), mul(a.z, factor));
}

// The floor of each component.
fn whole3(a: vec3f) -> vec3f {
    return vec3(whole(a.x), whole(a.y), whole(a.z));
}

// The squared length. The built-in `dot` differs between drivers.
fn squared3(a: vec3f) -> f32 {
    return mad(a.x, a.x, mad(a.y, a.y, mul(a.z, a.z)));
}

// `value`, negated if the top bit of `sign` is set.
fn flip_sign(value: f32, sign: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ (sign & SIGN_BIT));
}

// The whole number e for which `a` is mantissa(a) * 2^e. It is -127 for zero.
fn exponent(a: f32) -> f32 {
    let biased = (bitcast<u32>(a) & EXPONENT_BITS) >> MANTISSA_WIDTH;
    return f32(i32(biased) - EXPONENT_BIAS);
}

// `a` with its exponent set to 0. The result has the sign of `a`, and a magnitude from 1 up to 2.
fn mantissa(a: f32) -> f32 {
    let without_exponent = bitcast<u32>(a) & ~EXPONENT_BITS;
    return bitcast<f32>(without_exponent | (u32(EXPONENT_BIAS) << MANTISSA_WIDTH));
}

// 2^power, for a whole power from -126 to 127. A power of -127 gives 0.
fn power_of_two(power: f32) -> f32 {
    let biased = i32(power) + EXPONENT_BIAS;
    return bitcast<f32>(biased << MANTISSA_WIDTH);
}

// The rounding error of a + b, by Knuth's two-sum. It is 0 if a term reaches `HUGE`, as the sum might overflow.
// Without the barriers, a driver would simplify it all to 0.
fn two_sum_error(a: f32, b: f32) -> f32 {
    let sum = fp_barrier(add(a, b));
    let b_in_sum = fp_barrier(sub(sum, a));
    let a_in_sum = fp_barrier(sub(sum, b_in_sum));
    let a_error = fp_barrier(sub(a, a_in_sum));
    let b_error = fp_barrier(sub(b, b_in_sum));
    let error = fp_barrier(add(a_error, b_error));
    let is_in_range = max(abs(a), abs(b)) < HUGE;
    return select(0.0, error, is_in_range);
}

// The rounding error of a * b, by Dekker's product, since WGSL's `fma` need not be fused.
// A mask splits each factor into two halves of 12 bits, so that the four partial products are exact.
fn product_error(a: f32, b: f32) -> f32 {
    let a_high = bitcast<f32>(bitcast<u32>(a) & HIGH_HALF);
    let b_high = bitcast<f32>(bitcast<u32>(b) & HIGH_HALF);
    let a_low = fp_barrier(sub(a, a_high));
    let b_low = fp_barrier(sub(b, b_high));

    let high_product = fp_barrier(mul(a_high, b_high));
    let product = fp_barrier(mul(a, b));
    var error = fp_barrier(sub(high_product, product));
    error = fp_barrier(add(error, fp_barrier(mul(a_high, b_low))));
    error = fp_barrier(add(error, fp_barrier(mul(a_low, b_high))));
    return fp_barrier(add(error, fp_barrier(mul(a_low, b_low))));
}

// The low part of the product of two double-floats, whose high part is a_high * b_high.
fn product_low(a_high: f32, a_low: f32, b_high: f32, b_low: f32) -> f32 {
    // The terms that have a low part as a factor.
    let from_b_low = sanitize(mul(a_high, b_low));
    let b = sanitize(add(b_high, b_low));
    let from_a_low = fp_barrier(mul(a_low, b));
    let cross_terms = sanitize(add(from_b_low, from_a_low));

    // What rounding took from the high part, unless that is close to overflowing.
    let error = product_error(a_high, b_high);
    let magnitude = abs(sanitize(mul(a_high, b_high)));
    let is_in_range = magnitude < HUGE;
    let low = sanitize(add(select(0.0, error, is_in_range), cross_terms));

    // If both parts overflowed, with opposite signs, they would cancel.
    let high_fits = magnitude < guard.largest;
    return select(0.0, low, high_fits);
}
