//! The *extent*: the rectangle of the world in which a graph says that its terrain lies, and a grid of samples on it.
//!
//! The samples start at the least corner, and cover the greatest. So the last one may lie up to a cell beyond it.
//!
//! ```text
//! min                    max
//!  ●───────●───────●──────┼●
//!  └ cell ─┘
//! ```

use super::MapGrid;
use glam::DVec2;

/// The values of a graph's `[extent]`, from [`Graph::extent`](crate::Graph::extent).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extent {
    /// The least x and z in metres, where the first sample lies.
    pub min: DVec2,
    /// The greatest x and z in metres.
    pub max: DVec2,
    /// The metres between samples.
    pub cell: f64,
    /// The number of samples along x and along z.
    pub size: [u32; 2],
}

impl Extent {
    /// A map with a pixel on each sample.
    pub fn grid(&self) -> MapGrid {
        let [columns, rows] = self.size;
        MapGrid::new(columns, rows).origin(self.min).spacing(self.cell)
    }

    /// The length of the longer side, in metres.
    pub(crate) fn longer_side(&self) -> f64 {
        (self.max - self.min).max_element()
    }
}
