//! Edits as users send and store them, and the checks that turn them into strokes.
//!
//! Their serde form is part of the world file's format, and stored worlds must keep opening. So the names, types and
//! order of the fields and variants must stay as they are, private ones included.

use super::brush::{Brush, normalize, require_in_range};
use super::stroke::{Effect, Stroke};
use super::values::{BlockType, Metadata};
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::grid::Aabb;
use crate::simd::sanitized;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The most bytes in one voxel's metadata, or in a block type's name.
const MAX_PAYLOAD_BYTES: usize = 16 << 20;

/// One change to a [`World`](crate::World), to be passed to [`World::apply`](crate::World::apply).
///
/// Edits come from a [`Brush`], or from [`World::edits_since`](crate::World::edits_since). They can be serialised with
/// serde, so a server and its clients can send them to each other. A server should look at the [`kind`](Self::kind) and
/// the [`bounds`](Self::bounds) of a client's edit before it applies that.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct Edit(pub(crate) Change);

/// What an [`Edit`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EditKind {
    /// It fills a brush with ground.
    Add,
    /// It fills a brush with air.
    Remove,
    /// It sets the material within a brush.
    Paint,
    /// It smooths the ground within a brush.
    Smooth,
    /// It flattens the ground within a brush.
    Flatten,
    /// It sets one voxel.
    Voxel,
    /// It sets or removes one voxel's metadata.
    Metadata,
    /// It sets a material's block type, or whether that can be dug.
    BlockType,
    /// It undoes a step.
    Undo,
    /// It redoes a step.
    Redo,
    /// It makes one step of the edits just before it.
    Group,
}

/// The cases of an [`Edit`], which are not part of the public API. `at` is in voxels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Add {
        brush: Brush,
        material: u8,
    },
    Remove {
        brush: Brush,
    },
    Paint {
        brush: Brush,
        material: u8,
    },
    Voxel {
        at: IVec3,
        density: f32,
        material: u8,
    },
    /// Sets a voxel's metadata, or removes it if `value` is `None`.
    Metadata {
        at: IVec3,
        value: Option<Metadata>,
    },
    BlockType {
        material: u8,
        block_type: BlockType,
    },

    // The rest need version 2 of the world file.
    Smooth {
        brush: Brush,
        strength: f64,
    },
    Flatten {
        brush: Brush,
        normal: DVec3,
    },
    Diggable {
        material: u8,
        diggable: bool,
    },
    /// `step` has the numbers of the edits that no longer count.
    Undo {
        step: Range<u64>,
    },
    /// `step` has the numbers of the edits that count again.
    Redo {
        step: Range<u64>,
    },
    /// Makes one step of itself and all the edits from the one with this number.
    Group {
        first: u64,
    },
}

impl Edit {
    /// An edit that sets one voxel, as [`World::set_voxel`](crate::World::set_voxel) does. `at` is in voxels.
    pub fn voxel(at: IVec3, density: f32, material: u8) -> Self {
        Self(Change::Voxel { at, density, material })
    }

    /// What the edit does.
    pub fn kind(&self) -> EditKind {
        match self.change() {
            Change::Add { .. } => EditKind::Add,
            Change::Remove { .. } => EditKind::Remove,
            Change::Paint { .. } => EditKind::Paint,
            Change::Smooth { .. } => EditKind::Smooth,
            Change::Flatten { .. } => EditKind::Flatten,
            Change::Voxel { .. } => EditKind::Voxel,
            Change::Metadata { .. } => EditKind::Metadata,
            Change::BlockType { .. } | Change::Diggable { .. } => EditKind::BlockType,
            Change::Undo { .. } => EditKind::Undo,
            Change::Redo { .. } => EditKind::Redo,
            Change::Group { .. } => EditKind::Group,
        }
    }

    /// The least and the greatest corner of the box around the edit's brush or voxel, in metres.
    ///
    /// It is `None` for a block type, an undo, a redo and a group. `voxel_size` is the world's.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the edit is invalid or past a limit.
    pub fn bounds(&self, voxel_size: f64) -> Result<Option<[DVec3; 2]>> {
        let in_voxels = match (self.to_stroke(voxel_size)?, self.change()) {
            (Some(stroke), _) => stroke.aabb(),
            (None, Change::Metadata { at, .. }) => Aabb::from_corners(at.as_dvec3(), at.as_dvec3()).expanded(0.5),
            (None, _) => return Ok(None),
        };
        Ok(Some([in_voxels.min * voxel_size, in_voxels.max * voxel_size]))
    }

