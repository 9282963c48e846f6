//! The newest edits of a world, which are only in memory.
//!
//! They are indexed by R-trees as the file's are, so both answer the same queries. Boxes and positions are in voxels.

use crate::edit::{Change, Edit, Stroke};
use crate::grid::Aabb;
use glam::{DVec3, IVec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;

type TreeBox = Rectangle<[f64; 3]>;

#[derive(Default)]
pub struct UnflushedEdits {
    /// The number of `edits[0]` in the whole log.
    pub first_number: u64,
    edits: Vec<Edit>,
    /// The bounding box of each stroke, with the index of its edit in `edits`.
    stroke_boxes: RTree<GeomWithData<TreeBox, usize>>,
    /// A unit cube for each voxel that these edits leave with metadata.
    metadata_cubes: RTree<TreeBox>,
    /// For each voxel, the index in `edits` of the last edit that set or removed its metadata.
    last_metadata_edits: FxHashMap<IVec3, usize>,
}

impl UnflushedEdits {
    /// An empty list, whose first edit will have this number.
    pub fn starting_at(first_number: u64) -> Self {
        Self { first_number, ..Self::default() }
    }

    /// Appends an edit, with its stroke if it has one.
    pub fn push(&mut self, edit: Edit, stroke: Option<Stroke>) {
        let index = self.edits.len();
        if let Some(stroke) = stroke {
            self.stroke_boxes.insert(GeomWithData::new(envelope(stroke.aabb()).into(), index));
        }
        if let Change::Metadata { at, ref value } = *edit.change() {
            let cube = TreeBox::from(envelope(Aabb::from_corners(at.as_dvec3(), at.as_dvec3() + 1.0)));
            let has_cube = self.last_metadata_edit(at).and_then(Edit::metadata).is_some();
            if value.is_some() && !has_cube {
                self.metadata_cubes.insert(cube);
            } else if value.is_none() && has_cube {
                self.metadata_cubes.remove(&cube);
            }
            self.last_metadata_edits.insert(at, index);
        }
        self.edits.push(edit);
    }

    /// The edit with a number in the whole log, if it is one of these.
    pub fn edit(&self, number: u64) -> Option<Edit> {
        let index = number.checked_sub(self.first_number)?;
        self.edits.get(index as usize).cloned()
    }

    /// The numbers of the edits whose strokes' bounding boxes meet a box, in no set order.
    pub fn strokes_meeting(&self, aabb: Aabb) -> impl Iterator<Item = u64> {
        let boxes = self.stroke_boxes.locate_in_envelope_intersecting(envelope(aabb));
        boxes.map(|stroke_box| self.first_number + stroke_box.data as u64)
    }

    /// The voxels that these edits leave with metadata, among those whose unit cubes meet a box.
    pub fn voxels_with_metadata(&self, aabb: Aabb) -> impl Iterator<Item = IVec3> {
        let cubes = self.metadata_cubes.locate_in_envelope_intersecting(envelope(aabb));
        cubes.map(|cube| DVec3::from(cube.lower()).as_ivec3())
    }

    /// The last of these edits that set or removed a voxel's metadata.
    pub fn last_metadata_edit(&self, at: IVec3) -> Option<&Edit> {
        self.last_metadata_edits.get(&at).map(|&index| &self.edits[index])
    }
}

fn envelope(aabb: Aabb) -> rstar::AABB<[f64; 3]> {
    rstar::AABB::from_corners(aabb.min.into(), aabb.max.into())
}
