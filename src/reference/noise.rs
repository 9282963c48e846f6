//! Noise as `docs/noise.md` defines it. It shares its constants and seeds with the fast kernels, and no arithmetic.

use crate::constants::{MIXERS, PRIMES, THIRD};
use crate::noise::{Basis, Fold, Fractal, Measure, Octave, Octaves};
use glam::{DVec3, I64Vec3};

pub fn fractal(fractal: Fractal, octaves: &Octaves, position: &[f64]) -> f64 {
    let term = |octave: &Octave| {
        let at = in_octave(position, octave);
        let raw = match fractal.basis {
            Basis::Perlin2 | Basis::Perlin3 => perlin(at, position.len(), octave),
            Basis::Simplex2 => simplex2(at, octave),
            Basis::Simplex3 => simplex3(at, octave),
        };
        let value = raw * f64::from(fractal.basis.scale());
        let folded = match fractal.fold {
            Fold::None => value,
            Fold::Ridged => 1.0 - 2.0 * value.abs(),
            Fold::Billow => 2.0 * value.abs() - 1.0,
        };
        folded * f64::from(octave.amplitude)
    };
    octaves.of_fractal(fractal).iter().map(term).sum()
}

/// A cell, and a place in it.
type Place = (I64Vec3, DVec3);

fn in_octave(position: &[f64], octave: &Octave) -> Place {
    let multiplier = f64::from(octave.whole) + f64::from(octave.part) / 65_536.0;
    let (mut cell, mut fraction) = (I64Vec3::ZERO, DVec3::ZERO);
    for (axis, &along) in position.iter().enumerate() {
        let turn = 2f64.powi(32);
        let wrapped = along - turn * (along / turn).round();
        let scaled = wrapped * multiplier + f64::from(octave.shift[axis]);
        fraction[axis] = scaled - scaled.floor();
        cell[axis] = match octave.period {
            0 => scaled.floor().rem_euclid(turn) as i64,
            period => scaled.floor().rem_euclid(period.into()) as i64,
        };
    }
    (cell, fraction)
}

fn mix(bits: u32, round: usize) -> u32 {
    (bits ^ (bits >> 15)).wrapping_mul(MIXERS[round])
}

fn hash(corner: I64Vec3, dimensions: usize, octave: &Octave) -> u32 {
    let axis_hash = |axis: usize| {
        let cell = if octave.period == 0 { corner[axis] } else { corner[axis].rem_euclid(octave.period.into()) };
        (cell as u32).wrapping_mul(PRIMES[axis]).wrapping_add(octave.salt[axis])
    };
    mix((0..dimensions).map(axis_hash).fold(0, |a, b| a ^ b), 0)
}

fn gradient(hash: u32, dimensions: usize) -> DVec3 {
    let [first, second] = [31, 30].map(|bit| if hash >> bit & 1 == 1 { -1.0 } else { 1.0 });
    let (pick, long) = ((hash << 2) as i32, 1.0 + std::f64::consts::SQRT_2);
    match dimensions {
        2 if pick < 0 => DVec3::new(first, second * long, 0.0),
        2 => DVec3::new(first * long, second, 0.0),
        _ if pick < -THIRD => DVec3::new(0.0, first, second),
        _ if pick > THIRD => DVec3::new(first, second, 0.0),
        _ => DVec3::new(first, 0.0, second),
    }
}

/// The steps from a cell to the corners of its square or cube.
fn corners(dimensions: usize) -> impl Iterator<Item = I64Vec3> {
    (0..1 << dimensions).map(|corner| I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2))
}

fn perlin_weight(offset: DVec3) -> f64 {
    offset.abs().map(|t| 1.0 - t * t * t * (t * (6.0 * t - 15.0) + 10.0)).element_product()
}

fn perlin((cell, fraction): Place, dimensions: usize, octave: &Octave) -> f64 {
    let term = |step: I64Vec3| {
        let offset = fraction - step.as_dvec3();
        perlin_weight(offset) * gradient(hash(cell + step, dimensions, octave), dimensions).dot(offset)
    };
    corners(dimensions).map(term).sum()
}

fn simplex_weight(offset: DVec3, dimensions: usize) -> f64 {
    let falloff = (if dimensions == 2 { 0.75 } else { 0.5 } - offset.length_squared()).max(0.0);
    falloff * falloff * falloff
}

fn unskew(skewed: DVec3, dimensions: usize) -> DVec3 {
    match dimensions {
        2 => DVec3::new(skewed.x + skewed.y / 2.0, skewed.y * 0.75f64.sqrt(), 0.0),
        _ => skewed - skewed.element_sum() / 6.0,
    }
}

/// Sums over the whole skewed cell: corners that are not of the sample's simplex are out of reach, and add 0.
fn simplex((cell, skewed): Place, dimensions: usize, octave: &Octave) -> f64 {
    let (cell, skewed) = (cell + skewed.floor().as_i64vec3(), skewed - skewed.floor());
    let term = |step: I64Vec3| {
        let offset = unskew(skewed - step.as_dvec3(), dimensions);
        simplex_weight(offset, dimensions) * gradient(hash(cell + step, dimensions, octave), dimensions).dot(offset)
    };
    corners(dimensions).map(term).sum()
}

