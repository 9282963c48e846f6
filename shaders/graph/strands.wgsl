// Perlin and simplex noise. The twin is `src/noise/strand.rs`, which has a drawing.
//
// The CPU shares work between samples that differ only in y, the noise's second axis. That decides the order of the
// arithmetic, and these functions keep it in order to give the same bits.
//
// The lattice is seen as one or more strands. A strand is a stack of layers of lattice points, one cell apart along y,
// and a sample reads the layer on each side of it. The dot products of a layer's gradients add up to a linear function
// of y.
//
// - Perlin noise has one strand. A layer gives the two or four corners of the sample's cell that lie in it.
// - Simplex noise sums a radial bump around each lattice point. Its points stand in lines along y, and those of one
//   strand are level with each other. There are two strands in 2D and three in 3D. Only a strand's nearest line is
//   within a bump's radius, so a layer gives one point.
//
// Every position here is in an octave's lattice, as `in_octave` gives it.

// What a layer, or one of its points, gives a sample.
struct Layer {
    // The value at the sample's x and z, in the layer itself.
    value: f32,
    // The value's slope along y.
    slope: f32,
}

fn add_layers(a: Layer, b: Layer) -> Layer {
    return Layer(add(a.value, b.value), add(a.slope, b.slope));
}

// What one lattice point in 2D adds to its layer. `factors` multiply the axes of its gradient.
fn point_in_layer2(point_hash: u32, factors: vec2f) -> Layer {
    let gradient = gradient2(point_hash);
    return Layer(mul(gradient.x, factors.x), mul(gradient.y, factors.y));
}

// What one lattice point in 3D adds to its layer. `factors` multiply the axes of its gradient.
fn point_in_layer3(point_hash: u32, factors: vec3f) -> Layer {
    let terms = scaled_gradient3(point_hash, factors);
    return Layer(terms[0], terms[1]);
}

// Perlin noise.

// One side of a sample's cell on x or z.
struct CellSide {
    // The axis hash of its index.
    hash: u32,
    // How much it counts: 1 on the side itself, fading to 0 on the opposite one.
    weight: f32,
    // The weight times the sample's offset from the side.
    weighted_offset: f32,
}

// Perlin's quintic fade, 6t^5 - 15t^4 + 10t^3.
// It is expanded about t = 0.5, so that no result is small enough to underflow in a later product.
fn fade(t: f32) -> f32 {
    let centred = sub(t, 0.5);
    let square = mul(centred, centred);
    return mad(centred, mad(square, mad(square, 6.0, -5.0), 1.875), 0.5);
}

// The near and the far side on one axis.
fn both_cell_sides(near_hash: u32, far_hash: u32, fraction: f32) -> array<CellSide, 2> {
    let far_weight = fade(fraction);
    let near_weight = sub(1.0, far_weight);
    let near = CellSide(near_hash, near_weight, mul(near_weight, fraction));
    let far = CellSide(far_hash, far_weight, mul(far_weight, sub(fraction, 1.0)));
    return array(near, far);
}

// Multiplies a side's weight. The sides on x carry the noise's scale.
fn scaled_cell_side(side: CellSide, scale: f32) -> CellSide {
    return CellSide(side.hash, mul(side.weight, scale), mul(side.weighted_offset, scale));
}

// Perlin noise at a fraction `t` of a cell past the near layer. It fades from one layer's linear function to the
// other's.
fn blend_layers(near: Layer, far: Layer, t: f32) -> f32 {
    let slope_difference = sub(far.slope, near.slope);
    let difference_at_near = sub(sub(far.value, far.slope), near.value);
    let difference = mad(slope_difference, t, difference_at_near);
    let far_weight = fade(t);
    let from_near = mad(near.slope, t, near.value);
    return mad(difference, far_weight, from_near);
}

fn perlin2_corner(layer_hash: u32, x: CellSide) -> Layer {
    return point_in_layer2(x.hash ^ layer_hash, vec2(x.weighted_offset, x.weight));
}

