//! Where a ray first meets the ground, generated or edited.

use super::queries::{differences, sides};
use super::{Engine, Generator};
use crate::constants::EDIT_REACH;
use crate::cpu::Machine;
use crate::edit::{Edits, Stroke};
use crate::error::{Error, Result, require};
use crate::grid::{Area, is_near};
use crate::program::Id;
use crate::simd::PACKET;
use glam::DVec3;
use std::ops::Range;

/// A ray is never sampled more finely than this, in metres, until it has met the ground.
const THINNEST_WALL: f64 = 1.0 / 1024.0;
/// A stretch of ray is cut into this many, which are bounded together.
const CUTS: usize = 32;
/// A stretch reads its edits from the log once it is this many voxels short.
const SHORT_STRETCH: f64 = 64.0;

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

/// A part of a ray that may hold ground, and the strokes that meet it once they are known.
struct Stretch(Range<f64>, Option<Vec<Stroke>>);

impl Generator {
    /// The first ground within `reach` metres along a ray. It is at distance 0 if the ray starts in the ground.
    ///
    /// A density is not a distance, so the ray only passes over what bounds prove to be air, and misses no wall thicker
    /// than a millimetre. It runs on the CPU, whatever the back end.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        let (origin, direction): (DVec3, DVec3) = (origin.into(), direction.into());
        let direction = direction
            .try_normalize()
            .ok_or_else(|| Error::Input("a ray's direction must be finite, and not zero".into()))?;
        let at = |distance: f64| origin + direction * distance;
        let ends_near = [0.0, reach].iter().all(|&end| is_near(at(end)));
        require!(
            reach >= 0.0 && ends_near,
            "a ray's reach must not be negative, and must end within the limit of 2^30 m from the origin"
        );
        let (_, surface) = self.engines.cpu.surface(&self.graph, &self.mesh_roots()?)?;
        let (probe, mut bounds) = (Probe::new(self)?, Machine::new(&surface.boxes, [CUTS / PACKET; 3], CUTS / PACKET));

        // The nearest stretch is last.
        let mut stretches = vec![Stretch(0.0..reach, None)];
        while let Some(Stretch(Range { start, end }, mut strokes)) = stretches.pop() {
            let is_shortest = end - start <= THINNEST_WALL * CUTS as f64;
            if strokes.is_none() && (is_shortest || end - start <= SHORT_STRETCH * probe.voxel) {
                strokes = Some(probe.strokes_near(at(start), at(end))?);
            }
            let cuts: Vec<f64> = (0..=CUTS).map(|cut| start + (end - start) * cut as f64 / CUTS as f64).collect();
            let points: Vec<DVec3> = cuts.iter().map(|&cut| at(cut)).collect();
            if is_shortest {
                let samples = probe.sample(&points, &strokes.unwrap_or_default())?;
                let Some(first) = samples.iter().position(|&(density, _)| density < 0.0) else { continue };
                let normal = probe.gradient(points[first])?.normalize_or(-direction);
                return Ok(Some(Hit {
                    distance: cuts[first],
                    position: points[first],
                    normal,
                    material: samples[first].1,
                }));
            }
            let ranges = bounds.bound(points.windows(2).map(|ends| [ends[0].min(ends[1]), ends[0].max(ends[1])]));
            for (cut, [least, _]) in ranges.into_iter().enumerate().rev() {
                let (is_doubtful, strokes) =
                    probe.narrow([points[cut], points[cut + 1]], least < 0.0, strokes.as_deref());
                stretches.extend(is_doubtful.then_some(Stretch(cuts[cut]..cuts[cut + 1], strokes)));
            }
        }
        Ok(None)
    }
}

/// Evaluates a few points at a time on the CPU, with a world's edits.
pub struct Probe<'a> {
    generator: &'a Generator,
    roots: Vec<Id>,
    edits: Option<&'a Edits>,
    voxel: f64,
}

impl<'a> Probe<'a> {
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let (roots, edits) = (generator.mesh_roots()?, generator.edits.as_ref());
        Ok(Self { generator, roots, edits, voxel: edits.map_or(1.0, |edits| edits.voxel) })
    }

    /// Those that may change a sample in the box between two points.
    pub fn strokes_near(&self, a: DVec3, b: DVec3) -> Result<Vec<Stroke>> {
        let area = Area::between(a / self.voxel, b / self.voxel).grown(EDIT_REACH.into());
        self.edits.map_or(Ok(Vec::new()), |edits| edits.strokes(area))
    }

    /// The density and the material at each point.
    pub fn sample(&self, points: &[DVec3], strokes: &[Stroke]) -> Result<Vec<(f64, u8)>> {
        let values = self.generator.engines.cpu.sample(&self.generator.graph, &self.roots, points)?;
        let edited = |(values, point): (&[f64], &DVec3)| {
            let generated = (values[0], values.get(1).map_or(0, |&material| material as u8));
            strokes
                .iter()
                .fold(generated, |old, stroke| stroke.apply(old, point / self.voxel, EDIT_REACH.into(), self.voxel))
        };
        Ok(values.chunks(self.roots.len()).zip(points).map(edited).collect())
    }

    fn gradient(&self, point: DVec3) -> Result<DVec3> {
        let strokes = self.strokes_near(point, point)?;
        let around = self.sample(&sides(point, 16.0 * THINNEST_WALL), &strokes)?;
        Ok(differences(&around.into_iter().map(|(density, _)| density).collect::<Vec<_>>()))
    }

    /// Whether a piece of a stretch may hold ground after the edits, and which of the stretch's strokes meet it.
    fn narrow(&self, ends: [DVec3; 2], generated: bool, strokes: Option<&[Stroke]>) -> (bool, Option<Vec<Stroke>>) {
        let [a, b] = ends.map(|end| end / self.voxel);
        let Some(strokes) = strokes else {
            return (generated || self.edits.is_some_and(|edits| edits.may_touch(Area::between(a, b))), None);
        };
        let (middle, radius) = (a.midpoint(b), 0.501 * a.distance(b));
        let near: Vec<Stroke> = strokes.iter().filter(|stroke| stroke.distance(middle) <= radius).copied().collect();
        let after = |was_doubtful, stroke: &Stroke| match stroke.leaves_ground() {
            Some(true) => true,
            Some(false) => was_doubtful && stroke.distance(middle) > -radius,
            None => was_doubtful,
        };
        (near.iter().fold(generated, after), Some(near))
    }
}
