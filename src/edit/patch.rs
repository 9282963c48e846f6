//! A *patch*: new densities and materials for some samples of a world's finest grid.
//!
//! Most strokes do the same whatever ground they meet. Smoothing does not, and nor does digging near a material that
//! cannot be dug. A world works those results out once, when the edit is made, and keeps them as a patch.
//!
//! Every level's samples are also samples of the finest, so all levels agree on a patch. Between samples it is
//! interpolated trilinearly, and fades out across the cells that also have unchanged corners. Those corners are its
//! *rim*, and it keeps their densities too.
//!
//! Positions are in the world's finest voxels, and densities in metres.

use super::stroke::GroundSample;
use crate::grid::{Aabb, indices_between};
use glam::{BVec3, DVec3, IVec3, USizeVec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const BRICK_SIDE: usize = 4;
/// A box with more samples than this is bounded by the extremes of the whole patch.
const MAX_BOUNDED_SAMPLES: f64 = 512.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// The lowest sample of its box.
    first: IVec3,
    /// The number of samples along each axis.
    size: IVec3,
    /// The box is cut into *bricks*, of which x varies fastest, then z, then y. Most lie far from any surface.
    bricks: Vec<Option<Box<Brick>>>,
    brick_count: usize,
    materials: FxHashMap<IVec3, u8>,
    /// No density of the patch lies outside these.
    extremes: [f32; 2],
}

/// A cube of samples, in the same order as the bricks.
#[derive(Clone, Debug, PartialEq)]
struct Brick {
    states: [SampleState; BRICK_SIDE.pow(3)],
    /// A sample that is left out has 0.
    densities: [f32; BRICK_SIDE.pow(3)],
}

/// What a patch has for one sample of its box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleState {
    LeftOut,
    Rim,
    Changed,
}

impl Patch {
    /// A patch that changes nothing yet.
    pub fn new(first: IVec3, size: IVec3) -> Self {
        let bricks = vec![None; bricks_across(size).element_product()];
        Self { first, size, bricks, brick_count: 0, materials: FxHashMap::default(), extremes: [f32::MAX, f32::MIN] }
    }

    /// The lowest sample of its box, and one past the highest.
    pub fn corners(&self) -> [IVec3; 2] {
        [self.first, self.first + self.size]
    }

    pub fn is_empty(&self) -> bool {
        self.brick_count == 0 && self.materials.is_empty()
    }

    /// Its memory divided among all who hold it, so that a sum over them counts it once.
    pub fn shared_bytes(self: &Arc<Self>) -> usize {
        self.bytes() / Arc::strong_count(self)
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let samples = size_of_val(&self.bricks[..]) + self.brick_count * size_of::<Brick>();
        size_of::<Self>() + samples + self.materials.len() * size_of::<(IVec3, u8)>()
    }

    /// The index of a sample's brick, and its index in that, if it lies in the box.
    #[inline]
    fn locate(&self, sample: IVec3) -> Option<(usize, usize)> {
        let offset = sample.wrapping_sub(self.first).as_uvec3();
        if offset.cmpge(self.size.as_uvec3()).any() {
            return None;
        }
        let across = bricks_across(self.size);
        let brick = offset.as_usizevec3() / BRICK_SIDE;
        let within = offset.as_usizevec3() % BRICK_SIDE;
        Some((
            brick.x + across.x * (brick.z + across.z * brick.y),
            within.x + BRICK_SIDE * (within.z + BRICK_SIDE * within.y),
        ))
    }

    /// The new density of a sample, if it has one.
    #[inline]
    pub fn density(&self, sample: IVec3) -> Option<f32> {
        let (state, density) = self.get(sample);
        (state == SampleState::Changed).then_some(density)
    }

    /// A sample's state, and the density that goes with it.
    #[inline]
    pub fn get(&self, sample: IVec3) -> (SampleState, f32) {
        match self.locate(sample).map(|(brick, index)| (&self.bricks[brick], index)) {
            Some((Some(brick), index)) => (brick.states[index], brick.densities[index]),
            _ => (SampleState::LeftOut, 0.0),
        }
    }

    /// The new material of a sample, if it has one.
    #[inline]
    pub fn material(&self, sample: IVec3) -> Option<u8> {
        self.materials.get(&sample).copied()
    }

    /// Gives a state and a finite density to a sample, unless that lies outside the patch's box.
    pub fn set(&mut self, sample: IVec3, state: SampleState, density: f32) {
        let Some((brick, index)) = self.locate(sample) else { return };
        let brick = self.bricks[brick].get_or_insert_with(|| {
            self.brick_count += 1;
            Box::new(Brick { states: [SampleState::LeftOut; _], densities: [0.0; _] })
        });
        brick.states[index] = state;
        brick.densities[index] = density;
        self.extremes = [self.extremes[0].min(density), self.extremes[1].max(density)];
    }

