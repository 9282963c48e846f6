//! The light that comes back along rays.

use super::Shot;
use super::light::linear;
use super::march::Ray;
use crate::error::Result;
use crate::grid::Aabb;
use crate::preview::palette::{self, smooth_step};
use glam::{DVec3, Vec3};

/// The share of a shadow ray's length by which it must clear the ground to be in full sun.
const PENUMBRA: f64 = 0.07;

/// Where a ray meets the ground.
struct Spot {
    point: DVec3,
    /// The metres in a pixel there.
    pixel: f64,
    normal: DVec3,
    /// The density's change in a metre. Over this, a density is roughly a distance.
    steepness: f64,
    /// It lies on a side of the box that is cut out.
    is_cut: bool,
}

impl Shot<'_> {
    /// The rays have been marched.
    pub(super) fn shade(&self, rays: &[Ray]) -> Result<Vec<Vec3>> {
        let spots = self.spots(rays)?;
        let (sunlit, open, albedos) = (self.sunlit(&spots)?, self.open(&spots)?, self.albedos(&spots)?);
        let mut grounds =
            (0..spots.len()).map(|nth| self.light.ground(albedos[nth], spots[nth].normal, sunlit[nth], open[nth]));
        Ok(rays.iter().map(|ray| self.seen(ray.way, ray.hit.and_then(|hit| Some((hit, grounds.next()?))))).collect())
    }

    fn densities(&self, points: impl Iterator<Item = DVec3>) -> Result<Vec<f64>> {
        self.sitting.sample(self.density, &points.collect::<Vec<_>>())
    }

    fn spots(&self, rays: &[Ray]) -> Result<Vec<Spot>> {
        const TETRAHEDRON: [DVec3; 4] =
            [DVec3::ONE, DVec3::new(1.0, -1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0), DVec3::new(-1.0, -1.0, 1.0)];
        let (camera, hits) = (&self.camera, rays.iter().filter_map(|ray| Some((ray.way, ray.hit?))));
        let around = |(way, hit): (DVec3, f64)| {
            TETRAHEDRON.map(|corner| camera.eye + way * hit + corner * camera.pixel(hit) / 2.0)
        };
        let (count, values) = (self.terms.1.len(), self.terms_at(&hits.clone().flat_map(around).collect::<Vec<_>>())?);
        let spot = |((way, hit), around): ((DVec3, f64), &[f64])| {
            let (point, pixel) = (camera.eye + way * hit, camera.pixel(hit));
            // A term's gradient, and the pixels from here to where it is 0.
            let slope = |term: usize| {
                let values = around[term..].iter().step_by(count);
                let gradient =
                    TETRAHEDRON.iter().zip(values.clone()).map(|(corner, value)| corner * value).sum::<DVec3>()
                        / (2.0 * pixel);
                (gradient, (values.sum::<f64>().abs() / (4.0 * pixel * gradient.length())).min(f64::MAX))
            };
            // Where the samples straddle a thin wall, the density says nothing of it, but one of its terms does.
            let (gradient, away) = slope(0);
            let nearest = (0..if away < 0.25 { 1 } else { count }).map(slope).min_by(|a, b| a.1.total_cmp(&b.1));
            let facing = |(own, _): (DVec3, f64)| if own != gradient && own.dot(way) > 0.0 { -own } else { own };
            let mut normal = nearest.map_or(gradient, facing).normalize_or(-way);
            let is_cut = hit == camera.span(camera.eye, way).start;
            if is_cut {
                let outward = (point - camera.stage.center()) / camera.stage.size();
                normal = DVec3::AXES[outward.abs().max_position()] * outward.signum();
            }
            Spot { point, pixel, normal, is_cut, steepness: gradient.length().max(1e-30) }
        };
        Ok(hits.zip(values.chunks(4 * count)).map(spot).collect())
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
            let share = |nth: usize| match self
                .camera
                .stage
                .intersects(Aabb::from_corners(points(spot)[nth], points(spot)[nth]))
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
            let height =
                ((spot.point.y - area.min.y) / area.size().y.max(0.1 * self.camera.scale)) as f32 + 0.06 * patches;
            let grass =
                (palette::GRASS * 0.82).lerp(palette::rgb(0x8f9450), smooth_step(-0.6, 1.6, height + 0.55 * patches));
            let cliff = smooth_step(0.76, 0.62, spot.normal.y as f32 + 0.05 * grain);
            let colour = match materials.as_ref().map(|materials| materials[nth] as u8) {
                None if spot.is_cut => palette::ROCK,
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