fn simplex2((cell, at): Place, octave: &Octave) -> f64 {
    simplex((I64Vec3::new(cell.x - cell.y, 2 * cell.y, 0), DVec3::new(at.x - at.y, 2.0 * at.y, 0.0)), 2, octave)
}

fn simplex3((cell, at): Place, octave: &Octave) -> f64 {
    simplex((3 * cell + cell.element_sum(), 3.0 * at + at.element_sum()), 3, octave)
}

pub fn cellular(measure: Measure, octaves: &Octaves, position: &[f64], jitter: f64) -> f64 {
    let (octave, dimensions) = (octaves.of_cellular(), position.len());
    let (cell, fraction) = in_octave(position, &octave);
    let (mut nearest, mut second, mut nearest_hash) = (f64::MAX, f64::MAX, 0);
    for index in 0..5i64.pow(dimensions as u32) {
        let step = I64Vec3::new(index % 5, index / 5 % 5, index / 25) - 2;
        let hash = mix(hash(cell + step, dimensions, &octave), 1);
        let offset = |axis: usize| {
            let place = (f64::from(hash >> (22 - 10 * axis) & 1023) + 0.5) / 1024.0 - 0.5;
            step[axis] as f64 + 0.5 + jitter * place - fraction[axis]
        };
        let distance = (0..dimensions).map(|axis| offset(axis) * offset(axis)).sum::<f64>().sqrt();
        second = second.min(nearest.max(distance));
        if distance < nearest {
            (nearest, nearest_hash) = (distance, hash);
        }
    }
    match measure {
        Measure::Nearest => nearest,
        Measure::Second => second,
        Measure::Gap => second - nearest,
        Measure::Cell => f64::from(mix(nearest_hash, 2) >> 8) / 16_777_216.0,
    }
}

pub fn mandelbrot(real: f64, imaginary: f64, iterations: u32) -> f64 {
    let (mut x, mut y) = (0.0, 0.0);
    let escapes = |_: &u32| {
        (x, y) = (x * x - y * y + real, 2.0 * x * y + imaginary);
        x * x + y * y > 4.0
    };
    (1..iterations).find(escapes).unwrap_or(iterations).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each corner's gradient is free, so the worst case at a point is the sum of each corner's worst.
    fn worst(basis: Basis, at: DVec3, measure: impl Fn(&dyn Fn(DVec3) -> f64) -> f64) -> f64 {
        let dimensions = basis.dimensions();
        let gradients = (0..16u32).map(|bits| gradient(bits << 28 | 1 << 27, dimensions));
        let corner = |step: I64Vec3| {
            let term = |gradient: DVec3, shift: DVec3| match basis {
                Basis::Perlin2 | Basis::Perlin3 => {
                    let offset = at - step.as_dvec3() + shift;
                    perlin_weight(offset) * gradient.dot(offset)
                }
                Basis::Simplex2 | Basis::Simplex3 => {
                    let offset = unskew(at - step.as_dvec3(), dimensions) + shift;
                    simplex_weight(offset, dimensions) * gradient.dot(offset)
                }
            };
            gradients.clone().map(|gradient| measure(&|shift| term(gradient, shift))).fold(f64::MIN, f64::max)
        };
        corners(dimensions).map(corner).sum::<f64>() * f64::from(basis.scale())
    }

    /// Climbs from many starts, over a point in the cell and a direction.
    fn highest(dimensions: usize, height: impl Fn(DVec3, DVec3) -> f64) -> f64 {
        let mut random = fastrand::Rng::with_seed(1);
        let plane = DVec3::new(1.0, 1.0, f64::from(dimensions == 3));
        let mut climb = |_| {
            let mut jump = || (DVec3::new(random.f64(), random.f64(), random.f64()) - 0.5) * plane;
            let mut best = (f64::MIN, 0.5 * plane, DVec3::X);
            for size in (0..600).map(|round| 2.0 * 0.985f64.powi(round)) {
                let at = (best.1 + size * jump()).clamp(DVec3::ZERO, plane);
                let direction = (best.2 + size * jump()).normalize();
                let reached = height(at, direction);
                best = if reached > best.0 { (reached, at, direction) } else { best };
            }
            best.0
        };
        (0..24).map(&mut climb).fold(f64::MIN, f64::max)
    }

    #[test]
    fn the_worst_gradients_just_reach_the_stated_bounds() {
        for basis in [Basis::Perlin2, Basis::Perlin3, Basis::Simplex2, Basis::Simplex3] {
            let value = highest(basis.dimensions(), |at, _| worst(basis, at, |term| term(DVec3::ZERO)));
            let slope = highest(basis.dimensions(), |at, direction| {
                worst(basis, at, |term| (term(direction * 1e-6) - term(direction * -1e-6)) / 2e-6)
            });
            assert!((0.998..1.0).contains(&value), "{basis:?} reaches {value}");
            assert!((0.99..1.0).contains(&(slope / basis.slope())), "{basis:?} has the slope {slope}");
        }
    }
}
