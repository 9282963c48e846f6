//! Finds the top surface of a density in one column, by a scan from the top and then bisection.

/// The height at which a column first meets the ground, going down through `heights`.
///
/// It is the first of them if that is in the ground already, and the last if none is.
pub fn top_surface(heights: &[f64], mut density_at: impl FnMut(f64) -> f64) -> f64 {
    let Some(first_in_ground) = heights.iter().position(|&y| density_at(y) < 0.0) else {
        return heights[heights.len() - 1];
    };
    let mut ground = heights[first_in_ground];
    let mut air = heights[first_in_ground.saturating_sub(1)];
    for _ in 0..f32::MANTISSA_DIGITS {
        let middle = ground.midpoint(air);
        if density_at(middle) < 0.0 {
            ground = middle;
        } else {
            air = middle;
        }
    }
    air
}
