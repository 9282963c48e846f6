//! Finds where rays meet the surface.
//!
//! A density is not a distance. So a tile of rays crosses only the space that bounds prove to be air, and elsewhere each
//! ray takes short steps. A step never goes much past a zero that the last two samples point to, of the density or of one
//! of its terms, so a wall far thinner than a pixel is still hit. All rays advance together, which gives the back end many
//! points at a time.

use super::camera::Camera;
use super::terms::MAX_TERMS;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::grid::Aabb;
use glam::DVec3;

/// Rays along a tile's side.
pub const TILE: usize = 4;
/// These lengths are in pixels. A tile tries to prove no stretch shorter than the first, and then steps over the second.
const SHORTEST_PROOF: f64 = 8.0;
const STRETCH: f64 = 24.0;
const LONGEST_STEP: f64 = 6.0;
const OVERSHOOT: f64 = 0.02;
const TOLERANCE: f64 = 0.25;

/// A distance along a ray, and the density there.
type Sample = (f64, f64);

pub struct Ray {
    pub way: DVec3,
    /// Where it is sampled next, and where it leaves the stage.
    next: f64,
    end: f64,
    air: Option<Sample>,
    /// At the last sample in the air.
    terms: [f32; MAX_TERMS],
    ground: Option<Sample>,
    pub hit: Option<f64>,
}

struct Tile<'a> {
    rays: &'a mut [Ray],
    /// It holds the rays' directions.
    neighbour_offsets: Aabb,
    /// All is known up to this distance.
    front: f64,
    stride: f64,
}

impl Ray {
    pub fn new(camera: &Camera, way: DVec3) -> Self {
        let span = camera.span(camera.eye, way);
        Self { way, next: span.start, end: span.end, air: None, terms: [0.0; MAX_TERMS], ground: None, hit: None }
    }

    fn is_live(&self) -> bool {
        self.hit.is_none() && self.next < self.end
    }

    /// Passes over air.
    fn skip_to(&mut self, distance: f64) {
        if self.next < distance {
            (self.next, self.air) = (distance, None);
        }
    }

    /// Takes the density and its other terms.
    fn advance(&mut self, terms: &[f64], pixel: f64) {
        let (here, last) = (self.next, self.air);
        *(if terms[0] < 0.0 { &mut self.ground } else { &mut self.air }) = Some((here, terms[0]));
        match (self.air, self.ground) {
            (None, _) => self.hit = Some(here),
            (Some((near, above)), Some((far, below))) => {
                let share = above / (above - below);
                self.next = near + (far - near) * share.clamp(0.2, 0.8);
                self.hit = (far - near < TOLERANCE * pixel).then_some(near + (far - near) * share);
            }
            (Some(_), None) => {
                let to_zero = |(before, _): Sample| {
                    let shares = terms.iter().zip(self.terms).map(|(&now, was)| now / (f64::from(was) - now));
                    shares
                        .filter(|&share| share > 0.0)
                        .fold(f64::MAX, |least, share| least.min(share * (here - before)))
                };
                self.next += (last.map_or(pixel, to_zero) + OVERSHOOT * pixel).min(LONGEST_STEP * pixel);
                self.terms.iter_mut().zip(terms).for_each(|(kept, &term)| *kept = term as f32);
            }
        }
    }
}

/// The rays come tile by tile. `terms` gives the density and its other terms at each point in turn.
pub fn march(
    camera: &Camera,
    bounds: &mut Interpreter,
    rays: &mut [Ray],
    terms: impl Fn(&[DVec3]) -> Result<Vec<f64>>,
) -> Result<()> {
    let mut tiles: Vec<Tile> = rays.chunks_mut(TILE * TILE).map(Tile::new).collect();
    while !tiles.is_empty() {
        cross_air(camera, bounds, &mut tiles);
        let mut stepping: Vec<(&mut Ray, f64)> = Vec::new();
        for tile in &mut tiles {
            // The first step is blind, so it is taken within what was proven.
            tile.rays.iter_mut().for_each(|ray| ray.skip_to(tile.front - 2.0 * camera.pixel(tile.front)));
            tile.front += STRETCH * camera.pixel(tile.front);
            stepping.extend(tile.rays.iter_mut().map(|ray| (ray, tile.front)));
        }
        loop {
            stepping.retain(|(ray, until)| ray.is_live() && (ray.next < *until || ray.ground.is_some()));
            let points: Vec<DVec3> = stepping.iter().map(|(ray, _)| camera.eye + ray.way * ray.next).collect();
            if points.is_empty() {
                break;
            }
            let values = terms(&points)?;
            for ((ray, _), terms) in stepping.iter_mut().zip(values.chunks(values.len() / points.len())) {
                ray.advance(terms, camera.pixel(ray.next));
            }
        }
        tiles.retain(|tile| tile.rays.iter().any(Ray::is_live));
    }
    Ok(())
}

impl<'a> Tile<'a> {
    fn new(rays: &'a mut [Ray]) -> Self {
        let neighbour_offsets =
            rays.iter().fold(Aabb::from_corners(rays[0].way, rays[0].way), |neighbour_offsets, ray| {
                neighbour_offsets.union(Aabb::from_corners(ray.way, ray.way))
            });
        let front = rays.iter().filter(|ray| ray.is_live()).map(|ray| ray.next).fold(f64::MAX, f64::min);
        Self { rays, neighbour_offsets, front, stride: 0.0 }
    }
}

/// Moves each tile on until it cannot prove even a short stretch to be air.
fn cross_air(camera: &Camera, bounds: &mut Interpreter, tiles: &mut [Tile]) {
    let shortest = |tile: &Tile| SHORTEST_PROOF * camera.pixel(tile.front);
    let mut open: Vec<&mut Tile> = tiles.iter_mut().filter(|tile| tile.front < camera.far).collect();
    while !open.is_empty() {
        let stretch = |tile: &mut &mut Tile| {
            tile.stride = tile.stride.max(shortest(tile));
            let [near, far] = [tile.front, tile.front + tile.stride];
            let Aabb { min, max } = tile.neighbour_offsets;
            [camera.eye + (min * near).min(min * far), camera.eye + (max * near).max(max * far)]
        };
        let mut ranges = bounds.eval_intervals(open.iter_mut().map(stretch)).into_iter();
        open.retain_mut(|tile| {
            let is_air = ranges.next().is_some_and(|[least, _]| least >= 0.0);
            let goes_on = is_air || tile.stride > shortest(tile);
            tile.front += if is_air { tile.stride } else { 0.0 };
            tile.stride *= if is_air { 1.3 } else { 0.5 };
            goes_on && tile.front < camera.far
        });
    }
}
