//! The 3d view: the field itself, in sunlight.

mod camera;
mod light;
mod march;
mod shade;
mod terms;

use super::canvas::Canvas;
use super::palette;
use super::survey::{Surface, Surveyor};
use super::{Drawn, Sitting};
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{Aabb, indices_between};
use crate::program::StepId;
use camera::{Camera, toward};
use glam::{DVec3, IVec3, Vec3};
use light::{Light, developed};
use march::{Ray, TILE, march};
use rayon::prelude::*;
use terms::terms;

/// Rays along the side of a square that is drawn at once.
const PATCH: usize = 128;

struct Shot<'a> {
    sitting: &'a Sitting<'a>,
    surveyor: Surveyor<'a>,
    density: StepId,
    terms: (Graph, Vec<StepId>),
    camera: Camera,
    light: Light,
    surface: Surface,
    /// A node that is painted on the ground, and its range.
    paint: Option<(StepId, [f64; 2])>,
}

/// The field that is drawn, and any node that is painted on it. A node is drawn itself if it has an inside and an outside.
fn subjects(sitting: &Sitting) -> Result<(StepId, Option<StepId>)> {
    let graph = sitting.graph();
    let is_output = |node: StepId| {
        ["density", "height", "material"].iter().any(|name| graph.float_node(name).is_ok_and(|id| id == node))
    };
    match sitting.node.filter(|&node| !is_output(node)) {
        Some(node) if graph.depends_on_y(node) && Surveyor::new(sitting.generator, node)?.frame()?.is_some() => {
            Ok((node, None))
        }
        painted => Ok((graph.density()?, painted)),
    }
}

pub fn draw(sitting: &Sitting) -> Drawn {
    let (graph, preview, (density, painted)) = (sitting.graph(), sitting.preview, subjects(sitting)?);
    let surveyor = Surveyor::new(sitting.generator, density)?;
    let cut = preview.extent.map(|[min, max]| Aabb::from_corners(min, max));
    let found = cut.map_or_else(|| surveyor.frame(), |cut| surveyor.within(cut))?;
    let whole = |area: Aabb| Surface { area, nearest: area.center(), is_endless: false };
    let surface = match (found, cut) {
        (Some(found), Some(cut)) => whole(Aabb::from_corners(found.area.min.with_y(cut.min.y), found.area.max)),
        (Some(found), None) => found,
        (None, _) => whole(cut.unwrap_or(Aabb::from_corners(DVec3::ZERO, DVec3::ZERO).expanded(256.0))),
    };
    let rays = preview.supersampling.unwrap_or(1) as usize;
    let camera = Camera::framing(sitting, &surveyor, surface, sitting.size.map(|side| side * rays))?;
    let [bearing, elevation] = preview.sun.unwrap_or([245.0, 27.0]);
    let range = |node| {
        let points = indices_between([IVec3::ZERO, IVec3::new(65, 9, 65)])
            .map(|at| surface.area.min + surface.area.size() * at.as_dvec3() / DVec3::new(64.0, 8.0, 64.0));
        let values = sitting.sample(node, &points.collect::<Vec<_>>())?;
        Ok((
            node,
            values.into_iter().fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]),
        ))
    };
    let paint: Result<_> = painted.map(range).transpose();
    let light = Light { sun: toward(bearing, elevation), far: camera.far };
    let shot = Shot { terms: terms(graph, density), sitting, surveyor, density, camera, light, surface, paint: paint? };

    let [width, height] = sitting.size;
    let corners: Vec<[usize; 2]> =
        (0..height).step_by(PATCH / rays).flat_map(|y| (0..width).step_by(PATCH / rays).map(move |x| [x, y])).collect();
    let patches: Vec<_> =
        corners.par_iter().with_max_len(1).map(|&corner| shot.patch(corner, rays)).collect::<Result<_>>()?;
    let mut canvas = Canvas::blank(sitting.size);
    corners.iter().zip(&patches).for_each(|(&corner, (patch, _))| canvas.paste(corner, patch));
    canvas.title(&sitting.title);
    shot.paint.inspect(|&(_, range)| canvas.legend(range, "", |value| palette::heat(value, range)));

    let (eye, is_blank) = (shot.camera.eye, !patches.iter().any(|&(_, shows_surface)| shows_surface));
    let from =
        cut.filter(|_| found.is_none()).unwrap_or(Aabb::from_corners(eye, eye).expanded(shot.camera.scale / 16.0));
    Ok((canvas, (is_blank || found.is_none()).then(|| shot.surveyor.directions("the view", from)).transpose()?))
}

impl Shot<'_> {
    /// All of them at each point in turn.
    fn terms_at(&self, points: &[DVec3]) -> Result<Vec<f64>> {
        self.sitting.backend.sample(&self.terms.0, &self.terms.1, points)
    }

    /// A pixel has `fine` rays along each side. It also says whether any met the surface.
    fn patch(&self, corner: [usize; 2], fine: usize) -> Result<(Canvas, bool)> {
        let (camera, size) =
            (&self.camera, [0, 1].map(|axis| (PATCH / fine).min(self.sitting.size[axis] - corner[axis])));
        let ([left, top], [across, down]) =
            (corner.map(|along| along * fine), size.map(|side| (side * fine).div_ceil(TILE)));
        let ray = |nth: usize| {
            let (tile, within) = (nth / (TILE * TILE), nth % (TILE * TILE));
            Ray::new(
                camera,
                camera.ray(left + tile % across * TILE + within % TILE, top + tile / across * TILE + within / TILE),
            )
        };
        let mut rays: Vec<Ray> = (0..across * down * TILE * TILE).map(ray).collect();
        march(camera, &mut Interpreter::for_scattered(&self.surveyor.bounds), &mut rays, |points| {
            self.terms_at(points)
        })?;
        let seen = self.shade(&rays)?;
        let colour = |x: usize, y: usize| {
            developed(seen[(y / TILE * across + x / TILE) * TILE * TILE + y % TILE * TILE + x % TILE])
        };
        let patch = Canvas::of(size, |x, y| {
            (0..fine * fine).map(|nth| colour(x * fine + nth % fine, y * fine + nth / fine)).sum::<Vec3>()
                / (fine * fine) as f32
        });
        Ok((patch, rays.iter().any(|ray| ray.hit.is_some_and(|hit| hit > 0.0))))
    }
}
