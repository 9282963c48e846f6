//! The newest edits of a world, in memory: all that are not flushed yet, and some before those.
//!
//! They are indexed by R-trees as the file's are, so both answer the same queries. Boxes and positions are in voxels.

use crate::edit::{Change, Edit, StrokeQuery, Undone};
use crate::grid::Aabb;
use glam::{DVec3, IVec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use rustc_hash::FxHashMap;
use std::ops::Range;

type TreeBox = Rectangle<[f64; 3]>;

#[derive(Default)]
pub struct RecentEdits {
    /// The number of `edits[0]` in the whole log.
    pub first_number: u64,
    edits: Vec<Edit>,
    /// The bounding box of each stroke, with the number of its edit.
    stroke_boxes: RTree<GeomWithData<TreeBox, u64>>,
    /// A unit cube for each voxel that these edits may leave with metadata.
    metadata_cubes: RTree<TreeBox>,
    /// For each voxel, the numbers of the edits that set or removed its metadata, oldest first.
    metadata_edits: FxHashMap<IVec3, Vec<u64>>,
}

impl RecentEdits {
    /// Indexes some valid edits, of which the first has this number. `voxel` is the voxel size in metres.
    pub fn new(first_number: u64, edits: impl IntoIterator<Item = Edit>, voxel: f64) -> Self {
        let mut recent = Self { first_number, ..Self::default() };
        let mut boxes = Vec::new();
        for (number, edit) in (first_number..).zip(edits) {
            if let Ok(Some(stroke)) = edit.to_stroke(voxel) {
                boxes.push(GeomWithData::new(envelope(stroke.aabb()).into(), number));
            }
            recent.push(edit, None);
        }
        Self { stroke_boxes: RTree::bulk_load(boxes), ..recent }
    }

    /// The same edits, without those before a number.
    pub fn since(&self, number: u64, voxel: f64) -> Self {
        Self::new(number, self.edits[(number - self.first_number) as usize..].iter().cloned(), voxel)
    }

    /// The numbers of these edits.
    pub fn numbers(&self) -> Range<u64> {
        self.first_number..self.first_number + self.edits.len() as u64
    }

    /// Appends an edit, with the bounding box of its stroke if it has one.
    pub fn push(&mut self, edit: Edit, stroke_box: Option<Aabb>) {
        let number = self.numbers().end;
        if let Some(aabb) = stroke_box {
            self.stroke_boxes.insert(GeomWithData::new(envelope(aabb).into(), number));
        }
        if let Change::Metadata { at, ref value } = *edit.change() {
            self.set_cube(at, value.is_some());
            self.metadata_edits.entry(at).or_default().push(number);
        }
        // A reversal may bring back the metadata of any voxel that its step changed.
        let step = edit.reversed_step().unwrap_or_default();
        for reversed in step.start.max(self.first_number)..step.end.min(number) {
            if let Some(&Change::Metadata { at, .. }) = self.edit(reversed).map(Edit::change) {
                self.set_cube(at, true);
            }
        }
        self.edits.push(edit);
    }

    fn set_cube(&mut self, at: IVec3, is_wanted: bool) {
        let cube = TreeBox::from(envelope(Aabb::from_corners(at.as_dvec3(), at.as_dvec3() + 1.0)));
        if !is_wanted {
            self.metadata_cubes.remove(&cube);
        } else if !self.metadata_cubes.contains(&cube) {
            self.metadata_cubes.insert(cube);
        }
    }

    /// The edit with a number in the whole log, if it is one of these.
    pub fn edit(&self, number: u64) -> Option<&Edit> {
        self.edits.get(number.checked_sub(self.first_number)? as usize)
    }

    /// The numbers of the edits whose strokes' bounding boxes meet a box, in no set order.
    pub fn strokes_meeting(&self, aabb: Aabb) -> impl Iterator<Item = u64> {
        self.stroke_boxes.locate_in_envelope_intersecting(envelope(aabb)).map(|stroke_box| stroke_box.data)
    }

    pub fn count_strokes(&self, query: &StrokeQuery) -> usize {
        let is_counted = |stroke_box: &&GeomWithData<TreeBox, u64>| {
            let size = DVec3::from(stroke_box.geom().upper()) - DVec3::from(stroke_box.geom().lower());
            query.numbers.contains(&stroke_box.data) && size.max_element() <= query.max_side
        };
        let boxes = self.stroke_boxes.locate_in_envelope_intersecting(envelope(query.aabb));
        boxes.filter(is_counted).take(query.limit).count()
    }

    /// The voxels that these edits may leave with metadata, among those whose unit cubes meet a box.
    pub fn voxels_with_metadata(&self, aabb: Aabb) -> impl Iterator<Item = IVec3> {
        let cubes = self.metadata_cubes.locate_in_envelope_intersecting(envelope(aabb));
        cubes.map(|cube| DVec3::from(cube.lower()).as_ivec3())
    }

    /// The last of these edits that set or removed a voxel's metadata, and is not undone.
    pub fn last_metadata_edit(&self, at: IVec3, undone: &Undone) -> Option<&Edit> {
        self.edit(*self.metadata_edits.get(&at)?.iter().rfind(|&&number| !undone.contains(number))?)
    }
}

fn envelope(aabb: Aabb) -> rstar::AABB<[f64; 3]> {
    rstar::AABB::from_corners(aabb.min.into(), aabb.max.into())
}
