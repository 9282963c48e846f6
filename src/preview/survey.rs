//! Finds a field's surface, to frame it. This runs on the CPU, so every back end gets the same frame.

use super::canvas::rounded;
use crate::cpu::{Interpreter, PlanInstance};
use crate::error::Result;
use crate::generator::Generator;
use crate::graph::Graph;
use crate::grid::{Aabb, MAX_COORDINATE, indices_between};
use crate::program::{Function, NOISE_SETTINGS, Op, StepId, reachable};
use crate::reference::Evaluator;
use glam::{DVec3, IVec3};

/// Along each side of one look at a box.
const CELLS: i32 = 24;
const PLAIN_REACH: f64 = 256.0;

pub struct Surveyor<'a> {
    generator: &'a Generator,
    density: StepId,
    pub bounds: PlanInstance,
}

#[derive(Clone, Copy)]
pub struct Surface {
    /// It holds the part of the surface that was found.
    pub area: Aabb,
    /// Near the surface, and nearest the middle of where was looked.
    pub nearest: DVec3,
    /// Whether it runs on past the sides of where was looked, as land does.
    pub is_endless: bool,
}

/// A box that shows a node's character: its first image, or a few of its largest noise's cells.
pub fn natural_area(graph: &Graph, root: StepId) -> Aabb {
    let ends = [DVec3::ZERO, DVec3::new(4096.0, 0.0, 0.0), DVec3::new(0.0, 0.0, 4096.0)]
        .map(|point| Evaluator::new(graph.program(), graph.inputs(), &[root]).evaluate(point).clone());
    let mut cell: Option<f64> = None;
    for step in reachable(&graph.program().steps, &[root], |_| true).into_iter().map(|id| graph.program().step(id)) {
        match &step.op {
            Op::Intrinsic(Function::Texture(sampler)) if !sampler.repeats => {
                let (place, size) = (sampler.image.placement, sampler.image.size);
                let [x, z] = [0, 1].map(|axis| (size[axis] - 1).max(1) as f64 * place.pixel_size[axis] / 2.0);
                let (middle, reach) =
                    (DVec3::new(place.origin[0] + x, 0.0, place.origin[1] + z), DVec3::new(x, x.max(z), z));
                return within_limit(middle, reach);
            }
            Op::Intrinsic(Function::Fractal(_) | Function::Cellular(_)) => {
                let moved = |&arg: &StepId| [1, 2].map(|end| (ends[end].value(arg) - ends[0].value(arg)).abs());
                let cells = step.args[NOISE_SETTINGS..].iter().flat_map(moved).fold(0.0, f64::max);
                cell = cell.into_iter().chain((cells > 1e-5).then_some(4096.0 / cells)).reduce(f64::max);
            }
            _ => {}
        }
    }
    // A power of √2, so that the frame does not wander from seed to seed.
    let reach = cell.map_or(PLAIN_REACH, |cell| ((1.3 * cell).max(1.0).log2() * 2.0).round().exp2().sqrt());
    within_limit(DVec3::ZERO, DVec3::splat(reach))
}

fn within_limit(middle: DVec3, reach: DVec3) -> Aabb {
    let limit = DVec3::splat(MAX_COORDINATE);
    Aabb::from_corners((middle - reach).clamp(-limit, limit), (middle + reach).clamp(-limit, limit))
}

impl<'a> Surveyor<'a> {
    pub fn new(generator: &'a Generator, density: StepId) -> Result<Self> {
        Ok(Self { generator, density, bounds: generator.density_on_cpu(&[density])?.box_bounds.clone() })
    }

    pub fn densities(&self, points: &[DVec3]) -> Result<Vec<f64>> {
        self.generator.sample_on_cpu(&[self.density], points)
    }

