//! Keeps glibc's allocator from returning memory that the next batch will need again.
//!
//! By default it trims the heap whenever 128 KiB are free at the top. Each batch of meshes or rays then faults its
//! pages in afresh, which costs 3% of a job's time.

/// Up to twice this much free memory is kept.
const LARGE_BLOCK_BYTES: usize = 4 << 20;

/// Freeing a large block raises the threshold for trimming to twice that block's size, as mallopt(3) documents.
pub fn keep_freed_memory() {
    let untouched_block = Vec::<u8>::with_capacity(LARGE_BLOCK_BYTES);
    drop(std::hint::black_box(untouched_block));
}
