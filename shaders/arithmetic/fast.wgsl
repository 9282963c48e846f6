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

// a / b, sanitized.
fn divide(a: f32, b: f32) -> f32 {
    return sanitize(a / b);
}

// The square root of `a`, or 0 if `a` is negative.
fn square_root(a: f32) -> f32 {
    return sqrt(max(a, 0.0));
}
