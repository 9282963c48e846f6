//! The 3d view: the field itself, in sunlight.

use super::camera::{Camera, toward};
use super::canvas::Canvas;
use super::flat::Sheet;
use super::light::{Light, developed, linear};
use super::march::{Ray, TILE, march};
use super::palette::{self, smooth_step};
use super::survey::{Surface, Surveyor};
use super::terms::terms;
use super::{Drawn, Plane, Sitting};
use crate::cpu::Machine;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::Area;
use crate::program::Id;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Rays along the side of a square that is drawn at once.
const PATCH: usize = 128;
/// The share of a shadow ray's length by which it must clear the ground to be in full sun.
const PENUMBRA: f64 = 0.07;

struct Scene<'a> {
    sitting: &'a Sitting<'a>,
    surveyor: Surveyor<'a>,
    density: Id,
    terms: (Graph, Vec<Id>),
    camera: Camera,
    light: Light,
    surface: Surface,
    /// A node that is painted on the ground, and its range.
    paint: Option<(Id, [f64; 2])>,
}

/// Where a ray meets the ground.
struct Spot {
    point: DVec3,
    /// The metres in a pixel there.
    pixel: f64,
    normal: DVec3,
    /// The density's change in a metre. Over this, a density is roughly a distance.
    steepness: f64,
}

/// A node that depends on y is drawn as a solid, and any other is painted on the terrain.
pub fn draw(sitting: &Sitting) -> Drawn {
    let (graph, preview) = (sitting.graph(), sitting.preview);
    let density = sitting
        .node
        .filter(|&node| graph.is_upright(node) && Some(node) != graph.material())
        .map_or_else(|| graph.density(), Ok)?;
    let surveyor = Surveyor::new(sitting.generator, density)?;
    let cut = preview.extent.map(|[min, max]| Area::between(min, max));
    let found = cut.map_or_else(|| surveyor.frame(), |cut| surveyor.within(cut))?;
    let whole = |area: Area| Surface { area, nearest: area.middle(), is_endless: false };
    let surface = match (found, cut) {
        (Some(found), Some(cut)) => whole(Area::between(found.area.min.with_y(cut.min.y), found.area.max)),
        (Some(found), None) => found,
        (None, _) => whole(cut.unwrap_or(Area::between(DVec3::ZERO, DVec3::ZERO).grown(256.0))),
    };
    let rays = preview.supersampling.unwrap_or(1) as usize;
    let camera = Camera::framing(sitting, &surveyor, surface, sitting.size.map(|side| side * rays))?;
    let [bearing, elevation] = preview.sun.unwrap_or([245.0, 27.0]);
    let range = |node| Ok((node, Sheet::new(surface.area, Plane::Xz, None, [96; 2]).sample(sitting, node)?.range));
    let painted = sitting.node.filter(|&node| ![Some(density), graph.height(), graph.material()].contains(&Some(node)));
    let paint: Result<_> = painted.map(range).transpose();
    let light = Light { sun: toward(bearing, elevation), far: camera.far };
    let scene =
        Scene { terms: terms(graph, density), sitting, surveyor, density, camera, light, surface, paint: paint? };

    let [width, height] = sitting.size;
    let corners: Vec<[usize; 2]> =
        (0..height).step_by(PATCH / rays).flat_map(|y| (0..width).step_by(PATCH / rays).map(move |x| [x, y])).collect();
    let patches: Vec<_> =
        corners.par_iter().with_max_len(1).map(|&corner| scene.patch(corner, rays)).collect::<Result<_>>()?;
    let mut canvas = Canvas::blank(sitting.size);
    corners.iter().zip(&patches).for_each(|(&corner, (patch, _))| canvas.paste(corner, patch));
    canvas.title(&sitting.title);
    scene.paint.inspect(|&(_, range)| canvas.legend(range, "", |value| palette::heat(value, range)));

    let (eye, is_blank) = (scene.camera.eye, !patches.iter().any(|&(_, shows_surface)| shows_surface));
    let from = cut.filter(|_| found.is_none()).unwrap_or(Area::between(eye, eye).grown(scene.camera.scale / 16.0));
    Ok((canvas, (is_blank || found.is_none()).then(|| scene.surveyor.directions("the view", from)).transpose()?))
}

