//! Reads a world without a mesh: along rays, at points, in boxes and as maps. All of these see its edits.
//!
//! The edits are always applied on the CPU.

use super::World;
use super::fault::to_cbor;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::export::{HeightmapExport, HeightmapReport};
#[cfg(doc)]
use crate::generator::Generator;
use crate::generator::{Hit, Map, Ray, Volume};
use crate::grid::{MapGrid, Region};
use glam::DVec3;

impl World {
    /// Finds the first ground within `reach` metres along a ray, whether it was generated or added by an edit.
    ///
    /// In all else it is like [`Generator::raycast`].
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the direction is zero or not finite, the reach is negative, or either end of the ray is
    /// more than 2^30 m from the origin along an axis.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        self.edited.raycast(origin, direction, reach)
    }

    /// What [`World::raycast`] gives for each ray. See [`Generator::raycast_many`].
    pub fn raycast_many(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>> {
        self.edited.raycast_many(rays)
    }

    /// The first ground within `reach` metres below each point. See [`Generator::ground_below`].
    pub fn ground_below(&self, points: &[DVec3], reach: f64) -> Result<Vec<Option<Hit>>> {
        self.edited.ground_below(points, reach)
    }

    /// The first contact of a sphere whose centre moves along a straight line. See [`Generator::sweep_sphere`].
    pub fn sweep_sphere(&self, from: impl Into<DVec3>, to: impl Into<DVec3>, radius: f64) -> Result<Option<Hit>> {
        self.edited.sweep_sphere(from, to, radius)
    }

    /// Evaluates nodes at points, as [`Generator::sample`] does.
    ///
    /// `density` and `material` have the edits, and can be asked for even if the graph has no such nodes. Every other
    /// node has the graph's own value.
    pub fn sample(&self, nodes: &[&str], points: &[DVec3]) -> Result<Vec<f64>> {
        self.edited.sample(nodes, points)
    }

    /// The density and the material of each voxel within a region.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the region lacks the world's voxel size, and any error of [`Generator::volume`].
    pub fn volume(&self, region: Region) -> Result<Volume> {
        self.edited.volume(region)
    }

    /// The graph's [`heightmap`](Generator::heightmap), but with the top of the ground wherever edits have moved that.
    pub fn heightmap(&self, grid: MapGrid) -> Result<Map> {
        self.edited.heightmap(grid)
    }

    /// A map of any float node. One that depends on y is evaluated on the surface of [`World::heightmap`].
    pub fn map(&self, node: &str, grid: MapGrid) -> Result<Map> {
        self.edited.map(node, grid)
    }

    /// Writes the world's heights or other maps to files, and calls `progress` with the fraction that is done.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the export has a range of seeds, and any error of [`HeightmapExport::run`].
    pub fn export_heightmap(&self, export: &HeightmapExport, progress: impl Fn(f64) + Sync) -> Result<HeightmapReport> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.link(self.revision())?.as_bytes()).update(&self.voxel_size().to_le_bytes());
        for edit in self.predictions.edits() {
            hasher.update(&to_cbor(edit));
        }
        export.for_world(hasher.finalize())?.run_with_progress(&self.edited, progress)
    }
}
