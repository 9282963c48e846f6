//! Edits as users make, send and store them. Their serde form is part of the world file's format.

use super::{Effect, Stroke};
use crate::error::{Error, Result, require};
use crate::grid::is_in_range;
use crate::simd::sanitized;
use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// In voxels.
const WIDEST_BRUSH: f64 = 1024.0;
/// Of one voxel's metadata, or of a block type's name.
const MAX_BYTES: usize = 16 << 20;

/// A shape to edit with, in metres.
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

/// One change to a [`World`](crate::World). It is a serde value, so a server can send it to its clients.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct Edit(pub(crate) Change);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Add { brush: Brush, material: u8 },
    Remove { brush: Brush },
    Paint { brush: Brush, material: u8 },
    Voxel { at: IVec3, density: f32, material: u8 },
    Metadata { at: IVec3, value: Option<Metadata> },
    BlockType { material: u8, block_type: BlockType },
}

/// Any serde value, kept on a voxel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Metadata(#[serde(with = "serde_bytes")] Vec<u8>);

/// What a material means to a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct BlockType {
    /// For people.
    pub name: String,
    /// Whether random ticks call back for it.
    pub random_tickable: bool,
    /// A random tick needs one of these bits in its mask.
    pub tags: u32,
}

impl BlockType {
    /// One that has tag 1, and is not tickable.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), random_tickable: false, tags: 1 }
    }

    /// Sets whether random ticks call back for it.
    pub fn random_tickable(self, random_tickable: bool) -> Self {
        Self { random_tickable, ..self }
    }

    /// Sets its tags.
    pub fn tags(self, tags: u32) -> Self {
        Self { tags, ..self }
    }
}

impl Metadata {
    /// CBOR, since JSON would lose an infinity or a map whose keys are not text.
    pub(crate) fn new(value: &(impl Serialize + ?Sized)) -> Result<Self> {
        let mut bytes = Vec::new();
        ciborium::into_writer(value, &mut bytes)
            .map_err(|error| Error::Input(format!("the metadata cannot be stored: {error}")))?;
        let metadata = Self(bytes);
        // The reader limits nesting, so what it would refuse later is refused now.
        metadata.get::<serde::de::IgnoredAny>().map(|_| metadata)
    }

    /// The value, as the type that it was stored as.
    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        ciborium::from_reader(&self.0[..])
            .map_err(|error| Error::Input(format!("the metadata cannot be read as this type: {error}")))
    }
}

impl Brush {
    /// A ball.
    pub fn sphere(center: impl Into<DVec3>, radius: f64) -> Self {
        Self { center: center.into(), shape: Shape::Sphere { radius } }
    }

    /// A box along the axes.
    pub fn cuboid(center: impl Into<DVec3>, half_size: impl Into<DVec3>) -> Self {
        Self { center: center.into(), shape: Shape::Box { half_size: half_size.into() } }
    }

    /// Half a ball. `flat_direction` points out of the flat face, and `smoothness` rounds the rim over so many metres.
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

    /// Fills the shape with ground of a material.
    pub fn adding(self, material: u8) -> Edit {
        Edit(Change::Add { brush: self, material })
    }

    /// Fills it with air.
    pub fn removing(self) -> Edit {
        Edit(Change::Remove { brush: self })
    }

    /// Sets only the material within it.
    pub fn painting(self, material: u8) -> Edit {
        Edit(Change::Paint { brush: self, material })
    }

    fn stroke(&self, effect: Effect, voxel: f64) -> Result<Stroke> {
        let (half_size, radius, flat_direction, smoothness) = match self.shape {
            Shape::Sphere { radius } => (DVec3::ZERO, radius, None, 0.0),
            Shape::Box { half_size } => (half_size, 0.0, None, 0.0),
            Shape::Hemisphere { radius, flat_direction, smoothness } => {
                (DVec3::ZERO, radius, Some(flat_direction), smoothness)
            }
        };
        let (center, extent) = (self.center / voxel, (half_size + radius) / voxel);
        require!(extent.cmpgt(DVec3::ZERO).all(), "a brush's radius or half-size must be positive");
        require!(
            extent.max_element() <= WIDEST_BRUSH / 2.0,
            "the brush is past the limit of 1,024 voxels a side; use several smaller ones"
        );
        require!(
            (0.0..=WIDEST_BRUSH).contains(&(smoothness / voxel)),
            "the smoothness must be from 0 to the limit of 1,024 voxels"
        );
        require_in_range(center)?;
        let unit = |direction: DVec3| (direction / direction.abs().max_element()).try_normalize();
        let no_direction = || Error::Input("the flat direction must be finite, and not zero".into());
        let cut = flat_direction.map(|direction| unit(direction).ok_or_else(no_direction)).transpose()?;
        Ok(Stroke {
            center,
            half_size: half_size / voxel,
            radius: radius / voxel,
            cut,
            smoothness: smoothness / voxel,
            effect,
        })
    }
}

pub fn require_in_range(voxel: DVec3) -> Result<()> {
    require!(is_in_range(voxel), "the position is past the limit of 2^30 voxels from the origin");
    Ok(())
}

impl Edit {
    /// What it leaves on its voxel, if it sets metadata.
    pub(crate) fn metadata(&self) -> Option<Metadata> {
        if let Change::Metadata { value, .. } = &self.0 { value.clone() } else { None }
    }
    /// Checks the edit, and gives what it does to the ground, if anything.
    pub(crate) fn stroke(&self, voxel: f64) -> Result<Option<Stroke>> {
        let require_small = |bytes: usize| {
            require!(bytes <= MAX_BYTES, "the metadata or name is past the limit of 16 MiB");
            Ok(None)
        };
        match self.0 {
            Change::Add { brush, material } => brush.stroke(Effect::Add(material), voxel).map(Some),
            Change::Remove { brush } => brush.stroke(Effect::Remove, voxel).map(Some),
            Change::Paint { brush, material } => brush.stroke(Effect::Paint(material), voxel).map(Some),
            Change::Voxel { at, density, material } => {
                require!(density.is_finite(), "a voxel's density must be finite");
                // This cube holds one sample, and gives a ray something to meet.
                let cube = Brush::cuboid(at.as_dvec3(), [0.5; 3]);
                cube.stroke(Effect::Set(sanitized(density.into()), material), 1.0).map(Some)
            }
            Change::Metadata { at, ref value } => {
                require_in_range(at.as_dvec3())?;
                require_small(value.as_ref().map_or(0, |value| value.0.len()))
            }
            Change::BlockType { ref block_type, .. } => require_small(block_type.name.len()),
        }
    }
}
