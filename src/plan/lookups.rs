//! Curves, textures and lines, as arithmetic around reads from their tables.

use super::Kernel;
use super::interval::Interval;
use super::number::{NARROW_ROUNDING, Narrow, Number, Wide};
use crate::assets::{Curve, Knot, Pyramid, Segment, Segments, Shared, Table};
use crate::program::{Filter, Sampler};
use std::mem::offset_of;

/// Catmull-Rom's weights add up to at most this, as magnitudes.
const CUBIC_OVERSHOOT: f64 = 1.25;
/// Positions are held within this, so that their squares do not overflow.
const FARTHEST_FROM_LINES: f64 = (1u64 << 40) as f64;

fn fetch<'a>(table: &Shared<Table>, column: Narrow<'a>, row: Narrow<'a>) -> Narrow<'a> {
    Narrow::intrinsic(Kernel::Fetch(table.clone()), &[column, row])
}

/// The nth f32 of the field that starts `offset` bytes into a row.
fn field<'a>(table: &Shared<Table>, row: Narrow<'a>, offset: usize, nth: usize) -> Narrow<'a> {
    fetch(table, row.number((offset / 4 + nth) as f64), row)
}

pub fn curve<'a>(curve: &Curve, x: Interval<Narrow<'a>>) -> Interval<Narrow<'a>> {
    let [(first, start), (last, end)] = x.ends().map(|x| value_and_travel(curve, x));
    if x.is_point() {
        return Interval::point(first);
    }
    // Whatever the curve travels beyond going from one end's value to the other's, it may spend there and back.
    let [lowest, highest] = curve.range();
    let margin = (curve.travel + lowest.abs().max(highest.abs())) * 4.0 * NARROW_ROUNDING;
    let reached = Interval::point(first * 0.5 + last * 0.5).widened((end - start) * 0.5);
    let reached = if curve.travel < f32::MAX.into() { reached } else { reached.widened(x.constant(f64::MAX)) };
    reached.map(|end| end.clamp(lowest, highest)).widened(x.constant(margin))
}

fn value_and_travel<'a>(curve: &Curve, x: Narrow<'a>) -> (Narrow<'a>, Narrow<'a>) {
    let knots = curve.points.len();
    let row = (0..knots.next_power_of_two().ilog2()).rfold(x.number(0.0), |row, bit| {
        let later = (row + f64::from(1u32 << bit)).min((knots - 1) as f64);
        x.less(field(&curve.knots, later, offset_of!(Knot, x), 0)).select(row, later)
    });
    let read = |offset, nth| field(&curve.knots, row, offset, nth);
    let t = ((x - read(offset_of!(Knot, x), 0)) * read(offset_of!(Knot, inverse_width), 0)).clamp(0.0, 1.0);
    let rise = (0..3).rfold(x.number(0.0), |sum, power| (sum + read(offset_of!(Knot, rise), power)) * t);
    (read(offset_of!(Knot, y), 0) + rise, read(offset_of!(Knot, travel), 0) + rise.abs())
}

pub fn texture<'a>(sampler: &Sampler, position: &[Interval<Wide<'a>>]) -> Interval<Narrow<'a>> {
    if !position.iter().all(|along| along.is_point()) {
        return texture_bounds(sampler, position);
    }
    let pixels: Vec<_> = position.iter().enumerate().map(|(axis, along)| pixel(sampler, axis, along.min)).collect();
    Interval::point(blend(sampler, &pixels, pixels[0].0.number(0.0)))
}

/// The pixel at or before a position, brought near the image, and how far past it the position lies.
fn pixel<'a>(sampler: &Sampler, axis: usize, along: Wide<'a>) -> (Narrow<'a>, Narrow<'a>) {
    let size = sampler.image.size[axis] as f64;
    let along = if sampler.filter == Filter::Nearest { along + along.number(0.5) } else { along };
    let whole = along.floor();
    let repeats = if sampler.repeats { (whole / along.number(size)).floor() } else { along.number(0.0) };
    let first = (whole - repeats * along.number(size)).rounded().clamp(-2.0, size + 1.0);
    (first, (along - whole).rounded().clamp(0.0, 1.0))
}

/// Blends along the last axis of `pixels`. `row` is the table's row as far as later axes have chosen it.
fn blend<'a>(sampler: &Sampler, pixels: &[(Narrow<'a>, Narrow<'a>)], row: Narrow<'a>) -> Narrow<'a> {
    let axis = pixels.len() - 1;
    let ((first, t), size) = (pixels[axis], sampler.image.size[axis] as f64);
    let tap = |step: f64| {
        let index = first + step;
        let wrapped =
            if sampler.repeats { index + (index.less(0.0) - index.greater(size - 1.0)) * size } else { index };
        let index = wrapped.clamp(0.0, size - 1.0);
        match axis {
            0 => fetch(&sampler.image.pixels, index, row),
            _ => blend(sampler, &pixels[..axis], row * size + index),
        }
    };
    match sampler.filter {
        Filter::Nearest => tap(0.0),
        Filter::Linear => {
            let (a, b) = (tap(0.0), tap(1.0));
            a + (b - a) * t
        }
        Filter::Cubic => {
            let b = tap(0.0);
            let [a, c, d] = [-1.0, 1.0, 2.0].map(|step| tap(step) - b);
            b + t * 0.5 * (c - a + t * (2.0 * a + 4.0 * c - d + t * (d - a - 3.0 * c)))
        }
    }
}

