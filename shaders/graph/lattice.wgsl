// What every noise shares: positions in a lattice, the hashes of its points, and the gradients that they pick.
//
// There is no permutation table. Each axis's index is hashed alone, by `axis_hashes`. A lattice point's hash is the xor
// of those, scrambled by `mix_bits`, so neighbouring points share most of the work.
//
// The twin is `src/noise/lattice.rs`. All the noise shaders do their twins' float operations in the same order, which
// exact mode depends on.

// One lattice of a noise, at one frequency, laid out as `Octave` in `src/noise/octave.rs`.
// A position in cells of the first octave lies at position * multiplier + shift in this octave's cells.
struct Octave {
    // A random fraction of a cell on each axis, so that whole positions do not fall on lattice points.
    shift: vec3f,
    // The octave's weight in a fractal sum.
    amplitude: f32,
    // A random number that is added to each axis's hash.
    salt: vec3u,
    // The multiplier's whole part.
    whole: u32,
    // The multiplier's fractional part, in 65,536ths.
    part: u32,
    // The octave's frequency, relative to the first octave's.
    multiplier: f32,
    // The number of its own cells after which the octave repeats, or 0 if it does not.
    period: u32,
    // The Lipschitz constant of the octave's value.
    slope: f32,
}

// The octaves of all the graph's noises, one noise after the other.
@group(0) @binding(2) var<uniform> octaves: array<Octave, OCTAVE_COUNT>;

// The number of cells after which an index wraps round: 2^32.
const CELL_INDEX_RANGE = 4294967296.0;
// The largest f32 that fits an i32.
const MAX_CELL_INDEX = 2147483520.0;

// A position in cells: cell + fraction. It is as precise far from the origin as near it. 2D noise reads x and y.
struct CellPosition {
    // The cell's indices, as the bits of i32.
    cell: vec3u,
    fraction: vec3f,
}

// Converts a whole number of cells, of any size, to an index modulo 2^32.
fn wrapping_index(cells: f32) -> u32 {
    let wraps = whole(mad(cells, 1.0 / CELL_INDEX_RANGE, 0.5));
    let wrapped = mad(wraps, -CELL_INDEX_RANGE, cells);
    // Devices differ in how they convert a float that is out of range.
    return bitcast<u32>(i32(clamp(wrapped, -MAX_CELL_INDEX, MAX_CELL_INDEX)));
}

// What is left of the double-float high + low without the whole number nearest to `high`.
// The barrier stops a driver from adding `low` to `high` first, which would round it away.
fn cell_remainder(high: f32, low: f32) -> f32 {
    let high_cells = whole(add(high, 0.5));
    return sanitize(add(fp_barrier(sub(high, high_cells)), low));
}

// The whole number nearest to the double-float high + low, as a cell's index.
fn cell_of(high: f32, low: f32) -> u32 {
    let high_cells = whole(add(high, 0.5));
    // Far from the origin, the low part holds whole cells too.
    let remainder = cell_remainder(high, low);
    let low_cells = whole(add(remainder, 0.5));
    return wrapping_index(high_cells) + wrapping_index(low_cells);
}

// The fraction, from -0.5 to 0.5, that goes with `cell_of`.
fn fraction_of(high: f32, low: f32) -> f32 {
    let remainder = cell_remainder(high, low);
    let low_cells = whole(add(remainder, 0.5));
    return sub(remainder, low_cells);
}

// Takes the cell modulo the period of the noise that starts at `first_octave`, which must repeat.
fn repeated(position: CellPosition, first_octave: u32) -> CellPosition {
    let period = octaves[first_octave].period / max(octaves[first_octave].whole, 1u);
    // Some drivers get `%` of a negative number wrong, so a negative index n is mirrored to -1 - n, and back after.
    let is_negative = position.cell >= vec3(SIGN_BIT);
    let mirrored = select(position.cell, ~position.cell, is_negative);
    let remainder = mirrored % period;
    let cell = select(remainder, period - 1u - remainder, is_negative);
    return CellPosition(cell, position.fraction);
}

