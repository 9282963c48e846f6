//! Gives a mesh fewer triangles, by meshoptimizer's edge collapses with a quadric error metric.
//!
//! A collapse moves one vertex onto another, so every vertex that stays keeps its position and its values. Those on the
//! mesh's open border all stay. That is where its neighbours meet it, so no crack opens.

use super::{Chunk, Mesh, SurfaceValues, Welder};
use crate::constants::MAX_LAYERS;
use crate::error::{Error, Result, require};
use glam::Vec3;
use meshoptimizer_rs::{Attributes, Limits, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace};

/// The quadric error is a mean over an area, and single points move farther. So it is held to this share of the limit.
const QUADRIC_ERROR_PER_LIMIT: f64 = 0.5;
/// A change of this many 255ths in a colour or a layer counts as much as moving the surface by the whole error.
const BYTES_PER_ERROR: f32 = 24.0;
/// A colour or a layer has a sharp border where it changes by more than this many 255ths in a voxel.
const MAX_SMOOTH_BYTES_PER_VOXEL: f32 = 64.0;
/// Red, green, blue and the layers.
const ATTRIBUTES_PER_VERTEX: usize = 3 + MAX_LAYERS;

impl Chunk {
    /// The chunk with fewer triangles, and its surface moved by about `metres` at most. It also suits a collider.
    ///
    /// It still meets its neighbours without cracks, whether they are simplified or not. Borders between materials, and
    /// sharp ones between colours or layers, stay where they are. More triangles are kept where those change smoothly.
    /// It is meant for surface nets.
    ///
    /// The result is `None` if the chunk had only triangles without area.
    pub fn simplified(&self, metres: f64) -> Result<Option<Self>> {
        require!(metres > 0.0 && metres.is_finite(), "the error for simplifying must be a positive number of metres");
        // Beside a coarser chunk, several vertices lie at one position. They would pass for a seam in the attributes.
        let mut welder = Welder::new(self.origin, self.voxel, false);
        welder.add(self);
        let Some(welded) = welder.finish() else { return Ok(None) };

        let error_in_voxels = (QUADRIC_ERROR_PER_LIMIT * metres / self.voxel).min(1e9) as f32;
        let triangles = fewer_triangles(&welded.mesh, error_in_voxels)
            .map_err(|error| Error::Input(format!("the mesh cannot be simplified: {error}")))?;
        // A closed shape that is smaller than the error can collapse to nothing. It is kept as it was.
        let mesh = welded.mesh.with_triangles(triangles.as_chunks().0).unwrap_or(welded.mesh);
        Ok(Some(Self { mesh, ..*self }))
    }
}

/// The indices of the simplified mesh. The error is in the mesh's voxels.
fn fewer_triangles(mesh: &Mesh, error: f32) -> Result<Vec<u32>, meshoptimizer_rs::Error> {
    let positions: Vec<[f32; 3]> = mesh.vertices.iter().map(|vertex| vertex.position).collect();
    let indices: Vec<u32> = mesh.triangles().flatten().collect();

    // The crate measures attributes against positions that it has scaled to the unit cube.
    let attribute_count = if mesh.surface.is_empty() { 0 } else { ATTRIBUTES_PER_VERTEX };
    let weights = vec![(error / longest_side(&positions)).min(1.0) / BYTES_PER_ERROR; attribute_count];
    let attributes: Vec<f32> = mesh.surface.iter().flat_map(attribute_bytes).map(f32::from).collect();

    let options = SimplifyOptions::LOCK_BORDER | SimplifyOptions::ERROR_ABSOLUTE;
    let simplified = meshoptimizer_rs::simplify_with_attributes(
        &indices,
        Positions::from_packed(&positions),
        Attributes::from_interleaved(&attributes, positions.len(), attribute_count, attribute_count, 0)?,
        &weights,
        Some(&lock_sharp_borders(mesh)),
        SimplifySettings { target_index_count: 0, target_error: error, options },
        &mut Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX }),
    )?;
    Ok(simplified.indices)
}

fn attribute_bytes(values: &SurfaceValues) -> impl Iterator<Item = u8> {
    values.color[..3].iter().chain(&values.layers).copied()
}

/// Locks the corners of each triangle that a sharp border crosses.
///
/// Materials cannot be blended. Colours can, but the quadric is a mean, in which a small patch or a thin road is lost.
fn lock_sharp_borders(mesh: &Mesh) -> Vec<VertexFlags> {
    let mut flags = vec![VertexFlags::EMPTY; mesh.vertices.len()];
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|index| index as usize);
        if [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| crosses_sharp_border(mesh, from, to)) {
            for index in [a, b, c] {
                flags[index] = VertexFlags::LOCK;
            }
        }
    }
    flags
}

/// Whether the material changes along the edge between two vertices, or a colour or a layer changes sharply.
fn crosses_sharp_border(mesh: &Mesh, from: usize, to: usize) -> bool {
    if mesh.vertices[from].material != mesh.vertices[to].material {
        return true;
    }
    if mesh.surface.is_empty() {
        return false;
    }
    let voxels = Vec3::from(mesh.vertices[from].position).distance(mesh.vertices[to].position.into());
    let max_change = MAX_SMOOTH_BYTES_PER_VOXEL * voxels.max(1.0);
    let mut pairs = attribute_bytes(&mesh.surface[from]).zip(attribute_bytes(&mesh.surface[to]));
    pairs.any(|(a, b)| f32::from(a.abs_diff(b)) > max_change)
}

fn longest_side(positions: &[[f32; 3]]) -> f32 {
    let points = || positions.iter().copied().map(Vec3::from);
    (points().fold(Vec3::MIN, Vec3::max) - points().fold(Vec3::MAX, Vec3::min)).max_element()
}
