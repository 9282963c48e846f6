//! Starts generators, and reads their terrain: as maps, at points and along rays.

use crate::graph::LandformGraph;
use crate::options::{LandformOptions, to_options};
use crate::pointers::{array, give_handle, not_null, out_array, text};
use crate::status::{LandformStatus, Outcome, bad_argument, guard};
use landform::glam::DVec3;
use landform::{Generator, Hit, MapGrid, Ray};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Makes terrain from a graph. It holds the GPU's device, the shaders and any erosion, so keep one for many jobs.
pub struct LandformGenerator(pub Generator);

/// A position in metres, or a direction.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LandformVector {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A map's pixels. The one in column c and row r lies at x = origin_x + c * spacing and z = origin_z + r * spacing.
#[repr(C)]
pub struct LandformGrid {
    pub width: u32,
    pub height: u32,
    pub origin_x: f64,
    pub origin_z: f64,
    pub spacing: f64,
    /// With `max_y`, where a graph without `height` is searched for its top surface. If both are 0, the search goes
    /// from -256 to 256, or as far as the graph's extent needs.
    pub min_y: f64,
    pub max_y: f64,
}

/// A ray that goes `reach` metres. Its direction may have any length but zero.
#[repr(C)]
pub struct LandformRay {
    pub origin: LandformVector,
    pub direction: LandformVector,
    pub reach: f64,
}

/// Where a ray first meets the ground. For one that misses, all of it is zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LandformHit {
    /// It lies just inside the ground.
    pub position: LandformVector,
    pub normal: LandformVector,
    /// It is 0 if the ray starts in the ground.
    pub distance: f64,
    pub material: u8,
    pub is_hit: bool,
}

impl From<LandformVector> for DVec3 {
    fn from(LandformVector { x, y, z }: LandformVector) -> Self {
        Self::new(x, y, z)
    }
}

impl From<DVec3> for LandformVector {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Hit> for LandformHit {
    fn from(Hit { position, normal, distance, material, .. }: Hit) -> Self {
        Self { position: position.into(), normal: normal.into(), distance, material, is_hit: true }
    }
}

impl LandformGrid {
    fn to_map_grid(&self, generator: &Generator) -> Outcome<MapGrid> {
        let y_range = [self.min_y, self.max_y];
        let [min_y, max_y] = if y_range == [0.0; 2] { generator.default_y_range()? } else { y_range };
        let grid = MapGrid::new(self.width, self.height).origin([self.origin_x, self.origin_z]);
        Ok(grid.spacing(self.spacing).y_range(min_y, max_y))
    }
}

/// Starts a back end for a copy of a graph.
#[unsafe(no_mangle)]
pub extern "C" fn landform_generator_new(
    graph: Option<&LandformGraph>,
    options: Option<&LandformOptions>,
    generator: Option<&mut MaybeUninit<Option<Box<LandformGenerator>>>>,
) -> LandformStatus {
    give_handle("generator", generator, || {
        let graph = &not_null("graph", graph)?.graph;
        Ok(LandformGenerator(Generator::new(graph, to_options(options)?)?))
    })
}

/// Frees a generator.
#[unsafe(no_mangle)]
pub extern "C" fn landform_generator_free(generator: Option<Box<LandformGenerator>>) -> LandformStatus {
    guard(|| not_null("generator", generator).map(drop))
}

/// Changes to a copy of another graph, and keeps the back end. A new seed or param needs no new shader.
///
/// Scenes that exist keep the old graph. A world's snapshot loses its edits.
#[unsafe(no_mangle)]
pub extern "C" fn landform_generator_set_graph(
    generator: Option<&mut LandformGenerator>,
    graph: Option<&LandformGraph>,
) -> LandformStatus {
    guard(|| {
        not_null("generator", generator)?.0.set_graph(&not_null("graph", graph)?.graph);
        Ok(())
    })
}

/// Writes the graph's `height`, or else the top surface of its `density`, row by row from the least z.
///
/// `count` must be the grid's width times its height.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_generator_heightmap(
    generator: Option<&LandformGenerator>,
    grid: Option<&LandformGrid>,
    heights: *mut f32,
    count: usize,
) -> LandformStatus {
    guard(|| {
        let generator = &not_null("generator", generator)?.0;
        let grid = not_null("grid", grid)?.to_map_grid(generator)?;
        // SAFETY: The header asks for an array of that count.
        let heights = unsafe { out_array("heights", heights, count) }?;
        Ok(generator.heightmap_into(grid, heights)?)
    })
}

/// Does what `landform_generator_heightmap` does, for any float node. One that depends on y is read on the surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_generator_map(
    generator: Option<&LandformGenerator>,
    node: *const c_char,
    grid: Option<&LandformGrid>,
    values: *mut f32,
    count: usize,
) -> LandformStatus {
    guard(|| {
        let generator = &not_null("generator", generator)?.0;
        let grid = not_null("grid", grid)?.to_map_grid(generator)?;
        // SAFETY: The header asks for a string, and an array of that count.
        let (node, values) = unsafe { (text("node", node)?, out_array("values", values, count)?) };
        Ok(generator.map_into(node, grid, values)?)
    })
}

/// Evaluates a node, such as "density", and writes its components at each point in turn.
///
/// `value_count` must be the number of points times the node's number of components.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_generator_sample(
    generator: Option<&LandformGenerator>,
    node: *const c_char,
    points: *const LandformVector,
    point_count: usize,
    values: *mut f64,
    value_count: usize,
) -> LandformStatus {
    guard(|| {
        let generator = &not_null("generator", generator)?.0;
        // SAFETY: The header asks for a string, and an array of that count.
        let (node, points) = unsafe { (text("node", node)?, array("points", points, point_count)?) };
        let points: Vec<DVec3> = points.iter().map(|&point| point.into()).collect();

        let sampled = generator.sample(&[node], &points)?;
        if sampled.len() != value_count {
            return Err(bad_argument(format!("`values` must have room for {}, not {value_count}", sampled.len())));
        }
        // SAFETY: The header asks for an array of that count, and the inputs are no longer in use.
        unsafe { out_array("values", values, value_count) }?.copy_from_slice(&sampled);
        Ok(())
    })
}

/// Writes a hit for each of `count` rays. They miss no wall thicker than a millimetre.
///
/// One call for many rays is far faster than a call for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn landform_generator_raycast(
    generator: Option<&LandformGenerator>,
    rays: *const LandformRay,
    hits: *mut LandformHit,
    count: usize,
) -> LandformStatus {
    guard(|| {
        let generator = &not_null("generator", generator)?.0;
        // SAFETY: The header asks for an array of that count.
        let rays = unsafe { array("rays", rays, count) }?;
        let rays: Vec<Ray> = rays.iter().map(|ray| Ray::new(ray.origin, ray.direction, ray.reach)).collect();

        // SAFETY: The header asks for an array of that count, and the input is no longer in use.
        let hits = unsafe { out_array("hits", hits, count) }?;
        for (hit, found) in hits.iter_mut().zip(generator.raycast_many(&rays)?) {
            *hit = found.map(LandformHit::from).unwrap_or_default();
        }
        Ok(())
    })
}
