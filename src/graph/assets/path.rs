//! Reads an asset of the type `path`: the points that a tube passes through, each with a radius.

use crate::assets::{Ball, Tube};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;
use glam::DVec3;

/// The most points in a path. Each sample tests the bounds of every section between them.
const MAX_POINTS: usize = 256;
/// The greatest magnitude of a coordinate or a radius, in metres.
const MAX_MAGNITUDE: f64 = 1e9;
/// The least distance from one point to the next, in metres. Between two that coincide, the curve has no direction.
const MIN_SPACING: f64 = 1e-6;

pub fn read_path(table: &Item) -> Result<Tube, Problem> {
    table.allow_only_keys(&["type", "points"])?;
    let list = table.required("points")?;
    let items = list.list()?;
    if !(2..=MAX_POINTS).contains(&items.len()) {
        return Err(list.expected(&format!("from 2 points to the limit of {MAX_POINTS}, as [[x, y, z, radius], …]")));
    }

    let mut points: Vec<Ball> = Vec::with_capacity(items.len());
    for item in items {
        let point = read_point(item)?;
        if points.last().is_some_and(|last| last.center.distance(point.center) < MIN_SPACING) {
            return Err(item.problem("this point lies where the one before it does; move it or remove it"));
        }
        points.push(point);
    }
    Ok(Tube::through(&points))
}

fn read_point(item: &Item) -> Result<Ball, Problem> {
    if let Data::List(numbers) = &item.data
        && let [x, y, z, radius] = numbers.as_slice()
    {
        let center = DVec3::new(read_metres(x)?, read_metres(y)?, read_metres(z)?);
        return Ok(Ball { center, radius: read_radius(radius)? });
    }
    Err(item.expected("a point as [x, y, z, radius]"))
}

fn read_radius(item: &Item) -> Result<f64, Problem> {
    let radius = read_metres(item)?;
    if radius < 0.0 {
        return Err(item.expected("a radius of 0 or more"));
    }
    Ok(radius)
}

fn read_metres(item: &Item) -> Result<f64, Problem> {
    let metres = item.number()?;
    if metres.abs() > MAX_MAGNITUDE {
        return Err(item.problem("this is past the limit of ±1e9 m for a path"));
    }
    Ok(metres)
}
