//! Evaluates and bounds a density for rays, at points and over boxes that share nothing with each other.
//!
//! An upright ray stays in one *column*. The steps that read only x and z are constant along it, so they are measured
//! once, as its *column values*. Bounds that start from those are far tighter than bounds on the steps themselves.

use super::inputs::{End, column_range_slot};
use super::instance::DensityInstances;
use super::interpreter::Interpreter;
use crate::edit::GroundSample;
use crate::plan::Stage;
use crate::simd::PACKET_LANES;
use glam::DVec3;
use std::ops::Range;

pub struct RayEvaluator {
    values: Interpreter,
    box_bounds: Interpreter,
    column_bounds: Interpreter,
    has_material: bool,
    column_outputs: Range<usize>,
}

impl RayEvaluator {
    /// The roots must be the density, and then the material if the graph has one.
    pub fn new(density: &DensityInstances) -> Self {
        Self {
            values: Interpreter::for_scattered(&density.values),
            box_bounds: Interpreter::for_scattered(&density.box_bounds),
            column_bounds: Interpreter::for_scattered(&density.block_bounds),
            has_material: density.root_count > 1,
            column_outputs: density.column_range_outputs(),
        }
    }

    /// All the outputs at the first point, then all at the next.
    fn outputs(&mut self, points: &[DVec3]) -> Vec<f32> {
        let mut outputs = vec![0.0; points.len() * self.column_outputs.end];
        self.values.eval_points(points, &mut outputs);
        outputs
    }

    /// The graph's ground at each point.
    pub fn samples(&mut self, points: &[DVec3]) -> Vec<GroundSample> {
        let outputs = self.outputs(points);
        let to_sample = |outputs: &[f32]| GroundSample {
            density: outputs[DensityInstances::DENSITY_OUTPUT].into(),
            material: if self.has_material { outputs[1] as u16 } else { 0 },
        };
        outputs.chunks(self.column_outputs.end).map(to_sample).collect()
    }

    /// The column values of each point.
    pub fn column_values(&mut self, points: &[DVec3]) -> Vec<Vec<f32>> {
        let outputs = self.outputs(points);
        outputs.chunks(self.column_outputs.end).map(|outputs| outputs[self.column_outputs.clone()].to_vec()).collect()
    }

    /// The least and the greatest density in each box. A box is its lowest and its highest corner.
    pub fn bound_boxes(&mut self, boxes: &[[DVec3; 2]]) -> Vec<[f32; 2]> {
        self.box_bounds.eval_intervals(boxes.iter().copied())
    }

    /// The same for boxes that each lie in one column, whose values are given.
    pub fn bound_in_columns(&mut self, boxes: &[[DVec3; 2]], columns: &[&[f32]]) -> Vec<[f32; 2]> {
        let mut intervals = Vec::with_capacity(boxes.len());
        for (boxes, columns) in boxes.chunks(Interpreter::BATCH_LANES).zip(columns.chunks(Interpreter::BATCH_LANES)) {
            for index in 0..self.column_outputs.len() {
                for (packet, columns) in columns.chunks(PACKET_LANES).enumerate() {
                    // The first column fills any spare lanes, as its box does.
                    let lanes = std::array::from_fn(|lane| columns.get(lane).unwrap_or(&columns[0])[index]);
                    for end in End::BOTH {
                        self.column_bounds.input(Stage::Column, column_range_slot(index, end), packet).0 = lanes;
                    }
                }
            }
            intervals.extend(self.column_bounds.eval_intervals(boxes.iter().copied()));
        }
        intervals
    }
}
