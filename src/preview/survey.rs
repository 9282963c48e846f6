//! Finds where a density's surface lies, so that a picture can frame it.
//!
//! The search lays a coarse grid over a box, shrinks the box to the cells that hold the surface, and repeats. If a box
//! holds none, a larger one is tried. All of this runs on the CPU, so that every back end gets the same frame.

use super::labels::format_rounded;
use super::natural_box::{box_within_world, natural_box};
use crate::cpu::{Interpreter, PlanInstance};
use crate::error::Result;
use crate::generator::Generator;
use crate::grid::{Aabb, MAX_COORDINATE, indices_between};
use crate::program::StepId;
use glam::{DVec3, IVec3};

/// The cells along each side of the grid.
const CELLS: i32 = 24;
/// The most times that a box is shrunk around the surface.
const MAX_REFINEMENTS: usize = 8;
/// Refinement stops once no side of the box shrinks by this factor.
const MIN_SHRINK_FACTOR: f64 = 1.5;
/// The factor by which a box with no surface is enlarged.
const GROWTH_FACTOR: f64 = 4.0;
/// The least half side of the first box that is enlarged, in metres. Far from the origin, rounding can leave a small
/// box with no size, and that would never grow.
const MIN_HALF_SIDE: f64 = 1e-9;
/// A surface that fills this fraction of a box along an axis is taken to go on past it.
const SPANNING_FRACTION: f64 = 0.99;

/// Searches for the surface of one density.
pub struct Surveyor<'a> {
    generator: &'a Generator,
    pub density: StepId,
    /// The plan that bounds the density over boxes.
    pub bounds: PlanInstance,
}

/// The part of the surface that a search found.
#[derive(Clone, Copy)]
pub struct Surface {
    pub aabb: Aabb,
    /// Of the points in cells that hold the surface, the nearest to the centre of the searched box.
    pub nearest: DVec3,
    /// Whether the surface spans the searched box along x or z, as land does and a closed shape does not.
    pub is_endless: bool,
}

impl<'a> Surveyor<'a> {
    pub fn new(generator: &'a Generator, density: StepId) -> Result<Self> {
        let bounds = generator.density_on_cpu(&[density])?.box_bounds.clone();
        Ok(Self { generator, density, bounds })
    }

    pub fn densities(&self, points: &[DVec3]) -> Result<Vec<f64>> {
        let mut densities = self.generator.sample_on_cpu(&[self.density], points)?;
        if self.generator.edits_density(self.density) {
            self.generator.edit_densities(points, &mut densities, 0)?;
        }
        Ok(densities)
    }

    /// The surface to show by default: that in the density's natural box, or else one farther away.
    pub fn find_surface(&self) -> Result<Option<Surface>> {
        let natural = natural_box(self.generator.graph(), self.density);
        if let Some(surface) = self.find_within(natural)? {
            // A shape that spans the box from bottom to top is probably cut off, and needs a larger box.
            let fits_vertically = surface.aabb.size().y < SPANNING_FRACTION * natural.size().y;
            if fits_vertically || surface.is_endless {
                return Ok(Some(surface));
            }
        }

        let Some(distant) = self.find_around(natural)? else { return Ok(None) };
        if !distant.is_endless {
            return Ok(Some(distant));
        }
        // Distant land is still shown at its natural scale.
        let moved = box_within_world(distant.nearest, natural.size() / 2.0);
        Ok(self.find_within(moved)?.or(Some(distant)))
    }

    /// Closes in on the surface within a box.
    pub fn find_within(&self, searched: Aabb) -> Result<Option<Surface>> {
        let center = searched.center();
        let mut aabb = searched;
        let mut nearest = center;
        for _ in 0..MAX_REFINEMENTS {
            let cells = self.surface_cells(aabb)?;
            let Some(shrunk) = cells.iter().copied().reduce(Aabb::union) else { return Ok(None) };
            let nearest_in_each = cells.iter().map(|cell| center.clamp(cell.min, cell.max));
            nearest =
                nearest_in_each.min_by(|a, b| a.distance(center).total_cmp(&b.distance(center))).unwrap_or(nearest);

            let has_converged = aabb.size().cmplt(MIN_SHRINK_FACTOR * shrunk.size()).all();
            aabb = shrunk;
            if has_converged {
                break;
            }
        }
        let spans = (aabb.size() / searched.size()).cmpgt(DVec3::splat(SPANNING_FRACTION));
        Ok(Some(Surface { aabb, nearest, is_endless: spans.x || spans.z }))
    }

