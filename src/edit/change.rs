//! Edits as users make, send and store them, and the checks that turn them into strokes.
//!
//! The serde form of every type here is part of the world file's format, and stored worlds must keep opening. So the
//! names, types and order of the fields and variants must stay as they are, private ones included.

use super::stroke::{Effect, Stroke};
use crate::error::{Error, Result, require};
use crate::grid::is_in_range;
use crate::simd::sanitized;
use glam::{DVec3, IVec3};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

/// The most voxels along a side of a brush's bounding box. It also limits the smoothness.
const MAX_BRUSH_SIDE: f64 = 1024.0;
/// The most bytes in one voxel's metadata, or in a block type's name.
const MAX_PAYLOAD_BYTES: usize = 16 << 20;

/// A shape to edit a world with. Positions and lengths are in metres.
///
/// [`adding`](Self::adding), [`removing`](Self::removing) and [`painting`](Self::painting) turn it into an [`Edit`].
/// Nothing is checked until that is passed to [`World::apply`](crate::World::apply). There the brush must have a
/// positive size of at most 1,024 voxels a side, and its centre must be within 2^30 voxels of the origin.
///
/// ```
/// let tunnel = landform::Brush::sphere([0.0, 12.0, 0.0], 4.0).removing();
/// let floor = landform::Brush::cuboid([0.0, 8.0, 0.0], [4.0, 0.5, 4.0]).adding(3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Brush {
    center: DVec3,
    shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shape {
    Sphere { radius: f64 },
    Box { half_size: DVec3 },
    Hemisphere { radius: f64, flat_direction: DVec3, smoothness: f64 },
}

impl Brush {
    /// A solid sphere.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self { center: center.into(), shape: Shape::Sphere { radius } }
    }

    /// An axis-aligned box. `half_size` is the distance from its centre to its faces on each axis.
    pub fn cuboid(center: impl Into<DVec3>, half_size: impl Into<DVec3>) -> Self {
        Self { center: center.into(), shape: Shape::Box { half_size: half_size.into() } }
    }

    /// Half of a solid sphere, whose flat face passes through `center`.
    ///
    /// `flat_direction` points out of the flat face, and may have any finite length but zero. `smoothness` is the
    /// distance over which the rim is rounded: 0 leaves it sharp, and the limit is 1,024 voxels.
    pub fn hemisphere(
        center: impl Into<DVec3>,
        radius: f64,
        flat_direction: impl Into<DVec3>,
        smoothness: f64,
    ) -> Self {
        Self {
            center: center.into(),
            shape: Shape::Hemisphere { radius, flat_direction: flat_direction.into(), smoothness },
        }
    }

    /// An edit that fills the shape with ground of a material.
    pub fn adding(self, material: u8) -> Edit {
        Edit(Change::Add { brush: self, material })
    }

    /// An edit that fills the shape with air.
    pub fn removing(self) -> Edit {
        Edit(Change::Remove { brush: self })
    }

    /// An edit that sets the material within the shape, and neither adds nor removes ground.
    pub fn painting(self, material: u8) -> Edit {
        Edit(Change::Paint { brush: self, material })
    }

    /// Checks the brush, and converts it from metres to voxels of the size `voxel`.
    fn to_stroke(self, effect: Effect, voxel: f64) -> Result<Stroke> {
        let (half_size, radius, flat_direction, smoothness) = match self.shape {
            Shape::Sphere { radius } => (DVec3::ZERO, radius, None, 0.0),
            Shape::Box { half_size } => (half_size, 0.0, None, 0.0),
            Shape::Hemisphere { radius, flat_direction, smoothness } => {
                (DVec3::ZERO, radius, Some(flat_direction), smoothness)
            }
        };
        let center = self.center / voxel;
        let half_extent = (half_size + radius) / voxel;
        let smoothness = smoothness / voxel;

        require!(half_extent.cmpgt(DVec3::ZERO).all(), "a brush's radius or half-size must be positive");
        require!(
            half_extent.max_element() <= MAX_BRUSH_SIDE / 2.0,
            "the brush is past the limit of 1,024 voxels a side; use several smaller ones"
        );
        require!(
            (0.0..=MAX_BRUSH_SIDE).contains(&smoothness),
            "the smoothness must be from 0 to the limit of 1,024 voxels"
        );
        require_in_range(center)?;
        let cut_normal = flat_direction.map(normalize_flat_direction).transpose()?;

        Ok(Stroke { center, half_size: half_size / voxel, radius: radius / voxel, cut_normal, smoothness, effect })
    }
}

