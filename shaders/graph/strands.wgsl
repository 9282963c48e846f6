// Perlin and simplex noise, as strands of layers along the second axis. `src/noise/strand.rs` explains the form.

// The hashes of a cell's near and far sides.
fn side_hashes(cell: vec3u, octave: Octave) -> array<vec3u, 2> {
    if octave.period == 0u {
        let near = axis_hashes(cell, octave);
        return array(near, near + PRIMES);
    }
    let near = wrap(cell, octave.period);
    return array(axis_hashes(near, octave), axis_hashes(wrap(near + 1u, octave.period), octave));
}

fn fade(t: f32) -> f32 {
    let middle = sub(t, 0.5);
    let square = mul(middle, middle);
    return mad(middle, mad(square, mad(square, 6.0, -5.0), 1.875), 0.5);
}

// For the near side and then the far one: its weight, and its weight times the offset from it.
fn fades(t: f32) -> vec4f {
    let far = fade(t);
    let near = sub(1.0, far);
    return vec4(near, mul(near, t), far, mul(far, sub(t, 1.0)));
}

fn add2(a: vec2f, b: vec2f) -> vec2f { return vec2(add(a.x, b.x), add(a.y, b.y)); }
fn scale4(a: vec4f, b: f32) -> vec4f { return vec4(scale3(a.xyz, b), mul(a.w, b)); }

// A layer is the noise on it, and its slope along the strand.
fn corner2(corner: u32, factors: vec2f) -> vec2f {
    let gradient = gradient2(corner);
    return vec2(mul(gradient.x, factors.x), mul(gradient.y, factors.y));
}

fn between_layers(near: vec2f, far: vec2f, t: f32) -> f32 {
    let rise = mad(sub(far.y, near.y), t, sub(sub(far.x, far.y), near.x));
    return mad(rise, fade(t), mad(near.y, t, near.x));
}

fn perlin_row(corners: vec2u, x: vec4f) -> vec2f {
    return add2(corner2(corners.x, x.yx), corner2(corners.y, x.wz));
}

fn perlin2(at: CellPosition, octave: Octave) -> f32 {
    let sides = side_hashes(at.cell, octave);
    let corners = vec2(sides[0].x, sides[1].x);
    let x = scale4(fades(at.fraction.x), PERLIN2_SCALE);
    return between_layers(perlin_row(corners ^ sides[0].yy, x), perlin_row(corners ^ sides[1].yy, x), at.fraction.y);
}

fn perlin_corner(corner: u32, x: vec2f, z: vec2f) -> vec2f {
    return gradient3(corner, vec3(mul(x.y, z.x), mul(x.x, z.x), mul(x.x, z.y)));
}

fn perlin_plane(corners: vec4u, x: vec4f, z: vec4f) -> vec2f {
    let near = add2(perlin_corner(corners.x, x.xy, z.xy), perlin_corner(corners.y, x.zw, z.xy));
    return add2(add2(near, perlin_corner(corners.z, x.xy, z.zw)), perlin_corner(corners.w, x.zw, z.zw));
}

fn perlin3(at: CellPosition, octave: Octave) -> f32 {
    let sides = side_hashes(at.cell, octave);
    let corners = vec2(sides[0].x, sides[1].x).xyxy ^ vec4(sides[0].zz, sides[1].zz);
    let x = scale4(fades(at.fraction.x), PERLIN3_SCALE);
    let z = fades(at.fraction.z);
    let near = perlin_plane(corners ^ sides[0].yyyy, x, z);
    return between_layers(near, perlin_plane(corners ^ sides[1].yyyy, x, z), at.fraction.y);
}

// A position moved by parts of a cell.
fn shifted(at: CellPosition, by: vec3f) -> CellPosition {
    let moved = add3(at.fraction, by);
    let cells = whole3(moved);
    return CellPosition(at.cell + bitcast<vec3u>(vec3i(cells)), sub3(moved, cells));
}

// `room` is what the way across leaves of the bump's squared radius.
fn with_bump(sum: f32, layer: vec2f, room: f32, along: f32) -> f32 {
    let falloff = max(sub(room, mul(along, along)), 0.0);
    return mad(mul(falloff, falloff), mul(falloff, mad(layer.y, along, layer.x)), sum);
}

fn with_strand2(sum: f32, position: CellPosition, strand: u32, octave: Octave) -> f32 {
    var at = position;
    if strand > 0u {
        at = shifted(at, vec3(0.5));
    }
    let hashes = axis_hashes(vec3(2u * at.cell.x + 1u - strand, at.cell.yz), octave);
    let x = mul(sub(at.fraction.x, 0.5), SIMPLEX2_CELL.x);
    let factors = vec2(mul(x, SIMPLEX2_SCALE), SIMPLEX2_SCALE);
    let room = sub(0.75, mul(x, x));
    let near = with_bump(sum, corner2(hashes.x ^ hashes.y, factors), room, at.fraction.y);
    return with_bump(near, corner2(hashes.x ^ (hashes.y + PRIMES.y), factors), room, sub(at.fraction.y, 1.0));
}

fn simplex2(at: CellPosition, octave: Octave) -> f32 {
    return with_strand2(with_strand2(0.0, at, 0u, octave), at, 1u, octave);
}

fn with_strand3(sum: f32, position: CellPosition, strand: u32, phase: f32, octave: Octave) -> f32 {
    var at = position;
    if strand > 0u {
        let moved = shifted(at, vec3(phase));
        at = CellPosition(vec3(at.cell.x, moved.cell.yz), vec3(at.fraction.x, moved.fraction.yz));
    }
    // Lines of one kind stand at the corners and the middles of the cells.
    let from_middle = sub3(at.fraction, vec3(0.5));
    let is_corner = mad(abs(from_middle.z), 3.0, abs(from_middle.x)) > 1.0;
    let is_late = at.fraction >= vec3(0.5);
    let offset = select(from_middle, select(at.fraction, sub3(at.fraction, vec3(1.0)), is_late), is_corner);
    let line = 2u * at.cell + select(vec3(1u), 2u * vec3u(is_late), is_corner);
    let hashes = axis_hashes(vec3(line.x, at.cell.y, 3u * line.z - 2u * strand), octave);

    let x = mul(offset.x, SIMPLEX3_CELL.x);
    let z = mul(offset.z, SIMPLEX3_CELL.z);
    let factors = vec3(mul(x, SIMPLEX3_SCALE), SIMPLEX3_SCALE, mul(z, SIMPLEX3_SCALE));
    let room = sub(0.5, mad(x, x, mul(z, z)));
    let near = gradient3(hashes.x ^ hashes.z ^ hashes.y, factors);
    let far = gradient3(hashes.x ^ hashes.z ^ (hashes.y + PRIMES.y), factors);
    let with_near = with_bump(sum, near, room, mul(at.fraction.y, SIMPLEX3_CELL.y));
    return with_bump(with_near, far, room, mul(sub(at.fraction.y, 1.0), SIMPLEX3_CELL.y));
}

fn simplex3(at: CellPosition, octave: Octave) -> f32 {
    let two = with_strand3(with_strand3(0.0, at, 0u, 0.0, octave), at, 1u, 1.0 / 3.0, octave);
    return with_strand3(two, at, 2u, 2.0 / 3.0, octave);
}
