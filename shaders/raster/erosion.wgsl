// The functions that erosion's stencils share. The twins are in `src/raster/erosion/`.

// Land keeps at least this share of its input's height above the sea, so that the coast stays.
const COAST_SHARE = 0.02f;
const QUARTERS_PER_UNIT = 4.0f;
// No ground in working units reaches this far from 0.
const MAX_HEIGHT = 2097152.0f;
// What is added to a number of quarters, so that it is never negative.
const BIAS = u32(MAX_HEIGHT * QUARTERS_PER_UNIT);

// The least height that ground may be worn down to.
fn lowest_ground(input: f32, sea_level: f32) -> f32 {
    return mad(max(sub(input, sea_level), 0.0), COAST_SHARE, sea_level);
}

// A height, rounded down to a number of quarters.
fn quarters(height: f32) -> f32 {
    return whole(mul(clamp(height, -MAX_HEIGHT, MAX_HEIGHT), QUARTERS_PER_UNIT));
}

// Keeps an area within the range whose powers are normal floats.
fn clamp_area(area: f32) -> f32 {
    return clamp(area, 1.0 / 1024.0, 1e12);
}

// The share of arriving sediment that stays. It is all of it, except on ground that is nearly fixed.
fn takes_sediment(softness: f32) -> f32 {
    return min(mul(softness, 8.0), 1.0);
}
