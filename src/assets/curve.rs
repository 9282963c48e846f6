//! Curves through points. Each piece is a cubic that only rises or only falls.

use super::{Shared, Table};
use crate::simd::sanitized;
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Smooth,
    Linear,
    Step,
}

/// A row of a curve's table: a point, and the piece that starts there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Knot {
    pub x: f32,
    pub y: f32,
    pub inverse_width: f32,
    /// The rise from `y`: coefficients of t, t² and t³, for t from 0 to 1.
    pub rise: [f32; 3],
    /// All rises and falls before this point, added up as magnitudes.
    pub travel: f32,
}

pub struct Curve {
    /// Sorted by x.
    pub points: Vec<[f64; 2]>,
    /// [`Knot::rise`] for each point, at full precision.
    pub rises: Vec<[f64; 3]>,
    pub knots: Shared<Table>,
    pub travel: f64,
}

impl Curve {
    pub fn new(mut points: Vec<[f64; 2]>, interpolation: Interpolation) -> Result<Self, String> {
        if points.is_empty() {
            return Err("a curve needs at least one point, as `points = [[x, y], …]`".into());
        }
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        if let Some(pair) = points.windows(2).find(|pair| pair[0][0] as f32 == pair[1][0] as f32) {
            return Err(format!("the curve has two points at x = {}; give each x once", pair[0][0]));
        }
        let pieces: Vec<[f64; 2]> = points.windows(2).map(|p| [p[1][0] - p[0][0], p[1][1] - p[0][1]]).collect();
        let slopes = monotone_slopes(&pieces);
        let rise = |(i, &[width, height]): (usize, &[f64; 2])| match interpolation {
            Interpolation::Step => [0.0; 3],
            Interpolation::Linear => [height, 0.0, 0.0],
            Interpolation::Smooth => {
                let (start, end) = (slopes[i] * width, slopes[i + 1] * width);
                [start, 3.0 * height - 2.0 * start - end, start + end - 2.0 * height]
            }
        };
        let rises: Vec<[f64; 3]> = pieces.iter().enumerate().map(rise).chain([[0.0; 3]]).collect();

        let (mut knots, mut travel) = (Vec::new(), 0.0);
        for (i, &[x, y]) in points.iter().enumerate() {
            let [width, height] = pieces.get(i).copied().unwrap_or([1.0, 0.0]);
            let [x, y, inverse_width, before] = [x, y, 1.0 / width, travel].map(sanitized);
            knots.push(Knot { x, y, inverse_width, rise: rises[i].map(sanitized), travel: before });
            travel += height.abs();
        }
        Ok(Self { points, rises, knots: Table::of_rows(&knots), travel })
    }

    /// The lowest and highest value.
    pub fn range(&self) -> [f64; 2] {
        self.points.iter().fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point[1]), high.max(point[1])])
    }
}

/// The slope at each point that keeps every piece monotone: Fritsch and Butland's rule, with Moler's ends (PCHIP).
fn monotone_slopes(pieces: &[[f64; 2]]) -> Vec<f64> {
    let slope = |[width, height]: [f64; 2]| height / width;
    let end = |outer: [f64; 2], inner: [f64; 2]| {
        let (a, b) = (slope(outer), slope(inner));
        let guess = ((2.0 * outer[0] + inner[0]) * a - outer[0] * b) / (outer[0] + inner[0]);
        guess.clamp((3.0 * a).min(0.0), (3.0 * a).max(0.0))
    };
    let between = |pair: &[[f64; 2]]| {
        let (a, b) = (slope(pair[0]), slope(pair[1]));
        let weights = (2.0 * pair[1][0] + pair[0][0], pair[1][0] + 2.0 * pair[0][0]);
        if a * b > 0.0 { (weights.0 + weights.1) / (weights.0 / a + weights.1 / b) } else { 0.0 }
    };
    match *pieces {
        [] => vec![0.0],
        [only] => vec![slope(only); 2],
        [first, second, ..] => {
            let last = end(pieces[pieces.len() - 1], pieces[pieces.len() - 2]);
            [end(first, second)].into_iter().chain(pieces.windows(2).map(between)).chain([last]).collect()
        }
    }
}
