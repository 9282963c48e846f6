//! Finds where rays meet the surface, by ray marching with interval skipping.
//!
//! A density is not a distance, so sphere tracing could step through a wall. Three phases take turns instead:
//!
//! 1. A *tile*, a small square of neighbouring rays, skips the space that interval bounds prove to be air. Its *front*
//!    is the distance that it has reached.
//! 2. Where the proof fails, the tile [scouts](super::scout) the next *stretch* with a few samples for all its rays.
//! 3. Where that leaves a doubt, each [ray](super::ray) takes short steps of its own.
//!
//! ```text
//! eye ├── skip ──┼─── skip ───┤ .   .   . ····  .   . ├─ skip ─┤ .   .   . ·····█ ground
//!                               scouting  steps                  scouting  steps
//! ```
//!
//! All rays advance together, so that the back end evaluates many points in each call. Distances are in metres from the
//! eye. The constants are in pixels, so that rays stride farther where less detail can be seen.

use super::camera::Camera;
use super::ray::Ray;
use super::scout::{SCOUT_SAMPLES, Stretch};
use super::terms::Terms;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::grid::Aabb;
use crate::preview::context::PanelContext;
use glam::{DVec3, USizeVec2};
use std::collections::BTreeMap;

/// The rays along a side of a tile.
pub const TILE_SIDE: usize = 4;
pub const RAYS_PER_TILE: usize = TILE_SIDE * TILE_SIDE;
/// The tiles along a side of a square that does its first skips together.
const GROUP_SIDE: usize = 4;
pub const RAYS_PER_GROUP_SIDE: usize = GROUP_SIDE * TILE_SIDE;

/// The shortest length that a beam tries to prove to be air. A shorter one is cheaper to scout.
const MIN_SKIP_PIXELS: f64 = 32.0;

/// The factor by which a beam's skip grows after a proof.
const SKIP_GROWTH: f64 = 1.5;
/// The factor by which a beam's skip shrinks after a failed proof.
const SKIP_BACKOFF: f64 = 0.5;

/// The space that some neighbouring rays pass through, as far as they skip air together.
#[derive(Clone, Copy)]
struct Beam {
    /// The box around the rays' directions.
    directions: Aabb,
    /// The distance up to which the rays have skipped or stepped.
    front: f64,
    /// The length after the front that is to be proven next, in metres.
    skip: f64,
}

impl Beam {
    fn include(&mut self, other: &Self) {
        self.directions = self.directions.union(other.directions);
        self.front = self.front.min(other.front);
    }

    fn min_skip(&self, camera: &Camera) -> f64 {
        MIN_SKIP_PIXELS * camera.pixel_size(self.front)
    }

    /// The min and max corners of a box around the next skip.
    fn box_ahead(&self, eye: DVec3) -> [DVec3; 2] {
        let near = self.front;
        let far = self.front + self.skip;
        let Aabb { min, max } = self.directions;
        [eye + (min * near).min(min * far), eye + (max * near).max(max * far)]
    }
}

struct Tile<'a> {
    rays: &'a mut [Ray],
    /// It holds the active rays.
    beam: Beam,
    /// The directions at the corners of the rectangle that holds the active rays, in order around it.
    corners: [DVec3; 4],
}

impl<'a> Tile<'a> {
    /// Its beam and its corners are only set by [`Tile::shrink`].
    fn new(rays: &'a mut [Ray]) -> Self {
        let front = rays.iter().filter(|ray| ray.is_active()).map(|ray| ray.next).fold(f64::MAX, f64::min);
        let beam = Beam { directions: Aabb::from_corners(DVec3::ZERO, DVec3::ZERO), front, skip: 0.0 };
        Self { rays, beam, corners: [DVec3::ZERO; 4] }
    }

    /// Narrows the tile to its active rays, and returns whether there are any.
    fn shrink(&mut self) -> bool {
        let mut first = USizeVec2::MAX;
        let mut last = USizeVec2::ZERO;
        let mut directions = Aabb { min: DVec3::MAX, max: DVec3::MIN };
        for (index, ray) in self.rays.iter().enumerate().filter(|(_, ray)| ray.is_active()) {
            let position = USizeVec2::new(index % TILE_SIDE, index / TILE_SIDE);
            first = first.min(position);
            last = last.max(position);
            directions = directions.union(Aabb::from_corners(ray.direction, ray.direction));
        }
        if first == USizeVec2::MAX {
            return false;
        }
        let corners = [first, first.with_x(last.x), last, first.with_y(last.y)];
        self.corners = corners.map(|corner| self.rays[corner.y * TILE_SIDE + corner.x].direction);
        self.beam.directions = directions;
        true
    }
}

/// A ray that takes steps through a stretch.
struct SteppingRay<'a> {
    ray: &'a mut Ray,
    stretch: &'a Stretch,
}

impl SteppingRay<'_> {
    /// Moves the ray on to where the stretch is next in doubt, and returns whether it needs a sample within it.
    fn find_next_sample(&mut self) -> bool {
        if !self.ray.is_active() {
            return false;
        }
        // A ray that has found ground goes on until it has the hit.
        if self.ray.has_met_ground() {
            return true;
        }
        let Some(doubt) = self.stretch.next_doubt(self.ray.reached()) else { return false };
        self.ray.skip_to(doubt, self.stretch.pixel_size);
        self.ray.is_active()
    }
}

