//! Draws rivers as smooth lines, and measures the distance from every sample to their banks.
//!
//! 1. Each sample that drains enough area starts a *reach*: a straight piece of river that ends at its receiver.
//! 2. The reaches' ends are averaged along each river, which removes the grid's stair steps.
//! 3. Two sweeps over the raster hand each sample's nearest reach on to its neighbours, as in Danielsson's vector
//!    distance transform.

use super::Progress;
use super::grid::{Raster, Size};
use super::passes::Passes;
use super::water::route;
use crate::constants::OUTLET;
use crate::error::Result;
use crate::simd::sanitized;
use glam::{UVec2, Vec2};

/// The rounds of averaging. They blur the line over about one and a half cells.
const SMOOTHING_ROUNDS: usize = 4;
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
) -> Result<[Raster; 6]> {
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
        let offset_to_nowhere = (size[0] + size[1]) as f32;
        return Ok([diagonal, offset_to_nowhere, 0.0, 0.0, 0.0, 0.0].map(|value| Raster::filled(size, value)));
    }
    let first_samples: Vec<UVec2> = reaches.iter().map(|reach| reach.start.as_uvec2()).collect();
    smooth(&mut reaches);
    for (sweep, fraction_done) in [(Sweep::Forwards, 0.6), (Sweep::Backwards, 0.9)] {
        sweep.spread(&reaches, &mut nearest, size);
        progress(fraction_done)?;
    }
    let columns = size[0];
    let distance = Raster::from_fn(size, |column, row| {
        let cells = Piece::of(&reaches, nearest[row * columns + column], column, row).distance_to_bank();
        sanitized(f64::from(cells) * cell)
    });

    // At a confluence, a reach may be the nearest to no sample. So each goes back to the sample that started it.
    for (reach, sample) in (0..).zip(first_samples) {
        nearest[sample.y as usize * columns + sample.x as usize] = reach;
    }
    let output = |select: fn(Piece) -> f32| {
        Raster::from_fn(size, |column, row| {
            sanitized(select(Piece::of(&reaches, nearest[row * columns + column], column, row)).into())
        })
    };
    Ok([
        distance,
        output(|piece| piece.to_start.x),
        output(|piece| piece.to_start.y),
        output(|piece| piece.along.x),
        output(|piece| piece.along.y),
        output(|piece| piece.half_width),
    ])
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

/// A reach as one sample sees it.
#[derive(Clone, Copy)]
struct Piece {
    to_start: Vec2,
    /// From the start to the end.
    along: Vec2,
    half_width: f32,
}

impl Piece {
    fn of(reaches: &[Reach], reach: u32, column: usize, row: usize) -> Self {
        let Reach { start, next, half_width } = reaches[reach as usize];
        let sample = Vec2::new(column as f32, row as f32);
        Self { to_start: start - sample, along: reaches[next as usize].start - start, half_width }
    }

    fn distance_to_bank(self) -> f32 {
        let Self { to_start, along, half_width } = self;
        let t = (-to_start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (to_start + along * t).length() - half_width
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
                let distance = Piece::of(reaches, reach, column, row).distance_to_bank();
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
