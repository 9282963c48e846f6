//! Chooses where the camera starts: within sight of the surface, whatever the terrain is.
//!
//! Land is seen from the south and from above, and so is a planet or any other shape. Where there is no sky, the camera
//! starts inside the roomiest cave that it finds nearby. Distances are in voxels, so that they suit any scale.

use crate::window::camera::Camera;
use crate::window::terrain::Terrain;
use landform::Result;
use landform::glam::{DVec2, DVec3, IVec3};
use std::f64::consts::TAU;

/// How far south of its target the camera starts by default.
const DISTANCE_IN_VOXELS: f64 = 260.0;
/// The same for a graph with an extent, in units of its longer side.
const DISTANCE_IN_SIDES: f64 = 0.6;
/// The same for a planet, from its centre and in units of its sea's radius.
const DISTANCE_IN_RADII: f64 = 2.5;
/// How far the camera starts above its target, or above the ground if that is higher, as a share of that distance.
const SLOPE: f64 = 50.0 / DISTANCE_IN_VOXELS;
/// How far above and below y = 0 the ground is looked for.
const GROUND_SEARCH_IN_VOXELS: f64 = 8192.0;
const MAX_SEARCH_IN_METRES: f64 = 1e8;

/// If that finds none, grids with these spacings are sampled in turn.
const GRID_SPACINGS_IN_VOXELS: [f64; 5] = [1.0, 4.0, 16.0, 64.0, 256.0];
/// The samples of such a grid on each side of its centre.
const GRID_REACH: i32 = 16;
/// The most places in a cave that are tried.
const MAX_CAVE_PLACES: usize = 48;
/// The level directions in which the camera may look there.
const CAVE_BEARINGS: usize = 12;
const CAVE_SIGHT_IN_VOXELS: f64 = 128.0;

/// The camera at the start. The user may have chosen its eye, its target or both.
pub fn camera(terrain: &Terrain, eye: Option<DVec3>, target: Option<DVec3>) -> Result<Camera> {
    let subject = match target {
        Some(target) => Subject::in_the_open(target),
        None => find_subject(terrain)?,
    };
    let eye = match eye.or(subject.eye_in_cave) {
        Some(eye) => eye,
        None => eye_from_south(terrain, subject.target)?,
    };
    Ok(Camera::new(eye, subject.target, terrain.voxel()))
}

/// What to look at.
struct Subject {
    target: DVec3,
    /// Where to look from, if the target is in a cave.
    eye_in_cave: Option<DVec3>,
}

impl Subject {
    fn in_the_open(target: DVec3) -> Self {
        Self { target, eye_in_cave: None }
    }
}

fn find_subject(terrain: &Terrain) -> Result<Subject> {
    let graph = terrain.generator().graph();
    if graph.sea_radius().is_some() {
        return Ok(Subject::in_the_open(DVec3::ZERO));
    }
    let middle = graph.extent().map_or(DVec2::ZERO, |extent| extent.min.midpoint(extent.max));
    let middle = DVec3::new(middle.x, 0.0, middle.y);
    Ok(match look_down(terrain, middle)? {
        Column::Land(ground) => Subject::in_the_open(ground),
        Column::AllAir => {
            let ground = points_near(terrain, middle, |density| density < 0.0)?;
            Subject::in_the_open(ground.first().copied().unwrap_or(middle))
        }
        Column::NoSky => {
            let air = points_near(terrain, middle, |density| density > 0.0)?;
            view_in_cave(terrain, &air)?.unwrap_or(Subject::in_the_open(middle))
        }
    })
}

/// What a ray from high above meets.
enum Column {
    Land(DVec3),
    AllAir,
    /// The ray starts in the ground.
    NoSky,
}

fn look_down(terrain: &Terrain, point: DVec3) -> Result<Column> {
    let top = (GROUND_SEARCH_IN_VOXELS * terrain.voxel()).min(MAX_SEARCH_IN_METRES);
    Ok(match terrain.raycast(point.with_y(top), DVec3::NEG_Y, 2.0 * top)? {
        Some(hit) if hit.distance == 0.0 => Column::NoSky,
        Some(hit) => Column::Land(hit.position),
        None => Column::AllAir,
    })
}

/// The points with a wanted density on the finest grid that has any, nearest to its centre first.
fn points_near(terrain: &Terrain, center: DVec3, is_wanted: impl Fn(f64) -> bool) -> Result<Vec<DVec3>> {
    let side = 2 * GRID_REACH + 1;
    let offset_of = |index: i32| IVec3::new(index % side, index / side % side, index / side / side) - GRID_REACH;
    let mut offsets: Vec<IVec3> = (0..side.pow(3)).map(offset_of).collect();
    offsets.sort_by_key(|offset| offset.length_squared());

    for voxels in GRID_SPACINGS_IN_VOXELS {
        let spacing = (voxels * terrain.voxel()).min(MAX_SEARCH_IN_METRES / f64::from(GRID_REACH));
        let points: Vec<DVec3> = offsets.iter().map(|offset| center + offset.as_dvec3() * spacing).collect();
        let samples = points.iter().zip(terrain.densities(&points)?);
        let wanted: Vec<DVec3> = samples.filter(|&(_, density)| is_wanted(density)).map(|(&point, _)| point).collect();
        if !wanted.is_empty() {
            return Ok(wanted);
        }
    }
    Ok(Vec::new())
}

/// The longest level view from whichever of some points in the air is farthest from any wall.
fn view_in_cave(terrain: &Terrain, air: &[DVec3]) -> Result<Option<Subject>> {
    let sight = (CAVE_SIGHT_IN_VOXELS * terrain.voxel()).min(MAX_SEARCH_IN_METRES);
    let bearing = |index: usize| DVec2::from_angle(TAU * index as f64 / CAVE_BEARINGS as f64);
    let level_directions = || (0..CAVE_BEARINGS).map(bearing).map(|way| DVec3::new(way.y, 0.0, -way.x));

    let mut best = None;
    let mut best_clearance = -1.0;
    for &eye in air.iter().step_by(air.len().div_ceil(MAX_CAVE_PLACES).max(1)) {
        let mut clearance = sight;
        let mut longest_view = DVec3::ZERO;
        for direction in level_directions().chain([DVec3::Y, DVec3::NEG_Y]) {
            let distance = terrain.raycast(eye, direction, sight)?.map_or(sight, |hit| hit.distance);
            clearance = clearance.min(distance);
            if direction.y == 0.0 && distance > longest_view.length() {
                longest_view = direction * distance;
            }
        }
        if clearance > best_clearance {
            best_clearance = clearance;
            best = Some(Subject { target: eye + longest_view, eye_in_cave: Some(eye) });
        }
    }
    Ok(best)
}

/// A point to the south of the target, and above both it and the ground.
fn eye_from_south(terrain: &Terrain, target: DVec3) -> Result<DVec3> {
    // With an extent, stand back far enough to see it, but keep its middle well within the view distance.
    let graph = terrain.generator().graph();
    let distance = match graph.extent() {
        Some(extent) => {
            (DISTANCE_IN_SIDES * (extent.max - extent.min).max_element()).min(terrain.view_distance() / 2.0)
        }
        None => graph.sea_radius().map_or(DISTANCE_IN_VOXELS * terrain.voxel(), |radius| DISTANCE_IN_RADII * radius),
    };
    let mut eye = target + DVec3::Z * distance;
    if let Column::Land(ground) = look_down(terrain, eye)? {
        eye = eye.max(ground);
    }
    Ok(eye + DVec3::Y * SLOPE * distance)
}