/// The first and last pixel that a stretch of one axis can read.
fn pixels_read<'a>(sampler: &Sampler, axis: usize, along: Interval<Wide<'a>>) -> [Narrow<'a>; 2] {
    let (last_pixel, beyond) = (sampler.image.size[axis] as f64 - 1.0, f64::from(sampler.filter == Filter::Cubic));
    let [start, end] = along.ends().map(|end| pixel(sampler, axis, end).0);
    let [first, last] = [start - beyond, end + (1.0 + beyond)];
    if !sampler.repeats {
        return [first, last].map(|end| end.clamp(0.0, last_pixel));
    }
    let is_long = (along.max - along.min).rounded().greater(last_pixel * 0.5 - 1.0);
    let wraps = is_long.max(end.less(start)).max(first.less(0.0)).max(last.greater(last_pixel));
    [wraps.select(0.0, first), wraps.select(last_pixel, last)]
}

fn texture_bounds<'a>(sampler: &Sampler, position: &[Interval<Wide<'a>>]) -> Interval<Narrow<'a>> {
    let (pyramid, zero) = (sampler.image.pyramid(), position[0].constant(0.0).rounded());
    let read = |axis| position.get(axis).map_or([zero; 2], |&along| pixels_read(sampler, axis, along));
    let ranges = [0, 1, 2].map(read);
    // At this level, the pixels lie in at most two blocks on each axis.
    let longest = ranges.iter().fold(zero + 2.0, |longest, [first, last]| longest.max(*last - *first));
    let doublings = Narrow::intrinsic(Kernel::Exponent, &[longest - 1.0]) + 1.0;
    let level = (doublings - f64::from(Pyramid::FIRST_LEVEL)).clamp(0.0, pyramid.levels.rows() as f64 - 1.0);
    let scale = Narrow::intrinsic(Kernel::PowerOfTwo, &[-(level + f64::from(Pyramid::FIRST_LEVEL))]);
    let [columns, rows, layers] = ranges.map(|ends| ends.map(|end| (end * scale).floor()));
    let [first_row, layer_rows] = [0, 1].map(|nth| field(&pyramid.levels, level, 0, nth));
    let extremes = |end: f64| {
        Interval::hull((0..1 << position.len()).map(|corner: usize| {
            let row = first_row + layers[corner >> 2] * layer_rows + rows[corner >> 1 & 1];
            fetch(&pyramid.blocks, columns[corner & 1] * 2.0 + end, row)
        }))
    };
    let pixels = Interval { min: extremes(0.0).min, max: extremes(1.0).max };
    let gain = if sampler.filter == Filter::Cubic { CUBIC_OVERSHOOT } else { 1.0 };
    let overshoot = pixels.ball().1 * (position.iter().map(|_| gain).product::<f64>() - 1.0);
    // Differences between the largest floats saturate, and then a blend can give anything.
    let saturation = pixels.magnitude().greater(1e36) * f64::MAX;
    pixels.widened(overshoot + pixels.magnitude() * (4.0 * NARROW_ROUNDING)).widened(saturation).widened(saturation)
}

/// The distance to the nearest segment, and each axis of the way there.
pub fn lines<'a>(segments: &Shared<Segments>, position: &[Interval<Wide<'a>>]) -> [Interval<Narrow<'a>>; 3] {
    let balls = [0, 1].map(|axis| position[axis].ball());
    let from = balls.map(|(middle, _)| {
        let Wide { high, low } = middle.normalized();
        Wide { high: high.clamp(-FARTHEST_FROM_LINES, FARTHEST_FROM_LINES), low: low.clamp(-65_536.0, 65_536.0) }
    });
    let args = [from[0].high, from[0].low, from[1].high, from[1].low];
    let row = Narrow::intrinsic(Kernel::NearestSegment(segments.clone()), &args);
    let read = |offset, nth| field(&segments.rows, row, offset, nth);
    let start = |nth| read(offset_of!(Segment, start), nth);
    let offset = [0, 1].map(|axis| (from[axis].high - start(2 * axis)) + (from[axis].low - start(2 * axis + 1)));
    let [share_x, share_z] = [0, 1].map(|axis| offset[axis] * read(offset_of!(Segment, inverse), axis));
    let t = (share_x + share_z).clamp(0.0, 1.0);
    let way = [0, 1].map(|axis| read(offset_of!(Segment, along), axis) * t - offset[axis]);
    let distance = (way[0] * way[0] + way[1] * way[1]).sqrt();
    if position.iter().all(|along| along.is_point()) {
        return [distance, way[0], way[1]].map(Interval::point);
    }
    let radius = (balls[0].1 * balls[0].1 + balls[1].1 * balls[1].1).sqrt();
    let margin = (distance + radius + segments.longest) * (4.0 * NARROW_ROUNDING);
    let distance = Interval::point(distance).widened(radius + margin).map(|end| end.max(0.0));
    let way = Interval { min: -distance.max, max: distance.max };
    [distance, way, way]
}
