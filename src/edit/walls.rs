//! A log with six more strokes, the *walls*, which dig away everything beyond each face of a box.
//!
//! They close a world's ground at that box, even where an edit has built across it.

use super::source::{NumberedStroke, StrokeSource};
use super::stroke::{Effect, Stroke};
use crate::error::Result;
use crate::grid::Aabb;
use std::ops::Range;
use std::sync::Arc;

pub struct WalledLog {
    log: Arc<dyn StrokeSource>,
    /// The number of the log's own edits that count. The walls follow them.
    own_edits: u64,
    walls: Vec<Stroke>,
}

impl WalledLog {
    /// The walls fill the space between `inside` and `outside`. Both are in the world's finest voxels.
    pub fn new(log: Arc<dyn StrokeSource>, own_edits: u64, inside: Aabb, outside: Aabb) -> Self {
        let mut walls = Vec::new();
        for axis in 0..3 {
            let mut before = outside;
            before.max[axis] = inside.min[axis];
            let mut after = outside;
            after.min[axis] = inside.max[axis];
            walls.extend([before, after].map(|wall| Stroke {
                center: wall.center(),
                half_size: wall.size() / 2.0,
                radius: 0.0,
                cut_normal: None,
                smoothness: 0.0,
                effect: Effect::Remove,
            }));
        }
        Self { log, own_edits, walls }
    }
}

impl StrokeSource for WalledLog {
    fn revision(&self) -> u64 {
        self.own_edits + self.walls.len() as u64
    }

    fn strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>> {
        let mut strokes = self.log.strokes(aabb, numbers.start.min(self.own_edits)..numbers.end.min(self.own_edits))?;
        for (number, &stroke) in (self.own_edits..).zip(&self.walls) {
            if numbers.contains(&number) && stroke.aabb().intersects(aabb) {
                strokes.push(NumberedStroke { number, stroke });
            }
        }
        Ok(strokes)
    }

    fn may_touch(&self, aabb: Aabb) -> Result<bool> {
        Ok(self.walls.iter().any(|wall| wall.aabb().intersects(aabb)) || self.log.may_touch(aabb)?)
    }
}
