//! The edits that are only in memory, indexed as the file's are.

use crate::edit::{Change, Edit, Metadata, Stroke};
use crate::grid::Area;
use glam::IVec3;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Recent {
    pub edits: Vec<Edit>,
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

    /// The places of the strokes that meet an area, in no order.
    pub fn meeting(&self, area: Area) -> impl Iterator<Item = usize> {
        self.strokes.locate_in_envelope_intersecting(envelope(area)).map(|found| found.data)
    }

    pub fn marked(&self, area: Area) -> impl Iterator<Item = IVec3> {
        self.marked.locate_in_envelope(envelope(area)).map(|&at| glam::DVec3::from(at).as_ivec3())
    }

    /// Nothing if no recent edit has set or removed it.
    pub fn metadata(&self, at: IVec3) -> Option<Option<Metadata>> {
        self.metadata.get(&at).map(|&place| self.edits[place].metadata())
    }
}