fn perlin2_layer(layer_hash: u32, left: CellSide, right: CellSide) -> Layer {
    return add_layers(perlin2_corner(layer_hash, left), perlin2_corner(layer_hash, right));
}

fn perlin2(position: CellPosition, octave: Octave) -> f32 {
    let hashes = side_hashes(position.cell, octave);
    let x_sides = both_cell_sides(hashes[0].x, hashes[1].x, position.fraction.x);
    let left = scaled_cell_side(x_sides[0], PERLIN2_SCALE);
    let right = scaled_cell_side(x_sides[1], PERLIN2_SCALE);

    let near = perlin2_layer(hashes[0].y, left, right);
    let far = perlin2_layer(hashes[1].y, left, right);
    return blend_layers(near, far, position.fraction.y);
}

fn perlin3_corner(layer_hash: u32, x: CellSide, z: CellSide) -> Layer {
    let factors = vec3(mul(x.weighted_offset, z.weight), mul(x.weight, z.weight), mul(x.weight, z.weighted_offset));
    return point_in_layer3(x.hash ^ z.hash ^ layer_hash, factors);
}

fn perlin3_layer(layer_hash: u32, left: CellSide, right: CellSide, front: CellSide, back: CellSide) -> Layer {
    var layer = perlin3_corner(layer_hash, left, front);
    layer = add_layers(layer, perlin3_corner(layer_hash, right, front));
    layer = add_layers(layer, perlin3_corner(layer_hash, left, back));
    return add_layers(layer, perlin3_corner(layer_hash, right, back));
}

fn perlin3(position: CellPosition, octave: Octave) -> f32 {
    let hashes = side_hashes(position.cell, octave);
    let x_sides = both_cell_sides(hashes[0].x, hashes[1].x, position.fraction.x);
    let left = scaled_cell_side(x_sides[0], PERLIN3_SCALE);
    let right = scaled_cell_side(x_sides[1], PERLIN3_SCALE);
    let z_sides = both_cell_sides(hashes[0].z, hashes[1].z, position.fraction.z);
    let front = z_sides[0];
    let back = z_sides[1];

    let near = perlin3_layer(hashes[0].y, left, right, front, back);
    let far = perlin3_layer(hashes[1].y, left, right, front, back);
    return blend_layers(near, far, position.fraction.y);
}

// Simplex noise.

// Moves a position by `phase` cells on every axis, and keeps its fractions from 0 to 1.
fn shifted(position: CellPosition, phase: f32) -> CellPosition {
    let fraction = add3(position.fraction, vec3(phase));
    let carry = whole3(fraction);
    return CellPosition(position.cell + bitcast<vec3u>(vec3i(carry)), sub3(fraction, carry));
}

// Adds the bump of one lattice point: max(radius^2 - distance^2, 0)^3 times its gradient's dot product.
// `peak_falloff` is the squared radius less the squared distance to the point's line, and `offset` is along the line.
fn with_bump(sum: f32, layer: Layer, peak_falloff: f32, offset: f32) -> f32 {
    let falloff = max(sub(peak_falloff, mul(offset, offset)), 0.0);
    let dot_product = mad(layer.slope, offset, layer.value);
    return mad(mul(falloff, falloff), mul(falloff, dot_product), sum);
}

