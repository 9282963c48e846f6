//! What a graph's `[surface]` and `[materials]` give each vertex.

use crate::color::{Palette, Rgb};
use crate::constants::{MAX_LAYERS, UNEDITED_MARK};
use bytemuck::{Pod, Zeroable};

/// The colour, the layers and the water at one vertex. It is 16 bytes without padding, laid out as the GPU writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct SurfaceValues {
    /// Red, green and blue in sRGB, and an alpha of 255. Without a `surface.color`, it is the material's colour.
    pub color: [u8; 4],
    /// The weight of each of the graph's layers, and then zeros. If there are any layers, they add up to 255.
    pub layers: [u8; MAX_LAYERS],
    /// The metres of water above the vertex. It is 0 or less on dry land.
    pub water_depth: f32,
}

/// Decides a vertex's material and colour. `shaders/chunks/surface.wgsl` has the twin.
#[derive(Clone)]
pub struct SurfaceRules {
    pub palette: Palette,
    /// A material from the mesher that is below this was set by an edit.
    pub min_unedited_material: u32,
}

impl SurfaceRules {
    /// In a world, the mesher's materials have [`UNEDITED_MARK`] added unless an edit has set them.
    pub fn new(palette: &Palette, is_world: bool) -> Self {
        Self { palette: palette.clone(), min_unedited_material: if is_world { UNEDITED_MARK } else { 0 } }
    }

    /// The final material and colour, from the mesher's material and from what `[surface]` has for each.
    #[inline(always)]
    pub fn resolve(
        &self,
        from_mesher: u32,
        surface_material: Option<u8>,
        surface_color: Option<Rgb>,
    ) -> (u32, [u8; 4]) {
        let is_edited = from_mesher < self.min_unedited_material;
        let material = match surface_material {
            Some(material) if !is_edited => material,
            _ => (from_mesher % UNEDITED_MARK) as u8,
        };
        let [red, green, blue] = match surface_color {
            Some(color) if !(is_edited && self.palette.is_chosen(material)) => color,
            _ => self.palette.color(material),
        };
        (material.into(), [red, green, blue, u8::MAX])
    }
}
