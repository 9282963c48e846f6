//! Perlin and simplex noise, and sums of their octaves.
//!
//! Both are gradient noise: a sum, over the lattice points near a position, of `weight(d) * dot(gradient, d)`, where d
//! is the offset from the point. They differ in their lattice and their weight.

use super::lattice::{CellPosition, hash, in_octave};
use crate::constants::THIRD;
use crate::noise::{Basis, Fold, Fractal, Octave, OctaveSettings};
use arrayvec::ArrayVec;
use glam::{DVec3, I64Vec3};
use std::f64::consts::SQRT_2;

/// The most lattice points that are summed for one position, which is two on each of 3D simplex noise's six lines.
const MAX_NEARBY_POINTS: usize = 12;

/// The sum of a fractal's octaves, at a position in cells of its first octave.
pub fn fractal(fractal: Fractal, settings: &OctaveSettings, position: &[f64]) -> f64 {
    let term = |octave: &Octave| {
        let noise = gradient_noise(fractal.basis, octave, position);
        let folded = match fractal.fold {
            Fold::None => noise,
            Fold::Ridged => 1.0 - 2.0 * noise.abs(),
            Fold::Billow => 2.0 * noise.abs() - 1.0,
        };
        folded * f64::from(octave.amplitude)
    };
    settings.of_fractal(fractal).iter().map(term).sum()
}

/// One octave of noise, from -1 to 1.
fn gradient_noise(basis: Basis, octave: &Octave, position: &[f64]) -> f64 {
    let dimensions = position.len();
    let CellPosition { cell, fraction } = in_octave(position, octave);
    let term = |point: &NearbyPoint| {
        let hash = hash(cell * indices_per_cell(basis) + point.indices, dimensions, octave);
        weight(basis, point.offset) * gradient(hash, dimensions).dot(point.offset)
    };
    let sum: f64 = nearby_points(basis, fraction).iter().map(term).sum();
    sum * f64::from(basis.scale())
}

/// A lattice point's gradient: one of 8 directions in 2D, or the middle of one of a cube's 12 edges in 3D.
fn gradient(hash: u32, dimensions: usize) -> DVec3 {
    // The top two bits are signs, and the rest choose the axes.
    let [a, b] = [31, 30].map(|bit| if hash >> bit & 1 == 1 { -1.0 } else { 1.0 });
    let pick = (hash << 2) as i32;
    if dimensions == 2 {
        let long_leg = 1.0 + SQRT_2;
        if pick < 0 { DVec3::new(a, b * long_leg, 0.0) } else { DVec3::new(a * long_leg, b, 0.0) }
    } else if pick < -THIRD {
        DVec3::new(0.0, a, b)
    } else if pick > THIRD {
        DVec3::new(a, b, 0.0)
    } else {
        DVec3::new(a, 0.0, b)
    }
}

/// How much a lattice point counts at an offset from it.
fn weight(basis: Basis, offset: DVec3) -> f64 {
    let fade = |t: f64| t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let radial_falloff = |radius_squared: f64| {
        let inside = (radius_squared - offset.length_squared()).max(0.0);
        inside * inside * inside
    };
    match basis {
        Basis::Perlin2 | Basis::Perlin3 => offset.abs().map(|t| 1.0 - fade(t)).element_product(),
        Basis::Simplex2 => radial_falloff(0.75),
        Basis::Simplex3 => radial_falloff(0.5),
    }
}

/// How much a lattice point's indices grow from one cell to the next, on each axis.
fn indices_per_cell(basis: Basis) -> I64Vec3 {
    match basis {
        Basis::Perlin2 | Basis::Perlin3 => I64Vec3::ONE,
        Basis::Simplex2 => I64Vec3::new(2, 1, 1),
        Basis::Simplex3 => I64Vec3::new(2, 1, 6),
    }
}

/// A lattice point whose weight at some position may be more than 0.
struct NearbyPoint {
    /// The point's indices, counted from those of the position's cell.
    indices: I64Vec3,
    /// The offset from the point to the position, with the lattice's stretch undone.
    offset: DVec3,
}

