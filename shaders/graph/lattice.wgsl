// Cells, their hashes and their gradients. The noise shaders repeat `src/noise/` operation for operation.

struct Octave {
    shift: vec3f,
    amplitude: f32,
    salt: vec3u,
    whole: u32,
    part: u32,
    multiplier: f32,
    period: u32,
    slope: f32,
}

@group(0) @binding(2) var<uniform> octaves: array<Octave, OCTAVE_COUNT>;

// A position in cells. 2D noise reads x and y.
struct CellPosition {
    cell: vec3u,
    fraction: vec3f,
}

// A whole float of any size, modulo 2^32.
fn low_bits(n: f32) -> u32 {
    let turns = whole(mad(n, 1.0 / 4294967296.0, 0.5));
    return bitcast<u32>(i32(clamp(mad(turns, -4294967296.0, n), -2147483520.0, 2147483520.0)));
}

fn beyond_high_cell(high: f32, low: f32) -> f32 {
    return sanitize(add(fp_barrier(sub(high, whole(add(high, 0.5)))), low));
}

fn cell_of(high: f32, low: f32) -> u32 {
    return low_bits(whole(add(high, 0.5))) + low_bits(whole(add(beyond_high_cell(high, low), 0.5)));
}

fn fraction_of(high: f32, low: f32) -> f32 {
    let rest = beyond_high_cell(high, low);
    return sub(rest, whole(add(rest, 0.5)));
}

// Brings the cells into the period. It divides unsigned numbers only, since drivers have been wrong about signed ones.
fn repeated(at: CellPosition, first_octave: u32) -> CellPosition {
    let period = octaves[first_octave].period / max(octaves[first_octave].whole, 1u);
    let is_negative = at.cell >= vec3(SIGN_BIT);
    let rest = select(at.cell, ~at.cell, is_negative) % period;
    return CellPosition(select(rest, period - 1u - rest, is_negative), at.fraction);
}

fn in_octave(at: CellPosition, octave: Octave) -> CellPosition {
    var cell = at.cell * octave.whole;
    var rest = add3(scale3(at.fraction, octave.multiplier), octave.shift);
    if octave.part != 0u {
        let low = (at.cell & vec3(0xffffu)) * octave.part;
        cell += bitcast<vec3u>(bitcast<vec3i>(at.cell) >> vec3(16u)) * octave.part + (low >> vec3(16u));
        rest = add3(scale3(vec3f(low & vec3(0xffffu)), 1.0 / 65536.0), rest);
    }
    let cells = whole3(rest);
    return CellPosition(cell + bitcast<vec3u>(vec3i(cells)), sub3(rest, cells));
}

// Brings cells that are at most one period out back into it. A period of 0 changes nothing.
fn wrap(cell: vec3u, period: u32) -> vec3u {
    let raised = select(cell, cell + period, cell >= vec3(SIGN_BIT));
    return select(raised, raised - period, raised >= vec3(period));
}

fn axis_hashes(cell: vec3u, octave: Octave) -> vec3u {
    return cell * PRIMES + octave.salt;
}

fn mix_bits(corner: u32, mixer: u32) -> u32 {
    return (corner ^ (corner >> 15u)) * mixer;
}

// One of eight evenly spread gradients.
fn gradient2(corner: u32) -> vec2f {
    let hash = mix_bits(corner, MIXERS.x);
    let legs = select(vec2(LONG_LEG, 1.0), vec2(1.0, LONG_LEG), (hash << 2u) >= SIGN_BIT);
    return vec2(flip(legs.x, hash), flip(legs.y, hash << 1u));
}

// One of the twelve gradients that point at a cube's edges, times a factor on each axis: x and z added up, and y.
fn gradient3(corner: u32, factors: vec3f) -> vec2f {
    let hash = mix_bits(corner, MIXERS.x);
    let lacks_x = bitcast<i32>(hash << 2u) < -THIRD;
    let lacks_z = bitcast<i32>(hash << 2u) > THIRD;
    let first = flip(select(factors.x, factors.y, lacks_x), hash);
    let second = flip(select(factors.z, factors.y, lacks_z), hash << 1u);
    let across = add(select(first, 0.0, lacks_x), select(second, 0.0, lacks_z));
    return vec2(across, select(select(0.0, second, lacks_z), first, lacks_x));
}
