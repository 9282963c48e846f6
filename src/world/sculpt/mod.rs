//! Works out the edits whose result depends on the ground that they meet, and measures what an edit moves.
//!
//! Such a result becomes the stroke's *patch*. It is computed from the finest samples, on the CPU in exact mode, and
//! with no function whose last bit differs between machines. So every replica gets the same patch from the same edit.

mod guard;
mod smooth;

use super::World;
use crate::constants::EDIT_REACH;
use crate::edit::{Edit, Edits, Effect, GroundSample, Patch, Stroke};
use crate::error::{Result, require};
use crate::generator::Volume;
use crate::grid::{Aabb, SampleBox, indices_between};
use crate::simd::sanitized;
use glam::IVec3;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The most voxels along a side of a brush that needs a patch.
pub const MAX_SCULPTED_SIDE: i32 = 256;
/// How far a patch's box reaches beyond its brush, in voxels: half of one for the samples it changes, and its rim.
const PATCH_MARGIN: f64 = 1.5;
/// The side of the cubes of samples in which an edit is measured.
const MEASURED_SIDE: i32 = 64;

/// The ground that an edit moved, in cubic metres of each material.
///
/// It counts the voxels that changed between solid and air, and is the same on every machine. So what is dug out of a
/// hole is exactly what it takes to fill it again.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Earthworks {
    /// What was air and is now solid, by the material that it has now.
    pub added: BTreeMap<u8, f64>,
    /// What was solid and is now air, by the material that it had.
    pub removed: BTreeMap<u8, f64>,
}

/// The box of voxels whose ground can affect a stroke's patch.
pub fn box_read_by(stroke: &Stroke) -> Aabb {
    // The guard looks at each sample's neighbours.
    let margin = if let Effect::Smooth { .. } = stroke.effect { smooth::margin(stroke) } else { PATCH_MARGIN + 1.0 };
    stroke.aabb().expanded(margin)
}

impl World {
    /// Checks an edit, and gives its stroke with any patch. `before` gives the edits that it follows.
    pub(super) fn resolve(&self, edit: &Edit, before: impl FnOnce() -> Edits) -> Result<Option<Stroke>> {
        let Some(mut stroke) = edit.to_stroke(self.voxel_size())? else { return Ok(None) };
        let is_smoothing = matches!(stroke.effect, Effect::Smooth { .. });
        let is_guarded = guard::applies_to(&stroke) && self.rules.undiggable.contains(&true);
        if !is_smoothing && !is_guarded {
            return Ok(Some(stroke));
        }
        let when = if is_smoothing { "for smoothing" } else { "while a material cannot be dug" };
        require!(
            stroke.aabb().size().max_element() <= MAX_SCULPTED_SIDE.into(),
            "the brush is past the limit of 256 voxels a side {when}; use several smaller ones"
        );

        let [first, end] = samples_within(box_read_by(&stroke));
        let mut ground = self.unedited.exact_volume(&self.sample_box([first, end]))?;
        self.unedited.edit_volume(&before(), &mut ground)?;

        let [first, end] = samples_within(stroke.aabb().expanded(PATCH_MARGIN));
        let mut patch = Patch::new(first, end - first);
        if let Effect::Smooth { strength } = stroke.effect {
            smooth::fill(&mut patch, &stroke, strength, &ground, self.voxel_size());
        }
        if is_guarded {
            guard::restore(&mut patch, &stroke, &ground, &self.rules.undiggable, self.voxel_size());
        }
        if is_smoothing || !patch.is_empty() {
            patch.add_rim(|sample| sanitized(ground_after(&stroke, &ground, sample, self.voxel_size()).density));
            stroke.patch = Some(Arc::new(patch));
        }
        Ok(Some(stroke))
    }

    /// The ground that a stroke would move if it followed some edits.
    pub(super) fn measure(&self, stroke: &Stroke, before: &Edits) -> Result<Earthworks> {
        let after = before.with_extra_strokes(vec![stroke.clone()]);
        let [first, end] = samples_within(stroke.aabb().expanded(1.0));
        let mut added = [0u64; 256];
        let mut removed = [0u64; 256];
        for cube in indices_between([IVec3::ZERO, (end - first + MEASURED_SIDE - 1) / MEASURED_SIDE]) {
            let corner = first + cube * MEASURED_SIDE;
            let mut old = self.unedited.exact_volume(&self.sample_box([corner, end.min(corner + MEASURED_SIDE)]))?;
            let mut new = old.clone();
            self.unedited.edit_volume(before, &mut old)?;
            self.unedited.edit_volume(&after, &mut new)?;
            for index in 0..old.values.len() {
                match (is_solid(&old, index), is_solid(&new, index)) {
                    (false, true) => added[usize::from(new.materials[index])] += 1,
                    (true, false) => removed[usize::from(old.materials[index])] += 1,
                    _ => {}
                }
            }
        }

        let voxel = self.voxel_size();
        let in_cubic_metres = |counts: [u64; 256]| {
            let moved = (0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0);
            moved.map(|(material, count)| (material, count as f64 * voxel * voxel * voxel)).collect()
        };
        Ok(Earthworks { added: in_cubic_metres(added), removed: in_cubic_metres(removed) })
    }

    fn sample_box(&self, [first, end]: [IVec3; 2]) -> SampleBox {
        SampleBox { first, size: (end - first).as_uvec3(), voxel: self.voxel_size() }
    }
}

fn ground_at(volume: &Volume, sample: IVec3) -> GroundSample {
    let index = volume.position_of(sample);
    GroundSample { density: volume.values[index].into(), material: volume.materials[index].into() }
}

/// One of a volume's samples after a stroke that has no patch yet.
fn ground_after(stroke: &Stroke, volume: &Volume, sample: IVec3, voxel: f64) -> GroundSample {
    let mut ground = ground_at(volume, sample);
    stroke.apply(&mut ground, sample.as_dvec3(), EDIT_REACH.into(), voxel);
    ground
}

fn is_solid(volume: &Volume, index: usize) -> bool {
    volume.values[index] < 0.0
}

/// The lowest sample in a box of voxels, and one past the highest.
fn samples_within(aabb: Aabb) -> [IVec3; 2] {
    [aabb.min.ceil().as_ivec3(), aabb.max.floor().as_ivec3() + 1]
}