fn normalize_flat_direction(direction: DVec3) -> Result<DVec3> {
    // Scaling first keeps the squared length of a huge or tiny vector from overflowing or vanishing.
    let scaled = direction / direction.abs().max_element();
    scaled.try_normalize().ok_or_else(|| Error::Input("the flat direction must be finite, and not zero".into()))
}

/// Refuses a position, in voxels, that is too far from the origin or not a number.
pub fn require_in_range(position: DVec3) -> Result<()> {
    require!(is_in_range(position), "the position is past the limit of 2^30 voxels from the origin");
    Ok(())
}

/// One change to a [`World`](crate::World), to be passed to [`World::apply`](crate::World::apply).
///
/// Edits come from a [`Brush`], or from [`World::edits_since`](crate::World::edits_since). They can be serialised with
/// serde, so a server can send them to its clients.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct Edit(pub(crate) Change);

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
}

impl Edit {
    pub(crate) fn change(&self) -> &Change {
        &self.0
    }

    /// The metadata that the edit sets. It is `None` for a removal, and for any other kind of edit.
    pub(crate) fn metadata(&self) -> Option<Metadata> {
        match self.change() {
            Change::Metadata { value, .. } => value.clone(),
            _ => None,
        }
    }

    /// Checks the edit against the limits, and returns its stroke if it changes the ground.
    ///
    /// `voxel` is the world's voxel size in metres.
    pub(crate) fn to_stroke(&self, voxel: f64) -> Result<Option<Stroke>> {
        let stroke = match *self.change() {
            Change::Add { brush, material } => brush.to_stroke(Effect::Add { material }, voxel)?,
            Change::Remove { brush } => brush.to_stroke(Effect::Remove, voxel)?,
            Change::Paint { brush, material } => brush.to_stroke(Effect::Paint { material }, voxel)?,
            Change::Voxel { at, density, material } => {
                require!(density.is_finite(), "a voxel's density must be finite");
                // The cube holds just this sample, and gives a ray something to hit. It is already in voxels.
                let cube = Brush::cuboid(at.as_dvec3(), [0.5; 3]);
                cube.to_stroke(Effect::Set { density: sanitized(density.into()), material }, 1.0)?
            }
            Change::Metadata { at, ref value } => {
                require_in_range(at.as_dvec3())?;
                if let Some(Metadata(cbor)) = value {
                    check_payload_size(cbor.len())?;
                }
                return Ok(None);
            }
            Change::BlockType { ref block_type, .. } => {
                check_payload_size(block_type.name.len())?;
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

/// A value that [`World::set_metadata`](crate::World::set_metadata) has stored on a voxel, still in serialised form.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Metadata(#[serde(with = "serde_bytes")] Vec<u8>);

impl Metadata {
    /// Serialises a value as CBOR. JSON would lose an infinity, or a map whose keys are not text.
    pub(crate) fn new(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        let mut cbor = Vec::new();
        ciborium::into_writer(value, &mut cbor)
            .map_err(|error| Error::Input(format!("the metadata cannot be stored: {error}")))?;
        let metadata = Self(cbor);
        // The reader limits nesting and the writer does not, so refuse at once what could never be read back.
        metadata.get::<IgnoredAny>()?;
        Ok(metadata)
    }

    /// Deserialises the value.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the stored value cannot be read as a `T`.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        let Self(cbor) = self;
        ciborium::from_reader(cbor.as_slice())
            .map_err(|error| Error::Input(format!("the metadata cannot be read as this type: {error}")))
    }
}

/// What a material means to a game. [`World::set_block_type`](crate::World::set_block_type) assigns one to a material.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct BlockType {
    /// A name for the game's own use. landform only stores it.
    pub name: String,
    /// Whether [`World::random_ticks`](crate::World::random_ticks) calls back for solid voxels of this material.
    pub random_tickable: bool,
    /// A mask of 32 flags, whose meanings are the game's. A voxel is ticked only if these share a bit with
    /// [`RandomTicks::tags_mask`](crate::RandomTicks::tags_mask).
    pub tags: u32,
}

impl BlockType {
    /// A block type that gets no random ticks, and whose `tags` are 1.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), random_tickable: false, tags: 1 }
    }

    /// Sets whether random ticks call back for solid voxels of this type.
    pub fn random_tickable(self, random_tickable: bool) -> Self {
        Self { random_tickable, ..self }
    }

    /// Sets the mask of tags, by which random ticks can be limited to some block types.
    pub fn tags(self, tags: u32) -> Self {
        Self { tags, ..self }
    }
}
