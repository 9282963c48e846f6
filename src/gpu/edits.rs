//! Packs a batch's edits for `shaders/chunks/edits.wgsl`.
//!
//! A chunk's newest edits are sent as *strokes*, which the shader replays. Its older ones are *baked*: each block that
//! they touch has a page of per-sample clamps. Those pages go into one array of words:
//!
//! ```text
//! | an EditHeader for each chunk | a chunk's page table | its baked pages | the next chunk's page table | ...
//! ```
//!
//! A page table has the address of each block's page. An address is an index into the words.

use super::job::ChunkJob;
use super::layout::{EditHeader, WORD_BYTES};
use crate::edit::{Edits, LocalStroke, Overlay};
use crate::error::Result;
use crate::grid::ChunkKey;
use crate::mesher::BlockGrid;

/// A batch takes no further chunk once its words fill this many bytes.
const MAX_BAKED_BYTES: usize = 32 << 20;
const HEADER_WORDS: usize = size_of::<EditHeader>() / WORD_BYTES;
/// The address of a page table or a page that does not exist. No real one is 0, since the headers come first.
const NOT_BAKED: u32 = 0;

pub struct BatchEdits {
    /// The strokes of each chunk in order.
    pub strokes: Vec<LocalStroke>,
    /// The headers, the page tables and the baked pages.
    pub words: Vec<u32>,
    /// The number of chunks whose edits are included. The batch must end after them.
    pub chunk_count: usize,
}

impl BatchEdits {
    /// Packs the edits of the first of `chunks`: all of them, unless their baked pages are too large.
    pub fn new(edits: &Edits, job: &ChunkJob, chunks: &[ChunkKey]) -> Result<Self> {
        let mut batch = Self { strokes: Vec::new(), words: vec![0; HEADER_WORDS * chunks.len()], chunk_count: 0 };
        for (index, chunk) in chunks.iter().enumerate() {
            if WORD_BYTES * batch.words.len() >= MAX_BAKED_BYTES {
                break;
            }
            let replay = edits.replay(chunk, job.layout)?.unwrap_or_default();
            let first_stroke = batch.strokes.len() as u32;
            batch.strokes.extend(replay.strokes);
            let end_stroke = batch.strokes.len() as u32;
            let page_table = batch.append_baked(&replay.baked, job.blocks);

            let header = EditHeader { first_stroke, end_stroke, page_table };
            batch.words[HEADER_WORDS * index..][..HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&[header]));
            batch.chunk_count += 1;
        }
        Ok(batch)
    }

    /// Appends a chunk's page table and baked pages, and returns the table's address.
    fn append_baked(&mut self, baked: &Overlay, blocks: BlockGrid) -> u32 {
        if baked.pages().len() == 0 {
            return NOT_BAKED;
        }
        let page_table = self.words.len();
        self.words.resize(page_table + blocks.count(), NOT_BAKED);
        for (position, page) in baked.pages() {
            let Some(block) = blocks.index(position) else { continue };
            self.words[page_table + block] = self.words.len() as u32;
            self.words.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(page)));
        }
        page_table as u32
    }
}
