// Default arithmetic. A driver may fuse and reorder what goes through these, but nothing across `fp_barrier` or `sanitize`.

fn add(a: f32, b: f32) -> f32 { return a + b; }
fn sub(a: f32, b: f32) -> f32 { return a - b; }
fn mul(a: f32, b: f32) -> f32 { return a * b; }
fn whole(a: f32) -> f32 { return floor(a); }

// Saturates an overflow.
fn sanitize(a: f32) -> f32 { return clamp(a, -guard.largest, guard.largest); }

// Keeps an intermediate result just as it was rounded.
fn fp_barrier(a: f32) -> f32 { return pin(a); }

fn reciprocal(a: f32) -> f32 { return 1.0 / a; }
fn inverse_sqrt(a: f32) -> f32 { return inverseSqrt(a); }
fn divide(a: f32, b: f32) -> f32 { return sanitize(a / b); }
fn square_root(a: f32) -> f32 { return sqrt(max(a, 0.0)); }