    /// The material that the edit adds, paints or sets, or whose block type it changes.
    pub fn material(&self) -> Option<u8> {
        match *self.change() {
            Change::Add { material, .. }
            | Change::Paint { material, .. }
            | Change::Voxel { material, .. }
            | Change::BlockType { material, .. }
            | Change::Diggable { material, .. } => Some(material),
            _ => None,
        }
    }

    pub(crate) fn change(&self) -> &Change {
        &self.0
    }

    /// The step that it undoes or redoes.
    pub(crate) fn reversed_step(&self) -> Option<Range<u64>> {
        match self.change() {
            Change::Undo { step } | Change::Redo { step } => Some(step.clone()),
            _ => None,
        }
    }

    /// Whether it can stand at this place in a log. An undo, a redo or a group must name some edits before itself.
    pub(crate) fn can_have_number(&self, number: u64) -> bool {
        match self.change() {
            Change::Undo { step } | Change::Redo { step } => !step.is_empty() && step.end <= number,
            Change::Group { first } => *first < number,
            _ => true,
        }
    }

    /// Whether the first version of the world file can hold it.
    pub(crate) fn is_in_format_1(&self) -> bool {
        match self.0 {
            Change::Add { brush, .. } | Change::Remove { brush } | Change::Paint { brush, .. } => {
                brush.is_in_format_1()
            }
            Change::Voxel { .. } | Change::Metadata { .. } | Change::BlockType { .. } => true,
            _ => false,
        }
    }

    /// The metadata that the edit sets. It is `None` for a removal, and for any other kind of edit.
    pub(crate) fn metadata(&self) -> Option<Metadata> {
        match self.change() {
            Change::Metadata { value, .. } => value.clone(),
            _ => None,
        }
    }

    /// Checks the edit against the limits, and returns its stroke, without any patch, if it changes the ground.
    ///
    /// `voxel` is the world's voxel size in metres.
    pub(crate) fn to_stroke(&self, voxel: f64) -> Result<Option<Stroke>> {
        let stroke = match *self.change() {
            Change::Add { brush, material } => brush.to_stroke(Effect::Add { material }, voxel)?,
            Change::Remove { brush } => brush.to_stroke(Effect::Remove, voxel)?,
            Change::Paint { brush, material } => brush.to_stroke(Effect::Paint { material }, voxel)?,
            Change::Smooth { brush, strength } => {
                require!((0.0..=1.0).contains(&strength), "the strength must be from 0 to 1");
                brush.to_stroke(Effect::Smooth { strength }, voxel)?
            }
            Change::Flatten { brush, normal } => {
                brush.to_stroke(Effect::Flatten { normal: normalize(normal, "normal")? }, voxel)?
            }
            Change::Voxel { at, density, material } => {
                require!(density.is_finite(), "a voxel's density must be finite");
                // The cube holds just this sample, and gives a ray something to hit. It is already in voxels.
                let cube = Brush::cuboid(at.as_dvec3(), [0.5; 3]);
                cube.to_stroke(Effect::Set { density: sanitized(density.into()), material }, 1.0)?
            }
            Change::Metadata { at, ref value } => {
                require_in_range(at.as_dvec3())?;
                check_payload_size(value.as_ref().map_or(0, Metadata::bytes))?;
                return Ok(None);
            }
            Change::BlockType { ref block_type, .. } => {
                check_payload_size(block_type.name.len())?;
                return Ok(None);
            }
            Change::Diggable { .. } | Change::Undo { .. } | Change::Redo { .. } | Change::Group { .. } => {
                return Ok(None);
            }
        };
        Ok(Some(stroke))
    }
}

fn check_payload_size(bytes: usize) -> Result<()> {
    require!(bytes <= MAX_PAYLOAD_BYTES, "the metadata or name is past the limit of 16 MiB");
    Ok(())
}
