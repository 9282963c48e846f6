//! Keeps a brush from changing the solid voxels of materials that cannot be dug. Those voxels are *guarded*.
//!
//! The brush does its work as always, and the patch then puts them back. Their neighbours get a density that sets the
//! new surface halfway between, or it would cling to the guarded samples.

use super::{ground_after, ground_at};
use crate::edit::{Effect, Patch, SampleState, Stroke};
use crate::generator::Volume;
use crate::grid::indices_between;
use crate::mesher::MaterialSet;
use crate::simd::sanitized;
use glam::IVec3;

/// The back ends round differently, so a sample this many voxels outside a brush may be inside it for them.
const PAINT_TOLERANCE: f64 = 0.01;

/// Whether a stroke is of a kind that must leave guarded voxels alone.
pub fn applies_to(stroke: &Stroke) -> bool {
    !matches!(stroke.effect, Effect::Paint { .. } | Effect::Set { .. })
}

/// Adds the guarded voxels that the stroke or the patch would change to that patch. `ground` is from before both.
pub fn restore(patch: &mut Patch, stroke: &Stroke, ground: &Volume, undiggable: &MaterialSet, voxel: f64) {
    let is_guarded = |sample: IVec3| {
        let ground = ground_at(ground, sample);
        ground.is_ground() && undiggable[usize::from(ground.material)]
    };
    let half_voxel = voxel / 2.0;

    for sample in indices_between(patch.corners()) {
        let old = ground_at(ground, sample);
        let max_density = if is_guarded(sample) {
            old.density.max(-half_voxel)
        } else if IVec3::AXES.iter().any(|&axis| is_guarded(sample - axis) || is_guarded(sample + axis)) {
            old.density.max(half_voxel)
        } else {
            continue;
        };
        let smoothed = patch.density(sample).map(f64::from);
        if smoothed.unwrap_or_else(|| ground_after(stroke, ground, sample, voxel).density) > max_density {
            patch.set(sample, SampleState::Changed, sanitized(max_density));
        }

        let is_adding = matches!(stroke.effect, Effect::Add { .. });
        if is_adding && is_guarded(sample) && stroke.distance(sample.as_dvec3()) < PAINT_TOLERANCE {
            patch.set_material(sample, old.material as u8);
        }
    }
}
