//! Plans the chunks that bodies collide with.
//!
//! They are all of the finest level, and have no seams. So a client and a server collide with the same triangles,
//! whatever either of them draws.

use super::area::{Area, Surroundings};
use super::{LodChange, LodPlanner, Viewer};
use crate::grid::{ChunkKey, indices_between};
use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub struct ColliderPlanner {
    /// One for each viewer.
    areas: Vec<Option<Area>>,
    pub chunks: FxHashSet<ChunkKey>,
}

impl ColliderPlanner {
    /// Whether any viewer's area has moved since the last update. It lists no chunks, so it is cheap in every frame.
    pub fn is_outdated(&self, viewers: &[Viewer], planner: &LodPlanner) -> bool {
        self.areas_for(viewers, planner) != self.areas
    }

    fn areas_for(&self, viewers: &[Viewer], planner: &LodPlanner) -> Vec<Option<Area>> {
        let surroundings =
            |viewer: &Viewer| Surroundings { center: viewer.position, reach: viewer.collider_reach, level: 0 };
        planner.follow(&self.areas, viewers.iter().map(surroundings))
    }

    /// Moves the viewers, which must have passed [`Viewer::check_all`], and returns what has changed, in no set order.
    ///
    /// `planner` is the one for the drawn chunks. Only its region and its layout are used.
    pub fn update(&mut self, viewers: &[Viewer], planner: &LodPlanner) -> LodChange {
        let areas = self.areas_for(viewers, planner);
        if areas == self.areas {
            return LodChange::default();
        }
        let indices = areas.iter().flatten().flat_map(|area| indices_between(area.corners_at(0)));
        let chunks: FxHashSet<ChunkKey> = indices.map(|index| ChunkKey::new(0, index)).collect();
        let change = LodChange::between(&self.chunks, &chunks);
        *self = Self { areas, chunks };
        change
    }
}
