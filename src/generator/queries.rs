//! The field itself, without a mesh.

use super::Generator;
use crate::cpu::Machine;
use crate::error::{Error, Result, require};
use crate::grid::{FARTHEST, Region};
use glam::{DVec3, IVec3, UVec3};
use std::ops::Range;

/// A ray is never sampled more finely than this, in metres, until it has met the ground.
const THINNEST_WALL: f64 = 1.0 / 1024.0;
/// A stretch of ray is cut into this many, which are bounded together.
const CUTS: usize = 32;
const VOLUME_POINTS_AT_A_TIME: usize = 1 << 18;

/// The density at each sample of a box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The lattice index of the first sample, which lies at this times the voxel size.
    pub first: IVec3,
    /// Samples along each axis.
    pub size: UVec3,
    /// x varies fastest, then z, then y.
    pub values: Vec<f32>,
}

/// Where a ray first meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// In metres along the ray.
    pub distance: f64,
    /// Just inside the ground.
    pub position: DVec3,
    /// The unit gradient there, or against the ray where there is none.
    pub normal: DVec3,
    /// The material there.
    pub material: u8,
}

impl Generator {
    /// The density at the samples within a region.
    pub fn volume(&self, region: Region) -> Result<Volume> {
        let (samples, mut values) = (region.samples()?, Vec::new());
        let too_large = |_| Error::Input("the volume does not fit in memory; ask for it in parts".into());
        values.try_reserve_exact(samples.count()).map_err(too_large)?;
        for (_, points) in samples.in_shares(VOLUME_POINTS_AT_A_TIME) {
            values.extend(self.sample(&["density"], &points)?.into_iter().map(|value| value as f32));
        }
        Ok(Volume { first: samples.first, size: samples.size, values })
    }

    /// A float node's gradient at each point, from central differences `step` metres to each side.
    pub fn gradients(&self, node: &str, points: &[DVec3], step: f64) -> Result<Vec<DVec3>> {
        require!(step > 0.0, "the step must be a positive number");
        self.graph.float_node(node)?;
        let around: Vec<DVec3> = points.iter().flat_map(|&point| sides(point, step)).collect();
        Ok(self.sample(&[node], &around)?.chunks(6).map(|values| differences(values) / (2.0 * step)).collect())
    }

    /// The first ground within `reach` metres along a ray. It is at distance 0 if the ray starts in the ground.
    ///
    /// A density is not a distance, so the ray only passes over what bounds prove to be air, and misses no wall thicker
    /// than a millimetre. It runs on the CPU, whatever the back end.
    pub fn raycast(&self, origin: DVec3, direction: DVec3, reach: f64) -> Result<Option<Hit>> {
        let direction = direction
            .try_normalize()
            .ok_or_else(|| Error::Input("a ray's direction must be finite, and not zero".into()))?;
        let at = |distance: f64| origin + direction * distance;
        let is_near = [0.0, reach].iter().all(|&end| at(end).abs().cmple(DVec3::splat(FARTHEST)).all());
        require!(
            reach >= 0.0 && is_near,
            "a ray's reach must not be negative, and must end within the limit of 2^30 m from the origin"
        );
        let (roots, cpu) = (self.mesh_roots()?, &self.engines.cpu);
        let [bounds, values] = [cpu.bounds(&self.graph, roots[0])?, cpu.values(&self.graph, &roots)?];
        let [mut bounds, mut values] =
            [bounds, values].map(|plan| Machine::new(&plan, [CUTS / 16 + 1; 3], CUTS / 16 + 1));
        let mut sample = |points: &[DVec3]| {
            let mut results = vec![0.0; points.len() * roots.len()];
            values.sample(points, &mut results);
            results
                .chunks(roots.len())
                .map(|values| (f64::from(values[0]), values.get(1).map_or(0, |&material| material as u8)))
                .collect::<Vec<_>>()
        };

        // The nearest stretch is last.
        let mut stretches = Vec::from_iter([0.0..reach]);
        while let Some(Range { start, end }) = stretches.pop() {
            let cuts: Vec<f64> = (0..=CUTS).map(|cut| start + (end - start) * cut as f64 / CUTS as f64).collect();
            if end - start <= THINNEST_WALL * CUTS as f64 {
                let found = sample(&cuts.iter().map(|&cut| at(cut)).collect::<Vec<_>>())
                    .into_iter()
                    .zip(cuts)
                    .find(|((density, _), _)| *density < 0.0);
                let Some(((_, material), distance)) = found else { continue };
                let around: Vec<f64> = sample(&sides(at(distance), 16.0 * THINNEST_WALL))
                    .into_iter()
                    .map(|(density, _)| density)
                    .collect();
                return Ok(Some(Hit {
                    distance,
                    position: at(distance),
                    normal: differences(&around).normalize_or(-direction),
                    material,
                }));
            }
            for (lane, ends) in cuts.windows(2).enumerate() {
                bounds.set_box(lane, [at(ends[0]).min(at(ends[1])), at(ends[0]).max(at(ends[1]))]);
            }
            bounds.run_apart(CUTS);
            stretches.extend(
                (0..CUTS)
                    .rev()
                    .filter(|&lane| bounds.output_lane(0, lane) < 0.0)
                    .map(|lane| cuts[lane]..cuts[lane + 1]),
            );
        }
        Ok(None)
    }
}

/// A step back and a step on, along each axis in turn.
fn sides(point: DVec3, step: f64) -> [DVec3; 6] {
    std::array::from_fn(|nth| point + DVec3::AXES[nth / 2] * [-step, step][nth % 2])
}

fn differences(values: &[f64]) -> DVec3 {
    DVec3::from([0, 2, 4].map(|back| values[back + 1] - values[back]))
}
