//! EXR's ZIP compression, for a row of heights that is stored in three channels.
//!
//! ZIP puts a block's even bytes before its odd ones, replaces each byte with its difference from the one before, and
//! deflates the result:
//!
//! ```text
//! │ even bytes of B │ of G │ of R │ odd bytes of B │ of G │ of R │
//! ```
//!
//! The low bits of heights are noise, so a general compressor spends most of its time on finding nothing. What does
//! shrink is known beforehand: G and R repeat B, and level ground repeats one pixel. Only those two are looked for.

use super::CHANNELS;
use super::deflate::{MAX_DISTANCE, ZlibStream};

/// The bytes that each pixel of one channel has among the even bytes, and also among the odd.
const BYTES_PER_HALF: usize = size_of::<f32>() / 2;
/// In a wider block, a channel would be too far from the one before to refer to it.
pub const MAX_BLOCK_WIDTH: usize = MAX_DISTANCE / BYTES_PER_HALF;
/// What is added to each difference.
const BIAS: u8 = 128;
/// Level ground is looked for in pieces of this many bytes.
const PIECE_BYTES: usize = 32;

/// A block as the file stores it, from one channel's floats in little-endian order.
pub fn compress(heights: &[u8]) -> Vec<u8> {
    let mut stream = ZlibStream::with_capacity(heights.len() + heights.len() / 16);
    let (pairs, _) = heights.as_chunks::<2>();
    // With the bias as its predecessor, the very first byte stays as it is.
    let mut previous = BIAS;
    for parity in 0..2 {
        let half: Vec<u8> = pairs.iter().map(|pair| pair[parity]).collect();
        let last = half[half.len() - 1];
        // The differences of B, and then the first of G. From there on they repeat.
        let mut differences = Vec::with_capacity(half.len() + 1);
        differences.push(difference(half[0], previous));
        differences.extend(half[1..].iter().zip(&half).map(|(&byte, &before)| difference(byte, before)));
        differences.push(difference(half[0], last));

        append_with_level_runs(&mut stream, &differences);
        stream.repeat(&differences[1..], (CHANNELS.len() - 1) * half.len() - 1);
        previous = last;
    }

    // A reader takes a block that has not shrunk to be raw.
    let compressed = stream.finish();
    if compressed.len() < CHANNELS.len() * heights.len() { compressed } else { heights.repeat(CHANNELS.len()) }
}

fn difference(byte: u8, before: u8) -> u8 {
    byte.wrapping_sub(before).wrapping_add(BIAS)
}

/// Appends bytes as they are, except where they repeat from pixel to pixel.
fn append_with_level_runs(stream: &mut ZlibStream, bytes: &[u8]) {
    let is_level = |start: usize| {
        let piece = bytes.get(start..start + PIECE_BYTES);
        piece.is_some_and(|piece| *piece == bytes[start - BYTES_PER_HALF..][..PIECE_BYTES])
    };
    let mut appended = 0;
    let mut start = PIECE_BYTES;
    while start < bytes.len() {
        let mut end = start;
        while is_level(end) {
            end += PIECE_BYTES;
        }
        if end > start {
            stream.store(&bytes[appended..start]);
            stream.repeat(&bytes[start - BYTES_PER_HALF..start], end - start);
            appended = end;
        }
        start = end + PIECE_BYTES;
    }
    stream.store(&bytes[appended..]);
}
