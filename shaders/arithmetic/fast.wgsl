// The default mode of arithmetic: the device's own operations. `exact.wgsl` defines the same functions for exact mode.
//
// A driver may fuse and reorder what goes through these, but not across `fp_barrier` or `sanitize`.

fn add(a: f32, b: f32) -> f32 { return a + b; }
fn sub(a: f32, b: f32) -> f32 { return a - b; }
fn mul(a: f32, b: f32) -> f32 { return a * b; }
fn whole(a: f32) -> f32 { return floor(a); }

// Clamps an overflow to the largest finite float. The limit comes from `guard`, since a compiler may assume that
// nothing is infinite, and could then drop a clamp to a constant.
fn sanitize(value: f32) -> f32 {
    return clamp(value, -guard.largest, guard.largest);
}

// Marks an intermediate result that must be used just as it was rounded.
fn fp_barrier(a: f32) -> f32 {
    return pin(a);
}

fn reciprocal(value: f32) -> f32 {
    return 1.0 / value;
}

fn inverse_sqrt(value: f32) -> f32 {
    return inverseSqrt(value);
}

// WGSL lets a quotient or a root be a few ulps out, even where the true one is a float. `x / 7 < 3` would then flip on
// the whole plane x = 21. So both are corrected by their exact remainders, as far as those can be computed.

// a - b * c without rounding, where the product is within a few ulps of `a`.
fn remainder(a: f32, b: f32, c: f32) -> f32 {
    let difference = pin(a - pin(b * c));
    return pin(difference - product_error(b, c));
}

// Whether no term of a `remainder` of `a` can overflow or underflow.
fn has_exact_remainder(a: f32) -> bool {
    return abs(a) > 1.0 / HUGE && abs(a) < HUGE;
}

fn rough_quotient(a: f32, b: f32) -> f32 { return pin(a / b); }
fn rough_root(a: f32) -> f32 { return pin(sqrt(a)); }

// a / b, sanitized.
fn divide(a: f32, b: f32) -> f32 {
    let rough = sanitize(rough_quotient(a, b));
    let corrected = rough + rough_quotient(remainder(a, rough, b), b);
    return select(rough, corrected, has_exact_remainder(a) && has_exact_remainder(rough));
}

// The square root of `a`, or 0 if `a` is negative.
fn square_root(a: f32) -> f32 {
    let square = max(a, 0.0);
    let rough = rough_root(square);
    let corrected = rough + rough_quotient(remainder(square, rough, rough), 2.0 * rough);
    return select(rough, corrected, has_exact_remainder(square));
}
