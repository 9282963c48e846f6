//! Cuts a layer's ground into *patches*: squares on x and z, as tall as the box. Each is one thread's task.

use crate::cpu::{Interpreter, PlanInstance};
use crate::error::{Error, Result};
use crate::graph::ScatterLayer;
use crate::grid::Aabb;
use glam::{DVec2, DVec3, I64Vec2, I64Vec3, Vec3Swizzles};

const SPACINGS_PER_SIDE: f64 = 64.0;
/// The most patches of one layer in one job. On open ground they hold about 1.5 billion objects.
const MAX_PATCHES: usize = 1 << 20;
/// The metres by which an object may lie off the surface.
const SURFACE_MARGIN: f64 = 0.02;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PatchKey {
    /// The index of the layer.
    pub layer: usize,
    /// The patch's lowest x and z, in patches.
    pub index: I64Vec2,
}

/// The metres along a side of a layer's patches.
pub fn patch_side(layer: &ScatterLayer) -> f64 {
    SPACINGS_PER_SIDE * layer.spacing
}

impl PatchKey {
    /// The part of a box that lies in the patch.
    pub fn part_of(self, aabb: Aabb, layer: &ScatterLayer) -> Aabb {
        part_over([self.index, self.index + 1], aabb, layer)
    }

    /// The patches that a box meets.
    pub fn all_meeting(layer_index: usize, layer: &ScatterLayer, aabb: Aabb) -> impl Iterator<Item = Self> + use<> {
        let [first, end] = range_meeting(aabb, layer);
        (first.y..end.y)
            .flat_map(move |z| (first.x..end.x).map(move |x| Self { layer: layer_index, index: I64Vec2::new(x, z) }))
    }
}

/// The patches in which a box may hold some surface, row by row. A quadtree of interval bounds rules out the rest.
pub fn near_surface(
    layer_index: usize,
    layer: &ScatterLayer,
    box_bounds: &PlanInstance,
    aabb: Aabb,
) -> Result<Vec<PatchKey>> {
    let corners = |range: [I64Vec3; 2]| {
        let Aabb { min, max } = part_over(range.map(|index| index.xz()), aabb, layer).expanded(SURFACE_MARGIN);
        [min, max]
    };
    let [first, end] = range_meeting(aabb, layer);
    let whole = [I64Vec3::new(first.x, 0, first.y), I64Vec3::new(end.x, 1, end.y)];
    let Some(patches) = Interpreter::for_scattered(box_bounds).subdivide(whole, I64Vec3::ONE, MAX_PATCHES, &corners)
    else {
        return Err(Error::Input(format!(
            "the box is past the limit of 2^20 patches of 64 by 64 spacings for `{}`; make it smaller",
            layer.name.escape_debug()
        )));
    };
    let mut keys: Vec<PatchKey> =
        patches.iter().map(|[first, _]| PatchKey { layer: layer_index, index: first.xz() }).collect();
    keys.sort_unstable_by_key(|key| [key.index.y, key.index.x]);
    Ok(keys)
}

/// The lowest index of the patches that a box meets, and one past the highest.
fn range_meeting(aabb: Aabb, layer: &ScatterLayer) -> [I64Vec2; 2] {
    let side = patch_side(layer);
    let index_at = |point: DVec2| {
        // A patch starts at a product, and a quotient need not round the same way.
        let index = (point / side).floor();
        let is_before = point.cmplt(index * side);
        let is_after = point.cmpge((index + 1.0) * side);
        index.as_i64vec2() - I64Vec2::from(is_before) + I64Vec2::from(is_after)
    };
    [index_at(aabb.min.xz()), index_at(aabb.max.xz()) + 1]
}

/// The part of a box that lies over a range of patches.
fn part_over(range: [I64Vec2; 2], aabb: Aabb, layer: &ScatterLayer) -> Aabb {
    let [min, max] = range.map(|index| index.as_dvec2() * patch_side(layer));
    aabb.intersection(Aabb { min: DVec3::new(min.x, aabb.min.y, min.y), max: DVec3::new(max.x, aabb.max.y, max.y) })
}
