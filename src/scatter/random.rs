//! The hash that gives each candidate its id, and all the random numbers that follow from it.
//!
//! Games store these ids, so nothing here may change.

/// 2^64 over the golden ratio.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hash(pub u64);

/// What a random number is for. Numbers for different purposes are unrelated.
#[derive(Clone, Copy)]
pub enum Draw {
    JitterX = 1,
    JitterZ = 2,
    Chance = 3,
    Turn = 4,
    Scale = 5,
}

impl Hash {
    /// A layer is known by its name, so that adding or reordering layers moves nothing.
    pub fn of_layer(seed: i64, name: &str) -> Self {
        let digest = blake3::hash(name.as_bytes());
        let (words, _) = digest.as_bytes().as_chunks();
        Self(u64::from_le_bytes(words[0])).with(seed)
    }

    /// The hash of this one and a number.
    #[inline]
    pub fn with(self, number: i64) -> Self {
        Self(mix(self.0.wrapping_add(GOLDEN_GAMMA) ^ (number as u64).wrapping_mul(GOLDEN_GAMMA)))
    }

    /// A number from 0 up to 1.
    #[inline]
    pub fn draw(self, purpose: Draw) -> f64 {
        let top_bits = mix(!self.0 ^ purpose as u64) >> u32::BITS;
        f64::from(top_bits as u32) / (1u64 << u32::BITS) as f64
    }
}

/// The finaliser of SplitMix64.
#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