// A position in an octave's lattice: the cell that holds it, and a fraction from 0 to 1.
// The cell is multiplied in 16.16 fixed point, so that a large index costs the fraction no precision.
fn in_octave(position: CellPosition, octave: Octave) -> CellPosition {
    var cell = position.cell * octave.whole;
    var fraction = add3(scale3(position.fraction, octave.multiplier), octave.shift);
    if octave.part != 0u {
        // cell * part could take 48 bits, so each half of the cell is multiplied alone.
        let low_product = (position.cell & vec3(0xffffu)) * octave.part;
        let high_half = bitcast<vec3u>(bitcast<vec3i>(position.cell) >> vec3(16u));
        cell += high_half * octave.part + (low_product >> vec3(16u));
        fraction = add3(scale3(vec3f(low_product & vec3(0xffffu)), 1.0 / 65536.0), fraction);
    }
    let carry = whole3(fraction);
    return CellPosition(cell + bitcast<vec3u>(vec3i(carry)), sub3(fraction, carry));
}

// Moves each index by one period towards the range from 0 up to `period`, if it lies outside. A period of 0 changes
// nothing.
fn wrap(cell: vec3u, period: u32) -> vec3u {
    let is_negative = cell >= vec3(SIGN_BIT);
    let raised = select(cell, cell + period, is_negative);
    return select(raised, raised - period, raised >= vec3(period));
}

// Each axis's part of a lattice point's hash.
fn axis_hashes(index: vec3u, octave: Octave) -> vec3u {
    return index * PRIMES + octave.salt;
}

// The axis hashes of a cell's near sides, at its own indices, and of its far sides, at the next.
fn side_hashes(cell: vec3u, octave: Octave) -> array<vec3u, 2> {
    if octave.period == 0u {
        // An axis hash is linear in the index, which saves a multiplication.
        let near_hashes = axis_hashes(cell, octave);
        return array(near_hashes, near_hashes + PRIMES);
    }
    let near = wrap(cell, octave.period);
    let far = wrap(near + 1u, octave.period);
    return array(axis_hashes(near, octave), axis_hashes(far, octave));
}

// One round of an xorshift-multiply hash, with one of `MIXERS`. The result's top bits are the best mixed.
fn mix_bits(bits: u32, mixer: u32) -> u32 {
    return (bits ^ (bits >> 15u)) * mixer;
}

// One of 1024 numbers that are evenly spread from -0.5 to 0.5, picked by the lowest ten of `bits`.
fn centered_draw(bits: u32) -> f32 {
    return mad(f32(bits & 1023u), 1.0 / 1024.0, -511.5 / 1024.0);
}

// A lattice point's gradient in 2D: one of eight, 45 degrees apart. `point_hash` is the xor of its axis hashes.
// The mixed hash's top two bits are the signs, and the third says which component is the long one.
fn gradient2(point_hash: u32) -> vec2f {
    let hash = mix_bits(point_hash, MIXERS[0]);
    let is_steep = (hash << 2u) >= SIGN_BIT;
    let x = select(LONG_LEG, 1.0, is_steep);
    let y = select(1.0, LONG_LEG, is_steep);
    return vec2(flip_sign(x, hash), flip_sign(y, hash << 1u));
}

// A lattice point's gradient in 3D, multiplied by a factor on each axis. `point_hash` is the xor of its axis hashes.
// The result is the sum of the x and z terms, and then the y term.
//
// The gradient is one of the twelve that point at a cube's edges, as in Perlin's improved noise. One component is 0 and
// two are 1 or -1, so choosing factors and flipping their signs does the multiplication. The mixed hash's top two bits
// are the signs, and the rest pick the axis that is 0.
fn scaled_gradient3(point_hash: u32, factors: vec3f) -> vec2f {
    let hash = mix_bits(point_hash, MIXERS[0]);
    let pick = bitcast<i32>(hash << 2u);
    let lacks_x = pick < -THIRD;
    let lacks_z = pick > THIRD;

    // The two terms are x and z, unless y stands in for the one that is lacking.
    let first = flip_sign(select(factors.x, factors.y, lacks_x), hash);
    let second = flip_sign(select(factors.z, factors.y, lacks_z), hash << 1u);
    let xz_terms = add(select(first, 0.0, lacks_x), select(second, 0.0, lacks_z));
    let y_term = select(select(0.0, second, lacks_z), first, lacks_x);
    return vec2(xz_terms, y_term);
}
