//! The box of chunks that one viewer keeps. It follows the viewer with hysteresis.

use super::HYSTERESIS;
use crate::grid::{ChunkLayout, Region};
use glam::{DVec3, IVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The level of the chunks in which it is measured.
    level: u8,
    /// The lowest index, and one past the highest.
    corners: [IVec3; 2],
}

/// What an area must hold: the chunks of a level that lie within `reach` metres of a point along each axis.
#[derive(Clone, Copy)]
pub struct Surroundings {
    pub center: DVec3,
    pub reach: f64,
    pub level: u8,
}

impl Area {
    /// The area for some surroundings, within a region. Each of its faces moves as little as it can from `previous`.
    ///
    /// It is `None` if the reach is 0. `layout` is level 0's.
    pub fn around(wanted: Surroundings, previous: Option<Self>, region: Region, layout: ChunkLayout) -> Option<Self> {
        let Surroundings { center, reach, level } = wanted;
        if reach == 0.0 {
            return None;
        }
        let chunk_metres = layout.at_level(level).chunk_metres();
        let [region_first, region_end] = region.chunk_corners(level);

        // From here on, lengths are in chunks.
        let center = center / chunk_metres;
        let reach = reach / chunk_metres;
        let chunks_within = |distance: f64| {
            let corners = [(center - distance).floor(), (center + distance).ceil()];
            corners.map(|corner| corner.as_ivec3().clamp(region_first, region_end))
        };
        let [needed_first, needed_end] = chunks_within(reach);
        let [allowed_first, allowed_end] = chunks_within(reach + HYSTERESIS);
        let corners = match previous.filter(|previous| previous.level == level) {
            Some(Self { corners: [first, end], .. }) => {
                [first.clamp(allowed_first, needed_first), end.clamp(needed_end, allowed_end)]
            }
            None => [needed_first, needed_end],
        };
        Some(Self { level, corners })
    }

    pub fn is_empty(self) -> bool {
        self.corners[0].cmpge(self.corners[1]).any()
    }

    /// The chunks that it overlaps, at its own level or a coarser one: the lowest index, and one past the highest.
    pub fn corners_at(self, level: u8) -> [IVec3; 2] {
        let shift = level - self.level;
        let [first, end] = self.corners;
        if self.is_empty() { [first; 2] } else { [first >> shift, ((end - 1) >> shift) + 1] }
    }

    /// Whether it overlaps a chunk of any level.
    pub fn overlaps(self, level: u8, index: IVec3) -> bool {
        let common_level = level.max(self.level);
        let [first, end] = self.corners_at(common_level);
        let index = index >> (common_level - level);
        (index.cmpge(first) & index.cmplt(end)).all()
    }
}
