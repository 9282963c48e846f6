//! The lowest and highest pixel in blocks of every size, which bounds a texture over any box in a few reads.

use super::{Shared, Table};

/// Level n has blocks of `2^(FIRST_LEVEL + n)` pixels a side, and the last level has one block.
pub struct Pyramid {
    /// All levels, one under the other and layer by layer. A block takes two columns: its lowest and highest value.
    pub blocks: Shared<Table>,
    /// For each level: its first row in `blocks`, and the rows in each of its layers.
    pub levels: Shared<Table>,
}

impl Pyramid {
    /// Finer levels would cost more memory than they save work.
    pub const FIRST_LEVEL: u32 = 2;

    pub fn new(pixels: &[f32], size: [usize; 3]) -> Self {
        let mut level = Level::shrink(size, 1 << Self::FIRST_LEVEL, |index| [pixels[index]; 2]);
        let mut blocks = Table { width: 2 * level.size[0], values: Vec::new() };
        let mut levels = Vec::new();
        loop {
            levels.push([blocks.rows() as f32, level.size[1] as f32]);
            for row in level.ranges.chunks(level.size[0]) {
                let end = blocks.values.len() + blocks.width;
                blocks.values.extend(row.as_flattened());
                blocks.values.resize(end, 0.0);
            }
            if level.size == [1; 3] {
                blocks.values.shrink_to_fit();
                return Self { blocks: Shared::new(blocks), levels: Table::of_rows(&levels) };
            }
            level = Level::shrink(level.size, 2, |index| level.ranges[index]);
        }
    }
}

struct Level {
    size: [usize; 3],
    ranges: Vec<[f32; 2]>,
}

impl Level {
    fn shrink(from: [usize; 3], factor: usize, range_at: impl Fn(usize) -> [f32; 2]) -> Self {
        let size = from.map(|side| side.div_ceil(factor));
        let mut ranges = vec![[f32::MAX, f32::MIN]; size.iter().product()];
        for line in 0..from[1] * from[2] {
            let (row, layer) = (line % from[1] / factor, line / from[1] / factor);
            for (block, range) in ranges[(layer * size[1] + row) * size[0]..][..size[0]].iter_mut().enumerate() {
                for column in block * factor..from[0].min((block + 1) * factor) {
                    let [low, high] = range_at(line * from[0] + column);
                    *range = [range[0].min(low), range[1].max(high)];
                }
            }
        }
        Self { size, ranges }
    }
}