    /// Adds the rim, once all changed samples are set. The patch's box must reach one sample beyond those.
    pub fn add_rim(&mut self, unchanged_density: impl Fn(IVec3) -> f32) {
        // Spreading the changed samples along each axis in turn reaches all their 26 neighbours.
        let mut is_near: Vec<bool> =
            indices_between(self.corners()).map(|sample| self.density(sample).is_some()).collect();
        for stride in [1, self.size.x, self.size.x * self.size.z].map(|stride| stride as usize) {
            let before = is_near.clone();
            for index in stride..is_near.len() {
                is_near[index] |= before[index - stride];
                is_near[index - stride] |= before[index];
            }
        }
        for (index, sample) in indices_between(self.corners()).enumerate() {
            if is_near[index] && self.density(sample).is_none() {
                self.set(sample, SampleState::Rim, unchanged_density(sample));
            }
        }
    }

    pub fn set_material(&mut self, sample: IVec3, material: u8) {
        self.materials.insert(sample, material);
    }

    /// Changes the ground at any point. It takes the material of the nearest sample.
    pub fn apply(&self, ground: &mut GroundSample, point: DVec3) {
        let Interpolated { weight, density } = self.interpolate(point);
        ground.density = blend(ground.density, density, weight);
        if let Some(material) = self.material(floor(point + 0.5).as_ivec3()) {
            ground.material = material.into();
        }
    }

    /// Takes the least and the greatest density within a box, and bounds them after the patch.
    pub fn bound(&self, [low, high]: [f64; 2], aabb: Aabb) -> [f64; 2] {
        let first = floor(aabb.min);
        let counts = (floor(aabb.max) - first + 2.0).min(DVec3::splat(MAX_BOUNDED_SAMPLES));
        if counts.element_product() >= MAX_BOUNDED_SAMPLES {
            return [low.min(self.extremes[0].into()), high.max(self.extremes[1].into())];
        }

        // A trilinear function has its extremes at corners. So try those of each part of the box that lies in one cell.
        let counts = IVec3::select(aabb.min.cmpeq(aabb.max), IVec3::ONE, counts.as_ivec3());
        let mut least = Interpolated { weight: 1.0, density: f64::MAX };
        let mut greatest = Interpolated { weight: 0.0, density: f64::MIN };
        indices_between([IVec3::ZERO, counts]).for_each(|offset| {
            let Interpolated { weight, density } =
                self.interpolate((first + offset.as_dvec3()).clamp(aabb.min, aabb.max));
            least = Interpolated { weight: least.weight.min(weight), density: least.density.min(density) };
            greatest = Interpolated { weight: greatest.weight.max(weight), density: greatest.density.max(density) };
        });
        [
            blend(low, least.density, least.weight).min(blend(low, least.density, greatest.weight)),
            blend(high, greatest.density, least.weight).max(blend(high, greatest.density, greatest.weight)),
        ]
    }

    fn interpolate(&self, point: DVec3) -> Interpolated {
        let cell = floor(point);
        let fraction = point - cell;
        let mut changed_weight = 0.0;
        let mut other_weight = 0.0;
        let mut sum = 0.0;
        for corner in 0..8 {
            let is_upper = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let weight = DVec3::select(is_upper, fraction, 1.0 - fraction).element_product();
            let (state, density) = self.get(cell.as_ivec3().saturating_add(is_upper.into()));
            sum += weight * f64::from(density);
            if state == SampleState::Changed {
                changed_weight += weight;
            } else {
                other_weight += weight;
            }
        }
        // The division gives exactly 1 where all the corners are changed.
        Interpolated { weight: changed_weight / (changed_weight + other_weight), density: sum }
    }
}

#[inline]
fn bricks_across(size: IVec3) -> USizeVec3 {
    size.as_usizevec3().map(|samples| samples.div_ceil(BRICK_SIDE))
}

/// A patch at one point.
#[derive(Clone, Copy)]
struct Interpolated {
    /// How much the patch counts there, from 0 to 1.
    weight: f64,
    density: f64,
}

/// Linear interpolation that is exact at both ends, even from an infinite bound.
fn blend(old: f64, new: f64, weight: f64) -> f64 {
    if weight == 1.0 { new } else { old * (1.0 - weight) + new * weight }
}

/// `DVec3::floor` without its three library calls, for a point within the range of an i64.
#[inline]
fn floor(point: DVec3) -> DVec3 {
    let truncated = point.as_i64vec3().as_dvec3();
    truncated - DVec3::from(truncated.cmpgt(point))
}
