//! Chooses the chunks that a stream meshes next.

use crate::grid::ChunkKey;

/// Chunks that are meshed together.
pub struct Batch {
    /// They are sorted by [`ChunkKey::sort_key`], which is the order in which they are meshed.
    pub keys: Vec<ChunkKey>,
    /// Their positions in `keys`, in the order in which polls return them.
    pub nearest_first: Vec<usize>,
}

impl Batch {
    /// Takes up to `max_chunks` of the nearest chunks, and also returns the rest.
    pub fn nearest(
        mut keys: Vec<ChunkKey>,
        max_chunks: usize,
        distance: impl Fn(&ChunkKey) -> f64,
    ) -> (Self, Vec<ChunkKey>) {
        // A distance is never negative, so its bits sort as its value does.
        let distance_bits = |key: &ChunkKey| distance(key).to_bits();
        let mut rest = Vec::new();
        if keys.len() > max_chunks {
            keys.select_nth_unstable_by_key(max_chunks, |key| (distance_bits(key), key.sort_key()));
            rest = keys.split_off(max_chunks);
        }
        keys.sort_unstable_by_key(ChunkKey::sort_key);

        // Each position goes below its distance in one number, which sorts fastest.
        let pack = |(key, position): (&ChunkKey, u128)| (u128::from(distance_bits(key)) << 64) | position;
        let mut packed: Vec<u128> = keys.iter().zip(0..).map(pack).collect();
        packed.sort_unstable();
        let nearest_first = packed.into_iter().map(|packed| packed as u64 as usize).collect();
        (Self { keys, nearest_first }, rest)
    }

    /// The position in `keys` of one of the batch's chunks.
    pub fn position_of(&self, key: &ChunkKey) -> usize {
        self.keys.partition_point(|other| other.sort_key() < key.sort_key())
    }
}
