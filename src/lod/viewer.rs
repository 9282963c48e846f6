//! Those whom a planner or a scene follows.

use crate::error::{Result, require};
use crate::grid::{ChunkLayout, is_in_range};
use glam::DVec3;

const MAX_VIEWERS: usize = 256;
/// The farthest that colliders reach, in chunks.
const MAX_COLLIDER_REACH: f64 = 16.0;

/// A camera or a body around which terrain is wanted: to draw, to collide with, or both.
///
/// ```
/// let player = landform::Viewer::new([0.0, 20.0, 0.0]).collider_reach(32.0);
/// let on_a_server = player.draw_reach(0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Viewer {
    pub(crate) position: DVec3,
    pub(crate) draw_reach: f64,
    pub(crate) collider_reach: f64,
}

impl Viewer {
    /// A viewer at a position in metres, who sees as far as the planner reaches and needs no colliders.
    pub fn new(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), draw_reach: f64::INFINITY, collider_reach: 0.0 }
    }

    /// Limits how far terrain is drawn, in metres along each axis. With 0, none is drawn for this viewer.
    pub fn draw_reach(self, draw_reach: f64) -> Self {
        Self { draw_reach, ..self }
    }

    /// Sets how far a [`Scene`](crate::Scene) keeps colliders, in metres along each axis. The limit is 16 chunks.
    pub fn collider_reach(self, collider_reach: f64) -> Self {
        Self { collider_reach, ..self }
    }

    /// Refuses viewers that are invalid or past a limit. `layout` is level 0's.
    pub(crate) fn check_all(viewers: &[Self], layout: ChunkLayout) -> Result<()> {
        require!(viewers.len() <= MAX_VIEWERS, "the viewers are past the limit of {MAX_VIEWERS}");
        let max_collider_reach = MAX_COLLIDER_REACH * layout.chunk_metres();
        for &Self { position, draw_reach, collider_reach } in viewers {
            require!(
                is_in_range(position / layout.voxel),
                "the viewer or focus {position} is past the limit of 2^30 voxels from the origin"
            );
            require!(draw_reach >= 0.0, "a viewer's reach for drawing must be 0 or more");
            require!(
                (0.0..=max_collider_reach).contains(&collider_reach),
                "a viewer's reach for colliders must be from 0 to the limit of {max_collider_reach} m"
            );
        }
        Ok(())
    }
}
