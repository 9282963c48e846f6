//! Writes meshes and heightmaps to files. Each file is streamed, and appears whole or not at all.

mod heightmaps;
mod inputs;
mod meshes;
mod output;
mod pattern;
mod template;

pub use heightmaps::{HeightmapExport, HeightmapReport, MapKind, Preset};
pub(crate) use inputs::InputFiles;
pub use meshes::{MeshExport, MeshReport};
pub use output::abandon_outputs;
pub(crate) use output::{Output, already_exists};
pub use template::Template;

use crate::error::{Result, require};
use std::ops::Range;

/// One of several machines' parts of a job.
#[derive(Clone, Copy, Debug)]
struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    const WHOLE: Self = Self { index: 0, count: 1 };

    /// A run of the pieces, so that neighbours, which share work, stay together.
    fn share(self, pieces: u64) -> Result<Range<u64>> {
        let Self { index, count } = self;
        require!(
            index < count,
            "the shard {index}/{count} does not exist: in K/N, K counts from 0 and must be below N"
        );
        let start = |index: u64| (u128::from(pieces) * u128::from(index) / u128::from(count)) as u64;
        Ok(start(index)..start(index + 1))
    }
}
