//! A game's own values in a world: metadata on voxels, and block types for materials.
//!
//! Their serde forms are part of the world file's format, so the names, types and order of the fields must stay.

use crate::error::{Error, Result};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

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

    /// The size of the serialised value.
    pub(crate) fn bytes(&self) -> usize {
        self.0.len()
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
