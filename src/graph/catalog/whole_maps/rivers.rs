//! Reads the outputs of `rivers` between their samples. `raster::Operation::Rivers` says what they hold.

use super::reader::{Corner, MapReader};
use crate::graph::catalog::NodeResult;
use crate::graph::catalog::call::Call;
use crate::graph::catalog::maths::{divide, lerp, smooth_step};
use crate::graph::value::{Scalar, Vector};
use crate::program::{Filter, Function, MapKind};

const DISTANCE: usize = 0;
const TO_START: [usize; 2] = [1, 2];
const ALONG: [usize; 2] = [3, 4];
const HALF_WIDTH: usize = 5;

/// The distances from the centre line, in cells, between which the measured distance gives way to the interpolated one.
const BLEND: [f64; 2] = [1.0, 2.0];
/// The interpolated distance is at most this many cells too small.
const MAX_UNDERSHOOT: f64 = 0.25;

pub fn lower<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let kind = MapKind::Rivers { min_area: call.positive("min_area")?.id, width: call.positive("width")?.id };
    let map = MapReader::new(call, "height", kind)?;
    let interpolated = map.read(DISTANCE, Filter::Cubic);

    // All four corners may hold a brook that has run into a wide river, whose bank the interpolated distance still finds.
    let mut measured = interpolated + map.cell * MAX_UNDERSHOOT;
    for corner in map.corners() {
        measured = measured.min(cells_to_bank(&map, &corner) * map.cell);
    }

    let cells_to_centre = interpolated / map.cell + map.read(HALF_WIDTH, Filter::Linear);
    let [near, far] = BLEND.map(|cells| interpolated.number(cells));
    let blend = lerp(measured, interpolated, smooth_step(near, far, cells_to_centre));
    let is_near = Scalar::intrinsic(Function::Unlikely, &[cells_to_centre.less(far)]);
    let distance = is_near.select(blend, interpolated);

    // A river that leaves the extent runs dry within a cell.
    let gap = map.gap();
    let distance_at_edge = lerp(distance, distance.max(0.0), gap / map.cell);
    Ok((distance_at_edge + gap).into())
}

/// The signed distance from the point to the bank of the piece of river that a corner holds.
fn cells_to_bank<'a>(map: &MapReader<'a>, corner: &Corner<'a>) -> Scalar<'a> {
    let read = |outputs: [usize; 2]| Vector::from_iter(outputs.map(|output| map.read_corner(output, corner)));
    let from_start = corner.to_point.minus(&read(TO_START));
    let along = read(ALONG);
    let t = divide(from_start.dot(&along), along.dot(&along)).clamp(0.0, 1.0);
    from_start.minus(&along.times(t)).length() - map.read_corner(HALF_WIDTH, corner)
}
