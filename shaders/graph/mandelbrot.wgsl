// The Mandelbrot set's escape time. The twin is `mandelbrot` in `src/cpu/`.

// The iteration of z = z^2 + c at which z leaves the circle of radius 2, or `iterations` if it has not left before.
// The point c is real + imaginary * i, and z starts there, at iteration 1.
fn mandelbrot(real: f32, imaginary: f32, iterations: u32) -> f32 {
    var x = real;
    var y = imaginary;
    var iteration = 1u;
    for (; iteration < iterations; iteration++) {
        let xx = sanitize(mul(x, x));
        let yy = sanitize(mul(y, y));
        if add(xx, yy) > 4.0 {
            break;
        }
        let square_imaginary = sanitize(mul(add(x, x), y));
        y = sanitize(add(square_imaginary, imaginary));
        let square_real = sanitize(sub(xx, yy));
        x = sanitize(add(square_real, real));
    }
    return f32(iteration);
}