    /// The warning for a view of a box that shows no surface. It says where to look instead.
    pub fn directions_to_surface(&self, view_name: &str, aabb: Aabb) -> Result<String> {
        let center = aabb.center();
        let medium = if self.densities(&[center])?[0] < 0.0 { "ground" } else { "air" };
        let Some(Surface { nearest, .. }) = self.find_around(aabb)? else {
            return Ok(format!("{view_name} shows no surface, and none was found anywhere: all is {medium}"));
        };
        let offset = nearest - center;
        let direction = direction_in_words(offset);
        // The farther the surface is, the fewer digits of its position mean anything.
        let spread = 10.0 * offset.length().max(1.0);
        let position = nearest.to_array().map(|coordinate| format_rounded(coordinate, spread)).join(",");
        Ok(format!("{view_name} shows no surface, only {medium}; the surface lies {direction}, near {position}"))
    }

    /// Searches ever larger cubes around a box, up to the whole world.
    fn find_around(&self, aabb: Aabb) -> Result<Option<Surface>> {
        let mut half_side = aabb.size().max_element().max(MIN_HALF_SIDE);
        loop {
            let surface = self.find_within(box_within_world(aabb.center(), DVec3::splat(half_side)))?;
            if surface.is_some() || half_side > 2.0 * MAX_COORDINATE {
                return Ok(surface);
            }
            half_side *= GROWTH_FACTOR;
        }
    }

    /// The cells of a grid over a box that hold the surface, or may do.
    fn surface_cells(&self, aabb: Aabb) -> Result<Vec<Aabb>> {
        let indices_in_cube = |side| indices_between([IVec3::ZERO, IVec3::splat(side)]);
        let corner_at = |index: IVec3| aabb.min + aabb.size() * index.as_dvec3() / f64::from(CELLS);
        let cell_at = |index| Aabb::from_corners(corner_at(index), corner_at(index + 1));

        // First look for cells whose corners differ in sign. The corners come in order of x, then z, then y.
        let corners: Vec<DVec3> = indices_in_cube(CELLS + 1).map(corner_at).collect();
        let densities = self.densities(&corners)?;
        let strides = IVec3::new(1, (CELLS + 1).pow(2), CELLS + 1);
        let is_ground = |index: IVec3| densities[index.dot(strides) as usize] < 0.0;
        let is_crossed =
            |&index: &IVec3| indices_in_cube(2).any(|offset| is_ground(index + offset) != is_ground(index));
        let crossed: Vec<Aabb> = indices_in_cube(CELLS).filter(is_crossed).map(cell_at).collect();
        if !crossed.is_empty() {
            return Ok(crossed);
        }

        // A small shape may lie between the corners, so take the cells that interval bounds cannot rule out.
        let cells: Vec<Aabb> = indices_in_cube(CELLS).map(cell_at).collect();
        let mut interpreter = Interpreter::for_scattered(&self.bounds);
        let intervals = interpreter.eval_intervals(cells.iter().map(|cell| [cell.min, cell.max]));
        let mut possible = Vec::new();
        for (cell, [min_density, max_density]) in cells.into_iter().zip(intervals) {
            if min_density < 0.0 && max_density >= 0.0 {
                possible.push(cell);
            }
        }
        Ok(possible)
    }
}

/// Names the direction of an offset's longest component.
fn direction_in_words(offset: DVec3) -> &'static str {
    const WORDS_BY_AXIS: [[&str; 2]; 3] =
        [["to the west", "to the east"], ["below", "above"], ["to the north", "to the south"]];
    let axis = offset.abs().max_position();
    let [negative, positive] = WORDS_BY_AXIS[axis];
    if offset[axis] > 0.0 { positive } else { negative }
}
