//! Noise as `docs/noise.md` defines it. It shares its constants and seeds with the fast kernels, and no arithmetic.

use crate::constants::{MIXERS, PRIMES, THIRD};
use crate::noise::{Basis, Fold, Fractal, Measure, Octave, OctaveSettings};
use arrayvec::ArrayVec;
use glam::{DVec3, I64Vec3};

pub fn fractal(fractal: Fractal, octaves: &OctaveSettings, position: &[f64]) -> f64 {
    let term = |octave: &Octave| {
        let (dimensions, (cell, fraction)) = (position.len(), in_octave(position, octave));
        let term = |(step, offset): Place| {
            let point = cell * indices_in_cell(fractal.basis) + step;
            weight(fractal.basis, offset) * gradient(hash(point, dimensions, octave), dimensions).dot(offset)
        };
        let raw: f64 = nearby_points(fractal.basis, fraction).into_iter().map(term).sum();
        let value = raw * f64::from(fractal.basis.scale());
        let baked = match fractal.fold {
            Fold::None => value,
            Fold::Ridged => 1.0 - 2.0 * value.abs(),
            Fold::Billow => 2.0 * value.abs() - 1.0,
        };
        baked * f64::from(octave.amplitude)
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

/// Lattice points have whole indices, and there are this many to a cell on each axis.
fn indices_in_cell(basis: Basis) -> I64Vec3 {
    match basis {
        Basis::Perlin2 | Basis::Perlin3 => I64Vec3::ONE,
        Basis::Simplex2 => I64Vec3::new(2, 1, 1),
        Basis::Simplex3 => I64Vec3::new(2, 1, 6),
    }
}

/// All the lattice points that may reach a place in a cell: each one's indices, and the offset from it.
fn nearby_points(basis: Basis, fraction: DVec3) -> ArrayVec<Place, 12> {
    let mut points = ArrayVec::new();
    let mut add_line = |line: DVec3, phase: f64| {
        for layer in [0.0, 1.0].map(|side| (fraction.y + phase).floor() + side) {
            let indices = (line.with_y(layer) * indices_in_cell(basis).as_dvec3()).round().as_i64vec3();
            points.push((indices, (fraction - line.with_y(layer - phase)) / DVec3::from(basis.stretch())));
        }
    };
    let nearest = |first: DVec3| (fraction - first).round() + first;
    match basis {
        Basis::Perlin2 => [0.0, 1.0].into_iter().for_each(|x| add_line(x * DVec3::X, 0.0)),
        Basis::Perlin3 => (0..4).for_each(|corner| add_line(I64Vec3::new(corner % 2, 0, corner / 2).as_dvec3(), 0.0)),
        Basis::Simplex2 => [0.0, 0.5].into_iter().for_each(|phase| add_line(nearest((0.5 - phase) * DVec3::X), phase)),
        Basis::Simplex3 => {
            for (phase, middle) in
                [0.0, 1.0 / 3.0, 2.0 / 3.0].into_iter().flat_map(|phase| [(phase, 0.0), (phase, 0.5)])
            {
                add_line(nearest(DVec3::new(middle, 0.0, middle - phase)), phase);
            }
        }
    }
    points
}

fn weight(basis: Basis, offset: DVec3) -> f64 {
    let bump = |reach: f64| [(reach - offset.length_squared()).max(0.0); 3].iter().product();
    match basis {
        Basis::Perlin2 | Basis::Perlin3 => {
            offset.abs().map(|t| 1.0 - t * t * t * (t * (6.0 * t - 15.0) + 10.0)).element_product()
        }
        Basis::Simplex2 => bump(0.75),
        Basis::Simplex3 => bump(0.5),
    }
}

pub fn cellular(measure: Measure, octaves: &OctaveSettings, position: &[f64], jitter: f64) -> f64 {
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
        let point = |(_, offset): Place| {
            let term = |gradient: DVec3, shift: DVec3| weight(basis, offset + shift) * gradient.dot(offset + shift);
            gradients.clone().map(|gradient| measure(&|shift| term(gradient, shift))).fold(f64::MIN, f64::max)
        };
        nearby_points(basis, at.min(DVec3::splat(1.0 - 1e-9))).into_iter().map(point).sum::<f64>()
            * f64::from(basis.scale())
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
        (0..96).map(&mut climb).fold(f64::MIN, f64::max)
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
