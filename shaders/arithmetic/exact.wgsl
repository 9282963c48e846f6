// Exact mode's arithmetic, which gives the CPU's bits whatever a driver would fuse, reorder or flush. The twins are in
// `src/simd/`, and `fast.wgsl` defines the same functions for the default mode.
//
// It only adds, subtracts, multiplies and floors, which every device rounds alike, and it pins each result. Division
// and square roots are built from those by Newton-Raphson. Its steps are written out, since some drivers limit the
// total number of loop iterations in an invocation.

// A test walks the shaders, and allows a float operation only in this form: alone in its function, and passed to `pin`.
fn add(a: f32, b: f32) -> f32 { return pin(a + b); }
fn sub(a: f32, b: f32) -> f32 { return pin(a - b); }
fn mul(a: f32, b: f32) -> f32 { return pin(a * b); }
fn whole(a: f32) -> f32 { return pin(floor(a)); }

// Clamps an overflow to the largest finite float, and turns -0 and magnitudes under `TINY` into 0.
// It works on the bits, since WGSL need not keep infinities or denormals.
fn sanitize(value: f32) -> f32 {
    // The bits of positive floats have the order of their values, and those of infinity are `EXPONENT_BITS`.
    let bits = bitcast<u32>(value);
    let size = bits & ~SIGN_BIT;
    let finite = (bits & SIGN_BIT) | min(size, EXPONENT_BITS - 1u);
    let is_tiny = size < bitcast<u32>(TINY);
    return bitcast<f32>(select(finite, 0u, is_tiny));
}

// Marks an intermediate result that must be used just as it was rounded. Every result is pinned already, so all that
// remains is to leave no denormal that one device might flush and another keep.
fn fp_barrier(a: f32) -> f32 {
    return sanitize(a);
}

// 1 / value, for values from 2^-60 to 2^60. The first guess comes from the float's bits.
fn reciprocal(value: f32) -> f32 {
    var guess = bitcast<f32>(RECIPROCAL_GUESS - bitcast<u32>(value));
    guess = mul(guess, sub(2.0, mul(value, guess)));
    guess = mul(guess, sub(2.0, mul(value, guess)));
    guess = mul(guess, sub(2.0, mul(value, guess)));
    return guess;
}

// 1 / sqrt(value), for values from 2^-100 to 2^100, by the "fast inverse square root".
fn inverse_sqrt(value: f32) -> f32 {
    let half_value = mul(value, 0.5);
    var guess = bitcast<f32>(INVERSE_SQRT_GUESS - (bitcast<u32>(value) >> 1u));
    guess = mul(guess, sub(1.5, mul(mul(half_value, guess), guess)));
    guess = mul(guess, sub(1.5, mul(mul(half_value, guess), guess)));
    guess = mul(guess, sub(1.5, mul(mul(half_value, guess), guess)));
    return guess;
}

// a / b, sanitized. WGSL's own division may be 2.5 ULP out.
fn divide(a: f32, b: f32) -> f32 {
    // Divide the mantissas, where nothing can overflow, and correct the quotient by its residual.
    let numerator = mantissa(a);
    let denominator = mantissa(b);
    let inverse = flip_sign(reciprocal(abs(denominator)), bitcast<u32>(denominator));
    let guess = mul(numerator, inverse);
    let residual = sub(sub(numerator, mul(guess, denominator)), product_error(guess, denominator));
    let quotient = mad(residual, inverse, guess);

    // Put the exponent back in two halves, since the whole power of two might not fit a float.
    let power = sub(exponent(a), exponent(b));
    let half_power = whole(mul(power, 0.5));
    let half_scaled = sanitize(mul(quotient, power_of_two(half_power)));
    let scaled = sanitize(mul(half_scaled, power_of_two(sub(power, half_power))));
    return select(scaled, a, a == 0.0);
}

// The square root of `a`, or 0 if `a` is negative.
fn square_root(a: f32) -> f32 {
    // Write `a` as reduced * 4^half_power, with `reduced` from 1 up to 4.
    let power = exponent(a);
    let half_power = whole(mul(power, 0.5));
    let reduced = mul(mantissa(abs(a)), power_of_two(sub(sub(power, half_power), half_power)));

    // Take its root, and correct that by its residual.
    let inverse = inverse_sqrt(reduced);
    let guess = mul(reduced, inverse);
    let residual = sub(sub(reduced, mul(guess, guess)), product_error(guess, guess));
    let root = mad(residual, mul(inverse, 0.5), guess);
    return select(0.0, mul(root, power_of_two(half_power)), a > 0.0);
}
