//! Both meshers in their plainest form: every sample of a chunk is evaluated, and every edge is visited.
//!
//! Surface nets put a vertex in each cell that the surface crosses, and join four of them into a quad around each
//! crossed edge. The blocky mesher makes a face wherever a voxel of ground touches one of air.

use super::evaluator::Evaluator;
use super::vertex::{Cell, Corner};
use crate::constants::EDIT_REACH;
use crate::edit::{GroundSample, Stroke};
use crate::grid::{ChunkKey, ChunkLayout, Seams, indices_between};
use crate::mesh::{Indices, Mesh};
use crate::mesher::{Face, merge_faces};
use crate::program::StepId;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

/// Meshes one chunk, or returns `None` if it has no triangles.
///
/// `roots` are the density and optionally the material, and `evaluator` must have been made for them.
pub fn mesh(
    evaluator: &mut Evaluator,
    roots: &[StepId],
    strokes: &[Stroke],
    layout: ChunkLayout,
    key: ChunkKey,
) -> Option<Mesh> {
    let samples = ChunkSamples::new(evaluator, roots, strokes, layout, key);
    let cells = layout.cells as i32;
    if layout.is_blocky() { blocky(&samples, cells) } else { surface_nets(&samples, cells, key.seams) }
}

/// A sample after the edits. An edit reaches farther at a coarser level, so the two levels may see different values.
#[derive(Clone, Copy)]
struct EditedSample {
    at_own_level: GroundSample,
    at_coarser_level: GroundSample,
}

/// All samples of a chunk, with a margin around them.
struct ChunkSamples {
    /// The samples in the order of [`cube`].
    samples: Vec<EditedSample>,
    /// The number of samples before the chunk's first, and after its last, on each axis.
    margin: i32,
    /// The number of samples on each axis, margins included.
    side: i32,
}

impl ChunkSamples {
    fn new(
        evaluator: &mut Evaluator,
        roots: &[StepId],
        strokes: &[Stroke],
        layout: ChunkLayout,
        key: ChunkKey,
    ) -> Self {
        let cells = layout.cells as i32;
        // The margin holds one cell of a neighbour, and a coarser neighbour's are twice as large.
        let margin = if key.seams.coarser == 0 { 1 } else { 2 };
        let side = cells + 1 + 2 * margin;

        // Strokes are measured in voxels of the finest level.
        let spacing = f64::from(1u32 << key.level);
        let reach = f64::from(EDIT_REACH) * spacing;

        let mut samples = Vec::new();
        for index in cube(-margin, side) {
            let values = evaluator.evaluate(layout.at_level(key.level).position(key.index, index));
            let density = values.value(roots[0]);
            let material = roots.get(1).map_or(0, |&material| values.value(material) as u16);
            let generated = GroundSample { density, material };

            let point = (key.index.as_dvec3() * f64::from(cells) + index.as_dvec3()) * spacing;
            samples.push(EditedSample {
                at_own_level: apply_strokes(generated, strokes, point, reach, layout.voxel),
                at_coarser_level: apply_strokes(generated, strokes, point, 2.0 * reach, layout.voxel),
            });
        }
        Self { samples, margin, side }
    }

    /// The sample at an index, which is counted from the chunk's origin.
    fn get(&self, index: IVec3) -> EditedSample {
        let strides = IVec3::new(1, self.side * self.side, self.side);
        self.samples[(index + self.margin).dot(strides) as usize]
    }

    fn is_ground(&self, index: IVec3) -> bool {
        self.get(index).at_own_level.is_ground()
    }

    /// A cell of the chunk's own level.
    fn cell(&self, origin: IVec3) -> Cell {
        let corner = |offset| Corner { offset, sample: self.get(origin + offset).at_own_level };
        Cell { origin, size: 1, corners: cube(0, 2).map(corner).collect() }
    }

    /// A cell of a coarser neighbour, as that neighbour sees it.
    fn coarse_cell(&self, origin: IVec3) -> Cell {
        let corner = |offset| Corner { offset, sample: self.get(origin + offset * 2).at_coarser_level };
        Cell { origin, size: 2, corners: cube(0, 2).map(corner).collect() }
    }
}

/// Applies strokes to the sample at a point. `point` and `reach` are in voxels, each of which is `voxel` metres long.
fn apply_strokes(mut sample: GroundSample, strokes: &[Stroke], point: DVec3, reach: f64, voxel: f64) -> GroundSample {
    for stroke in strokes {
        stroke.apply(&mut sample, point, reach, voxel);
    }
    sample
}

fn blocky(samples: &ChunkSamples, cells: i32) -> Option<Mesh> {
    let mut faces = Vec::new();
    for voxel in cube(0, cells) {
        let sample = samples.get(voxel).at_own_level;
        if !sample.is_ground() {
            continue;
        }
        // A face is named by the edge that it crosses: where that starts, and whether it starts in the ground.
        for axis in 0..3 {
            let before = voxel - IVec3::AXES[axis];
            let after = voxel + IVec3::AXES[axis];
            if !samples.is_ground(before) {
                faces.push(Face::new(before, axis, false, sample.material));
            }
            if !samples.is_ground(after) {
                faces.push(Face::new(voxel, axis, true, sample.material));
            }
        }
    }
    merge_faces(&faces, cells as u32)
}

fn surface_nets(samples: &ChunkSamples, cells: i32, seams: Seams) -> Option<Mesh> {
    let mut vertices = Vec::new();
    let mut vertex_indices = FxHashMap::<IVec3, u32>::default();
    let mut vertex_index = |cell: IVec3| {
        *vertex_indices.entry(cell).or_insert_with(|| {
            let source =
                if seams.is_coarser(cell, cells) { coarse_stand_in(samples, cell) } else { samples.cell(cell) };
            vertices.push(source.vertex());
            vertices.len() as u32 - 1
        })
    };

    let mut indices = Vec::new();
    for start in cube(0, cells + 1) {
        let starts_in_ground = samples.is_ground(start);
        for axis in 0..3 {
            let end = start + IVec3::AXES[axis];
            if !seams.owns(start, axis, cells) || samples.is_ground(end) == starts_in_ground {
                continue;
            }
            // Join the four cells around the edge, wound so that the quad faces the air.
            let u = IVec3::AXES[(axis + 1) % 3];
            let v = IVec3::AXES[(axis + 2) % 3];
            let [a, b, c, d] = [start, start - u, start - u - v, start - v].map(&mut vertex_index);
            indices.extend(if starts_in_ground { [a, b, c, a, c, d] } else { [a, d, c, a, c, b] });
        }
    }

    if indices.is_empty() {
        return None;
    }
    let indices = Indices::narrowest(&indices, vertices.len());
    Some(Mesh::new(vertices, indices))
}

/// The cell whose vertex stands in for that of a crossed cell which lies in a coarser neighbour.
///
/// It is the neighbour's own cell there. If the surface misses that, it is the first of its octants that is crossed.
fn coarse_stand_in(samples: &ChunkSamples, cell: IVec3) -> Cell {
    let coarse_origin = cell & !1;
    let coarse = samples.coarse_cell(coarse_origin);
    if coarse.is_crossed() {
        return coarse;
    }
    let mut octants = cube(0, 2).map(|offset| samples.cell(coarse_origin + offset));
    octants.find(Cell::is_crossed).expect("the cell itself is a crossed octant")
}

/// The indices of a cube that starts at `first` on each axis. x varies fastest, then z, then y.
fn cube(first: i32, side: i32) -> impl Iterator<Item = IVec3> {
    indices_between([IVec3::splat(first), IVec3::splat(first + side)])
}
