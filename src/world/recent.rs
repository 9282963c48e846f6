//! The edits that are only in memory, indexed as the file's are.

use crate::edit::{Change, Edit, Metadata, Stroke};
use crate::grid::Area;
use glam::IVec3;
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
    marked: RTree<[f64; 3]>,
    /// The place of each voxel's last change of metadata.
    metadata: FxHashMap<IVec3, usize>,
}

fn envelope(area: Area) -> AABB<[f64; 3]> {
    AABB::from_corners(area.min.into(), area.max.into())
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
            .inspect(|stroke| self.strokes.insert(GeomWithData::new(envelope(stroke.area()).into(), self.edits.len())));
        if let Change::Metadata { at, .. } = edit.0
            && self.metadata.insert(at, self.edits.len()).is_none()
        {
            self.marked.insert(at.as_dvec3().into());
        }
        self.edits.push(edit);
    }

    /// The numbers of the strokes that meet an area, in no order.
    pub fn meeting(&self, area: Area) -> impl Iterator<Item = u64> {
        self.strokes.locate_in_envelope_intersecting(envelope(area)).map(|found| self.first + found.data as u64)
    }

    pub fn marked(&self, area: Area) -> impl Iterator<Item = IVec3> {
        self.marked.locate_in_envelope(envelope(area)).map(|&at| glam::DVec3::from(at).as_ivec3())
    }

    /// Nothing if no recent edit has set or removed it.
    pub fn metadata(&self, at: IVec3) -> Option<Option<Metadata>> {
        self.metadata.get(&at).map(|&place| self.edits[place].metadata())
    }
}
