// The step at which a point escapes, or `iterations`.
fn mandelbrot(real: f32, imaginary: f32, iterations: u32) -> f32 {
    var x = real;
    var y = imaginary;
    var steps = 1u;
    for (; steps < iterations; steps++) {
        let xx = sanitize(mul(x, x));
        let yy = sanitize(mul(y, y));
        if add(xx, yy) > 4.0 {
            break;
        }
        y = sanitize(add(sanitize(mul(add(x, x), y)), imaginary));
        x = sanitize(add(sanitize(sub(xx, yy)), real));
    }
    return f32(steps);
}
