//! A batch's edits, as `shaders/chunks/edits.wgsl` reads them.

use super::ChunkJob;
use crate::edit::{Edits, LocalStroke};
use crate::error::Result;
use crate::grid::ChunkKey;

/// A batch ends once its chunks' edits take this much.
const ENOUGH_BYTES: usize = 32 << 20;
const WORDS_FOR_A_CHUNK: usize = 3;

pub struct BatchEdits {
    pub strokes: Vec<LocalStroke>,
    pub words: Vec<u32>,
    /// How many of the chunks it holds.
    pub chunks: usize,
}

impl BatchEdits {
    pub fn new(edits: &Edits, job: &ChunkJob, chunks: &[ChunkKey]) -> Result<Self> {
        let mut batch = Self { strokes: Vec::new(), words: vec![0; WORDS_FOR_A_CHUNK * chunks.len()], chunks: 0 };
        while batch.chunks < chunks.len() && size_of_val(&batch.words[..]) < ENOUGH_BYTES {
            let replay = edits.replay(&chunks[batch.chunks], job.layout)?.unwrap_or_default();
            let table = if replay.baked.pages().len() == 0 { 0 } else { batch.words.len() };
            let header = [batch.strokes.len(), batch.strokes.len() + replay.strokes.len(), table];
            batch.words[WORDS_FOR_A_CHUNK * batch.chunks..][..WORDS_FOR_A_CHUNK]
                .copy_from_slice(&header.map(|word| word as u32));
            batch.strokes.extend(replay.strokes);
            if table != 0 {
                batch.words.resize(table + job.blocks.count(), 0);
            }
            for (block, page) in replay.baked.pages().filter_map(|(place, page)| Some((job.blocks.index(place)?, page)))
            {
                batch.words[table + block] = batch.words.len() as u32;
                batch.words.extend_from_slice(bytemuck::cast_slice(std::slice::from_ref(page)));
            }
            batch.chunks += 1;
        }
        Ok(batch)
    }
}
