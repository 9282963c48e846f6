//! Replaces the graph under a world's edits.

use super::World;
use super::changed_chunks::MeshDigestCache;
use super::recipe::{Recipe, check_graph_and_voxel};
use super::voxel_cache::VoxelCache;
use crate::edit::Edits;
use crate::error::Result;
use crate::graph::Graph;

impl World {
    /// Swaps the graph, with its assets, seed and params, and keeps the edits. It flushes the world first.
    ///
    /// The world becomes just what the same edits would have made of the new graph, and its digests change. Drop its
    /// streams and scenes, whose later meshes may mix the two graphs, and start new ones. Any other `World` that has
    /// the file open must open it again.
    ///
    /// # Errors
    ///
    /// Any error of [`World::flush`], and those of [`World::create`] that concern the graph. After an error, or a
    /// crash, the world has all of the old graph or all of the new.
    pub fn regraph(&mut self, graph: &Graph) -> Result<()> {
        check_graph_and_voxel(graph, self.voxel_size())?;
        self.flush()?;
        self.while_writing(|world| world.swap_graph(graph))?;
        // The swap is stored, and the world is whole without its cache.
        _ = self.bake();
        Ok(())
    }

    fn swap_graph(&mut self, graph: &Graph) -> Result<()> {
        let voxel = self.voxel_size();
        let mut generator = self.unedited.clone();
        let mut recipe = None;
        if let Some(path) = self.log.path() {
            // Take the graph as the file will give it back, so that it needs its asset files no longer.
            let stored = Recipe::new(graph, voxel)?;
            generator.set_graph(&stored.load_graph(&path)?);
            recipe = Some(stored);
        } else {
            generator.set_graph(graph);
        }

        // Patches depend on the ground, and each on those before it. So the whole log is played again.
        let mut replayed = Self::from_parts(generator.clone(), voxel, None)?;
        if self.log.has_patches() || self.history.has_diggable_rules() {
            for edit in self.edits_since(0)? {
                replayed.append(edit?, None)?;
            }
        }
        self.log.replace_recipe(recipe.as_ref(), replayed.log.unflushed_patches())?;

        let revision = self.revision();
        self.edited =
            generator.with_edits(&Edits::new(self.log.clone(), voxel, revision, self.history.undone().clone()));
        self.unedited = generator;
        self.recipe_hash.take();
        self.voxel_cache = VoxelCache::default();
        self.mesh_digests = MeshDigestCache::default();
        self.predictions.mark_all_stale();
        self.publish(revision, Vec::new());
        Ok(())
    }
}
