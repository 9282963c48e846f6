//! Both meshers, one lattice edge at a time.

use super::Evaluator;
use crate::constants::{EDIT_REACH, OFFSET_STEPS};
use crate::edit::Stroke;
use crate::grid::{ChunkKey, ChunkLayout, Seams, indices_between};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::mesher::{Face, merge_faces};
use crate::program::StepId;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

/// Meshes one chunk, if it has triangles. The evaluator runs the roots: the density, and maybe the material.
pub fn mesh(
    evaluator: &mut Evaluator,
    roots: &[StepId],
    strokes: &[Stroke],
    layout: ChunkLayout,
    key: ChunkKey,
) -> Option<Mesh> {
    let (cells, step) = (layout.cells as i32, f64::from(1u32 << key.level));
    // As edits leave it at this level, and at the next coarser.
    let sample = |at: IVec3| {
        let values = evaluator.evaluate(layout.at_level(key.level).position(key.index, at));
        let generated = (values.value(roots[0]), roots.get(1).map_or(0, |&material| values.value(material) as u8));
        let point = (key.index.as_dvec3() * f64::from(cells) + at.as_dvec3()) * step;
        [step, 2.0 * step].map(|step| {
            strokes
                .iter()
                .fold(generated, |old, stroke| stroke.apply(old, point, f64::from(EDIT_REACH) * step, layout.voxel))
        })
    };
    let margin = if key.seams.coarser == 0 { 1 } else { 2 };
    let side = cells + 1 + 2 * margin;
    let samples: Vec<[(f64, u8); 2]> = cube(-margin, side).map(sample).collect();
    let both = |point: IVec3| samples[(point + margin).dot(IVec3::new(1, side * side, side)) as usize];
    if layout.is_blocky() { cubes(|point| both(point)[0], cells) } else { nets(both, cells, key.seams) }
}

fn cubes(at: impl Fn(IVec3) -> (f64, u8), cells: i32) -> Option<Mesh> {
    let mut faces = Vec::new();
    for (voxel, axis) in
        cube(0, cells).filter(|&voxel| at(voxel).0 < 0.0).flat_map(|voxel| (0..3).map(move |axis| (voxel, axis)))
    {
        let (before, after) = (voxel - IVec3::AXES[axis], voxel + IVec3::AXES[axis]);
        faces.extend((at(before).0 >= 0.0).then(|| Face::new(before, axis, false, at(voxel).1)));
        faces.extend((at(after).0 >= 0.0).then(|| Face::new(voxel, axis, true, at(voxel).1)));
    }
    merge_faces(&faces, cells as u32)
}

fn nets(both: impl Fn(IVec3) -> [(f64, u8); 2], cells: i32, seams: Seams) -> Option<Mesh> {
    let at = |point| both(point)[0];
    let vertex_for = |cell: IVec3| {
        let corners = |(first, size): (IVec3, i32)| {
            cube(0, 2).map(|step| (step, both(first + step * size)[size as usize - 1])).collect::<Vec<_>>()
        };
        let is_crossed =
            |&source: &(IVec3, i32)| (1..8).contains(&corners(source).iter().filter(|corner| corner.1.0 < 0.0).count());
        // In a coarser neighbour it is the large cell's, or else that of the first of its eighths that is crossed.
        let large = [(cell & !1, 2)].into_iter().chain(cube(0, 2).map(|step| ((cell & !1) + step, 1)));
        let source = large.filter(|_| seams.is_coarser(cell, cells)).find(is_crossed).unwrap_or((cell, 1));
        vertex(source, &corners(source))
    };

    let (mut vertices, mut indices, mut made) = (Vec::new(), Vec::new(), FxHashMap::default());
    for (point, axis) in cube(0, cells + 1).flat_map(|point| (0..3).map(move |axis| (point, axis))) {
        let starts_inside = at(point).0 < 0.0;
        if !seams.owns(point, axis, cells) || starts_inside == (at(point + IVec3::AXES[axis]).0 < 0.0) {
            continue;
        }
        let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
        let [a, b, c, d] = [point, point - u, point - u - v, point - v].map(|cell| {
            *made.entry(cell).or_insert_with(|| {
                vertices.push(vertex_for(cell));
                vertices.len() as u32 - 1
            })
        });
        indices.extend(if starts_inside { [a, b, c, a, c, d] } else { [a, d, c, a, c, b] });
    }
    (!indices.is_empty()).then(|| Mesh { indices: Indices::narrowest(&indices, vertices.len()), vertices })
}

/// x varies fastest, then z, then y.
fn cube(first: i32, side: i32) -> impl Iterator<Item = IVec3> {
    indices_between([IVec3::splat(first), IVec3::splat(first + side)])
}

/// `corners` holds each corner's step from the cell, its density and its material.
fn vertex((cell, size): (IVec3, i32), corners: &[(IVec3, (f64, u8))]) -> Vertex {
    let edges = (0..3).flat_map(|axis| {
        let pairs = corners.iter().flat_map(|from| corners.iter().map(move |to| (from, to)));
        let along = pairs.filter(move |(from, to)| to.0 - from.0 == IVec3::AXES[axis]);
        along.map(move |(from, to)| (from.0.as_dvec3(), DVec3::AXES[axis], from.1.0, to.1.0))
    });
    let edges: Vec<(DVec3, DVec3, f64, f64)> = edges.collect();
    let crossed: Vec<_> = edges.iter().filter(|&&(_, _, from, to)| (from < 0.0) != (to < 0.0)).collect();
    let sum: DVec3 = crossed.iter().map(|&&(start, along, from, to)| start + along * (from / (from - to))).sum();
    let steps = f64::from(OFFSET_STEPS);
    let offset = (sum / crossed.len() as f64 * steps).round() / steps;

    let weight = |start: DVec3, along: DVec3| (1.0 - (offset - start).abs() * (1.0 - along)).element_product();
    let gradient: DVec3 =
        edges.iter().map(|&(start, along, from, to)| along * (to - from) * weight(start, along)).sum();
    let (_, along, from, to) = *crossed[0];
    let normal = gradient.try_normalize().unwrap_or(along * (to - from).signum());
    let deepest =
        corners.iter().fold(corners[0].1, |deepest, corner| if corner.1.0 < deepest.0 { corner.1 } else { deepest });
    Vertex {
        position: (cell.as_dvec3() + offset * f64::from(size)).as_vec3().into(),
        normal: normal.as_vec3().into(),
        material: deepest.1.into(),
    }
}
