//! Divides a job among machines that do not talk to each other.

use crate::error::{Result, require};
use std::ops::Range;

/// One machine's part of a job: the one at `index`, counted from 0, of `count` nearly equal parts.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn is_whole(self) -> bool {
        self.count == 1
    }

    /// The ordinals that fall to this shard, in a job of `total` chunks or files.
    ///
    /// They are consecutive, so that neighbours, which share work, stay together.
    pub fn ordinals(self, total: u64) -> Result<Range<u64>> {
        let Self { index, count } = self;
        require!(
            index < count,
            "the shard {index}/{count} does not exist: in K/N, K counts from 0 and must be below N"
        );
        let start_of = |index: u64| (u128::from(total) * u128::from(index) / u128::from(count)) as u64;
        Ok(start_of(index)..start_of(index + 1))
    }
}