// Adds one strand of the triangular lattice, which is set back by `phase` cells on both axes.
fn with_simplex2_strand(sum: f32, unshifted: CellPosition, strand: u32, phase: f32, octave: Octave) -> f32 {
    var position = unshifted;
    if strand > 0u {
        position = shifted(unshifted, phase);
    }

    // The nearest line is in the middle of the cell. Indices on x count half cells.
    let x_index = 2u * position.cell.x + 1u - strand;
    let hashes = axis_hashes(vec3(x_index, position.cell.yz), octave);
    let dx = mul(sub(position.fraction.x, 0.5), SIMPLEX2_CELL.x);
    let factors = vec2(mul(dx, SIMPLEX2_SCALE), SIMPLEX2_SCALE);
    // A bump's squared radius is 0.75.
    let peak_falloff = sub(0.75, mul(dx, dx));

    // The layers are 1 apart, so offsets along y need no scaling.
    let near = point_in_layer2(hashes.x ^ hashes.y, factors);
    let near_offset = position.fraction.y;
    let with_near = with_bump(sum, near, peak_falloff, near_offset);
    let far = point_in_layer2(hashes.x ^ (hashes.y + PRIMES.y), factors);
    let far_offset = sub(position.fraction.y, 1.0);
    return with_bump(with_near, far, peak_falloff, far_offset);
}

fn simplex2(position: CellPosition, octave: Octave) -> f32 {
    let first_strand = with_simplex2_strand(0.0, position, 0u, 0.0, octave);
    return with_simplex2_strand(first_strand, position, 1u, 0.5, octave);
}

// Adds one strand of the body-centred cubic lattice, which is set back by `phase` cells on y and z.
fn with_simplex3_strand(sum: f32, unshifted: CellPosition, strand: u32, phase: f32, octave: Octave) -> f32 {
    var position = unshifted;
    if strand > 0u {
        let moved = shifted(unshifted, phase);
        position = CellPosition(vec3(unshifted.cell.x, moved.cell.yz), vec3(unshifted.fraction.x, moved.fraction.yz));
    }

    // The strand's lines stand at the middle and the corners of the cell. The cell is sqrt(3) times as long in z as in
    // x, so this tests which side of the bisector the sample is on. Only x and z of these vectors are used.
    let middle_offset = sub3(position.fraction, vec3(0.5));
    let is_corner_nearer = mad(abs(middle_offset.z), 3.0, abs(middle_offset.x)) > 1.0;
    let is_past_middle = position.fraction >= vec3(0.5);
    let corner_offset = select(position.fraction, sub3(position.fraction, vec3(1.0)), is_past_middle);
    let line_offset = select(middle_offset, corner_offset, is_corner_nearer);
    // In half cells, the middle is at 1 and the corners at 0 and 2.
    let line_index = 2u * position.cell + select(vec3(1u), 2u * vec3u(is_past_middle), is_corner_nearer);
    // Indices on z count sixths of a cell, and each strand is set back by two of them.
    let z_index = 3u * line_index.z - 2u * strand;
    let hashes = axis_hashes(vec3(line_index.x, position.cell.y, z_index), octave);

    let dx = mul(line_offset.x, SIMPLEX3_CELL.x);
    let dz = mul(line_offset.z, SIMPLEX3_CELL.z);
    let factors = vec3(mul(dx, SIMPLEX3_SCALE), SIMPLEX3_SCALE, mul(dz, SIMPLEX3_SCALE));
    // A bump's squared radius is 0.5. A test of `compare` injects a fault by replacing the text of this number.
    let peak_falloff = sub(0.5, mad(dx, dx, mul(dz, dz)));

    let near = point_in_layer3(hashes.x ^ hashes.z ^ hashes.y, factors);
    let far = point_in_layer3(hashes.x ^ hashes.z ^ (hashes.y + PRIMES.y), factors);
    let near_offset = mul(position.fraction.y, SIMPLEX3_CELL.y);
    let with_near = with_bump(sum, near, peak_falloff, near_offset);
    let far_offset = mul(sub(position.fraction.y, 1.0), SIMPLEX3_CELL.y);
    return with_bump(with_near, far, peak_falloff, far_offset);
}

fn simplex3(position: CellPosition, octave: Octave) -> f32 {
    var noise = with_simplex3_strand(0.0, position, 0u, 0.0, octave);
    noise = with_simplex3_strand(noise, position, 1u, 1.0 / 3.0, octave);
    return with_simplex3_strand(noise, position, 2u, 2.0 / 3.0, octave);
}