    /// The cells whose corners differ, or else those that bounds cannot rule out.
    fn cells(&self, area: Aabb) -> Result<Vec<Aabb>> {
        let corner = |index: IVec3| area.min + area.size() * index.as_dvec3() / f64::from(CELLS);
        let cube = |side| indices_between([IVec3::ZERO, IVec3::splat(side)]);
        let cell = |index| Aabb::from_corners(corner(index), corner(index + 1));
        let densities = self.densities(&cube(CELLS + 1).map(corner).collect::<Vec<_>>())?;
        let is_ground =
            |index: IVec3| densities[index.dot(IVec3::new(1, (CELLS + 1).pow(2), CELLS + 1)) as usize] < 0.0;
        let is_crossed = |&index: &IVec3| cube(2).any(|step| is_ground(index + step) != is_ground(index));
        let mut cells: Vec<Aabb> = cube(CELLS).filter(is_crossed).map(cell).collect();
        if cells.is_empty() {
            let all: Vec<Aabb> = cube(CELLS).map(cell).collect();
            let ranges =
                Interpreter::for_scattered(&self.bounds).eval_intervals(all.iter().map(|cell| [cell.min, cell.max]));
            cells.extend(
                all.into_iter()
                    .zip(ranges)
                    .filter(|(_, [least, most])| *least < 0.0 && *most >= 0.0)
                    .map(|(cell, _)| cell),
            );
        }
        Ok(cells)
    }

    /// Closes in on the surface within a box.
    pub fn within(&self, whole: Aabb) -> Result<Option<Surface>> {
        let (mut area, mut nearest) = (whole, whole.center());
        for _ in 0..8 {
            let cells = self.cells(area)?;
            let Some(found) = cells.iter().copied().reduce(Aabb::union) else { return Ok(None) };
            let points = cells.iter().map(|cell| whole.center().clamp(cell.min, cell.max));
            nearest = points
                .min_by(|a, b| a.distance(whole.center()).total_cmp(&b.distance(whole.center())))
                .unwrap_or(nearest);
            if std::mem::replace(&mut area, found).size().cmplt(1.5 * found.size()).all() {
                break;
            }
        }
        let spans = (area.size() / whole.size()).cmpgt(DVec3::splat(0.99));
        Ok(Some(Surface { area, nearest, is_endless: spans.x || spans.z }))
    }

    /// Looks ever farther around a box.
    pub fn around(&self, area: Aabb) -> Result<Option<Surface>> {
        let mut reach = area.size().max_element();
        loop {
            let surface = self.within(within_limit(area.center(), DVec3::splat(reach)))?;
            if surface.is_some() || reach > 2.0 * MAX_COORDINATE {
                return Ok(surface);
            }
            reach *= 4.0;
        }
    }

    /// The surface in the field's natural area, or in one like it that lies elsewhere.
    pub fn frame(&self) -> Result<Option<Surface>> {
        let natural = natural_area(self.generator.graph(), self.density);
        if let Some(surface) =
            self.within(natural)?.filter(|found| found.area.size().y < 0.99 * natural.size().y || found.is_endless)
        {
            return Ok(Some(surface));
        }
        match self.around(natural)? {
            Some(far) if far.is_endless => {
                Ok(self.within(within_limit(far.nearest, natural.size() / 2.0))?.or(Some(far)))
            }
            closed => Ok(closed),
        }
    }

    /// Says where to look, for a view that shows no surface.
    pub fn directions(&self, what: &str, area: Aabb) -> Result<String> {
        let from = area.center();
        let medium = if self.densities(&[from])?[0] < 0.0 { "ground" } else { "air" };
        let Some(Surface { nearest, .. }) = self.around(area)? else {
            return Ok(format!("{what} shows no surface, and none was found anywhere: all is {medium}"));
        };
        let way = nearest - from;
        let axis = way.abs().max_position();
        let word = [["to the west", "to the east"], ["below", "above"], ["to the north", "to the south"]][axis]
            [usize::from(way[axis] > 0.0)];
        let place = nearest.to_array().map(|along| rounded(along, 10.0 * way.length().max(1.0))).join(",");
        Ok(format!("{what} shows no surface, only {medium}; the surface lies {word}, near {place}"))
    }
}