impl Scene<'_> {
    fn densities(&self, points: impl Iterator<Item = DVec3>) -> Result<Vec<f64>> {
        self.sitting.sample(self.density, &points.collect::<Vec<_>>())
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
        march(camera, &mut Machine::for_points(&self.surveyor.bounds), &mut rays, |points| {
            self.sitting.engine.sample(&self.terms.0, &self.terms.1, points)
        })?;
        let spots = self.spots(&rays)?;
        let (sunlit, open, albedos) = (self.sunlit(&spots)?, self.open(&spots)?, self.albedos(&spots)?);
        let mut grounds =
            (0..spots.len()).map(|nth| self.light.ground(albedos[nth], spots[nth].normal, sunlit[nth], open[nth]));
        let seen: Vec<Vec3> =
            rays.iter().map(|ray| self.seen(ray.way, ray.hit.and_then(|hit| Some((hit, grounds.next()?))))).collect();
        let colour = |x: usize, y: usize| {
            developed(seen[(y / TILE * across + x / TILE) * TILE * TILE + y % TILE * TILE + x % TILE])
        };
        let patch = Canvas::of(size, |x, y| {
            (0..fine * fine).map(|nth| colour(x * fine + nth % fine, y * fine + nth / fine)).sum::<Vec3>()
                / (fine * fine) as f32
        });
        Ok((patch, rays.iter().any(|ray| ray.hit.is_some_and(|hit| hit > 0.0))))
    }

    fn spots(&self, rays: &[Ray]) -> Result<Vec<Spot>> {
        const TETRAHEDRON: [DVec3; 4] =
            [DVec3::ONE, DVec3::new(1.0, -1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0), DVec3::new(-1.0, -1.0, 1.0)];
        let (camera, hits) = (&self.camera, rays.iter().filter_map(|ray| Some((ray.way, ray.hit?))));
        // A pixel short of the hit, so that the samples seldom straddle a thin wall.
        let around = |(way, hit): (DVec3, f64)| {
            TETRAHEDRON.map(|corner| camera.eye + way * hit + (corner / 2.0 - way) * camera.pixel(hit))
        };
        let densities = self.densities(hits.clone().flat_map(around))?;
        let spot = |((way, hit), around): ((DVec3, f64), &[f64])| {
            let (point, pixel) = (camera.eye + way * hit, camera.pixel(hit));
            let gradient =
                TETRAHEDRON.iter().zip(around).map(|(corner, density)| corner * density).sum::<DVec3>() / (2.0 * pixel);
            let mut normal = gradient.normalize_or(-way);
            if hit == camera.span(camera.eye, way).start {
                let outward = (point - camera.stage.middle()) / camera.stage.size();
                normal = DVec3::AXES[outward.abs().max_position()] * outward.signum();
            }
            Spot { point, pixel, normal, steepness: gradient.length().max(1e-30) }
        };
        Ok(hits.zip(densities.chunks(4)).map(spot).collect())
    }

    /// A shadow's edge is as soft as the nearest miss on the way to the sun.
    fn sunlit(&self, spots: &[Spot]) -> Result<Vec<f32>> {
        let (sun, area) = (self.light.sun, self.surface.area);
        let start = |spot: &Spot| spot.point + spot.normal * spot.pixel;
        let end = |spot: &Spot| {
            self.camera.span(start(spot), sun).end.min((area.max.y + area.size().y / 2.0 - spot.point.y) / sun.y)
        };
        let mut clearances: Vec<f64> =
            spots.iter().map(|spot| if spot.normal.dot(sun) > 0.0 { 1.0 } else { -1.0 }).collect();
        let mut open: Vec<(usize, f64, f64)> =
            spots.iter().enumerate().map(|(nth, spot)| (nth, 3.0 * spot.pixel, end(spot))).collect();
        while !open.is_empty() {
            open.retain(|&(nth, along, end)| clearances[nth] > -1.0 && along < end);
            let densities = self.densities(open.iter().map(|&(nth, along, _)| start(&spots[nth]) + sun * along))?;
            for ((nth, along, _), density) in open.iter_mut().zip(densities) {
                let distance = density / spots[*nth].steepness;
                clearances[*nth] = clearances[*nth].min(distance / (PENUMBRA * *along));
                *along += distance.abs().clamp(0.12 * *along, 0.6 * *along);
            }
        }
        Ok(clearances.into_iter().map(|clearance| smooth_step(-1.0, 1.0, clearance as f32)).collect())
    }

    /// Hollows see less of the sky.
    fn open(&self, spots: &[Spot]) -> Result<Vec<f32>> {
        let reaches = [0.005, 0.02, 0.06].map(|share| share * self.camera.scale);
        let points = |spot: &Spot| reaches.map(|reach| spot.point + spot.normal * reach);
        let densities = self.densities(spots.iter().flat_map(points))?;
        let open = |(spot, densities): (&Spot, &[f64])| {
            let share = |nth: usize| match self.camera.stage.meets(Area::between(points(spot)[nth], points(spot)[nth]))
            {
                true => (densities[nth] / spot.steepness / reaches[nth]).clamp(0.0, 1.0),
                false => 1.0,
            };
            0.15 + 0.85 * ((0..3).map(share).sum::<f64>() / 3.0).powf(1.5) as f32
        };
        Ok(spots.iter().zip(densities.chunks(3)).map(open).collect())
    }

    fn albedos(&self, spots: &[Spot]) -> Result<Vec<Vec3>> {
        let points: Vec<DVec3> = spots.iter().map(|spot| spot.point - spot.normal * spot.pixel / 4.0).collect();
        if let Some((node, range)) = self.paint {
            return Ok(self
                .sitting
                .sample(node, &points)?
                .into_iter()
                .map(|value| linear(palette::heat(value, range)))
                .collect());
        }
        let materials =
            self.sitting.graph().material().map(|material| self.sitting.sample(material, &points)).transpose()?;
        let albedo = |(nth, spot): (usize, &Spot)| {
            let (area, place) = (self.surface.area, spot.point / self.camera.scale);
            let (patches, grain) =
                (mottle(place * 14.0) + 0.5 * mottle(place * 47.0), mottle(place * DVec3::new(130.0, 420.0, 130.0)));
            let height = ((spot.point.y - area.min.y) / area.size().y) as f32 + 0.06 * patches;
            let grass =
                (palette::GRASS * 0.82).lerp(palette::rgb(0x8f9450), smooth_step(-0.6, 1.6, height + 0.55 * patches));
            let cliff = smooth_step(0.76, 0.62, spot.normal.y as f32 + 0.05 * grain);
            let colour = match materials.as_ref().map(|materials| materials[nth] as u8) {
                None if !self.surface.is_endless && self.sitting.preview.extent.is_none() => palette::rgb(0xb9ab98),
                None => grass.lerp(palette::SNOW, smooth_step(0.86, 0.92, height)).lerp(palette::ROCK, cliff),
                Some(1) => grass.lerp(palette::ROCK, cliff),
                Some(3) => palette::SNOW.lerp(palette::ROCK, cliff),
                Some(material) => palette::material(material),
            };
            linear(colour) * (1.0 + 0.12 * grain + 0.08 * patches).min(1.1)
        };
        Ok(spots.iter().enumerate().map(albedo).collect())
    }

    /// Takes the distance to the ground and its light, if the ray met any.
    fn seen(&self, way: DVec3, ground: Option<(f64, Vec3)>) -> Vec3 {
        let (camera, (distance, light)) = (&self.camera, ground.unwrap_or((self.camera.far, Vec3::ZERO)));
        let span = camera.span(camera.eye, way);
        if let Some(sea) = self.sitting.sea_level().filter(|&sea| camera.eye.y > sea && way.y < 0.0) {
            let shore = ((sea - camera.eye.y) / way.y).max(span.start);
            if shore < distance.min(span.end) {
                let (point, depth) =
                    ((camera.eye + way * shore) / camera.scale * 260.0, (distance - shore) * -way.y / camera.scale);
                let ripple = 0.025 * DVec3::new(mottle(point).into(), 0.0, mottle(point + 57.0).into());
                return self.light.through_haze(self.light.through_water(light, depth, way, ripple), shore, way);
            }
        }
        self.light.through_haze(light, distance, way)
    }
}

/// Smooth blotches from -1 to 1, so that no colour lies flat.
fn mottle(point: DVec3) -> f32 {
    let (cell, within) =
        (point.floor().as_i64vec3(), point.fract_gl().as_vec3().map(|along| smooth_step(0.0, 1.0, along)));
    let corner = |nth: i64| {
        let step = glam::I64Vec3::new(nth & 1, nth >> 1 & 1, nth >> 2);
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, cell.wrapping_add(step).to_array());
        (f32::from(hash as u16) / 32_768.0 - 1.0) * (1.0 - (step.as_vec3() - within).abs()).element_product()
    };
    (0..8).map(corner).sum()
}
