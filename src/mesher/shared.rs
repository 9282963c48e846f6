//! Hands a chunk the values that it has in common with the chunk below it.
//!
//! Because of their margins, the lowest layer of a chunk's blocks is also the last layer with cells of the chunk below.

use super::Mesher;

/// A block whose values are already in place for the next chunk.
pub struct SharedBlock {
    /// Its number in that chunk.
    block: usize,
    signs: u64,
}

impl Mesher {
    /// Moves the values of the top blocks to where the chunk above has them. Call it before that chunk is started.
    pub fn move_top_blocks_down(&mut self) -> Vec<SharedBlock> {
        let first_block = self.blocks.index_inside([0, self.blocks.last_with_cells, 0]);
        let evaluated = (first_block..self.blocks.count()).filter(|&block| self.is_evaluated[block]);
        let shared: Vec<SharedBlock> =
            evaluated.map(|block| SharedBlock { block: block - first_block, signs: self.signs[block] }).collect();
        if !shared.is_empty() {
            let first_sample = self.blocks.first_sample([0, self.blocks.last_with_cells, 0]);
            self.densities.copy_within(first_sample.., 0);
            if self.graph_has_materials {
                self.materials.copy_within(first_sample.., 0);
            }
        }
        shared
    }

    /// Counts shared blocks as stored, and takes them out of a list of those to evaluate.
    pub fn adopt(&mut self, shared: &[SharedBlock], to_evaluate: &mut Vec<usize>) {
        if shared.is_empty() {
            return;
        }
        for &SharedBlock { block, signs } in shared {
            self.signs[block] = signs;
            self.is_evaluated[block] = true;
        }
        to_evaluate.retain(|&block| !self.is_evaluated[block]);
    }
}
