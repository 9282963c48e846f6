//! What is found by searching line segments, in x and z: the nearest point, a polygon's distance, and a road's height.
//!
//! A kernel finds the nearest segment, and the position is then projected onto it. A distance changes no faster than
//! the position does, so over a box it stays within the box's radius of the distance from the centre.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.

use super::table::Row;
use crate::assets::{GradeTable, Polygons, Segment, Segments, Shared};
use crate::plan::double_float::DoubleFloat;
use crate::plan::interval::{Interval, all_points};
use crate::plan::kernel::Kernel;
use crate::plan::number::{SINGLE_FLOAT_ERROR, SingleFloat};
use crate::plan::tables::{ImagePart, MapTable};
use crate::program::MapOutput;
use std::mem::offset_of;

/// A position's high part is clamped to this many metres, so that its square does not overflow.
const MAX_HIGH_PART: f64 = (1u64 << 40) as f64;
/// The largest low part that goes with [`MAX_HIGH_PART`], which is half of a unit in its last place.
const MAX_LOW_PART: f64 = (1u64 << 16) as f64;

/// Lengths are made this much longer where rounding must not leave a piece of road out of a bound.
const REACH_MARGIN: f64 = 1.001;
/// The least falloff that is divided by.
const MIN_FALLOFF: f64 = 1e-30;
/// A bound on the rounding error of a blend of roads, whose heights are scaled to about 1.
const BLEND_ERROR: f64 = 1e-4;

pub struct NearestPoint<'a> {
    pub distance: Interval<SingleFloat<'a>>,
    /// The offset from the position to the point, in x and z.
    pub offset: [Interval<SingleFloat<'a>>; 2],
}

pub fn nearest_point<'a>(segments: &Shared<Segments>, position: &[Interval<DoubleFloat<'a>>]) -> NearestPoint<'a> {
    let offset = offset_to_nearest(segments, center_of(position));
    let distance = length(offset);
    if all_points(position) {
        return NearestPoint { distance: Interval::point(distance), offset: offset.map(Interval::point) };
    }

    let distance = Interval::point(distance).widened(max_change(segments, position, distance)).map(|end| end.max(0.0));
    // The offset jumps where another segment becomes the nearest, so only its length bounds it.
    let any_direction = Interval { min: -distance.max, max: distance.max };
    NearestPoint { distance, offset: [any_direction; 2] }
}

pub fn polygon_distance<'a>(
    polygons: &Shared<Polygons>,
    position: &[Interval<DoubleFloat<'a>>],
) -> Interval<SingleFloat<'a>> {
    let center @ [x, z] = center_of(position);
    let distance = length(offset_to_nearest(&polygons.outlines, center));
    let winding = SingleFloat::intrinsic(Kernel::WindingNumber(polygons.clone()), &[x.high, x.low, z.high, z.low]);
    let signed = Interval::point(winding.abs().greater(0.0).select(-distance, distance));
    if all_points(position) { signed } else { signed.widened(max_change(&polygons.outlines, position, distance)) }
}

/// `weighting` is the squared distance to the nearest piece, and the falloff.
pub fn road_blend<'a>(
    pieces: &Shared<Segments>,
    map: usize,
    position: &[Interval<DoubleFloat<'a>>],
    weighting: &[Interval<SingleFloat<'a>>],
) -> Interval<SingleFloat<'a>> {
    let [x, z] = center_of(position);
    let table = |table| MapTable { output: MapOutput::of_grade(map, table), part: ImagePart::Pixels };
    let [squared_nearest, falloff] = [weighting[0], weighting[1]];
    if all_points(position) && all_points(weighting) {
        let args = [x.high, x.low, z.high, z.low, squared_nearest.min, falloff.min];
        return Interval::point(SingleFloat::intrinsic(
            Kernel::RoadBlend(pieces.clone(), table(GradeTable::Blend)),
            &args,
        ));
    }

    // Only the roads that have a weight somewhere in the box can reach the mean.
    let radius = radius_of(position) + length([x.low, z.low]);
    let band_end = (squared_nearest.max.max(0.0) + radius.number(1.0) / falloff.min.max(MIN_FALLOFF)).sqrt();
    let [squared_reach, squared_radius] = [band_end + radius, radius].map(|metres| metres * metres * REACH_MARGIN);
    let [negated_min, max] = [0, 1].map(|side| {
        let kernel = Kernel::RoadExtreme(pieces.clone(), table(GradeTable::Bounds), side);
        SingleFloat::intrinsic(kernel, &[x.high, z.high, squared_reach, squared_radius]) + BLEND_ERROR
    });
    Interval { min: -negated_min, max }
}

fn radius_of<'a>(position: &[Interval<DoubleFloat<'a>>]) -> SingleFloat<'a> {
    length([0, 1].map(|axis| position[axis].to_ball().radius))
}

fn center_of<'a>(position: &[Interval<DoubleFloat<'a>>]) -> [DoubleFloat<'a>; 2] {
    [0, 1].map(|axis| clamp_coordinate(position[axis].to_ball().center))
}

/// How far the distance to some segments can be, within a box, from the `distance` at its centre.
fn max_change<'a>(
    segments: &Segments,
    position: &[Interval<DoubleFloat<'a>>],
    distance: SingleFloat<'a>,
) -> SingleFloat<'a> {
    let radius = radius_of(position);
    let margin = (distance + radius + segments.longest) * (4.0 * SINGLE_FLOAT_ERROR);
    radius + margin
}

fn clamp_coordinate(coordinate: DoubleFloat) -> DoubleFloat {
    let DoubleFloat { high, low } = coordinate.normalized();
    DoubleFloat { high: high.clamp(-MAX_HIGH_PART, MAX_HIGH_PART), low: low.clamp(-MAX_LOW_PART, MAX_LOW_PART) }
}

fn offset_to_nearest<'a>(segments: &Shared<Segments>, point: [DoubleFloat<'a>; 2]) -> [SingleFloat<'a>; 2] {
    let [x, z] = point;
    let index = SingleFloat::intrinsic(Kernel::NearestSegment(segments.clone()), &[x.high, x.low, z.high, z.low]);
    let segment = Row::new(&segments.rows, index);

    // The high parts cancel near the segment, so one f32 is enough from here on.
    let from_start = [0, 1].map(|axis| {
        let high = point[axis].high - segment.element(offset_of!(Segment, start), 2 * axis);
        let low = point[axis].low - segment.element(offset_of!(Segment, start), 2 * axis + 1);
        high + low
    });
    // Project onto the segment. `t` goes from 0 at its start to 1 at its end.
    let [t_x, t_z] = [0, 1].map(|axis| from_start[axis] * segment.element(offset_of!(Segment, inverse), axis));
    let t = (t_x + t_z).clamp(0.0, 1.0);
    [0, 1].map(|axis| segment.element(offset_of!(Segment, along), axis) * t - from_start[axis])
}

fn length([x, z]: [SingleFloat; 2]) -> SingleFloat {
    (x * x + z * z).sqrt()
}
