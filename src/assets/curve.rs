//! Curves through points, as piecewise cubics.
//!
//! A *piece* leads from one point to the next, and only rises or only falls, so a curve never overshoots its points.
//! Smooth curves get that from monotone cubic Hermite interpolation (PCHIP).
//!
//! A curve's *travel* is its total variation: all its rises and falls, added up as magnitudes. The travel between two
//! values of x bounds how far the curve can stray between them.

use super::{Shared, Table};
use crate::simd::sanitized;
use bytemuck::{Pod, Zeroable};

/// How a curve gets from one point to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// A monotone cubic, with no corner at the points.
    Smooth,
    Linear,
    /// Holds each point's value until the next point.
    Step,
}

/// A row of a curve's table: a point, and the piece that starts there.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Knot {
    pub x: f32,
    pub y: f32,
    /// One over the distance in x to the next point.
    pub inverse_width: f32,
    /// The piece's rise from `y`, as the coefficients of t, t² and t³. t goes from 0 here to 1 at the next point.
    pub rise: [f32; 3],
    /// The curve's travel up to this point.
    pub travel: f32,
}

/// A curve, in f64 for the reference back end and as a table of f32 for the others.
pub struct Curve {
    /// The x and y of each point, sorted by x.
    pub points: Vec<[f64; 2]>,
    /// The [`Knot::rise`] of each point, at full precision.
    pub rises: Vec<[f64; 3]>,
    /// A [`Knot`] for each point.
    pub knots: Shared<Table>,
    /// The whole curve's travel.
    pub travel: f64,
}

impl Curve {
    /// The curve through some points, which may come in any order.
    pub fn new(mut points: Vec<[f64; 2]>, interpolation: Interpolation) -> Result<Self, String> {
        if points.is_empty() {
            return Err("a curve needs at least one point, as `points = [[x, y], …]`".into());
        }
        points.sort_by(|[a, _], [b, _]| a.total_cmp(b));

        let mut pieces = Vec::with_capacity(points.len() - 1);
        for (&[x, y], &[next_x, next_y]) in points.iter().zip(&points[1..]) {
            // The table holds f32, in which the two must still differ.
            if x as f32 == next_x as f32 {
                return Err(format!("the curve has two points at x = {x}; give each x once"));
            }
            pieces.push(Piece { width: next_x - x, height: next_y - y });
        }
        let slopes = monotone_slopes(&pieces);

        let mut rises = Vec::with_capacity(points.len());
        let mut knots = Vec::with_capacity(points.len());
        let mut travel = 0.0;
        for (index, &[x, y]) in points.iter().enumerate() {
            let (piece, rise) = match pieces.get(index) {
                Some(&piece) => (piece, piece.rise(interpolation, slopes[index], slopes[index + 1])),
                // After its last point, the curve is flat.
                None => (Piece { width: 1.0, height: 0.0 }, [0.0; 3]),
            };
            rises.push(rise);
            knots.push(Knot {
                x: sanitized(x),
                y: sanitized(y),
                inverse_width: sanitized(1.0 / piece.width),
                rise: rise.map(sanitized),
                travel: sanitized(travel),
            });
            travel += piece.height.abs();
        }
        Ok(Self { points, rises, knots: Table::shared(&knots), travel })
    }

    /// The curve's min and max value.
    pub fn range(&self) -> [f64; 2] {
        self.points.iter().fold([f64::MAX, f64::MIN], |[min, max], &[_, y]| [min.min(y), max.max(y)])
    }
}

/// The change in x and y from one point to the next.
#[derive(Clone, Copy)]
struct Piece {
    width: f64,
    height: f64,
}

impl Piece {
    /// The slope of the straight line between its ends.
    fn secant(self) -> f64 {
        self.height / self.width
    }

    /// The piece's [`Knot::rise`]. Only a smooth one uses the slopes at its ends.
    fn rise(self, interpolation: Interpolation, start_slope: f64, end_slope: f64) -> [f64; 3] {
        match interpolation {
            Interpolation::Step => [0.0; 3],
            Interpolation::Linear => [self.height, 0.0, 0.0],
            Interpolation::Smooth => {
                // A cubic Hermite spline, whose tangents are slopes in t.
                let start_tangent = start_slope * self.width;
                let end_tangent = end_slope * self.width;
                let quadratic = 3.0 * self.height - 2.0 * start_tangent - end_tangent;
                let cubic = start_tangent + end_tangent - 2.0 * self.height;
                [start_tangent, quadratic, cubic]
            }
        }
    }
}

/// A slope for each point, such that every piece is monotone.
fn monotone_slopes(pieces: &[Piece]) -> Vec<f64> {
    match *pieces {
        [] => vec![0.0],
        [only] => vec![only.secant(); 2],
        [.., last_but_one, last] => {
            let mut slopes = vec![end_slope(pieces[0], pieces[1])];
            slopes.extend(pieces.windows(2).map(|pair| inner_slope(pair[0], pair[1])));
            slopes.push(end_slope(last, last_but_one));
            slopes
        }
    }
}

/// The slope between two pieces, by Fritsch and Butland's rule: a weighted harmonic mean of their secants.
fn inner_slope(before: Piece, after: Piece) -> f64 {
    let before_weight = 2.0 * after.width + before.width;
    let after_weight = after.width + 2.0 * before.width;
    let have_same_direction = before.secant() * after.secant() > 0.0;
    if have_same_direction {
        (before_weight + after_weight) / (before_weight / before.secant() + after_weight / after.secant())
    } else {
        0.0
    }
}

/// The slope at the curve's first or last point, by Moler's rule: that of the parabola through the three outermost
/// points, limited to what keeps the outer piece monotone.
fn end_slope(outer: Piece, inner: Piece) -> f64 {
    let weighted = (2.0 * outer.width + inner.width) * outer.secant() - outer.width * inner.secant();
    let parabola_slope = weighted / (outer.width + inner.width);
    let limit = 3.0 * outer.secant();
    parabola_slope.clamp(limit.min(0.0), limit.max(0.0))
}
