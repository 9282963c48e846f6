// Exact arithmetic: the CPU's bits, whatever the driver would fuse, reorder or flush.
// It adds, subtracts, multiplies and floors, which every device rounds alike, and pins each result.

fn add(a: f32, b: f32) -> f32 { return pin(a + b); }
fn sub(a: f32, b: f32) -> f32 { return pin(a - b); }
fn mul(a: f32, b: f32) -> f32 { return pin(a * b); }
fn whole(a: f32) -> f32 { return pin(floor(a)); }

// Saturates an overflow, and turns tiny values and -0 into 0. It works on bits, since WGSL need not keep infinities.
fn sanitize(a: f32) -> f32 {
    let bits = bitcast<u32>(a);
    let size = bits & ~SIGN_BIT;
    return bitcast<f32>(select((bits & SIGN_BIT) | min(size, EXPONENT_BITS - 1u), 0u, size < bitcast<u32>(TINY)));
}

fn fp_barrier(a: f32) -> f32 { return sanitize(a); }

// For 2^-60 to 2^60.
fn reciprocal(a: f32) -> f32 {
    var guess = bitcast<f32>(RECIPROCAL_GUESS - bitcast<u32>(a));
    guess = mul(guess, sub(2.0, mul(a, guess)));
    guess = mul(guess, sub(2.0, mul(a, guess)));
    return mul(guess, sub(2.0, mul(a, guess)));
}

// For 2^-100 to 2^100.
fn inverse_sqrt(a: f32) -> f32 {
    let half = mul(a, 0.5);
    var guess = bitcast<f32>(INVERSE_SQRT_GUESS - (bitcast<u32>(a) >> 1u));
    guess = mul(guess, sub(1.5, mul(mul(half, guess), guess)));
    guess = mul(guess, sub(1.5, mul(mul(half, guess), guess)));
    return mul(guess, sub(1.5, mul(mul(half, guess), guess)));
}

fn divide(a: f32, b: f32) -> f32 {
    let top = mantissa(a);
    let bottom = mantissa(b);
    let inverse = flip(reciprocal(abs(bottom)), bitcast<u32>(bottom));
    let guess = mul(top, inverse);
    let quotient = mad(sub(sub(top, mul(guess, bottom)), product_error(guess, bottom)), inverse, guess);
    let shift = sub(exponent(a), exponent(b));
    let half = whole(mul(shift, 0.5));
    let scaled = sanitize(mul(sanitize(mul(quotient, power_of_two(half))), power_of_two(sub(shift, half))));
    return select(scaled, a, a == 0.0);
}

fn square_root(a: f32) -> f32 {
    let half = whole(mul(exponent(a), 0.5));
    let square = mul(mantissa(abs(a)), power_of_two(sub(sub(exponent(a), half), half)));
    let inverse = inverse_sqrt(square);
    let guess = mul(square, inverse);
    let root = mad(sub(sub(square, mul(guess, guess)), product_error(guess, guess)), mul(inverse, 0.5), guess);
    return select(0.0, mul(root, power_of_two(half)), a > 0.0);
}