/// All that it takes to march rays.
pub struct Marcher<'a> {
    pub camera: &'a Camera,
    pub terms: &'a Terms,
    pub context: &'a PanelContext<'a>,
    /// Bounds the density.
    pub bounds: Interpreter,
}

impl Marcher<'_> {
    /// Sets the `hit` of each ray that meets the ground. The rays come tile by tile, with `tile_columns` to a row.
    pub fn march(&mut self, rays: &mut [Ray], tile_columns: usize) -> Result<()> {
        let mut tiles: Vec<Tile> = rays.chunks_mut(RAYS_PER_TILE).map(Tile::new).collect();
        self.skip_in_groups(&mut tiles, tile_columns);
        loop {
            tiles.retain_mut(Tile::shrink);
            self.skip_air(tiles.iter_mut().map(|tile| &mut tile.beam));
            tiles.retain(|tile| tile.rays.iter().any(|ray| ray.is_active() && tile.beam.front < ray.end));
            if tiles.is_empty() {
                return Ok(());
            }
            let stretches = self.scout(&tiles)?;
            self.step_rays(&mut tiles, &stretches)?;
        }
    }

    /// Does the first skips for squares of tiles together. Most of the way to the ground is open air.
    fn skip_in_groups(&mut self, tiles: &mut [Tile], tile_columns: usize) {
        let group_of = |tile: usize| tile / tile_columns / GROUP_SIDE * tile_columns + tile % tile_columns / GROUP_SIDE;
        let mut groups: BTreeMap<usize, Beam> = BTreeMap::new();
        for (index, tile) in tiles.iter_mut().enumerate() {
            if tile.shrink() {
                groups.entry(group_of(index)).or_insert(tile.beam).include(&tile.beam);
            }
        }
        self.skip_air(groups.values_mut());
        for (index, tile) in tiles.iter_mut().enumerate() {
            if let Some(group) = groups.get(&group_of(index)) {
                tile.beam.front = tile.beam.front.max(group.front);
            }
        }
    }

    /// Moves each beam's front on, until not even the shortest skip after it can be proven to be air.
    fn skip_air<'b>(&mut self, beams: impl Iterator<Item = &'b mut Beam>) {
        let camera = self.camera;
        let mut skipping: Vec<&mut Beam> = beams.filter(|beam| beam.front < camera.far).collect();
        while !skipping.is_empty() {
            for beam in &mut skipping {
                beam.skip = beam.skip.max(beam.min_skip(camera));
            }
            let boxes = skipping.iter().map(|beam| beam.box_ahead(camera.eye));
            let mut intervals = self.bounds.eval_intervals(boxes).into_iter();

            skipping.retain_mut(|beam| {
                let is_air = intervals.next().is_some_and(|[min_density, _]| min_density >= 0.0);
                if is_air {
                    beam.front += beam.skip;
                    beam.skip *= SKIP_GROWTH;
                    beam.front < camera.far
                } else {
                    let can_try_shorter = beam.skip > beam.min_skip(camera);
                    beam.skip *= SKIP_BACKOFF;
                    can_try_shorter
                }
            });
        }
    }

    /// Scouts the stretch after each tile's front.
    fn scout(&self, tiles: &[Tile]) -> Result<Vec<Stretch>> {
        let mut stretches: Vec<Stretch> = tiles.iter().map(|tile| Stretch::new(self.camera, tile.beam.front)).collect();
        let mut points = Vec::with_capacity(SCOUT_SAMPLES * tiles.len());
        for (tile, stretch) in tiles.iter().zip(&stretches) {
            points.extend(stretch.scout_points(self.camera.eye, tile.corners));
        }
        let values = self.terms.sample(self.context, &points)?;
        for (stretch, values) in stretches.iter_mut().zip(values.chunks(SCOUT_SAMPLES * self.terms.count())) {
            stretch.find_doubts(values, self.terms.first_condition);
        }
        Ok(stretches)
    }

    /// Steps each ray through the doubts of its tile's stretch, and moves the front to the end of that stretch.
    fn step_rays(&self, tiles: &mut [Tile], stretches: &[Stretch]) -> Result<()> {
        let mut stepping = Vec::new();
        for (tile, stretch) in tiles.iter_mut().zip(stretches) {
            tile.beam.front = stretch.end();
            if stretch.has_doubts() {
                stepping.extend(tile.rays.iter_mut().map(|ray| SteppingRay { ray, stretch }));
            }
        }

        let camera = self.camera;
        loop {
            stepping.retain_mut(SteppingRay::find_next_sample);
            if stepping.is_empty() {
                return Ok(());
            }
            let next_point = |SteppingRay { ray, .. }: &SteppingRay| camera.eye + ray.direction * ray.next;
            let points: Vec<DVec3> = stepping.iter().map(next_point).collect();
            let values = self.terms.sample(self.context, &points)?;
            for (SteppingRay { ray, .. }, terms) in stepping.iter_mut().zip(values.chunks(self.terms.count())) {
                ray.advance(terms, self.terms.first_condition, camera.pixel_size(ray.next));
            }
        }
    }
}
