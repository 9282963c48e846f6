//! Draws rivers as smooth lines, and measures the distance from every sample to their banks.
//!
//! 1. Each sample that drains enough area starts a *reach*: a straight piece of river that ends at its receiver.
//! 2. The reaches' ends are averaged along each river, which removes the grid's stair steps.
//! 3. Two sweeps over the raster hand each sample's nearest reach on to its neighbours, as in Danielsson's vector
//!    distance transform.
//! 4. Where narrow rivers meet, interpolation mixes up their offsets and would leave a gap. They are widened there.

use super::Progress;
use super::grid::{Raster, Size};
use super::passes::Passes;
use super::water::route;
use crate::constants::OUTLET;
use crate::error::Result;
use glam::Vec2;

/// The rounds of averaging. They blur the line over about one and a half cells.
const SMOOTHING_ROUNDS: usize = 4;
/// The points on each reach that are checked for a gap.
const GAP_CHECKS: usize = 12;
/// In cells. Only a river that is narrower than two cells can have a gap.
const MAX_WIDENING: f32 = 1.0;
/// Stands for no reach.
const NONE: u32 = u32::MAX;

/// Positions and lengths are in cells.
#[derive(Clone, Copy)]
struct Reach {
    start: Vec2,
    /// The reach that starts where this one ends. A river's last reach has no length, and is its own.
    next: u32,
    half_width: f32,
}

/// The outputs of [`Operation::Rivers`](super::Operation::Rivers).
pub fn rivers<P: Passes>(
    passes: &P,
    height: Raster,
    cell: f64,
    min_area: f64,
    width: f64,
    progress: Progress,
) -> Result<[Raster; 5]> {
    let size = height.size;
    let diagonal = height.diagonal(cell);
    let routes = route(passes, &passes.upload(height));
    let cells_drained = passes.accumulate(&routes, None, 1.0);
    let [cells_drained, receivers] = passes.download([cells_drained, P::into_receivers(routes)])?;
    progress(0.3)?;

    let half_width_for = |cells_drained: f32| {
        let area = f64::from(cells_drained) * cell * cell;
        let half_width = 0.5 * width * (area / min_area).sqrt();
        (area >= min_area).then_some((half_width / cell).min(f32::MAX.into()) as f32)
    };
    let (mut reaches, mut nearest) = trace(cells_drained, receivers, half_width_for);
    if reaches.is_empty() {
        // The offset has the same length as the distance, so that either may be read.
        return Ok([diagonal, diagonal, 0.0, 0.0, 0.0].map(|value| Raster::filled(size, value)));
    }
    smooth(&mut reaches);
    for (sweep, fraction_done) in [(Sweep::Forwards, 0.6), (Sweep::Backwards, 0.9)] {
        sweep.spread(&reaches, &mut nearest, size);
        progress(fraction_done)?;
    }

    let bank_at = |column, row| Bank::of(&reaches, nearest[row * size[0] + column], column, row);
    let to_metres = |cells: f32| crate::simd::sanitized(f64::from(cells) * cell);
    let output = |select: fn(Bank) -> f32| Raster::from_fn(size, |column, row| to_metres(select(bank_at(column, row))));
    let mut widening = close_gaps(&reaches, size, bank_at);
    widening.update(to_metres);
    Ok([
        output(Bank::distance),
        output(|bank| bank.offset.x),
        output(|bank| bank.offset.y),
        output(|bank| bank.half_width),
        widening,
    ])
}

/// How much nearer each sample's bank must come, so that all of each centre line is well within the water.
fn close_gaps(reaches: &[Reach], size: Size, bank_at: impl Fn(usize, usize) -> Bank) -> Raster {
    let mut widening = Raster::filled(size, 0.0);
    let last_square = Vec2::from(size.map(|samples| (samples - 2) as f32));
    for reach in reaches.iter().filter(|reach| reach.half_width < MAX_WIDENING) {
        for check in 0..GAP_CHECKS {
            let point = reach.start.lerp(reaches[reach.next as usize].start, check as f32 / GAP_CHECKS as f32);
            let square = point.floor().min(last_square);
            let within = point - square;
            let corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, z]| [square.x as usize + x, square.y as usize + z]);

            let [a, b, c, d] = corners.map(|[column, row]| bank_at(column, row));
            let interpolated = a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.y);
            let shortfall = interpolated.distance() + 0.5 * reach.half_width.min(interpolated.half_width);
            for [column, row] in corners {
                let widening = &mut widening.values[row * size[0] + column];
                if shortfall > *widening {
                    *widening = shortfall.min(MAX_WIDENING);
                }
            }
        }
    }
    widening
}

