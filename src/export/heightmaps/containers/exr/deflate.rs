//! Writes a zlib stream whose repeats are known, and so need no search. RFC 1950 and RFC 1951 define the format.
//!
//! Bytes go in *stored* blocks as they are. A repeat goes in a block with the fixed Huffman codes, as *matches*: a
//! length, and the distance back to the bytes to copy.

use crate::export::heightmaps::containers::{EMPTY_CHECKSUM, ZLIB_HEADER};
use zlib_rs::adler32::adler32;

/// How far back a match can reach.
pub const MAX_DISTANCE: usize = 32_768;
const MIN_MATCH: usize = 3;
/// Deflate allows one more, but that length has a code of its own.
const MAX_MATCH: usize = 257;

/// The three bits that start a block: whether it is the last, and then its kind.
const STORED_BLOCK: u32 = 0b000;
const FIXED_BLOCK: u32 = 0b010;
const LAST_FIXED_BLOCK: u32 = 0b011;
const BLOCK_HEADER_BITS: u32 = 3;

/// Symbols are counted from 256 here, which ends a block. The lengths follow it.
const END_OF_BLOCK: u32 = 0;
const FIRST_LENGTH_SYMBOL: u32 = 1;
/// The symbols before this have codes of 7 bits that count from 0. From it on, they have 8 bits.
const FIRST_LONG_SYMBOL: u32 = 24;
const FIRST_LONG_CODE: u32 = 0b1100_0000;
const DISTANCE_CODE_BITS: u32 = 5;

pub struct ZlibStream {
    bytes: Vec<u8>,
    /// Bits that do not fill a byte yet. The first is the lowest.
    pending: u32,
    pending_bits: u32,
    checksum: u32,
}

impl ZlibStream {
    pub fn with_capacity(bytes: usize) -> Self {
        let mut bytes = Vec::with_capacity(bytes);
        bytes.extend(ZLIB_HEADER);
        Self { bytes, pending: 0, pending_bits: 0, checksum: EMPTY_CHECKSUM }
    }

    /// Appends bytes as they are.
    pub fn store(&mut self, bytes: &[u8]) {
        self.checksum = adler32(self.checksum, bytes);
        for block in bytes.chunks(u16::MAX.into()) {
            self.write_bits(STORED_BLOCK, BLOCK_HEADER_BITS);
            self.pad_to_byte();
            let length = block.len() as u16;
            self.bytes.extend(length.to_le_bytes());
            self.bytes.extend((!length).to_le_bytes());
            self.bytes.extend_from_slice(block);
        }
    }

    /// Appends `length` bytes that go round and round `period`, which must be the stream's latest bytes.
    pub fn repeat(&mut self, period: &[u8], length: usize) {
        let repeated = period.repeat(length.div_ceil(period.len()));
        if length < MIN_MATCH {
            return self.store(&repeated[..length]);
        }
        self.checksum = adler32(self.checksum, &repeated[..length]);

        self.write_bits(FIXED_BLOCK, BLOCK_HEADER_BITS);
        // Matches of nearly equal length leave no remainder that is too short for one.
        let mut left = length;
        for matches_left in (1..=length.div_ceil(MAX_MATCH)).rev() {
            let match_length = left / matches_left;
            self.write_match(match_length, period.len());
            left -= match_length;
        }
        self.write_symbol(END_OF_BLOCK);
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.write_bits(LAST_FIXED_BLOCK, BLOCK_HEADER_BITS);
        self.write_symbol(END_OF_BLOCK);
        self.pad_to_byte();
        self.bytes.extend(self.checksum.to_be_bytes());
        self.bytes
    }

    fn write_match(&mut self, length: usize, distance: usize) {
        let length = Bucket::of((length - MIN_MATCH) as u32, 2);
        self.write_symbol(FIRST_LENGTH_SYMBOL + length.index);
        self.write_bits(length.extra, length.extra_bits);

        let distance = Bucket::of(distance as u32 - 1, 1);
        self.write_code(distance.index, DISTANCE_CODE_BITS);
        self.write_bits(distance.extra, distance.extra_bits);
    }

    fn write_symbol(&mut self, symbol: u32) {
        if symbol < FIRST_LONG_SYMBOL {
            self.write_code(symbol, 7);
        } else {
            self.write_code(FIRST_LONG_CODE + symbol - FIRST_LONG_SYMBOL, 8);
        }
    }

    /// Unlike other numbers, a Huffman code starts with its highest bit.
    fn write_code(&mut self, code: u32, bits: u32) {
        self.write_bits(code.reverse_bits() >> (u32::BITS - bits), bits);
    }

    fn write_bits(&mut self, value: u32, bits: u32) {
        self.pending |= value << self.pending_bits;
        self.pending_bits += bits;
        while self.pending_bits >= u8::BITS {
            self.bytes.push(self.pending as u8);
            self.pending >>= u8::BITS;
            self.pending_bits -= u8::BITS;
        }
    }

    fn pad_to_byte(&mut self) {
        self.write_bits(0, self.pending_bits.next_multiple_of(u8::BITS) - self.pending_bits);
    }
}

/// A length or a distance in deflate's form, which is like a float: a code for its size and its leading bits, and then
/// the rest of its bits.
struct Bucket {
    index: u32,
    extra: u32,
    extra_bits: u32,
}

impl Bucket {
    /// The index tells the `mantissa_bits` that follow the value's highest set bit.
    fn of(value: u32, mantissa_bits: u32) -> Self {
        let extra_bits = value.max(1).ilog2().saturating_sub(mantissa_bits);
        let index = (extra_bits << mantissa_bits) + (value >> extra_bits);
        Self { index, extra: value % (1 << extra_bits), extra_bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_of_any_length_and_distance_inflate() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise: Vec<u8> = (0..MAX_DISTANCE).map(|_| random.u8(..)).collect();
        let mut stream = ZlibStream::with_capacity(0);
        let mut expected = noise.clone();
        stream.store(&noise);
        for length in 0..600 {
            let longest = MAX_DISTANCE >> (length % 16);
            let distance = if length < 32 { longest } else { random.usize(1..=longest) };
            let period = expected[expected.len() - distance..].to_vec();
            stream.repeat(&period, length);
            expected.extend(period.iter().cycle().take(length));
            stream.store(&noise[..length % 5]);
            expected.extend(&noise[..length % 5]);
        }
        assert!(fdeflate::decompress_to_vec(&stream.finish()).unwrap() == expected);
    }
}