/// The lattice points near a position, which lies at `fraction` within its cell.
///
/// Every lattice is made of lines parallel to y, with one point in each cell. A line's *phase* is how far its points
/// lie below whole values of y. Each line that is near enough gives two points: one below the position, and one above.
fn nearby_points(basis: Basis, fraction: DVec3) -> ArrayVec<NearbyPoint, MAX_NEARBY_POINTS> {
    let mut points = ArrayVec::new();
    let mut add_line = |line: DVec3, phase: f64| {
        let below = (fraction.y + phase).floor();
        for y_index in [0.0, 1.0].map(|side| below + side) {
            let indices = (line.with_y(y_index) * indices_per_cell(basis).as_dvec3()).round().as_i64vec3();
            let offset = (fraction - line.with_y(y_index - phase)) / DVec3::from(basis.stretch());
            points.push(NearbyPoint { indices, offset });
        }
    };
    // A line repeats in every cell, and only the nearest repetition can reach the position.
    let nearest_repetition = |line: DVec3| (fraction - line).round() + line;

    match basis {
        Basis::Perlin2 => {
            for line in [DVec3::ZERO, DVec3::X] {
                add_line(line, 0.0);
            }
        }
        Basis::Perlin3 => {
            for line in [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::X + DVec3::Z] {
                add_line(line, 0.0);
            }
        }
        Basis::Simplex2 => {
            for phase in [0.0, 0.5] {
                add_line(nearest_repetition(DVec3::new(0.5 - phase, 0.0, 0.0)), phase);
            }
        }
        Basis::Simplex3 => {
            for phase in [0.0, 1.0 / 3.0, 2.0 / 3.0] {
                for x in [0.0, 0.5] {
                    add_line(nearest_repetition(DVec3::new(x, 0.0, x - phase)), phase);
                }
            }
        }
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    /// The largest result of a linear `measure` of the noise at a position, over all choices of gradients.
    ///
    /// `measure` gets one lattice point's term, as a function of a shift of the position. Each point's gradient is
    /// free, so the worst case is the sum of each point's worst.
    fn worst_case(basis: Basis, position: DVec3, measure: impl Fn(&dyn Fn(DVec3) -> f64) -> f64) -> f64 {
        let within_cell = position.min(DVec3::splat(1.0 - 1e-9));
        let mut sum = 0.0;
        for NearbyPoint { offset, .. } in nearby_points(basis, within_cell) {
            let mut worst = f64::MIN;
            // These hashes give every gradient.
            for top_bits in 0..16u32 {
                let gradient = gradient(top_bits << 28 | 1 << 27, basis.dimensions());
                let term = |shift: DVec3| weight(basis, offset + shift) * gradient.dot(offset + shift);
                worst = worst.max(measure(&term));
            }
            sum += worst;
        }
        sum * f64::from(basis.scale())
    }

    /// Maximises a function of a position in the cell and a direction, by hill climbing from many starts.
    fn maximize(dimensions: usize, objective: impl Fn(DVec3, DVec3) -> f64) -> f64 {
        let mut random = Rng::with_seed(1);
        let cell_size = DVec3::new(1.0, 1.0, f64::from(dimensions == 3));
        let mut random_offset = || (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * cell_size;

        let mut maximum = f64::MIN;
        for _ in 0..96 {
            let mut best = f64::MIN;
            let mut best_position = 0.5 * cell_size;
            let mut best_direction = DVec3::X;
            for round in 0..600 {
                let step_size = 2.0 * 0.985f64.powi(round);
                let position = (best_position + step_size * random_offset()).clamp(DVec3::ZERO, cell_size);
                let direction = (best_direction + step_size * random_offset()).normalize();
                let value = objective(position, direction);
                if value > best {
                    best = value;
                    best_position = position;
                    best_direction = direction;
                }
            }
            maximum = maximum.max(best);
        }
        maximum
    }

    #[test]
    fn the_worst_gradients_just_reach_the_stated_bounds() {
        for basis in [Basis::Perlin2, Basis::Perlin3, Basis::Simplex2, Basis::Simplex3] {
            let worst_value = |position, _| worst_case(basis, position, |term| term(DVec3::ZERO));
            let worst_slope = |position, direction: DVec3| {
                worst_case(basis, position, |term| (term(direction * 1e-6) - term(direction * -1e-6)) / 2e-6)
            };

            let value = maximize(basis.dimensions(), worst_value);
            let slope = maximize(basis.dimensions(), worst_slope);

            assert!((0.998..1.0).contains(&value), "{basis:?} reaches {value}");
            assert!((0.99..1.0).contains(&(slope / basis.slope())), "{basis:?} has the slope {slope}");
        }
    }
}
