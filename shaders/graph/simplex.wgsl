// A round bump with a gradient at each corner of a triangle or tetrahedron.

fn cubed_falloff(reach: f32, squared: f32) -> f32 {
    let falloff = max(sub(reach, squared), 0.0);
    return mul(mul(falloff, falloff), falloff);
}

fn bump2(corner: u32, x: f32, z: f32, sum: f32) -> f32 {
    let gradient = gradient2(corner);
    return mad(cubed_falloff(0.75, mad(x, x, mul(z, z))), mad(gradient.x, x, mul(gradient.y, z)), sum);
}

fn simplex2(at: Split, octave: Octave) -> f32 {
    let skewed = vec3(sub(at.fraction.x, at.fraction.y), add(at.fraction.y, at.fraction.y), 0.0);
    let cells = whole3(skewed);
    let near = axis_hashes(vec3(at.cell.x - at.cell.y, 2u * at.cell.y, 0u) + bitcast<vec3u>(vec3i(cells)), octave);
    let far = near + PRIMES;
    let within = sub3(skewed, cells);
    let x = mad(within.y, 0.5, within.x);
    let z = mul(within.y, ROW_HEIGHT);

    let upper = add(within.x, within.y) > 1.0;
    let apex = select(vec2(x, z), vec2(sub(x, 1.5), sub(z, ROW_HEIGHT)), upper);
    var sum = bump2(far.x ^ near.y, sub(x, 1.0), z, 0.0);
    sum = bump2(near.x ^ far.y, sub(x, 0.5), sub(z, ROW_HEIGHT), sum);
    return mul(bump2(select(near.x ^ near.y, far.x ^ far.y, upper), apex.x, apex.y, sum), SIMPLEX2_SCALE);
}

fn bump3(hashes: vec3u, offset: vec3f, sum: f32) -> f32 {
    return mad(cubed_falloff(0.5, squared3(offset)), slope3(hashes.x ^ hashes.y ^ hashes.z, offset), sum);
}

fn stepped_bump3(hashes: vec3u, offset: vec3f, steps: vec3<bool>, unskew: f32, sum: f32) -> f32 {
    return bump3(select(hashes, hashes + PRIMES, steps), sub3(add3(offset, vec3(unskew)), vec3f(steps)), sum);
}

fn sum3(a: vec3f) -> f32 {
    return add(add(a.x, a.y), a.z);
}

fn simplex3(at: Split, octave: Octave) -> f32 {
    let skewed = add3(scale3(at.fraction, 3.0), vec3(sum3(at.fraction)));
    let cells = whole3(skewed);
    let hashes = axis_hashes(at.cell * 3u + (at.cell.x + at.cell.y + at.cell.z) + bitcast<vec3u>(vec3i(cells)), octave);
    let within = sub3(skewed, cells);
    let offset = sub3(within, vec3(mul(sum3(within), 1.0 / 6.0)));

    // The middle corners lie a step along the largest fraction, and along all but the smallest.
    let order = within.xxy >= within.yzz;
    let beats_one = vec3(order.x, !order.x, !order.y);
    let beats_other = vec3(order.y, order.z, !order.z);
    var sum = bump3(hashes, offset, 0.0);
    sum = stepped_bump3(hashes, offset, beats_one & beats_other, 1.0 / 6.0, sum);
    sum = stepped_bump3(hashes, offset, beats_one | beats_other, 1.0 / 3.0, sum);
    return mul(bump3(hashes + PRIMES, sub3(offset, vec3(0.5)), sum), SIMPLEX3_SCALE);
}
