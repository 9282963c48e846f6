//! The edits that are only in memory, indexed as the file's are.

use crate::edit::{Change, Edit, Metadata, Stroke};
use crate::grid::Aabb;
use glam::{DVec3, IVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Recent {
    /// The number of the first.
    pub first: u64,
    edits: Vec<Edit>,
    /// With each one's place in `edits`.
    strokes: RTree<GeomWithData<Rectangle<[f64; 3]>, usize>>,
    /// The voxels that they leave with metadata, as unit cubes.
    marked: RTree<Rectangle<[f64; 3]>>,
    /// The place of each voxel's last change of metadata.
    metadata: FxHashMap<IVec3, usize>,
}

fn envelope(aabb: Aabb) -> AABB<[f64; 3]> {
    AABB::from_corners(aabb.min.into(), aabb.max.into())
}

impl Recent {
    pub fn after(revision: u64) -> Self {
        Self { first: revision, ..Self::default() }
    }

    pub fn edit(&self, number: u64) -> Option<Edit> {
        self.edits.get(number.checked_sub(self.first)? as usize).cloned()
    }

    pub fn push(&mut self, edit: Edit, stroke: Option<Stroke>) {
        stroke
            .inspect(|stroke| self.strokes.insert(GeomWithData::new(envelope(stroke.aabb()).into(), self.edits.len())));
        if let Change::Metadata { at, ref value } = edit.0 {
            let cube = envelope(Aabb::from_corners(at.as_dvec3(), at.as_dvec3() + 1.0)).into();
            match (self.metadata(at).flatten(), value) {
                (None, Some(_)) => self.marked.insert(cube),
                (Some(_), None) => _ = self.marked.remove(&cube),
                _ => {}
            }
            self.metadata.insert(at, self.edits.len());
        }
        self.edits.push(edit);
    }

    /// The numbers of the strokes that meet an area, in no order.
    pub fn meeting(&self, aabb: Aabb) -> impl Iterator<Item = u64> {
        self.strokes.locate_in_envelope_intersecting(envelope(aabb)).map(|found| self.first + found.data as u64)
    }

    pub fn marked(&self, aabb: Aabb) -> impl Iterator<Item = IVec3> {
        self.marked.locate_in_envelope_intersecting(envelope(aabb)).map(|cube| DVec3::from(cube.lower()).as_ivec3())
    }

    /// Nothing if no recent edit has set or removed it.
    pub fn metadata(&self, at: IVec3) -> Option<Option<Metadata>> {
        self.metadata.get(&at).map(|&place| self.edits[place].metadata())
    }
}
