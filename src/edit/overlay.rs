//! An *overlay*: all of a chunk's baked strokes.
//!
//! It has a *page* for each *block* of 4x4x4 samples that a stroke has touched. `page.rs` says what a page holds.

use super::footprint::ChunkFootprint;
use super::local_stroke::LocalStroke;
use super::page::Page;
use super::patch::Patch;
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::grid::{Aabb, indices_between};
use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The baked strokes of one chunk. Clones share their pages until they change them.
#[derive(Clone, Default)]
pub struct Overlay {
    /// The key is the block's x, y and z in the chunk.
    pages: Arc<FxHashMap<[usize; 3], Arc<Page>>>,
}

impl Overlay {
    /// The overlay with more strokes baked on top, in order.
    pub fn with_strokes(mut self, strokes: &[LocalStroke]) -> Self {
        for stroke in strokes {
            self.bake(stroke);
        }
        self
    }

    /// Bakes one more stroke on top, but not its patch.
    pub fn bake(&mut self, stroke: &LocalStroke) {
        if stroke.effect == 0 {
            return;
        }
        let blocks = [stroke.first_block, stroke.end_block].map(|block| UVec3::from(block).as_ivec3());
        for block in indices_between(blocks) {
            let block = block.as_usizevec3().to_array();
            if stroke.may_change(block) {
                self.page_mut(block).bake(stroke, block);
            }
        }
    }

    /// Bakes a patch on top, for the chunk at an index.
    pub fn bake_patch(&mut self, patch: &Patch, footprint: ChunkFootprint, index: IVec3) {
        let [first, end] = patch.corners();
        let blocks = footprint.blocks_near(index, Aabb::from_corners(first.as_dvec3(), end.as_dvec3()));
        let first_sample = footprint.first_sample(index).as_ivec3();
        let spacing = IVec3::splat(footprint.sample_spacing() as i32);
        let side = IVec3::splat(BLOCK_SIDE as i32);

        let mut densities = Vec::new();
        let mut materials = Vec::new();
        for block in indices_between(blocks.map(|block| block.as_ivec3())) {
            for (bit, offset) in indices_between([IVec3::ZERO, side]).enumerate() {
                let sample = (first_sample + block * side + offset).saturating_mul(spacing);
                densities.extend(patch.density(sample).map(|density| (bit, density)));
                materials.extend(patch.material(sample).map(|material| (bit, material)));
            }
            if densities.is_empty() && materials.is_empty() {
                continue;
            }
            let page = self.page_mut(block.as_usizevec3().to_array());
            for (bit, density) in densities.drain(..) {
                page.set_density(bit, density);
            }
            for (bit, material) in materials.drain(..) {
                page.set_material(bit, material);
            }
        }
    }

    fn page_mut(&mut self, block: [usize; 3]) -> &mut Page {
        Arc::make_mut(Arc::make_mut(&mut self.pages).entry(block).or_insert_with(|| Arc::new(Page::UNEDITED)))
    }

    /// Calls `read` with one block's page as it would be after baking `strokes`. The overlay itself does not change.
    ///
    /// If neither those strokes nor the baked ones touch the block, it has no page, and `read` is not called.
    #[inline]
    pub fn with_page(&self, strokes: &[LocalStroke], block: [usize; 3], read: impl FnOnce(&Page)) {
        let baked = self.pages.get(&block).map(Arc::as_ref);
        let mut touching = strokes.iter().filter(|stroke| stroke.may_change(block)).peekable();
        if touching.peek().is_some() {
            let mut page = *baked.unwrap_or(&Page::UNEDITED);
            for stroke in touching {
                page.bake(stroke, block);
            }
            read(&page);
        } else if let Some(page) = baked {
            read(page);
        }
    }

    /// Each touched block's x, y and z, with its page. They come in no set order.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = ([usize; 3], &Page)> {
        self.pages.iter().map(|(&block, page)| (block, &**page))
    }

    /// The size of the pages, shared ones included.
    pub fn bytes(&self) -> usize {
        self.pages.len() * size_of::<Page>()
    }

    /// The stored form: for each page, a byte for each of its block's x, y and z, and then what [`Page::write`] writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (block, page) in self.pages() {
            bytes.extend(block.map(|along| along as u8));
            page.write(&mut bytes);
        }
        bytes
    }

    /// The inverse of [`Overlay::to_bytes`], for a chunk of `cells` a side.
    ///
    /// It gives `None` if the bytes end too soon, or have a block outside the chunk. That bounds the memory, since a
    /// page may take far more of it than its stored form does.
    pub fn from_bytes(mut bytes: &[u8], cells: u32) -> Option<Self> {
        let last_block = (MARGIN + cells as usize + MARGIN) / BLOCK_SIDE;
        let mut pages = FxHashMap::default();
        while let Some((block, rest)) = bytes.split_first_chunk() {
            bytes = rest;
            let block = block.map(usize::from);
            if block.iter().any(|&along| along > last_block) {
                return None;
            }
            pages.insert(block, Arc::new(Page::read(&mut bytes)?));
        }
        Some(Self { pages: pages.into() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::stroke::{Effect, Stroke};
    use glam::DVec3;

    #[test]
    fn stored_pages_must_lie_in_their_chunk() {
        let covering = Stroke { radius: 100.0, ..Stroke::point(DVec3::ZERO, Effect::Remove) };
        let stroke = LocalStroke::new(&covering, ChunkFootprint::of_checkpoint(0, 1.0), IVec3::ZERO);
        let mut bytes = Overlay::default().with_strokes(&[stroke]).to_bytes();
        assert_eq!(Overlay::from_bytes(&bytes, 32).unwrap().pages().len(), 10 * 10 * 10);

        // The first byte is a block's x.
        bytes[0] = 10;
        assert!(Overlay::from_bytes(&bytes, 32).is_none());
    }
}
