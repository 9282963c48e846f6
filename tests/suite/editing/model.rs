//! A plain array of voxels, which takes the same edits as a world and says what the world should hold.

use super::random::Shape;
use crate::common::assert_near;
use landform::World;
use landform::glam::{DVec3, IVec3};

/// The graph whose unedited voxels [`Model::new`] works out.
pub const GRAPH: &str = "[nodes]\ndensity = '3 * (y - 0.3)'\nmaterial = 'if(x < 0, 1, 2)'";

/// How far outside its shape a brush changes the density, in voxels.
const BRUSH_REACH: f64 = 2.0;

/// The positions from `start` up to but not including `end` on each axis, with y changing fastest and z slowest.
pub fn positions_in_cube(start: i32, end: i32) -> Vec<IVec3> {
    let mut positions = Vec::new();
    for z in start..end {
        for x in start..end {
            for y in start..end {
                positions.push(IVec3::new(x, y, z));
            }
        }
    }
    positions
}

pub struct ModelVoxel {
    pub position: IVec3,
    pub density: f64,
    pub material: u8,
    pub metadata: Option<u64>,
}

/// A cube of 16 voxels a side, around the origin.
pub struct Model {
    pub voxels: Vec<ModelVoxel>,
    voxel_size: f64,
}

impl Model {
    pub fn new(voxel_size: f64) -> Self {
        let unedited = |position: IVec3| ModelVoxel {
            position,
            density: 3.0 * (f64::from(position.y) * voxel_size - 0.3),
            material: if position.x < 0 { 1 } else { 2 },
            metadata: None,
        };
        Self { voxels: positions_in_cube(-8, 8).into_iter().map(unedited).collect(), voxel_size }
    }

    pub fn add(&mut self, shape: Shape, material: u8) {
        for (voxel, distance) in self.voxels_in_reach(shape) {
            voxel.density = voxel.density.min(distance);
        }
        self.paint(shape, material);
    }

    pub fn remove(&mut self, shape: Shape) {
        for (voxel, distance) in self.voxels_in_reach(shape) {
            voxel.density = voxel.density.max(-distance);
        }
    }

    pub fn flatten(&mut self, shape: Shape, normal: DVec3) {
        let voxel_size = self.voxel_size;
        for (voxel, distance) in self.voxels_in_reach(shape) {
            let height = (voxel.position.as_dvec3() * voxel_size - shape.center()).dot(normal.normalize());
            let to_part_below = distance.max(height);
            let to_part_above = distance.max(-height);
            voxel.density = voxel.density.min(to_part_below).max(-to_part_above);
        }
    }

    pub fn paint(&mut self, shape: Shape, material: u8) {
        for (voxel, distance) in self.voxels_in_reach(shape) {
            if distance < 0.0 {
                voxel.material = material;
            }
        }
    }

    /// The voxels that a brush may change, each with its signed distance from the shape.
    fn voxels_in_reach(&mut self, shape: Shape) -> Vec<(&mut ModelVoxel, f64)> {
        let mut in_reach = Vec::new();
        for voxel in &mut self.voxels {
            let distance = shape.distance(voxel.position.as_dvec3() * self.voxel_size);
            if distance < BRUSH_REACH * self.voxel_size {
                in_reach.push((voxel, distance));
            }
        }
        in_reach
    }

    /// Asserts that a world has the same voxels, and visits the same metadata in the same order.
    pub fn assert_matches(&self, world: &World, case: &str) {
        for expected in &self.voxels {
            let actual = world.voxel(expected.position).unwrap();
            assert_near(actual.density.into(), expected.density, 1e-5, (case, expected.position));
            assert_eq!(actual.material, expected.material, "{case}, at {}", expected.position);
        }

        // This box leaves out part of the cube, so that the visit has something to skip.
        let min = IVec3::new(-8, -8, -5);
        let max = IVec3::new(4, 8, 7);
        let mut expected = Vec::new();
        for voxel in &self.voxels {
            let is_in_box = voxel.position.cmpge(min).all() && voxel.position.cmplt(max).all();
            if is_in_box && let Some(value) = voxel.metadata {
                expected.push((voxel.position, value));
            }
        }
        let mut visited = Vec::new();
        world.for_each_metadata(min, max, |at, value| visited.push((at, value.get::<u64>().unwrap()))).unwrap();
        assert_eq!(visited, expected, "{case}");
    }
}
