// Gradients on a square lattice, blended with the quintic fade.

fn fade(t: f32) -> f32 {
    let middle = sub(t, 0.5);
    let square = mul(middle, middle);
    return mad(middle, mad(square, mad(square, 6.0, -5.0), 1.875), 0.5);
}

fn lerp(a: f32, b: f32, t: f32) -> f32 {
    return mad(sub(b, a), t, a);
}

// The hashes of a cell's near and far sides.
fn side_hashes(cell: vec3u, octave: Octave) -> array<vec3u, 2> {
    if octave.period == 0u {
        let near = axis_hashes(cell, octave);
        return array(near, near + PRIMES);
    }
    let near = wrap(cell, octave.period);
    return array(axis_hashes(near, octave), axis_hashes(wrap(near + 1u, octave.period), octave));
}

// For the near side and then the far one: its weight, and its weight times the offset from it.
fn side_weights(t: f32) -> vec4f {
    let far = fade(t);
    let near = sub(1.0, far);
    return vec4(near, mul(near, t), far, mul(far, sub(t, 1.0)));
}

// The noise on a lattice row, and its slope across that row.
fn on_row(corners: vec2u, weights: vec4f) -> vec2f {
    let near = gradient2(corners.x);
    let far = gradient2(corners.y);
    let value = mad(near.x, weights.y, mul(far.x, weights.w));
    return vec2(mul(value, PERLIN2_SCALE), mul(mad(near.y, weights.x, mul(far.y, weights.z)), PERLIN2_SCALE));
}

fn perlin2(at: Split, octave: Octave) -> f32 {
    let sides = side_hashes(at.cell, octave);
    let columns = vec2(sides[0].x, sides[1].x);
    let along = side_weights(at.fraction.x);
    let near = on_row(columns ^ sides[0].yy, along);
    let far = on_row(columns ^ sides[1].yy, along);
    let across = side_weights(at.fraction.y);
    return mad(near.x, across.x, mad(near.y, across.y, mad(far.x, across.z, mul(far.y, across.w))));
}

fn on_edge(corners: vec2u, offset: vec3f, t: f32) -> f32 {
    return lerp(slope3(corners.x, offset), slope3(corners.y, vec3(sub(offset.x, 1.0), offset.yz)), t);
}

// The corners are those at the near y, and then those at the far one.
fn on_face(corners: vec4u, offset: vec3f, t: vec2f) -> f32 {
    let far = vec3(offset.x, sub(offset.y, 1.0), offset.z);
    return lerp(on_edge(corners.xy, offset, t.x), on_edge(corners.zw, far, t.x), t.y);
}

fn perlin3(at: Split, octave: Octave) -> f32 {
    let sides = side_hashes(at.cell, octave);
    let corners = vec2(sides[0].x, sides[1].x).xyxy ^ vec4(sides[0].yy, sides[1].yy);
    let t = vec2(fade(at.fraction.x), fade(at.fraction.y));
    let near = on_face(corners ^ sides[0].zzzz, at.fraction, t);
    let far = on_face(corners ^ sides[1].zzzz, vec3(at.fraction.xy, sub(at.fraction.z, 1.0)), t);
    return mul(lerp(near, far, fade(at.fraction.z)), PERLIN3_SCALE);
}
