//! Makes an export's pieces, a batch at a time: each chunk's ground and water, finished for a file, and its objects.

use super::encoder::Piece;
use crate::constants::MAX_BATCH_CHUNKS;
use crate::error::Result;
use crate::generator::{Chunks, Generator, trim_to_shores};
use crate::grid::{Aabb, Selection};
use crate::mesh::{Chunk, Mesh};
use rayon::prelude::*;
use std::collections::{BTreeMap, VecDeque};

/// What is done to each chunk before it is written. Its ground always loses any degenerate triangles.
#[derive(Clone, Copy)]
pub struct Finishing {
    /// The metres by which simplifying may move the ground.
    pub simplify: Option<f64>,
    /// The box within which each piece gets its own objects, if it does.
    pub objects_within: Option<Aabb>,
    /// The box at which the water ends, if it does not fill its chunks.
    pub water_within: Option<Aabb>,
}

/// The meshes of one kind that are on their way, in order of their ordinals.
pub struct Source<'a> {
    chunks: Option<Chunks<'a>>,
    waiting: VecDeque<Chunk>,
}

impl<'a> Source<'a> {
    pub fn new(chunks: Option<Chunks<'a>>) -> Self {
        Self { chunks, waiting: VecDeque::new() }
    }

    /// Meshes until some chunks are waiting, or there are no more.
    fn refill(&mut self) -> Result<()> {
        while self.waiting.is_empty()
            && let Some(chunks) = &mut self.chunks
        {
            match chunks.next_batch() {
                Some(batch) => self.waiting = batch?.into(),
                None => self.chunks = None,
            }
        }
        Ok(())
    }
}

/// Gathers each chunk's ground, water and objects into a piece.
pub struct Pieces<'a> {
    /// The generator of the whole terrain, not cut to any box.
    pub generator: &'a Generator,
    pub selection: &'a Selection,
    pub ground: Source<'a>,
    /// The chunks of the water's whole surface.
    pub water: Source<'a>,
    /// The ordinals of the chunks that need a piece for their objects, in order. Ground that lies right on a chunk's
    /// floor is meshed by the chunk below, so some of these have no mesh.
    pub with_objects: VecDeque<u64>,
    /// It is `None` if the meshes are only counted, just as the mesher makes them.
    pub finishing: Option<Finishing>,
}

impl Pieces<'_> {
    /// The next pieces in order of their ordinals, or `None` at the end.
    pub fn next_batch(&mut self) -> Result<Option<Vec<Piece>>> {
        self.ground.refill()?;
        self.water.refill()?;

        // A piece is complete once every source has got as far as its ordinal, so the batch ends with the slowest.
        let ordinal_of = |chunk: &Chunk| self.selection.ordinal_of(&chunk.key);
        let ends = [&self.ground, &self.water].map(|source| source.waiting.back().map(ordinal_of));
        let last_with_objects = self.with_objects.iter().take(MAX_BATCH_CHUNKS).next_back().copied();
        let Some(last) = ends.into_iter().flatten().chain(last_with_objects).min() else { return Ok(None) };

        let mut pieces = BTreeMap::<u64, Piece>::new();
        while let Some(chunk) = self.ground.waiting.pop_front_if(|chunk| ordinal_of(chunk) <= last) {
            let piece = pieces.entry(ordinal_of(&chunk)).or_insert_with(|| Piece::of_chunk(&chunk.key));
            piece.ground = Some(chunk);
        }
        while let Some(chunk) = self.water.waiting.pop_front_if(|chunk| ordinal_of(chunk) <= last) {
            let piece = pieces.entry(ordinal_of(&chunk)).or_insert_with(|| Piece::of_chunk(&chunk.key));
            piece.water = Some(chunk);
        }
        while let Some(ordinal) = self.with_objects.pop_front_if(|ordinal| *ordinal <= last) {
            pieces.entry(ordinal).or_insert_with(|| Piece::of_chunk(&self.selection.key_at(ordinal)));
        }

        let mut pieces: Vec<Piece> = pieces.into_values().collect();
        let Self { generator, selection, finishing, .. } = *self;
        if let Some(finishing) = finishing {
            let finish = |piece: &mut Piece| finishing.apply(generator, selection, piece);
            generator.in_thread_pool(|| pieces.par_iter_mut().try_for_each(finish))?;
        }
        Ok(Some(pieces))
    }
}

impl Finishing {
    fn apply(self, generator: &Generator, selection: &Selection, piece: &mut Piece) -> Result<()> {
        if let Some(ground) = piece.ground.take() {
            piece.ground = match self.simplify {
                Some(metres) => ground.simplified(metres)?,
                None => ground.map_mesh(Mesh::without_degenerate_triangles),
            };
        }
        if let (Some(chunk), Some(water)) = (piece.water.take(), generator.graph().surface().water) {
            piece.water = trim_to_shores(generator, water, chunk, self.water_within)?;
        }
        if let (Some(key), Some(within)) = (piece.chunk_key, self.objects_within) {
            let aabb = key.aabb(selection.layout()).intersection(within);
            piece.objects = generator.scatter_within(aabb, &[]).collect::<Result<_>>()?;
        }
        Ok(())
    }
}
