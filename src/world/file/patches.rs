//! Stores *patches*: the samples that an edit overwrote, where its result depended on the ground.
//!
//! Stored worlds must keep opening, so the form of [`StoredPatch`] must stay as it is.

use super::WorldFile;
use crate::edit::{Patch, SampleState};
use crate::error::Result;
use crate::grid::indices_between;
use crate::world::fault::{Fault, checksum, decode_cbor, to_cbor};
use crate::world::sculpt::MAX_SCULPTED_SIDE;
use glam::IVec3;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const STATES: [SampleState; 3] = [SampleState::LeftOut, SampleState::Rim, SampleState::Changed];
const STATES_PER_BYTE: usize = 4;

/// A patch as CBOR holds it. In the order of its samples x varies fastest, then z, then y.
#[derive(Serialize, Deserialize)]
struct StoredPatch {
    /// The lowest sample of its box.
    first: IVec3,
    /// The number of samples along each axis.
    size: IVec3,
    /// Two bits for each sample, starting from the lowest of each byte. They are an index into [`STATES`].
    #[serde(with = "serde_bytes")]
    states: Vec<u8>,
    /// The densities of those that are not left out, as little-endian f32.
    #[serde(with = "serde_bytes")]
    densities: Vec<u8>,
    /// The samples that have a new material, each with that material.
    materials: Vec<(IVec3, u8)>,
}

impl StoredPatch {
    fn new(patch: &Patch) -> Self {
        let [first, end] = patch.corners();
        let size = end - first;
        let states = vec![0; (size.element_product() as usize).div_ceil(STATES_PER_BYTE)];
        let mut stored = Self { first, size, states, densities: Vec::new(), materials: Vec::new() };
        for (index, sample) in indices_between([first, end]).enumerate() {
            let (state, density) = patch.get(sample);
            if let Some(code @ 1..) = STATES.iter().position(|&listed| listed == state) {
                stored.states[index / STATES_PER_BYTE] |= (code as u8) << (2 * (index % STATES_PER_BYTE));
                stored.densities.extend(density.to_le_bytes());
            }
            stored.materials.extend(patch.material(sample).map(|material| (sample, material)));
        }
        stored
    }

    /// It gives `None` if the parts do not fit together.
    fn to_patch(&self) -> Option<Patch> {
        if self.size.min_element() < 0 || self.size.max_element() > 2 * MAX_SCULPTED_SIDE {
            return None;
        }
        let end = self.first.checked_add(self.size)?;
        let mut patch = Patch::new(self.first, self.size);
        let mut densities = self.densities.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        for (index, sample) in indices_between([self.first, end]).enumerate() {
            let code = (self.states.get(index / STATES_PER_BYTE)? >> (2 * (index % STATES_PER_BYTE))) & 0b11;
            if code != 0 {
                let state = *STATES.get(usize::from(code))?;
                let density = densities.next().filter(|density| density.is_finite())?;
                patch.set(sample, state, density);
            }
        }
        for &(sample, material) in &self.materials {
            patch.set_material(sample, material);
        }
        Some(patch)
    }
}

impl WorldFile {
    /// The numbers of the edits that have patches, up to the file's revision.
    pub fn patched_numbers(&self) -> Result<FxHashSet<u64>> {
        self.read(|_| self.query_patched_numbers())
    }

    /// The patch of an edit that has one.
    pub fn patch(&self, number: u64) -> Result<Patch> {
        self.read(|_| {
            let patch = self.query_patch(number);
            self.check_recipe()?;
            patch
        })
    }

    pub(super) fn query_patched_numbers(&self) -> Result<FxHashSet<u64>, Fault> {
        if self.version < 2 {
            return Ok(FxHashSet::default());
        }
        let mut query = self.database.prepare("SELECT number FROM patches WHERE number < ?")?;
        Ok(query.query_map([self.revision], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn query_patch(&self, number: u64) -> Result<Patch, Fault> {
        let sql = "SELECT cbor, checksum FROM patches WHERE number = ?";
        let stored: StoredPatch = self.database.query_row_and_then(sql, [number], decode_cbor)?;
        stored.to_patch().ok_or_else(|| Fault::damaged("a patch is wrong"))
    }

    pub(super) fn insert_patch(&self, number: u64, patch: &Patch) -> Result<(), Fault> {
        let cbor = to_cbor(&StoredPatch::new(patch));
        let columns = (number, &cbor, checksum(&cbor));
        self.database.prepare_cached("INSERT INTO patches VALUES (?, ?, ?)")?.execute(columns)?;
        Ok(())
    }
}