/// The reaches, and for each sample the one that starts there. `half_width_for` gives `None` where there is no river.
fn trace(
    cells_drained: Raster,
    receivers: Raster,
    half_width_for: impl Fn(f32) -> Option<f32>,
) -> (Vec<Reach>, Vec<u32>) {
    let columns = receivers.size[0];
    let mut reaches = Vec::new();
    let mut reach_at = vec![NONE; receivers.values.len()];
    for (sample, &cells_drained) in cells_drained.values.iter().enumerate() {
        if let Some(half_width) = half_width_for(cells_drained) {
            reach_at[sample] = reaches.len() as u32;
            let start = Vec2::new((sample % columns) as f32, (sample / columns) as f32);
            reaches.push(Reach { start, next: reaches.len() as u32, half_width });
        }
    }
    // A receiver drains more than its donor, so it starts a reach too.
    for (&reach, receiver) in reach_at.iter().zip(&receivers.values) {
        if reach != NONE && receiver.to_bits() != OUTLET {
            reaches[reach as usize].next = reach_at[receiver.to_bits() as usize];
        }
    }
    (reaches, reach_at)
}

/// Moves each point towards its neighbours on the river. At a confluence, the wider branch counts as the river.
fn smooth(reaches: &mut [Reach]) {
    let mut previous = vec![NONE; reaches.len()];
    for (index, reach) in (0..).zip(reaches.iter()) {
        let widest = &mut previous[reach.next as usize];
        if reach.next != index && (*widest == NONE || reach.half_width > reaches[*widest as usize].half_width) {
            *widest = index;
        }
    }
    for _ in 0..SMOOTHING_ROUNDS {
        let starts: Vec<Vec2> = reaches.iter().map(|reach| reach.start).collect();
        for (index, reach) in reaches.iter_mut().enumerate() {
            // Springs and mouths stay where they are.
            if previous[index] != NONE && reach.next as usize != index {
                let neighbours = starts[previous[index] as usize] + starts[reach.next as usize];
                reach.start = reach.start * 0.5 + neighbours * 0.25;
            }
        }
    }
}

/// How a sample lies to one reach.
#[derive(Clone, Copy)]
struct Bank {
    /// From the sample to the nearest point on the centre line.
    offset: Vec2,
    /// Half of the river's width at that point.
    half_width: f32,
}

impl Bank {
    fn of(reaches: &[Reach], reach: u32, column: usize, row: usize) -> Self {
        let reach = reaches[reach as usize];
        let next = reaches[reach.next as usize];
        let along = next.start - reach.start;
        let to_start = reach.start - Vec2::new(column as f32, row as f32);
        let t = (-to_start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        Self { offset: to_start + along * t, half_width: reach.half_width + (next.half_width - reach.half_width) * t }
    }

    fn lerp(self, other: Self, t: f32) -> Self {
        let half_width = self.half_width + (other.half_width - self.half_width) * t;
        Self { offset: self.offset.lerp(other.offset, t), half_width }
    }

    fn distance(self) -> f32 {
        self.offset.length() - self.half_width
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    /// From the first row to the last.
    Forwards,
    Backwards,
}

impl Sweep {
    /// Lets each sample take a nearer reach from the row before it, and then from either side.
    fn spread(self, reaches: &[Reach], nearest: &mut [u32], [columns, rows]: Size) {
        let mut row_before = vec![NONE; columns];
        let mut distances = vec![0.0; columns];
        for count in 0..rows {
            let row = if self == Self::Forwards { count } else { rows - 1 - count };
            let nearest = &mut nearest[row * columns..][..columns];
            distances.fill(f32::INFINITY);
            let mut offer = |nearest: &mut [u32], column: usize, reach: u32| {
                let is_measured = reach == nearest[column] && distances[column] < f32::INFINITY;
                if reach == NONE || is_measured {
                    return;
                }
                let distance = Bank::of(reaches, reach, column, row).distance();
                if distance < distances[column] {
                    distances[column] = distance;
                    nearest[column] = reach;
                }
            };
            for column in 0..columns {
                offer(nearest, column, nearest[column]);
                for &reach in &row_before[column.saturating_sub(1)..columns.min(column + 2)] {
                    offer(nearest, column, reach);
                }
                offer(nearest, column, nearest[column.saturating_sub(1)]);
            }
            for column in (0..columns - 1).rev() {
                offer(nearest, column, nearest[column + 1]);
            }
            row_before.copy_from_slice(nearest);
        }
    }
}
