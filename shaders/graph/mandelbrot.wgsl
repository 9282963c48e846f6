// The step at which a point escapes, or `iterations`.
fn mandelbrot(real: f32, imaginary: f32, iterations: u32) -> f32 {
    var x = real;
    var y = imaginary;
    var steps = 1u;
    for (; steps < iterations; steps++) {
        let xx = settle(mul(x, x));
        let yy = settle(mul(y, y));
        if add(xx, yy) > 4.0 {
            break;
        }
        y = settle(add(settle(mul(add(x, x), y)), imaginary));
        x = settle(add(settle(sub(xx, yy)), real));
    }
    return f32(steps);
}
